"""The exercises themselves: those of the package, and those made from a forward alone."""

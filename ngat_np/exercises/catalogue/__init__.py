"""Known mistakes, by exercise. A student who gives the same numbers as one has likely made it."""

from ngat_np.exercises.catalogue import (  # noqa: F401
    dense,
    edge_attention,
    edges,
    electives,
    far_attention,
    model,
    spectra,
)
from ngat_np.exercises.catalogue.entry import CATALOGUE

__all__ = ["CATALOGUE"]

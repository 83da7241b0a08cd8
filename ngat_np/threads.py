"""How many threads the kernels use. The first release's notebooks import it from here."""

from ngat_np.kernels.runtime.threads import use_threads

__all__ = ["use_threads"]

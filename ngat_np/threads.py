"""How many threads the kernels use."""

from ngat_np.kernels.runtime.threads import use_threads

__all__ = ["use_threads"]

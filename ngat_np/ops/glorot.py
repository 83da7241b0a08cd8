"""The usual random start for a weight matrix."""

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array


def glorot(n_in: int, n_out: int, rng: Generator) -> Array:
    """Random weights under which a signal neither grows nor fades much (Glorot & Bengio 2010).

    Args:
        n_in: The width of the layer's input.
        n_out: The width of its output.
        rng: A NumPy generator.

    Returns:
        (n_in, n_out), uniform in ±√(6 / (n_in + n_out)).

    Example:
        >>> ng.glorot(4, 2, np.random.default_rng(0)).shape
        (4, 2)
    """
    limit = np.sqrt(6 / (n_in + n_out))
    return rng.uniform(-limit, limit, (n_in, n_out))

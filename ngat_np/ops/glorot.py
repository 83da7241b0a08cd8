"""The usual random start for a weight matrix."""

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array


def glorot(n_in: int, n_out: int, rng: Generator) -> Array:
    """Random weights (n_in, n_out) under which a signal neither grows nor fades much.

    They are uniform in ±√(6 / (n_in + n_out)), after Glorot & Bengio 2010.
    """
    limit = np.sqrt(6 / (n_in + n_out))
    return rng.uniform(-limit, limit, (n_in, n_out))

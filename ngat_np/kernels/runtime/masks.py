"""Dropout's coin tosses. Both backends draw here, so one seed gives one mask."""

import math

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array


def draw_mask(shape: tuple[int, ...], rate: float, rng: Generator) -> Array:
    """Booleans of this shape, each True with probability 1 - rate."""
    if rate == 0:
        return np.ones(shape, bool)
    # Cutting 64-bit draws into pieces is much faster than drawing floats. A rate such as 1/2
    # is exact with 8 bits.
    size, bits = math.prod(shape), 8 if rate * 2**8 % 1 == 0 else 16
    draws = rng.integers(2**64, size=size * bits // 64 + 1, dtype=np.uint64).view(f"uint{bits}")
    return draws[:size].reshape(shape) >= int(rate * 2**bits)

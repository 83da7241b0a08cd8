"""Dropout's coin tosses. Both backends draw here, so one seed gives one mask."""

import math

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array


class MaskGenerator(Generator):
    """A generator that has a say in how its masks are drawn, by overriding `mask`."""

    def mask(self, shape: tuple[int, ...], rate: float) -> Array:
        """As from any other generator."""
        return _toss(shape, rate, self)


def draw_mask(shape: tuple[int, ...], rate: float, rng: Generator) -> Array:
    """Booleans of this shape, each True with probability 1 - rate."""
    if rate == 0:
        return np.ones(shape, bool)
    return rng.mask(shape, rate) if isinstance(rng, MaskGenerator) else _toss(shape, rate, rng)


def _toss(shape: tuple[int, ...], rate: float, rng: Generator) -> Array:
    # Cutting 64-bit draws into pieces is much faster than drawing floats. A rate such as 1/2
    # is exact with 8 bits.
    size, bits = math.prod(shape), 8 if rate * 2**8 % 1 == 0 else 16
    source, count = rng.bit_generator, size * bits // 64 + 1
    if type(source) is np.random.PCG64:  # the usual one; these are the same numbers, sooner
        draws = source.random_raw(count)
    else:
        draws = rng.integers(2**64, size=count, dtype=np.uint64)
    pieces: Array = draws.view(np.uint8 if bits == 8 else np.uint16)
    return pieces[:size].reshape(shape) >= int(rate * 2**bits)

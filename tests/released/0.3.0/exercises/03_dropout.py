"""Inverted dropout. You get d_out (N, d). In evaluation nothing is dropped, and cache.keep is
None.

Write dropout_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . dropout
    python -m ngat_np.exercises hint dropout
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, floats
from ngat_np.masks import draw_mask


class DropoutCache(NamedTuple):
    keep: Array | None  # booleans, in the shape of x; None when nothing was dropped
    rate: float


def dropout(x: Array, rate: float, rng: Generator | None) -> tuple[Array, DropoutCache]:
    """Zero each entry with probability `rate`, and enlarge the others to make up for them.

    out = x * keep / (1 - rate), for any shape. Without a generator, as in evaluation, out = x.
    """
    x = floats(x)
    if rng is None or rate == 0:
        return x, DropoutCache(None, 0.0)
    keep = draw_mask(x.shape, rate, rng)  # like rng.random(x.shape) >= rate, but faster
    return x * keep / (1 - rate), DropoutCache(keep, rate)


def dropout_backward(d_out: Array, cache: DropoutCache) -> Array:
    """The same entries are dropped on the way back: d_x = d_out * keep / (1 - rate)."""
    keep, rate = cache
    if keep is None:
        return d_out
    return floats(d_out, keep.shape) * keep / (1 - rate)

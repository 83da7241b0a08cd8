"""Inverted dropout. You get d_out (N, d). In evaluation nothing is dropped, and cache.keep is
None.

Write dropout_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . dropout
    python -m ngat_np.exercises hint dropout
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.ops.dropout import draw_mask


class DropoutCache(NamedTuple):
    keep: Array | None  # booleans, in the shape of x; None when nothing was dropped
    rate: float


def dropout(x: Array, rate: float, rng: Generator | None) -> tuple[Array, DropoutCache]:
    """out = x * keep / (1 - rate). Without a generator, as in evaluation, out = x."""
    if rng is None or rate == 0:
        return x, DropoutCache(None, 0.0)
    keep = draw_mask(x.shape, rate, rng)
    return x * keep / (1 - rate), DropoutCache(keep, rate)


def dropout_backward(d_out: Array, cache: DropoutCache) -> Array:
    """d_x = d_out * keep / (1 - rate), with the mask of the forward pass."""
    keep, rate = cache
    if keep is None:
        return d_out
    return d_out * keep / (1 - rate)

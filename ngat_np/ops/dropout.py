"""Inverted dropout: zero entries at random and scale the rest, so that the mean is unchanged."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse, floats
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


def drop_features(features: Sparse, rate: float, row_rate: float, rng: Generator | None) -> Sparse:
    """Dropout on the stored entries of X (N, F), and on whole rows. Data needs no backward."""
    if rng is None or rate == row_rate == 0:
        return features
    keep = draw_mask(features.data.shape, rate, rng)
    keep_row = draw_mask(features.shape[:1], row_rate, rng)
    keep &= np.repeat(keep_row, np.diff(features.indptr))
    values = np.where(keep, features.data, 0) / ((1 - rate) * (1 - row_rate))
    return csr_array((values, features.indices, features.indptr), shape=features.shape)

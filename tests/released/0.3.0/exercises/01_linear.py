"""The dense layer, out = x w. You get d_out (N, C).

Write linear_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . linear
    python -m ngat_np.exercises hint linear
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class LinearCache(NamedTuple):
    x: Array  # (N, d_in)
    w: Array  # (d_in, d_out)


def linear(x: Array, w: Array) -> tuple[Array, LinearCache]:
    """Send every row through the same matrix, out = x w: (N, d_in), (d_in, d_out) -> (N, d_out)."""
    x = floats(x, (-1, -1))
    w = floats(w, (x.shape[1], -1))
    return x @ w, LinearCache(x, w)


def linear_backward(d_out: Array, cache: LinearCache) -> tuple[Array, Array]:
    """Each factor's gradient is d_out times the other factor, transposed.

    d_x = d_out wᵀ, shape (N, d_in), and d_w = xᵀ d_out, shape (d_in, d_out).
    """
    x, w = cache
    d_out = floats(d_out, (len(x), w.shape[1]))
    return d_out @ w.T, x.T @ d_out

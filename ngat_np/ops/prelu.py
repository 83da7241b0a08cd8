"""The parametric ReLU (He et al. 2015): a leaky ReLU that learns its slope."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class PReLUCache(NamedTuple):
    negative: Array  # min(x, 0)
    slope: Array  # (1,)


def prelu(x: Array, slope: Array) -> tuple[Array, PReLUCache]:
    """Scale the negative entries by a learned slope: out = x + (slope - 1) min(x, 0)."""
    x, slope = floats(x), floats(slope, (1,))
    negative = np.minimum(x, 0)
    out = negative * (slope[0] - 1)
    out += x
    return out, PReLUCache(negative, slope)


def prelu_backward(d_out: Array, cache: PReLUCache) -> tuple[Array, Array]:
    """The negative entries pass on a scaled gradient, and only they say how to change the slope.

    d_x = d_out, times the slope where x < 0, and d_slope = Σ d_out * min(x, 0), shape (1,).
    """
    negative, slope = cache
    d_out = floats(d_out, negative.shape)
    d_x = d_out * (negative < 0)
    d_x *= slope[0] - 1  # in place, as DGI's arrays are large
    d_x += d_out
    return d_x, np.array([np.vdot(d_out, negative)])

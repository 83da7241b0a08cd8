"""The activation, out = max(x, 0). You get d_out (N, d).

Write relu_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . relu
    python -m ngat_np.exercises hint relu
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class ActivationCache(NamedTuple):
    out: Array


def relu(x: Array) -> tuple[Array, ActivationCache]:
    """Keep the positive entries and zero the rest: out = max(x, 0), for any shape."""
    out = np.maximum(floats(x), 0)
    return out, ActivationCache(out)


def relu_backward(d_out: Array, cache: ActivationCache) -> Array:
    """Only the entries that were kept pass a gradient on: d_x = d_out where x > 0, else 0."""
    return floats(d_out, cache.out.shape) * (cache.out > 0)

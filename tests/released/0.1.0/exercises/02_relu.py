"""The activation, out = max(x, 0). You get d_out (N, d).

Write relu_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . relu
    python -m ngat_np.exercises hint relu
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array


class ActivationCache(NamedTuple):
    out: Array


def relu(x: Array) -> tuple[Array, ActivationCache]:
    """out = max(x, 0), for any shape."""
    out = np.maximum(x, 0)
    return out, ActivationCache(out)


def relu_backward(d_out: Array, cache: ActivationCache) -> Array:
    """d_x = d_out where x > 0, and 0 elsewhere."""
    return d_out * (cache.out > 0)

"""The softmax along one axis of a dense array."""

import numpy as np

from ngat_np.arrays import Array, floats


def softmax(x: Array, axis: int = -1) -> Array:
    """Turn numbers into positive shares that sum to 1: p = exp(x) / Σ exp(x)."""
    x = floats(x)
    exps = np.exp(x - x.max(axis, keepdims=True))  # the shift cancels, and prevents overflow
    return exps / exps.sum(axis, keepdims=True)


def softmax_backward(d_p: Array, p: Array, axis: int = -1) -> Array:
    """A share can only grow at the others' cost, so what counts is d_p less its weighted mean.

    d_x = p * (d_p - Σ p * d_p). The output p is all the cache that it needs.
    """
    d_p = floats(d_p, p.shape)
    return p * (d_p - (p * d_p).sum(axis, keepdims=True))

"""Layer normalisation (Ba, Kiros & Hinton 2016), without a gain: the next matrix can learn one."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats

EPSILON = 1e-5  # keeps a constant row from being divided by 0


class LayerNormCache(NamedTuple):
    out: Array  # (N, d)
    inverse_spreads: Array  # (N, 1)


def layer_norm(x: Array) -> tuple[Array, LayerNormCache]:
    """Shift and scale each row by itself, so that its entries have mean 0 and variance 1.

    out = (x - mean) / √(variance + ε): (N, d) -> (N, d).
    """
    x = floats(x, (-1, -1))
    centred = x - x.mean(axis=1, keepdims=True)
    inverse_spreads = 1 / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + EPSILON)
    out = centred * inverse_spreads
    return out, LayerNormCache(out, inverse_spreads)


def layer_norm_backward(d_out: Array, cache: LayerNormCache) -> Array:
    """Shifting or stretching a row changes nothing, so those parts of the gradient are removed.

    d_x = (d_out - mean(d_out) - out * mean(d_out * out)) / √(variance + ε), shape (N, d).
    """
    out, inverse_spreads = cache
    d_out = floats(d_out, out.shape)
    shift, stretch = d_out.mean(axis=1, keepdims=True), (d_out * out).mean(axis=1, keepdims=True)
    return (d_out - shift - out * stretch) * inverse_spreads

"""The perceptron of a transformer's layer, with its normalisation and its residual path. You get
d_out (N, d), and you may call layer_norm_backward.

Write residual_block_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . residual_block
    python -m ngat_np.exercises hint residual_block
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.ops.layer_norm import LayerNormCache, layer_norm, layer_norm_backward


class ResidualCache(NamedTuple):
    norm: LayerNormCache
    x: Array  # (N, d) h normalised
    hidden: Array  # (N, M) after the tanh
    w1: Array  # (d, M)
    w2: Array  # (M, d)


def residual_block(h: Array, w1: Array, w2: Array) -> tuple[Array, ResidualCache]:
    """The second half of a transformer's layer: normalise, a perceptron, and add that to h.

    out = h + tanh(layer_norm(h) w1) w2: (N, d), (d, M), (M, d) -> (N, d).
    """
    x, norm = layer_norm(h)
    hidden = np.tanh(x @ w1)
    return h + hidden @ w2, ResidualCache(norm, x, hidden, w1, w2)


def residual_block_backward(d_out: Array, cache: ResidualCache) -> tuple[Array, Array, Array]:
    """d_out both passes by and goes through: d_h (N, d), d_w1 (d, M) and d_w2 (M, d)."""
    norm, x, hidden, w1, w2 = cache
    d_sums = (d_out @ w2.T) * (1 - hidden**2)
    return d_out + layer_norm_backward(d_sums @ w1.T, norm), x.T @ d_sums, hidden.T @ d_out

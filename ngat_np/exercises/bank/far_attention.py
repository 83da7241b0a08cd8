"""The exercises on the limits of attention: a virtual node, and a residual block."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.ops.layer_norm import LayerNormCache, layer_norm, layer_norm_backward


class VirtualNodeCache(NamedTuple):
    starts: Array  # (G + 1,)
    w: Array  # (d, d)
    means: Array  # (G, d)
    replies: Array  # (G, d) after the tanh


def virtual_node(starts: Array, h: Array, w: Array) -> tuple[Array, VirtualNodeCache]:
    """Each graph has one more node, which hears all the others and answers them all.

    out_i = h_i + tanh(m_g w), where m_g is the mean of h over the graph g of node i.
    (G + 1,), (N, d), (d, d) -> (N, d).
    """
    sizes = np.diff(starts)
    means = np.add.reduceat(h, starts[:-1]) / sizes[:, None].astype(h.dtype)
    replies = np.tanh(means @ w)
    return h + np.repeat(replies, sizes, axis=0), VirtualNodeCache(starts, w, means, replies)


def virtual_node_backward(d_out: Array, cache: VirtualNodeCache) -> tuple[Array, Array]:
    """The copy becomes a sum, and the mean a copy: d_h (N, d) and d_w (d, d)."""
    starts, w, means, replies = cache
    sizes = np.diff(starts)
    d_sums = np.add.reduceat(d_out, starts[:-1]) * (1 - replies**2)
    return d_out + np.repeat(d_sums @ w.T / sizes[:, None], sizes, axis=0), means.T @ d_sums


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

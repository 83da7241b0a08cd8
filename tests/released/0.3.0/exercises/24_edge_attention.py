"""Attention in which each edge's F features enter its score and its message. They are data, and
get no gradient. You get d_out (N, d), and you may call edge_softmax_backward and
cosine_scores_backward.

Write edge_attention_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . edge_attention
    python -m ngat_np.exercises hint edge_attention
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.ops.cosine import CosineCache, cosine_scores, cosine_scores_backward
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache, edge_softmax, edge_softmax_backward


class EdgeAttentionCache(NamedTuple):
    graph: Graph
    e: Array  # (E, F)
    cosine: CosineCache
    softmax: EdgeSoftmaxCache
    weights: Array  # (E,) the attention a
    messages: Array  # (E, d) m, after the ReLU


def edge_attention(
    graph: Graph, e: Array, z: Array, u: Array, w: Array
) -> tuple[Array, EdgeAttentionCache]:
    """An edge's features change how much its source is heard, and what it says.

    a_ij = softmax_j(cos(z_i, z_j) + e_ij · u), m_ij = relu(z_j + e_ij w), out_i = Σ_j a_ij m_ij.
    e (E, F), z (N, d), u (F,), w (F, d) -> (N, d).
    """
    cosines, cosine = cosine_scores(graph, z)
    weights, softmax = edge_softmax(graph, cosines + e @ u)
    messages = np.maximum(z[graph.sources] + e @ w, 0)
    out = graph.sum_by_target(weights[:, None] * messages)
    return out, EdgeAttentionCache(graph, e, cosine, softmax, weights, messages)


def edge_attention_backward(d_out: Array, cache: EdgeAttentionCache) -> tuple[Array, Array, Array]:
    """Back through the messages and through the weights: d_z (N, d), d_u (F,) and d_w (F, d)."""
    graph, e, cosine, softmax, weights, messages = cache
    d_edges = d_out[graph.targets]
    d_sums = weights[:, None] * d_edges * (messages > 0)
    d_scores = edge_softmax_backward(np.sum(d_edges * messages, axis=1), softmax)
    d_z = graph.sum_by_source(d_sums) + cosine_scores_backward(d_scores, cosine)
    return d_z, e.T @ d_scores, e.T @ d_sums

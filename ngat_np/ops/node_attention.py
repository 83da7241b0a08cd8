"""Eq. 2-4 together: attention over each node's neighbours."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Op, floats
from ngat_np.graph import Graph
from ngat_np.ops.aggregate import AggregateCache, aggregate, aggregate_backward
from ngat_np.ops.cosine import CosineCache, cosine_scores, cosine_scores_backward
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache, edge_softmax, edge_softmax_backward


class NodeAttentionCache(NamedTuple):
    cosine: CosineCache
    softmax: EdgeSoftmaxCache
    aggregate: AggregateCache

    @property
    def weights(self) -> Array:
        """(E,) the attention a of each edge."""
        return self.softmax.weights


def node_attention(
    graph: Graph, z: Array, *,
    cosine_scores: Op = cosine_scores, edge_softmax: Op = edge_softmax, aggregate: Op = aggregate,
) -> tuple[Array, NodeAttentionCache]:  # fmt: skip
    """Each node takes a mean of its neighbours, in which those that are like it count for more.

    Eq. 2-4 before the activation: out_i = Σ_j softmax_j(cos(z_i, z_j)) z_j. (N, d) -> (N, d).
    """
    scores, cosine_cache = cosine_scores(graph, z)
    weights, softmax_cache = edge_softmax(graph, scores)
    out, aggregate_cache = aggregate(graph, weights, z)
    return out, NodeAttentionCache(cosine_cache, softmax_cache, aggregate_cache)


def node_attention_backward(
    d_out: Array, cache: NodeAttentionCache, *, aggregate_backward: Op = aggregate_backward,
    edge_softmax_backward: Op = edge_softmax_backward,
    cosine_scores_backward: Op = cosine_scores_backward,
) -> Array:  # fmt: skip
    """z is used as the message and in the cosines, so d_z (N, d) is the sum of two gradients."""
    d_weights, d_z_message = aggregate_backward(d_out, cache.aggregate)
    d_scores = edge_softmax_backward(d_weights, cache.softmax)
    d_z_attention = cosine_scores_backward(d_scores, cache.cosine)
    return d_z_message + d_z_attention


class ScaledAttentionCache(NamedTuple):
    steps: NodeAttentionCache
    cosines: Array  # (E,)
    beta: Array  # (1,)

    @property
    def weights(self) -> Array:
        """(E,) the attention a of each edge."""
        return self.steps.weights


def scaled_attention(
    graph: Graph, z: Array, beta: Array, *,
    cosine_scores: Op = cosine_scores, edge_softmax: Op = edge_softmax, aggregate: Op = aggregate,
) -> tuple[Array, ScaledAttentionCache]:  # fmt: skip
    """AGNN's layer: the same attention, made sharper or flatter by a learned number β.

    out_i = Σ_j softmax_j(β cos(z_i, z_j)) z_j. (N, d), (1,) -> (N, d).
    """
    beta = floats(beta, (1,))
    cosines, cosine_cache = cosine_scores(graph, z)
    weights, softmax_cache = edge_softmax(graph, beta * cosines)
    out, aggregate_cache = aggregate(graph, weights, z)
    steps = NodeAttentionCache(cosine_cache, softmax_cache, aggregate_cache)
    return out, ScaledAttentionCache(steps, cosines, beta)


def scaled_attention_backward(
    d_out: Array, cache: ScaledAttentionCache, *, aggregate_backward: Op = aggregate_backward,
    edge_softmax_backward: Op = edge_softmax_backward,
    cosine_scores_backward: Op = cosine_scores_backward,
) -> tuple[Array, Array]:  # fmt: skip
    """As above, but the cosines get β d_score, and β gets a share from every edge.

    Returns d_z (N, d) and d_β = Σ_e d_score cos, shape (1,).
    """
    steps, cosines, beta = cache
    d_weights, d_z_message = aggregate_backward(d_out, steps.aggregate)
    d_scores = edge_softmax_backward(d_weights, steps.softmax)
    d_z_attention = cosine_scores_backward(beta * d_scores, steps.cosine)
    return d_z_message + d_z_attention, np.sum(d_scores * cosines, keepdims=True)

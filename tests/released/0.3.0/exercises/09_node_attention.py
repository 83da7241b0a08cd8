"""Attention over the neighbours as a whole, in which z is used three times. You get d_out (N, d),
and you may call the backward of each step. A zero vector has no direction, and by convention no
gradient goes through its cosines.

Write node_attention_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . node_attention
    python -m ngat_np.exercises hint node_attention
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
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


def node_attention(graph: Graph, z: Array) -> tuple[Array, NodeAttentionCache]:
    """Each node takes a mean of its neighbours, in which those that are like it count for more.

    Eq. 2-4 before the activation: out_i = Σ_j softmax_j(cos(z_i, z_j)) z_j. (N, d) -> (N, d).
    """
    scores, cosine_cache = cosine_scores(graph, z)
    weights, softmax_cache = edge_softmax(graph, scores)
    out, aggregate_cache = aggregate(graph, weights, z)
    return out, NodeAttentionCache(cosine_cache, softmax_cache, aggregate_cache)


def node_attention_backward(d_out: Array, cache: NodeAttentionCache) -> Array:
    """z is used as the message and in the cosines, so d_z (N, d) is the sum of two gradients."""
    d_weights, d_z_message = aggregate_backward(d_out, cache.aggregate)
    d_scores = edge_softmax_backward(d_weights, cache.softmax)
    d_z_attention = cosine_scores_backward(d_scores, cache.cosine)
    return d_z_message + d_z_attention

"""Node attention on a sampled block: S = graph.n_sources nodes give their vectors, and the first N
= graph.n_nodes of them get new ones. An edge need not have a reverse, and graph.matrix is (N,
S). You get d_out (N, d). You may call edge_softmax_backward and normalise_backward; write out
the aggregation and the cosines yourself.

Write block_attention_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . block_attention
    python -m ngat_np.exercises hint block_attention
"""

import numpy as np

from ngat_np.arrays import Array
from ngat_np.block import Block
from ngat_np.ops.aggregate import aggregate
from ngat_np.ops.cosine import cosine_scores
from ngat_np.ops.edge_softmax import edge_softmax, edge_softmax_backward
from ngat_np.ops.node_attention import NodeAttentionCache
from ngat_np.ops.normalise import normalise_backward


def block_attention(graph: Block, z: Array) -> tuple[Array, NodeAttentionCache]:
    """The same three steps as on a whole graph, from S sources to N targets: (S, d) -> (N, d)."""
    scores, cosine_cache = cosine_scores(graph, z)
    weights, softmax_cache = edge_softmax(graph, scores)
    out, aggregate_cache = aggregate(graph, weights, z)
    return out, NodeAttentionCache(cosine_cache, softmax_cache, aggregate_cache)


def block_attention_backward(d_out: Array, cache: NodeAttentionCache) -> Array:
    """All S nodes are sources, and only the first N are targets too. Returns d_z (S, d)."""
    graph, weights, z = cache.aggregate
    unit, n = cache.cosine.unit, graph.n_nodes
    d_weights = np.sum(d_out[graph.targets] * z[graph.sources], axis=1)
    d_matrix = graph.matrix(edge_softmax_backward(d_weights, cache.softmax))  # (N, S)
    d_u = d_matrix.T @ unit.u[:n]
    d_u[:n] += d_matrix @ unit.u
    return graph.matrix(weights).T @ d_out + normalise_backward(d_u, unit)

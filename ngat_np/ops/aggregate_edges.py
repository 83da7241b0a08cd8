"""Aggregation with edge features: what a neighbour says depends on the edge that it comes by."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Op, floats
from ngat_np.graph import Graph
from ngat_np.ops.activations import ActivationCache, relu, relu_backward


class AggregateEdgesCache(NamedTuple):
    graph: Graph
    weights: Array  # (E,), or (E, M)
    messages: ActivationCache  # its `out` is m (E, d), or (E, M, d)


def aggregate_edges(
    graph: Graph, weights: Array, z: Array, w: Array, *, relu: Op = relu
) -> tuple[Array, AggregateEdgesCache]:
    """Add the edge's features to the neighbour's vector, and mix these messages by their weights.

    m_ij = relu(z_j + e_ij w), and out_i = Σ_j a_ij m_ij, where e is `graph.edge_features` (E, F).
    Without the ReLU the sum would fall into two, and forget which neighbour came by which edge.
    (E,), (N, d), (F, d) -> (N, d), or with heads (E, M), (N, M, d), (F, M, d) -> (N, M, d).
    """
    z = graph.vectors(z)
    weights = floats(weights, (graph.n_edges, *z.shape[1:-1]))
    w = floats(w, (graph.n_edge_features, *z.shape[1:]))
    from_edges = np.tensordot(graph.required_edge_features(), w, 1)
    messages, cache = relu(z.take(graph.sources, axis=0) + from_edges)
    out = graph.sum_by_target(weights[..., None] * messages)
    return out, AggregateEdgesCache(graph, weights, cache)


def aggregate_edges_backward(
    d_out: Array, cache: AggregateEdgesCache, *, relu_backward: Op = relu_backward
) -> tuple[Array, Array, Array]:
    """Each edge takes its target's gradient back through the ReLU, to its source and to w.

    d_a_ij = d_out_i · m_ij. With g_ij = a_ij d_out_i where m_ij > 0 and 0 elsewhere,
    d_z_j = Σ_i g_ij over the edges out of j, and d_w = eᵀ g over all edges.
    """
    graph, weights, messages = cache.graph, cache.weights, cache.messages
    d_out = floats(d_out, (graph.n_nodes, *messages.out.shape[1:])).take(graph.targets, axis=0)
    d_weights = np.einsum("e...d,e...d->e...", d_out, messages.out)
    d_sums = relu_backward(weights[..., None] * d_out, messages)
    d_w = np.tensordot(graph.required_edge_features().T, d_sums, 1)
    return d_weights, graph.sum_by_source(d_sums), d_w

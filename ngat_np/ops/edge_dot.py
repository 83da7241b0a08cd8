"""Score each edge by the dot product of a query at its target and a key at its source."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats, pad_rows
from ngat_np.graph import Graph


class EdgeDotCache(NamedTuple):
    graph: Graph
    q: Array  # (N, d), or (N, M, d)
    k: Array  # the same


def edge_dot(graph: Graph, q: Array, k: Array) -> tuple[Array, EdgeDotCache]:
    """How well does what the target asks for match what the source offers?

    scores_ij = q_i · k_j, in each head: (N, M, d) twice -> (E, M), or (N, d) twice -> (E,).
    """
    q, k = graph.at_both_ends(q, graph.vectors(k))
    queries, keys = q.take(graph.targets, axis=0), k.take(graph.sources, axis=0)
    scores = np.einsum("e...d,e...d->e...", queries, keys)
    return scores, EdgeDotCache(graph, q, k)


def edge_dot_backward(d_scores: Array, cache: EdgeDotCache) -> tuple[Array, Array]:
    """Each end collects the other end's vector, weighted by d_score: two aggregations.

    d_q_i = Σ_j d_score_ij k_j along the edges, and d_k_j = Σ_i d_score_ij q_i against them.
    """
    graph, q, k = cache
    d_matrix, d = graph.matrix(floats(d_scores, (graph.n_edges, *k.shape[1:-1]))), k.shape[-1]
    d_q = d_matrix @ k.reshape(-1, d)
    d_k = d_matrix.T @ q[: graph.n_nodes].reshape(-1, d)
    return pad_rows(d_q.reshape(-1, *q.shape[1:]), len(q)), d_k.reshape(k.shape)

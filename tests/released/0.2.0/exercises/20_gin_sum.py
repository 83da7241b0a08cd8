"""GIN's layer up to its MLP, which is `linear` and `relu` again: the sum of the neighbours, and 1
+ ε times the node itself. You get d_out (N, d).

Write gin_sum_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . gin_sum
    python -m ngat_np.exercises hint gin_sum
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph


class GINSumCache(NamedTuple):
    graph: Graph
    h: Array  # (N, d)
    epsilon: Array  # (1,)


def gin_sum(graph: Graph, h: Array, epsilon: Array) -> tuple[Array, GINSumCache]:
    """Add up the neighbours, and the node itself with a learned weight that sets it apart.

    out_i = (1 + ε) h_i + Σ_j h_j, where the 1 is the self-loop. (N, d), (1,) -> (N, d).
    """
    h, epsilon = floats(h, (graph.n_sources, -1)), floats(epsilon, (1,))
    sums = graph.matrix(graph.edge_weights(h.dtype)) @ graph.for_long_sums(h)
    out = floats(sums, dtype=h.dtype) + epsilon * h[: graph.n_nodes]
    return out, GINSumCache(graph, h, epsilon)


def gin_sum_backward(d_out: Array, cache: GINSumCache) -> tuple[Array, Array]:
    """The gradient runs back along the edges, and ε hears from every entry of every node.

    d_h = Aᵀ d_out + ε d_out, shape (N, d), and d_ε = Σ d_out * h, shape (1,).
    """
    graph, h, epsilon = cache
    d_out = floats(d_out, (graph.n_nodes, h.shape[1]))
    d_h = floats(graph.matrix(graph.edge_weights(h.dtype)).T @ d_out, dtype=d_out.dtype)
    d_h[: graph.n_nodes] += epsilon * d_out
    return d_h, np.sum(d_out * h[: graph.n_nodes]).reshape(1)

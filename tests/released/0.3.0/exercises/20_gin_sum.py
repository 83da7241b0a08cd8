"""GIN's layer up to its MLP, which is `linear` and `relu` again: the sum of the neighbours, and 1
+ ε times the node itself. You get d_out (N, d).

Write gin_sum_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . gin_sum
    python -m ngat_np.exercises hint gin_sum
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.ops.aggregate import AggregateCache, aggregate, aggregate_backward


@dataclass
class GINSumCache:
    graph: Graph
    h: Array  # (N, d)
    epsilon: Array  # (1,)
    mix: AggregateCache

    def __iter__(self) -> Iterator[Any]:
        """`graph, h, epsilon = cache` gives all that a backward needs if it is written by hand."""
        return iter((self.graph, self.h, self.epsilon))


def gin_sum(graph: Graph, h: Array, epsilon: Array) -> tuple[Array, GINSumCache]:
    """Add up the neighbours, and the node itself with a learned weight that sets it apart.

    out_i = (1 + ε) h_i + Σ_j h_j, where the 1 is the self-loop. (N, d), (1,) -> (N, d).
    """
    h, epsilon = floats(h, (graph.n_sources, -1)), floats(epsilon, (1,))
    weights = graph.edge_weights(h.dtype).astype(h.dtype)
    weights[graph.loops] += epsilon
    out, mix = aggregate(graph, weights, h)
    return out, GINSumCache(graph, h, epsilon, mix)


def gin_sum_backward(d_out: Array, cache: GINSumCache) -> tuple[Array, Array]:
    """The gradient runs back along the edges, and ε hears from every self-loop.

    d_h = Aᵀ d_out + ε d_out, shape (N, d), and d_ε = Σ d_out * h, shape (1,).
    """
    d_weights, d_h = aggregate_backward(d_out, cache.mix)
    return d_h, np.sum(d_weights[cache.graph.loops], keepdims=True)

"""A softmax over the edges into each node. You get d_weights (E,).

Write edge_softmax_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . edge_softmax
    python -m ngat_np.exercises hint edge_softmax
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph


class EdgeSoftmaxCache(NamedTuple):
    graph: Graph
    weights: Array  # (E,)


def edge_softmax(graph: Graph, scores: Array) -> tuple[Array, EdgeSoftmaxCache]:
    """Eq. 3: a = exp(score) / its sum over the edges with the same target: (E,) -> (E,)."""
    exps = np.exp(scores - graph.max_by_target(scores)[graph.targets])
    weights = exps / graph.sum_by_target(exps)[graph.targets]
    return weights, EdgeSoftmaxCache(graph, weights)


def edge_softmax_backward(d_weights: Array, cache: EdgeSoftmaxCache) -> Array:
    """d_scores = a * (d_a - sum over the neighbourhood of a * d_a), shape (E,)."""
    graph, weights = cache
    mean = graph.sum_by_target(weights * d_weights)
    return weights * (d_weights - mean[graph.targets])

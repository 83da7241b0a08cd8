"""A softmax over the edges into each node. You get d_weights (E,).

Write edge_softmax_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . edge_softmax
    python -m ngat_np.exercises hint edge_softmax
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph


class EdgeSoftmaxCache(NamedTuple):
    graph: Graph
    weights: Array  # (E,), or (E, M)


def edge_softmax(graph: Graph, scores: Array) -> tuple[Array, EdgeSoftmaxCache]:
    """Let the edges into each node share a weight of 1, the higher scores getting more.

    Eq. 3: a = exp(score) / its sum over the edges with the same target. (E,) -> (E,), or with
    heads (E, M) -> (E, M). If the edges have weights, each exp is multiplied by its weight first.
    """
    scores = floats(scores, (graph.n_edges, *np.shape(scores)[1:]))
    if graph.weights is not None:  # exp(score + ln w) = w exp(score)
        scores = (scores.T + graph.log_shares.astype(scores.dtype)).T
    exps = np.exp(scores - graph.max_by_target(scores)[graph.targets])
    weights = exps / graph.sum_by_target(exps)[graph.targets]
    return weights, EdgeSoftmaxCache(graph, weights)


def edge_softmax_backward(d_weights: Array, cache: EdgeSoftmaxCache) -> Array:
    """A score's gradient is how far its d_a lies above the neighbourhood's mean, times its weight.

    d_scores = a * (d_a - Σ over the neighbourhood of a * d_a), in the shape of a.
    """
    graph, weights = cache
    d_weights = floats(d_weights, weights.shape)
    mean = graph.sum_by_target(weights * d_weights)
    return weights * (d_weights - mean[graph.targets])

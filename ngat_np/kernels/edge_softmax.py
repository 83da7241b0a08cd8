"""Eq. 3, with an edge's M heads in one Vector."""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.kernels.exp import exponentiate
from ngat_np.kernels.runtime.blocks import edges_into
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.vectors import as_rows, cast, load, maximum, store, sum_of, zeros
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache

WORK = 16  # for each edge, since short loops cost more than their few numbers


@part
def _softmax(
    start: int, stop: int, indptr: Array, heads: int, scores: Array, weights: Array, flat: Array
) -> None:
    """`flat` is `weights` again, number by number, so that exp can take them in one run."""
    for i in range(np.uint64(start), np.uint64(stop)):
        first, last = indptr[i], indptr[i + np.uint64(1)]
        top = load(scores, first)
        for e in range(first, last):
            top = maximum(top, load(scores, e))
        for e in range(first, last):
            store(weights, e, load(scores, e) - top)
    exponentiate(heads * indptr[start], heads * indptr[stop], flat)
    for i in range(np.uint64(start), np.uint64(stop)):
        first, last = indptr[i], indptr[i + np.uint64(1)]
        total = cast(zeros(weights), 0.0)  # float64, for the sake of hubs
        for e in range(first, last):
            total += cast(load(weights, e), 0.0)
        inverse = 1 / cast(total, flat[0])
        for e in range(first, last):
            store(weights, e, inverse * load(weights, e))


@part
def _backward(start: int, stop: int, indptr: Array, a: Array, d_a: Array, d_scores: Array) -> None:
    for i in range(np.uint64(start), np.uint64(stop)):
        first, last = indptr[i], indptr[i + np.uint64(1)]
        total = cast(zeros(a), 0.0)
        for e in range(first, last):
            total += cast(load(a, e) * load(d_a, e), 0.0)
        mean = cast(total, sum_of(zeros(a)))
        for e in range(first, last):
            store(d_scores, e, load(a, e) * (load(d_a, e) - mean))


def edge_softmax(graph: Graph, scores: Array) -> tuple[Array, EdgeSoftmaxCache]:
    """Eq. 3: (E, M) -> (E, M)."""
    scores = floats(scores, (graph.n_edges, *np.shape(scores)[1:]))
    if graph.weights is not None:
        scores = floats((scores.T + graph.log_shares.astype(scores.dtype)).T)
    weights, (bounds, indptr, _) = empty(scores.shape, scores.dtype), edges_into(graph, WORK)
    rows = as_rows(scores), as_rows(weights)
    for_blocks(_softmax, bounds, indptr, scores[0].size, *rows, weights.ravel())
    return weights, EdgeSoftmaxCache(graph, weights)


def edge_softmax_backward(d_weights: Array, cache: EdgeSoftmaxCache) -> Array:
    """d_scores (E, M)."""
    graph, a = cache
    a, (bounds, indptr, _) = floats(a, (graph.n_edges, *a.shape[1:])), edges_into(graph, WORK)
    d_a, d_scores = floats(d_weights, a.shape, a.dtype), empty(a.shape, a.dtype)
    for_blocks(_backward, bounds, indptr, as_rows(a), as_rows(d_a), as_rows(d_scores))
    return d_scores

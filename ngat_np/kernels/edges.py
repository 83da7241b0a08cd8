"""The three steps of attention as separate kernels, for any graph.

Without symmetry, node j cannot work out what comes back along an edge from its own edges in. So
each backward also walks the transpose, which lists the edges out of j, and still only gathers.
The caches are those of the readable ops.
"""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import HUB, Graph
from ngat_np.kernels.norms import normalise, normalise_backward
from ngat_np.kernels.runtime.compiler import kernel, part
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.threads import IN_PYTHON, edge_blocks
from ngat_np.kernels.runtime.vectors import as_vectors, cast, dot, fetch_ahead, load, store, zeros
from ngat_np.ops import edge_softmax as readable
from ngat_np.ops.aggregate import AggregateCache
from ngat_np.ops.cosine import CosineCache
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache


@part
def _sums(
    start: int, stop: int, indptr: Array, others: Array, weights: Array, x: Array, out: Array
) -> None:
    for i in range(start, stop):
        total = zeros(x)
        if indptr[i + 1] - indptr[i] <= HUB:
            for e in range(indptr[i], indptr[i + 1]):
                fetch_ahead(x, others, e)
                total += weights[e] * load(x, others[e])
        else:  # the same in float64
            exact = cast(total, 0.0)
            for e in range(indptr[i], indptr[i + 1]):
                exact += cast(weights[e] * load(x, others[e]), 0.0)
            total = cast(exact, weights[0])
        store(out, i, total)


def _weighted_sums(indptr: Array, others: Array, weights: Array, x: Array) -> Array:
    out, blocks = empty((len(indptr) - 1, x.shape[1]), x.dtype), edge_blocks(indptr, x.shape[1])
    csr = unsigned(indptr), unsigned(others), floats(weights, others.shape, x.dtype)
    for_blocks(_sums, blocks, *csr, as_vectors(x), as_vectors(out))
    return out


def along(graph: Graph, weights: Array, z: Array) -> Array:
    """graph.matrix(weights) @ z: each target adds up its sources."""
    return _weighted_sums(graph.indptr, graph.sources, weights, z)


def against(graph: Graph, weights: Array, d_out: Array) -> Array:
    """graph.matrix(weights).T @ d_out: each source adds up its targets."""
    indptr, targets, edges = graph.transpose
    return _weighted_sums(indptr, targets, weights.take(edges), d_out)


@part
def _dots(
    start: int, stop: int, indptr: Array, sources: Array, a: Array, b: Array, out: Array
) -> None:
    for i in range(start, stop):
        a_i = load(a, i)
        for e in range(indptr[i], indptr[i + 1]):
            fetch_ahead(b, sources, e)
            out[e] = dot(a_i, load(b, sources[e]))


def dots(graph: Graph, a: Array, b: Array) -> Array:
    """(E,) a[target] · b[source]."""
    out, csr = empty((graph.n_edges,), a.dtype), (unsigned(graph.indptr), unsigned(graph.sources))
    for_blocks(_dots, edge_blocks(csr[0], a.shape[1]), *csr, as_vectors(a), as_vectors(b), out)
    return out


def cosine_scores(graph: Graph, z: Array) -> tuple[Array, CosineCache]:
    """Eq. 2: (N, d) -> (E,)."""
    u, unit = normalise(floats(z, (graph.n_sources, -1)))
    return dots(graph, u, u), CosineCache(graph, unit)


def cosine_scores_backward(d_scores: Array, cache: CosineCache) -> Array:
    """d_z (N, d)."""
    graph, unit = cache
    d_scores, u = floats(d_scores, (graph.n_edges,)), floats(unit.u, (graph.n_sources, -1))
    d_u = against(graph, d_scores, u)
    d_u[: graph.n_nodes] += along(graph, d_scores, u)
    return normalise_backward(d_u, unit)


@kernel
def _less_the_maximum(start: int, stop: int, indptr: Array, scores: Array, out: Array) -> None:
    for i in range(start, stop):
        largest = scores[indptr[i]]
        for e in range(indptr[i], indptr[i + 1]):
            largest = max(largest, scores[e])
        for e in range(indptr[i], indptr[i + 1]):
            out[e] = scores[e] - largest


@kernel
def _share(start: int, stop: int, indptr: Array, exps: Array) -> None:
    for i in range(start, stop):
        total = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            total += exps[e]
        inverse = exps.dtype.type(1 / total)
        for e in range(indptr[i], indptr[i + 1]):
            exps[e] *= inverse


def edge_softmax(graph: Graph, scores: Array) -> tuple[Array, EdgeSoftmaxCache]:
    """Eq. 3: (E,) -> (E,)."""
    if np.ndim(scores) > 1:
        return readable.edge_softmax(graph, scores)
    scores, indptr = floats(scores, (graph.n_edges,)), unsigned(graph.indptr)
    if graph.weights is not None:
        scores = scores + graph.log_shares.astype(scores.dtype)
    weights = empty(scores.shape, scores.dtype)

    def share(start: int, stop: int) -> None:
        _less_the_maximum(start, stop, indptr, scores, weights)
        block = weights[indptr[start] : indptr[stop]]
        np.exp(block, out=block)
        _share(start, stop, indptr, weights)

    for_blocks(share, edge_blocks(indptr, 8 / IN_PYTHON))
    return weights, EdgeSoftmaxCache(graph, weights)


@part
def _d_scores(start: int, stop: int, indptr: Array, a: Array, d_a: Array, out: Array) -> None:
    for i in range(start, stop):
        mean = 0.0
        for e in range(indptr[i], indptr[i + 1]):
            mean += a[e] * d_a[e]
        for e in range(indptr[i], indptr[i + 1]):
            out[e] = a[e] * (d_a[e] - a.dtype.type(mean))


def edge_softmax_backward(d_weights: Array, cache: EdgeSoftmaxCache) -> Array:
    """d_scores (E,)."""
    if cache.weights.ndim > 1:
        return readable.edge_softmax_backward(d_weights, cache)
    indptr, a = unsigned(cache.graph.indptr), floats(cache.weights, (cache.graph.n_edges,))
    d_a, d_scores = floats(d_weights, a.shape, a.dtype), empty(a.shape, a.dtype)
    for_blocks(_d_scores, edge_blocks(indptr, 4), indptr, a, d_a, d_scores)
    return d_scores


def aggregate(graph: Graph, weights: Array, z: Array) -> tuple[Array, AggregateCache]:
    """Eq. 4-5: (E,), (N, d) -> (N, d)."""
    weights, z = floats(weights, (graph.n_edges,)), floats(z, (graph.n_sources, -1))
    z = floats(z, dtype=np.result_type(weights, z))
    return along(graph, weights, z), AggregateCache(graph, weights, z)


def aggregate_backward(d_out: Array, cache: AggregateCache) -> tuple[Array, Array]:
    """d_weights (E,) and d_z (N, d)."""
    graph, weights, z = cache
    z = floats(z, (graph.n_sources, -1))
    d_out = floats(d_out, (graph.n_nodes, z.shape[1]), z.dtype)
    return dots(graph, d_out, z), against(graph, weights, d_out)


STEPS = {
    step.__name__: step
    for step in (
        cosine_scores, cosine_scores_backward, edge_softmax, edge_softmax_backward, aggregate,
        aggregate_backward,
    )
}  # fmt: skip

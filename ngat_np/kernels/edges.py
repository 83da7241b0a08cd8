"""`edge_dot` and `aggregate`, which are each other's backward, and never make an E × d array.

A node's M heads lie side by side in one Vector, and so do an edge's M weights. Every loop gathers:
a target walks the edges into it, and a source those out of it, in `graph.transpose`.
"""

from typing import Any

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.kernels.runtime.blocks import edges_into, edges_out_of
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.vectors import (
    as_rows,
    cast,
    dot_heads,
    fetch_ahead,
    load,
    pick,
    scale_heads,
    store,
    sum_of,
    zeros,
)
from ngat_np.ops.aggregate import AggregateCache
from ngat_np.ops.edge_dot import EdgeDotCache
from ngat_np.segments import HUB


@part
def _dots(
    start: int, stop: int, indptr: Array, sources: Array, q: Array, k: Array, scores: Array
) -> None:
    for i in range(np.uint64(start), np.uint64(stop)):
        q_i = load(q, i)
        for e in range(indptr[i], indptr[i + np.uint64(1)]):
            fetch_ahead(k, sources, e)
            store(scores, e, dot_heads(q_i, load(k, sources[e]), scores))


@part
def _weighted_sums(
    start: int, stop: int, indptr: Array, others: Array, edges: Any, weights: Array, x: Array,
    out: Array,
) -> None:  # fmt: skip
    """out_i = Σ weight * x[other end], along the edges or, given their numbers, against them."""
    for i in range(np.uint64(start), np.uint64(stop)):
        first, last, total = indptr[i], indptr[i + np.uint64(1)], zeros(x)
        if last - first <= HUB:
            for t in range(first, last):
                fetch_ahead(x, others, t)
                total += scale_heads(load(weights, pick(edges, t)), load(x, others[t]))
        else:  # the same in float64
            exact = cast(total, 0.0)
            for t in range(first, last):
                exact += cast(scale_heads(load(weights, pick(edges, t)), load(x, others[t])), 0.0)
            total = cast(exact, sum_of(total))
        store(out, i, total)


@part
def _dots_and_sums(
    start: int, stop: int, indptr: Array, targets: Array, edges: Array, weights: Array, z: Array,
    d_out: Array, d_weights: Array, d_z: Array,
) -> None:  # fmt: skip
    """The two kernels above in one walk against the edges, which reads each d_out_i only once."""
    for j in range(np.uint64(start), np.uint64(stop)):
        z_j, total = load(z, j), zeros(z)
        for t in range(indptr[j], indptr[j + np.uint64(1)]):
            fetch_ahead(d_out, targets, t)
            d_out_i, e = load(d_out, targets[t]), edges[t]
            store(d_weights, e, dot_heads(d_out_i, z_j, d_weights))
            total += scale_heads(load(weights, e), d_out_i)
        store(d_z, j, total)


def edge_dot(graph: Graph, q: Array, k: Array) -> tuple[Array, EdgeDotCache]:
    """scores_ij = q_i · k_j: (N, M, d) twice -> (E, M)."""
    q, k = graph.at_both_ends(q, graph.vectors(k))
    scores = empty((graph.n_edges, *k.shape[1:-1]), k.dtype)
    for_blocks(_dots, *edges_into(graph, k[0].size), as_rows(q), as_rows(k), as_rows(scores))
    return scores, EdgeDotCache(graph, q, k)


def edge_dot_backward(d_scores: Array, cache: EdgeDotCache) -> tuple[Array, Array]:
    """d_q and d_k, in the shapes of q and k."""
    graph = cache.graph
    q, k = graph.at_both_ends(cache.q, cache.k)
    weights = as_rows(floats(d_scores, (graph.n_edges, *k.shape[1:-1]), k.dtype))
    d_q, d_k, width = empty(q.shape, q.dtype), empty(k.shape, k.dtype), k[0].size
    for_blocks(_weighted_sums, *edges_into(graph, width), None, weights, as_rows(k), as_rows(d_q))
    for_blocks(_weighted_sums, *edges_out_of(graph, width), weights, as_rows(q), as_rows(d_k))
    d_q[graph.n_nodes :] = 0
    return d_q, d_k


def aggregate(graph: Graph, weights: Array, z: Array) -> tuple[Array, AggregateCache]:
    """Eq. 4-5: (E, M), (N, M, d) -> (N, M, d)."""
    weights, z = _of_one_type(graph, weights, z)
    out = empty((graph.n_nodes, *z.shape[1:]), z.dtype)
    rows = as_rows(weights), as_rows(z), as_rows(out)
    for_blocks(_weighted_sums, *edges_into(graph, z[0].size), None, *rows)
    return out, AggregateCache(graph, weights, z)


def aggregate_backward(d_out: Array, cache: AggregateCache) -> tuple[Array, Array]:
    """d_weights (E, M) and d_z (N, M, d)."""
    graph, (weights, z) = cache[0], _of_one_type(*cache)
    d_out = floats(d_out, (graph.n_nodes, *z.shape[1:]), z.dtype)
    d_weights, d_z = empty(weights.shape, z.dtype), empty(z.shape, z.dtype)
    rows = map(as_rows, (weights, z, d_out, d_weights, d_z))
    for_blocks(_dots_and_sums, *edges_out_of(graph, z[0].size), *rows)
    return d_weights, d_z


def _of_one_type(graph: Graph, weights: Array, z: Array) -> tuple[Array, Array]:
    z = graph.vectors(z)
    weights = floats(weights, (graph.n_edges, *z.shape[1:-1]))
    return (weights, z) if weights.dtype == z.dtype else (weights.astype(float), z.astype(float))

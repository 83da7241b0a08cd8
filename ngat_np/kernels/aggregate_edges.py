"""Messages with edge features, each made in the registers when it is needed: no E × d array."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.kernels.runtime.blocks import edges_into, edges_out_of
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.vectors import (
    add_to,
    as_rows,
    cast,
    dot_heads,
    equal,
    fetch_ahead,
    load,
    maximum,
    scale_heads,
    store,
    sum_of,
    zeros,
)
from ngat_np.ops import aggregate_edges as readable
from ngat_np.ops.activations import ActivationCache
from ngat_np.segments import HUB


class InputsCache(NamedTuple):
    """Its property makes it as good as an AggregateEdgesCache to a readable backward."""

    graph: Graph
    weights: Array
    z: Array
    w: Array

    @property
    def messages(self) -> ActivationCache:
        return readable.aggregate_edges(*self)[1].messages


@part
def _sum(z_j: Array, features: Array, e: int, w: Array) -> Array:
    """z_j + e w, the message before its ReLU."""
    for f in range(len(w)):
        if features[e, f] != 0:  # as nearly all the flags of categories are
            z_j += features[e, f] * load(w, f)
    return z_j


@part
def _forward(
    start: int, stop: int, indptr: Array, sources: Array, features: Array, weights: Array, z: Array,
    w: Array, out: Array,
) -> None:  # fmt: skip
    for i in range(np.uint64(start), np.uint64(stop)):
        first, last, total = indptr[i], indptr[i + np.uint64(1)], zeros(z)
        if last - first <= HUB:
            for e in range(first, last):
                fetch_ahead(z, sources, e)
                message = maximum(_sum(load(z, sources[e]), features, e, w), 0)
                total += scale_heads(load(weights, e), message)
        else:  # the same in float64
            exact = cast(total, 0.0)
            for e in range(first, last):
                message = maximum(_sum(load(z, sources[e]), features, e, w), 0)
                exact += cast(scale_heads(load(weights, e), message), 0.0)
            total = cast(exact, sum_of(total))
        store(out, i, total)


@part
def _backward(
    start: int, stop: int, bounds: Array, indptr: Array, targets: Array, edges: Array,
    features: Array, d_w_parts: Array, weights: Array, z: Array, w: Array, d_out: Array,
    d_weights: Array, d_z: Array,
) -> None:  # fmt: skip
    """Each source walks the edges out of it. All edges share w, so each block has its own d_w."""
    d_w = d_w_parts[block_number(bounds, start, stop)]
    for j in range(np.uint64(start), np.uint64(stop)):
        total = zeros(z)
        for t in range(indptr[j], indptr[j + np.uint64(1)]):
            fetch_ahead(d_out, targets, t)
            d_out_i, e = load(d_out, targets[t]), edges[t]
            message = maximum(_sum(load(z, j), features, e, w), 0)
            store(d_weights, e, dot_heads(d_out_i, message, d_weights))
            is_open = equal(message, message) - equal(message, 0)  # a NaN is not
            d_sum = scale_heads(load(weights, e), d_out_i) * is_open
            total += d_sum
            for f in range(len(w)):
                if features[e, f] != 0:
                    add_to(d_w, f, features[e, f] * d_sum)
        store(d_z, j, total)


def aggregate_edges(graph: Graph, weights: Array, z: Array, w: Array) -> tuple[Array, InputsCache]:
    """out_i = Σ_j a_ij relu(z_j + e_ij w): (E, M), (N, M, d), (F, M, d) -> (N, M, d)."""
    z, features = graph.vectors(z), graph.required_edge_features()
    weights = floats(weights, (graph.n_edges, *z.shape[1:-1]))
    w = floats(w, (graph.n_edge_features, *z.shape[1:]))
    weights, z, w = (floats(x, dtype=np.result_type(weights, z, w)) for x in (weights, z, w))
    out = empty((graph.n_nodes, *z.shape[1:]), z.dtype)
    rows = map(as_rows, (weights, z, w, out))
    for_blocks(_forward, *edges_into(graph, _work(w)), features, *rows)
    return out, InputsCache(graph, weights, z, w)


def aggregate_edges_backward(d_out: Array, cache: InputsCache) -> tuple[Array, Array, Array]:
    """d_weights (E, M), d_z (N, M, d) and d_w (F, M, d)."""
    if not isinstance(cache, InputsCache):
        return readable.aggregate_edges_backward(d_out, cache)
    graph, weights, z, w = cache
    d_out = floats(d_out, (graph.n_nodes, *z.shape[1:]), z.dtype)
    d_weights, d_z = empty(weights.shape, z.dtype), empty(z.shape, z.dtype)
    bounds, *walk = edges_out_of(graph, _work(w))
    parts = empty(((len(bounds) - 1) * len(w), *w.shape[1:]), w.dtype)
    parts.fill(0)
    d_w_parts = as_rows(parts).reshape(-1, len(w))
    rows = map(as_rows, (weights, z, w, d_out, d_weights, d_z))
    for_blocks(_backward, bounds, bounds, *walk, graph.edge_features, d_w_parts, *rows)
    return d_weights, d_z, parts.reshape(-1, *w.shape).sum(axis=0)


def _work(w: Array) -> int:
    """For one edge, in array entries. The products with w stay in the cache, and count less."""
    return w[0].size + w.size // 4

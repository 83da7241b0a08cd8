"""GAT's attention, fused like `node_attention.py`.

Scores and weights are Vectors of M numbers, one a head. Row i * M + m of z is head m of node i.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.kernels.edges import STEPS
from ngat_np.kernels.elementwise import dropout, dropout_backward
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.threads import IN_PYTHON, edge_blocks
from ngat_np.kernels.runtime.vectors import (
    add_to,
    as_vectors,
    cast,
    dot,
    greater,
    load,
    maximum,
    store,
    sum_of,
    zeros,
)
from ngat_np.ops import additive_attention as readable
from ngat_np.ops.activations import SLOPE
from ngat_np.ops.dropout import DropoutCache
from ngat_np.rewiring import Rewired


class FusedAdditiveCache(NamedTuple):
    graph: Graph
    z: Array  # (N, M, d)
    as_target: Array  # (N, M)
    as_source: Array  # (N, M)
    weights: Array  # (E, M) before dropout
    kept: Array  # (E, M) after it
    dropout: DropoutCache


@kernel
def _scores(
    start: int,
    stop: int,
    indptr: Array,
    sources: Array,
    as_target: Array,
    as_source: Array,
    scores: Array,
) -> None:
    """LeakyReLU(as_target_i + as_source_j), less the largest in the neighbourhood."""
    for i in range(start, stop):
        largest = zeros(as_target) - np.inf
        for e in range(indptr[i], indptr[i + 1]):
            total = load(as_target, i) + load(as_source, sources[e])
            score = maximum(total, SLOPE * total)
            largest = maximum(largest, score)
            store(scores, e, score)
        for e in range(indptr[i], indptr[i + 1]):
            store(scores, e, load(scores, e) - largest)


@kernel
def _normalise(start: int, stop: int, indptr: Array, w: Array) -> None:
    for i in range(start, stop):
        exact = cast(zeros(w), 0.0)  # float64, for the sake of hubs
        for e in range(indptr[i], indptr[i + 1]):
            exact += cast(load(w, e), 0.0)
        total = cast(exact, sum_of(zeros(w)))
        for e in range(indptr[i], indptr[i + 1]):
            store(w, e, load(w, e) / total)


@kernel
def _aggregate(
    start: int, stop: int, indptr: Array, sources: Array, weights: Array, z: Array, out: Array
) -> None:
    heads = weights.shape[1]
    for i in range(start, stop):
        for m in range(heads):
            store(out, i * heads + m, zeros(z))
        for e in range(indptr[i], indptr[i + 1]):
            for m in range(heads):
                add_to(out, i * heads + m, weights[e, m] * load(z, sources[e] * heads + m))


def _aggregated(graph: Graph, weights: Array, z: Array) -> Array:
    dtype, weights, z = z.dtype, graph.for_long_sums(weights), graph.for_long_sums(z)
    out = empty(z.shape, z.dtype)
    csr = unsigned(graph.indptr), unsigned(graph.sources)
    blocks = edge_blocks(graph.indptr, z[0].size)
    for_blocks(_aggregate, blocks, *csr, weights, as_vectors(z), as_vectors(out))
    return floats(out, dtype=dtype)


def additive_attention(
    graph: Graph, z: Array, as_target: Array, as_source: Array, rate: float, rng: Generator | None
) -> tuple[Array, FusedAdditiveCache | readable.AdditiveCache]:
    """out_i = Σ_j softmax_j(LeakyReLU(as_target_i + as_source_j)) z_j, for each head."""
    if not graph.is_plain:
        return Rewired(readable.additive_attention, STEPS)(
            graph, z, as_target, as_source, rate, rng
        )
    z = floats(z, (graph.n_nodes, -1, -1))
    as_target, as_source = (
        floats(as_target, z.shape[:2], z.dtype),
        floats(as_source, z.shape[:2], z.dtype),
    )
    indptr, sources = unsigned(graph.indptr), unsigned(graph.sources)
    weights = empty((graph.n_edges, z.shape[1]), z.dtype)

    def attend(start: int, stop: int) -> None:
        _scores(
            start,
            stop,
            indptr,
            sources,
            as_vectors(as_target),
            as_vectors(as_source),
            as_vectors(weights),
        )
        block = weights[indptr[start] : indptr[stop]]
        np.exp(block, out=block)
        _normalise(start, stop, indptr, as_vectors(weights))

    for_blocks(attend, edge_blocks(indptr, z[0].size / IN_PYTHON))
    kept, dropout_cache = dropout(weights, rate, rng)
    cache = FusedAdditiveCache(graph, z, as_target, as_source, weights, kept, dropout_cache)
    return _aggregated(graph, kept, z), cache


@kernel
def _d_kept(
    start: int, stop: int, indptr: Array, sources: Array, z: Array, d_out: Array, d_kept: Array
) -> None:
    heads = d_kept.shape[1]
    for i in range(start, stop):
        for e in range(indptr[i], indptr[i + 1]):
            for m in range(heads):
                d_kept[e, m] = dot(load(d_out, i * heads + m), load(z, sources[e] * heads + m))


@kernel
def _d_sums(
    indptr: Array, sources: Array, as_target: Array, as_source: Array, a: Array, d_a: Array,
    d_as_target: Array, d_as_source: Array,
) -> None:  # fmt: skip
    """Back through the softmax and the leaky ReLU. One thread, since d_as_source[j] is shared."""
    for i in range(len(as_target)):
        mean = zeros(a)
        for e in range(indptr[i], indptr[i + 1]):
            mean += load(a, e) * load(d_a, e)
        for e in range(indptr[i], indptr[i + 1]):
            j = sources[e]
            slope = maximum(greater(load(as_target, i) + load(as_source, j), 0), SLOPE)
            d_sum = slope * load(a, e) * (load(d_a, e) - mean)
            add_to(d_as_target, i, d_sum)
            add_to(d_as_source, j, d_sum)


def additive_attention_backward(
    d_out: Array, cache: FusedAdditiveCache | readable.AdditiveCache
) -> tuple[Array, Array, Array]:
    """d_z (N, M, d), d_as_target (N, M) and d_as_source (N, M)."""
    if not isinstance(cache, FusedAdditiveCache):
        return Rewired(readable.additive_attention_backward, STEPS)(d_out, cache)
    graph, z, as_target, as_source, weights, kept, dropout_cache = cache
    d_out = floats(d_out, z.shape, z.dtype)
    csr = unsigned(graph.indptr), unsigned(graph.sources)
    d_kept, d_as_target, d_as_source = (
        np.empty_like(kept),
        np.zeros_like(as_target),
        np.zeros_like(as_source),
    )
    blocks = edge_blocks(graph.indptr, z[0].size)
    for_blocks(_d_kept, blocks, *csr, as_vectors(z), as_vectors(d_out), d_kept)
    d_weights = dropout_backward(d_kept, dropout_cache)
    _d_sums(
        *csr, *map(as_vectors, (as_target, as_source, weights, d_weights, d_as_target, d_as_source))
    )
    return _aggregated(graph, kept.take(graph.reverse, axis=0), d_out), d_as_target, d_as_source

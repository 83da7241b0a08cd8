"""Eq. 2-4 fused over the rows of the CSR: one number for each edge, never a vector.

With u = z / |z|, the notation is w_ij = exp(β u_i · u_j), s_i = Σ_j w_ij and a_ij = w_ij / s_i.
NGAT has β = 1, and AGNN learns it. All of this rests on w_ij = w_ji, so a graph with directions or
weights takes the readable op instead, with the kernels of `edges.py` as its steps.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import HUB, Graph
from ngat_np.kernels.edges import STEPS
from ngat_np.kernels.exp import exp_of_negatives
from ngat_np.kernels.norms import measure
from ngat_np.kernels.product import row_of
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.threads import edge_blocks, even_blocks
from ngat_np.kernels.runtime.vectors import (
    as_vectors,
    cast,
    dot,
    fetch_ahead,
    load,
    store,
    sum_of,
    zeros,
)
from ngat_np.ops import node_attention as readable
from ngat_np.ops.aggregate import AggregateCache
from ngat_np.ops.cosine import CosineCache
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache
from ngat_np.ops.normalise import normalise
from ngat_np.rewiring import Rewired

# `score` shifts by |β|, not by the neighbourhood's maximum. Beyond this, exp could underflow.
MAX_BETA = 15
ONE = np.uint64(1)  # an unsigned index needs no test for being negative


class FusedCache(NamedTuple):
    """Its properties make it as good as a NodeAttentionCache to a readable backward."""

    graph: Graph
    beta: float
    z: Array  # (N, d)
    out: Array  # (N, d)
    inverse_norms: Array  # (N,) 1 / |z|, and 0 for a zero row
    inverse_sums: Array  # (N,) 1 / s
    w: Array  # (E,)

    @property
    def weights(self) -> Array:
        """(E,) the attention a of each edge."""
        return self.w * self.inverse_sums[self.graph.targets]

    @property
    def cosine(self) -> CosineCache:
        return CosineCache(self.graph, normalise(self.z)[1])

    @property
    def softmax(self) -> EdgeSoftmaxCache:
        return EdgeSoftmaxCache(self.graph, self.weights)

    @property
    def aggregate(self) -> AggregateCache:
        return AggregateCache(self.graph, self.weights, self.z)


@part
def score(
    start: int, stop: int, indptr: Array, sources: Array, z: Array, inverse_norms: Array,
    beta: float, scores: Array,
) -> None:  # fmt: skip
    """Eq. 2. A cosine is at most 1, so subtracting |β| does the job of subtracting the maximum."""
    for i in range(np.uint64(start), np.uint64(stop)):
        u_i = inverse_norms[i] * load(z, i)
        for e in range(indptr[i], indptr[i + ONE]):
            fetch_ahead(z, sources, e)
            fetch_ahead(inverse_norms, sources, e)
            j = sources[e]
            cosine = dot(u_i, load(z, j)) * inverse_norms[j]
            scores[e] = beta * cosine - abs(beta)


@part
def average(
    start: int, stop: int, indptr: Array, sources: Array, z: Array, w: Array, inverse_sums: Array,
    out: Array, out_rows: Any = None,
) -> None:  # fmt: skip
    """Eq. 3-4: out_i = Σ_j w_ij z_j / s_i."""
    for i in range(np.uint64(start), np.uint64(stop)):
        s, total = w.dtype.type(0), zeros(z)
        if indptr[i + ONE] - indptr[i] <= HUB:
            for e in range(indptr[i], indptr[i + ONE]):
                fetch_ahead(z, sources, e)
                s += w[e]
                total += w[e] * load(z, sources[e])
        else:  # the same in float64
            long_s, long_total = 0.0, cast(total, 0.0)
            for e in range(indptr[i], indptr[i + ONE]):
                long_s += w[e]
                long_total += cast(w[e] * load(z, sources[e]), 0.0)
            s, total = w.dtype.type(long_s), cast(long_total, s)
        inverse_sums[i] = w.dtype.type(1) / s
        store(out, row_of(out_rows, i), inverse_sums[i] * total)


@part
def _score_and_average(
    start: int, stop: int, indptr: Array, sources: Array, z: Array, inverse_norms: Array,
    beta: float, w: Array, inverse_sums: Array, out: Array,
) -> None:  # fmt: skip
    score(start, stop, indptr, sources, z, inverse_norms, beta, w)
    exp_of_negatives(indptr[start], indptr[stop], w)
    average(start, stop, indptr, sources, z, w, inverse_sums, out)


def new_cache(graph: Graph, z: Array, beta: float) -> FusedCache:
    """z, and the arrays that the three kernels above fill."""
    out, w = empty(z.shape, z.dtype), empty((graph.n_edges,), z.dtype)
    inverse_norms, inverse_sums = np.empty(len(z), z.dtype), np.empty(len(z), z.dtype)
    return FusedCache(graph, z.dtype.type(beta), z, out, inverse_norms, inverse_sums, w)


def scaled_attention(
    graph: Graph, z: Array, beta: Array
) -> tuple[Array, FusedCache | readable.ScaledAttentionCache]:
    """out_i = Σ_j softmax_j(β cos(z_i, z_j)) z_j: (N, d), (1,) -> (N, d)."""
    if abs(floats(beta, (1,))[0]) > MAX_BETA or not graph.is_plain:
        return Rewired(readable.scaled_attention, STEPS)(graph, z, beta)
    return _attend(graph, z, beta[0])


def _attend(graph: Graph, z: Array, beta: float) -> tuple[Array, FusedCache]:
    cache = new_cache(graph, floats(z, (graph.n_nodes, -1)), beta)
    _, scale, z, out, inverse_norms, inverse_sums, w = cache
    indptr, sources, rows = unsigned(graph.indptr), unsigned(graph.sources), as_vectors(z)
    for_blocks(measure, even_blocks(*z.shape), rows, inverse_norms)
    for_blocks(
        _score_and_average, edge_blocks(indptr, z.shape[1]), indptr, sources, rows, inverse_norms,
        scale, w, inverse_sums, as_vectors(out),
    )  # fmt: skip
    return out, cache


def node_table(n: int, dtype: np.dtype) -> Array:
    """(N,) the three numbers that the backward needs of a neighbour, in one cache line."""
    return empty((n,), _node_dtype(dtype))


@lru_cache
def _node_dtype(dtype: np.dtype) -> np.dtype:
    return np.dtype([(name, dtype) for name in ("inverse_norm", "inverse_sum", "mean", "unused")])


@part
def collect(
    start: int, stop: int, indptr: Array, sources: Array, z: Array, w: Array, beta: float,
    g: Array, nodes: Array, d_z: Array,
) -> float:  # fmt: skip
    """The backward: writes d_z from g = d_out, and returns these rows' part of d_β.

    w_ij = w_ji, so node i can work out both directions of each of its edges by itself. It only
    reads from its neighbours, and no two threads write to the same place.
    """
    d_beta = 0.0
    for i in range(np.uint64(start), np.uint64(stop)):
        z_i, g_i, node_i = load(z, i), load(g, i), nodes[i]
        d_message, d_u = zeros(z), zeros(z)
        for e in range(indptr[i], indptr[i + ONE]):
            fetch_ahead(z, sources, e)
            fetch_ahead(g, sources, e)
            fetch_ahead(nodes, sources, e)
            j = sources[e]
            z_j, g_j, node_j = load(z, j), load(g, j), nodes[j]
            a_ij, a_ji = w[e] * node_i.inverse_sum, w[e] * node_j.inverse_sum
            # d_score_ij = a_ij (g_i · z_j - mean_i), and d_score_ji likewise: one cosine, two uses.
            d_score = sum_of(a_ij * g_i * z_j + a_ji * g_j * z_i)
            d_score -= a_ij * node_i.mean + a_ji * node_j.mean
            d_message += a_ji * g_j
            d_u += d_score * node_j.inverse_norm * z_j
        u_i = node_i.inverse_norm * z_i
        along = dot(d_u, u_i)
        store(d_z, i, d_message + beta * node_i.inverse_norm * (d_u - along * u_i))
        d_beta += along / 2  # each edge is met from both of its ends
    return d_beta


def scaled_attention_backward(
    d_out: Array, cache: FusedCache | readable.ScaledAttentionCache
) -> tuple[Array, Array]:
    """d_z (N, d) and d_β (1,), in one pass over the edges."""
    if not isinstance(cache, FusedCache):
        return Rewired(readable.scaled_attention_backward, STEPS)(d_out, cache)
    graph, beta, z, out, inverse_norms, inverse_sums, w = cache
    d_out, d_z = floats(d_out, z.shape, z.dtype), empty(z.shape, z.dtype)
    nodes = node_table(len(z), z.dtype)
    nodes["inverse_norm"], nodes["inverse_sum"] = inverse_norms, inverse_sums
    nodes["mean"] = np.einsum("nd,nd->n", d_out, out)  # the softmax's Σ_j a_ij d_a_ij
    d_beta = for_blocks(
        collect, edge_blocks(graph.indptr, z.shape[1]),
        unsigned(graph.indptr), unsigned(graph.sources), as_vectors(z), w, beta,
        as_vectors(d_out), nodes, as_vectors(d_z),
    )  # fmt: skip
    return d_z, np.array([d_beta], z.dtype)


def node_attention(
    graph: Graph, z: Array
) -> tuple[Array, FusedCache | readable.NodeAttentionCache]:
    """Eq. 2-4 before the activation: (N, d) -> (N, d)."""
    if not graph.is_plain:
        return Rewired(readable.node_attention, STEPS)(graph, z)
    return _attend(graph, z, 1)


def node_attention_backward(d_out: Array, cache: FusedCache | readable.NodeAttentionCache) -> Array:
    """d_z (N, d)."""
    if not isinstance(cache, FusedCache):
        return Rewired(readable.node_attention_backward, STEPS)(d_out, cache)
    return scaled_attention_backward(d_out, cache)[0]

"""Eq. 2-4 in one pass over the edges forward and two backward, where its steps would take eight.

With u = z / |z|, the notation is w_ij = exp(β u_i · u_j), s_i = Σ_j w_ij and a_ij = w_ij / s_i.
NGAT has β = 1, and AGNN learns it. A cosine lies between -1 and 1, so no maximum has to be
subtracted, and u is never stored.
"""

from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.kernels.exp import exponentiate
from ngat_np.kernels.normalise import measure
from ngat_np.kernels.runtime.blocks import STRIDE, edges_into, edges_out_of, even_blocks
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import least, part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.vectors import as_rows, cast, dot, fetch_ahead, load, store, zeros
from ngat_np.ops import node_attention as readable
from ngat_np.ops.aggregate import AggregateCache
from ngat_np.ops.cosine import CosineCache, cosine_scores
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache
from ngat_np.segments import HUB

MAX_BETA = 30  # beyond this, exp could overflow, so the readable op runs and subtracts the maximum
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
        return cosine_scores(self.graph, self.z)[1]

    @property
    def softmax(self) -> EdgeSoftmaxCache:
        return EdgeSoftmaxCache(self.graph, self.weights)

    @property
    def aggregate(self) -> AggregateCache:
        return AggregateCache(self.graph, self.weights, self.z)


@part
def _score(
    start: int, stop: int, indptr: Array, sources: Array, z: Array, inverse_norms: Array,
    beta: float, scores: Array,
) -> None:  # fmt: skip
    """Eq. 2."""
    for i in range(np.uint64(start), np.uint64(stop)):
        u_i = beta * inverse_norms[i] * load(z, i)
        for e in range(indptr[i], indptr[i + ONE]):
            fetch_ahead(z, sources, e)
            j = sources[e]
            scores[e] = dot(u_i, load(z, j)) * inverse_norms[j]


@part
def _average(
    start: int, stop: int, indptr: Array, sources: Array, z: Array, w: Array, inverse_sums: Array,
    out: Array,
) -> None:  # fmt: skip
    """Eq. 3-4: out_i = Σ_j w_ij z_j / s_i."""
    for i in range(np.uint64(start), np.uint64(stop)):
        s, total = w.dtype.type(0), zeros(z)
        if indptr[i + ONE] - indptr[i] <= HUB:
            for e in range(indptr[i], indptr[i + ONE]):
                s += w[e]
                total += w[e] * load(z, sources[e])
        else:  # the same in float64
            long_s, long_total = 0.0, cast(total, 0.0)
            for e in range(indptr[i], indptr[i + ONE]):
                long_s += w[e]
                long_total += cast(w[e] * load(z, sources[e]), 0.0)
            s, total = w.dtype.type(long_s), cast(long_total, s)
        inverse_sums[i] = w.dtype.type(1) / s
        store(out, i, inverse_sums[i] * total)


@part
def _attend(
    start: int, stop: int, indptr: Array, sources: Array, log_shares: Any, z: Array,
    inverse_norms: Array, beta: float, w: Array, inverse_sums: Array, out: Array,
) -> None:  # fmt: skip
    """A few rows at a time, so that `_average` finds their neighbours still in the cache."""
    for first in range(start, stop, STRIDE):
        last = least(first + STRIDE, stop)
        _score(first, last, indptr, sources, z, inverse_norms, beta, w)
        if log_shares is not None:
            for e in range(indptr[first], indptr[last]):
                w[e] += log_shares[e]
        exponentiate(np.int64(indptr[first]), np.int64(indptr[last]), w)
        _average(first, last, indptr, sources, z, w, inverse_sums, out)


def node_attention(graph: Graph, z: Array) -> tuple[Array, FusedCache]:
    """Eq. 2-4 before the activation: (N, d) -> (N, d)."""
    return _forward(graph, z, 1)


def scaled_attention(graph: Graph, z: Array, beta: Array) -> tuple[Array, Any]:
    """out_i = Σ_j softmax_j(β cos(z_i, z_j)) z_j: (N, d), (1,) -> (N, d)."""
    beta = floats(beta, (1,))
    if abs(beta[0]) <= MAX_BETA:
        return _forward(graph, z, beta[0])
    return readable.scaled_attention(graph, z, beta)


def _forward(graph: Graph, z: Array, beta: float) -> tuple[Array, FusedCache]:
    z = floats(z, (graph.n_sources, -1))
    beta = z.dtype.type(beta)
    (s, d), n, rows = z.shape, graph.n_nodes, as_rows(z)
    out, w = empty((n, d), z.dtype), empty((graph.n_edges,), z.dtype)
    inverse_norms, inverse_sums = np.empty(s, z.dtype), np.empty(n, z.dtype)
    log_shares = None if graph.weights is None else graph.log_shares
    for_blocks(measure, even_blocks(s, d), rows, inverse_norms)
    for_blocks(
        _attend, *edges_into(graph, d), log_shares, rows, inverse_norms, beta, w, inverse_sums,
        as_rows(out),
    )  # fmt: skip
    return out, FusedCache(graph, beta, z, out, inverse_norms, inverse_sums, w)


@part
def _as_targets(
    start: int, stop: int, indptr: Array, sources: Array, z: Array, inverse_norms: Array, w: Array,
    inverse_sums: Array, out: Array, g: Array, on_edges: Array, d_u: Array,
) -> float:  # fmt: skip
    """Back through the softmax, with g = d_out. Returns these rows' part of d_β.

    Each edge is left with a_ij and d_score / |z_i|, and each target with its part of d_u / β.
    """
    d_beta = 0.0
    for i in range(np.uint64(start), np.uint64(stop)):
        g_i, total = load(g, i), zeros(z)
        mean = dot(g_i, load(out, i))  # the softmax's Σ_j a_ij d_a_ij
        inverse_sum, inverse_norm = inverse_sums[i], inverse_norms[i]
        for e in range(indptr[i], indptr[i + ONE]):
            fetch_ahead(z, sources, e)
            j, a = sources[e], w[e] * inverse_sum
            z_j = load(z, j)
            d_score = a * (dot(g_i, z_j) - mean)
            total += d_score * inverse_norms[j] * z_j
            on_edges[e, 0], on_edges[e, 1] = a, d_score * inverse_norm
        store(d_u, i, total)
        d_beta += inverse_norm * dot(total, load(z, i))
    return d_beta


@part
def _as_sources(
    start: int, stop: int, indptr: Array, targets: Array, edges: Array, z: Array,
    inverse_norms: Array, beta: float, g: Array, on_edges: Array, d_z: Array,
) -> None:  # fmt: skip
    """Collect the rest of d_u, which waits in d_z, and the messages' gradient. Then d_z."""
    for j in range(np.uint64(start), np.uint64(stop)):
        d_message, d_u = zeros(z), load(d_z, j) if j < np.uint64(len(g)) else zeros(z)
        for t in range(indptr[j], indptr[j + ONE]):
            fetch_ahead(z, targets, t)
            fetch_ahead(g, targets, t)
            i, e = targets[t], edges[t]
            d_message += on_edges[e, 0] * load(g, i)
            d_u += on_edges[e, 1] * load(z, i)
        u_j = inverse_norms[j] * load(z, j)
        store(d_z, j, d_message + beta * inverse_norms[j] * (d_u - dot(d_u, u_j) * u_j))


def node_attention_backward(d_out: Array, cache: FusedCache | readable.NodeAttentionCache) -> Array:
    """d_z (N, d)."""
    if not isinstance(cache, FusedCache):
        return readable.node_attention_backward(d_out, cache)
    return scaled_attention_backward(d_out, cache)[0]


def scaled_attention_backward(d_out: Array, cache: Any) -> tuple[Array, Array]:
    """d_z (N, d) and d_β (1,)."""
    if not isinstance(cache, FusedCache):
        return readable.scaled_attention_backward(d_out, cache)
    graph, beta, z, out, inverse_norms, inverse_sums, w = cache
    g, rows, d = as_rows(floats(d_out, out.shape, z.dtype)), as_rows(z), z.shape[1]
    on_edges, d_z = empty((graph.n_edges, 2), z.dtype), empty(z.shape, z.dtype)
    d_beta = for_blocks(
        _as_targets, *edges_into(graph, d), rows, inverse_norms, w, inverse_sums, as_rows(out), g,
        on_edges, as_rows(d_z),
    )  # fmt: skip
    for_blocks(  # only now, since a source needs the d_scores of other blocks
        _as_sources, *edges_out_of(graph, d), rows, inverse_norms, beta, g, on_edges, as_rows(d_z)
    )
    return d_z, np.array([d_beta], z.dtype)

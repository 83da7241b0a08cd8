"""One whole NGAT layer, dropout(relu(node_attention(h w))), with its steps interleaved.

Step by step, each array travels to memory and back between ops. Here a block of rows goes
through several steps while it is still in the cache, and only z and the result are stored.
Its twin is `NGAT.layer` on the NumPy ops.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.kernels import elementwise, linear, node_attention
from ngat_np.kernels.node_attention import (
    FusedCache,
    average,
    collect,
    new_cache,
    node_table,
    score,
)
from ngat_np.kernels.norms import measure
from ngat_np.kernels.product import multiply, multiply_transposed
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.masks import draw_mask
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.team import BLOCK_SIZE, Team, next_block, stay_awake, together
from ngat_np.kernels.runtime.vectors import as_vectors, dot, greater, load, store
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.linear import LinearCache
from ngat_np.ops.node_attention import NodeAttentionCache

_TAYLOR = np.array([1 / math.factorial(n) for n in range(20)])


class FusedLayerCache(NamedTuple):
    h: Array  # (N, d)
    w: Array  # (d, d)
    scale: float  # 1 / (1 - rate)
    propagate: FusedCache  # its `out` is the layer's result, after ReLU and dropout


class StepsCache(NamedTuple):
    """For a graph with directions or weights, where the four kernels run one after another."""

    linear: LinearCache
    propagate: FusedCache | NodeAttentionCache
    activate: ActivationCache
    dropout: DropoutCache


@kernel
def exp_of_cosines(scores: Array) -> None:
    """cos - 1 -> exp(cos), in place, several at a time, which numba's own exp cannot do.

    On [-1, 1] the Taylor series is exact to the last bit after 11 terms, or 20 in float64.
    """
    real = scores.dtype.type
    terms = 11 if np.finfo(scores.dtype).bits == 32 else 20
    for e in range(len(scores)):
        total = real(0)
        for n in range(terms):
            total = total * (scores[e] + real(1)) + real(_TAYLOR[terms - 1 - n])
        scores[e] = total


@kernel
def _relu_dropout(x: Array, keep: Array, scale: float) -> None:
    """In place, on flat arrays. An empty `keep` keeps everything."""
    zero = x.dtype.type(0)
    for k in range(len(x)):
        x[k] *= scale if x[k] > 0 else zero
    for k in range(len(keep)):
        x[k] *= x.dtype.type(keep[k])


@kernel
def _forward(
    team: Team, indptr: Array, sources: Array, h: Array, w: Array, keep: Array, scale: float,
    z: Array, inverse_norms: Array, inverse_sums: Array, exps: Array, out: Array, flat_out: Array,
) -> None:  # fmt: skip
    """Two rounds, because a node needs the z of neighbours in other blocks."""
    d = len(w)
    start, stop = next_block(team, 0, 0)
    while stop:
        multiply(start, stop, h, w, z)
        measure(start, stop, z, inverse_norms)
        start, stop = next_block(team, 0, stop - start)
    start, stop = next_block(team, 1, 0)
    while stop:
        score(start, stop, indptr, sources, z, inverse_norms, h.dtype.type(1), exps)
        exp_of_cosines(exps[indptr[start] : indptr[stop]])
        average(start, stop, indptr, sources, z, exps, inverse_sums, out)
        _relu_dropout(flat_out[start * d : stop * d], keep[start * d : stop * d], scale)
        start, stop = next_block(team, 1, stop - start)
    stay_awake(team)


def fused_layer(
    graph: Graph, h: Array, w: Array, rate: float, rng: Generator | None
) -> tuple[Array, FusedLayerCache | StepsCache]:
    """Eq. 2-5 with σ = ReLU, then dropout: (N, d), (d, d) -> (N, d)."""
    if not graph.is_plain:
        z, first = linear.linear(h, w)
        out, second = node_attention.node_attention(graph, z)
        out, third = elementwise.relu(out)
        out, fourth = elementwise.dropout(out, rate, rng)
        return out, StepsCache(first, second, third, fourth)
    h = floats(h, (graph.n_nodes, len(w)))
    w = floats(w, (len(w), len(w)), h.dtype)
    cache = new_cache(graph, empty(h.shape, h.dtype), beta=1)
    _, _, z, out, inverse_norms, inverse_sums, exps = cache
    keep = draw_mask(h.shape, rate, rng) if rng and rate else np.empty(0, bool)
    scale = h.dtype.type(1 / (1 - rate) if keep.size else 1)
    together(
        _forward, len(h), unsigned(graph.indptr), unsigned(graph.sources), h, as_vectors(w),
        keep.ravel(), scale, as_vectors(z), inverse_norms, inverse_sums, exps, as_vectors(out),
        out.ravel(),
    )  # fmt: skip
    return out, FusedLayerCache(h, w, scale, cache)


@kernel
def _backward(
    team: Team, indptr: Array, sources: Array, h: Array, w_t: Array, scale: float, z: Array,
    inverse_norms: Array, inverse_sums: Array, exps: Array, out: Array, d_out: Array, g: Array,
    nodes: Array, d_h: Array, d_h_rows: Array, d_w_parts: Array,
) -> None:  # fmt: skip
    """Two rounds, because a node needs the g of neighbours in other blocks."""
    start, stop = next_block(team, 0, 0)
    while stop:
        for i in range(start, stop):
            # An entry passed ReLU and dropout exactly if it is positive, so no mask is kept.
            store(g, i, scale * greater(load(out, i), 0) * load(d_out, i))
            # Both steps only scale entries, so g · (attention's output) equals d_out · out.
            nodes[i].mean = dot(load(d_out, i), load(out, i))
            nodes[i].inverse_norm, nodes[i].inverse_sum = inverse_norms[i], inverse_sums[i]
        start, stop = next_block(team, 0, stop - start)
    start, stop = next_block(team, 1, 0)
    while stop:
        d_z, beta = d_h_rows, h.dtype.type(1)  # the block's d_z waits where its d_h will be
        collect(start, stop, indptr, sources, z, exps, beta, g, nodes, d_z)
        multiply_transposed(start, stop, h, d_z, d_w_parts[start // BLOCK_SIZE])
        multiply(start, stop, d_h, w_t, d_h_rows)
        start, stop = next_block(team, 1, stop - start)
    stay_awake(team)


def fused_layer_backward(d_out: Array, cache: FusedLayerCache | StepsCache) -> tuple[Array, Array]:
    """d_h (N, d) and d_w (d, d)."""
    if isinstance(cache, StepsCache):
        d_out = elementwise.dropout_backward(d_out, cache.dropout)
        d_out = elementwise.relu_backward(d_out, cache.activate)
        d_z = node_attention.node_attention_backward(d_out, cache.propagate)
        return linear.linear_backward(d_z, cache.linear)
    h, w, scale, (graph, _, z, out, inverse_norms, inverse_sums, exps) = cache
    d_out, nodes = floats(d_out, h.shape, h.dtype), node_table(len(h), h.dtype)
    g, d_h = empty(h.shape, h.dtype), empty(h.shape, h.dtype)
    d_w_parts = empty((math.ceil(len(h) / BLOCK_SIZE), *w.shape), h.dtype)
    together(
        _backward, len(h), unsigned(graph.indptr), unsigned(graph.sources), h,
        as_vectors(w.T.copy()), scale, as_vectors(z), inverse_norms, inverse_sums, exps,
        as_vectors(out), as_vectors(d_out), as_vectors(g), nodes, d_h, as_vectors(d_h),
        as_vectors(d_w_parts).reshape(-1, len(w)),
    )  # fmt: skip
    return d_h, d_w_parts.sum(axis=0)

"""One whole NGAT layer, dropout(relu(node_attention(h w))), with its steps interleaved.

Step by step, each array travels to memory and back between ops. Here a block of rows goes
through several steps while it is still in the cache, and only z and the result are stored.
Its twin is `NGAT.layer` on the NumPy ops.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.kernels import elementwise, linear, node_attention
from ngat_np.kernels.exp import exp_of_cosines
from ngat_np.kernels.node_attention import FusedCache, average, collect, node_table, score
from ngat_np.kernels.norms import measure
from ngat_np.kernels.product import STRIDE, multiply, multiply_transposed
from ngat_np.kernels.region import Region, whole
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.masks import draw_mask
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.vectors import as_vectors, cast, dot, greater, load, store, zeros
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.linear import LinearCache
from ngat_np.ops.node_attention import NodeAttentionCache


class FusedLayerCache(NamedTuple):
    region: Region
    h: Array  # (N, d)
    w: Array  # (d, d)
    scale: float  # 1 / (1 - rate)
    propagate: FusedCache  # in the region's numbering, but `out` (N, d) is the layer's result


class StepsCache(NamedTuple):
    """For a graph with directions or weights, where the four kernels run one after another."""

    linear: LinearCache
    propagate: FusedCache | NodeAttentionCache
    activate: ActivationCache
    dropout: DropoutCache


@part
def _transform(
    start: int, stop: int, order: Array, h: Array, w: Array, z: Array, inverse_norms: Array
) -> None:
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        multiply(first, last, h, w, z, order, None)
        measure(first, last, z, inverse_norms)


@part
def _attend(
    start: int, stop: int, order: Array, indptr: Array, sources: Array, z: Array,
    inverse_norms: Array, keep: Array, scale: float, exps: Array, inverse_sums: Array, out: Array,
) -> None:  # fmt: skip
    """An empty `keep` keeps everything."""
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        score(first, last, indptr, sources, z, inverse_norms, exps.dtype.type(1), exps)
        exp_of_cosines(indptr[first], indptr[last], exps)
        average(first, last, indptr, sources, z, exps, inverse_sums, out, order)
        for i in range(first, last):
            row = order[np.uint64(i)]
            result = scale * greater(load(out, row), 0) * load(out, row)
            store(out, row, result * cast(load(keep, row), scale) if len(keep) else result)


def fused_layer(
    graph: Graph | Region, h: Array, w: Array, rate: float, rng: Generator | None
) -> tuple[Array, FusedLayerCache | StepsCache]:
    """Eq. 2-5 with σ = ReLU, then dropout: (N, d), (d, d) -> (N, d)."""
    if isinstance(graph, Graph) and not graph.is_plain:
        z, first = linear.linear(h, w)
        out, second = node_attention.node_attention(graph, z)
        out, third = elementwise.relu(out)
        out, fourth = elementwise.dropout(out, rate, rng)
        return out, StepsCache(first, second, third, fourth)
    region = whole(graph) if isinstance(graph, Graph) else graph
    order, s, d = region.order, region.n_sources, len(w)
    h = floats(h, (len(order), d))
    w = floats(w, (d, d), real := h.dtype)
    z, out, exps = empty((s, d), real), empty(h.shape, real), empty(region.sources.shape, real)
    inverse_norms, inverse_sums, rows = np.empty(s, real), np.empty(s, real), as_vectors(z)
    for_blocks(_transform, region.source_bounds, order, h, as_vectors(w), rows, inverse_norms)
    keep = draw_mask(h.shape, rate, rng) if rng and rate else np.empty((0, d), bool)
    scale = real.type(1 / (1 - rate) if keep.size else 1)
    for_blocks(  # only now, since a node needs the z of neighbours in other blocks
        _attend, region.target_bounds, order, region.indptr, region.sources, rows, inverse_norms,
        as_vectors(keep.view(np.uint8)), scale, exps, inverse_sums, as_vectors(out),
    )  # fmt: skip
    cache = FusedCache(region.graph, 1, z, out, inverse_norms, inverse_sums, exps)
    return out, FusedLayerCache(region, h, w, scale, cache)


@part
def _gate(
    start: int, stop: int, order: Array, n: int, scale: float, inverse_norms: Array,
    inverse_sums: Array, out: Array, d_out: Array, g: Array, nodes: Array,
) -> None:  # fmt: skip
    """g, the gradient before ReLU. A source that is no target has none, and attends to nobody."""
    for i in range(np.uint64(start), np.uint64(stop)):
        nodes[i].inverse_norm, nodes[i].inverse_sum, nodes[i].mean = inverse_norms[i], 0, 0
        g_i = zeros(g)
        if i < np.uint64(n):
            out_i, d_out_i = load(out, order[i]), load(d_out, order[i])
            # An entry passed ReLU and dropout exactly if it is positive, so no mask is kept.
            g_i = scale * greater(out_i, 0) * d_out_i
            # Both steps only scale entries, so g · (attention's output) equals d_out · out.
            nodes[i].inverse_sum, nodes[i].mean = inverse_sums[i], dot(d_out_i, out_i)
        store(g, i, g_i)


@part
def _collect(
    start: int, stop: int, bounds: Array, order: Array, indptr: Array, sources: Array, exps: Array,
    rim_indptr: Array, rim_targets: Array, rim_exps: Array, h: Array, w_t: Array, z: Array,
    g: Array, nodes: Array, d_z: Array, d_z_rows: Array, d_h: Array, d_w_parts: Array,
) -> None:  # fmt: skip
    block = block_number(bounds, start, stop)
    if start >= len(indptr) - 1:
        indptr, sources, exps = rim_indptr, rim_targets, rim_exps
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        collect(first, last, indptr, sources, z, exps, h.dtype.type(1), g, nodes, d_z_rows)
        multiply_transposed(first, last, h, d_z_rows, d_w_parts, block, order)
        multiply(first, last, d_z, w_t, d_h, None, order)


def fused_layer_backward(d_out: Array, cache: FusedLayerCache | StepsCache) -> tuple[Array, Array]:
    """d_h (N, d) and d_w (d, d)."""
    if isinstance(cache, StepsCache):
        d_out = elementwise.dropout_backward(d_out, cache.dropout)
        d_out = elementwise.relu_backward(d_out, cache.activate)
        d_z = node_attention.node_attention_backward(d_out, cache.propagate)
        return linear.linear_backward(d_z, cache.linear)
    region, h, w, scale, (_, _, z, out, inverse_norms, inverse_sums, exps) = cache
    order, rim, real = region.order, region.rim, h.dtype
    g, nodes = as_vectors(empty(z.shape, real)), node_table(len(z), real)
    for_blocks(
        _gate, region.source_bounds, order, len(region.indptr) - 1, scale, inverse_norms,
        inverse_sums, as_vectors(out), as_vectors(floats(d_out, h.shape, real)), g, nodes,
    )  # fmt: skip
    d_z, d_h = empty(z.shape, real), empty(h.shape, real)
    d_w_parts, w_t = np.zeros((len(rim.bounds) - 1, *w.shape), real), empty(w.shape, real)
    w_t[:] = w.T
    for_blocks(
        _collect, rim.bounds, rim.bounds, order, region.indptr, region.sources, exps, rim.indptr,
        rim.targets, exps.take(rim.edges), h, as_vectors(w_t), as_vectors(z), g, nodes, d_z,
        as_vectors(d_z), as_vectors(d_h), as_vectors(d_w_parts),
    )  # fmt: skip
    if region.is_first:
        d_h[order[len(z) :]] = 0
    return d_h, np.add.reduce(d_w_parts)

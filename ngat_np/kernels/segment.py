"""Sums and maxima over segments, the copying that undoes them, and `edge_add`, which does both."""

from typing import Any

import numpy as np

from ngat_np.arrays import Array, floats, pad_rows
from ngat_np.graph import Graph
from ngat_np.kernels.runtime.blocks import edge_blocks, edges_into
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.vectors import (
    as_rows,
    cast,
    equal,
    fetch_ahead,
    load,
    maximum,
    pick,
    store,
    sum_of,
    zeros,
)
from ngat_np.ops import segment as readable
from ngat_np.ops.edge_add import EdgeAddCache
from ngat_np.ops.segment import SegmentMaxCache, SegmentSumCache, segmented
from ngat_np.segments import HUB, suits_kernel


@part
def _sums(start: int, stop: int, starts: Array, order: Any, values: Array, out: Array) -> None:
    for g in range(np.uint64(start), np.uint64(stop)):
        first, last, total = starts[g], starts[g + np.uint64(1)], zeros(values)
        if last - first <= HUB:
            for r in range(first, last):
                if order is not None:
                    fetch_ahead(values, order, r)
                total += load(values, pick(order, r))
        else:  # the same in float64
            exact = cast(total, 0.0)
            for r in range(first, last):
                exact += cast(load(values, pick(order, r)), 0.0)
            total = cast(exact, sum_of(total))
        store(out, g, total)


@part
def _maxima(start: int, stop: int, starts: Array, values: Array, out: Array) -> None:
    for g in range(np.uint64(start), np.uint64(stop)):
        top = load(values, starts[g])
        for r in range(starts[g], starts[g + np.uint64(1)]):
            top = maximum(top, load(values, r))
        store(out, g, top)


@part
def _copies(
    start: int, stop: int, starts: Array, sources: Any, t: Array, s: Any, out: Array
) -> None:
    """Every row gets its segment's t and, given the sources, its source's s."""
    for g in range(np.uint64(start), np.uint64(stop)):
        for r in range(starts[g], starts[g + np.uint64(1)]):
            if sources is None:
                store(out, r, load(t, g))
            else:
                fetch_ahead(s, sources, r)
                store(out, r, load(t, g) + load(s, sources[r]))


def _reduce(task: Any, starts: Array, values: Array, *more: Any) -> Array:
    out, rows = empty((len(starts) - 1, *values.shape[1:]), values.dtype), as_rows(floats(values))
    bounds = edge_blocks(starts, max(rows.itemsize // 4, 8))
    for_blocks(task, bounds, unsigned(starts), *more, rows, as_rows(out))
    return out


def add_up(starts: Array, values: Array, order: Array | None = None) -> Array:
    """The sum of each segment of values (R, ...), or of `values[order]`: (G, ...)."""
    return _reduce(_sums, starts, values, None if order is None else unsigned(order))


def largest(starts: Array, values: Array) -> Array:
    """The maximum of each segment of values (R, ...): (G, ...)."""
    return _reduce(_maxima, starts, values)


def segment_sum(starts: Array, values: Array) -> tuple[Array, SegmentSumCache]:
    """(G + 1,), (R, ...) -> (G, ...)."""
    starts, values = segmented(starts, values, shortest=0)
    if not suits_kernel(values):
        return readable.segment_sum(starts, values)
    out = add_up(starts, values)
    return out, SegmentSumCache(starts, out.shape)


def segment_sum_backward(d_out: Array, cache: SegmentSumCache) -> Array:
    """d_values (R, ...)."""
    starts, d_out = cache.starts, floats(d_out, cache.shape)
    if not suits_kernel(d_out):
        return readable.segment_sum_backward(d_out, cache)
    d_values, rows = empty((int(starts[-1]), *d_out.shape[1:]), d_out.dtype), as_rows(d_out)
    bounds = edge_blocks(starts, max(rows.itemsize // 4, 8))
    for_blocks(_copies, bounds, unsigned(starts), None, rows, None, as_rows(d_values))
    return d_values


def segment_max(starts: Array, values: Array) -> tuple[Array, SegmentMaxCache]:
    """(G + 1,), (R, ...) -> (G, ...)."""
    starts, values = segmented(starts, values, shortest=1)
    if not suits_kernel(values):
        return readable.segment_max(starts, values)
    out = largest(starts, values)
    return out, SegmentMaxCache(starts, values, out)


@part
def _to_winners(
    start: int, stop: int, starts: Array, values: Array, out: Array, d_out: Array, d_values: Array
) -> None:
    for g in range(np.uint64(start), np.uint64(stop)):
        top, ties = load(out, g), zeros(values)
        for r in range(starts[g], starts[g + np.uint64(1)]):
            ties += equal(load(values, r), top)
        share = load(d_out, g) / ties
        for r in range(starts[g], starts[g + np.uint64(1)]):
            store(d_values, r, equal(load(values, r), top) * share)


def segment_max_backward(d_out: Array, cache: SegmentMaxCache) -> Array:
    """d_values (R, ...)."""
    starts, values, out = cache
    if not suits_kernel(values):
        return readable.segment_max_backward(d_out, cache)
    d_out, d_values = floats(d_out, out.shape, out.dtype), empty(values.shape, values.dtype)
    rows = [as_rows(x) for x in (values, out, d_out, d_values)]
    bounds = edge_blocks(starts, max(rows[0].itemsize // 4, 8))
    for_blocks(_to_winners, bounds, unsigned(starts), *rows)
    return d_values


def edge_add(graph: Graph, t: Array, s: Array) -> tuple[Array, EdgeAddCache]:
    """out_ij = t_i + s_j: (N, ...) twice -> (E, ...)."""
    t, s = graph.at_both_ends(t, s)
    out = empty((graph.n_edges, *s.shape[1:]), s.dtype)
    for_blocks(_copies, *edges_into(graph, max(s[0].size, 8)), as_rows(t), as_rows(s), as_rows(out))
    return out, EdgeAddCache(graph, t.shape)


def edge_add_backward(d_out: Array, cache: EdgeAddCache) -> tuple[Array, Array]:
    """d_t and d_s, in the shapes of t and s."""
    graph, shape = cache
    d_out, transpose = floats(d_out, (graph.n_edges, *shape[1:])), graph.transpose
    d_t = pad_rows(add_up(graph.indptr, d_out), shape[0])
    return d_t, add_up(transpose.indptr, d_out, transpose.edges)

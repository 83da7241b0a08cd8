"""Reduce each of G segments of rows to one row. Segment g is `values[starts[g]:starts[g + 1]]`.

With `graph.indptr` as the starts, a segment is the edges into one node. In a batch of graphs, it
is the nodes of one graph.
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.errors import InputError
from ngat_np.segments import add_up, largest, spread


class SegmentSumCache(NamedTuple):
    starts: Array  # (G + 1,)
    shape: tuple[int, ...]  # of the output


def segment_sum(starts: Array, values: Array) -> tuple[Array, SegmentSumCache]:
    """Add up the rows of each segment, out_g = Σ_r values_r: (G + 1,), (R, ...) -> (G, ...)."""
    starts, values = segmented(starts, values, shortest=0)
    out = add_up(starts, values)
    return out, SegmentSumCache(starts, out.shape)


def segment_sum_backward(d_out: Array, cache: SegmentSumCache) -> Array:
    """Every row gets its segment's gradient: d_values_r = d_out_g, shape (R, ...)."""
    return spread(cache.starts, floats(d_out, cache.shape))


class SegmentMaxCache(NamedTuple):
    starts: Array  # (G + 1,)
    values: Array  # (R, ...)
    out: Array  # (G, ...)


def segment_max(starts: Array, values: Array) -> tuple[Array, SegmentMaxCache]:
    """Keep each segment's largest value, column by column: (G + 1,), (R, ...) -> (G, ...)."""
    starts, values = segmented(starts, values, shortest=1)
    out = largest(starts, values)
    return out, SegmentMaxCache(starts, values, out)


def segment_max_backward(d_out: Array, cache: SegmentMaxCache) -> Array:
    """Only the row that won a column gets its gradient, and rows that tied share it: (R, ...)."""
    starts, values, out = cache
    winners = (values == spread(starts, out)).astype(values.dtype)
    return winners * spread(starts, floats(d_out, out.shape) / add_up(starts, winners))


def segmented(starts: Array, values: Array, shortest: int) -> tuple[Array, Array]:
    """The two as arrays, if the segments cover the values and none has fewer rows than this."""
    starts = np.asarray(starts)
    if starts.ndim != 1 or starts.dtype.kind not in "iu" or starts[:1].tolist() != [0]:
        raise InputError("starts must be a list of integers that begins with 0")
    starts = starts.astype(np.int64)
    if len(short := np.flatnonzero(np.diff(starts) < shortest)):
        raise InputError(f"starts must rise, but segment {short[0]} has no rows")
    return starts, floats(values, (int(starts[-1]), *np.shape(values)[1:]))

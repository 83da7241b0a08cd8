"""From the vectors of a graph's nodes to one vector for the graph, whatever the nodes' order.

A batch holds G graphs, one after another: the nodes of graph g are `starts[g]:starts[g + 1]`.
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Op, floats
from ngat_np.ops.segment import (
    SegmentMaxCache,
    SegmentSumCache,
    segment_max,
    segment_max_backward,
    segment_sum,
    segment_sum_backward,
    segmented,
)
from ngat_np.segments import add_up, largest, spread


def sum_pool(
    starts: Array, h: Array, *, segment_sum: Op = segment_sum
) -> tuple[Array, SegmentSumCache]:
    """Add up each graph's nodes, so that a larger graph gets a larger vector: (N, d) -> (G, d)."""
    return segment_sum(*_batch(starts, h))


def sum_pool_backward(
    d_out: Array, cache: SegmentSumCache, *, segment_sum_backward: Op = segment_sum_backward
) -> Array:
    """Every node gets its graph's gradient: d_h_i = d_out_g, shape (N, d)."""
    return segment_sum_backward(d_out, cache)


def max_pool(
    starts: Array, h: Array, *, segment_max: Op = segment_max
) -> tuple[Array, SegmentMaxCache]:
    """Keep the largest value of each column in each graph: (N, d) -> (G, d)."""
    return segment_max(*_batch(starts, h))


def max_pool_backward(
    d_out: Array, cache: SegmentMaxCache, *, segment_max_backward: Op = segment_max_backward
) -> Array:
    """Only the node that won a column gets its gradient, and nodes that tied share it: (N, d)."""
    return segment_max_backward(d_out, cache)


class GraphPoolCache(NamedTuple):
    starts: Array  # (G + 1,)
    shares: Array  # (N, 1) the part that each node has in its graph's result
    width: int  # d


def mean_pool(starts: Array, h: Array) -> tuple[Array, GraphPoolCache]:
    """Average each graph's nodes, which forgets how many there are: (N, d) -> (G, d)."""
    starts, h = _batch(starts, h)
    shares = spread(starts, 1 / np.diff(starts)[:, None]).astype(h.dtype)
    return add_up(starts, shares * h), GraphPoolCache(starts, shares, h.shape[1])


def mean_pool_backward(d_out: Array, cache: GraphPoolCache) -> Array:
    """The n nodes of a graph share its gradient: d_h_i = d_out_g / n, shape (N, d)."""
    starts = cache.starts
    return cache.shares * spread(starts, floats(d_out, (len(starts) - 1, cache.width)))


SUM_DIVISOR = 4  # chosen on molecules; see docs/molecules.md


class MixedPoolCache(NamedTuple):
    total: SegmentSumCache
    factors: Array  # (G, d)


def mixed_pool(
    starts: Array, h: Array, *, segment_sum: Op = segment_sum
) -> tuple[Array, MixedPoolCache]:
    """Add up the first half of the columns, and average the others: (N, d) -> (G, d).

    Sums tell how much of something a graph has, and means in what proportion. The sums are divided
    by a constant, or they would drown the means.
    """
    starts, h = _batch(starts, h)
    totals, cache = segment_sum(starts, h)
    is_summed = np.arange(h.shape[1]) < h.shape[1] / 2
    factors = (1 / np.where(is_summed, SUM_DIVISOR, np.diff(starts)[:, None])).astype(h.dtype)
    return factors * totals, MixedPoolCache(cache, factors)


def mixed_pool_backward(
    d_out: Array, cache: MixedPoolCache, *, segment_sum_backward: Op = segment_sum_backward
) -> Array:
    """Every node gets its graph's gradient, times each column's factor: d_h (N, d)."""
    total, factors = cache
    return segment_sum_backward(factors * floats(d_out, factors.shape), total)


class AttentionPoolCache(NamedTuple):
    starts: Array  # (G + 1,)
    shares: Array  # (N, 1) the attention a
    h: Array  # (N, d)
    query: Array  # (d,)


def attention_pool(starts: Array, h: Array, query: Array) -> tuple[Array, AttentionPoolCache]:
    """Take a mean of each graph's nodes, in which those that match a learned query count for more.

    out_g = Σ_i a_i h_i, with a = softmax of h_i · query over the graph. (N, d), (d,) -> (G, d).
    """
    starts, h = _batch(starts, h)
    query = floats(query, h.shape[1:])
    scores = h @ query[:, None]
    exps = np.exp(scores - spread(starts, largest(starts, scores)))
    a = exps / spread(starts, add_up(starts, exps))
    return add_up(starts, a * h), AttentionPoolCache(starts, a, h, query)


def attention_pool_backward(d_out: Array, cache: AttentionPoolCache) -> tuple[Array, Array]:
    """h is both what is averaged and what is scored, so d_h (N, d) is a sum of two. Also d_query.

    d_a_i = d_out_g · h_i, and the softmax gives d_score = a (d_a - Σ over the graph of a d_a).
    """
    starts, a, h, query = cache
    d_each = spread(starts, floats(d_out, (len(starts) - 1, h.shape[1])))
    d_a = np.sum(d_each * h, axis=1, keepdims=True)
    d_scores = a * (d_a - spread(starts, add_up(starts, a * d_a)))
    return a * d_each + d_scores * query, d_scores[:, 0] @ h


def _batch(starts: Array, h: Array) -> tuple[Array, Array]:
    """The two, if h is (N, d) and every graph has a node."""
    return segmented(starts, floats(h, (-1, -1)), shortest=1)

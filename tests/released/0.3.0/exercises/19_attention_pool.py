"""A weighted mean of the nodes of each of G graphs, in which h is used twice. The nodes of graph g
are starts[g]:starts[g + 1]. You get d_out (G, d).

Write attention_pool_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . attention_pool
    python -m ngat_np.exercises hint attention_pool
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.ops.segment import segmented
from ngat_np.segments import add_up, largest, spread


class AttentionPoolCache(NamedTuple):
    starts: Array  # (G + 1,)
    shares: Array  # (N, 1) the attention a
    h: Array  # (N, d)
    query: Array  # (d,)


def _batch(starts: Array, h: Array) -> tuple[Array, Array]:
    """The two, if h is (N, d) and every graph has a node."""
    return segmented(starts, floats(h, (-1, -1)), shortest=1)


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

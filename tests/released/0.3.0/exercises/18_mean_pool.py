"""The mean of the nodes of each of G graphs. The nodes of graph g are starts[g]:starts[g + 1]. You
get d_out (G, d).

Write mean_pool_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . mean_pool
    python -m ngat_np.exercises hint mean_pool
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.ops.segment import segmented
from ngat_np.segments import add_up, spread


class GraphPoolCache(NamedTuple):
    starts: Array  # (G + 1,)
    shares: Array  # (N, 1) the part that each node has in its graph's result
    width: int  # d


def _batch(starts: Array, h: Array) -> tuple[Array, Array]:
    """The two, if h is (N, d) and every graph has a node."""
    return segmented(starts, floats(h, (-1, -1)), shortest=1)


def mean_pool(starts: Array, h: Array) -> tuple[Array, GraphPoolCache]:
    """Average each graph's nodes, which forgets how many there are: (N, d) -> (G, d)."""
    starts, h = _batch(starts, h)
    shares = spread(starts, 1 / np.diff(starts)[:, None]).astype(h.dtype)
    return add_up(starts, shares * h), GraphPoolCache(starts, shares, h.shape[1])


def mean_pool_backward(d_out: Array, cache: GraphPoolCache) -> Array:
    """The n nodes of a graph share its gradient: d_h_i = d_out_g / n, shape (N, d)."""
    starts = cache.starts
    return cache.shares * spread(starts, floats(d_out, (len(starts) - 1, cache.width)))

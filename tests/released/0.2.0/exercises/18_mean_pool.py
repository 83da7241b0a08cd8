"""The mean of the nodes of each of G graphs. The nodes of graph g are starts[g]:starts[g + 1]. You
get d_out (G, d).

Write mean_pool_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . mean_pool
    python -m ngat_np.exercises hint mean_pool
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.errors import InputError


class GraphPoolCache(NamedTuple):
    starts: Array  # (G + 1,)
    shares: Array  # (N, 1) or (N, d): the part that each entry has in its graph's result
    width: int  # d


def _sums(starts: Array, x: Array) -> Array:
    """(N, ...) -> (G, ...)."""
    return np.add.reduceat(x, starts[:-1], axis=0)


def _to_nodes(starts: Array, x: Array) -> Array:
    """Each node gets its graph's row: (G, ...) -> (N, ...)."""
    return np.repeat(x, np.diff(starts), axis=0)


def _nodes(starts: Array, h: Array) -> Array:
    if starts[0] != 0 or (np.diff(starts) < 1).any():
        raise InputError("starts must rise from 0, since every graph has at least one node")
    return floats(h, (int(starts[-1]), -1))


def mean_pool(starts: Array, h: Array) -> tuple[Array, GraphPoolCache]:
    """Average each graph's nodes, which forgets how many there are: (N, d) -> (G, d)."""
    h = _nodes(starts, h)
    shares = _to_nodes(starts, 1 / np.diff(starts)[:, None]).astype(h.dtype)
    return _sums(starts, shares * h), GraphPoolCache(starts, shares, h.shape[1])


def mean_pool_backward(d_out: Array, cache: GraphPoolCache) -> Array:
    """The n nodes of a graph share its gradient: d_h_i = d_out_g / n, shape (N, d)."""
    starts = cache.starts
    return cache.shares * _to_nodes(starts, floats(d_out, (len(starts) - 1, cache.width)))

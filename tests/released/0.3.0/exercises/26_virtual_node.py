"""A node that hears all of a graph's nodes and answers them all. The nodes of graph g are
starts[g]:starts[g + 1]. You get d_out (N, d).

Write virtual_node_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . virtual_node
    python -m ngat_np.exercises hint virtual_node
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array


class VirtualNodeCache(NamedTuple):
    starts: Array  # (G + 1,)
    w: Array  # (d, d)
    means: Array  # (G, d)
    replies: Array  # (G, d) after the tanh


def virtual_node(starts: Array, h: Array, w: Array) -> tuple[Array, VirtualNodeCache]:
    """Each graph has one more node, which hears all the others and answers them all.

    out_i = h_i + tanh(m_g w), where m_g is the mean of h over the graph g of node i.
    (G + 1,), (N, d), (d, d) -> (N, d).
    """
    sizes = np.diff(starts)
    means = np.add.reduceat(h, starts[:-1]) / sizes[:, None].astype(h.dtype)
    replies = np.tanh(means @ w)
    return h + np.repeat(replies, sizes, axis=0), VirtualNodeCache(starts, w, means, replies)


def virtual_node_backward(d_out: Array, cache: VirtualNodeCache) -> tuple[Array, Array]:
    """The copy becomes a sum, and the mean a copy: d_h (N, d) and d_w (d, d)."""
    starts, w, means, replies = cache
    sizes = np.diff(starts)
    d_sums = np.add.reduceat(d_out, starts[:-1]) * (1 - replies**2)
    return d_out + np.repeat(d_sums @ w.T / sizes[:, None], sizes, axis=0), means.T @ d_sums

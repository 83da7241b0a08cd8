"""Aggregation with weights that are fixed by the degrees, as in GCN (Section 3.1)."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph


class ConvolveCache(NamedTuple):
    graph: Graph
    power: float
    shape: tuple[int, ...]  # of the output


def convolve(graph: Graph, z: Array, power: float = 0.5) -> tuple[Array, ConvolveCache]:
    """Add up the neighbours, scaled down by the degrees D at the two ends of each edge.

    out = D^-p A D^(p-1) z: (N, d) -> (N, d). p = 1/2 is GCN's Â, and p = 1 the mean.
    """
    z = floats(z, (graph.n_nodes, -1))
    degrees = graph.degrees.astype(z.dtype)[:, None]
    adjacency = graph.matrix(np.ones(graph.n_edges, z.dtype))
    out = degrees**-power * (adjacency @ graph.for_long_sums(degrees ** (power - 1) * z))
    return floats(out, dtype=z.dtype), ConvolveCache(graph, power, z.shape)


def convolve_backward(d_out: Array, cache: ConvolveCache) -> Array:
    """The gradient runs along the same edges, with the two ends' scalings exchanged.

    d_z = (D^-p A D^(p-1))ᵀ d_out, shape (N, d). A is symmetric, so this is the forward with 1 - p.
    """
    return convolve(cache.graph, floats(d_out, cache.shape), 1 - cache.power)[0]

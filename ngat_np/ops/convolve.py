"""Aggregation with weights that are fixed by the degrees, as in GCN (Section 3.1)."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Sparse, floats
from ngat_np.graph import Graph


class ConvolveCache(NamedTuple):
    graph: Graph
    power: float
    shape: tuple[int, ...]  # of the output


def convolve(graph: Graph, z: Array, power: float = 0.5) -> tuple[Array, ConvolveCache]:
    """Add up the neighbours, scaled down by the degrees D at the two ends of each edge.

    out = D^-p A D^(p-1) z: (N, d) -> (N, d). p = 1/2 is GCN's Â, and p = 1 the mean. A holds the
    edges' weights, and D the total weight into each node.
    """
    z = floats(z, (graph.n_sources, -1))
    left, adjacency, right = _factors(graph, power, z.dtype)
    out = left * (adjacency @ graph.for_long_sums(right * z))
    return floats(out, dtype=z.dtype), ConvolveCache(graph, power, out.shape)


def convolve_backward(d_out: Array, cache: ConvolveCache) -> Array:
    """The gradient runs back along the same edges, through the same scalings.

    d_z = (D^-p A D^(p-1))ᵀ d_out, shape (N, d).
    """
    d_out = floats(d_out, cache.shape)
    left, adjacency, right = _factors(cache.graph, cache.power, d_out.dtype)
    return floats(right * (adjacency.T @ (left * d_out)), dtype=d_out.dtype)


def _factors(graph: Graph, power: float, dtype: np.dtype) -> tuple[Array, Sparse, Array]:
    adjacency = graph.matrix(graph.edge_weights(dtype))
    degrees = graph.totals.astype(adjacency.dtype)[:, None]
    return degrees[: graph.n_nodes] ** -power, adjacency, degrees ** (power - 1)

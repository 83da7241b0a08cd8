"""Aggregation with weights that are fixed by the degrees, as in GCN (Section 3.1)."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Op, floats
from ngat_np.graph import Graph, once_per_graph
from ngat_np.ops.aggregate import AggregateCache, aggregate, aggregate_backward


class ConvolveCache(NamedTuple):
    mix: AggregateCache  # its weights are constants, and must not be reported as attention


def convolve(
    graph: Graph, z: Array, power: float = 0.5, *, aggregate: Op = aggregate
) -> tuple[Array, ConvolveCache]:
    """Add up the neighbours, scaled down by the degrees D at the two ends of each edge.

    out = D^-p A D^(p-1) z: (N, d) -> (N, d). p = 1/2 is GCN's Â, and p = 1 the mean. A holds the
    edges' weights, and D the total weight into each node.
    """
    z = floats(z, (graph.n_sources, -1))
    out, mix = aggregate(graph, degree_weights(graph, float(power), z.dtype), z)
    return out, ConvolveCache(mix)


def convolve_backward(
    d_out: Array, cache: ConvolveCache, *, aggregate_backward: Op = aggregate_backward
) -> Array:
    """The weights are constants, so only z has a gradient: d_z = (D^-p A D^(p-1))ᵀ d_out."""
    _, d_z = aggregate_backward(d_out, cache.mix)
    return d_z


@once_per_graph
def degree_weights(graph: Graph, power: float, dtype: np.dtype) -> Array:
    """(E,) the entries of D^-p A D^(p-1)."""
    at_target, at_source = graph.totals**-power, graph.totals ** (power - 1)
    weights = at_target[graph.targets] * graph.edge_weights(float) * at_source[graph.sources]
    return weights.astype(dtype)

"""Edge weights from how close the two ends are, scaled as GCN scales its edges."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Op, floats
from ngat_np.graph import Graph
from ngat_np.ops.edge_add import EdgeAddCache, edge_add, edge_add_backward

MIN_WIDTH = 1e-20  # keeps 0 / 0 away when all nodes are alike


class GaussianCache(NamedTuple):
    graph: Graph
    add: EdgeAddCache
    differences: Array  # (E, d)
    width: float  # ε
    ratios: Array  # (E,) squared distance / ε
    weights: Array  # (E,)


def gaussian_kernel(
    graph: Graph, z: Array, *, edge_add: Op = edge_add
) -> tuple[Array, GaussianCache]:
    """Weigh an edge by how close its two ends are.

    k_ij = exp(-|z_i - z_j|² / ε): (N, d) -> (E,). ε is the mean |z_i - z_j|², loops left out.
    """
    z = floats(z, (graph.n_nodes, -1))
    differences, add = edge_add(graph, z, -z)
    squares = np.einsum("ed,ed->e", differences, differences)
    width = float(squares.sum()) / max(graph.n_edges - graph.n_nodes, 1) + MIN_WIDTH
    ratios = squares / width
    weights = np.exp(-ratios)
    return weights, GaussianCache(graph, add, differences, width, ratios, weights)


def gaussian_kernel_backward(
    d_weights: Array, cache: GaussianCache, *, edge_add_backward: Op = edge_add_backward
) -> Array:
    """A distance acts on the weight of its edge, and through ε on all. Returns d_z (N, d)."""
    graph, add, differences, width, ratios, weights = cache
    d_ratios = -floats(d_weights, weights.shape) * weights
    d_squares = (d_ratios - d_ratios @ ratios / max(graph.n_edges - graph.n_nodes, 1)) / width
    as_target, as_source = edge_add_backward(2 * d_squares[:, None] * differences, add)
    return as_target - as_source


class DegreeCache(NamedTuple):
    graph: Graph
    degrees: Array  # (N,)
    factors: Array  # (E,) 1 / √(D_i D_j)
    out: Array  # (E,)


def degree_normalise(graph: Graph, weights: Array) -> tuple[Array, DegreeCache]:
    """Scale each weight down by the total weights D at its two ends.

    s_ij = k_ij / √(D_i D_j) with D_i = Σ_j k_ij: (E,) -> (E,). Weights of 1 give GCN's Â.
    """
    weights = floats(weights, (graph.n_edges,))
    degrees = graph.sum_by_target(weights)
    factors = 1 / np.sqrt(degrees[graph.targets] * degrees[graph.sources])
    out = weights * factors
    return out, DegreeCache(graph, degrees, factors, out)


def degree_normalise_backward(d_out: Array, cache: DegreeCache) -> Array:
    """A weight acts directly and through D_i, which scales both row i and column i.

    d_k_ij = d_s_ij / √(D_i D_j) + d_D_i, shape (E,).
    """
    graph, degrees, factors, out = cache
    d_out = floats(d_out, out.shape)
    products = d_out * out
    d_degrees = -(graph.sum_by_target(products) + graph.sum_by_source(products)) / (2 * degrees)
    return d_out * factors + d_degrees[graph.targets]

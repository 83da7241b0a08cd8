"""The regulariser of Section 2.1: fᵀ Δ f, where Δ = D - A is the graph's Laplacian."""

from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array, Op, floats
from ngat_np.graph import Graph
from ngat_np.ops.edge_add import edge_add, edge_add_backward


class LaplacianCache(NamedTuple):
    shares: Array  # (E,) each edge's share of the weight between different nodes
    gaps: Array  # (E, C) f_i - f_j
    subtract: Any  # the cache of edge_add


def laplacian_loss(
    graph: Graph, f: Array, *, edge_add: Op = edge_add
) -> tuple[Array, LaplacianCache]:
    """How far the outputs at the two ends of an edge are apart, on average.

    loss = Σ_ij A_ij |f_i - f_j|² / Σ_ij A_ij: (N, C) -> a scalar. On an undirected graph the
    numerator is 2 fᵀ Δ f. Dividing makes a weight λ mean the same on a graph of any size.
    """
    f = floats(f, (graph.n_sources, -1))
    weights = graph.edge_weights(f.dtype) * (graph.sources != graph.targets)
    shares = (weights / (weights.sum() or 1)).astype(f.dtype)
    gaps, subtract = edge_add(graph, f, -f)
    return shares @ np.einsum("ec,ec->e", gaps, gaps), LaplacianCache(shares, gaps, subtract)


def laplacian_loss_backward(
    d_loss: float, cache: LaplacianCache, *, edge_add_backward: Op = edge_add_backward
) -> Array:
    """Each edge is a spring, which pulls its two ends together as hard as they are apart.

    On an undirected graph, d_f = d_loss * 4 Δ f / Σ_ij A_ij, shape (N, C).
    """
    d_gaps = (2 * float(d_loss) * cache.shares)[:, None] * cache.gaps
    d_target, d_source = edge_add_backward(d_gaps, cache.subtract)
    return d_target - d_source

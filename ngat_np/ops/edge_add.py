"""Put on each edge the sum of something from its target and something from its source."""

from typing import NamedTuple

from ngat_np.arrays import Array, floats, pad_rows
from ngat_np.graph import Graph


class EdgeAddCache(NamedTuple):
    graph: Graph
    shape: tuple[int, ...]  # of t


def edge_add(graph: Graph, t: Array, s: Array) -> tuple[Array, EdgeAddCache]:
    """Copy t to the edges into each node and s to the edges out of it, and add them.

    out_ij = t_i + s_j: (N, ...) twice -> (E, ...).
    """
    t, s = graph.at_both_ends(t, s)
    out = t.take(graph.targets, axis=0) + s.take(graph.sources, axis=0)
    return out, EdgeAddCache(graph, t.shape)


def edge_add_backward(d_out: Array, cache: EdgeAddCache) -> tuple[Array, Array]:
    """What was copied to several edges gets the sum of their gradients.

    d_t_i = Σ_j d_out_ij over the edges into i, and d_s_j = Σ_i d_out_ij over those out of j.
    """
    graph, shape = cache
    d_out = floats(d_out, (graph.n_edges, *shape[1:]))
    return pad_rows(graph.sum_by_target(d_out), shape[0]), graph.sum_by_source(d_out)

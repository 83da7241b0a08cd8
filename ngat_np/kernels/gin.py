"""GIN's sum over neighbours."""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.kernels.edges import against, along
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.ops.gin import GINSumCache


def gin_sum(graph: Graph, h: Array, epsilon: Array) -> tuple[Array, GINSumCache]:
    """out_i = (1 + ε) h_i + Σ_j h_j: (N, d), (1,) -> (N, d)."""
    h, epsilon = floats(h, (graph.n_sources, -1)), floats(epsilon, (1,))
    return along(graph, _weights(graph, epsilon), h), GINSumCache(graph, h, epsilon)


def gin_sum_backward(d_out: Array, cache: GINSumCache) -> tuple[Array, Array]:
    """d_h (N, d) and d_ε (1,). A symmetric graph is its own transpose."""
    graph, h, epsilon = cache
    d_out = floats(d_out, (graph.n_nodes, h.shape[1]))
    d_h = (against if graph.directed else along)(graph, _weights(graph, epsilon), d_out)
    return d_h, np.vdot(d_out, h[: graph.n_nodes]).reshape(1)


def _weights(graph: Graph, epsilon: Array) -> Array:
    """(E,) with ε added to the self-loops, which saves a pass over h."""
    weights = np.array(graph.edge_weights(epsilon.dtype))
    _add_to_loops(graph.sources, graph.targets, epsilon[0], weights)
    return weights


@kernel
def _add_to_loops(sources: Array, targets: Array, epsilon: float, weights: Array) -> None:
    for e in range(len(weights)):
        if sources[e] == targets[e]:
            weights[e] += epsilon

"""Each node takes a weighted sum of its neighbours. You get d_out (N, d). The edges i → j and j →
i have different weights.

Write aggregate_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . aggregate
    python -m ngat_np.exercises hint aggregate
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph


class AggregateCache(NamedTuple):
    graph: Graph
    weights: Array  # (E,), or (E, M)
    z: Array  # (N, d), or (N, M, d)


def aggregate(graph: Graph, weights: Array, z: Array) -> tuple[Array, AggregateCache]:
    """Mix the neighbours' vectors, each by the weight of its edge.

    Eq. 4-5 before the activation: out_i = Σ_j a_ij z_j. (E,), (N, d) -> (N, d), or with heads
    (E, M), (N, M, d) -> (N, M, d).
    """
    z = graph.vectors(z)
    weights = floats(weights, (graph.n_edges, *z.shape[1:-1]))
    out = graph.matrix(weights) @ graph.for_long_sums(z).reshape(-1, z.shape[-1])
    out = floats(out, dtype=np.result_type(weights, z)).reshape(-1, *z.shape[1:])
    return out, AggregateCache(graph, weights, z)


def aggregate_backward(d_out: Array, cache: AggregateCache) -> tuple[Array, Array]:
    """A weight matters as far as its message lines up with d_out, which runs back along the edge.

    d_a_ij = d_out_i · z_j, in the shape of the weights, and d_z_j = Σ_i a_ij d_out_i, in that of z.
    """
    graph, weights, z = cache
    d_out = floats(d_out, (graph.n_nodes, *z.shape[1:]))
    d_weights = np.einsum(
        "e...d,e...d->e...", d_out.take(graph.targets, axis=0), z.take(graph.sources, axis=0)
    )
    d_z = graph.matrix(weights).T @ d_out.reshape(-1, z.shape[-1])
    return d_weights, d_z.reshape(z.shape)

"""GATv2's scores (Brody, Alon & Yahav 2022), where the leaky ReLU comes before the vector a.

Write gatv2_scores_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . gatv2_scores
    python -m ngat_np.exercises hint gatv2_scores
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.ops.activations import leaky_slope


class GatV2Cache(NamedTuple):
    graph: Graph
    z: Array  # (N, d)
    w_target: Array  # (d, M)
    w_source: Array  # (d, M)
    a: Array  # (M,)
    sums: Array  # (E, M) before the leaky ReLU


def gatv2_scores(
    graph: Graph, z: Array, w_target: Array, w_source: Array, a: Array
) -> tuple[Array, GatV2Cache]:
    """score = a · LeakyReLU(z_i w_target + z_j w_source) for the edge j → i.

    z (N, d), w_target (d, M), w_source (d, M), a (M,) -> (E,).
    """
    sums = (z @ w_target)[graph.targets] + (z @ w_source)[graph.sources]
    return np.dot(leaky_slope(sums) * sums, a), GatV2Cache(graph, z, w_target, w_source, a, sums)


# cache is the forward's second result or, if it has only one, its arguments.
def gatv2_scores_backward(d_out, cache):
    """Return d_z (N, d), d_w_target (d, M), d_w_source (d, M), d_a (M,)."""
    raise NotImplementedError  # your code goes here

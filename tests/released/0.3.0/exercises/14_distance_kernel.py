"""Score an edge by how close its two ends are, with a learned width for each feature.

Write distance_kernel_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . distance_kernel
    python -m ngat_np.exercises hint distance_kernel
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph


class DistanceCache(NamedTuple):
    graph: Graph
    gaps: Array  # (E, d)
    widths: Array  # (d,)
    scores: Array  # (E,)


def distance_kernel(graph: Graph, z: Array, log_widths: Array) -> tuple[Array, DistanceCache]:
    """score = 1 / (1 + |(z_i - z_j) / widths|²): z (N, d), log_widths (d,) -> (E,)."""
    gaps, widths = z[graph.targets] - z[graph.sources], np.exp(log_widths)
    scores = 1 / (1 + np.square(gaps / widths).sum(axis=1))
    return scores, DistanceCache(graph, gaps, widths, scores)


# cache is the forward's second result or, if it has only one, its arguments.
def distance_kernel_backward(d_out, cache):
    """Return d_z (N, d), d_log_widths (d,)."""
    raise NotImplementedError  # your code goes here

"""The cosine between the two ends of each edge. You get d_scores (E,). cache.unit holds u (N, d)
and inverse_norms (N, 1), and you may call normalise_backward. A zero vector has no direction,
and by convention no gradient goes through its cosines.

Write cosine_scores_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . cosine_scores
    python -m ngat_np.exercises hint cosine_scores
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.ops.edge_dot import EdgeDotCache, edge_dot, edge_dot_backward
from ngat_np.ops.normalise import NormaliseCache, normalise, normalise_backward


@dataclass
class CosineCache:
    graph: Graph
    unit: NormaliseCache  # u (N, d) and inverse_norms (N, 1)
    dot: EdgeDotCache

    def __iter__(self) -> Iterator[Any]:
        """`graph, unit = cache` gives all that a backward needs if it is written out by hand."""
        return iter((self.graph, self.unit))


def cosine_scores(graph: Graph, z: Array) -> tuple[Array, CosineCache]:
    """Score each edge by the cosine of the angle between the vectors at its two ends.

    Eq. 2: scores[e] = u[target] · u[source] with u = z / |z|. (N, d) -> (E,).
    """
    u, unit = normalise(z)
    scores, dot = edge_dot(graph, u, u)
    return scores, CosineCache(graph, unit, dot)


def cosine_scores_backward(d_scores: Array, cache: CosineCache) -> Array:
    """u is used at both ends of the edges, so it gets two gradients; then undo the normalising.

    d_u_i = Σ_j (d_score_ij + d_score_ji) u_j, over the edges that there are.
    (E,) -> d_z (N, d).
    """
    as_target, as_source = edge_dot_backward(d_scores, cache.dot)
    d_u = as_target + as_source
    return normalise_backward(d_u, cache.unit)

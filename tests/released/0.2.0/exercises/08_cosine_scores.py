"""The cosine between the two ends of each edge. You get d_scores (E,). cache.unit holds u (N, d)
and inverse_norms (N, 1), and you may call normalise_backward. A zero vector has no direction,
and by convention no gradient goes through its cosines.

Write cosine_scores_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . cosine_scores
    python -m ngat_np.exercises hint cosine_scores
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.ops.normalise import NormaliseCache, normalise, normalise_backward


class CosineCache(NamedTuple):
    graph: Graph
    unit: NormaliseCache  # u (N, d) and inverse_norms (N, 1)


def cosine_scores(graph: Graph, z: Array) -> tuple[Array, CosineCache]:
    """Score each edge by the cosine of the angle between the vectors at its two ends.

    Eq. 2: scores[e] = u[target] · u[source] with u = z / |z|. (N, d) -> (E,).
    """
    u, unit = normalise(floats(z, (graph.n_sources, -1)))
    scores = np.einsum("ed,ed->e", u.take(graph.targets, axis=0), u.take(graph.sources, axis=0))
    return scores, CosineCache(graph, unit)


def cosine_scores_backward(d_scores: Array, cache: CosineCache) -> Array:
    """Each end of an edge gets d_score times the other end's u; then undo the normalising.

    d_u_i = Σ_j (d_score_ij + d_score_ji) u_j, over the edges that there are.
    (E,) -> d_z (N, d).
    """
    graph, unit = cache
    d_matrix = graph.matrix(floats(d_scores, (graph.n_edges,)))
    d_u = d_matrix.T @ unit.u[: graph.n_nodes]  # as a source
    d_u[: graph.n_nodes] += d_matrix @ unit.u  # and as a target
    return normalise_backward(d_u, unit)

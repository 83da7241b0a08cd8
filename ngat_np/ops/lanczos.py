"""The Lanczos recurrence: L orthonormal vectors Q with which S ≈ Q T Qᵀ, where T = Qᵀ S Q.

T is only L × L, so a high power of the (N, N) matrix S is cheap to imitate: S^t ≈ Q T^t Qᵀ.
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph

BREAKDOWN = 1e-4  # a remainder shorter than this is taken for rounding; S has norm 1 or so


class LanczosStep(NamedTuple):
    z: Array  # (N,) S q_j
    overlaps: Array  # (j + 1,) of z with q_0 ... q_j
    beta: float  # length of the remainder


class LanczosCache(NamedTuple):
    graph: Graph
    weights: Array  # (E,)
    q: Array  # (L, N)
    steps: list[LanczosStep]  # steps[j] made q[j + 1]


def lanczos(graph: Graph, weights: Array, size: int) -> tuple[Array, LanczosCache]:
    """q_{j+1} is what is new in S q_j, scaled to length 1: S's entries (E,) -> Q (N, L).

    q_0 is constant. For a symmetric S only the overlaps with q_j and q_{j-1} are not 0, which is
    the three-term recurrence; all are removed, or rounding would let old directions back in.
    Once nothing is new, as on a graph of fewer than L nodes, the remaining columns are 0.
    """
    weights = floats(weights, (graph.n_edges,))
    matrix, steps = graph.matrix(weights), []
    q = np.zeros((size, graph.n_nodes), weights.dtype)
    q[0] = graph.n_nodes**-0.5
    for j in range(size - 1):
        known = q[: j + 1]
        z = matrix @ q[j]
        overlaps = known @ z
        remainder = z - overlaps @ known
        remainder -= (known @ remainder) @ known  # 0 but for rounding, so it has no backward
        beta = float(np.linalg.norm(remainder))
        if beta < BREAKDOWN:
            break
        q[j + 1] = remainder / beta
        steps.append(LanczosStep(z, overlaps, beta))
    return np.ascontiguousarray(q.T), LanczosCache(graph, weights, q, steps)


def lanczos_backward(d_basis: Array, cache: LanczosCache) -> Array:
    """A vector is used by all later steps, so they are undone last to first: d_weights (E,)."""
    graph, weights, q, steps = cache
    d_basis = floats(d_basis, q.T.shape)
    transposed, d_q, d_weights = graph.matrix(weights).T, d_basis.T.copy(), np.zeros_like(weights)
    for j, (z, overlaps, beta) in reversed(list(enumerate(steps))):
        known = q[: j + 1]
        d_remainder = (d_q[j + 1] - (d_q[j + 1] @ q[j + 1]) * q[j + 1]) / beta
        d_overlaps = -(known @ d_remainder)
        d_z = d_remainder + d_overlaps @ known
        d_q[: j + 1] += np.outer(d_overlaps, z) - np.outer(overlaps, d_remainder)
        d_q[j] += transposed @ d_z
        d_weights += d_z.take(graph.targets) * q[j].take(graph.sources)
    return d_weights

"""The decoder for links: the dot product of each pair's two vectors. A node may be in many pairs,
at either end. You get d_scores (P,).

Write pair_scores_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . pair_scores
    python -m ngat_np.exercises hint pair_scores
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from ngat_np.arrays import Array, floats
from ngat_np.ops.pair_scores import node_pairs


class PairScoresCache(NamedTuple):
    pairs: Array  # (P, 2)
    z: Array  # (N, d)


def pair_scores(pairs: Array, z: Array) -> tuple[Array, PairScoresCache]:
    """Score each pair (a, b) by the dot product z_a · z_b: (P, 2), (N, d) -> (P,)."""
    z = floats(z, (-1, -1))
    a, b = node_pairs(pairs, len(z)).T
    return np.einsum("pd,pd->p", z[a], z[b]), PairScoresCache(np.asarray(pairs), z)


def pair_scores_backward(d_scores: Array, cache: PairScoresCache) -> Array:
    """Each end gets the other end's vector, from every pair that it is in.

    d_z_a += d_score z_b and d_z_b += d_score z_a. With the d_scores in a sparse matrix M, that is
    d_z = M z + Mᵀ z, shape (N, d).
    """
    pairs, z = cache
    m = coo_array((floats(d_scores, (len(pairs),)), tuple(pairs.T)), shape=(len(z), len(z)))
    return m @ z + m.T @ z

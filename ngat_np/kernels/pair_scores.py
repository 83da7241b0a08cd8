"""The dot products of pairs of nodes, without a copy of the two vectors for each pair."""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels.runtime.blocks import even_blocks
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.vectors import add_to, as_vectors, dot, load
from ngat_np.ops.pair_scores import PairScoresCache, node_pairs


@part
def _dots(start: int, stop: int, pairs: Array, z: Array, scores: Array) -> None:
    for p in range(start, stop):
        scores[p] = dot(load(z, pairs[p, 0]), load(z, pairs[p, 1]))


@kernel
def _scatter(pairs: Array, z: Array, d_scores: Array, d_z: Array) -> None:
    for p in range(len(pairs)):
        add_to(d_z, pairs[p, 0], d_scores[p] * load(z, pairs[p, 1]))
        add_to(d_z, pairs[p, 1], d_scores[p] * load(z, pairs[p, 0]))


def pair_scores(pairs: Array, z: Array) -> tuple[Array, PairScoresCache]:
    """z_a · z_b: (P, 2), (N, d) -> (P,)."""
    z = floats(z, (-1, -1))
    pairs = np.array(node_pairs(pairs, len(z)), np.int32, order="C")
    scores = empty((len(pairs),), z.dtype)
    for_blocks(_dots, even_blocks(len(pairs), z.shape[1]), unsigned(pairs), as_vectors(z), scores)
    return scores, PairScoresCache(pairs, z)


def pair_scores_backward(d_scores: Array, cache: PairScoresCache) -> Array:
    """d_z (N, d). Pairs share nodes, so one thread adds them all."""
    pairs, z = unsigned(np.ascontiguousarray(cache.pairs, np.int32)), cache.z
    d_z = empty(z.shape, z.dtype)
    d_z.fill(0)
    _scatter(pairs, as_vectors(z), floats(d_scores, (len(pairs),), z.dtype), as_vectors(d_z))
    return d_z

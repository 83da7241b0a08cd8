"""NGAT with a student's own attention score in place of the cosine."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Op, Params
from ngat_np.graph import Graph
from ngat_np.models.ngat import NGAT
from ngat_np.ops.glorot import glorot

WIDTH = 8  # M, of the two projections


class ScoredCache(NamedTuple):
    score: Any
    softmax: Any
    aggregate: Any
    weights: Array  # (E,)


class ScoredNGAT(NGAT):
    """All layers share the score's three parameters."""

    INPUTS = ("graph", "z", "w_target", "w_source", "a")
    score: tuple[Op, Op]  # the forward, which takes INPUTS, and its backward

    def initial_params(self, rng: Generator) -> Params:
        """NGAT's, and w_target (d, M), w_source (d, M) and a (M,)."""
        params, d = super().initial_params(rng), self.recipe.hidden
        projections = {name: glorot(d, WIDTH, rng) for name in ("w_target", "w_source")}
        return params | projections | {"a": glorot(WIDTH, 1, rng)[:, 0]}

    def decay(self, name: str) -> float:
        """Weight decay would shrink the score to 0, and the attention with it."""
        return 0 if name in self.INPUTS else super().decay(name)

    def propagate(self, graph: Graph, z: Array) -> tuple[Array, ScoredCache]:
        """out_i = Σ_j softmax_j(score) z_j: (N, d) -> (N, d)."""
        scores, score_cache = self.score[0](graph, z, *(self.params[x] for x in self.INPUTS[2:]))
        weights, softmax_cache = self.ops.edge_softmax(graph, np.asarray(scores, z.dtype))
        out, aggregate_cache = self.ops.aggregate(graph, weights, z)
        return out, ScoredCache(score_cache, softmax_cache, aggregate_cache, weights)

    def propagate_backward(self, d_out: Array, cache: ScoredCache) -> tuple[Array, Params]:
        """z is the message and is in the score, so d_z (N, d) is the sum of two gradients."""
        d_weights, d_z = self.ops.aggregate_backward(d_out, cache.aggregate)
        d_scores = self.ops.edge_softmax_backward(d_weights, cache.softmax)
        answer = self.score[1](d_scores, cache.score)[-4:]  # there may be a None for the graph
        d_z_score, *grads = (np.asarray(0 if x is None else x, self.dtype) for x in answer)
        return d_z + d_z_score, dict(zip(self.INPUTS[2:], grads))

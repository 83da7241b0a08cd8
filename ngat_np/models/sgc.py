"""SGC (Wu et al. 2019): a GCN without activations, whose weights collapse into one: Â^K X w + b.

This is logistic regression on the smoothed features Â^K X, which the authors work out once.
Those are (N, F) and nearly dense, so here the product is taken from the right: X w is only (N, C).
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.models.base import NOISY_FEATURES, Inputs, Model, Params, all_rows
from ngat_np.ops.convolve import ConvolveCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache


class SGCCache(NamedTuple):
    rows: Rows
    states: list[Array]  # Â^k X w (N, C), for k from 0 to K
    embed: EmbedCache
    rounds: list[ConvolveCache]
    embedding: Array  # (R, C) the logits before the bias: there is no hidden state


class SGC(Model):
    works_on_blocks = True

    def initial_params(self, rng: Generator) -> Params:
        """w0 (F, C) and b (C,)."""
        return {"w0": glorot(self.n_features, self.n_classes, rng), "b": np.zeros(self.n_classes)}

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, SGCCache]:
        """Classify the nodes in `rows`: logits (R, C)."""
        z, embed_cache = self.ops.embed(self.noisy_features(inputs, rng), self.params["w0"])
        states, rounds = [z], []
        for k in range(1, self.recipe.depth + 1):
            z, round_cache = self.ops.convolve(inputs.graph_for(k), z)
            states.append(z)
            rounds.append(round_cache)
        return z[rows] + self.params["b"], SGCCache(rows, states, embed_cache, rounds, z[rows])

    def backward(self, d_logits: Array, cache: SGCCache) -> Params:
        """Send the gradient back through the K rounds: d_w0 = Xᵀ Â^K d_logits."""
        d_z = all_rows(d_logits, cache.rows, len(cache.states[-1]))
        for round_cache in reversed(cache.rounds):
            d_z = self.ops.convolve_backward(d_z, round_cache)
        return {"w0": self.ops.embed_backward(d_z, cache.embed), "b": d_logits.sum(axis=0)}

    @property
    def rounds(self) -> int:
        """Each power of Â is one."""
        return self.recipe.depth

    def used_settings(self) -> set[str]:
        """Those of every model, and its own."""
        return super().used_settings() | {*NOISY_FEATURES, "depth"}

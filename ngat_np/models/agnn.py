"""AGNN (Thekumparampil et al. 2018): embed, then K - 1 rounds of cosine attention.

The rounds have no weight matrix and no activation, only a learned temperature β each.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.models.base import LAYERS, Attention, Inputs, Model, Params, all_rows
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache
from ngat_np.ops.node_attention import ScaledAttentionCache


class AGNNCache(NamedTuple):
    rows: Rows
    states: list[Array]  # K times (N, d)
    embed: EmbedCache
    activate: ActivationCache
    rounds: list[ScaledAttentionCache]
    embedding: Array  # (R, d)
    dropout: DropoutCache
    classify: LinearCache


class AGNN(Model):
    works_on_blocks = True

    def initial_params(self, rng: Generator) -> Params:
        """w0 (F, d), a β (1,) for each round, and the classifier (d, C)."""
        return {
            "w0": glorot(self.n_features, self.recipe.hidden, rng),
            **{f"beta{k}": np.ones(1) for k in range(1, self.recipe.depth)},
            "classifier": glorot(self.recipe.hidden, self.n_classes, rng),
        }

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, AGNNCache]:
        """Classify the nodes in `rows`: logits (R, C)."""
        ops, params, rounds = self.ops, self.params, []
        h, embed_cache = ops.embed(self.noisy_features(inputs, rng), params["w0"])
        h, activate_cache = self.activate(h)
        states = [h]
        for k in range(1, self.recipe.depth):
            h, round_cache = ops.scaled_attention(inputs.graph_for(k), h, params[f"beta{k}"])
            states.append(h)
            rounds.append(round_cache)
        dropped, dropout_cache = ops.dropout(h[rows], self.recipe.output_dropout, rng)
        logits, classify_cache = ops.linear(dropped, params["classifier"])
        return logits, AGNNCache(
            rows, states, embed_cache, activate_cache, rounds, h[rows], dropout_cache,
            classify_cache,
        )  # fmt: skip

    def backward(self, d_logits: Array, cache: AGNNCache) -> Params:
        """The same steps, last to first."""
        ops, grads = self.ops, {}
        d_dropped, grads["classifier"] = ops.linear_backward(d_logits, cache.classify)
        d_rows = ops.dropout_backward(d_dropped, cache.dropout)
        d_h = all_rows(d_rows, cache.rows, len(cache.states[-1]))
        for k in reversed(range(1, self.recipe.depth)):
            d_h, grads[f"beta{k}"] = ops.scaled_attention_backward(d_h, cache.rounds[k - 1])
        d_h = self.activate_backward(d_h, cache.activate)
        grads["w0"] = ops.embed_backward(d_h, cache.embed)
        return grads

    def attention(self, cache: AGNNCache) -> Attention:
        """The weights of each round."""
        return Attention([one.weights for one in cache.rounds])

    @property
    def rounds(self) -> int:
        """Every layer but the embedding mixes neighbours."""
        return self.recipe.depth - 1

    def used_settings(self) -> set[str]:
        """Those of every model, and its own."""
        return super().used_settings() | {*LAYERS, "output_dropout"}

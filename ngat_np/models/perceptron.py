"""A perceptron with one hidden layer, which classifies each node alone and sees no edge."""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, Rows, sum_rows
from ngat_np.models.base import NOISY_FEATURES, Inputs, Model, all_rows
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache


class PerceptronCache(NamedTuple):
    rows: Rows
    states: list[Array]  # the hidden state (N, d), and the logits (N, C)
    embed: EmbedCache
    activate: ActivationCache
    dropout: DropoutCache
    linear: LinearCache

    @property
    def embedding(self) -> Array:
        """(R, d) the hidden state."""
        return self.states[0][self.rows]


class Perceptron(Model):
    def initial_params(self, rng: Generator) -> Params:
        """w0 (F, d) and w1 (d, C), and a bias for each."""
        d, c = self.recipe.hidden, self.n_classes
        weights = {"w0": glorot(self.n_features, d, rng), "w1": glorot(d, c, rng)}
        return weights | {"bias0": np.zeros(d), "bias1": np.zeros(c)}

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, Any]:
        """σ(X w0 + b0) w1 + b1 for the nodes in `rows`: logits (R, C)."""
        ops, params = self.ops, self.params
        h, embed = ops.embed(self.noisy_features(inputs, rng), params["w0"])
        h, activate = self.activate(h + params["bias0"])
        h, dropout = ops.dropout(h, self.recipe.embedding_dropout, rng)
        z, linear = ops.linear(h, params["w1"])
        z = z + params["bias1"]
        return z[rows], PerceptronCache(rows, [h, z], embed, activate, dropout, linear)

    def backward(self, d_logits: Array, cache: Any) -> Params:
        """The same steps, last to first."""
        ops, d_z = self.ops, all_rows(d_logits, cache.rows, len(cache.states[-1]))
        d_h, d_w1 = ops.linear_backward(d_z, cache.linear)
        d_h = self.activate_backward(ops.dropout_backward(d_h, cache.dropout), cache.activate)
        d_w0 = ops.embed_backward(d_h, cache.embed)
        return {"w0": d_w0, "bias0": sum_rows(d_h), "w1": d_w1, "bias1": sum_rows(d_z)}

    def used_settings(self) -> set[str]:
        """Its depth is fixed."""
        own = {*NOISY_FEATURES, "hidden", "activation", "embedding_dropout"}
        return super().used_settings() | own

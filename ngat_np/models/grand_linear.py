"""The linear form of GRAND+ (Feng et al. 2022), which its authors use on PubMed.

Smooth the features over the graph, standardise each column, multiply it by a learned gain, and
classify. The gain adds nothing that W could not do. But weight decay on both factors of a product
g W costs as much as a penalty on |g W| itself, which drives most columns to exactly 0.

All steps are linear, so we multiply by W first and smooth only C columns.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, Rows, Sparse, sum_rows
from ngat_np.data.dataset import Dataset
from ngat_np.graph import Graph
from ngat_np.models.base import NOISY_FEATURES, Inputs, Model, all_rows
from ngat_np.ops.convolve import ConvolveCache
from ngat_np.ops.linear import EmbedCache

FADING = 0.8  # what is k edges away counts FADING ** k
FLOOR = 0.1  # of the mean variance; added to each, so that a rare word is not blown up


class GrandCache(NamedTuple):
    rows: Rows
    states: list[Array]  # (N, C) before the smoothing, and after it
    embed: EmbedCache
    rounds: list[ConvolveCache]


class GrandLinear(Model):
    def initial_params(self, rng: Generator) -> Params:
        """A gain (F, 1), a small W (F, C), and a bias (C,)."""
        shape = self.n_features, self.n_classes
        w = rng.uniform(-1, 1, shape) / np.sqrt(self.n_features)
        return {"gain": np.ones((self.n_features, 1)), "w": w, "bias": np.zeros(self.n_classes)}

    def prepare(self, data: Dataset) -> Inputs:
        """Divide each column by the spread that it has after smoothing."""
        inputs = super().prepare(data)
        variances = self.smoothed_variances(inputs.graph, inputs.features)
        spreads = np.sqrt(variances + (FLOOR * variances.mean() or 1)).astype(self.dtype)
        features = inputs.features.copy()
        features.data /= spreads[features.indices]
        return inputs._replace(features=features)

    def smoothed_variances(self, graph: Graph, features: Sparse) -> Array:
        """(F,), a few columns at a time, since smoothing makes them dense."""
        columns = features.tocsc()
        parts = (columns[:, f : f + 32].toarray(order="C") for f in range(0, self.n_features, 32))
        return np.concatenate([self.smooth(graph, part)[0].var(axis=0) for part in parts])

    def smooth(self, graph: Graph, z: Array) -> tuple[Array, list[ConvolveCache]]:
        """Σ_k FADING^k P^k z for k up to K, where P takes the neighbours' mean: (N, d)."""
        out, rounds = z, []
        for _ in range(self.recipe.depth):
            mean, cache = self.ops.convolve(graph, out, 1)
            out = z + FADING * mean
            rounds.append(cache)
        return out, rounds

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, GrandCache]:
        """Logits (R, C). Centring them over all nodes is the same as centring the features."""
        params = self.params
        z, embed = self.ops.embed(self.noisy_features(inputs, rng), params["gain"] * params["w"])
        out, rounds = self.smooth(inputs.graph, z)
        logits = out[rows] - sum_rows(out) / len(out) + params["bias"]
        return logits, GrandCache(rows, [z, out], embed, rounds)

    def backward(self, d_logits: Array, cache: GrandCache) -> Params:
        """z is added in every round, so it collects a gradient from each."""
        d_out = all_rows(d_logits, cache.rows, len(cache.states[-1]))
        d_z = d_out = d_out - sum_rows(d_out) / len(d_out)
        for round_cache in reversed(cache.rounds):
            d_out = FADING * self.ops.convolve_backward(d_out, round_cache)
            d_z = d_z + d_out
        d_product = self.ops.embed_backward(d_z, cache.embed)
        return {
            "gain": np.sum(d_product * self.params["w"], axis=1, keepdims=True),
            "w": d_product * self.params["gain"],
            "bias": sum_rows(d_logits),
        }

    def used_settings(self) -> set[str]:
        """Those of every model, and its own."""
        return super().used_settings() | {*NOISY_FEATURES, "depth"}

"""Deep Graph Infomax (Veličković et al. 2019): learn states without labels, then classify them.

The encoder is one GCN layer, h = PReLU(Â X w0 + b0). It first learns to tell the real graph from
one whose features are shuffled among the nodes. Then it is frozen, and a linear probe is fitted.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import NOISY_FEATURES, Inputs, Model, Params, Stage
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache
from ngat_np.ops.prelu import PReLUCache

ENCODER, PROBE = ("w0", "b0", "slope", "discriminator"), ("classifier", "bias")


class DGIInputs(NamedTuple):
    graph: Graph
    features: Sparse  # (N, F) X
    smoothed: Sparse  # (N, F) Â X, from which a few nodes can be encoded without the rest


class DGICache(NamedTuple):
    states: list[Array]  # the one layer's (R, d)
    embed: EmbedCache
    prelu: PReLUCache
    embedding: Array  # (R, d)
    dropout: DropoutCache
    classify: LinearCache


class DGI(Model):
    probe_lr = 0.1  # at the authors' 0.01, the probe is far from fitted when its epochs end
    probe_epochs = 100

    def initial_params(self, rng: Generator) -> Params:
        """The encoder's w0 (F, d), b0 (d,) and slope; the discriminator (d, d); the probe."""
        d = self.recipe.hidden
        return {
            "w0": glorot(self.n_features, d, rng),
            "b0": np.zeros(d),
            "slope": np.full(1, 0.25),
            "discriminator": glorot(d, d, rng),
            "classifier": glorot(d, self.n_classes, rng),
            "bias": np.zeros(self.n_classes),
        }

    def stages(self) -> list[Stage]:
        """The probe gets the last of the recipe's epochs, and the encoder those before."""
        self.require_counts("probe_epochs")
        (whole,) = super().stages()
        last = min(self.probe_epochs, (whole.epochs + 1) // 2)
        if dict(self.recipe.own).get("probe_epochs", last) > last:
            raise InputError(f"probe_epochs can be at most half of the {whole.epochs} epochs")
        if self.probe_lr <= 0:
            raise InputError(f"probe_lr must be above 0, not {self.probe_lr}")
        return [
            Stage(ENCODER, whole.lr, whole.epochs - last, whole.patience, self.contrast),
            Stage(PROBE, self.probe_lr, last, patience=last),
        ]

    def decay(self, name: str) -> float:
        """The contrastive gradient starts out so weak that decay would shrink the encoder to 0."""
        return self.recipe.weight_decay if name in PROBE else 0.0

    def prepare(self, data: Dataset) -> DGIInputs:
        """X and Â X."""
        graph, features = super().prepare(data)
        weights, _ = self.ops.degree_normalise(graph, graph.edge_weights(self.dtype))
        return DGIInputs(graph, features, graph.matrix(weights.astype(self.dtype)) @ features)

    def contrast(self, inputs: DGIInputs, rng: Generator) -> tuple[float, Params]:
        """The contrastive loss for one shuffle, and its gradients."""
        ops, params, graph = self.ops, self.params, inputs.graph
        features = self.noisy_features(Inputs(graph, inputs.features), rng)
        z, embed_cache = ops.embed(features, params["w0"])
        order = rng.permutation(graph.n_nodes)  # shuffling the rows of X shuffles those of X w0
        states, caches = [], []
        for version in (z, z.take(order, axis=0)):
            out, convolve_cache = ops.convolve(graph, version)
            out += params["b0"]
            h, prelu_cache = ops.prelu(out, params["slope"])
            states.append(h)
            caches.append((convolve_cache, prelu_cache))
        loss, infomax_cache = ops.infomax(*states, params["discriminator"])

        *d_states, d_discriminator = ops.infomax_backward(1.0, infomax_cache)
        d_b0, d_slope, d_versions = np.zeros_like(params["b0"]), np.zeros_like(params["slope"]), []
        for d_h, (convolve_cache, prelu_cache) in zip(d_states, caches):
            d_out, d_this_slope = ops.prelu_backward(d_h, prelu_cache)
            d_b0 += d_out.sum(axis=0)
            d_slope += d_this_slope
            d_versions.append(ops.convolve_backward(d_out, convolve_cache))
        d_z, d_shuffled = d_versions
        d_z += d_shuffled.take(order.argsort(), axis=0)
        d_w0 = ops.embed_backward(d_z, embed_cache)
        grads = {"w0": d_w0, "b0": d_b0, "slope": d_slope, "discriminator": d_discriminator}
        return float(loss), grads

    def forward(
        self, inputs: DGIInputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, DGICache]:
        """The probe's logits (R, C)."""
        ops, params = self.ops, self.params
        out, embed_cache = ops.embed(inputs.smoothed[rows], params["w0"])
        h, prelu_cache = ops.prelu(out + params["b0"], params["slope"])
        dropped, dropout_cache = ops.dropout(h, self.recipe.output_dropout, rng)
        logits, classify_cache = ops.linear(dropped, params["classifier"])
        cache = DGICache([h], embed_cache, prelu_cache, h, dropout_cache, classify_cache)
        return logits + params["bias"], cache

    def backward(self, d_logits: Array, cache: DGICache) -> Params:
        """Every gradient, though the second stage follows only the probe's."""
        ops, grads = self.ops, {"bias": d_logits.sum(axis=0)}
        d_dropped, grads["classifier"] = ops.linear_backward(d_logits, cache.classify)
        d_h = ops.dropout_backward(d_dropped, cache.dropout)
        d_out, grads["slope"] = ops.prelu_backward(d_h, cache.prelu)
        grads["w0"], grads["b0"] = ops.embed_backward(d_out, cache.embed), d_out.sum(axis=0)
        return grads | {"discriminator": np.zeros_like(self.params["discriminator"])}

    def used_settings(self) -> set[str]:
        """Those of every model, and its own."""
        return super().used_settings() | {*NOISY_FEATURES, "hidden", "output_dropout"}

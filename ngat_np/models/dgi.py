"""Deep Graph Infomax (Veličković et al. 2019): learn states without labels, then classify them.

The encoder is one GCN layer, h = PReLU(Â X w0 + b0). It first learns to tell the real graph from
one whose features are shuffled among the nodes. Then it is frozen, and a linear probe is fitted.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.graph import Graph
from ngat_np.models.base import NOISY_FEATURES, Inputs, Params
from ngat_np.models.embedder import Embedder
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache
from ngat_np.ops.prelu import PReLUCache


class DGIInputs(NamedTuple):
    graph: Graph
    features: Sparse  # (N, F) X
    smoothed: Sparse  # (N, F) Â X, from which a few nodes can be encoded without the rest


class DGICache(NamedTuple):
    embed: EmbedCache
    prelu: PReLUCache


class DGI(Embedder):
    def encoder_params(self, rng: Generator) -> Params:
        """The layer's w0 (F, d), b0 (d,) and slope, and the discriminator (d, d)."""
        d = self.recipe.hidden
        return {
            "w0": glorot(self.n_features, d, rng),
            "b0": np.zeros(d),
            "slope": np.full(1, 0.25),
            "discriminator": glorot(d, d, rng),
        }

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

    def encode(self, inputs: DGIInputs, rows: Rows) -> tuple[Array, DGICache]:
        """h (R, d)."""
        out, embed_cache = self.ops.embed(inputs.smoothed[rows], self.params["w0"])
        h, prelu_cache = self.ops.prelu(out + self.params["b0"], self.params["slope"])
        return h, DGICache(embed_cache, prelu_cache)

    def encode_backward(self, d_h: Array, cache: DGICache) -> Params:
        """The discriminator has no part in h."""
        d_out, d_slope = self.ops.prelu_backward(d_h, cache.prelu)
        return {
            "w0": self.ops.embed_backward(d_out, cache.embed),
            "b0": d_out.sum(axis=0),
            "slope": d_slope,
            "discriminator": np.zeros_like(self.params["discriminator"]),
        }

    def used_settings(self) -> set[str]:
        """Also the noise on its features."""
        return super().used_settings() | set(NOISY_FEATURES)

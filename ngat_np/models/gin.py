"""GIN (Xu et al. 2019): h_i ← MLP((1 + ε) h_i + Σ_j h_j), and a classifier on all layers.

A sum keeps how many neighbours of each kind there are, so GIN can tell apart all graphs that the
Weisfeiler-Lehman test does. Sums also grow with each layer, which batch normalisation undoes.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, Rows
from ngat_np.graph import Graph
from ngat_np.models.base import all_rows
from ngat_np.models.inputs import Inputs
from ngat_np.models.readout import LayeredModel, ReadoutCache
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.batch_norm import BatchNormCache, Moments
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.gin import GINSumCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache
from ngat_np.ops.mlp import MLPCache

_MLP = ("w", "b", "v", "c")  # relu(x w + b) v + c


class GINLayerCache(NamedTuple):
    sum: GINSumCache
    mlp: MLPCache
    activate: ActivationCache
    norm: BatchNormCache
    dropout: DropoutCache


class GINCache(NamedTuple):
    rows: Rows
    states: list[Array]  # K times (N, d)
    embed: EmbedCache
    layers: list[GINLayerCache]  # layers[k - 1] made state k
    readout: ReadoutCache

    @property
    def embedding(self) -> Array:
        """Z (R, width)."""
        return self.readout.embedding


class GIN(LayeredModel):
    default_aggregator = "concat"

    def initial_params(self, rng: Generator) -> Params:
        """w0 (F, d); for each later layer ε, a perceptron and a normalisation; the readout's."""
        d = self.recipe.hidden
        params = {"w0": glorot(self.n_features, d, rng)}
        for k in range(1, self.recipe.depth):
            params |= self.square_weights([f"w{k}", f"v{k}"], rng) | {f"epsilon{k}": np.zeros(1)}
            params |= {f"{name}{k}": np.zeros(d) for name in ("b", "c", "bias", "mean")}
            params |= {f"{name}{k}": np.ones(d) for name in ("gain", "variance")}
            self.running += [f"mean{k}", f"variance{k}"]
        return params | self.readout_params(rng)

    def decay(self, name: str) -> float:
        """Only matrices decay."""
        return super().decay(name) if self.params[name].ndim == 2 else 0.0

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, GINCache]:
        """Make each node's K states, and classify the nodes in `rows` from them: logits (R, C)."""
        h, embed_cache = self.ops.embed(self.noisy_features(inputs, rng), self.params["w0"])
        states, layers = [h], []
        for k in range(1, self.recipe.depth):
            h, layer_cache = self.layer(inputs.graph, h, k, rng)
            states.append(h)
            layers.append(layer_cache)
        logits, readout_cache = self.readout(states, rows, rng)
        return logits, GINCache(rows, states, embed_cache, layers, readout_cache)

    def backward(self, d_logits: Array, cache: GINCache) -> Params:
        """Each state feeds the next layer and the readout, so its gradient is the sum of two."""
        d_states, grads = self.readout_backward(d_logits, cache.readout)
        d_h = all_rows(d_states[-1], cache.rows, len(cache.states[-1]))
        for k in reversed(range(1, self.recipe.depth)):
            d_h, more = self.layer_backward(d_h, k, cache.layers[k - 1])
            d_h[cache.rows] += d_states[k - 1]
            grads |= more
        return grads | {"w0": self.ops.embed_backward(d_h, cache.embed)}

    def layer(
        self, graph: Graph, h: Array, k: int, rng: Generator | None
    ) -> tuple[Array, GINLayerCache]:
        """Sum, perceptron, σ, normalisation and dropout: (N, d) -> (N, d)."""
        ops, p = self.ops, self.params
        moments = None if rng else Moments(p[f"mean{k}"], p[f"variance{k}"])
        h, sum_cache = ops.gin_sum(graph, h, p[f"epsilon{k}"])
        h, mlp_cache = ops.mlp(h, *(p[f"{name}{k}"] for name in _MLP))
        h, activate_cache = self.activate(h)
        h, norm_cache = ops.batch_norm(h, p[f"gain{k}"], p[f"bias{k}"], moments)
        h, dropout_cache = ops.dropout(h, self.recipe.dropout, rng)
        return h, GINLayerCache(sum_cache, mlp_cache, activate_cache, norm_cache, dropout_cache)

    def layer_backward(self, d_out: Array, k: int, cache: GINLayerCache) -> tuple[Array, Params]:
        """Undo the five steps: d_h (N, d), and the gradients of layer k's parameters."""
        ops, grads = self.ops, {}
        d_h = ops.dropout_backward(d_out, cache.dropout)
        d_h, grads[f"gain{k}"], grads[f"bias{k}"] = ops.batch_norm_backward(d_h, cache.norm)
        d_h = self.activate_backward(d_h, cache.activate)
        d_h, *d_mlp = ops.mlp_backward(d_h, cache.mlp)
        d_h, grads[f"epsilon{k}"] = ops.gin_sum_backward(d_h, cache.sum)
        return d_h, grads | {f"{name}{k}": grad for name, grad in zip(_MLP, d_mlp)}

    def statistics(self, cache: GINCache) -> Params:
        """The mean and the variance that each layer saw in this batch."""
        moments = enumerate((layer.norm.moments._asdict() for layer in cache.layers), start=1)
        return {f"{name}{k}": value for k, both in moments for name, value in both.items()}

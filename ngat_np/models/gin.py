"""GIN (Xu et al. 2019): h_i ← MLP((1 + ε) h_i + Σ_j h_j), and a classifier on all layers.

A sum keeps how many neighbours of each kind there are, so GIN can tell apart all graphs that the
Weisfeiler-Lehman test does. Sums also grow with each layer, which batch normalisation undoes.

If the edges have features e, the sum is over relu(h_j + e_ij W_edge), with the self-loop among its
terms (Hu et al. 2020).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, Rows
from ngat_np.graph import Graph
from ngat_np.models.base import all_rows
from ngat_np.models.inputs import Inputs
from ngat_np.models.readout import LayeredModel, ReadoutCache
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.aggregate_edges import AggregateEdgesCache
from ngat_np.ops.batch_norm import BatchNormCache, Moments
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.gin import GINSumCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache
from ngat_np.ops.mlp import MLPCache

_MLP = ("w", "b", "v", "c")  # relu(x w + b) v + c


class EdgeSumCache(NamedTuple):
    h: Array  # (N, d)
    messages: AggregateEdgesCache


class GINLayerCache(NamedTuple):
    sum: GINSumCache | EdgeSumCache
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
    uses_edge_features = True

    def initial_params(self, rng: Generator) -> Params:
        """w0 (F, d); for each later layer ε, a perceptron and a normalisation; the readout's."""
        d = self.recipe.hidden
        params = {"w0": glorot(self.n_features, d, rng)}
        for k in range(1, self.recipe.depth):
            params |= self.square_weights([f"w{k}", f"v{k}"], rng) | {f"epsilon{k}": np.zeros(1)}
            params |= {f"{name}{k}": np.zeros(d) for name in ("b", "c", "bias", "mean")}
            params |= {f"{name}{k}": np.ones(d) for name in ("gain", "variance")}
            if self.n_edge_features:
                params[f"edge{k}"] = glorot(self.n_edge_features, d, rng)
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
        h, sum_cache = self.add_up(graph, h, k)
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
        d_h, of_sum = self.add_up_backward(d_h, k, cache.sum)
        return d_h, grads | of_sum | {f"{name}{k}": grad for name, grad in zip(_MLP, d_mlp)}

    def add_up(self, graph: Graph, h: Array, k: int) -> tuple[Array, Any]:
        """(1 + ε) h_i, and the sum of the neighbours' messages: (N, d) -> (N, d)."""
        ops, epsilon = self.ops, self.params[f"epsilon{k}"]
        if not self.n_edge_features:
            return ops.gin_sum(graph, h, epsilon)
        weights = graph.edge_weights(h.dtype).astype(h.dtype)
        heard, messages = ops.aggregate_edges(graph, weights, h, self.params[f"edge{k}"])
        return (1 + epsilon) * h + heard, EdgeSumCache(h, messages)

    def add_up_backward(self, d_out: Array, k: int, cache: Any) -> tuple[Array, Params]:
        """d_h (N, d), and the gradients of ε and of W_edge."""
        if not self.n_edge_features:
            d_h, d_epsilon = self.ops.gin_sum_backward(d_out, cache)
            return d_h, {f"epsilon{k}": d_epsilon}
        _, d_h, d_edge = self.ops.aggregate_edges_backward(d_out, cache.messages)
        grads = {f"epsilon{k}": np.vdot(d_out, cache.h)[None], f"edge{k}": d_edge}
        return d_h + (1 + self.params[f"epsilon{k}"]) * d_out, grads

    def statistics(self, cache: GINCache) -> Params:
        """The mean and the variance that each layer saw in this batch."""
        moments = enumerate((layer.norm.moments._asdict() for layer in cache.layers), start=1)
        return {f"{name}{k}": value for k, both in moments for name, value in both.items()}

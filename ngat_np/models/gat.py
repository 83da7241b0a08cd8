"""GAT (Veličković et al. 2018): M heads of additive attention in each of K layers.

Hidden layers concatenate their heads; the last averages them into the logits. As in the
authors' code, each layer has a bias, and dropout also falls on the messages z.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Rows, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import Attention, Inputs, Model, Params
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.additive_attention import AdditiveCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache
from ngat_np.settings import Recipe


class Reach(NamedTuple):
    """The part of the graph that some rows depend on. Two layers see little of a large graph."""

    features: Sparse  # of the first layer's nodes
    layers: Sequence[tuple[Graph, Rows]]  # a layer's subgraph, and those of its nodes that go on


class GATInputs(NamedTuple):
    graph: Graph
    features: Sparse
    reaches: dict[bytes, Reach]  # by rows; training asks for the same two in every epoch

    def reach(self, rows: Rows, depth: int) -> Reach:
        """Walk back from `rows`, one hop a layer."""
        if isinstance(rows, slice):
            return Reach(self.features, [(self.graph, ALL)] * (depth - 1) + [(self.graph, rows)])
        if (key := rows.tobytes()) not in self.reaches:
            layers: list[tuple[Graph, Rows]] = []
            for _ in range(depth):
                graph, nodes = self.graph.around(rows)
                layers.insert(0, (graph, np.searchsorted(nodes, rows)))
                rows = nodes
            self.reaches[key] = Reach(self.features[rows], layers)
        return self.reaches[key]


class HeadsCache(NamedTuple):
    rows: Rows
    z: Array  # (N, M, d)
    dropout: DropoutCache
    attend: AdditiveCache  # `attend.weights` is the attention (E, M)


class GATCache(NamedTuple):
    embed: EmbedCache
    between: list[tuple[ActivationCache, DropoutCache, LinearCache]]  # before layer k + 1
    heads: list[HeadsCache]
    embedding: Array  # (R, M * d)


class GAT(Model):
    def initial_params(self, rng: Generator) -> Params:
        """For each layer w (d_in, M * d), the attention vectors a (M, d, 2), and b (M, d)."""
        recipe, params, width = self.recipe, {}, self.n_features
        if recipe.depth < 2:
            raise InputError("depth must be at least 2 here: a hidden layer and the output")
        shapes = [(recipe.heads, recipe.hidden)] * (recipe.depth - 1)
        for k, (heads, d) in enumerate([*shapes, (recipe.output_heads, self.n_classes)]):
            params[f"w{k}"] = np.hstack([glorot(width, d, rng) for _ in range(heads)])
            params[f"a{k}"] = np.stack([glorot(d, 2, rng) for _ in range(heads)])
            params[f"b{k}"] = np.zeros((heads, d))
            width = heads * d
        return params

    @classmethod
    def state_width(cls, recipe: Recipe) -> int:
        """The heads lie side by side."""
        return recipe.hidden * recipe.heads

    def attention(self, cache: GATCache) -> Attention:
        """The weights of each layer and head."""
        return Attention([heads.attend.weights for heads in cache.heads])

    def prepare(self, data: Dataset) -> GATInputs:
        """The graph and the scaled features."""
        graph, features = super().prepare(data)
        return GATInputs(graph, features, {})

    def attend(
        self, k: int, graph: Graph, rows: Rows, z: Array, rng: Generator | None
    ) -> tuple[Array, HeadsCache]:
        """Layer k after its linear map: (N, M * d) -> (R, M, d)."""
        a, b = self.params[f"a{k}"], self.params[f"b{k}"]
        z = z.reshape(len(z), *b.shape)
        as_target, as_source = (z.swapaxes(0, 1) @ a).T  # a's two halves, times z_i and times z_j
        messages, dropout_cache = self.ops.dropout(z, self.recipe.dropout, rng)
        out, attend_cache = self.ops.additive_attention(
            graph, messages, as_target, as_source, self.recipe.attention_dropout, rng
        )
        return out[rows] + b, HeadsCache(rows, z, dropout_cache, attend_cache)

    def attend_backward(self, k: int, d_out: Array, cache: HeadsCache) -> tuple[Array, Params]:
        """d_z (N, M * d), and the gradients of a and b."""
        d_all = np.zeros_like(cache.z)
        d_all[cache.rows] = d_out
        d_messages, *d_ends = self.ops.additive_attention_backward(d_all, cache.attend)
        d_halves = np.stack(d_ends, axis=2).swapaxes(0, 1)  # (M, N, 2)
        d_z_scores = (d_halves @ self.params[f"a{k}"].swapaxes(1, 2)).swapaxes(0, 1)
        d_z = self.ops.dropout_backward(d_messages, cache.dropout) + d_z_scores
        grads = {f"a{k}": cache.z.transpose(1, 2, 0) @ d_halves, f"b{k}": d_out.sum(axis=0)}
        return d_z.reshape(len(d_z), -1), grads

    def forward(
        self, inputs: GATInputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, GATCache]:
        """Classify the nodes in `rows`: logits (R, C)."""
        ops, (features, layers) = self.ops, inputs.reach(rows, self.recipe.depth)
        features = self.noisy_features(Inputs(layers[0][0], features), rng)
        z, embed_cache = ops.embed(features, self.params["w0"])
        out, heads_cache = self.attend(0, *layers[0], z, rng)
        between, heads = [], [heads_cache]
        for k in range(1, self.recipe.depth):
            h, activate_cache = self.activate(out.reshape(len(out), -1))
            h, dropout_cache = ops.dropout(h, self.recipe.dropout, rng)
            z, linear_cache = ops.linear(h, self.params[f"w{k}"])
            out, heads_cache = self.attend(k, *layers[k], z, rng)
            between.append((activate_cache, dropout_cache, linear_cache))
            heads.append(heads_cache)
        return out.mean(axis=1), GATCache(embed_cache, between, heads, h[heads_cache.rows])

    def backward(self, d_logits: Array, cache: GATCache) -> Params:
        """The same steps, last to first."""
        ops, grads = self.ops, {}
        heads = self.recipe.output_heads
        d_out = np.repeat(d_logits[:, None] / heads, heads, axis=1)
        for k in reversed(range(1, self.recipe.depth)):
            activate_cache, dropout_cache, linear_cache = cache.between[k - 1]
            d_z, head_grads = self.attend_backward(k, d_out, cache.heads[k])
            d_h, grads[f"w{k}"] = ops.linear_backward(d_z, linear_cache)
            d_h = ops.dropout_backward(d_h, dropout_cache)
            d_out = self.activate_backward(d_h, activate_cache).reshape(
                len(d_h), -1, self.recipe.hidden
            )
            grads |= head_grads
        d_z, head_grads = self.attend_backward(0, d_out, cache.heads[0])
        return grads | head_grads | {"w0": ops.embed_backward(d_z, cache.embed)}

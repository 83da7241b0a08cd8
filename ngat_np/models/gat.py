"""GAT (Veličković et al. 2018): M heads of additive attention in each of K layers.

    z     = h W                                           linear
    e_ij  = LeakyReLU(a_target · z_i + a_source · z_j)    edge_add, leaky_relu
    α     = softmax of e over each neighbourhood          edge_softmax
    out_i = Σ_j α_ij z_j + b                              aggregate

The last three lines are `ops/additive_attention.py`, which calls those ops one after another.
Hidden layers concatenate their heads; the last averages them into the logits. As in the
authors' code, dropout falls on h, on the attention α and on the messages z.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, Rows
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import LAYERS, Attention, Inputs, Model, all_rows
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.additive_attention import AdditiveCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache
from ngat_np.settings import Recipe


class HeadsCache(NamedTuple):
    z: Array  # (N, M, d)
    drop_messages: DropoutCache
    attend: AdditiveCache  # `attend.weights` is the attention (E, M)


class GATCache(NamedTuple):
    rows: Rows
    states: list[Array]  # X w0, each hidden state, and the last layer's heads
    embed: EmbedCache
    between: list[tuple[ActivationCache, DropoutCache, LinearCache]]  # before layer k + 1
    heads: list[HeadsCache]
    embedding: Array  # (R, M * d)


class GAT(Model):
    works_on_blocks = True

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

    def attend(
        self, k: int, graph: Graph, z: Array, rng: Generator | None
    ) -> tuple[Array, HeadsCache]:
        """Layer k after its linear map: (N, M * d) -> (N, M, d)."""
        ops, a, b = self.ops, self.params[f"a{k}"], self.params[f"b{k}"]
        z = z.reshape(len(z), *b.shape)
        messages, drop_messages = ops.dropout(z, self.recipe.dropout, rng)
        as_target, as_source = (z.swapaxes(0, 1) @ a).T  # (N, M) each
        out, attend = ops.additive_attention(  # e, α and the sum
            graph, messages, as_target, as_source, self.recipe.attention_dropout, rng
        )
        return out + b, HeadsCache(z, drop_messages, attend)

    def attend_backward(self, k: int, d_out: Array, cache: HeadsCache) -> tuple[Array, Params]:
        """z is the message and is in the scores: d_z (N, M * d), and the gradients of a and b."""
        ops, a = self.ops, self.params[f"a{k}"]
        d_messages, d_as_target, d_as_source = ops.additive_attention_backward(d_out, cache.attend)
        d_ends = np.stack([d_as_target, d_as_source]).T  # (M, N, 2)
        d_z_scores = (d_ends @ a.swapaxes(1, 2)).swapaxes(0, 1)
        d_z = d_z_scores + ops.dropout_backward(d_messages, cache.drop_messages)
        grads = {f"a{k}": cache.z.transpose(1, 2, 0) @ d_ends, f"b{k}": d_out.sum(axis=0)}
        return d_z.reshape(len(d_z), -1), grads

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, GATCache]:
        """Classify the nodes in `rows`: logits (R, C)."""
        ops = self.ops
        z, embed_cache = ops.embed(self.noisy_features(inputs, rng), self.params["w0"])
        out, heads_cache = self.attend(0, inputs.graph_for(1), z, rng)
        states, between, heads = [z], [], [heads_cache]
        for k in range(1, self.recipe.depth):
            h, activate_cache = self.activate(out.reshape(len(out), -1))
            h, dropout_cache = ops.dropout(h, self.recipe.dropout, rng)
            z, linear_cache = ops.linear(h, self.params[f"w{k}"])
            out, heads_cache = self.attend(k, inputs.graph_for(k + 1), z, rng)
            between.append((activate_cache, dropout_cache, linear_cache))
            heads.append(heads_cache)
            states.append(h)
        cache = GATCache(rows, [*states, out], embed_cache, between, heads, h[rows])
        return out[rows].mean(axis=1), cache

    def backward(self, d_logits: Array, cache: GATCache) -> Params:
        """The same steps, last to first."""
        ops, grads, heads = self.ops, {}, self.recipe.output_heads
        d_mean = all_rows(d_logits, cache.rows, len(cache.states[-1]))
        d_out = np.repeat(d_mean[:, None] / heads, heads, axis=1)
        for k in reversed(range(1, self.recipe.depth)):
            activate_cache, dropout_cache, linear_cache = cache.between[k - 1]
            d_z, head_grads = self.attend_backward(k, d_out, cache.heads[k])
            d_h, grads[f"w{k}"] = ops.linear_backward(d_z, linear_cache)
            d_h = ops.dropout_backward(d_h, dropout_cache)
            d_h = self.activate_backward(d_h, activate_cache)
            d_out = d_h.reshape(len(d_h), -1, self.recipe.hidden)
            grads |= head_grads
        d_z, head_grads = self.attend_backward(0, d_out, cache.heads[0])
        return grads | head_grads | {"w0": ops.embed_backward(d_z, cache.embed)}

    def attention(self, cache: GATCache) -> Attention:
        """The weights of each layer and head."""
        return Attention([heads.attend.weights for heads in cache.heads])

    @property
    def rounds(self) -> int:
        """Every layer mixes neighbours."""
        return self.recipe.depth

    @classmethod
    def state_width(cls, recipe: Recipe) -> int:
        """The heads lie side by side."""
        return recipe.hidden * recipe.heads

    def used_settings(self) -> set[str]:
        """Those of every model, and its own."""
        return super().used_settings() | {
            *LAYERS,
            "heads",
            "output_heads",
            "dropout",
            "attention_dropout",
        }

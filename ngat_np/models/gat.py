"""GAT (Veličković et al. 2018): M heads of additive attention in each of K layers.

    z     = h W                                           linear
    e_ij  = LeakyReLU(a_target · z_i + a_source · z_j)    edge_add, leaky_relu
    α     = softmax of e over each neighbourhood          edge_softmax
    out_i = Σ_j α_ij z_j + b                              aggregate

The last three lines are `ops/additive_attention.py`, which calls those ops one after another.
Hidden layers concatenate their heads; the last averages them into the logits. As in the
authors' code, dropout falls on h, on the attention α and on the messages z. With K = 1 the one
layer is a hidden one, and a linear classifier follows it.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, Rows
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
    attend: AdditiveCache

    @property
    def weights(self) -> Array:
        """(E, M) the attention α."""
        return self.attend.weights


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
        """Each layer's, as "w0", "a0", "b0", "w1" and so on."""
        recipe, params, width = self.recipe, Params(), self.n_features
        shapes = [(recipe.heads, recipe.hidden)] * max(recipe.depth - 1, 1)
        shapes += [(recipe.output_heads, self.n_classes)] if recipe.depth > 1 else []
        for k, (heads, d) in enumerate(shapes):
            layer = self.layer_params(width, heads, d, rng)
            params |= {f"{name}{k}": p for name, p in layer.items()}
            width = heads * d
        return params if recipe.depth > 1 else params | {"w1": glorot(width, self.n_classes, rng)}

    def layer_params(self, width: int, heads: int, d: int, rng: Generator) -> Params:
        """w (d_in, M * d), the attention vectors a (M, d, 2), and b (M, d)."""
        return {
            "w": np.hstack([glorot(width, d, rng) for _ in range(heads)]),
            "a": np.stack([glorot(d, 2, rng) for _ in range(heads)]),
            "b": np.zeros((heads, d)),
        }

    def attend(self, k: int, graph: Graph, z: Array, rng: Generator | None) -> tuple[Array, Any]:
        """Layer k after its linear map: (N, M * d) -> (N, M, d)."""
        ops, a, b = self.ops, self.params[f"a{k}"], self.params[f"b{k}"]
        z = z.reshape(len(z), *b.shape)
        messages, drop_messages = ops.dropout(z, self.recipe.dropout, rng)
        as_target, as_source = (z.swapaxes(0, 1) @ a).T  # (N, M) each
        out, attend = ops.additive_attention(  # e, α and the sum
            graph, messages, as_target, as_source, self.recipe.attention_dropout, rng
        )
        return out + b, HeadsCache(z, drop_messages, attend)

    def attend_backward(self, k: int, d_out: Array, cache: Any) -> tuple[Array, Params]:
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
        ops, depth = self.ops, self.recipe.depth
        z, embed_cache = ops.embed(self.noisy_features(inputs, rng), self.params["w0"])
        out, heads_cache = self.attend(0, inputs.graph_for(1), z, rng)
        states, between, heads = [z], [], [heads_cache]
        for k in range(1, max(depth, 2)):
            h, activate_cache = self.activate(out.reshape(len(out), -1))
            h, dropout_cache = ops.dropout(h, self.recipe.dropout, rng)
            z, linear_cache = ops.linear(h, self.params[f"w{k}"])
            if depth > 1:
                out, heads_cache = self.attend(k, inputs.graph_for(k + 1), z, rng)
                heads.append(heads_cache)
            else:
                out = z[:, None]
            between.append((activate_cache, dropout_cache, linear_cache))
            states.append(h)
        cache = GATCache(rows, [*states, out], embed_cache, between, heads, h[rows])
        return out[rows].mean(axis=1), cache

    def backward(self, d_logits: Array, cache: GATCache) -> Params:
        """The same steps, last to first."""
        ops, depth, grads, heads = self.ops, self.recipe.depth, Params(), cache.states[-1].shape[1]
        d_mean = all_rows(d_logits, cache.rows, len(cache.states[-1]))
        d_out = np.repeat(d_mean[:, None] / heads, heads, axis=1)
        for k in reversed(range(1, max(depth, 2))):
            activate_cache, dropout_cache, linear_cache = cache.between[k - 1]
            if depth > 1:
                d_z, head_grads = self.attend_backward(k, d_out, cache.heads[k])
                grads |= head_grads
            else:
                d_z = d_mean
            d_h, grads[f"w{k}"] = ops.linear_backward(d_z, linear_cache)
            d_h = ops.dropout_backward(d_h, dropout_cache)
            d_h = self.activate_backward(d_h, activate_cache)
            d_out = d_h.reshape(len(d_h), -1, self.recipe.hidden)
        d_z, head_grads = self.attend_backward(0, d_out, cache.heads[0])
        return grads | head_grads | {"w0": ops.embed_backward(d_z, cache.embed)}

    def attention(self, cache: GATCache) -> Attention:
        """The weights of each layer and head."""
        return Attention([heads.weights for heads in cache.heads])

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
        used = super().used_settings() | {*LAYERS, "heads", "dropout", "attention_dropout"}
        return used | {"output_heads"} if self.recipe.depth > 1 else used

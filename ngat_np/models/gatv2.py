"""GATv2 (Brody, Alon & Yahav 2022): GAT with the leaky ReLU before the vector a, not after it.

    t, s  = h W_target, h W_source            linear
    e_ij  = a · LeakyReLU(t_i + s_j)          edge_add, leaky_relu
    α     = softmax of e over each neighbourhood
    out_i = Σ_j α_ij s_j + b                  aggregate

GAT's score rises with one number for each source, so all targets rank the sources alike. Here the
target can change the order. The price is a vector for each edge, where GAT needs a number.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params
from ngat_np.graph import Graph
from ngat_np.models.gat import GAT
from ngat_np.ops.activations import LeakyCache
from ngat_np.ops.aggregate import AggregateCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.edge_add import EdgeAddCache
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import LinearCache


class DynamicCache(NamedTuple):
    score: tuple[EdgeAddCache, LeakyCache, LinearCache]
    softmax: EdgeSoftmaxCache
    drop_weights: DropoutCache
    drop_messages: DropoutCache
    aggregate: AggregateCache

    @property
    def weights(self) -> Array:
        """(E, M) the attention α."""
        return self.softmax.weights


class GATv2(GAT):
    works_on_blocks = True
    vectors_per_edge = 2  # t_i + s_j, before the leaky ReLU and after it

    def layer_params(self, width: int, heads: int, d: int, rng: Generator) -> Params:
        """W_target and W_source side by side as w (d_in, 2 M d), a (M, d), and b (M, d)."""
        w = np.hstack([glorot(width, d, rng) for _ in range(2 * heads)])
        return {"w": w, "a": glorot(heads, d, rng), "b": np.zeros((heads, d))}

    def attend(self, k: int, graph: Graph, z: Array, rng: Generator | None) -> tuple[Array, Any]:
        """Layer k after its linear map: (N, 2 M d) -> (N, M, d)."""
        ops, b = self.ops, self.params[f"b{k}"]
        t, s = np.hsplit(z, 2)
        scores, score = self.score(graph, t, s, self.params[f"a{k}"])
        weights, softmax = ops.edge_softmax(graph, scores)
        weights, drop_weights = ops.dropout(weights, self.recipe.attention_dropout, rng)
        messages, drop_messages = ops.dropout(s.reshape(-1, *b.shape), self.recipe.dropout, rng)
        out, aggregate = ops.aggregate(graph, weights, messages)
        return out + b, DynamicCache(score, softmax, drop_weights, drop_messages, aggregate)

    def attend_backward(self, k: int, d_out: Array, cache: Any) -> tuple[Array, Params]:
        """s is the message and is in the scores: d_z (N, 2 M d), and the gradients of a and b."""
        ops = self.ops
        d_weights, d_messages = ops.aggregate_backward(d_out, cache.aggregate)
        d_messages = ops.dropout_backward(d_messages, cache.drop_messages)
        d_weights = ops.dropout_backward(d_weights, cache.drop_weights)
        d_scores = ops.edge_softmax_backward(d_weights, cache.softmax)
        d_t, d_s, d_a = self.score_backward(d_scores, cache.score)
        d_z = np.hstack([d_t, d_s + d_messages.reshape(d_s.shape)])
        return d_z, {f"a{k}": d_a, f"b{k}": d_out.sum(axis=0)}

    def score(self, graph: Graph, t: Array, s: Array, a: Array) -> tuple[Array, Any]:
        """e = a · LeakyReLU(t_i + s_j) in each head: (N, M d) twice, (M, d) -> (E, M)."""
        sums, add = self.ops.edge_add(graph, t, s)
        bent, leaky = self.ops.leaky_relu(sums)
        blocks = np.repeat(np.eye(len(a), dtype=a.dtype), a.shape[1], axis=0) * a.reshape(-1, 1)
        scores, dot = self.ops.linear(bent, blocks)  # (M d, M): head m reads its own d columns
        return scores, (add, leaky, dot)

    def score_backward(self, d_scores: Array, cache: Any) -> tuple[Array, Array, Array]:
        """d_t and d_s (N, M d), and d_a (M, d), which lies in the blocks on the diagonal."""
        (add, leaky, dot), heads = cache, d_scores.shape[1]
        d_bent, d_blocks = self.ops.linear_backward(d_scores, dot)
        d_t, d_s = self.ops.edge_add_backward(self.ops.leaky_relu_backward(d_bent, leaky), add)
        return d_t, d_s, np.einsum("mdm->md", d_blocks.reshape(heads, -1, heads))

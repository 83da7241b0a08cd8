"""A graph transformer: the encoder layer of Vaswani et al. 2017, along the edges of a graph.

    q, k, v = x W_query, x W_key, x W_value, where x is h normalised
    a       = softmax over each neighbourhood of q_i · k_j / √d, in each of M heads
    h      += (Σ_j a_ij v_j) W_heard
    h      += a perceptron of h normalised

If the edges have features e, the score gains e_ij U, and the value becomes relu(v_j + e_ij W_edge).
With the setting `reach`, the last layer or all of them run on the complete graph, by the same ops.
The embedding before these layers and the classifier after them are those of `NGATPlus`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, Rows
from ngat_np.data.complete import complete, count_pairs
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import Attention, Model
from ngat_np.models.inputs import Sample
from ngat_np.models.ngat_plus import NGATPlus
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.edge_softmax import EdgeSoftmaxCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import LinearCache
from ngat_np.ops.mlp import MLPCache

_MLP = ("widen", "bias_wide", "narrow", "bias")
MOST_BYTES = 2 * 10**9  # for the pairs of a complete graph


class AttendCache(NamedTuple):
    score: Any
    softmax: EdgeSoftmaxCache
    value: LinearCache
    aggregate: Any
    heard: LinearCache


class TransformerCache(NamedTuple):
    norm: Any
    attend: AttendCache
    drop_heard: DropoutCache
    second_norm: Any
    mlp: MLPCache
    drop_change: DropoutCache

    @property
    def weights(self) -> Array:
        """(E, M) the attention a."""
        return self.attend.softmax.weights


class Transformer(NGATPlus):
    def step_params(self, rng: Generator) -> Params:
        """The heads share the width d, and the perceptron is twice as wide inside."""
        d, heads = self.recipe.hidden, self.recipe.heads
        if d % heads:
            raise InputError(f"{heads} heads cannot share a hidden width of {d} equally")
        mlp = glorot(d, 2 * d, rng), np.zeros(2 * d), glorot(2 * d, d, rng), np.zeros(d)
        w = {"value": glorot(d, d, rng), "heard": glorot(d, d, rng), **dict(zip(_MLP, mlp))}
        if self.n_edge_features:
            w["edge"] = glorot(self.n_edge_features, d, rng).reshape(-1, heads, d // heads)
        return w | self.score_params(rng)

    def score_params(self, rng: Generator) -> Params:
        """W_query, W_key and, for edge features, U (F, M), which at first prefers no edge."""
        d, f = self.recipe.hidden, self.n_edge_features
        w = {"query": glorot(d, d, rng), "key": glorot(d, d, rng)}
        return w | {"edge_score": np.zeros((f, self.recipe.heads))} if f else w

    def decay(self, name: str) -> float:
        """Only matrices decay."""
        return Model.decay(self, name) if self.params[name].ndim > 1 else 0.0

    def forward(self, inputs: Any, rows: Rows, rng: Generator | None = None) -> tuple[Array, Any]:
        """`NGATPlus.forward`, with the complete graph for the layers that are to hear all nodes."""
        if self.recipe.reach != "edges":
            graph, layers = inputs.graph, range(1, self.recipe.depth)
            graphs = {k: graph if k <= self.local_layers else complete(graph) for k in layers}
            inputs = Sample(graphs, inputs.features)
        return super().forward(inputs, rows, rng)

    def step(
        self, graph: Graph, h: Array, w: Params, rate: float, rng: Generator | None
    ) -> tuple[Array, Any]:
        """Attention, then a perceptron, each added to the state: (N, d) -> (N, d)."""
        ops = self.ops
        x, norm = self.normalise(h, w, rng)
        heard, attend = self.attend(graph, x, w)
        heard, drop_heard = ops.dropout(heard, rate, rng)
        h = h[: graph.n_nodes] + heard  # in a sampled block, only the first get a new state
        x, second_norm = self.normalise(h)
        change, mlp = ops.mlp(x, *(w[name] for name in _MLP))
        change, drop_change = ops.dropout(change, rate, rng)
        return h + change, TransformerCache(norm, attend, drop_heard, second_norm, mlp, drop_change)

    def step_backward(self, d_out: Array, cache: Any) -> tuple[Array, Params]:
        """At each residual path the gradient both passes by and goes through: d_h, and d_w."""
        ops = self.ops
        d_x, *d_mlp = ops.mlp_backward(ops.dropout_backward(d_out, cache.drop_change), cache.mlp)
        d_out = d_out + self.normalise_backward(d_x, cache.second_norm)
        d_x, d_w = self.attend_backward(ops.dropout_backward(d_out, cache.drop_heard), cache.attend)
        d_h = self.normalise_backward(d_x, cache.norm)
        d_h[: len(d_out)] += d_out
        return d_h, d_w | dict(zip(_MLP, d_mlp))

    def attend(self, graph: Graph, x: Array, w: Params) -> tuple[Array, AttendCache]:
        """What each node hears from its neighbours, in all heads together: (N, d) -> (N, d)."""
        ops = self.ops
        scores, score = self.score(graph, x, w)
        weights, softmax = ops.edge_softmax(graph, scores)
        v, value = ops.linear(x, w["value"])
        if self.n_edge_features:
            mixed, aggregate = ops.aggregate_edges(graph, weights, self.in_heads(v), w["edge"])
        else:
            mixed, aggregate = ops.aggregate(graph, weights, self.in_heads(v))
        out, heard = ops.linear(mixed.reshape(len(mixed), -1), w["heard"])
        return out, AttendCache(score, softmax, value, aggregate, heard)

    def attend_backward(self, d_out: Array, cache: AttendCache) -> tuple[Array, Params]:
        """x is in the scores and in the values: d_x (N, d), and d_w."""
        ops, d_w = self.ops, {}
        d_mixed, d_w["heard"] = ops.linear_backward(d_out, cache.heard)
        d_mixed = self.in_heads(d_mixed)
        if self.n_edge_features:
            d_weights, d_v, d_w["edge"] = ops.aggregate_edges_backward(d_mixed, cache.aggregate)
        else:
            d_weights, d_v = ops.aggregate_backward(d_mixed, cache.aggregate)
        d_x, d_w["value"] = ops.linear_backward(d_v.reshape(len(d_v), -1), cache.value)
        d_scores = ops.edge_softmax_backward(d_weights, cache.softmax)
        d_x_scores, d_w_scores = self.score_backward(d_scores, cache.score)
        return d_x + d_x_scores, d_w | d_w_scores

    def score(self, graph: Graph, x: Array, w: Params) -> tuple[Array, Any]:
        """q_i · k_j / √(a head's width), plus e U: (N, d) -> (E, M)."""
        q, query = self.ops.linear(x, w["query"])
        k, key = self.ops.linear(x, w["key"])
        scale = (self.recipe.heads / self.recipe.hidden) ** 0.5
        scores, dot = self.ops.edge_dot(graph, self.in_heads(scale * q), self.in_heads(k))
        if self.n_edge_features:
            scores = scores + graph.required_edge_features() @ w["edge_score"]
        return scores, (query, key, scale, dot)

    def score_backward(self, d_scores: Array, cache: Any) -> tuple[Array | float, Params]:
        """x is both query and key: d_x (N, d), and d_w."""
        ops, (query, key, scale, dot), d_w = self.ops, cache, {}
        d_q, d_k = (d.reshape(len(d), -1) for d in ops.edge_dot_backward(d_scores, dot))
        d_x_query, d_w["query"] = ops.linear_backward(scale * d_q, query)
        d_x_key, d_w["key"] = ops.linear_backward(d_k, key)
        if self.n_edge_features:
            d_w["edge_score"] = dot.graph.edge_features.T @ d_scores
        return d_x_query + d_x_key, d_w

    def in_heads(self, x: Array) -> Array:
        """(N, d) -> (N, M, d / M)."""
        return x.reshape(len(x), self.recipe.heads, -1)

    @property
    def local_layers(self) -> int:
        """How many of the layers, from the first, run along the graph's own edges."""
        layers = self.recipe.depth - 1
        return {"edges": layers, "last": max(layers - 1, 0), "all": 0}[self.recipe.reach]

    def attention(self, cache: Any) -> Attention:
        """That of the local layers. The others' weights belong to `complete(graph)`."""
        return Attention(super().attention(cache).edges[: self.local_layers])

    def check_graph(self, graph: Graph) -> None:
        """Refuse a complete graph that is too large, from the sizes alone."""
        super().check_graph(graph)
        recipe, joined = self.recipe, self.recipe.depth - 1 - self.local_layers
        gathers = not self.ops.is_kernel("aggregate")  # the readable ops make arrays of E × d
        vectors = gathers * (3 + (joined if self.n_edge_features else 0)) * recipe.hidden
        each = 4 * (24 + recipe.heads * (joined + 4) + 2 * self.n_edge_features + vectors)
        if joined and (pairs := count_pairs(graph)) * each > MOST_BYTES:
            largest = int(np.bincount(graph.parts).max())
            smaller = ", or a smaller batch_size" if largest**2 * each <= MOST_BYTES else ""
            raise InputError(
                f"reach={recipe.reach} would join {pairs:,} pairs of nodes at once (the largest "
                f"graph has {largest:,} nodes), and the limit is {MOST_BYTES // each:,} for this "
                f"network. Use reach=edges{smaller}"
            )

    def evaluation_load(self, sizes: Array) -> Array:
        """A node's memory is about that of 64 pairs."""
        return sizes if self.recipe.reach == "edges" else sizes + np.square(sizes) // 64

    @property
    def rounds(self) -> int | None:
        """No sample of the edges holds what a layer on the complete graph needs."""
        return super().rounds if self.recipe.reach == "edges" else None

    @property
    def works_on_blocks(self) -> bool:  # type: ignore[override]
        """Likewise."""
        return super().works_on_blocks and self.recipe.reach == "edges"

    def used_settings(self) -> set[str]:
        """Those of `NGATPlus`, and the heads and the reach if there is a layer of attention."""
        return super().used_settings() | ({"heads", "reach"} if self.recipe.depth > 1 else set())

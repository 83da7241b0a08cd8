"""Two attentions as a student writes them, on public ops alone. `speed.py` times the first.

They train like any other model: python -m ngat_np.train cora --model benchmarks/own_models.py:Dot
"""

from types import SimpleNamespace

import numpy as np

import ngat_np as ng


class Dot(ng.NGAT):
    """score = (z_i Q) · (z_j K) / √d."""

    def initial_params(self, rng):
        return super().initial_params(rng) | self.square_weights(["q", "k"], rng)

    def propagate(self, graph, z):
        ops, c = self.ops, SimpleNamespace(scale=z.shape[1] ** -0.5)
        q, c.query = ops.linear(z, self.params["q"])
        k, c.key = ops.linear(z, self.params["k"])
        scores, c.dot = ops.edge_dot(graph, q, k)
        c.weights, c.share = ops.edge_softmax(graph, c.scale * scores)
        out, c.mix = ops.aggregate(graph, c.weights, z)
        return out, c

    def propagate_backward(self, d_out, c):
        ops, grads = self.ops, {}
        d_weights, d_z = ops.aggregate_backward(d_out, c.mix)
        d_scores = c.scale * ops.edge_softmax_backward(d_weights, c.share)
        d_q, d_k = ops.edge_dot_backward(d_scores, c.dot)
        d_z_query, grads["q"] = ops.linear_backward(d_q, c.query)
        d_z_key, grads["k"] = ops.linear_backward(d_k, c.key)
        return d_z + d_z_query + d_z_key, grads


class V2(ng.NGAT):
    """GATv2's score = a · LeakyReLU(z_i Q + z_j K), which needs a vector for each edge."""

    def initial_params(self, rng):
        a = rng.normal(0, self.recipe.hidden**-0.5, (self.recipe.hidden, 1))
        return super().initial_params(rng) | self.square_weights(["q", "k"], rng) | {"a": a}

    def propagate(self, graph, z):
        ops, c = self.ops, SimpleNamespace()
        q, c.query = ops.linear(z, self.params["q"])
        k, c.key = ops.linear(z, self.params["k"])
        sums, c.add = ops.edge_add(graph, q, k)  # (E, d)
        bent, c.bend = ops.leaky_relu(sums)
        scores, c.score = ops.linear(bent, self.params["a"])
        c.weights, c.share = ops.edge_softmax(graph, scores[:, 0])
        out, c.mix = ops.aggregate(graph, c.weights, z)
        return out, c

    def propagate_backward(self, d_out, c):
        ops, grads = self.ops, {}
        d_weights, d_z = ops.aggregate_backward(d_out, c.mix)
        d_scores = ops.edge_softmax_backward(d_weights, c.share)
        d_bent, grads["a"] = ops.linear_backward(d_scores[:, np.newaxis], c.score)
        d_q, d_k = ops.edge_add_backward(ops.leaky_relu_backward(d_bent, c.bend), c.add)
        d_z_query, grads["q"] = ops.linear_backward(d_q, c.query)
        d_z_key, grads["k"] = ops.linear_backward(d_k, c.key)
        return d_z + d_z_query + d_z_key, grads

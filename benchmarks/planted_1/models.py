"""Eight right models, in the styles of different students' term projects. They are model-written.

`mistakes.py` lists what to plant in them, and `benchmarks/check_model.py` plants it.
"""

from collections import namedtuple
from types import SimpleNamespace

import numpy as np

import ngat_np as ng
from ngat_np.ops.softmax import softmax, softmax_backward


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def xavier(rng, n_in, n_out):
    return rng.normal(0, np.sqrt(2 / (n_in + n_out)), (n_in, n_out))


class Transformer(ng.NGAT):
    """Scaled dot-product attention in two heads, on the edge ops, with a namespace as cache."""

    n_heads = 2

    def initial_params(self, rng):
        d = self.recipe.hidden
        return super().initial_params(rng) | {"wq": xavier(rng, d, d), "wk": xavier(rng, d, d)}

    def propagate(self, graph, z):
        ops, c = self.ops, SimpleNamespace(z=z)
        shape = (len(z), self.n_heads, -1)
        q = (z @ self.params["wq"]).reshape(shape)
        k = (z @ self.params["wk"]).reshape(shape)
        c.scale = q.shape[-1] ** -0.5
        scores, c.dot = ops.edge_dot(graph, q, k)
        c.weights, c.soft = ops.edge_softmax(graph, scores * c.scale)
        out, c.agg = ops.aggregate(graph, c.weights, z.reshape(shape))
        return out.reshape(len(out), -1), c

    def propagate_backward(self, d_out, c):
        ops, n = self.ops, len(d_out)
        d_weights, d_v = ops.aggregate_backward(d_out.reshape(n, self.n_heads, -1), c.agg)
        d_scores = ops.edge_softmax_backward(d_weights, c.soft)
        d_q, d_k = ops.edge_dot_backward(d_scores * c.scale, c.dot)
        d_q, d_k = d_q.reshape(n, -1), d_k.reshape(n, -1)
        d_z = d_v.reshape(n, -1)
        d_z = d_z + d_q @ self.params["wq"].T
        d_z = d_z + d_k @ self.params["wk"].T
        return d_z, {"wq": c.z.T @ d_q, "wk": c.z.T @ d_k}


class HeatKernel(ng.NGAT):
    """Scores -τ |z_i - z_j|² with a learned log τ, in plain NumPy, with a tuple as cache."""

    def initial_params(self, rng):
        params = super().initial_params(rng)
        params["log_tau"] = np.array([-0.5])
        return params

    def propagate(self, graph, z):
        src, dst = graph.sources, graph.targets
        tau = np.exp(self.params["log_tau"])
        diff = z[dst] - z[src]
        dist = (diff**2).sum(axis=1)
        e = np.exp(-tau * dist)
        alpha = e / graph.sum_by_target(e)[dst]
        out = graph.sum_by_target(alpha[:, None] * z[src])
        return out, (graph, z, diff, dist, alpha, tau)

    def propagate_backward(self, dout, cache):
        graph, z, diff, dist, alpha, tau = cache
        src, dst = graph.sources, graph.targets
        dz = np.zeros_like(z)
        # the messages
        np.add.at(dz, src, alpha[:, None] * dout[dst])
        dalpha = (dout[dst] * z[src]).sum(axis=1)
        # the softmax
        mean = graph.sum_by_target(alpha * dalpha)
        ds = alpha * (dalpha - mean[dst])
        # the scores
        ddist = -tau * ds
        dlog_tau = -tau * np.sum(ds * dist)
        ddiff = 2 * diff * ddist[:, None]
        np.add.at(dz, dst, ddiff)
        np.add.at(dz, src, -ddiff)
        return dz, {"log_tau": dlog_tau}


class Highway(ng.NGAT):
    """A whole layer, whose gate chooses between the news and the old state. A dict as cache."""

    works_on_blocks = True

    def initial_params(self, rng):
        d = self.recipe.hidden
        return {**super().initial_params(rng), "wg": xavier(rng, d, d), "bg": np.zeros(d)}

    def layer(self, graph, h, w, rate, rng):
        cache = {"h": h, "w": w}
        mixed, cache["att"] = self.ops.node_attention(graph, h @ w)
        news = np.tanh(mixed)
        old = h[: graph.n_nodes]
        gate = sigmoid(old @ self.params["wg"] + self.params["bg"])
        out, cache["drop"] = self.ops.dropout(gate * news + (1 - gate) * old, rate, rng)
        cache.update(mixed=mixed, news=news, old=old, gate=gate)
        return out, cache

    def layer_backward(self, grad, cache):
        gate, news, old = cache["gate"], cache["news"], cache["old"]
        grad = self.ops.dropout_backward(grad, cache["drop"])
        grad_gate = grad * (news - old)
        grad_pre = grad_gate * gate * (1 - gate)
        grad_mixed = grad * gate * (1 - cache["news"] ** 2)
        grad_z = self.ops.node_attention_backward(grad_mixed, cache["att"])
        grad_h = grad_z @ cache["w"].T
        grad_h[: len(old)] += grad * (1 - gate)
        grad_h[: len(old)] += grad_pre @ self.params["wg"].T
        grad_w = cache["h"].T @ grad_z
        extra = {"wg": old.T @ grad_pre, "bg": grad_pre.sum(axis=0)}
        return grad_h, grad_w, extra


class SwishJump(ng.NGAT):
    """Another activation, and a readout that mixes the layers in learned shares."""

    beta = 1.5

    def initial_params(self, rng):
        p = {k: v for k, v in super().initial_params(rng).items() if k.startswith("w")}
        p["mix"] = rng.normal(0, 0.3, self.recipe.depth)
        p["out"] = xavier(rng, self.recipe.hidden, self.n_classes)
        p["bias"] = np.zeros(self.n_classes)
        return p

    def activate(self, x):
        s = sigmoid(self.beta * x)
        return x * s, (x, s)

    def activate_backward(self, d_out, cache):
        x, s = cache
        return d_out * (s + self.beta * x * s * (1 - s))

    def readout(self, states, rows, rng):
        stack = np.stack([state[rows] for state in states])
        shares = softmax(self.params["mix"])
        embedding = np.einsum("k,knd->nd", shares, stack)
        logits = embedding @ self.params["out"] + self.params["bias"]
        return logits, SimpleNamespace(stack=stack, shares=shares, embedding=embedding)

    def readout_backward(self, d_logits, cache):
        grads = {}
        grads["out"] = cache.embedding.T @ d_logits
        grads["bias"] = d_logits.sum(0)
        d_embedding = d_logits @ self.params["out"].T
        d_shares = np.einsum("nd,knd->k", d_embedding, cache.stack)
        grads["mix"] = softmax_backward(d_shares, cache.shares)
        d_states = [share * d_embedding for share in cache.shares]
        return d_states, grads


class Teleport(ng.Model):
    """APPNP from nothing: a perceptron, and then personalised PageRank with a sparse matrix."""

    alpha = 0.2
    steps = 3

    def initial_params(self, rng):
        d = self.recipe.hidden
        return {
            "W1": xavier(rng, self.n_features, d),
            "b1": np.full(d, 0.05),
            "W2": xavier(rng, d, self.n_classes),
        }

    def forward(self, inputs, rows, rng=None):
        g, X = inputs.graph, inputs.features
        A = g.matrix(1 / g.degrees[g.targets])
        pre = X @ self.params["W1"] + self.params["b1"]
        H = np.maximum(pre, 0)
        mask = np.ones_like(H)
        if rng is not None:
            mask = (rng.random(H.shape) < 0.8) / 0.8
        Hd = H * mask
        Z0 = Hd @ self.params["W2"]
        Z = Z0
        for _ in range(self.steps):
            Z = (1 - self.alpha) * (A @ Z) + self.alpha * Z0
        return Z[rows], (X, A, pre, H, mask, Hd, rows)

    def backward(self, d_logits, cache):
        X, A, pre, H, mask, Hd, rows = cache
        dZ = np.zeros((X.shape[0], self.n_classes))
        dZ[rows] = d_logits
        dZ0 = np.zeros_like(dZ)
        for _ in range(self.steps):
            dZ0 += self.alpha * dZ
            dZ = (1 - self.alpha) * (A.T @ dZ)
        dZ0 += dZ
        dW2 = Hd.T @ dZ0
        dH = (dZ0 @ self.params["W2"].T) * mask
        dpre = dH * (pre > 0)
        return {"W1": X.T @ dpre, "b1": dpre.sum(axis=0), "W2": dW2}


ScoreCache = namedtuple("ScoreCache", "z left right add act hidden")


class SecondGAT(ng.NGAT):
    """GATv2 with a residual path, split into pairs of methods of its own."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        own = {"left": xavier(rng, d, d), "right": xavier(rng, d, d), "a": rng.normal(0, 0.5, d)}
        return super().initial_params(rng) | own

    def score(self, graph, z):
        t, left = self.ops.linear(z, self.params["left"])
        s, right = self.ops.linear(z, self.params["right"])
        both, add = self.ops.edge_add(graph, t, s)
        hidden, act = self.ops.leaky_relu(both)
        return hidden @ self.params["a"], ScoreCache(z, left, right, add, act, hidden)

    def score_backward(self, d_scores, cache):
        d_a = cache.hidden.T @ d_scores
        d_hidden = np.outer(d_scores, self.params["a"])
        d_both = self.ops.leaky_relu_backward(d_hidden, cache.act)
        d_t, d_s = self.ops.edge_add_backward(d_both, cache.add)
        d_z1, d_left = self.ops.linear_backward(d_t, cache.left)
        d_z2, d_right = self.ops.linear_backward(d_s, cache.right)
        return d_z1 + d_z2, {"a": d_a, "left": d_left, "right": d_right}

    def mix(self, graph, scores, z):
        weights, soft = self.ops.edge_softmax(graph, scores)
        out, agg = self.ops.aggregate(graph, weights, z)
        return 0.5 * (out + z), (soft, agg)

    def mix_backward(self, d_out, cache):
        soft, agg = cache
        d_half = 0.5 * d_out
        d_weights, d_z = self.ops.aggregate_backward(d_half, agg)
        d_scores = self.ops.edge_softmax_backward(d_weights, soft)
        return d_scores, d_z + d_half

    def propagate(self, graph, z):
        scores, score_cache = self.score(graph, z)
        out, mix_cache = self.mix(graph, scores, z)
        return out, (score_cache, mix_cache)

    def propagate_backward(self, d_out, cache):
        d_scores, d_values = self.mix_backward(d_out, cache[1])
        d_z, grads = self.score_backward(d_scores, cache[0])
        return d_z + d_values, grads


def standardise(x):
    centred = x - x.mean(axis=1, keepdims=True)
    std = np.sqrt((centred**2).mean(axis=1, keepdims=True) + 0.01)
    return centred / std, std


def standardise_grad(g, y, std):
    g_mean = g.mean(axis=1, keepdims=True)
    along = (g * y).mean(axis=1, keepdims=True)
    return (g - g_mean - y * along) / std


def neighbour_mean(graph, h):
    return graph.sum_by_target(h[graph.sources]) / graph.degrees[:, None]


def neighbour_mean_grad(graph, g):
    per_node = g / graph.degrees[:, None]
    return graph.sum_by_source(per_node[graph.targets])


class NormedSage(ng.Model):
    """GraphSAGE from nothing, with concatenation and layer normalisation in helper functions."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        params = {"embed": xavier(rng, self.n_features, d), "head": xavier(rng, d, self.n_classes)}
        for i in range(2):
            params[f"sage{i}"] = xavier(rng, 2 * d, d)
        return params

    def forward(self, inputs, rows, rng=None):
        h = inputs.features @ self.params["embed"]
        tape = []
        for i in range(2):
            joined = np.concatenate([h, neighbour_mean(inputs.graph, h)], axis=1)
            y, std = standardise(joined @ self.params[f"sage{i}"])
            h = np.tanh(y)
            tape.append({"joined": joined, "y": y, "std": std, "h": h})
        return h[rows] @ self.params["head"], {"inputs": inputs, "rows": rows, "tape": tape}

    def backward(self, d_logits, cache):
        d, tape, graph = self.recipe.hidden, cache["tape"], cache["inputs"].graph
        last = tape[-1]["h"]
        grads = {"head": last[cache["rows"]].T @ d_logits}
        g = np.zeros_like(last)
        g[cache["rows"]] = d_logits @ self.params["head"].T
        for i in reversed(range(2)):
            step = tape[i]
            g = g * (1 - step["h"] ** 2)
            g = standardise_grad(g, step["y"], step["std"])
            grads[f"sage{i}"] = step["joined"].T @ g
            g_joined = g @ self.params[f"sage{i}"].T
            g = g_joined[:, :d] + neighbour_mean_grad(graph, g_joined[:, d:])
        grads["embed"] = cache["inputs"].features.T @ g
        return grads


class EdgeGates(ng.Model):
    """From nothing: a sigmoid gate on each edge, and one round with shared weights run twice."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        return {
            "w_in": xavier(rng, self.n_features, d),
            "w": xavier(rng, d, d),
            "u": rng.normal(0, 0.5, d),
            "v": rng.normal(0, 0.5, d),
            "w_out": xavier(rng, d, self.n_classes),
        }

    def hop(self, graph, h):
        p = self.params
        logit, add = self.ops.edge_add(graph, h @ p["u"], h @ p["v"])
        gate = sigmoid(logit)
        strength = 1.0 if graph.weights is None else graph.weights
        total, agg = self.ops.aggregate(graph, gate * strength, h @ p["w"])
        root = np.sqrt(graph.degrees)[:, None]
        new, act = self.ops.elu(total / root)
        saved = SimpleNamespace(h=h, add=add, gate=gate, strength=strength)
        saved.agg, saved.root, saved.act = agg, root, act
        return h + new, saved

    def hop_backward(self, d_out, saved):
        p = self.params
        d_total = self.ops.elu_backward(d_out, saved.act) / saved.root
        d_edge, d_message = self.ops.aggregate_backward(d_total, saved.agg)
        d_gate = d_edge * saved.strength
        d_logit = d_gate * saved.gate * (1 - saved.gate)
        d_to, d_from = self.ops.edge_add_backward(d_logit, saved.add)
        d_h = d_out + d_message @ p["w"].T
        d_h += np.outer(d_to, p["u"]) + np.outer(d_from, p["v"])
        return d_h, {
            "w": saved.h.T @ d_message,
            "u": saved.h.T @ d_to,
            "v": saved.h.T @ d_from,
        }

    def forward(self, inputs, rows, rng=None):
        h, first = self.ops.embed(inputs.features, self.params["w_in"])
        hops = []
        for _ in range(2):
            h, saved = self.hop(inputs.graph, h)
            hops.append(saved)
        logits, last = self.ops.linear(h, self.params["w_out"])
        return logits[rows], (first, hops, last, rows, logits.shape)

    def backward(self, d_logits, cache):
        first, hops, last, rows, shape = cache
        d_all = np.zeros(shape, d_logits.dtype)
        d_all[rows] = d_logits
        grads = {name: np.zeros_like(value) for name, value in self.params.items()}
        d_h, grads["w_out"] = self.ops.linear_backward(d_all, last)
        for saved in reversed(hops):
            d_h, shared = self.hop_backward(d_h, saved)
            for name in shared:
                grads[name] += shared[name]
        grads["w_in"] = self.ops.embed_backward(d_h, first)
        return grads

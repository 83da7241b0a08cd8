"""Seven right models, model-written in the styles of different students' term projects."""

from collections import namedtuple
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

import ngat_np as ng


class QueryKey(ng.NGAT):
    """Scaled dot-product attention, with a learned share of the node's own vector."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        return super().initial_params(rng) | {
            "wq": rng.normal(0, d**-0.5, (d, d)),
            "wk": rng.normal(0, d**-0.5, (d, d)),
            "skip": np.array([0.5]),
        }

    def propagate(self, graph, z):
        ops, c = self.ops, SimpleNamespace(z=z)
        q, c.query = ops.linear(z, self.params["wq"])
        k, c.key = ops.linear(z, self.params["wk"])
        dots, c.dot = ops.edge_dot(graph, q, k)
        c.scale = z.shape[1] ** -0.5
        c.weights, c.softmax = ops.edge_softmax(graph, dots * c.scale)
        mixed, c.mix = ops.aggregate(graph, c.weights, z)
        return mixed + self.params["skip"] * z, c

    def propagate_backward(self, d_out, c):
        ops = self.ops
        d_skip = np.array([np.sum(d_out * c.z)])
        d_weights, d_z_value = ops.aggregate_backward(d_out, c.mix)
        d_scores = ops.edge_softmax_backward(d_weights, c.softmax)
        d_q, d_k = ops.edge_dot_backward(d_scores * c.scale, c.dot)
        d_z_key, d_wk = ops.linear_backward(d_k, c.key)
        d_z_query, d_wq = ops.linear_backward(d_q, c.query)
        d_z = d_z_value + d_z_query + d_z_key
        d_z += self.params["skip"] * d_out
        return d_z, {"wq": d_wq, "wk": d_wk, "skip": d_skip}


class HeatKernel(ng.NGAT):
    """Near neighbours count more: exp(-gamma * squared distance), normalised. Plain NumPy."""

    def initial_params(self, rng):
        params = super().initial_params(rng)
        params["log_gamma"] = np.array([-0.5])
        return params

    def propagate(self, graph, z):
        src, dst = graph.sources, graph.targets
        gamma = np.exp(self.params["log_gamma"])
        diff = z[dst] - z[src]
        dist = (diff**2).sum(axis=1)
        e = np.exp(-gamma * dist)  # the self-loop gives 1, so the sum is never 0
        alpha = e / graph.sum_by_target(e)[dst]
        out = graph.sum_by_target(alpha[:, None] * z[src])
        return out, (graph, z, diff, dist, alpha, gamma)

    def propagate_backward(self, dout, cache):
        graph, z, diff, dist, alpha, gamma = cache
        src, dst = graph.sources, graph.targets
        dz = np.zeros_like(z)
        # weighted sum
        np.add.at(dz, src, alpha[:, None] * dout[dst])
        dalpha = (dout[dst] * z[src]).sum(axis=1)
        # softmax
        mean = graph.sum_by_target(alpha * dalpha)
        ds = alpha * (dalpha - mean[dst])
        # score
        dgamma = -np.sum(ds * dist)
        ddist = -gamma * ds
        ddiff = 2 * diff * ddist[:, None]
        dz += graph.sum_by_target(ddiff)
        dz -= graph.sum_by_source(ddiff)
        return dz, {"log_gamma": dgamma * gamma}


def sigmoid(x):
    return 0.5 * (1 + np.tanh(x / 2))


class Highway(ng.NGAT):
    """A whole layer, in which a gate chooses between the neighbours and the old state."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        extra = {"gate_w": rng.normal(0, 0.4, (d, d)), "gate_b": np.zeros(d)}
        return {**super().initial_params(rng), **extra}

    def gate(self, h, message):
        both = h * message
        g = sigmoid(both @ self.params["gate_w"] + self.params["gate_b"])
        return g * message + (1 - g) * h, (h, message, both, g)

    def gate_backward(self, grad, saved):
        h, message, both, g = saved
        grad_g = grad * (message - h)
        grad_pre = grad_g * g * (1 - g)
        grads = {"gate_w": both.T @ grad_pre, "gate_b": grad_pre.sum(axis=0)}
        grad_both = grad_pre @ self.params["gate_w"].T
        grad_h = grad * (1 - g) + grad_both * message
        grad_message = grad * g + grad_both * h
        return grad_h, grad_message, grads

    def layer(self, graph, h, w, rate, rng):
        saved = {}
        dropped, saved["drop"] = self.ops.dropout(h, rate, rng)
        z, saved["linear"] = self.ops.linear(dropped, w)
        mixed, saved["attend"] = self.ops.node_attention(graph, z)
        message, saved["elu"] = self.ops.elu(mixed)
        out, saved["gate"] = self.gate(h, message)
        return out, saved

    def layer_backward(self, grad, saved):
        grad_old, grad_new, grads = self.gate_backward(grad, saved["gate"])
        grad_mixed = self.ops.elu_backward(grad_new, saved["elu"])
        grad_z = self.ops.node_attention_backward(grad_mixed, saved["attend"])
        grad_dropped, grad_w = self.ops.linear_backward(grad_z, saved["linear"])
        grad_in = self.ops.dropout_backward(grad_dropped, saved["drop"])
        return grad_in + grad_old, grad_w, grads


@dataclass
class Merged:
    picked: np.ndarray
    hidden: np.ndarray
    layer_weights: np.ndarray
    embedding: np.ndarray


class LayerVote(ng.NGAT):
    """Swish in the layers, and a small network that decides which layer each node listens to."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        params = super().initial_params(rng)
        params.pop("theta", None)
        params["proj"] = rng.normal(0, 0.7, (d, d))
        params["vote"] = rng.normal(0, 0.7, d)
        params["classifier"] = rng.normal(0, 0.5, (d, self.n_classes))
        return params

    def activate(self, x):
        s = sigmoid(x)
        return x * s, (x, s)

    def activate_backward(self, d_out, cache):
        x, s = cache
        return d_out * (s + x * s * (1 - s))

    def readout(self, states, rows, rng):
        picked = np.stack([state[rows] for state in states])  # (K, R, d)
        hidden = np.tanh(picked @ self.params["proj"])
        scores = hidden @ self.params["vote"]
        p = np.exp(scores - scores.max(axis=0))
        p /= p.sum(axis=0)
        merged = np.einsum("kr,krd->rd", p, picked)
        return merged @ self.params["classifier"], Merged(picked, hidden, p, merged)

    def readout_backward(self, d_logits, cache):
        p = cache.layer_weights
        grads = {"classifier": cache.embedding.T @ d_logits}
        d_merged = d_logits @ self.params["classifier"].T
        d_p = np.einsum("rd,krd->kr", d_merged, cache.picked)
        d_states = p[:, :, None] * d_merged
        d_scores = p * (d_p - (p * d_p).sum(axis=0, keepdims=True))
        grads["vote"] = np.einsum("kr,krd->d", d_scores, cache.hidden)
        d_hidden = d_scores[:, :, None] * self.params["vote"]
        d_pre = d_hidden * (1 - cache.hidden**2)
        grads["proj"] = np.einsum("kri,krj->ij", cache.picked, d_pre)
        d_states += d_pre @ self.params["proj"].T
        return d_states, grads


def standardise(x):
    centred = x - x.mean(axis=1, keepdims=True)
    std = np.sqrt((centred**2).mean(axis=1, keepdims=True) + 0.01)
    y = centred / std
    return y, (y, std)


def standardise_grad(dy, memo):
    y, std = memo
    along = (dy * y).mean(axis=1, keepdims=True)
    return (dy - dy.mean(axis=1, keepdims=True) - y * along) / std


def softplus(x):
    return np.logaddexp(0, x)


def softplus_grad(dy, x):
    return dy * sigmoid(x)


Tape = namedtuple("Tape", "graph z y memo corr pre raw total weights out")


class Correlation(ng.NGAT):
    """Weights in proportion to the softplus of a correlation, with no softmax."""

    def initial_params(self, rng):
        return super().initial_params(rng) | {"tau": np.array([0.8])}

    def propagate(self, graph, z):
        y, memo = standardise(z)
        corr = (y[graph.targets] * y[graph.sources]).mean(axis=1)
        pre = corr / self.params["tau"]
        raw = softplus(pre)
        total = graph.sum_by_target(raw)[graph.targets]
        weights = raw / total
        out = graph.matrix(weights) @ z
        return out, Tape(graph, z, y, memo, corr, pre, raw, total, weights, out)

    def propagate_backward(self, d_out, t):
        g, tau = t.graph, self.params["tau"]
        d_z = g.matrix(t.weights).T @ d_out
        d_weights = np.sum(d_out[g.targets] * t.z[g.sources], axis=1)
        pull = g.sum_by_target(d_weights * t.raw)[g.targets]
        d_raw = d_weights / t.total - pull / t.total**2
        d_pre = softplus_grad(d_raw, t.pre)
        d_tau = -np.sum(d_pre * t.corr) / tau**2
        d_corr = d_pre / tau
        spread = g.matrix(d_corr / t.z.shape[1])
        d_y = spread @ t.y + spread.T @ t.y
        return d_z + standardise_grad(d_y, t.memo), {"tau": d_tau}


class TwoHeads(ng.Model):
    """From nothing: one round of additive attention in two heads, with dropout on the edges."""

    HEADS = 2

    def initial_params(self, rng):
        m, d = self.HEADS, self.recipe.hidden
        return {
            "W": rng.normal(0, 0.4, (self.n_features, m * d)),
            "a": rng.normal(0, 0.5, (m, d)),
            "V": rng.normal(0, 0.5, (d, self.n_classes)),
            "b": np.zeros(self.n_classes),
        }

    def forward(self, inputs, rows, rng=None):
        ops, P, G = self.ops, self.params, inputs.graph
        c = {"rows": rows}
        X, c["embed"] = ops.embed(inputs.features, P["W"])
        Z = X.reshape(len(X), self.HEADS, -1)
        c["S"], c["add"] = ops.edge_add(G, Z, -Z)
        c["L"] = np.where(c["S"] > 0, c["S"], 0.2 * c["S"])
        E = np.einsum("emd,md->em", c["L"], P["a"])
        A, c["soft"] = ops.edge_softmax(G, E)
        c["keep"] = 1.0 if rng is None else 1 - self.recipe.attention_dropout
        c["mask"] = np.ones_like(A) if rng is None else rng.random(A.shape) < c["keep"]
        M, c["agg"] = ops.aggregate(G, A * c["mask"] / c["keep"], Z)
        c["H"] = np.tanh(M.mean(axis=1))
        return c["H"][rows] @ P["V"] + P["b"], c

    def backward(self, dY, c):
        ops, P = self.ops, self.params
        dV = c["H"][c["rows"]].T @ dY
        db = dY.sum(axis=0)
        dH = np.zeros_like(c["H"])
        dH[c["rows"]] = dY @ P["V"].T
        dMean = dH * (1 - c["H"] ** 2)
        dM = np.stack([dMean] * self.HEADS, axis=1) / self.HEADS
        dA, dZ = ops.aggregate_backward(dM, c["agg"])
        dA = dA * c["mask"] / c["keep"]
        dE = ops.edge_softmax_backward(dA, c["soft"])
        da = np.einsum("em,emd->md", dE, c["L"])
        dL = dE[:, :, None] * P["a"]
        dS = dL * np.where(c["S"] > 0, 1.0, 0.2).astype(dL.dtype)
        dT, dN = ops.edge_add_backward(dS, c["add"])
        dZ = dZ + dT - dN
        dW = ops.embed_backward(dZ.reshape(len(dZ), -1), c["embed"])
        return {"W": dW, "a": da, "V": dV, "b": db}


class GatedWalk(ng.Model):
    """From nothing: a walk with restarts, in which each edge has a sigmoid gate."""

    steps = 3
    restart = 0.2

    def initial_params(self, rng):
        d = self.recipe.hidden
        return {
            "encoder": rng.normal(0, 0.5, (self.n_features, d)),
            "bilinear": rng.normal(0, 0.5, (d, d)),
            "decoder": rng.normal(0, 0.5, (d, self.n_classes)),
        }

    def edge_gates(self, graph, start):
        asked = start @ self.params["bilinear"]
        scores, dot = self.ops.edge_dot(graph, asked, start)
        gates = sigmoid(scores)
        sizes = graph.degrees[graph.targets].astype(gates.dtype)
        return gates / sizes, (start, dot, gates, sizes)

    def edge_gates_backward(self, d_weights, cache):
        start, dot, gates, sizes = cache
        d_gates = d_weights / sizes
        d_scores = d_gates * gates * (1 - gates)
        d_asked, d_start = self.ops.edge_dot_backward(d_scores, dot)
        d_bilinear = start.T @ d_asked
        return d_start + d_asked @ self.params["bilinear"].T, d_bilinear

    def forward(self, inputs, rows, rng=None):
        start, embed = self.ops.embed(inputs.features, self.params["encoder"])
        weights, gating = self.edge_gates(inputs.graph, start)
        state, hops = start, []
        for _ in range(self.steps):
            moved, hop = self.ops.aggregate(inputs.graph, weights, state)
            state = (1 - self.restart) * moved + self.restart * start
            hops.append(hop)
        return state[rows] @ self.params["decoder"], [rows, embed, gating, hops, weights, state]

    def backward(self, d_logits, cache):
        rows, embed, gating, hops, weights, state = cache
        grads = {"decoder": state[rows].T @ d_logits}
        d_state = np.zeros_like(state)
        d_state[rows] = d_logits @ self.params["decoder"].T
        d_first, d_weights = np.zeros_like(state), np.zeros_like(weights)
        for hop in reversed(hops):
            d_first += self.restart * d_state
            d_moved = (1 - self.restart) * d_state
            d_hop, d_state = self.ops.aggregate_backward(d_moved, hop)
            d_weights += d_hop
        d_first += d_state
        d_through_gates, grads["bilinear"] = self.edge_gates_backward(d_weights, gating)
        grads["encoder"] = self.ops.embed_backward(d_first + d_through_gates, embed)
        return grads

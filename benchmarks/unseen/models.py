"""Seven right models, model-written in the styles of different students' term projects."""

from collections import namedtuple
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

import ngat_np as ng
from ngat_np.ops.softmax import softmax, softmax_backward


def sigmoid(x):
    return 0.5 * (1 + np.tanh(x / 2))


class HeatKernel(ng.NGAT):
    """Near neighbours count more: score = -exp(log_gamma) * squared distance."""

    def initial_params(self, rng):
        return super().initial_params(rng) | {"log_gamma": np.array([-0.5])}

    def propagate(self, graph, z):
        c = SimpleNamespace()
        c.gamma = np.exp(self.params["log_gamma"])
        c.diff, c.add = self.ops.edge_add(graph, z, -z)
        c.dist = (c.diff**2).sum(axis=1)
        c.weights, c.soft = self.ops.edge_softmax(graph, -c.gamma * c.dist)
        out, c.agg = self.ops.aggregate(graph, c.weights, z)
        return out, c

    def propagate_backward(self, d_out, c):
        d_weights, d_z = self.ops.aggregate_backward(d_out, c.agg)
        d_scores = self.ops.edge_softmax_backward(d_weights, c.soft)
        d_gamma = -np.sum(d_scores * c.dist)
        d_dist = -c.gamma * d_scores
        d_diff = 2 * c.diff * d_dist[:, None]
        d_t, d_s = self.ops.edge_add_backward(d_diff, c.add)
        d_z = d_z + d_t - d_s
        return d_z, {"log_gamma": d_gamma * c.gamma}


class TinyTransformer(ng.NGAT):
    """Queries and keys in plain NumPy, and a skip connection."""

    def initial_params(self, rng):
        params = super().initial_params(rng)
        d = self.recipe.hidden
        params["Wq"] = rng.normal(0, d**-0.5, (d, d))
        params["Wk"] = rng.normal(0, d**-0.5, (d, d))
        return params

    def propagate(self, graph, z):
        src, dst = graph.sources, graph.targets
        Q = z @ self.params["Wq"]
        K = z @ self.params["Wk"]
        s = (Q[dst] * K[src]).sum(1) / np.sqrt(z.shape[1])
        e = np.exp(s - graph.max_by_target(s)[dst])
        A = e / graph.sum_by_target(e)[dst]
        out = z + graph.sum_by_target(A[:, None] * z[src])
        return out, (graph, z, Q, K, A)

    def propagate_backward(self, dout, cache):
        graph, z, Q, K, A = cache
        src, dst = graph.sources, graph.targets
        Wq, Wk = self.params["Wq"], self.params["Wk"]
        dz = dout.copy()
        np.add.at(dz, src, A[:, None] * dout[dst])
        dA = (dout[dst] * z[src]).sum(1)
        # softmax
        ds = A * (dA - graph.sum_by_target(A * dA)[dst])
        ds = ds / np.sqrt(z.shape[1])
        dQ = graph.sum_by_target(ds[:, None] * K[src])
        dK = graph.sum_by_source(ds[:, None] * Q[dst])
        dz += dQ @ Wq.T
        dz += dK @ Wk.T
        return dz, {"Wq": z.T @ dQ, "Wk": z.T @ dK}


class Highway(ng.NGAT):
    """Each node decides with a gate how much to take from its neighbours."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        gate = {"w_gate": rng.normal(0, 0.4, (d, d)), "b_gate": np.zeros(d)}
        return super().initial_params(rng) | gate

    def gate(self, h):
        g = sigmoid(h @ self.params["w_gate"] + self.params["b_gate"])
        return g, (h, g)

    def gate_backward(self, d_g, cache):
        h, g = cache
        d_pre = d_g * g * (1 - g)
        grads = {"w_gate": h.T @ d_pre, "b_gate": d_pre.sum(axis=0)}
        return d_pre @ self.params["w_gate"].T, grads

    def layer(self, graph, h, w, rate, rng):
        saved = {"h": h}
        x, saved["drop"] = self.ops.dropout(h, rate, rng)
        z, saved["linear"] = self.ops.linear(x, w)
        m, saved["attention"] = self.ops.node_attention(graph, z)
        saved["new"] = np.tanh(m)
        saved["g"], saved["gate"] = self.gate(h)
        return saved["g"] * saved["new"] + (1 - saved["g"]) * h, saved

    def layer_backward(self, d_out, saved):
        h, g, new = saved["h"], saved["g"], saved["new"]
        d_g = d_out * (new - h)
        d_h_gate, grads = self.gate_backward(d_g, saved["gate"])
        d_new = d_out * g
        d_m = d_new * (1 - new**2)
        d_z = self.ops.node_attention_backward(d_m, saved["attention"])
        d_x, d_w = self.ops.linear_backward(d_z, saved["linear"])
        d_h = self.ops.dropout_backward(d_x, saved["drop"])
        d_h = d_h + d_out * (1 - g) + d_h_gate
        return d_h, d_w, grads


@dataclass
class HeadsCache:
    heads: np.ndarray
    pre: np.ndarray
    hidden: np.ndarray
    weights: np.ndarray
    add: object
    share: object
    mix: object


class TwoHeadSwish(ng.NGAT):
    """The mean of two heads in the manner of GATv2, with swish between the layers."""

    slope = 0.1

    def initial_params(self, rng):
        shape = (2, self.recipe.hidden)
        mine = {"a": rng.normal(0, 0.5, shape), "stretch": rng.normal(1, 0.3, shape)}
        return super().initial_params(rng) | mine

    def activate(self, x):
        return x * sigmoid(x), x

    def activate_backward(self, grad, x):
        sig = sigmoid(x)
        return grad * (sig + x * sig * (1 - sig))

    def propagate(self, graph, z):
        heads = np.stack([z, z], axis=1)
        pre, add = self.ops.edge_add(graph, heads, heads * self.params["stretch"])
        hidden = np.where(pre > 0, pre, self.slope * pre)
        scores = np.einsum("emd,md->em", hidden, self.params["a"])
        weights, share = self.ops.edge_softmax(graph, scores)
        mixed, mix = self.ops.aggregate(graph, weights, heads)
        return mixed.mean(axis=1), HeadsCache(heads, pre, hidden, weights, add, share, mix)

    def propagate_backward(self, grad, cache):
        grad_mixed = np.stack([grad, grad], axis=1) / 2
        grad_weights, grad_heads = self.ops.aggregate_backward(grad_mixed, cache.mix)
        grad_scores = self.ops.edge_softmax_backward(grad_weights, cache.share)
        grad_a = np.einsum("em,emd->md", grad_scores, cache.hidden)
        grad_hidden = grad_scores[:, :, None] * self.params["a"]
        grad_pre = grad_hidden * np.where(cache.pre > 0, 1.0, self.slope)
        grad_target, grad_source = self.ops.edge_add_backward(grad_pre, cache.add)
        grad_stretch = (grad_source * cache.heads).sum(axis=0)
        grad_heads = grad_heads + grad_target + grad_source * self.params["stretch"]
        return grad_heads.sum(axis=1), {"a": grad_a, "stretch": grad_stretch}


def rms_norm(x):
    rms = np.sqrt((x**2).mean(axis=1, keepdims=True) + 1e-2)
    return x / rms, (x / rms, rms)


def rms_norm_grad(dy, saved):
    y, rms = saved
    along = (dy * y).mean(axis=1, keepdims=True)
    return (dy - y * along) / rms


def weighted_mean(graph, votes, values):
    total = graph.sum_by_target(votes)
    share = votes / total[graph.targets]
    return graph.matrix(share) @ values, (graph, share, total, values)


def weighted_mean_grad(dy, saved):
    graph, share, total, values = saved
    dvalues = graph.matrix(share).T @ dy
    dshare = np.sum(dy[graph.targets] * values[graph.sources], axis=1)
    dtotal = -graph.sum_by_target(dshare * share) / total
    dvotes = dshare / total[graph.targets] + dtotal[graph.targets]
    return dvotes, dvalues


Tape = namedtuple("Tape", "x norm raw dot mean")


class SoftplusVotes(ng.NGAT):
    """No softmax: each edge has softplus(similarity / tau) votes."""

    def initial_params(self, rng):
        return {**super().initial_params(rng), "tau": np.array([2.0])}

    def propagate(self, graph, z):
        x, norm = rms_norm(z)
        raw, dot = self.ops.edge_dot(graph, x, x)
        votes = np.logaddexp(0, raw / self.params["tau"])
        out, mean = weighted_mean(graph, votes, z)
        return out, Tape(x, norm, raw, dot, mean)

    def propagate_backward(self, dy, tape):
        tau = self.params["tau"]
        dvotes, dz = weighted_mean_grad(dy, tape.mean)
        dscaled = dvotes * sigmoid(tape.raw / tau)
        dtau = -np.sum(dscaled * tape.raw) / tau**2
        dq, dk = self.ops.edge_dot_backward(dscaled / tau, tape.dot)
        dz = dz + rms_norm_grad(dq + dk, tape.norm)
        return dz, {"tau": dtau}


class SignedWalk(ng.Model):
    """A random walk with restarts, whose edges may have negative weights."""

    steps = 3
    restart = 0.2
    keep = 0.7

    def initial_params(self, rng):
        d = self.recipe.hidden
        return {
            "W1": rng.normal(0, 0.4, (self.n_features, d)),
            "b1": np.zeros(d),
            "left": rng.normal(0, 0.5, d),
            "right": rng.normal(0, 0.5, d),
            "W2": rng.normal(0, 0.4, (d, self.n_classes)),
            "b2": np.zeros(self.n_classes),
        }

    def forward(self, inputs, rows, rng=None):
        p, g, X = self.params, inputs.graph, inputs.features
        act = np.tanh(X @ p["W1"] + p["b1"])
        mask = np.ones_like(act)
        if rng is not None:
            mask = (rng.random(act.shape) < self.keep).astype(act.dtype)
        h0 = act * mask / (1 if rng is None else self.keep)
        h, history = h0, []
        for _ in range(self.steps):
            sign = np.tanh((h @ p["left"])[g.targets] + (h @ p["right"])[g.sources])
            coef = sign / g.degrees[g.targets].astype(h.dtype)
            history.append((h, sign, coef))
            h = self.restart * h0 + g.sum_by_target(coef[:, None] * h[g.sources])
        return h[rows] @ p["W2"] + p["b2"], (g, X, rows, act, mask, rng is not None, history, h)

    def backward(self, dlogits, cache):
        g, X, rows, act, mask, training, history, last = cache
        p = self.params
        grads = {name: np.zeros_like(value) for name, value in p.items()}
        grads["W2"] = last[rows].T @ dlogits
        grads["b2"] = dlogits.sum(0)
        dh = np.zeros_like(last)
        dh[rows] = dlogits @ p["W2"].T
        dh0 = np.zeros_like(last)
        for h, sign, coef in reversed(history):
            dh0 += self.restart * dh
            dcoef = (dh[g.targets] * h[g.sources]).sum(1)
            dscore = dcoef / g.degrees[g.targets] * (1 - sign**2)
            dl = g.sum_by_target(dscore)
            dr = g.sum_by_source(dscore)
            grads["left"] += h.T @ dl
            grads["right"] += h.T @ dr
            dh = g.sum_by_source(coef[:, None] * dh[g.targets])
            dh += np.outer(dl, p["left"]) + np.outer(dr, p["right"])
        dh0 += dh
        dact = dh0 * mask / (self.keep if training else 1)
        dpre = dact * (1 - act**2)
        grads["W1"] = X.T @ dpre
        grads["b1"] = dpre.sum(0)
        return grads


class HopChooser(ng.Model):
    """Each node attends over its own features smoothed zero, one and two times."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        return {
            "embed": rng.normal(0, 0.4, (self.n_features, d)),
            "query": rng.normal(0, 0.7, d),
            "out": rng.normal(0, 0.4, (d, self.n_classes)),
        }

    def spread(self, graph, x):
        one, first = self.ops.convolve(graph, x, power=1)
        two, second = self.ops.convolve(graph, one, power=1)
        return np.stack([x, one, two]), (first, second)

    def spread_backward(self, d_hops, cache):
        first, second = cache
        d_one = d_hops[1] + self.ops.convolve_backward(d_hops[2], second)
        return d_hops[0] + self.ops.convolve_backward(d_one, first)

    def choose(self, hops):
        alpha = softmax(hops @ self.params["query"], 0)
        return np.einsum("kn,knd->nd", alpha, hops), (hops, alpha)

    def choose_backward(self, d_chosen, cache):
        hops, alpha = cache
        d_alpha = np.einsum("nd,knd->kn", d_chosen, hops)
        d_score = softmax_backward(d_alpha, alpha, 0)
        d_hops = alpha[:, :, None] * d_chosen
        d_hops += d_score[:, :, None] * self.params["query"]
        return d_hops, np.einsum("kn,knd->d", d_score, hops)

    def forward(self, inputs, rows, rng=None):
        cache = SimpleNamespace(rows=rows)
        z, cache.embed = self.ops.embed(inputs.features, self.params["embed"])
        x, cache.elu = self.ops.elu(z)
        hops, cache.spread = self.spread(inputs.graph, x)
        cache.embedding, cache.choose = self.choose(hops)
        logits, cache.linear = self.ops.linear(cache.embedding[rows], self.params["out"])
        return logits, cache

    def backward(self, d_logits, cache):
        d_rows, d_out = self.ops.linear_backward(d_logits, cache.linear)
        d_chosen = np.zeros_like(cache.embedding)
        d_chosen[cache.rows] = d_rows
        d_hops, d_query = self.choose_backward(d_chosen, cache.choose)
        d_x = self.spread_backward(d_hops, cache.spread)
        d_z = self.ops.elu_backward(d_x, cache.elu)
        d_embed = self.ops.embed_backward(d_z, cache.embed)
        return {"embed": d_embed, "query": d_query, "out": d_out}

"""Seven right models, model-written in the styles of different students' term projects."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

import ngat_np as ng


class HeatKernel(ng.NGAT):
    """Near neighbours count more: score = -gamma * squared distance, with gamma learned."""

    def initial_params(self, rng):
        return super().initial_params(rng) | {"log_gamma": np.array([-0.5])}

    def propagate(self, graph, z):
        ops, c = self.ops, SimpleNamespace()
        c.gamma = np.exp(self.params["log_gamma"])
        c.diff, c.add = ops.edge_add(graph, z, -z)
        c.dist = (c.diff**2).sum(axis=1)
        c.weights, c.soft = ops.edge_softmax(graph, -c.gamma * c.dist)
        out, c.agg = ops.aggregate(graph, c.weights, z)
        return out, c

    def propagate_backward(self, d_out, c):
        ops = self.ops
        d_weights, d_z = ops.aggregate_backward(d_out, c.agg)
        d_scores = ops.edge_softmax_backward(d_weights, c.soft)
        d_gamma = -np.sum(d_scores * c.dist)
        d_dist = -c.gamma * d_scores
        d_diff = 2 * c.diff * d_dist[:, None]
        d_target, d_source = ops.edge_add_backward(d_diff, c.add)
        d_z = d_z + d_target - d_source
        return d_z, {"log_gamma": d_gamma * c.gamma}


def sigmoid(x):
    return 0.5 * (1 + np.tanh(x / 2))


class Highway(ng.NGAT):
    """Each node has a gate that chooses between its neighbours' message and its old state."""

    def initial_params(self, rng):
        params = super().initial_params(rng)
        d = self.recipe.hidden
        params["gate_w"] = rng.normal(0, d**-0.5, (d, d))
        params["gate_b"] = np.zeros(d)
        return params

    def gate(self, h):
        g = sigmoid(h @ self.params["gate_w"] + self.params["gate_b"])
        return g, (h, g)

    def gate_backward(self, d_g, cache):
        h, g = cache
        d_pre = d_g * g * (1 - g)
        grads = {"gate_w": h.T @ d_pre, "gate_b": d_pre.sum(axis=0)}
        return d_pre @ self.params["gate_w"].T, grads

    def layer(self, graph, h, w, rate, rng):
        dropped, drop = self.ops.dropout(h, rate, rng)
        mixed, attend = self.ops.node_attention(graph, dropped @ w)
        new = np.tanh(mixed)
        g, gate = self.gate(h)
        out = g * new + (1 - g) * h
        return out, (h, w, dropped, drop, attend, new, g, gate)

    def layer_backward(self, d_out, cache):
        h, w, dropped, drop, attend, new, g, gate = cache
        d_g = d_out * (new - h)
        d_new = d_out * g
        d_mixed = d_new * (1 - new**2)
        d_z = self.ops.node_attention_backward(d_mixed, attend)
        d_w = dropped.T @ d_z
        d_h = self.ops.dropout_backward(d_z @ w.T, drop)
        d_h_gate, grads = self.gate_backward(d_g, gate)
        d_h = d_h + d_h_gate
        d_h = d_h + d_out * (1 - g)
        return d_h, d_w, grads


def scatter(index, values, n):
    total = np.zeros((n, *values.shape[1:]), values.dtype)
    np.add.at(total, index, values)
    return total


def neighbour_softmax(e, dst, n):
    top = np.full(n, -np.inf, e.dtype)
    np.maximum.at(top, dst, e)
    ex = np.exp(e - top[dst])
    return ex / scatter(dst, ex, n)[dst]


def neighbour_softmax_grad(dalpha, alpha, dst, n):
    expected = scatter(dst, alpha * dalpha, n)
    return alpha * (dalpha - expected[dst])


class PlainTransformer(ng.Model):
    """One transformer block on the neighbours, in NumPy alone."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        p = {name: rng.normal(0, d**-0.5, (d, d)) for name in ("Wq", "Wk", "Wv")}
        p["Win"] = rng.normal(0, 0.3, (self.n_features, d))
        p["Wout"] = rng.normal(0, d**-0.5, (d, self.n_classes))
        p["b"] = np.zeros(self.n_classes)
        return p

    def forward(self, inputs, rows, rng=None):
        p, X = self.params, inputs.features
        src, dst, n = inputs.graph.sources, inputs.graph.targets, inputs.graph.n_nodes
        H = X @ p["Win"]
        mask = np.ones_like(H)
        if rng is not None:
            mask = (rng.random(H.shape) < 0.8).astype(H.dtype)
            H = H * mask / 0.8
        Q, K, V = H @ p["Wq"], H @ p["Wk"], H @ p["Wv"]
        e = (Q[dst] * K[src]).sum(1) / H.shape[1] ** 0.5
        alpha = neighbour_softmax(e, dst, n)
        S = H + scatter(dst, alpha[:, None] * V[src], n)
        A = np.maximum(S, 0)
        saved = {"X": X, "H": H, "Q": Q, "K": K, "V": V, "S": S, "A": A, "alpha": alpha}
        saved.update(src=src, dst=dst, rows=rows, mask=mask, training=rng is not None)
        return A[rows] @ p["Wout"] + p["b"], saved

    def backward(self, d_logits, s):
        p, g = self.params, {}
        src, dst, alpha, H = s["src"], s["dst"], s["alpha"], s["H"]
        n, d = H.shape
        g["b"] = d_logits.sum(0)
        g["Wout"] = s["A"][s["rows"]].T @ d_logits
        dA = np.zeros_like(H)
        dA[s["rows"]] = d_logits @ p["Wout"].T
        dS = dA * (s["S"] > 0)
        dalpha = (dS[dst] * s["V"][src]).sum(1)
        dV = scatter(src, alpha[:, None] * dS[dst], n)
        de = neighbour_softmax_grad(dalpha, alpha, dst, n) / d**0.5
        dQ = scatter(dst, de[:, None] * s["K"][src], n)
        dK = np.zeros_like(H)
        np.add.at(dK, src, de[:, None] * s["Q"][dst])
        g["Wq"], g["Wk"], g["Wv"] = H.T @ dQ, H.T @ dK, H.T @ dV
        dH = dS + dQ @ p["Wq"].T + dK @ p["Wk"].T + dV @ p["Wv"].T
        if s["training"]:
            dH = dH * s["mask"] / 0.8
        g["Win"] = s["X"].T @ dH
        return g


@dataclass
class VoteCache:
    graph: object
    z: np.ndarray
    raw: np.ndarray
    votes: np.ndarray
    total: np.ndarray
    weights: np.ndarray


class SoftplusVotes(ng.NGAT):
    """No softmax: a neighbour's weight is its share of the softplus votes. Swish activates."""

    def initial_params(self, rng):
        d = self.recipe.hidden
        own = {"listen": rng.normal(0, 0.5, d), "speak": rng.normal(0, 0.5, d)}
        return {**super().initial_params(rng), **own}

    def activate(self, x):
        s = sigmoid(x)
        return x * s, (x, s)

    def activate_backward(self, d_out, cache):
        x, s = cache
        return d_out * (s + x * s * (1 - s))

    def propagate(self, graph, z):
        listen, speak = z @ self.params["listen"], z @ self.params["speak"]
        raw = listen[graph.targets] + speak[graph.sources]
        votes = np.logaddexp(0, raw)
        total = graph.sum_by_target(votes)[graph.targets]
        weights = votes / total
        return graph.matrix(weights) @ z, VoteCache(graph, z, raw, votes, total, weights)

    def propagate_backward(self, d_out, cache):
        graph, z = cache.graph, cache.z
        grad_z = graph.matrix(cache.weights).T @ d_out
        grad_weights = np.sum(d_out[graph.targets] * z[graph.sources], axis=1)
        # the quotient rule
        grad_total = graph.sum_by_target(-grad_weights * cache.votes / cache.total**2)
        grad_votes = grad_weights / cache.total + grad_total[graph.targets]
        grad_raw = grad_votes * sigmoid(cache.raw)
        grad_listen = graph.sum_by_target(grad_raw)
        grad_speak = graph.sum_by_source(grad_raw)
        grad_z += np.outer(grad_listen, self.params["listen"])
        grad_z += np.outer(grad_speak, self.params["speak"])
        return grad_z, {"listen": z.T @ grad_listen, "speak": z.T @ grad_speak}


class Teleport(ng.Model):
    """Personalised PageRank on one bilinear attention, with a learned chance of a restart."""

    steps = 3

    def initial_params(self, rng):
        d = self.recipe.hidden
        return {
            "embed": rng.normal(0, 0.3, (self.n_features, d)),
            "metric": np.eye(d) + rng.normal(0, 0.1, (d, d)),
            "restart": np.array([-1.0]),
            "classify": rng.normal(0, 0.3, (d, self.n_classes)),
        }

    def affinity(self, graph, h):
        query, project = self.ops.linear(h, self.params["metric"])
        scores, dot = self.ops.edge_dot(graph, query, h)
        weights, share = self.ops.edge_softmax(graph, scores)
        return weights, (project, dot, share)

    def affinity_backward(self, d_weights, cache):
        project, dot, share = cache
        d_scores = self.ops.edge_softmax_backward(d_weights, share)
        d_query, d_key = self.ops.edge_dot_backward(d_scores, dot)
        d_h, d_metric = self.ops.linear_backward(d_query, project)
        return d_h + d_key, d_metric

    def diffuse(self, graph, weights, start):
        t = sigmoid(self.params["restart"])
        state, tape = start, []
        for _ in range(self.steps):
            spread, mix = self.ops.aggregate(graph, weights, state)
            state = (1 - t) * spread + t * start
            tape.append((spread, mix))
        return state, (t, weights, start, tape)

    def diffuse_backward(self, d_state, cache):
        t, weights, start, tape = cache
        d_weights, d_start, d_t = np.zeros_like(weights), np.zeros_like(start), 0.0
        for spread, mix in reversed(tape):
            d_t += np.sum(d_state * (start - spread))
            d_start += t * d_state
            d_step, d_state = self.ops.aggregate_backward((1 - t) * d_state, mix)
            d_weights += d_step
        return d_weights, d_start + d_state, d_t * t * (1 - t)

    def forward(self, inputs, rows, rng=None):
        c = SimpleNamespace(rows=rows)
        x, c.embed = self.ops.embed(inputs.features, self.params["embed"])
        h, c.elu = self.ops.elu(x)
        weights, c.affinity = self.affinity(inputs.graph, h)
        c.embedding, c.diffuse = self.diffuse(inputs.graph, weights, h)
        logits, c.classify = self.ops.linear(c.embedding[rows], self.params["classify"])
        return logits, c

    def backward(self, d_logits, c):
        grads = {}
        d_rows, grads["classify"] = self.ops.linear_backward(d_logits, c.classify)
        d_final = np.zeros_like(c.embedding)
        d_final[c.rows] = d_rows
        d_edges, d_values, grads["restart"] = self.diffuse_backward(d_final, c.diffuse)
        d_compared, grads["metric"] = self.affinity_backward(d_edges, c.affinity)
        d_x = self.ops.elu_backward(d_values + d_compared, c.elu)
        grads["embed"] = self.ops.embed_backward(d_x, c.embed)
        return grads


def standardise(x):
    centred = x - x.mean(axis=1, keepdims=True)
    sigma = np.sqrt((centred**2).mean(axis=1, keepdims=True) + 1e-2)
    return centred / sigma, sigma


def standardise_backward(dy, y, sigma):
    along = (dy * y).mean(axis=1, keepdims=True)
    shift = dy.mean(axis=1, keepdims=True)
    return (dy - shift - y * along) / sigma


class Pearson(ng.NGAT):
    """Scores an edge by the correlation of its ends over a temperature, plus a self-loop bonus."""

    def initial_params(self, rng):
        return super().initial_params(rng) | {"tau": np.array([0.7]), "bonus": np.array([0.2])}

    def decay(self, name):
        return 0 if name in ("tau", "bonus") else super().decay(name)

    def propagate(self, graph, z):
        y, sigma = standardise(z)
        dots, c1 = self.ops.edge_dot(graph, y, y)
        r = dots / z.shape[1]
        loops = graph.sources == graph.targets
        scores = r / self.params["tau"] + self.params["bonus"] * loops
        att, c2 = self.ops.edge_softmax(graph, scores)
        out, c3 = self.ops.aggregate(graph, att, z)
        return out, [y, sigma, r, loops, c1, c2, c3]

    def propagate_backward(self, dout, cache):
        y, sigma, r, loops, c1, c2, c3 = cache
        tau = self.params["tau"]
        datt, dz = self.ops.aggregate_backward(dout, c3)
        ds = self.ops.edge_softmax_backward(datt, c2)
        dbonus = np.array([ds[loops].sum()])
        dtau = -(ds * r).sum() / tau**2
        dr = ds / tau
        dy1, dy2 = self.ops.edge_dot_backward(dr / y.shape[1], c1)
        dz = dz + standardise_backward(dy1 + dy2, y, sigma)
        return dz, {"tau": dtau, "bonus": dbonus}


class TwoHeads(ng.Model):
    """Two layers of GATv2-like attention, whose two heads are averaged."""

    n_heads = 2
    slope = 0.1

    def initial_params(self, rng):
        d, m = self.recipe.hidden, self.n_heads
        params = {"first": rng.normal(0, 0.3, (self.n_features, d))}
        for k in range(2):
            params[f"w{k}"] = rng.normal(0, d**-0.5, (d, m * d))
            params[f"a{k}"] = rng.normal(0, 0.5, (m, d))
        params["last"] = rng.normal(0, 0.3, (d, self.n_classes))
        return params

    def block(self, graph, h, k, rng):
        ops, c = self.ops, {"h": h}
        z = (h @ self.params[f"w{k}"]).reshape(len(h), self.n_heads, -1)
        c["pair"], c["add"] = ops.edge_add(graph, z, z)
        c["bent"] = np.where(c["pair"] > 0, c["pair"], self.slope * c["pair"])
        scores = np.einsum("emd,md->em", c["bent"], self.params[f"a{k}"])
        weights, c["softmax"] = ops.edge_softmax(graph, scores)
        kept, c["drop"] = ops.dropout(weights, 0.25, rng)
        heads, c["mix"] = ops.aggregate(graph, kept, z)
        out, c["tanh"] = ops.tanh(heads.mean(axis=1))
        return out, c

    def block_backward(self, up, c, k, grads):
        ops = self.ops
        g_mean = ops.tanh_backward(up, c["tanh"])
        g_heads = np.repeat(g_mean[:, None], self.n_heads, axis=1) / self.n_heads
        g_kept, g_z = ops.aggregate_backward(g_heads, c["mix"])
        g_weights = ops.dropout_backward(g_kept, c["drop"])
        g_scores = ops.edge_softmax_backward(g_weights, c["softmax"])
        grads[f"a{k}"] = np.einsum("em,emd->md", g_scores, c["bent"])
        g_bent = g_scores[:, :, None] * self.params[f"a{k}"]
        g_pair = np.where(c["pair"] > 0, g_bent, self.slope * g_bent)
        g_t, g_s = ops.edge_add_backward(g_pair, c["add"])
        g_flat = (g_z + g_t + g_s).reshape(len(up), -1)
        grads[f"w{k}"] = c["h"].T @ g_flat
        return g_flat @ self.params[f"w{k}"].T

    def forward(self, inputs, rows, rng=None):
        h, embed = self.ops.embed(inputs.features, self.params["first"])
        blocks = []
        for k in range(2):
            h, c = self.block(inputs.graph, h, k, rng)
            blocks.append(c)
        return h[rows] @ self.params["last"], (rows, h, embed, blocks)

    def backward(self, d_logits, cache):
        rows, h, embed, blocks = cache
        grads = {"last": h[rows].T @ d_logits}
        g_h = np.zeros_like(h)
        g_h[rows] = d_logits @ self.params["last"].T
        for k in (1, 0):
            g_h = self.block_backward(g_h, blocks[k], k, grads)
        grads["first"] = self.ops.embed_backward(g_h, embed)
        return grads

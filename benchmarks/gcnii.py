"""GCNII (Chen et al. 2020), a lead for Cora: --model benchmarks/gcnii.py:GCNII

    h_0 = σ(X w0 + b),   s = (1 - α) Â h + α h_0,   h ← σ(s ((1 - β_k) I + β_k W_k))

where β_k = ln(1 + λ / k), and the depth counts these layers.
"""

import numpy as np

from ngat_np.arrays import sum_rows
from ngat_np.models.base import LAYERS, Model, all_rows


class GCNII(Model):
    alpha = 0.1
    strength = 0.5  # λ
    layer_decay = 0.01  # of the W_k; the recipe's weight decay is that of the two ends

    def initial_params(self, rng):
        def uniform(rows, columns):
            return rng.uniform(-1, 1, (rows, columns)) / rows**0.5

        d, c = self.recipe.hidden, self.n_classes
        layers = {f"layer{k}": uniform(d, d) for k in range(1, self.recipe.depth + 1)}
        ends = {"w0": uniform(self.n_features, d), "classifier": uniform(d, c)}
        return layers | ends | {"bias0": np.zeros(d), "bias": np.zeros(c)}

    def decay(self, name):
        return self.layer_decay if name.startswith("layer") else super().decay(name)

    def beta(self, k):
        return float(np.log1p(self.strength / k))

    def forward(self, inputs, rows, rng=None):
        ops, params, rate = self.ops, self.params, self.recipe.dropout
        h, embed = ops.embed(self.noisy_features(inputs, rng), params["w0"])
        h, first = self.activate(h + params["bias0"])
        start, eye, layers = self.alpha * h, np.eye(h.shape[1], dtype=h.dtype), []
        for k in range(1, self.recipe.depth + 1):
            h, dropout = ops.dropout(h, rate, rng)
            s, convolve = ops.convolve(inputs.graph, h)
            w = (1 - self.beta(k)) * eye + self.beta(k) * params[f"layer{k}"]
            h, linear = ops.linear((1 - self.alpha) * s + start, w)
            h, activate = self.activate(h)
            layers.append((dropout, convolve, linear, activate))
        out, last = ops.dropout(h[rows], rate, rng)
        logits, classify = ops.linear(out, params["classifier"])
        return logits + params["bias"], (rows, len(h), embed, first, layers, last, classify)

    def backward(self, d_logits, cache):
        ops, (rows, n, embed, first, layers, last, classify) = self.ops, cache
        grads, d_start = {"bias": sum_rows(d_logits)}, 0
        d_out, grads["classifier"] = ops.linear_backward(d_logits, classify)
        d_h = all_rows(ops.dropout_backward(d_out, last), rows, n)
        for k, (dropout, convolve, linear, activate) in reversed(list(enumerate(layers, 1))):
            d_s, d_w = ops.linear_backward(self.activate_backward(d_h, activate), linear)
            grads[f"layer{k}"], d_start = self.beta(k) * d_w, d_start + d_s
            d_h = ops.convolve_backward((1 - self.alpha) * d_s, convolve)
            d_h = ops.dropout_backward(d_h, dropout)
        d_h = self.activate_backward(d_h + self.alpha * d_start, first)
        return grads | {"bias0": sum_rows(d_h), "w0": ops.embed_backward(d_h, embed)}

    def used_settings(self):
        return super().used_settings() | {*LAYERS, "dropout"}

"""DAGNN (Liu, Gao & Ji 2020): layer attention after the classifier.

A perceptron classifies each node alone. Its logits spread K hops, with no weights on the way, and
each node decides how much to keep of what every hop brought:

    z_0 = perceptron(X),   z_k = Â z_(k-1),   logits = Σ_k sigmoid(z_k · s + b) z_k
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Params, Rows
from ngat_np.models.base import Attention, Inputs, all_rows
from ngat_np.models.perceptron import Perceptron, PerceptronCache
from ngat_np.ops.binary_cross_entropy import sigmoid
from ngat_np.ops.convolve import ConvolveCache
from ngat_np.ops.glorot import glorot


class DAGNNCache(NamedTuple):
    rows: Rows
    states: list[Array]  # z_k (N, C), for k from 0 to K
    perceptron: PerceptronCache
    rounds: list[ConvolveCache]  # rounds[k - 1] made z_k
    hops: Array  # (K + 1, R, C) the states of the nodes in `rows`
    gates: Array  # (K + 1, R)


class DAGNN(Perceptron):
    works_on_blocks = True

    def initial_params(self, rng: Generator) -> Params:
        """The perceptron's, and the gate's s (C,) and b (1,)."""
        params = super().initial_params(rng)
        return params | {"gate": glorot(self.n_classes, 1, rng)[:, 0], "gate_bias": np.zeros(1)}

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, DAGNNCache]:
        """Classify, spread, and gate: logits (R, C)."""
        z, perceptron = super().forward(inputs, ALL, rng)
        states, rounds = [z], []
        for k in range(1, self.recipe.depth + 1):
            z, round_cache = self.ops.convolve(inputs.graph_for(k), z)
            states.append(z)
            rounds.append(round_cache)
        hops = np.stack([state[rows] for state in states])
        logits, gates = self.gate(hops)
        return logits, DAGNNCache(rows, states, perceptron, rounds, hops, gates)

    def backward(self, d_logits: Array, cache: DAGNNCache) -> Params:
        """Each z_k feeds the next hop and the gate, so its gradient is the sum of two."""
        d_hops, grads = self.gate_backward(d_logits, cache.hops, cache.gates)
        d_z = all_rows(d_hops[-1], cache.rows, len(cache.states[-1]))
        for k in reversed(range(self.recipe.depth)):
            d_z = self.ops.convolve_backward(d_z, cache.rounds[k])
            d_z[cache.rows] += d_hops[k]
        return grads | super().backward(d_z, cache.perceptron)

    def gate(self, hops: Array) -> tuple[Array, Array]:
        """Σ_k g_k z_k and the gates g. Unlike NGAT's weights (Eq. 6), they need not add up to 1."""
        gates = sigmoid(hops @ self.params["gate"] + self.params["gate_bias"])
        return np.einsum("kr,krc->rc", gates, hops), gates

    def gate_backward(self, d_logits: Array, hops: Array, gates: Array) -> tuple[Array, Params]:
        """z_k is used as a value and in its score, and the sigmoid's slope is g (1 - g)."""
        d_scores = np.einsum("rc,krc->kr", d_logits, hops) * gates * (1 - gates)
        d_hops = gates[..., None] * d_logits + d_scores[..., None] * self.params["gate"]
        d_gate = np.tensordot(d_scores, hops, 2)
        return d_hops, {"gate": d_gate, "gate_bias": d_scores.sum().reshape(1)}

    def attention(self, cache: DAGNNCache) -> Attention:
        """Each hop's share of a node's gates."""
        gates = np.maximum(cache.gates, np.finfo(cache.gates.dtype).tiny)  # all may round to 0
        return Attention(layers=gates / gates.sum(axis=0))

    @property
    def rounds(self) -> int:
        """Each hop is one."""
        return self.recipe.depth

    def state(self, k: int, inputs: Inputs, h: Array) -> Array:
        """Hop k alone and without dropout, so that a large graph can go through in pieces."""
        if k == 0:
            return super().forward(inputs, ALL)[0]
        return self.ops.convolve(inputs.graph_for(k), h)[0]

    def conclude(self, states: list[Array]) -> tuple[Array, Array]:
        """The logits, which are the embedding too, of nodes that were worked out in pieces."""
        logits, _ = self.gate(np.stack(states))
        return logits, logits

    def used_settings(self) -> set[str]:
        """Those of its perceptron, and the number of hops."""
        return super().used_settings() | {"depth"}

"""GCN (Kipf & Welling 2017): h ← σ(Â h W), K times; the last layer gives the logits."""

from typing import NamedTuple

from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import LAYERS, Inputs, Model, Params, all_rows
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.convolve import ConvolveCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache


class HiddenCache(NamedTuple):
    activate: ActivationCache
    dropout: DropoutCache
    linear: LinearCache
    convolve: ConvolveCache


class GCNCache(NamedTuple):
    rows: Rows
    states: list[Array]  # X w0, each hidden state, and the logits of all nodes
    embed: EmbedCache
    convolve: ConvolveCache
    layers: list[HiddenCache]  # layers[k - 1] used w_k
    embedding: Array  # (R, d) the last hidden state


class GCN(Model):
    power = 0.5  # Â = D^-1/2 A D^-1/2
    works_on_blocks = True

    def initial_params(self, rng: Generator) -> Params:
        """w0 (F, d), K - 2 weights (d, d), and the last (d, C)."""
        d, last = self.recipe.hidden, self.recipe.depth - 1
        if last < 1:
            raise InputError("depth must be at least 2 here: a hidden layer and the output")
        return {
            "w0": glorot(self.n_features, d, rng),
            **self.square_weights([f"w{k}" for k in range(1, last)], rng),
            f"w{last}": glorot(d, self.n_classes, rng),
        }

    def decay(self, name: str) -> float:
        """Kipf & Welling decay the first layer only."""
        return super().decay(name) if name == "w0" or self.near_identity(name) else 0.0

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, GCNCache]:
        """Logits (R, C). The last layer is the classifier, so it takes `output_dropout` too."""
        ops, recipe, layers = self.ops, self.recipe, []
        z, embed_cache = ops.embed(self.noisy_features(inputs, rng), self.params["w0"])
        out, first_cache = self.propagate(inputs.graph_for(1), z)
        states = [z]
        for k in range(1, recipe.depth):
            rate = recipe.embedding_dropout if k == 1 else recipe.dropout
            if k == recipe.depth - 1:
                rate = max(rate, recipe.output_dropout)
            h, activate_cache = self.activate(out)
            h, dropout_cache = ops.dropout(h, rate, rng)
            z, linear_cache = ops.linear(h, self.params[f"w{k}"])
            out, convolve_cache = self.propagate(inputs.graph_for(k + 1), z)
            layers.append(HiddenCache(activate_cache, dropout_cache, linear_cache, convolve_cache))
            states.append(h)
        return out[rows], GCNCache(rows, [*states, out], embed_cache, first_cache, layers, h[rows])

    def backward(self, d_logits: Array, cache: GCNCache) -> Params:
        """The same steps, last to first."""
        ops, grads = self.ops, {}
        d_out = all_rows(d_logits, cache.rows, len(cache.states[-1]))
        for k in reversed(range(1, self.recipe.depth)):
            layer = cache.layers[k - 1]
            d_z = self.propagate_backward(d_out, layer.convolve)
            d_h, grads[f"w{k}"] = ops.linear_backward(d_z, layer.linear)
            d_h = ops.dropout_backward(d_h, layer.dropout)
            d_out = self.activate_backward(d_h, layer.activate)
        d_z = self.propagate_backward(d_out, cache.convolve)
        grads["w0"] = ops.embed_backward(d_z, cache.embed)
        return grads

    def propagate(self, graph: Graph, z: Array) -> tuple[Array, ConvolveCache]:
        """Mix each node with its neighbours by their degrees, Â z: (N, d) -> (N, d)."""
        return self.ops.convolve(graph, z, self.power)

    def propagate_backward(self, d_out: Array, cache: ConvolveCache) -> Array:
        """d_z = Âᵀ d_out, shape (N, d)."""
        return self.ops.convolve_backward(d_out, cache)

    @property
    def rounds(self) -> int:
        """Every layer mixes neighbours."""
        return self.recipe.depth

    def state(self, k: int, inputs: Inputs, h: Array) -> Array:
        """Round k alone and without dropout, so that a large graph can go through in pieces."""
        if k == 0:
            return self.ops.embed(inputs.features, self.params["w0"])[0]
        if k > 1:
            h, _ = self.ops.linear(self.activate(h)[0], self.params[f"w{k - 1}"])
        return self.propagate(inputs.graph_for(k), h)[0]

    def conclude(self, states: list[Array]) -> tuple[Array, Array]:
        """The logits and the embedding of nodes whose states were worked out in pieces."""
        return states[-1], self.activate(states[-2])[0]

    def used_settings(self) -> set[str]:
        """With two layers, the only dropout between them is the embedding's."""
        used = super().used_settings() | {*LAYERS, "embedding_dropout", "output_dropout"}
        return used | {"dropout"} if self.recipe.depth > 2 else used

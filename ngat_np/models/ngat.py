"""NGAT (Hu & Zhang 2022): embed, attend over neighbours K - 1 times, attend over layers.

Layers are counted from 0, the embedding, to K - 1. Read each forward downward and its backward
upward: they are the same steps. `ngat_np/walkthrough.py` is the same model without the options.
"""

from typing import Any, NamedTuple

from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.graph import Graph
from ngat_np.models.base import Attention, Inputs, Params, add_gradients, all_rows
from ngat_np.models.readout import LayeredModel, ReadoutCache
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.linear import EmbedCache, LinearCache
from ngat_np.ops.node_attention import NodeAttentionCache


class LayerCache(NamedTuple):
    linear: LinearCache | EmbedCache
    propagate: NodeAttentionCache | None  # None in the embedding
    activate: ActivationCache
    dropout: DropoutCache


class NGATCache(NamedTuple):
    rows: Rows
    states: list[Array]  # K times (N, d)
    layers: list[LayerCache]  # layers[k] made states[k]
    readout: ReadoutCache

    @property
    def embedding(self) -> Array:
        """Z (R, width)."""
        return self.readout.embedding


class NGAT(LayeredModel):
    """P-NGAT. Subclass it and override any method with its backward: see docs/extending.md.

    It is made from the same arguments as any `Model`.

    Example:
        >>> class Tanh(ng.NGAT):
        ...     def activate(self, x):
        ...         return self.ops.tanh(x)
        ...
        ...     def activate_backward(self, d_out, cache):
        ...         return self.ops.tanh_backward(d_out, cache)
        >>> ng.check_model(Tanh).passed
        True
    """

    works_on_blocks = True

    def initial_params(self, rng: Generator) -> Params:
        """w0 (F, d) for the embedding, a (d, d) weight for each later layer, and the readout's."""
        return {
            "w0": glorot(self.n_features, self.recipe.hidden, rng),
            **self.square_weights([f"w{k}" for k in range(1, self.recipe.depth)], rng),
            **self.readout_params(rng),
        }

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, NGATCache]:
        """Make each node's K states, and classify the nodes in `rows` from them: logits (R, C)."""
        h, linear_cache = self.first_layer(inputs, rng)  # Eq. 1
        h, activate_cache = self.activate(h)
        h, dropout_cache = self.ops.dropout(h, self.recipe.embedding_dropout, rng)
        states, layers = [h], [LayerCache(linear_cache, None, activate_cache, dropout_cache)]

        for k in range(1, self.recipe.depth):  # Eq. 2-5
            graph, w = inputs.graph_for(k), self.params[f"w{k}"]
            h, layer_cache = self.layer(graph, h, w, self.recipe.dropout, rng)
            states.append(h)
            layers.append(layer_cache)

        logits, readout_cache = self.readout(states, rows, rng)  # Eq. 6-9
        return logits, NGATCache(rows, states, layers, readout_cache)

    def backward(self, d_logits: Array, cache: NGATCache) -> Params:
        """Each state feeds the next layer and the readout, so its gradient is the sum of two."""
        d_states, grads = self.readout_backward(d_logits, cache.readout)
        d_h = all_rows(d_states[-1], cache.rows, len(cache.states[-1]))

        for k in reversed(range(1, self.recipe.depth)):
            # `more` is empty, unless a subclass has given the layers more parameters.
            d_h, d_w, *more = self.layer_backward(d_h, cache.layers[k])
            grads = add_gradients(grads, {f"w{k}": d_w}, *more)
            d_h[cache.rows] += d_states[k - 1]

        first = cache.layers[0]
        d_h = self.ops.dropout_backward(d_h, first.dropout)
        d_h = self.activate_backward(d_h, first.activate)
        grads["w0"] = self.first_layer_backward(d_h, first.linear)
        return grads

    def layer(
        self, graph: Graph, h: Array, w: Array, rate: float, rng: Generator | None
    ) -> tuple[Array, LayerCache]:
        """Transform every state, mix it with its neighbours', apply σ, and drop some entries.

        Eq. 5: σ(P h w), where P holds the attention. (N, d), (d, d) -> (N, d).
        """
        z, linear_cache = self.ops.linear(h, w)
        out, propagate_cache = self.propagate(graph, z)
        out, activate_cache = self.activate(out)
        out, dropout_cache = self.ops.dropout(out, rate, rng)
        return out, LayerCache(linear_cache, propagate_cache, activate_cache, dropout_cache)

    def layer_backward(self, d_out: Array, cache: LayerCache) -> tuple[Any, ...]:
        """Undo the four steps: d_h (N, d), d_w (d, d), and a dict of other gradients if any."""
        d_out = self.ops.dropout_backward(d_out, cache.dropout)
        d_out = self.activate_backward(d_out, cache.activate)
        d_z, more = self.propagate_backward(d_out, cache.propagate)
        d_h, d_w = self.ops.linear_backward(d_z, cache.linear)
        return (d_h, d_w, more) if more else (d_h, d_w)

    def propagate(self, graph: Graph, z: Array) -> tuple[Array, Any]:
        """Mix each node with its neighbours, by cosine attention (Eq. 2-4): (N, d) -> (N, d)."""
        return self.ops.node_attention(graph, z)

    def propagate_backward(self, d_out: Array, cache: Any) -> tuple[Array, Params]:
        """d_z (N, d), and the gradients of the parameters that the mixing uses: here, none."""
        return self.ops.node_attention_backward(d_out, cache), {}

    def first_layer(self, inputs: Inputs, rng: Generator | None) -> tuple[Array, Any]:
        """Embed the features, after their dropout, as X w0: (N, F) -> (N, d)."""
        return self.ops.embed(self.noisy_features(inputs, rng), self.params["w0"])

    def first_layer_backward(self, d_out: Array, cache: Any) -> Array:
        """The features are data, so only w0 gets a gradient: d_w0 (F, d)."""
        return self.ops.embed_backward(d_out, cache)

    def attention(self, cache: NGATCache) -> Attention:
        """The `weights` that each layer's cache holds, and the readout's."""
        mixings = [getattr(layer, "propagate", layer) for layer in cache.layers[1:]]
        edges = [mixing.weights for mixing in mixings if hasattr(mixing, "weights")]
        return Attention(edges, getattr(cache.readout, "layer_weights", None))

    @property
    def rounds(self) -> int | None:
        """Every layer but the embedding mixes neighbours."""
        return self.recipe.depth - 1

    def state(self, k: int, inputs: Inputs, h: Array) -> Array:
        """Layer k alone and without dropout, so that a large graph can go through in pieces."""
        if k == 0:
            return self.activate(self.first_layer(inputs, None)[0])[0]
        return self.layer(inputs.graph_for(k), h, self.params[f"w{k}"], 0.0, None)[0]

    def used_settings(self) -> set[str]:
        """Those of its layers and readout, and the dropout after the embedding."""
        return super().used_settings() | {"embedding_dropout"}


class NonparametricNGAT(NGAT):
    """NP-NGAT: the last layer is the query for the others (Eq. 8)."""

    default_aggregator = "nonparametric"
    works_on_blocks = True

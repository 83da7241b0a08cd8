"""P-NGAT's whole backward. You get d_logits (R, C) for the R nodes in cache.rows.
model.readout_backward(d_logits, cache.readout) gives d_states (K, R, d) and a dict with the
gradients of theta and classifier. Add w0 (F, d) and w1, w2, ... (d, d). A layer is linear,
node_attention, activate and dropout, and cache.layers[k] has a cache for each. Undo them with
model.ops and model.activate_backward, or all four with model.layer_backward(d_out,
cache.layers[k]), which gives d_h and d_w. model.first_layer_backward(d_out,
cache.layers[0].linear) gives the gradient of w0.

Write model_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . model
    python -m ngat_np.exercises hint model
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.models.base import Inputs, Params, add_gradients, all_rows
from ngat_np.models.readout import ReadoutCache
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.dropout import DropoutCache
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


def model_forward(
    model, inputs: Inputs, rows: Rows, rng: Generator | None = None
) -> tuple[Array, NGATCache]:
    """Make each node's K states, and classify the nodes in `rows` from them: logits (R, C)."""
    h, linear_cache = model.first_layer(inputs, rng)  # Eq. 1
    h, activate_cache = model.activate(h)
    h, dropout_cache = model.ops.dropout(h, model.recipe.embedding_dropout, rng)
    states, layers = [h], [LayerCache(linear_cache, None, activate_cache, dropout_cache)]

    for k in range(1, model.recipe.depth):  # Eq. 2-5
        graph, w = inputs.graph_for(k), model.params[f"w{k}"]
        h, layer_cache = model.layer(graph, h, w, model.recipe.dropout, rng)
        states.append(h)
        layers.append(layer_cache)

    logits, readout_cache = model.readout(states, rows, rng)  # Eq. 6-9
    return logits, NGATCache(rows, states, layers, readout_cache)


def model_backward(model, d_logits: Array, cache: NGATCache) -> Params:
    """Each state feeds the next layer and the readout, so its gradient is the sum of two."""
    d_states, grads = model.readout_backward(d_logits, cache.readout)
    d_h = all_rows(d_states[-1], cache.rows, len(cache.states[-1]))

    for k in reversed(range(1, model.recipe.depth)):
        # `more` is empty, unless a subclass has given the layers more parameters.
        d_h, d_w, *more = model.layer_backward(d_h, cache.layers[k])
        grads = add_gradients(grads, {f"w{k}": d_w}, *more)
        d_h[cache.rows] += d_states[k - 1]

    first = cache.layers[0]
    d_h = model.ops.dropout_backward(d_h, first.dropout)
    d_h = model.activate_backward(d_h, first.activate)
    grads["w0"] = model.first_layer_backward(d_h, first.linear)
    return grads

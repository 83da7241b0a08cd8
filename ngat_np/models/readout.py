"""From a node's K states to its logits: merge them (Eq. 6-8, Table 4), then classify (Eq. 9)."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Rows
from ngat_np.errors import InputError
from ngat_np.models.base import LAYERS, Model, Params
from ngat_np.ops.dropout import DropoutCache
from ngat_np.ops.glorot import glorot
from ngat_np.ops.layer_attention import NonparametricCache, ParametricCache
from ngat_np.ops.layer_pooling import PoolCache
from ngat_np.ops.linear import LinearCache

_OPS = {
    "attention": "parametric_attention",
    "nonparametric": "nonparametric_attention",
    "none": "last_layer",
    "max": "max_layers",
    "mean": "mean_layers",
    "concat": "concat_layers",
}


class ReadoutCache(NamedTuple):
    merge: ParametricCache | NonparametricCache | PoolCache
    embedding: Array  # (R, width)
    dropout: DropoutCache
    classify: LinearCache

    @property
    def layer_weights(self) -> Array | None:
        """(K, R) each node's weight for its layers, averaged over heads, if it weighs them."""
        weights = getattr(self.merge, "weights", None)
        return None if weights is None else np.atleast_3d(weights).mean(axis=2)


class LayeredModel(Model):
    """A model that classifies from the states of all its layers."""

    default_aggregator = "attention"

    @property
    def aggregator(self) -> str:
        """How the states are merged."""
        chosen = self.recipe.aggregator
        return self.default_aggregator if chosen == "auto" else chosen

    def readout_params(self, rng: Generator) -> Params:
        """The classifier (width, C), and θ (d, M) for parametric attention."""
        depth, d = self.recipe.depth, self.recipe.hidden
        if self.aggregator == "nonparametric" and depth < 2:
            raise InputError("depth must be at least 2 here: Eq. 8 keeps the last layer as query")
        if self.aggregator == "attention":
            theta = glorot(d, self.recipe.heads, rng)
            return {"theta": theta, "classifier": glorot(theta.size, self.n_classes, rng)}
        width = d * depth if self.aggregator == "concat" else d
        return {"classifier": glorot(width, self.n_classes, rng)}

    def readout(
        self, states: list[Array], rows: Rows, rng: Generator | None
    ) -> tuple[Array, ReadoutCache]:
        """Merge each node's states into one embedding, and classify that.

        K states (N, d) -> logits (R, C). Nodes do not mix here, so only `rows` are computed.
        """
        merge, _ = self.ops.pair(_OPS[self.aggregator])
        theta = [self.params["theta"]] if self.aggregator == "attention" else []
        embedding, merge_cache = merge(np.stack([h[rows] for h in states]), *theta)
        dropped, dropout_cache = self.ops.dropout(embedding, self.recipe.output_dropout, rng)
        logits, classify_cache = self.ops.linear(dropped, self.params["classifier"])
        return logits, ReadoutCache(merge_cache, embedding, dropout_cache, classify_cache)

    def readout_backward(self, d_logits: Array, cache: ReadoutCache) -> tuple[Array, Params]:
        """Undo those steps: d_states (K, R, d), and the gradients of the readout's parameters."""
        _, merge_backward = self.ops.pair(_OPS[self.aggregator])
        grads = {}
        d_dropped, grads["classifier"] = self.ops.linear_backward(d_logits, cache.classify)
        d_embedding = self.ops.dropout_backward(d_dropped, cache.dropout)
        if self.aggregator == "attention":
            d_states, grads["theta"] = merge_backward(d_embedding, cache.merge)
        else:
            d_states = merge_backward(d_embedding, cache.merge)
        return d_states, grads

    def used_settings(self) -> set[str]:
        """Only attention over layers has heads, and only layers have dropout between them."""
        used = super().used_settings() | {*LAYERS, "aggregator", "output_dropout"}
        used |= {"heads"} if self.aggregator == "attention" else set()
        return used | {"dropout"} if self.recipe.depth > 1 else used

    def conclude(self, states: list[Array]) -> tuple[Array, Array]:
        """The logits and the embedding of nodes whose states were worked out in pieces."""
        logits, cache = self.readout(states, ALL, None)
        return logits, getattr(cache, "embedding", logits)

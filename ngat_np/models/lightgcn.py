"""LightGCN (He et al. 2020): a learned vector for each node, smoothed along the edges.

out = (z + Â z + ... + Â^K z) / (K + 1), with no weights between the layers and no activation.
The paper has no features. If the data has some, their embedding is added to each node's vector.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array, hstack

from ngat_np.arrays import Array, Rows
from ngat_np.data.dataset import Dataset
from ngat_np.data.own import is_featureless
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import Inputs, Model, Params, all_rows
from ngat_np.ops.chebyshev import shift_weights
from ngat_np.ops.linear import EmbedCache
from ngat_np.settings import Recipe


class LightGCNCache(NamedTuple):
    graph: Graph
    rows: Rows
    states: list[Array]  # Â^k z (N, d), for k from 0 to K
    embed: EmbedCache


class LightGCN(Model):
    needs_symmetry = True  # which makes the backward the forward over again
    usual_task = "links"

    def initial_params(self, rng: Generator) -> Params:
        """w0 has a row for each feature, and then one for each node."""
        return {"w0": rng.normal(0, 0.1, (self.n_features, self.n_classes))}

    def forward(
        self, inputs: Inputs, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, LightGCNCache]:
        """The vectors (R, d) of the nodes in `rows`."""
        z, embed_cache = self.ops.embed(self.flip_signs(inputs.features, rng), self.params["w0"])
        states = self.spread(inputs.graph, z)
        out = sum(states[1:], states[0])[rows] / len(states)
        return out, LightGCNCache(inputs.graph, rows, states, embed_cache)

    def backward(self, d_logits: Array, cache: LightGCNCache) -> Params:
        """Â is symmetric, so d_z is the same mean over the powers of Â, applied to d_out."""
        d_states = self.spread(cache.graph, all_rows(d_logits, cache.rows, cache.graph.n_nodes))
        return {"w0": self.ops.embed_backward(sum(d_states) / len(d_states), cache.embed)}

    def spread(self, graph: Graph, z: Array) -> list[Array]:
        """z, Â z, ..., Â^K z, each (N, d). Unlike GCN's, this Â has no self-loops."""
        weights, states = -shift_weights(graph, z.dtype), [z]  # Â = D^-1/2 A D^-1/2 = -S
        for _ in range(self.recipe.depth):
            states.append(self.ops.aggregate(graph, weights, states[-1])[0])
        return states

    @classmethod
    def input_width(cls, data: Any) -> int:
        """The features, and a column for each node."""
        if not isinstance(data, Dataset):
            raise InputError("lightgcn learns a vector for each node of one graph, not of many")
        return data.graph.n_nodes + (0 if is_featureless(data) else data.n_features)

    def prepare(self, data: Dataset) -> Inputs:
        """Each node's features, and a 1 in its own column if the training knew the node."""
        graph, features = super().prepare(data)
        features = features[:, : self.n_positions] if is_featureless(data) else features
        columns = getattr(data, "trained_as", None)
        columns = np.arange(graph.n_nodes) if columns is None else columns
        known = np.flatnonzero(columns >= 0)
        shape = graph.n_nodes, self.n_features - features.shape[1]
        ones = csr_array((np.ones(len(known), self.dtype), (known, columns[known])), shape)
        return Inputs(graph, csr_array(hstack([features, ones], format="csr")))

    @classmethod
    def state_width(cls, recipe: Recipe) -> int:
        """It has no hidden width."""
        return recipe.embedding_size

    def used_settings(self) -> set[str]:
        """Those of every model, and its own."""
        return super().used_settings() | {"depth"}

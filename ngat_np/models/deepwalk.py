"""DeepWalk (Perozzi et al. 2014) and node2vec (Grover & Leskovec 2016): vectors from random walks.

They read no features. Each node has a vector of its own, which skip-gram draws toward the nodes
that walks visit near it. An epoch is one step of Adam, on a fresh batch of walks.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Rows
from ngat_np.data.dataset import Dataset
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import Params, Stage, all_rows
from ngat_np.models.embedder import Embedder
from ngat_np.models.own_settings import own_settings
from ngat_np.ops.random_walks import exits
from ngat_np.settings import Recipe


class WalkInputs(NamedTuple):
    graph: Graph
    table_rows: Array  # (N,) each node's row of u and v
    degrees: Array  # (N,) its edges, in and out, without the self-loop


class DeepWalk(Embedder):
    uses_features = False
    tied_to_graph = True

    walk_length = 40  # nodes
    window = 10  # steps on either side of a centre
    negatives = 1  # noise nodes for each true pair
    starts = 0.25  # walks in an epoch, for each node that an edge leaves
    probe_lr = 0.3  # vectors of length 1 need large weights
    p = q = 1.0  # no bias; see ops/random_walks.py

    def encoder_params(self, rng: Generator) -> Params:
        """u and v (N, d). They start small, since a rarely visited node keeps much of its start."""
        self.require_counts("walk_length", "window", "negatives")
        if self.walk_length < 2 or self.starts <= 0:
            raise InputError("walk_length must be at least 2, and starts above 0")
        return {name: rng.normal(0, 0.01, (self.n_features, self.recipe.hidden)) for name in "uv"}

    def stages(self) -> list[Stage]:
        """One batch's loss may be the lowest by luck, long before the vectors have settled."""
        first, *probe = super().stages()
        return [first._replace(smoothing=50), *probe]

    def contrast(self, inputs: WalkInputs, rng: Generator) -> tuple[float, Params]:
        """The skip-gram loss of a batch of walks, and its gradients."""
        # A walk that cannot leave has no pairs, and a batch of such walks would have the loss 0.
        ops, can_leave = self.ops, np.flatnonzero(np.diff(exits(inputs.graph).indptr))
        starts = np.resize(rng.permutation(can_leave), math.ceil(self.starts * len(can_leave)))
        walks = ops.random_walks(inputs.graph, starts, self.walk_length, self.p, self.q, rng)
        noise = draw_noise(inputs.degrees, (*walks.shape, self.negatives), rng)
        loss, cache = ops.skip_gram(walks, self.window, noise, self.params["u"], self.params["v"])
        d_u, d_v = ops.skip_gram_backward(1.0, cache)
        return float(loss), {"u": d_u, "v": d_v}

    def encode(self, inputs: WalkInputs, rows: Rows) -> tuple[Array, Any]:
        """u + v, which is less noisy than either, at length 1. A lone node gets zeros."""
        taken, joined = inputs.table_rows[rows], inputs.degrees[rows, None] > 0
        both = np.where(joined, self.params["u"][taken] + self.params["v"][taken], 0)
        h, normalise_cache = self.ops.normalise(both)
        return h, (taken, joined, normalise_cache)

    def encode_backward(self, d_h: Array, cache: Any) -> Params:
        """The same for u and v."""
        taken, joined, normalise_cache = cache
        d_both = self.ops.normalise_backward(d_h, normalise_cache) * joined
        return dict.fromkeys("uv", all_rows(d_both, taken, self.n_features))

    def prepare(self, data: Dataset) -> WalkInputs:
        """The graph, which must be that of the training, though its nodes may be reordered."""
        graph, rows = data.graph, getattr(data, "trained_as", None)
        if not graph.n_links:
            raise InputError(f"{type(self).__name__} learns from walks, and this graph has no edge")
        if rows is None or data is self.trained_on:
            rows = np.arange(graph.n_nodes)
        elif not _same_edges(graph, self.trained_on.graph, rows):
            raise InputError(
                f"{type(self).__name__} has vectors only for the graph that it was trained on, and "
                "this one has other nodes or edges. Train on it, or use dgi, which reads features"
            )
        return WalkInputs(graph, rows, graph.degrees + np.diff(graph.transpose.indptr) - 2)

    @classmethod
    def input_width(cls, data: Any) -> int:
        """A row for each node."""
        if not isinstance(data, Dataset):
            raise InputError(f"{cls.__name__} learns a vector for each node of one graph, not many")
        return data.graph.n_nodes

    @classmethod
    def state_width(cls, recipe: Recipe) -> int:
        """The estimate allows some 20 arrays of this width; one more holds a batch's slopes."""
        own = own_settings(cls) | dict(recipe.own)
        slots = (1 + own["negatives"]) * (2 * min(own["window"], own["walk_length"]) + 4)
        return recipe.hidden + int(own["starts"] * own["walk_length"] * slots) // 20

    def used_settings(self) -> set[str]:
        """It has no features to scale."""
        return super().used_settings() - {"scaling"}


class Node2vec(DeepWalk):
    p = q = 0.25  # its authors' choice for BlogCatalog


def draw_noise(degrees: Array, shape: tuple[int, ...], rng: Generator) -> Array:
    """Random nodes, with chances in proportion to degree^¾, as word2vec does with its words."""
    chances = degrees**0.75
    counts = rng.multinomial(math.prod(shape), chances / chances.sum())
    return rng.permutation(np.arange(len(degrees)).repeat(counts)).reshape(shape)


def _same_edges(graph: Graph, trained: Graph, rows: Array) -> bool:
    """Whether the graph is the trained one, in which its node i is rows[i]."""
    if graph.n_nodes != trained.n_nodes or (rows < 0).any():
        return False
    new, old = (one.matrix(one.edge_weights(float)) for one in (graph, trained))
    return bool(abs(new - old[rows][:, rows]).max() <= 1e-6 * new.max())

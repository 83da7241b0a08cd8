"""Label propagation (Zhu et al. 2003): no features, no parameters, only the graph.

Training nodes keep their label, and every other node's scores f are the mean of its neighbours'.
That f is the one that minimises Section 2.1's regulariser fᵀ Δ f, with the Laplacian Δ = D - A.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import diags_array

from ngat_np.arrays import Array, Rows
from ngat_np.data.dataset import Dataset
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models.base import Model, Params, Stage

FLOOR = 1e-6  # added to each score, so that a node which no label reaches has equal chances


class PropagationCache(NamedTuple):
    states: list[Array]  # the answers (N, C)
    embedding: Array  # (R, C) those of the rows


class LabelPropagation(Model):
    uses_features = False
    needs_symmetry = True  # for conjugate gradients

    def initial_params(self, rng: Generator) -> Params:
        """There are none."""
        if self.recipe.laplacian:
            raise InputError(
                "label-propagation minimises the Laplacian term exactly, so it needs no weight "
                "for it. Leave out the setting laplacian"
            )
        return {}

    def stages(self) -> list[Stage]:
        """Nothing is learned, so one epoch says it all."""
        return [Stage((), lr=0, epochs=1, patience=1)]

    def used_settings(self) -> set[str]:
        """None."""
        return set()

    def prepare(self, data: Dataset) -> Array:
        """The answers (N, C), from the labels of the training nodes alone."""
        self.check_graph(data.graph)
        train, weights = data.split.train, self.label_kind.weights
        if not len(train):
            raise InputError("label-propagation needs training nodes, whose labels it spreads")
        if data.labels.dtype.kind == "f":  # a number, or 1 and 0 for each of several labels
            values = np.ma.masked_invalid(data.labels[train].reshape(len(train), -1))
            mean = values.mean(axis=0).filled(0)  # stands in where nothing is known or reached
            answers = mean + harmonic(data.graph, train, values.filled(mean) - mean)
            if weights is None:
                return answers
            no, yes = weights[:, 0] * (1 - answers), weights[:, 1] * answers
            return yes / (no + yes)
        one_hot = (data.labels[train, None] == np.arange(self.n_classes)).astype(float)
        scores = np.maximum(harmonic(data.graph, train, one_hot), 0)
        # Class mass normalisation: the other nodes get each class as often as the training nodes.
        mass = np.delete(scores, train, axis=0).sum(axis=0)
        scores *= (one_hot.sum(axis=0) + 1) / (mass + FLOOR)
        if weights is not None:  # the best answer under a weighted loss is weight × probability
            scores[:, : len(weights)] *= weights
        scores[train] = one_hot
        totals = scores.sum(axis=1, keepdims=True)
        scores = scores / np.where(totals > 0, totals, 1) + FLOOR
        return (scores / scores.sum(axis=1, keepdims=True)).astype(self.dtype)

    def forward(
        self, inputs: Array, rows: Rows, rng: Generator | None = None
    ) -> tuple[Array, PropagationCache]:
        """Logits (R, C)."""
        logits = self.label_kind.encode(inputs[rows]).astype(self.dtype)
        return logits, PropagationCache([inputs], inputs[rows])

    def backward(self, d_logits: Array, cache: PropagationCache) -> Params:
        """No parameters, no gradients."""
        return {}


def harmonic(graph: Graph, fixed: Array, values: Array) -> Array:
    """f (N, C) with f[fixed] = values and Δ f = 0 elsewhere; 0 where no fixed node is reached.

    Averaging neighbours over and over gets there too, but conjugate gradients are far quicker.
    """
    from scipy.sparse.linalg import cg  # slow to import, and no other model needs it

    f = np.zeros((graph.n_nodes, values.shape[1]))
    f[fixed] = values
    free = np.setdiff1d(np.arange(graph.n_nodes), fixed)
    degrees = graph.totals.astype(float)
    laplacian = (diags_array(degrees) - graph.matrix(graph.edge_weights(float))).tocsr()[free]
    among_free, preconditioner = laplacian[:, free], diags_array(1 / degrees[free])
    for c, pull in enumerate(-(laplacian @ f).T):
        f[free, c] = cg(among_free, pull, rtol=1e-10, M=preconditioner)[0]
    return f

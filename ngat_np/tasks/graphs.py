"""Classify whole graphs, a mini-batch of them at a time."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Params
from ngat_np.data.graph_set import GraphSet
from ngat_np.errors import InputError
from ngat_np.metrics import Metrics
from ngat_np.models import NGAT, Model
from ngat_np.models.graph_classifier import GraphClassifier
from ngat_np.recipes.published import Table
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Outputs, Reasons, shuffled_batches, without_consistency
from ngat_np.tasks.classes import Classification

# fmt: off
# Xu et al. 2019: five layers with the input, and one of the widths and batch sizes that they try.
PAPER = {
    "depth": 5, "hidden": 32, "batch_size": 128, "embedding_dropout": 0, "dropout": 0,
    "lr": 0.01, "weight_decay": 0, "epochs": 350, "patience": 50, "monitor": "accuracy",
}
# docs/whole-graphs.md says how these were chosen.
TUNED: Table = {
    "*": PAPER | {"batch_size": 64, "lr": 0.005, "averaging": 0.9, "epochs": 200, "patience": 30},
    "proteins": {"depth": 3, "output_dropout": 0.5},
}
# NGAT of depth 1 is its embedding alone, so it pools nodes that have heard from no neighbour.
NO_EDGES = {"depth": 1, "aggregator": "none"}
# fmt: on


class Graphs(Classification):
    name, item = "graphs", "graph"
    settings = "pooling", "batch_size"
    takes, head = GraphSet, GraphClassifier
    model: GraphClassifier

    def __init__(self, model: GraphClassifier, data: GraphSet, seed: int) -> None:
        if not (len(data.split.train) and len(data.split.val)):
            raise InputError("the split needs at least one training and one validation graph")
        self.model, self.data = model, data
        self.validation = list(model.pieces(data, data.split.val))

    @classmethod
    def recipe(cls, name: str, model: type[Model], data: GraphSet) -> Recipe:
        """Every model gets the same training, so that a comparison shows the models."""
        if without_consistency(name, cls.name) == "paper":
            return Recipe().changed(**PAPER)
        return Recipe(**TUNED["*"] | TUNED.get(data.name, {}))

    @staticmethod
    def nodes_of(data: GraphSet) -> Any:
        """Those of all graphs together."""
        return data.nodes

    @staticmethod
    def step_share(data: GraphSet, recipe: Recipe) -> float:
        """That of a batch of the largest graphs."""
        return np.sort(np.diff(data.starts))[-recipe.batch_size :].sum() / data.starts[-1]

    def batches(self, rng: Generator) -> list[Array]:
        """Each training graph once."""
        return shuffled_batches(self.data.split.train, self.model.recipe.batch_size, rng)

    def loss_and_gradients(self, batch: Array, epoch: int, rng: Generator) -> tuple[float, Params]:
        """Cross-entropy of the graphs' labels."""
        model = self.model
        logits, cache = model.forward(model.prepare(self.data, batch), ALL, rng)
        loss, loss_cache = model.ops.cross_entropy(logits, self.data.labels[batch])
        grads = model.backward(model.ops.cross_entropy_backward(1.0, loss_cache), cache)
        return float(loss), grads | model.statistics(cache)

    def evaluate(self, part: str) -> Metrics:
        """A few thousand nodes at a time."""
        model, graphs = self.model, getattr(self.data.split, part)
        if not len(graphs):
            return Metrics()
        pieces = self.validation if part == "val" else model.pieces(self.data, graphs)
        logits = np.concatenate([model.forward(inputs, ALL)[0] for inputs in pieces])
        return self.measure(logits, self.data.labels[graphs])

    @classmethod
    def features_only(cls, data: GraphSet) -> Recipe | None:
        """The usual training. Without a test part it would have nothing to say."""
        return cls.recipe("tuned", NGAT, data).changed(**NO_EDGES) if len(data.split.test) else None

    @staticmethod
    def explain(model: GraphClassifier, data: Any, outputs: Outputs, graph: int) -> Reasons:
        """The graph's nodes by their weight in the pooling. For max, that is the columns won."""
        _, cache = model.forward(model.prepare(data, np.array([graph])), ALL)
        shares, pooling = cache.pool.shares.mean(axis=1), model.recipe.pooling
        if pooling in ("sum", "mean"):
            advice = "Attention pooling and max pooling weigh them differently."
            return Reasons(f"A {pooling} weighs all nodes alike. {advice}", {})
        ids = data.nodes.ids[data.starts[graph] : data.starts[graph + 1]]
        nodes = {"id": ids, "weight": shares / shares.sum()}
        return Reasons(f"Nodes by their share in {pooling} pooling", nodes)

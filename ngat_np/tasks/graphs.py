"""Classify whole graphs, a mini-batch of them at a time."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Params
from ngat_np.backend import Backend
from ngat_np.data.graph_set import GraphSet
from ngat_np.errors import InputError
from ngat_np.models import Model
from ngat_np.models.graph_classifier import GraphClassifier
from ngat_np.recipes.graphs import graph_recipe
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Task, shuffled_batches
from ngat_np.tasks.marks import Marks, of_classes


class Graphs(Task):
    name = "graphs"
    takes = GraphSet
    model: GraphClassifier

    def __init__(self, model: GraphClassifier, data: GraphSet, seed: int) -> None:
        if not (len(data.split.train) and len(data.split.val)):
            raise InputError("the split needs at least one training and one validation graph")
        self.model, self.data = model, data
        self.validation = list(model.pieces(data, data.split.val))

    @staticmethod
    def recipe(name: str, model: type[Model], data: Any) -> Recipe:
        """See recipes/graphs.py."""
        return graph_recipe(name, model, data)

    @staticmethod
    def build(
        kind: type[Model], recipe: Recipe, ops: Backend, data: Any, rng: Generator,
        dtype: Any = np.float32,
    ) -> Model:  # fmt: skip
        """The model as the encoder, under a pooling and a perceptron."""
        return GraphClassifier(kind, recipe, ops, data.n_features, data.n_classes, rng, dtype)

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

    def evaluate(self, part: str) -> Marks:
        """A few thousand nodes at a time."""
        model, graphs = self.model, getattr(self.data.split, part)
        if not len(graphs):
            return Marks()
        pieces = self.validation if part == "val" else model.pieces(self.data, graphs)
        logits = np.concatenate([model.forward(inputs, ALL)[0] for inputs in pieces])
        return of_classes(logits, self.data.labels[graphs], model.ops)

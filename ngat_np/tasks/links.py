"""Predict links: learn from most of a graph's edges to tell the others from pairs without one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Params
from ngat_np.backend import Backend
from ngat_np.data.dataset import Dataset
from ngat_np.data.links import Pairs, draw_unlinked, split_links, true_and_false, without_links
from ngat_np.models import Model
from ngat_np.models.link_scorer import LinkScorer
from ngat_np.recipes.links import link_recipe
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Task
from ngat_np.tasks.marks import Marks, auc, average_precision


class Links(Task):
    name = "links"

    def __init__(self, model: Model, data: Dataset, seed: int) -> None:
        self.model, self.split = model, split_links(data, seed)
        self.inputs = model.prepare(self.split.seen)

    @staticmethod
    def recipe(name: str, model: type[Model], data: Any) -> Recipe:
        """See recipes/links.py."""
        return link_recipe(name, model, data)

    @staticmethod
    def build(
        kind: type[Model], recipe: Recipe, ops: Backend, data: Any, rng: Generator,
        dtype: Any = np.float32,
    ) -> Model:  # fmt: skip
        """The model as the encoder, under a dot product."""
        return LinkScorer(kind, recipe, ops, data.n_features, 2, rng, dtype)

    def batches(self, rng: Generator) -> Iterator[tuple[Any, Pairs]]:
        """The training links, and as many other pairs, drawn afresh.

        A held-out link may be among those. Avoiding it would use what the model must not know.
        With `link_dropout`, the step takes only some links, and hides them from the encoder. That
        is the question that the test will ask: find an edge that the graph does not show.
        """
        (seen, train, _, _), inputs = self.split, self.inputs
        links = train
        if share := self.model.recipe.link_dropout:
            links = rng.choice(train, max(round(share * len(train)), 1), replace=False)
            inputs = self.model.prepare(without_links(seen, links))
        unlinked = draw_unlinked(train, seen.graph.n_nodes, len(links), rng, repeats=True)
        yield inputs, true_and_false(links, unlinked)

    def loss_and_gradients(self, batch: Any, epoch: int, rng: Generator) -> tuple[float, Params]:
        """Binary cross-entropy of the pairs' scores."""
        model, (inputs, (pairs, truth)) = self.model, batch
        scores, cache = model.forward(inputs, pairs, rng)
        loss, loss_cache = model.ops.binary_cross_entropy(scores, truth)
        grads = model.backward(model.ops.binary_cross_entropy_backward(1.0, loss_cache), cache)
        return float(loss), grads | model.statistics(cache)

    def evaluate(self, part: str) -> Marks:
        """On the fixed pairs, from the training edges alone."""
        pairs, truth = getattr(self.split, part)
        scores, _ = self.model.forward(self.inputs, pairs)
        loss, _ = self.model.ops.binary_cross_entropy(scores, truth)
        marks = Marks(float(loss), float(np.mean((scores > 0) == truth)), auc(scores, truth))
        return marks._replace(ap=average_precision(scores, truth)) if part == "test" else marks

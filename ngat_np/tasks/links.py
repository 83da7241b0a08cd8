"""Predict links: learn from most of a graph's edges to tell the others from pairs without one."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params
from ngat_np.data.dataset import Dataset
from ngat_np.data.links import (
    LinkSplit,
    draw_unlinked,
    split_links,
    true_and_false,
    with_edges_scaled,
    without_links,
)
from ngat_np.data.own import OwnData, is_featureless, with_names
from ngat_np.data.scaling import scale_rows
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.metrics import Metrics, auc, average_precision
from ngat_np.models import Model, ancestor_name
from ngat_np.models.link_scorer import LinkScorer
from ngat_np.ops.binary_cross_entropy import sigmoid
from ngat_np.ops.softmax import softmax
from ngat_np.recipes.links import GAE, TUNED, lightgcn_recipe
from ngat_np.recipes.named import get_recipe, look_up
from ngat_np.recipes.own_data import INPUT
from ngat_np.recipes.published import PUBLISHED
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Columns, Outputs, Task, without_consistency
from ngat_np.tasks.link_leaks import refuse_leaks
from ngat_np.tasks.pairs import (
    MAX_NODES,
    Entries,
    adamic_adar,
    best_unknown,
    linked,
    neighbour_counts,
    row_dots,
)


class Links(Task):
    name, item = "links", "link"
    settings: tuple[str, ...] = "length", "link_dropout"
    head, needs_labels = LinkScorer, False
    reported: tuple[str, ...] = "auc", "ap"
    rules = {
        "degree_product": ("Degree product", "busy nodes link with each other"),
        "adamic_adar": ("Adamic-Adar", "common neighbours, the rarer the better"),
        "feature_cosine": ("Feature cosine", "no edges"),
    }

    model: LinkScorer

    def __init__(self, model: Any, data: Dataset, seed: int) -> None:
        refuse_leaks(data)
        self.model, self.split = model, split_links(data, seed)
        self.inputs = model.prepare(self.split.seen)

    @classmethod
    def from_table(cls, name: str, model: type[Model], data: Dataset) -> Recipe:
        """`paper`, and any recipe for `gae`, is GAE's training. `tuned` was chosen for NGAT."""
        name, ancestor = without_consistency(name, cls.name), ancestor_name(model)
        if ancestor == "lightgcn":
            return lightgcn_recipe(name, data.graph)
        if name == "paper" or ancestor == "gae":
            return Recipe().changed(**GAE)
        recipe = look_up(TUNED, data.name)
        if ancestor in PUBLISHED:
            recipe = recipe.changed(depth=min(get_recipe("tuned", ancestor).depth, 3))
        return recipe.changed(**INPUT[data.scaling.kind]) if isinstance(data, OwnData) else recipe

    @staticmethod
    def for_seed(data: Dataset, seed: int) -> Dataset:
        """The edge features are scaled by the training links."""
        return with_edges_scaled(data.for_seed(seed), seed)

    @staticmethod
    def n_outputs(data: Dataset) -> int:
        """Linked or not."""
        return 2

    def batches(self, rng: Generator) -> Iterator[tuple[Any, Any]]:
        """The training links, and as many other pairs, drawn afresh.

        A held-out link may be among those. Avoiding it would use what the model must not know.
        """
        seen, train, _, _ = self.split
        links = train
        if share := self.model.recipe.link_dropout:
            links = rng.choice(train, max(round(share * len(train)), 1), replace=False)
        unlinked = draw_unlinked(train, seen.graph.n_nodes, len(links), rng, repeats=True)
        yield self.inputs_for(links), true_and_false(links, unlinked)

    def inputs_for(self, links: Array) -> Any:
        """With `link_dropout` the encoder does not see the links that the step learns from.

        That is the question that the test will ask: find an edge that the graph does not show.
        """
        if self.model.recipe.link_dropout:
            return self.model.prepare(without_links(self.split.seen, links))
        return self.inputs

    def loss_and_gradients(self, batch: Any, epoch: int, rng: Generator) -> tuple[float, Params]:
        """Binary cross-entropy of the pairs' scores."""
        model, (inputs, (pairs, truth)) = self.model, batch
        scores, cache = model.forward(inputs, pairs, rng)
        self.note_answers(scores, truth)
        loss, loss_cache = model.ops.binary_cross_entropy(scores, truth)
        grads = model.backward(model.ops.binary_cross_entropy_backward(1.0, loss_cache), cache)
        return float(loss), grads | model.statistics(cache)

    def watched_part(self) -> tuple[Graph, Any]:
        """All nodes, with the training links."""
        return self.split.seen.graph, self.inputs

    def evaluate(self, part: str) -> Metrics:
        """On the fixed pairs, from the training edges alone."""
        pairs, truth = getattr(self.split, part)
        z = self.model.vectors(self.inputs)
        scores, _ = self.model.ops.pair_scores(pairs, z)
        metrics = Metrics(self.measure(z, part), auc=auc(scores, truth))
        if part == "test":  # it is too slow for every epoch
            metrics["ap"] = average_precision(scores, truth)
        return metrics

    def measure(self, z: Array, part: str) -> Metrics:
        """The loss of the vectors z (N, d), and the share of right answers."""
        pairs, truth = getattr(self.split, part)
        scores, _ = self.model.ops.pair_scores(pairs, z)
        loss, _ = self.model.ops.binary_cross_entropy(scores, truth)
        return Metrics(loss=float(loss), **self.score_answers(scores, truth))

    @staticmethod
    def sizes(data: Dataset, seed: int) -> tuple[int, ...]:
        """The links, without the unlinked pairs beside them."""
        _, train, val, test = split_links(data, seed)
        return len(train), int(val.truth.sum()), int(test.truth.sum())

    @classmethod
    def baselines_for(cls, model: Model, data: Dataset, seed: int) -> dict[str, Metrics]:
        """The seed gives the rules the same edges and test pairs as the model had."""
        return cls.score_rules(split_links(data, seed))

    @classmethod
    def score_rules(cls, split: LinkSplit) -> dict[str, Metrics]:
        """The AUC and average precision of each of the `rules` that scores pairs."""
        seen, _, _, (pairs, truth) = split
        rules = {"degree_product": neighbour_counts(seen.graph)[pairs].prod(axis=1)}
        if "adamic_adar" in cls.rules:
            rules["adamic_adar"] = adamic_adar(seen.graph, pairs)
        if "feature_cosine" in cls.rules and not is_featureless(seen):
            rules["feature_cosine"] = row_dots(scale_rows(seen.features, "length"), pairs)
        return {
            rule: Metrics(auc=auc(scores, truth), ap=average_precision(scores, truth))
            for rule, scores in rules.items()
        }

    @staticmethod
    def with_test_part(model: Model, alike: Any, given: Any, whole: bool) -> Any:
        """The training's own graph, on which its seed holds out the same links, or another one."""
        from ngat_np.readers.transfer import is_unchanged, same_nodes  # which imports pandas

        trained = model.trained_on
        if is_unchanged(alike, trained):
            return trained
        if (same_nodes(alike, with_names(trained)) >= 0).any():
            raise InputError(
                "this graph has links that the model was trained on, so a test on it would be too "
                "easy. Leave out the data to get the run's own test, or train on this graph"
            )
        return alike

    @staticmethod
    def outputs(model: Model, data: Dataset) -> Outputs:
        """The vectors, from all of the graph's edges. They stand in for logits too."""
        vectors = model.embed(data)
        return Outputs(softmax(vectors), vectors)

    @staticmethod
    def can_list(data: Dataset) -> bool:
        """Up to MAX_NODES."""
        return data.graph.n_nodes <= MAX_NODES

    @classmethod
    def predictions(cls, data: Any, outputs: Outputs, with_truth: bool, top: int = 10) -> Columns:
        """`missing` for every node in turn."""
        if not cls.can_list(data):
            raise InputError(
                f"the missing links of every node are listed for up to {MAX_NODES:,} nodes, and "
                f"this graph has {len(data.ids):,}. Ask for one node's, or score a list of pairs"
            )
        return cls.missing(data, outputs, cls.askers(data), top)

    @classmethod
    def missing(cls, data: OwnData, outputs: Outputs, nodes: Array, top: int) -> Columns:
        """The likeliest links that these nodes lack. They all have the same `candidates`."""
        others = cls.candidates(data, nodes[0])
        best, scores = best_unknown(outputs.embeddings, nodes, others, linked(data.graph), top)
        rows, _ = places = np.nonzero(scores > -np.inf)
        return cls.table(data, nodes[rows], best[places], scores[places])

    @classmethod
    def score(cls, model: Model, data: OwnData, outputs: Outputs, pairs: Array) -> Columns:
        """The same columns for pairs (P, 2), and whether they are `linked` already."""
        (a, b), (scores, _) = pairs.T, model.ops.pair_scores(pairs, outputs.embeddings)
        return cls.table(data, a, b, scores) | {"linked": Entries(linked(data.graph))(a, b) > 0}

    @staticmethod
    def askers(data: OwnData) -> Array:
        """The nodes whose missing links `predictions` lists."""
        return np.arange(len(data.ids))

    @staticmethod
    def candidates(data: OwnData, node: int) -> Array:
        """The nodes that this one could be linked with."""
        return np.arange(len(data.ids))

    @staticmethod
    def table(data: OwnData, a: Array, b: Array, scores: Array) -> Columns:
        """The pairs (a, b) in the data's ids."""
        ids = {"source": data.ids[a], "target": data.ids[b]}
        return ids | {"score": scores, "probability": sigmoid(scores)}

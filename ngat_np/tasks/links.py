"""Predict links: learn from most of a graph's edges to tell the others from pairs without one."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.data.links import Pairs, draw_unlinked, split_links, true_and_false, without_links
from ngat_np.data.own import OwnData, with_names
from ngat_np.data.scaling import scale_rows
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.metrics import Metrics, auc, average_precision
from ngat_np.models import Model, ancestor_name
from ngat_np.models.link_scorer import LinkScorer
from ngat_np.ops.binary_cross_entropy import sigmoid
from ngat_np.ops.softmax import softmax
from ngat_np.recipes import get_recipe
from ngat_np.recipes.own_data import INPUT, feature_kind
from ngat_np.recipes.published import PUBLISHED, Table
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Columns, Outputs, Task, without_consistency

MAX_NODES = 50_000  # for the missing links of every node, since the time grows as N²
AT_A_TIME = 2**22  # scores

# fmt: off
# Kipf & Welling 2016. They keep the last epoch, and we the one that validates best.
GAE = {
    "depth": 2, "hidden": 32, "embedding_size": 16, "embedding_dropout": 0, "dropout": 0,
    "lr": 0.01, "weight_decay": 0, "epochs": 200, "patience": 200, "monitor": "auc",
}
# docs/links.md says how these were chosen.
TUNED: Table = {
    "*": {
        "depth": 3, "hidden": 64, "heads": 1, "embedding_size": 64, "length": 1.5,
        "activation": "tanh", "scaling": "length", "init": "identity", "identity_decay": 1,
        "input_dropout": 0.3, "embedding_dropout": 0.2, "dropout": 0,
        "lr": 0.01, "weight_decay": 0, "epochs": 500, "patience": 50, "monitor": "auc",
    },
    "pubmed": {
        "length": 2.5, "link_dropout": 0.4, "input_dropout": 0.1, "embedding_dropout": 0,
        "lr": 0.02, "averaging": 0.9, "epochs": 1000,
    },
}
# fmt: on


class Links(Task):
    name, item = "links", "link"
    settings = "length", "link_dropout"
    head, needs_labels = LinkScorer, False
    reported = "auc", "ap"
    rules = {
        "adamic_adar": ("Adamic-Adar", "common neighbours, the rarer the better"),
        "feature_cosine": ("Feature cosine", "no edges"),
    }

    def __init__(self, model: Model, data: Dataset, seed: int) -> None:
        self.model, self.split = model, split_links(data, seed)
        self.inputs = model.prepare(self.split.seen)

    @classmethod
    def from_table(cls, name: str, model: type[Model], data: Dataset) -> Recipe:
        """`paper`, and any recipe for `gae`, is GAE's training. `tuned` was chosen for NGAT."""
        name, ancestor = without_consistency(name, cls.name), ancestor_name(model)
        if name == "paper" or ancestor == "gae":
            return Recipe().changed(**GAE)
        recipe = Recipe(**TUNED["*"] | TUNED.get(data.name, {}))
        if ancestor in PUBLISHED:
            recipe = recipe.changed(depth=min(get_recipe("tuned", ancestor).depth, 3))
        return recipe.changed(**INPUT[data.scaling.kind]) if isinstance(data, OwnData) else recipe

    @staticmethod
    def n_outputs(data: Dataset) -> int:
        """Linked or not."""
        return 2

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
        self.note_answers(scores, truth)
        loss, loss_cache = model.ops.binary_cross_entropy(scores, truth)
        grads = model.backward(model.ops.binary_cross_entropy_backward(1.0, loss_cache), cache)
        return float(loss), grads | model.statistics(cache)

    @staticmethod
    def is_right(logits: Array, truth: Array) -> Array:
        """A score above 0 says that the pair is linked."""
        return (logits > 0) == truth

    def watched_part(self) -> tuple[Graph, Any]:
        """All nodes, with the training links."""
        return self.split.seen.graph, self.inputs

    def evaluate(self, part: str) -> Metrics:
        """On the fixed pairs, from the training edges alone."""
        pairs, truth = getattr(self.split, part)
        scores, _ = self.model.forward(self.inputs, pairs)
        loss, _ = self.model.ops.binary_cross_entropy(scores, truth)
        right = self.is_right(scores, truth)
        metrics = Metrics(loss=float(loss), accuracy=float(right.mean()), auc=auc(scores, truth))
        if part == "test":  # it is too slow for every epoch
            metrics["ap"] = average_precision(scores, truth)
        return metrics

    @staticmethod
    def sizes(data: Dataset, seed: int) -> tuple[int, ...]:
        """The links, without the unlinked pairs beside them."""
        _, train, val, test = split_links(data, seed)
        return len(train), int(val.truth.sum()), int(test.truth.sum())

    @staticmethod
    def baselines(data: Dataset, seed: int) -> dict[str, Metrics]:
        """The seed gives the rules the same edges and test pairs as the model had."""
        seen, _, _, (pairs, truth) = split_links(data, seed)
        rules = {"adamic_adar": adamic_adar(seen.graph, pairs)}
        if feature_kind(data) != "none":
            unit = scale_rows(seen.features, "length")
            rules["feature_cosine"] = _dots(unit, unit, pairs)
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
        return cls.missing(data, outputs, np.arange(len(data.ids)), top)

    @staticmethod
    def missing(data: OwnData, outputs: Outputs, nodes: Array, top: int) -> Columns:
        """The likeliest links that these nodes lack, from a few rows of the N × N at a time."""
        if not isinstance(top, int | np.integer) or top < 1:
            raise InputError(f"top must be a whole number, at least 1, not {top!r}")
        z, linked, found = outputs.embeddings, _linked(data.graph), []
        top = min(top, len(z))
        for some in np.array_split(nodes, min(len(nodes), len(nodes) * len(z) // AT_A_TIME + 1)):
            scores = z[some] @ z.T
            scores[linked[some].nonzero()] = -np.inf
            best = np.argpartition(scores, -top, axis=1)[:, -top:]
            found.append((np.repeat(some, top), best.ravel(), np.take_along_axis(scores, best, 1)))
        a, b, scores = (np.concatenate(part).ravel() for part in zip(*found))
        order = np.lexsort((b, -scores, a))
        order = order[scores[order] > -np.inf]
        return _table(data.ids, a[order], b[order], scores[order])

    @staticmethod
    def score(model: Model, data: OwnData, outputs: Outputs, pairs: Array) -> Columns:
        """The same columns for pairs (P, 2), and whether they are `linked` already."""
        (a, b), (scores, _) = pairs.T, model.ops.pair_scores(pairs, outputs.embeddings)
        linked = np.asarray(_linked(data.graph)[a, b]).ravel()
        return _table(data.ids, a, b, scores) | {"linked": linked}


def adamic_adar(graph: Graph, pairs: Array) -> Array:
    """(P,) Σ 1 / ln(degree) over the neighbours that the two share (Adamic & Adar 2003)."""
    edges = graph.matrix(graph.sources != graph.targets)
    links = (edges + edges.T).astype(float)
    rarity = 1 / np.log(np.maximum(links.sum(axis=0), 2))  # a common neighbour has two or more
    return _dots(links, links.multiply(rarity).tocsr(), pairs)


def _dots(left: Sparse, right: Sparse, pairs: Array) -> Array:
    """A few thousand pairs at a time, since each copies two rows."""
    parts = np.array_split(pairs, len(pairs) // 2048 + 1)
    return np.concatenate([left[p[:, 0]].multiply(right[p[:, 1]]).sum(axis=1) for p in parts])


@lru_cache(maxsize=1)  # a program may ask about one node after another
def _linked(graph: Graph) -> Sparse:
    """(N, N): an edge in either direction, or the same node twice."""
    edges = graph.matrix(np.ones(graph.n_edges, bool))
    return (edges + edges.T).tocsr()


def _table(ids: Array, a: Array, b: Array, scores: Array) -> Columns:
    return {"source": ids[a], "target": ids[b], "score": scores, "probability": sigmoid(scores)}

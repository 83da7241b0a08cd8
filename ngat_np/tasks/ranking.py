"""Links between users and items: rank the items that a user will take above all the others."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params
from ngat_np.data.dataset import Dataset
from ngat_np.data.links import LinkSplit, as_matrix, draw_items, pairs_of, split_links, user_first
from ngat_np.data.sides import ITEM, ITEM_PREFIX, NO_SIDE, USER, sides_of
from ngat_np.errors import InputError
from ngat_np.metrics import TOP, Metrics, recall_and_ndcg
from ngat_np.models import Model, ancestor_name
from ngat_np.recipes.links import RANKING
from ngat_np.settings import Recipe
from ngat_np.tasks.links import Links
from ngat_np.tasks.pairs import MAX_NODES, Entries, best_unknown, linked, neighbour_counts

STEPS = 8  # in an epoch, whatever the size: each step encodes the whole graph
VAL_USERS = 2000  # at most so many are ranked for after each epoch; the test takes all


class Ranking(Links):
    """What the task `links` becomes on a two-sided graph."""

    usual_model = "lightgcn"
    settings = (*Links.settings, "negatives")
    reported = "recall", "ndcg", "auc", "ap"
    # No Adamic-Adar, since a user and an item have no neighbour in common.
    rules = {
        "popular": ("Most popular", "the same list for every user"),
        "degree_product": Links.rules["degree_product"],
    }

    def __init__(self, model: Model, data: Any, seed: int) -> None:
        super().__init__(model, data, seed)
        self.sides, self.items = data.sides, np.flatnonzero(data.sides == ITEM)
        self.known = linked(self.split.seen.graph)[:, self.items]

    @classmethod
    def from_table(cls, name: str, model: type[Model], data: Dataset) -> Recipe:
        """Any other encoder keeps the shape that it has for one-sided links."""
        recipe = super().from_table(name, model, data)
        as_it_is = name == "paper" or ancestor_name(model) in ("gae", "lightgcn")
        return recipe.changed(monitor="ndcg", **({} if as_it_is else RANKING))

    def batches(self, rng: Generator) -> Iterator[tuple[Any, Array]]:
        """Drawn training links, each with its rivals.

        Every user is drawn equally often, since the metrics count a light user as a heavy one.
        """
        train, share = self.split.train, self.model.recipe.link_dropout
        pairs, size = user_first(pairs_of(train), self.sides), (share or 1 / STEPS) * len(train)
        chances = 1 / np.bincount(pairs[:, 0])[pairs[:, 0]]
        for _ in range(STEPS):
            drawn = rng.choice(len(train), math.ceil(size), not share, chances / chances.sum())
            if len(contests := self.contests(pairs[np.sort(drawn)], rng)):
                yield self.inputs_for(train[drawn]), contests

    def contests(self, links: Array, rng: Generator) -> Array:
        """(P, 1 + K, 2): each link (user, item), then that user with K items that it lacks."""
        links, rivals = draw_items(self.known, links, self.model.recipe.negatives, rng)
        items = np.column_stack([links[:, 1], self.items[rivals]])
        return np.stack(np.broadcast_arrays(links[:, :1], items), axis=2)

    def loss_and_gradients(self, batch: Any, epoch: int, rng: Generator) -> tuple[float, Params]:
        """-ln softmax of the true item among its rivals: a classification whose answer is 0.

        With one rival that is -ln sigmoid(true - rival), the BPR loss of Rendle et al. 2009.
        """
        model, (inputs, contests) = self.model, batch
        scores, cache = model.forward(inputs, contests.reshape(-1, 2), rng)
        logits, first = scores.reshape(len(contests), -1), np.zeros(len(contests), int)
        self.note_answers(logits, first)
        loss, loss_cache = model.ops.cross_entropy(logits, first)
        grads = model.backward(model.ops.cross_entropy_backward(1.0, loss_cache).ravel(), cache)
        return float(loss), grads | model.statistics(cache)

    def score_answers(self, logits: Array, truth: Array) -> Metrics:
        """The accuracy is how often the true item beats all its rivals."""
        return Metrics(accuracy=float(np.mean(logits[:, 0] > logits[:, 1:].max(axis=1))))

    def measure(self, z: Array, part: str) -> Metrics:
        """The loss against rivals that are the same each time, and the ranking of all items."""
        ops, (pairs, truth) = self.model.ops, getattr(self.split, part)
        contests = self.contests(pairs[truth], np.random.default_rng(0))
        logits = ops.pair_scores(contests.reshape(-1, 2), z)[0].reshape(len(contests), -1)
        first = np.zeros(len(contests), int)
        loss, _ = ops.cross_entropy(logits, first)
        right = self.score_answers(logits, first)
        return Metrics(loss=float(loss), **right, **ranked(z, self.split, part))

    @classmethod
    def baselines_for(cls, model: Model, data: Dataset, seed: int) -> dict[str, Metrics]:
        """The most popular items that a user lacks are ranked just as the model's are."""
        split = split_links(data, seed)
        counts = 1 + neighbour_counts(split.seen.graph)[:, None]  # as vectors, they rank by these
        found = {"popular": ranked(counts, split, "test")}
        return found | cls.score_rules(split)

    @staticmethod
    def has_learned(val: Metrics) -> bool:
        """On a sparse table, the steps of one epoch may find all that there is to find."""
        return val["auc"] > 0.6

    @staticmethod
    def can_list(data: Any) -> bool:
        """Up to as many pairs as one side may have."""
        return int(np.sum(data.sides == USER)) * int(np.sum(data.sides == ITEM)) <= MAX_NODES**2

    @staticmethod
    def askers(data: Any) -> Array:
        """The users."""
        return np.flatnonzero(data.sides == USER)

    @staticmethod
    def candidates(data: Any, node: int) -> Array:
        """The other side."""
        if data.sides[node] == NO_SIDE:
            raise InputError(f"{data.ids[node]} has no link, so it may be a user or an item")
        return np.flatnonzero(data.sides == USER + ITEM - data.sides[node])

    @staticmethod
    def table(data: Any, a: Array, b: Array, scores: Array) -> dict[str, Any]:
        """Only differences between a user's scores were trained, so there is no probability."""
        targets = np.array([name.removeprefix(ITEM_PREFIX) for name in data.ids[b]], object)
        titles = {} if data.titles is None else {"title": data.titles[b]}
        return {"source": data.ids[a], "target": targets, "score": scores, **titles}


def ranked(z: Array, split: LinkSplit, part: str) -> Metrics:
    """Recall and NDCG of each user's best items by the vectors z (N, d), among all it lacks."""
    (pairs, truth), seen, n = getattr(split, part), split.seen, len(z)
    wanted, known = as_matrix(pairs[truth], n), linked(seen.graph)
    users = np.unique(pairs[truth, 0])
    if part == "test":  # by now the validation links are known too
        known = known + as_matrix(split.val.nodes[split.val.truth], n)
    else:
        users = users[:: -(-len(users) // VAL_USERS)]
    best, _ = best_unknown(z, users, np.flatnonzero(sides_of(seen) == ITEM), known, TOP)
    hits = Entries(wanted)(users[:, None], best) > 0
    return recall_and_ndcg(hits, np.diff(wanted.indptr)[users])

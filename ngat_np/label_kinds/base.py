"""What the tasks, the reports and the predictor ask of a kind of label."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.errors import InputError
from ngat_np.metrics import Metrics, Tally
from ngat_np.settings import Recipe


class LabelKind(ABC):
    """An instance knows the labels of one training part, and of no other.

    A model gives `logits` (R, C) for R nodes or graphs, and `decode` makes `answers` (R, C) of
    them. `labels` are stored as data/labels.py says, and `names` has one for each of the C columns.
    """

    name: str
    reported: tuple[str, ...]  # the metrics in a summary, the most telling first
    monitors: tuple[str, ...]  # those that can pick the epoch, besides the loss
    rules: dict[str, tuple[str, str]]  # the title of each baseline, and what it goes by
    settings: tuple[str, ...] = ()  # the fields of the recipe that only some kinds can use
    has_columns = True  # if not, `predict` leaves that axis out
    weights: Array | None = None  # of the cases in the loss, if they have any
    unit = 1.0  # a usual size of an answer

    @abstractmethod
    def __init__(self, labels: Array, recipe: Recipe) -> None: ...

    @classmethod
    def suited(cls, recipe: Recipe) -> Recipe:
        """One of the package's recipes, without what has no meaning for these labels."""
        off: dict[str, Any] = {k: v for k, v in _OFF.items() if k not in cls.settings}
        off |= {} if recipe.monitor in cls.monitors else {"monitor": "loss"}
        return recipe.changed(**off)

    @classmethod
    def check(cls, recipe: Recipe) -> None:
        """Refuse what a user has set, if it has no meaning for these labels."""
        for name, usable in cls.suited(recipe).as_dict().items():
            if (given := getattr(recipe, name)) != usable:
                others = ", ".join(("loss", *cls.monitors))
                raise InputError(
                    f"{name} {given} has no meaning for labels of the kind {cls.name}; "
                    + (f"choose from {others}" if name == "monitor" else "leave it out")
                )

    @classmethod
    def has_rare(cls, labels: Array) -> bool:
        """Whether some answer is so rare among these labels that weights are worth a try."""
        return False

    # Training

    @abstractmethod
    def loss(self, ops: Backend, logits: Array, labels: Array) -> tuple[Array, Any]:
        """A scalar, and a cache."""

    @abstractmethod
    def loss_backward(self, ops: Backend, d_loss: float, cache: Any) -> Array:
        """d_logits (R, C)."""

    @abstractmethod
    def decode(self, logits: Array) -> Array:
        """The answers (R, C): probabilities, or numbers in the user's units."""

    @abstractmethod
    def encode(self, answers: Array) -> Array:
        """The logits that `decode` turns into these answers."""

    def corrected(self, logits: Array, data: Any, then: Array) -> Array:
        """All nodes' logits (N, C), after whatever the recipe does with the training labels.

        `then` (N, C) has the logits that the training nodes get on the data of the training.
        """
        return logits

    # Scoring

    @abstractmethod
    def metrics(self, logits: Array, labels: Array) -> Metrics:
        """All but the loss."""

    @abstractmethod
    def baselines(self, labels: Array) -> dict[str, Metrics]:
        """How each of the `rules`, which give everything one answer, does on these labels."""

    def tally(self, answers: Array, labels: Array, names: list[str]) -> Tally | None:
        """How often each column was named and was true, if the answers are yes or no."""
        return None

    # Predicting

    @classmethod
    @abstractmethod
    def decide(cls, answers: Array) -> Array:
        """The predictions, in the form of labels."""

    @classmethod
    @abstractmethod
    def shown(cls, labels: Array, names: Sequence[str]) -> Array:
        """(R,) the labels as cells of a table, which are empty where there is none."""

    @classmethod
    @abstractmethod
    def headline(cls, answer: Array, names: Sequence[str]) -> str:
        """One row (C,) of the answers, in words."""

    def lead(self, logits: Array, names: Sequence[str]) -> tuple[Array, str]:
        """The factors (C,) of the sum of logits that stands for this prediction, and its name."""
        top = int(logits.argmax())
        return 1.0 * (np.arange(len(logits)) == top), f"the logit of {names[top]}"

    @staticmethod
    @abstractmethod
    def groups(labels: Array, names: Sequence[str]) -> tuple[Array, Sequence[str]]:
        """(R,) one colour for each row of a picture, with -1 for none, and the colours' names."""

    @classmethod
    def predicted(cls, answers: Array, names: Sequence[str]) -> Array:
        """(R,) the predictions as cells of a table."""
        return cls.shown(cls.decide(answers), names)

    @classmethod
    def columns(cls, answers: Array, names: Sequence[str], truth: dict[str, Array]) -> Any:
        """The table of predictions after its ids, with the columns of `truth` in their place."""
        chances = {f"p({name})": p for name, p in zip(names, answers.T)}
        return {"predicted": cls.predicted(answers, names)} | truth | chances


_OFF = {"consistency": 0.0, "class_weights": "none", "residuals": 0.0}
RARE = 5  # an answer is rare if another is at least this many times as common
POWERS = {"sqrt": 0.5, "balanced": 1.0}  # of 1 / count, by the recipe's `class_weights`


def weights_for(counts: Array, recipe: Recipe) -> Array | None:
    """A weight for each of these counts (..., K), such that the cases' mean weight stays 1."""
    if recipe.class_weights not in POWERS:
        return None
    weights = np.maximum(counts, 1) ** -POWERS[recipe.class_weights]
    total = (weights * counts).sum(axis=-1, keepdims=True)
    return weights * counts.sum(axis=-1, keepdims=True) / np.where(total > 0, total, 1)


def weighted(loss: Any, logits: Array, labels: Array, weights: Array) -> tuple[Array, Any]:
    """The mean over R cases of weights (R,) times a loss op's value for each.

    The op gives a mean, so it is called once for the cases of each weight.
    """
    order = np.argsort(weights, kind="stable")
    total, parts = np.zeros(()), []
    for rows in np.split(order, np.flatnonzero(np.diff(weights[order])) + 1):
        share = float(weights[rows].mean()) * len(rows) / len(order)
        value, cache = loss(logits[rows], labels[rows])
        total = total + share * value
        parts.append((share, cache))
    return total, (order, parts)


def weighted_backward(loss_backward: Any, d_loss: float, cache: Any) -> Array:
    """Each part's gradient, scaled by its share, goes back to its rows."""
    order, parts = cache
    d_sorted = np.concatenate([loss_backward(share * d_loss, part) for share, part in parts])
    return d_sorted[np.argsort(order)]

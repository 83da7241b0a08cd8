"""A number: one output, and squared error.

The model learns z = (y - mean) / spread, with both taken from the training part. So the unit and
the offset of y do not matter, and a loss of 1 is that of always answering the mean.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.errors import InputError
from ngat_np.label_kinds.base import LabelKind
from ngat_np.label_kinds.residuals import spread
from ngat_np.metrics import Metrics
from ngat_np.settings import Recipe


class Number(LabelKind):
    name = "number"
    reported = monitors = "rmse", "mae", "r2"
    rules = {"mean": ("The mean", "of the training labels")}
    settings = ("residuals",)
    has_columns = False

    def __init__(self, labels: Array, recipe: Recipe) -> None:
        if not np.ptp(labels):
            raise InputError(f"every training label is {labels[0]:g}, so there is nothing to learn")
        self.mean, self.unit = float(labels.mean()), float(labels.std())
        self.alpha = recipe.residuals

    def loss(self, ops: Backend, logits: Array, labels: Array) -> tuple[Array, Any]:
        """The mean of (output - z)²."""
        return ops.squared_error(logits[:, 0], self.encode(labels))

    def loss_backward(self, ops: Backend, d_loss: float, cache: Any) -> Array:
        """d_logits (R, 1)."""
        return ops.squared_error_backward(d_loss, cache)[:, None]

    def decode(self, logits: Array) -> Array:
        """Back in the user's units. In float64, since the mean may be far above the spread."""
        return self.mean + self.unit * logits.astype(float)

    def encode(self, answers: Array) -> Array:
        """z."""
        return (answers - self.mean) / self.unit

    def corrected(self, logits: Array, data: Any, then: Array) -> Array:
        """Plus the residuals that spread from the training nodes, if the recipe says so."""
        if not (self.alpha and len(train := data.split.train)):
            return logits
        residuals = self.encode(data.labels[train]) - then[train, 0]
        return logits + spread(data.graph, train, residuals, self.alpha)[:, None]

    def metrics(self, logits: Array, labels: Array) -> Metrics:
        """In the user's units. R² is 1 without errors, and 0 for the mean of these very labels."""
        errors = self.decode(logits)[:, 0] - labels
        squared = float(np.mean(errors**2))
        r2 = 1 - squared / float(labels.var()) if np.ptp(labels) else math.nan
        return Metrics(rmse=math.sqrt(squared), mae=float(np.abs(errors).mean()), r2=r2)

    def baselines(self, labels: Array) -> dict[str, Metrics]:
        """An output of 0 stands for the mean."""
        return {"mean": self.metrics(np.zeros((len(labels), 1)), labels)}

    @classmethod
    def decide(cls, answers: Array) -> Array:
        """The one column."""
        return answers[:, 0]

    @classmethod
    def shown(cls, labels: Array, names: Sequence[str]) -> Array:
        """They stay numbers."""
        return labels

    @classmethod
    def headline(cls, answer: Array, names: Sequence[str]) -> str:
        """The number."""
        return f"{answer[0]:,.2f}" if abs(answer[0]) >= 1000 else f"{answer[0]:.5g}"

    def lead(self, logits: Array, names: Sequence[str]) -> tuple[Array, str]:
        """The number itself, in the user's units."""
        return np.array([self.unit]), "the predicted number"

    @staticmethod
    def groups(labels: Array, names: Sequence[str]) -> tuple[Array, Sequence[str]]:
        """Up to five ranges, with as many labels each."""
        cuts = np.unique(np.nanquantile(labels, np.linspace(0, 1, 6)))
        ranges = [f"{low:.4g} to {high:.4g}" for low, high in zip(cuts, cuts[1:])]
        return np.where(np.isnan(labels), -1, cuts[1:-1].searchsorted(labels)), ranges

    @classmethod
    def columns(cls, answers: Array, names: Sequence[str], truth: dict[str, Array]) -> Any:
        """There are no probabilities."""
        return {"predicted": cls.decide(answers)} | truth

"""How well some answers agree with the truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.errors import InputError

# Each metric's name, and its title in a report. Higher is better for all of them.
METRICS = {"accuracy": "Test accuracy", "auc": "Test AUC", "ap": "Avg. precision"}
# Those that a run's row in a table records.
SCORES = "val_accuracy", "test_accuracy", "val_auc", "test_auc", "test_ap"


class Metrics(dict[str, float]):
    """The "loss" and any of METRICS, by name. One that was not measured is NaN."""

    def __missing__(self, name: str) -> float:
        return math.nan

    @classmethod
    def mean(cls, several: Sequence["Metrics"]) -> "Metrics":
        """Of each metric that the first one has."""
        return cls({name: float(np.mean([one[name] for one in several])) for name in several[0]})

    def rank(self, monitor: str) -> tuple[float, float]:
        """Lower is better: by the monitored metric, and then by the loss."""
        if monitor == "auc" and math.isnan(self["auc"]):
            raise InputError(
                "AUC needs exactly two classes, both of them among the validation labels; "
                "monitor loss or accuracy instead"
            )
        return 0 if monitor == "loss" else -self[monitor], self["loss"]


def auc(scores: Array, truth: Array) -> float:
    """How often a true case scores above a false one, with half a point for a tie.

    scikit-learn's gives the same, but takes as long as a whole epoch on Cora.
    """
    true, false = np.sort(scores[truth]), np.sort(scores[~truth])
    if not (len(true) and len(false)):
        return math.nan
    beaten = false.searchsorted(true, "left") + false.searchsorted(true, "right")
    return float(beaten.mean() / (2 * len(false)))


def average_precision(scores: Array, truth: Array) -> float:
    """Going down the ranking, the share of true cases so far, averaged over the true cases."""
    from sklearn.metrics import average_precision_score

    return float(average_precision_score(truth, scores)) if np.isfinite(scores).all() else math.nan


@dataclass(frozen=True)
class Confusion:
    """How often each class was taken for each other one."""

    classes: list[str]
    counts: Array  # (C, C) by true class (rows) and predicted class (columns)

    @classmethod
    def of(cls, truth: Array, predicted: Array, classes: list[str]) -> "Confusion":
        """From the true and the predicted class (R,) of each case."""
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (truth, predicted), 1)
        return cls(classes, counts)

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(self.classes, self.counts + other.counts)

    @property
    def sizes(self) -> Array:
        """(C,) the cases that truly are of each class."""
        return self.counts.sum(axis=1)

    @property
    def precision(self) -> Array:
        """(C,) the share of each class's predictions that is right; NaN if it is never named."""
        return _share(self.counts.diagonal(), self.counts.sum(axis=0))

    @property
    def recall(self) -> Array:
        """(C,) the share of each class that was found; NaN for a class without cases."""
        return _share(self.counts.diagonal(), self.sizes)

    @property
    def f1(self) -> Array:
        """(C,) 2 right / (true + predicted); NaN for a class that is neither."""
        return _share(2 * self.counts.diagonal(), self.sizes + self.counts.sum(axis=0))

    def rows(self) -> list[dict[str, Any]]:
        """For each class its name, precision, recall and F1, and how many cases it has."""
        columns = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return [
            {"class": name}
            | {key: float(values[k]) for key, values in columns.items()}
            | {"count": int(size)}
            for k, (name, size) in enumerate(zip(self.classes, self.sizes))
        ]

    def metrics(self) -> Metrics:
        """The means over the classes, in which a rare one counts in full."""
        if not self.counts.any():
            return Metrics()
        means = {"macro_f1": np.nanmean(self.f1), "balanced_accuracy": np.nanmean(self.recall)}
        return Metrics({name: float(mean) for name, mean in means.items()})


def _share(part: Array, whole: Array) -> Array:
    return part / np.where(whole > 0, whole, np.nan)

"""How well some answers agree with the truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.errors import InputError


class Metric(NamedTuple):
    title: str  # of its line in a report
    short: str  # within a line
    form: str = ".1%"
    is_error: bool = False  # if so, lower is better, and it has the labels' unit

    @property
    def scale(self) -> int:
        """A share is drawn in percent."""
        return 100 if self.form.endswith("%") else 1

    def show(self, value: float) -> str:
        """A large error is written out, and not as a power of ten."""
        return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else format(value, self.form)

    @property
    def axis(self) -> str:
        """Its name on a plot."""
        return f"{self.short} (%)" if self.scale == 100 else self.short


TOP = 20  # the length of the list by which a ranking is judged
# The first of these that a run has is its `leading` one.
METRICS = {
    "accuracy": Metric("Test accuracy", "accuracy"),
    "auc": Metric("Test AUC", "AUC"),
    "ap": Metric("Avg. precision", "precision"),
    "recall": Metric(f"Recall at {TOP}", "recall"),
    "ndcg": Metric(f"NDCG at {TOP}", "NDCG"),
    "rmse": Metric("Test RMSE", "RMSE", ".4g", is_error=True),
    "mae": Metric("Test MAE", "MAE", ".4g", is_error=True),
    "r2": Metric("Test R²", "R²", ".3f"),
    "micro_f1": Metric("Test micro-F1", "micro-F1"),
    "macro_f1": Metric("Test macro-F1", "macro-F1"),
}
# Those that a run's row in a table records.
SCORES = tuple(f"{part}_{name}" for name in METRICS for part in ("val", "test"))


class Metrics(dict[str, float]):
    """The "loss" and any of METRICS, by name. One that was not measured is NaN."""

    def __missing__(self, name: str) -> float:
        return math.nan

    @classmethod
    def mean(cls, several: Sequence["Metrics"]) -> "Metrics":
        """Of each metric that the first one has."""
        return cls({name: float(np.mean([one[name] for one in several])) for name in several[0]})

    @property
    def leading(self) -> str:
        """The name of the metric that is shown where there is room for one."""
        return next((name for name in METRICS if name in self), "accuracy")

    @property
    def f1(self) -> float:
        """Macro-F1 or, if there is a micro-F1 too, the mean of both."""
        return (self["macro_f1"] + self.get("micro_f1", self["macro_f1"])) / 2

    def text(self, name: str) -> str:
        """As in "accuracy 81.0%"."""
        return f"{METRICS[name].short} {METRICS[name].show(self[name])}"

    def rank(self, monitor: str) -> tuple[float, float]:
        """Lower is better: by the monitored metric, and then by the loss."""
        if monitor == "loss":
            return 0, self["loss"]
        if monitor == "auc" and math.isnan(self["auc"]):
            raise InputError(
                "AUC needs exactly two classes, both of them among the validation labels; "
                "monitor loss or accuracy instead"
            )
        if monitor not in self:
            raise InputError(f"there is no {monitor} to monitor here, only {', '.join(self)}")
        value = np.nan_to_num(self[monitor])  # one that is not defined leaves it to the loss
        return value if METRICS[monitor].is_error else -value, self["loss"]


def auc(scores: Array, truth: Array) -> float:
    """How often a true case scores above a false one, with half a point for a tie.

    scikit-learn's gives the same, but takes as long as a whole epoch on Cora.

    Args:
        scores: (P,) a number for each case.
        truth: (P,) whether the case is true.

    Returns:
        A share, or NaN if all cases are true or all are false.

    Example:
        >>> ng.metrics.auc(np.array([0.9, 0.2, 0.4]), np.array([1, 1, 0]))
        0.5
    """
    scores, truth = np.asarray(scores), np.asarray(truth, bool)
    true, false = np.sort(scores[truth]), np.sort(scores[~truth])
    if not (len(true) and len(false)):
        return math.nan
    beaten = false.searchsorted(true, "left") + false.searchsorted(true, "right")
    return float(beaten.mean() / (2 * len(false)))


def average_precision(scores: Array, truth: Array) -> float:
    """Going down the ranking, the share of true cases so far, averaged over the true cases.

    Args:
        scores: (P,) a number for each case.
        truth: (P,) whether the case is true.

    Returns:
        A share, or NaN if a score is not finite.

    Example:
        >>> ng.metrics.average_precision(np.array([0.9, 0.2]), np.array([False, True]))
        0.5
    """
    from sklearn.metrics import average_precision_score

    return float(average_precision_score(truth, scores)) if np.isfinite(scores).all() else math.nan


def recall_and_ndcg(hits: Array, wanted: Array) -> Metrics:
    """Means over U users, from which places (U, K) of their lists hold one of `wanted` (U,) items.

    Recall is the share of a user's items that is listed. In NDCG place k earns 1 / log2(k + 1),
    and the sum is divided by that of the best list there could be.
    """
    gains = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    ideal = gains.cumsum()[np.minimum(wanted, len(gains)) - 1]
    recall, ndcg = hits.sum(axis=1) / wanted, hits @ gains / ideal
    return Metrics(recall=float(recall.mean()), ndcg=float(ndcg.mean()))


def macro_f1(right: Array, true: Array, named: Array) -> float:
    """The mean of 2 right / (true + named), over those of C classes that are true or named."""
    seen = true + named > 0
    return float(np.mean(2 * right[seen] / (true + named)[seen])) if seen.any() else math.nan


@dataclass(frozen=True)
class Tally:
    """How each of C classes or labels fared."""

    classes: list[str]
    right: Array  # (C,) the cases that have it, and for which it was named
    sizes: Array  # (C,) the cases that truly have it
    named: Array  # (C,) the cases for which it was predicted

    @property
    def precision(self) -> Array:
        """(C,) the share of each class's predictions that is right; NaN if it is never named."""
        return _share(self.right, self.named)

    @property
    def recall(self) -> Array:
        """(C,) the share of each class that was found; NaN for a class without cases."""
        return _share(self.right, self.sizes)

    @property
    def f1(self) -> Array:
        """(C,) 2 right / (true + predicted); NaN for a class that is neither."""
        return _share(2 * self.right, self.sizes + self.named)

    def rows(self) -> list[dict[str, Any]]:
        """For each class its name, precision, recall and F1, and how many cases it has."""
        columns = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return [
            {"class": name}
            | {key: float(values[k]) for key, values in columns.items()}
            | {"count": int(size)}
            for k, (name, size) in enumerate(zip(self.classes, self.sizes))
        ]


@dataclass(frozen=True)
class Confusion(Tally):
    """Also how often each class was taken for each other one."""

    counts: Array  # (C, C) by true class (rows) and predicted class (columns)

    @classmethod
    def of(cls, truth: Array, predicted: Array, classes: list[str]) -> "Confusion":
        """From the true and the predicted class (R,) of each case."""
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (truth, predicted), 1)
        return cls(classes, counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0), counts)

    def metrics(self) -> Metrics:
        """The means over the classes, in which a rare one counts in full."""
        if not self.counts.any():
            return Metrics()
        means = {"macro_f1": np.nanmean(self.f1), "balanced_accuracy": np.nanmean(self.recall)}
        return Metrics({name: float(mean) for name, mean in means.items()})


def _share(part: Array, whole: Array) -> Array:
    return part / np.where(whole > 0, whole, np.nan)

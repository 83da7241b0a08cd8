"""How good a model is on the test nodes, and whether the graph helped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.graph_set import GraphSet
from ngat_np.data.own.notes import Notes, count
from ngat_np.kernels.runtime.threads import use_threads
from ngat_np.models import NGAT
from ngat_np.recipes.graphs import NO_EDGES, graph_recipe
from ngat_np.recipes.own_data import FEATURES_ONLY
from ngat_np.runs.folder import named
from ngat_np.runs.link_scores import LinkScores, link_scores
from ngat_np.settings import Recipe
from ngat_np.training import Run, fit

MAX_PRINTED_CLASSES = 12


@dataclass(frozen=True, repr=False)
class Scores:
    """Fractions of the test nodes or graphs, NaN without any. Printed, it is a short report."""

    classes: list[str]
    confusion: Array  # (C, C) test nodes by true class (rows) and predicted class (columns)
    majority_accuracy: float  # of always naming the commonest class of the training nodes
    features_only_accuracy: float  # of a perceptron that sees no edge; NaN without features
    item: str = "node"  # or "graph"

    @property
    def accuracy(self) -> float:
        """The share of test nodes that are right."""
        total = self.confusion.sum()
        return float(self.confusion.trace() / total) if total else math.nan

    @property
    def macro_f1(self) -> float:
        """The mean of F1 = 2 right / (true + predicted) over the classes that occur in either."""
        both = self.confusion.sum(axis=0) + self.confusion.sum(axis=1)
        f1 = 2 * self.confusion.diagonal()[both > 0] / both[both > 0]
        return float(f1.mean()) if len(f1) else math.nan

    def details(self) -> Notes:
        """All but the accuracy, as lines to print."""
        notes, total = Notes(), int(self.confusion.sum())
        if not total:
            return notes
        if not math.isnan(self.features_only_accuracy):
            notes.add(
                "Features only", f"{self.features_only_accuracy:.1%} (a perceptron, no edges)"
            )
        notes.add("Majority class", f"{self.majority_accuracy:.1%}")
        error = math.sqrt(0.25 / total)  # the standard error of an accuracy is at most this
        if error > 0.025:
            tested = count(total, f"test {self.item}")
            notes.add("Noise", f"up to ± {100 * error:.0f} points, with {tested}")
        notes.add("Macro-F1", f"{self.macro_f1:.3f}")
        if len(self.classes) <= MAX_PRINTED_CLASSES:
            what = f"test {self.item}s by true class (rows) and predicted class (columns)"
            notes.add("Confusion", what)
            notes += [("Confusion", line) for line in self._table()]
        return notes

    def plot(self) -> Any:
        """A figure of the confusion matrix, beside the accuracy and its baselines."""
        from ngat_np.plots.predictions import confusion_and_baselines

        bars = {
            "this model": self.accuracy,
            "features only": self.features_only_accuracy,
            "majority class": self.majority_accuracy,
        }
        return confusion_and_baselines(self.confusion, self.classes, bars)

    def _table(self) -> list[str]:
        """Columns go by the letter of their row, since names are too wide."""
        letters = [chr(ord("a") + k) for k in range(len(self.classes))]
        names = ["", *(f"({letter}) {name[:30]}" for letter, name in zip(letters, self.classes))]
        rows = [[f"({letter})" for letter in letters], *self.confusion.tolist()]
        left, width = max(map(len, names)), max(len(str(self.confusion.max())), 3) + 2
        return [
            f"{name:<{left}}" + "".join(f"{cell:>{width}}" for cell in row)
            for name, row in zip(names, rows)
        ]

    def __repr__(self) -> str:
        accuracy = f"no test {self.item}s" if math.isnan(self.accuracy) else f"{self.accuracy:.1%}"
        return str(Notes([("Test accuracy", accuracy), *self.details()]))


def assess(run: Run, data: Any) -> Scores | LinkScores:
    """Score a run on its test part, beside baselines. The features-only one is trained for this."""
    if run.task == "links":
        return link_scores([run], data)
    backend = "numba" if run.model.ops.name == "numba" else "numpy"  # without the swapped ops
    baseline = features_only_accuracy(data, [run.seed], backend=backend)
    with use_threads(None):
        return score(run.model.predict(data).argmax(axis=1), data.for_seed(run.seed), baseline)


def score(predicted: Array, data: Any, features_only: float = math.nan) -> Scores:
    """From the predicted class (N,) of each node, or of each graph of a set."""
    test, truth = data.split.test, data.labels[data.split.test]
    confusion = np.zeros((data.n_classes, data.n_classes), int)
    np.add.at(confusion, (truth, predicted[test]), 1)
    commonest = np.bincount(data.labels[data.split.train]).argmax()
    majority = float(np.mean(truth == commonest)) if len(test) else math.nan
    item = "graph" if isinstance(data, GraphSet) else "node"
    return Scores(named(data).classes, confusion, majority, features_only, item)


def features_only_accuracy(data: Any, seeds: Sequence[int], **options: Any) -> float:
    """The mean test accuracy of a model that sees no edge, on the same features and split."""
    if isinstance(data, GraphSet):
        recipe = graph_recipe("tuned", NGAT, data).changed(**NO_EDGES)
    elif settings := FEATURES_ONLY.get(named(data).scaling.kind):
        recipe = Recipe(**settings)
    else:
        return math.nan
    if not len(data.split.test):
        return math.nan
    runs = (fit(data, NGAT, recipe, seed, **options) for seed in seeds)
    return float(np.mean([run.test_accuracy for run in runs]))

"""How good a model is on the test nodes, and whether the graph helped."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.graph_set import GraphSet
from ngat_np.threads import use_threads
from ngat_np.models import NGAT
from ngat_np.readers.notes import Notes, count, quote
from ngat_np.recipes.entrants import FEATURES_ALONE
from ngat_np.recipes.graphs import NO_EDGES, graph_recipe
from ngat_np.recipes.own_data import FEATURES_ONLY, feature_kind
from ngat_np.runs.folder import named
from ngat_np.runs.link_scores import LinkScores, link_scores
from ngat_np.settings import Recipe
from ngat_np.training import Run, fit

MAX_PRINTED_CLASSES = 12
RARE = 2  # a class is rare if another is at least this many times as large


@dataclass(frozen=True, repr=False)
class Scores:
    """Fractions of the test nodes or graphs, NaN without any. Printed, it is a short report."""

    classes: list[str]
    confusion: Array  # (C, C) test nodes by true class (rows) and predicted class (columns)
    majority_accuracy: float  # of always naming the commonest class of the training nodes
    features_only_accuracy: float  # of a perceptron that sees no edge; NaN without features
    item: str = "node"  # or "graph"
    auc: float = math.nan  # with two classes
    warning: str = ""  # if the features alone did better on validation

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

    @property
    def balanced_accuracy(self) -> float:
        """The mean over the classes of the share that is found, so a rare one counts in full."""
        sizes = self.confusion.sum(axis=1)
        recalls = self.confusion.diagonal()[sizes > 0] / sizes[sizes > 0]
        return float(recalls.mean()) if len(recalls) else math.nan

    def details(self) -> Notes:
        """All but the accuracy, as lines to print."""
        notes, total = Notes(), int(self.confusion.sum())
        if self.warning:
            notes.add("Warning", self.warning)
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
        sizes = self.confusion.sum(axis=1)
        rare = min(np.flatnonzero(sizes), key=lambda k: sizes[k])
        if sizes[rare] * RARE <= sizes.max():
            of = count(sizes[rare], f"test {self.item}")
            found = f"{quote(self.classes[rare])}: {self.confusion[rare, rare]:,} found of {of}"
            notes.add("Rarest class", f"{found}; balanced accuracy {self.balanced_accuracy:.1%}")
            if self.auc > 0.5 and 2 * self.confusion[rare, rare] < sizes[rare]:
                notes.add("Rarest class", "to find more, sort the predictions by its probability")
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
        auc = [] if math.isnan(self.auc) else [("Test AUC", f"{self.auc:.1%}")]
        return str(Notes([("Test accuracy", accuracy), *auc, *self.details()]))


def assess(run: Run, data: Any) -> Scores | LinkScores:
    """Score a run on its test part, beside baselines. The features-only one is trained for this."""
    if run.task == "links":
        return link_scores([run], data)
    backend = "numba" if run.model.ops.name == "numba" else "numpy"  # without the swapped ops
    baselines = features_only_runs([(run, data)], backend=backend)
    with use_threads(None):
        predicted = run.model.predict(data).argmax(axis=1)
    scores = score(predicted, data.for_seed(run.seed), mean_of(baselines, "test_accuracy"))
    return replace(scores, auc=run.test_auc, warning=loss_to_features([run], baselines))


def score(predicted: Array, data: Any, features_only: float = math.nan) -> Scores:
    """From the predicted class (N,) of each node, or of each graph of a set."""
    test, truth = data.split.test, data.labels[data.split.test]
    confusion = np.zeros((data.n_classes, data.n_classes), int)
    np.add.at(confusion, (truth, predicted[test]), 1)
    commonest = np.bincount(data.labels[data.split.train]).argmax()
    majority = float(np.mean(truth == commonest)) if len(test) else math.nan
    item = "graph" if isinstance(data, GraphSet) else "node"
    return Scores(named(data).classes, confusion, majority, features_only, item)


def features_only_runs(trials: Sequence[tuple[Run, Any]], **options: Any) -> list[Run]:
    """For each run and its data, a model that sees no edge, with the same seed and split."""
    found = []
    for run, data in trials:
        if run.race and FEATURES_ALONE in run.race.runs:
            found.append(run.race.runs[FEATURES_ALONE])
        elif isinstance(data, GraphSet):
            recipe = graph_recipe("tuned", NGAT, data).changed(**NO_EDGES)
            found += [fit(data, NGAT, recipe, run.seed, **options)] if len(data.split.test) else []
        elif settings := FEATURES_ONLY.get(feature_kind(data)):
            found.append(fit(data, NGAT, Recipe(**settings), run.seed, **options))
    return found


def mean_of(runs: Sequence[Run], name: str) -> float:
    """Of one score; NaN without runs."""
    return float(np.mean([getattr(run, name) for run in runs])) if runs else math.nan


def loss_to_features(runs: Sequence[Run], baselines: Sequence[Run]) -> str:
    """A sentence if the features alone classify the validation nodes better, or else ""."""
    measure = "accuracy" if math.isnan(mean_of(runs, "val_auc")) else "AUC"
    ours, theirs = (mean_of(some, f"val_{measure.lower()}") for some in (runs, baselines))
    if runs[0].task != "nodes" or not ours < theirs:
        return ""
    return (
        f"this loses to the features alone on validation ({measure} {ours:.1%} against "
        f"{theirs:.1%}); try --model auto"
    )

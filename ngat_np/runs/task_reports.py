"""What is reported for each task: its scores, and the baselines that stand beside them."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.claims import BENCHMARKS, claim
from ngat_np.data.links import split_links
from ngat_np.threads import use_threads
from ngat_np.models import model_name
from ngat_np.readers.notes import Notes
from ngat_np.runs.link_scores import LinkScores, link_scores
from ngat_np.runs.reporting import Report, Trial
from ngat_np.runs.scores import Scores, features_only_runs, loss_to_features, mean_of, score


class ClassReport(Report):
    """For nodes or graphs in classes."""

    features_only, warning = math.nan, ""

    def train_baselines(self, **options: Any) -> None:
        """A model that sees no edge, with each run's seed and split."""
        baselines = features_only_runs(self.trials, **options)
        self.features_only = mean_of(baselines, "test_accuracy")
        self.warning = "" if self.auto else loss_to_features(self.runs, baselines)

    def scores_of(self, trial: Trial) -> Scores:
        """One run's, on its own test part."""
        with use_threads(None):
            predicted = trial.run.model.predict(trial.data).argmax(axis=1)
        return replace(score(predicted, trial.data, self.features_only), warning=self.warning)

    @cached_property
    def scores(self) -> Scores:
        """Those of the run that is kept."""
        return self.scores_of(self.best)

    def own_metrics(self) -> dict[str, Any]:
        return {
            "majority_accuracy": self.scores.majority_accuracy,
            "features_only_accuracy": self.features_only,
            "loses_to_features": bool(self.warning),
            "balanced_accuracy": self.scores.balanced_accuracy,
            "macro_f1": self.scores.macro_f1,
            "class_names": self.scores.classes,
            "confusion": self.scores.confusion.tolist(),
        }

    def split_line(self) -> str:
        return "{:,} training, {:,} validation, {:,} test".format(*map(len, self.best.data.split))

    def score_lines(self) -> Notes:
        lines, (run, data) = Notes(), self.best
        untested = f"no labelled test {self.scores.item}s; {run.val_accuracy:.1%} on validation"
        tested = len(data.split.test)
        lines.add("Test accuracy", self.in_words("test_accuracy") if tested else untested)
        if not math.isnan(self.mean_and_spread("test_auc")[0]):
            lines.add("Test AUC", self.in_words("test_auc"))
        return lines

    def plots(self, embeddings: Array) -> dict[str, Any]:
        from ngat_np.plots.predictions import embedding_map

        data = self.best.data
        figures = {"embeddings.png": embedding_map(embeddings, data.labels, self.scores.classes)}
        return figures | ({"confusion.png": self.scores.plot()} if len(data.split.test) else {})


class NodeReport(ClassReport):
    @property
    def in_doubt(self) -> bool:
        """Whether the edges may be of no help. On the other graphs they are known to be."""
        return self.data.name not in (*BENCHMARKS, "synthetic", "karate")

    def train_baselines(self, **options: Any) -> None:
        """Only where there is a doubt."""
        if self.in_doubt:
            super().train_baselines(**options)

    def score_lines(self) -> Notes:
        lines, run = super().score_lines(), self.best.run
        if claimed := claim(model_name(type(run.model)), self.data.name):
            lines.add("Paper's claim", f"{claimed:.1f}% (Hu & Zhang 2022, Table 2)")
        if self.in_doubt:
            if len(self.runs) > 1:
                kept = f"seed {run.seed}, the best on validation"
                lines.add("Kept", f"{kept}; macro-F1 and confusion are its")
            lines += self.scores.details()
        return lines


class GraphReport(ClassReport):
    @cached_property
    def scores(self) -> Scores:
        """Those of the kept run's seed, over all its folds, so that each graph counts once."""
        each = [self.scores_of(t) for t in self.trials if t.run.seed == self.best.run.seed]
        majority = float(np.mean([one.majority_accuracy for one in each]))
        confusion = np.sum([one.confusion for one in each], axis=0)
        return replace(each[0], confusion=confusion, majority_accuracy=majority)

    def own_metrics(self) -> dict[str, Any]:
        return super().own_metrics() | {"folds": self.folds}

    def split_line(self) -> str:
        return (
            f"{self.folds} folds, each with " * bool(self.folds) + f"{super().split_line()} graphs"
        )

    def score_lines(self) -> Notes:
        return Notes(super().score_lines() + self.scores.details())


class LinkReport(Report):
    @cached_property
    def scores(self) -> LinkScores:
        """Means over the runs."""
        return link_scores(self.runs, self.data)

    def own_metrics(self) -> dict[str, Any]:
        return {"baselines": self.scores.baselines}

    def split_line(self) -> str:
        _, train, val, test = split_links(self.data, self.best.run.seed)
        sizes = len(train), val.truth.sum(), test.truth.sum()
        return "{:,} training, {:,} validation, {:,} test links".format(*sizes)

    def score_lines(self) -> Notes:
        own = [
            ("Test AUC", self.in_words("test_auc")),
            ("Avg. precision", self.in_words("test_ap")),
        ]
        return Notes(own + self.scores.details())


REPORTS: dict[str, type[Report]] = {"nodes": NodeReport, "links": LinkReport, "graphs": GraphReport}

"""`--model auto`: a short race on the validation nodes, or what won it on a named data set."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ngat_np.data.dataset import Dataset
from ngat_np.data.own.dataset import OwnData
from ngat_np.errors import InputError
from ngat_np.recipes.entrants import ORDINARY, Entrant, entrants, validated_best
from ngat_np.settings import Recipe
from ngat_np.training.run import Interrupted, Run
from ngat_np.training.sweep import Bench, Job, Results, run_missing

# What the others may cost together, in ordinary trainings. With the ordinary one itself that
# stays under six, even where `epoch_cost` is a little off.
BUDGET = 4


@dataclass(repr=False)
class Race:
    """The run of each entrant, by its label. Printed, it is their table."""

    runs: dict[str, Run] = field(default_factory=dict)

    @property
    def by_auc(self) -> bool:
        """With two classes AUC decides, since accuracy rewards ignoring a rare one."""
        return not any(np.isnan(run.val_auc) for run in self.runs.values())

    @property
    def ranking(self) -> list[str]:
        """The labels from best to worst on validation. The lower loss breaks a tie."""

        def rank(label: str) -> tuple[float, float]:
            run = self.runs[label]
            score = run.val_auc if self.by_auc else run.val_accuracy
            return -score, run.history.val_loss[run.best_epoch - 1]

        return sorted(self.runs, key=rank)

    @property
    def winner(self) -> Run:
        """The run to keep."""
        return self.runs[self.ranking[0]]

    def rows(self) -> list[dict[str, Any]]:
        """The table, from best to worst."""
        return [
            {"entrant": label, "epochs": run.epochs, "val_accuracy": run.val_accuracy}
            | ({"val_auc": run.val_auc} if self.by_auc else {})
            for label in self.ranking
            for run in [self.runs[label]]
        ]

    def __repr__(self) -> str:
        lines = ["Race on the validation nodes  epochs  accuracy" + "     AUC" * self.by_auc]
        for row in self.rows():
            line = f"  {row['entrant']:<28}{row['epochs']:>6}{row['val_accuracy']:>10.1%}"
            lines.append(line + (f"{row['val_auc']:>8.1%}" if self.by_auc else ""))
        lines[1] += "   kept"
        return "\n".join(lines)


@dataclass
class _KeepingBench(Bench):
    """Trains in this process, and keeps the models."""

    labels: dict[Job, str] = field(default_factory=dict)
    race: Race = field(default_factory=Race)

    def run(self, job: Job) -> tuple[Job, dict[str, Any]]:
        try:
            return super().run(job)
        except KeyboardInterrupt as stop:
            if isinstance(stop, Interrupted):
                self.race.runs[self.labels[job]] = stop.run
            if not self.race.runs:
                raise
            raise Interrupted(self.finish()) from None

    def measure(self, job: Job, run: Run, data: Any) -> dict[str, Any]:
        self.race.runs[self.labels[job]] = run
        return super().measure(job, run, data)

    def finish(self) -> Run:
        """The winner so far, which carries the table."""
        self.race.winner.race = self.race
        return self.race.winner


def field_for(
    data: Any, recipe: str | Recipe, task: str | None, settings: dict[str, Any]
) -> dict[str, Entrant]:
    """Who takes part, with the user's settings on top. A named data set has only its winner."""
    if not isinstance(data, Dataset) or str(task or "nodes").strip().lower() != "nodes":
        raise InputError("auto is for classifying the nodes of one graph; name a model for this")
    best = None if isinstance(data, OwnData) else validated_best(data.name)
    if not isinstance(recipe, str) or (best and recipe.strip().lower() != "tuned"):
        raise InputError("auto chooses the recipe here; change single settings, or name a model")
    if not best and "depth" in map(str.lower, settings):
        raise InputError("auto races several depths; leave out the depth, or name a model")
    found = {best.model: best} if best else entrants(data, recipe)
    return {key: Entrant(one.model, one.recipe.changed(**settings)) for key, one in found.items()}


def fit_auto(
    data: Any, recipe: str | Recipe, seed: int, task: str | None, settings: dict[str, Any],
    options: dict[str, Any],
) -> Run:  # fmt: skip
    """The winner's run, with the race as its `race`. `options` are those of `fit`."""
    waiting = field_for(data, recipe, task, settings)
    given = tuple(name.strip().lower() for name in settings)
    bench = _KeepingBench(None, {data.name: data}, {}, given, options)

    def train(some: dict[str, Entrant]) -> None:
        jobs = {Job(data.name, *entrant, seed): label for label, entrant in some.items()}
        bench.labels |= jobs
        run_missing(jobs, Results(), bench, workers=1, progress=False)

    if len(waiting) == 1:
        train(waiting)
        return bench.race.winner

    ordinary = waiting.pop(ORDINARY)
    train({ORDINARY: ordinary})
    budget = BUDGET * bench.race.winner.epochs * epoch_cost(data, ordinary)
    while waiting:  # the cheapest first, so that what they leave over goes to the dearer ones
        label = min(waiting, key=lambda label: epoch_cost(data, waiting[label]))
        limit = max(int(budget / sum(epoch_cost(data, one) for one in waiting.values())), 1)
        model, chosen = entrant = waiting.pop(label)
        train({label: Entrant(model, chosen.changed(epochs=min(chosen.epochs, limit)))})
        budget -= bench.race.runs[label].epochs * epoch_cost(data, entrant)
    return bench.finish()


def epoch_cost(data: Dataset, entrant: Entrant) -> float:
    """Roughly the time of an epoch, with that of one stored feature as the unit.

    A count and not a clock, so that a race has the same winner on every machine.
    """
    graph, (model, recipe) = data.graph, entrant
    layer = (5 * graph.n_edges + 22 * graph.n_nodes + 50_000) * (2.5 if model == "ngat-plus" else 1)
    ends = data.features.nnz + 40 * graph.n_nodes + 100_000
    return recipe.passes * (ends + (recipe.depth - 1) * layer)

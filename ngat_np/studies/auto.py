"""`--model auto`: a short race on the validation nodes, or what won it on a named data set."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ngat_np.data.dataset import Dataset
from ngat_np.data.own import OwnData
from ngat_np.errors import InputError, InputWarning
from ngat_np.recipes.entrants import FEATURES_ALONE, ORDINARY, Entrant, entrants, validated_best
from ngat_np.settings import Recipe
from ngat_np.studies.sweep import Bench, Job, Results, run_missing
from ngat_np.tasks import task_data
from ngat_np.training.run import Interrupted, Run

# What the others may cost together, in ordinary trainings. With the ordinary one itself that
# stays under six, even where `epoch_cost` is a little off.
BUDGET = 4


@dataclass(repr=False)
class Race:
    """The run of each entrant, by its label. Printed, it is their table."""

    runs: dict[str, Run] = field(default_factory=dict)
    cut_short: set[str] = field(default_factory=set)  # those that the budget or Ctrl-C stopped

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
            | {"cut_short": label in self.cut_short}
            for label in self.ranking
            for run in [self.runs[label]]
        ]

    def __repr__(self) -> str:
        lines = ["Race on the validation nodes  epochs  accuracy" + "     AUC" * self.by_auc]
        for place, row in enumerate(self.rows()):
            line = f"  {row['entrant']:<28}{row['epochs']:>6}{row['val_accuracy']:>10.1%}"
            line += f"{row['val_auc']:>8.1%}" if self.by_auc else ""
            remarks = ["kept"] * (place == 0) + ["cut short"] * row["cut_short"]
            lines.append(f"{line}   {', '.join(remarks)}".rstrip())
        return "\n".join(lines)


@dataclass
class _KeepingBench(Bench):
    """Trains in this process, and keeps the models."""

    seed: int = 0
    label: str = ""  # of the entrant that is being trained
    race: Race = field(default_factory=Race)

    def train(self, label: str, entrant: Entrant) -> Run:
        """One run, which joins the table."""
        self.label, (name,) = label, self.datasets
        run_missing([Job(name, *entrant, self.seed)], Results(), self, workers=1, progress=False)
        return self.race.runs[label]

    def compete(self, label: str, entrant: Entrant) -> Run:
        """The same in a race, where a warning must say whom it is about, and Ctrl-C ends all."""
        try:
            with warnings.catch_warnings(record=True) as caught:
                run = self.train(label, entrant)
        except KeyboardInterrupt as stop:
            if isinstance(stop, Interrupted):
                self.race.runs[label] = stop.run
                self.race.cut_short.add(label)
            if not self.race.runs:
                raise
            raise Interrupted(self.finish()) from None
        for one in caught:
            message = f"for the entrant {label!r}, {one.message}"
            warnings.warn_explicit(message, one.category, one.filename, one.lineno)
        return run

    def measure(self, job: Job, run: Run, data: Any) -> dict[str, Any]:
        self.race.runs[self.label] = run
        return super().measure(job, run, data)

    def finish(self) -> Run:
        """The winner so far, which carries the table."""
        self.race.winner.race = self.race
        return self.race.winner


def field_for(
    data: Any, recipe: str | Recipe, task: str | None, settings: dict[str, Any]
) -> dict[str, Entrant]:
    """Who takes part, with the user's settings on top. A named data set has only its winner."""
    data = task_data(usual := getattr(data, "task", "nodes"), data)
    if usual != "nodes" or str(task or usual).strip().lower() != "nodes":
        raise InputError("auto is for classifying the nodes of one graph; name a model for this")
    best = None if isinstance(data, OwnData) else validated_best(data.name)
    if not isinstance(recipe, str) or (best and recipe.strip().lower() != "tuned"):
        raise InputError("auto chooses the recipe here; change single settings, or name a model")
    names = {name.strip().lower() for name in settings}
    if not best and "depth" in names:
        raise InputError("auto races several depths; leave out the depth, or name a model")
    if not best and "reads" in names:
        raise InputError("auto chooses what ngat-plus reads; leave that out, or name a model")
    found = {best.model: best} if best else entrants(data, recipe)
    found = {key: Entrant(one.model, one.recipe.changed(**settings)) for key, one in found.items()}
    if alone := found.get(FEATURES_ALONE):  # it has one state, and so none to merge
        found[FEATURES_ALONE] = Entrant(alone.model, alone.recipe.changed(aggregator="none"))
    return found


def fit_auto(
    data: Any, recipe: str | Recipe, seed: int, task: str | None, settings: dict[str, Any],
    options: dict[str, Any],
) -> Run:  # fmt: skip
    """The winner's run, with the race as its `race`. `options` are those of `fit`."""
    waiting = field_for(data, recipe, task, settings)
    given = tuple(name.strip().lower() for name in settings)
    bench = _KeepingBench(None, {data.name: data}, {}, given, options, seed)
    if len(waiting) == 1:
        return bench.train(*waiting.popitem())

    costs = {label: epoch_cost(data, entrant) for label, entrant in waiting.items()}
    budget = BUDGET * bench.compete(ORDINARY, waiting.pop(ORDINARY)).epochs * costs.pop(ORDINARY)
    while waiting:  # the cheapest first, so that what they leave over goes to the dearer ones
        label = min(waiting, key=costs.__getitem__)
        # All get the same number of epochs. Only the features alone get an even share of the
        # work, which buys more: they are what the winner must not fall below.
        prices = [costs[label if label == FEATURES_ALONE else other] for other in waiting]
        model, chosen = waiting.pop(label)
        limit = min(max(int(budget / sum(prices)), 1), chosen.epochs)
        try:
            run = bench.compete(label, Entrant(model, chosen.changed(epochs=limit)))
        except InputError as error:
            warnings.warn(f"the entrant {label!r} is left out: {error}", InputWarning, stacklevel=3)
            continue
        if limit < chosen.epochs and run.epochs - run.best_epoch < chosen.patience:
            bench.race.cut_short.add(label)
        budget -= run.epochs * costs[label]
    return bench.finish()


def epoch_cost(data: Dataset, entrant: Entrant) -> float:
    """Roughly the time of an epoch, with that of one stored feature as the unit.

    A count and not a clock, so that a race has the same winner on every machine.
    """
    graph, (model, recipe) = data.graph, entrant
    layer = (5 * graph.n_edges + 22 * graph.n_nodes + 50_000) * (2.5 if model == "ngat-plus" else 1)
    ends = data.features.nnz + 40 * graph.n_nodes + 100_000
    return recipe.passes * (ends + (recipe.depth - 1) * layer)

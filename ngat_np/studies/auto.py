"""`--model auto`: a short race on the validation nodes, or what won it on a named data set."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ngat_np.data.dataset import Dataset
from ngat_np.data.own import OwnData, without_edge_features
from ngat_np.errors import InputError, InputWarning
from ngat_np.metrics import METRICS
from ngat_np.models import NGAT, Transformer, model_class
from ngat_np.recipes import get_recipe
from ngat_np.recipes.general import plain
from ngat_np.recipes.own_data import FEATURES_ONLY, INPUT, feature_kind, for_edge_features
from ngat_np.recipes.plus import DEEP, ON_OWN_DATA
from ngat_np.settings import Recipe
from ngat_np.studies.refining import best_class_weights, best_residuals
from ngat_np.tasks import Nodes, task_class
from ngat_np.training import Interrupted, Run, train

ORDINARY, FEATURES_ALONE = "p-ngat, deep", "the features alone"
FEW_COLUMNS = 200  # these can feed a deep network, which many words would overfit

# The model and the recipe with the best mean validation score in `reproduce beyond`.
BEST = {
    "cora": ("dagnn", "tuned"),
    "citeseer": ("p-ngat", "consistency"),
    "pubmed": ("grand-linear", "tuned"),
    "cs": ("p-ngat", "consistency"),
    "physics": ("dagnn", "tuned"),
    "wisconsin": ("mean-plus", "tuned"),
    "actor": ("mean-plus", "tuned"),
    "chameleon": ("resgcn", "tuned"),
    "minesweeper": ("mean-plus", "tuned"),
    "tolokers": ("resgcn", "tuned"),
    "lookalikes": ("ngat-plus", "tuned"),
}

# What the others may cost together, in ordinary trainings. With the ordinary one itself that
# stays under six, even where `epoch_cost` is a little off.
BUDGET = 4
# Relative to P-NGAT's.
LAYER_COSTS = {"p-ngat": 1, "ngat-plus": 2.5, "transformer": 4, "resgcn": 1.5, "dagnn": 0.5}


class Candidate(NamedTuple):
    model: str
    recipe: Recipe


@dataclass(repr=False)
class Race:
    """The run of each candidate, by its label. Printed, it is their table."""

    runs: dict[str, Run] = field(default_factory=dict)
    cut_short: set[str] = field(default_factory=set)  # those that the budget or Ctrl-C stopped

    @property
    def metrics(self) -> list[str]:
        """The last one decides. Of two classes it is AUC: accuracy rewards ignoring a rare one."""
        scores = [run.val for run in self.runs.values()]
        return [scores[0].leading, *([] if any(np.isnan(x["auc"]) for x in scores) else ["auc"])]

    @property
    def ranking(self) -> list[str]:
        """The labels from best to worst on validation. The lower loss breaks a tie."""
        return sorted(self.runs, key=lambda label: self.runs[label].val.rank(self.metrics[-1]))

    @property
    def winner(self) -> Run:
        """The run to keep."""
        return self.runs[self.ranking[0]]

    @property
    def features_only(self) -> Run | None:
        """The run that saw no edge, which a report need not train again."""
        return self.runs.get(FEATURES_ALONE)

    def rows(self) -> list[dict[str, Any]]:
        """The table, from best to worst."""
        return [
            {"entrant": label, "epochs": run.epochs}
            | {f"val_{name}": run.val[name] for name in self.metrics}
            | ({"residuals": run.model.recipe.residuals} if run.model.recipe.residuals else {})
            | {"cut_short": label in self.cut_short}
            for label in self.ranking
            for run in [self.runs[label]]
        ]

    def enter(self, label: str, training: Callable[[], Run]) -> Run:
        """Add a run. A warning must say whom it is about, and Ctrl-C ends the whole race."""
        try:
            with warnings.catch_warnings(record=True) as caught:
                self.runs[label] = training()
        except KeyboardInterrupt as stop:
            if isinstance(stop, Interrupted):
                self.runs[label] = stop.run
                self.cut_short.add(label)
            if not self.runs:
                raise
            raise Interrupted(self.finish()) from None
        for one in caught:
            message = f"for the candidate {label!r}, {one.message}"
            warnings.warn_explicit(message, one.category, one.filename, one.lineno)
        return self.runs[label]

    def finish(self) -> Run:
        """The winner so far, which carries the table."""
        self.winner.race = self
        return self.winner

    def __repr__(self) -> str:
        widths = dict(zip(self.metrics, (10, 8)))
        titles = "".join(METRICS[name].short.rjust(width) for name, width in widths.items())
        lines = [f"Race on the validation nodes  epochs{titles}"]
        for place, row in enumerate(self.rows()):
            line = f"  {row['entrant']:<28}{row['epochs']:>6}"
            line += "".join(METRICS[x].show(row[f"val_{x}"]).rjust(w) for x, w in widths.items())
            remarks = ["kept"] if place == 0 else []
            remarks += [f"residuals {row['residuals']}"] if "residuals" in row else []
            remarks += ["cut short"] if row["cut_short"] else []
            lines.append(f"{line}   {', '.join(remarks)}".rstrip())
        return "\n".join(lines)


def validated_best(dataset: str) -> Candidate | None:
    """What did best on this named data set, if it was searched."""
    if dataset not in BEST:
        return None
    model, recipe = BEST[dataset]
    return Candidate(model, get_recipe(recipe, model, dataset))


def _racers(data: Dataset, recipe: str) -> dict[str, Candidate]:
    """Who races on any other graph, by label. The named recipe is P-NGAT's."""
    kind, ordinary = feature_kind(data), Nodes.recipe(recipe, NGAT, data)
    plus, dagnn, resgcn = (
        Recipe(**ON_OWN_DATA[model][kind] | INPUT[kind])
        for model in ("ngat-plus", "dagnn", "resgcn")
    )
    plus = plus.changed(**for_edge_features(data))
    found = {
        ORDINARY: Candidate("p-ngat", ordinary),
        "p-ngat, shallow": Candidate("p-ngat", ordinary.changed(depth=3)),
        "ngat-plus": Candidate("ngat-plus", plus),
        "dagnn": Candidate("dagnn", dagnn),
        "resgcn": Candidate("resgcn", resgcn),
    }
    if kind == "none":
        degrees = plus.changed(**DEEP | {"reads": "degrees", "depth": 3})
        return found | {"ngat-plus on the degrees": Candidate("ngat-plus", degrees)}
    found[FEATURES_ALONE] = Candidate("p-ngat", Recipe(**FEATURES_ONLY[kind]))
    if data.n_features <= FEW_COLUMNS:
        found["ngat-plus, deep"] = Candidate("ngat-plus", plus.changed(**DEEP))
        found["transformer"] = Candidate("transformer", Nodes.recipe("tuned", Transformer, data))
    return found


def candidates_for(
    data: Any, recipe: str | Recipe, task: str | None, settings: dict[str, Any]
) -> dict[str, Candidate]:
    """Who takes part, with the user's settings on top. A named data set has only its winner."""
    if task_class(task, NGAT, data) is not Nodes:
        raise InputError("auto is for the labels of the nodes of one graph; name a model for this")
    best = None if isinstance(data, OwnData) else validated_best(data.name)
    if not isinstance(recipe, str) or (best and recipe.strip().lower() != "tuned"):
        raise InputError("auto chooses the recipe here; change single settings, or name a model")
    names = {name.strip().lower() for name in settings}
    if not best and "depth" in names:
        raise InputError("auto races several depths; leave out the depth, or name a model")
    if not best and "reads" in names:
        raise InputError("auto chooses what ngat-plus reads; leave that out, or name a model")
    found = {best.model: best} if best else _racers(data, recipe)
    if recipe.strip().lower() == "plain":
        found = {
            key: Candidate(one.model, plain(one.recipe, model_class(one.model)))
            for key, one in found.items()
        }
    suited = partial(Nodes.suited, name=recipe.strip().lower(), data=data)
    found = {
        key: Candidate(one.model, suited(one.recipe).changed(**settings))
        for key, one in found.items()
    }
    if alone := found.get(FEATURES_ALONE):  # it has one state, and so none to merge
        found[FEATURES_ALONE] = Candidate(
            alone.model,
            alone.recipe.changed(aggregator="none", residuals=0, laplacian=0, positions="none"),
        )
    return found


def fit_auto(
    data: Any, recipe: str | Recipe, seed: int, task: str | None, settings: dict[str, Any],
    options: dict[str, Any],
) -> Run:  # fmt: skip
    """The winner's run, with the race as its `race`. `options` are those of `fit`."""
    waiting = candidates_for(data, recipe, task, settings)
    names = [name.strip().lower() for name in settings]

    def training(model: str, recipe: Recipe) -> Callable[[], Run]:
        given = {name: getattr(recipe, name) for name in names}  # to be told of unused ones
        seen = data if model_class(model).uses_edge_features else without_edge_features(data)
        run = partial(train, seen, model, recipe, seed, **options, **given)
        if "residuals" in names or recipe.depth == 1:  # the features alone must see no edge
            return run
        return lambda: best_residuals(run(), options.get("threads"))

    if len(waiting) == 1:
        return best_class_weights(training(*waiting.popitem()[1])(), **options)

    race = Race()
    costs = {label: epoch_cost(data, candidate) for label, candidate in waiting.items()}
    ordinary = race.enter(ORDINARY, training(*waiting.pop(ORDINARY)))
    budget = BUDGET * ordinary.epochs * costs.pop(ORDINARY)
    while waiting:  # the cheapest first, so that what they leave over goes to the dearer ones
        label = min(waiting, key=costs.__getitem__)
        # All get the same number of epochs. Only the features alone get an even share of the
        # work, which buys more: they are what the winner must not fall below.
        prices = [costs[label if label == FEATURES_ALONE else other] for other in waiting]
        model, chosen = waiting.pop(label)
        limit = min(max(int(budget / sum(prices)), 1), chosen.epochs)
        try:
            run = race.enter(label, training(model, chosen.changed(epochs=limit)))
        except InputError as error:
            message = f"the candidate {label!r} is left out: {error}"
            warnings.warn(message, InputWarning, stacklevel=3)
            continue
        if limit < chosen.epochs and run.epochs - run.best_epoch < chosen.patience:
            race.cut_short.add(label)
        budget -= run.epochs * costs[label]
    if data.graph.n_edge_features and not race.winner.model.n_edge_features:
        message = f"the winner, {race.ranking[0]}, ignores the edge features"
        warnings.warn(message, InputWarning, stacklevel=3)
    return best_class_weights(race.finish(), **options)


def epoch_cost(data: Dataset, candidate: Candidate) -> float:
    """Roughly the time of an epoch, with that of one stored feature as the unit.

    A count and not a clock, so that a race has the same winner on every machine.
    """
    graph, (model, recipe) = data.graph, candidate
    layer = (5 * graph.n_edges + 22 * graph.n_nodes + 50_000) * LAYER_COSTS[model]
    ends = data.features.nnz + 40 * graph.n_nodes + 100_000
    return recipe.passes * (ends + (recipe.depth - 1) * layer)

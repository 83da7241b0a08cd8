"""One training run of a sweep: its full description, and how it becomes a row of results."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from os import PathLike
from typing import Any

import numpy as np

from ngat_np.data import Dataset, load
from ngat_np.data.splits import balanced_split, first_of_each_class, random_split
from ngat_np.metrics import METRICS, SCORES
from ngat_np.models import Model
from ngat_np.settings import Recipe
from ngat_np.studies.refining import best_class_weights
from ngat_np.training import Run, train


@dataclass(frozen=True)
class Job:
    """Everything that decides a run's result."""

    dataset: str
    model: str
    recipe: Recipe
    seed: int
    split: str = "standard"  # or "random", "balanced", "hidden-test", or "<n>-per-class"
    probe: str = ""  # what else to measure: a key of paper/probes.py's PROBES

    def columns(self) -> dict[str, Any]:
        """The job as the first columns of its row."""
        names = {name: value for name, value in vars(self).items() if name != "recipe"}
        return names | self.recipe.as_dict()


@dataclass
class Runner:
    """Trains jobs. It has what a worker needs besides a job, which holds only names."""

    data_dir: str | PathLike[str] | None = None
    datasets: dict[str, Any] = field(default_factory=dict)  # those that `load` does not know
    classes: dict[str, type[Model]] = field(default_factory=dict)  # a user's models
    given: tuple[str, ...] = ()  # the settings to warn of, if a model does not use them
    # For `fit`. One thread, since a sweep gives each core a job of its own.
    options: dict[str, Any] = field(default_factory=lambda: {"threads": 1})

    def fetch(self, names: set[str]) -> "Runner":
        """Download what is missing, so that the workers do not all do it at once."""
        for name in sorted(names - self.datasets.keys()):
            load(name, self.data_dir)
        return self

    def data(self, name: str) -> Any:
        """The data set that jobs call by this name."""
        return self.datasets[name] if name in self.datasets else _load(name, self.data_dir)

    def run(self, job: Job) -> tuple[Job, dict[str, Any]]:
        """Train, and measure."""
        data = with_split(self.data(job.dataset), job.split, job.seed)
        values: dict[str, Any] = job.recipe.as_dict() | dict(job.recipe.own)
        given = {name: values[name] for name in self.given if name in values}
        model = self.classes.get(job.model, job.model)
        run = train(data, model, job.recipe, job.seed, **self.options, **given)
        return job, self.measure(job, best_class_weights(run, **self.options), data)

    def measure(self, job: Job, run: Run, data: Any) -> dict[str, Any]:
        """The last columns of the job's row. A figure that does not apply is left out."""
        scores = {name: getattr(run, name) for name in SCORES}
        known = {name: _rounded(name, x) for name, x in scores.items() if not np.isnan(x)}
        return {"epochs_run": run.epochs, "best_epoch": run.best_epoch, **known, "details": {}}


def _rounded(name: str, score: float) -> float:
    """An error has the labels' unit, which may be of any size."""
    return float(f"{score:.6g}") if METRICS[name.partition("_")[2]].is_error else round(score, 4)


_load: Any = lru_cache(maxsize=5)(load)


def with_split(data: Dataset, split: str, seed: int) -> Dataset:
    """The data set under one of a Job's splits."""
    if split == "standard":
        return data
    data = data.for_seed(seed)
    train, val, test = data.split
    if split == "random":
        return replace(
            data, split=random_split(data.labels, seed, (len(train), len(val), len(test)))
        )
    if split == "balanced":
        return replace(data, split=balanced_split(data.labels, seed))
    if split == "hidden-test":  # for choosing settings: the test labels are not even there
        labels = data.labels.copy()
        labels[test] = -1
        return replace(data, labels=labels, split=data.split._replace(test=test[:0]))
    free = np.setdiff1d(np.flatnonzero(data.labels >= 0), np.concatenate([val, test]))
    order = np.random.default_rng(seed).permutation(free)
    train = first_of_each_class(order, data.labels, int(split.removesuffix("-per-class")))
    return replace(data, split=data.split._replace(train=train))

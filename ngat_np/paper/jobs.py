"""One training run of a study: its full description, and how it becomes a row of results."""

from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ngat_np.data import Dataset, load
from ngat_np.data.splits import first_of_each_class, random_split
from ngat_np.paper.probes import PROBES, spread
from ngat_np.settings import Recipe
from ngat_np.training import fit


@dataclass(frozen=True)
class Job:
    """Everything that decides a run's result."""

    dataset: str
    model: str
    recipe: Recipe
    seed: int
    split: str = "standard"  # or "random", "hidden-test", or "<n>-per-class"
    probe: str = ""  # what else to measure: a key of PROBES

    def columns(self) -> dict[str, Any]:
        """The job as the first columns of its row."""
        own = asdict(self)
        settings = own.pop("recipe")
        return own | settings


def run_job(job: Job, data_dir: str | None) -> tuple[Job, dict[str, Any]]:
    """Train on one thread, since a sweep gives each core a job of its own."""
    data = with_split(_load(job.dataset, data_dir), job.split, job.seed)
    run = fit(data, job.model, job.recipe, job.seed, threads=1)
    return job, {
        "epochs_run": run.epochs,
        "best_epoch": run.best_epoch,
        "val_accuracy": round(run.val_accuracy, 4),
        "test_accuracy": round(run.test_accuracy, 4),
        "spread": round(spread(run.model.embed(data)), 4),
        "details": PROBES[job.probe](run.model, data) if job.probe else {},
    }


_load = lru_cache(maxsize=5)(load)


def fetch_data(names: set[str], data_dir: str | None) -> None:
    """Download what is missing, so that the workers do not all do it at once."""
    for name in sorted(names):
        load(name, data_dir)


def with_split(data: Dataset, split: str, seed: int) -> Dataset:
    """The data set under one of a Job's splits."""
    train, val, test = data.split
    if split == "standard":
        return data
    if split == "random":
        return replace(
            data, split=random_split(data.labels, seed, (len(train), len(val), len(test)))
        )
    if split == "hidden-test":  # for choosing settings: the test labels are not even there
        labels = data.labels.copy()
        labels[test] = -1
        return replace(data, labels=labels, split=data.split._replace(test=test[:0]))
    free = np.setdiff1d(np.flatnonzero(data.labels >= 0), np.concatenate([val, test]))
    order = np.random.default_rng(seed).permutation(free)
    train = first_of_each_class(order, data.labels, int(split.removesuffix("-per-class")))
    return replace(data, split=data.split._replace(train=train))

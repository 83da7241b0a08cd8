"""`ng.sweep`: every combination of data sets, models, settings and seeds, as a data frame."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from hashlib import sha256
from itertools import product
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ngat_np.backend import BACKENDS
from ngat_np.errors import InputError, InputWarning, choose
from ngat_np.metrics import SCORES
from ngat_np.models import MODELS, NGAT, Model, is_auto, model_class, model_name
from ngat_np.models.own_settings import own_settings, spelt, with_settings
from ngat_np.settings import SETTINGS, Recipe
from ngat_np.studies.sweep.jobs import Job, Runner
from ngat_np.studies.sweep.results import Results
from ngat_np.studies.sweep.workers import run_missing
from ngat_np.tasks import model_for, task_class

MAX_RUNS = 100_000


class _ForgivingRunner(Runner):
    """A grid has corners that cannot be trained, and they must not cost the other runs."""

    def run(self, job: Job) -> tuple[Job, dict[str, Any]]:
        try:
            return super().run(job)
        except InputError as error:
            return job, {"error": str(error)}


def sweep(
    data: Any,
    models: Any = None,
    seeds: Iterable[int] | int = (0,),
    recipe: str | Recipe = "tuned",
    *,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    task: str | None = None,
    backend: str = "numba",
    data_dir: str | PathLike[str] | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Train every combination of data sets, models, seeds and settings.

    Args:
        data: A data set or its name, or a list of them.
        models: A name or a class, or a list of them.
        seeds: One seed, or several.
        recipe: As for `ng.fit`.
        out: A CSV file. Each finished run is kept there at once, and is not trained again unless
            its code has changed.
        jobs: How many runs are trained at a time.
        scheduler: The address of a Dask scheduler, to train on a cluster.
        task: As for `ng.fit`.
        backend: "numba" or "numpy".
        data_dir: As for `ng.load`.
        **settings: As for `ng.fit`, but each may be a list.

    Returns:
        A data frame with a row for each run. docs/auto.md describes the columns.

    Raises:
        InputError: If a name or value is not valid.

    Example:
        >>> runs = ng.sweep(ng.load("karate"), "gcn", lr=[0.01, 0.02], epochs=5, jobs=1)
        >>> runs["lr"].tolist()
        [0.01, 0.02]
    """
    if slip := min({"model", "seed"} & settings.keys(), default=None):
        raise InputError(f"a sweep takes {slip}s=, which is one value or a list, and not {slip}=")
    if not isinstance(recipe, str | Recipe):
        raise InputError("a sweep has one recipe; for several, sweep once with each")
    models = _listed("models", models)
    classes = [model_class(one) for one in models if one and not is_auto(one)]
    settings = spelt(settings, *classes)
    names = list(settings)
    axes = {"data": data, "models": models, **settings, "seeds": seeds}
    lists = {name: _listed(name, values) for name, values in axes.items()}
    if np.prod([len(values) for values in lists.values()], dtype=float) > MAX_RUNS:
        raise InputError(f"a sweep has at most {MAX_RUNS:,} runs")
    if not all(isinstance(seed, Integral) and int(seed) >= 0 for seed in lists["seeds"]):
        raise InputError(f"seeds must be whole numbers from 0, not {seeds!r}")
    if jobs is not None and (scheduler or not isinstance(jobs, Integral) or jobs < 1):
        raise InputError("jobs must be a whole number from 1, and is not for a Dask cluster")

    options = {"threads": 1, "task": task, "backend": choose("backend", backend, BACKENDS)}
    runner = _ForgivingRunner(data_dir, given=tuple(names), options=options)
    datasets = _told_apart(runner, [_enter_data(runner, one) for one in lists.pop("data")])
    models = lists.pop("models")
    grid: dict[Job, dict[str, str]] = {}  # a value that is listed twice still makes one run
    for (key, label), model in product(datasets.items(), models):
        one = runner.data(key)
        kind = _enter_model(runner, model_for(None, task, one) if model is None else model)
        work = task_class(task, kind, one)
        if not (work.needs_labels or work.reported):
            raise InputError(f"the task {work.name} has no score to compare. Sweep with labels")
        base = work.recipe(recipe, kind, one) if isinstance(recipe, str) else recipe
        # The file has no column for the task, so another task goes by another name.
        if work is not task_class(None, NGAT, one):
            runner.datasets[key := f"{key} {work.name}"] = one
        known = {*SETTINGS, *own_settings(kind)}  # a model without `alpha` runs once for all alphas
        for *values, seed in product(*lists.values()):
            given = {name: value for name, value in zip(names, values) if name in known}
            changed = with_settings(base, kind, given)
            job = Job(key, model_name(kind), changed, int(seed))
            grid[job] = {"dataset": label, "task": work.name}

    results = Results(None if out is None else _writable(out), runner.classes)
    run_missing(grid, results, runner, jobs or -1, scheduler)
    rows = [
        job.columns() | dict(job.recipe.own) | labels | results[job] for job, labels in grid.items()
    ]
    _tell_of_failures(rows)
    if stored := results.made_by(grid):
        for row, job in zip(rows, grid):
            row["version"] = results.releases.get(job, "this code")
        message = f"{stored} The column `version` marks them; to train them again, name another out"
        warnings.warn(message, InputWarning, stacklevel=2)
    tasks = ["task"] if len({row["task"] for row in rows}) > 1 else []
    columns = ["dataset", *tasks, "model", *names, "seed", "epochs_run", "best_epoch", *SCORES]
    frame = pd.DataFrame(rows, columns=[*columns, "version", "error"])
    return frame.dropna(axis="columns", how="all")


def _tell_of_failures(rows: list[dict[str, Any]]) -> None:
    errors = [row["error"] for row in rows if "error" in row]
    if len(errors) == len(rows):
        raise InputError(errors[0])
    if errors:
        message = f"{len(errors)} of {len(rows)} runs failed, and the column `error` says why"
        warnings.warn(f"{message}. The first: {errors[0]}", InputWarning, stacklevel=3)


def _listed(name: str, values: Any) -> list[Any]:
    single = isinstance(values, str) or is_dataclass(values) or not np.iterable(values)
    listed = [values] if single else [value for value, _ in zip(values, range(MAX_RUNS + 1))]
    if not listed:
        raise InputError(f"{name} is empty, so there is nothing to sweep")
    return listed


def _writable(out: str | PathLike[str]) -> Path:
    """Find out before the first run, not after it."""
    try:
        path = Path(out).expanduser()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.open("a").close()
    except (OSError, TypeError) as error:
        raise InputError(f"out must be a file that can be written: {error}") from None
    return path


def _told_apart(runner: Runner, keys: list[str]) -> dict[str, str]:
    """The name of each in the frame. Users' graphs share one, so they get their place in `data`."""
    names = {key: getattr(runner.data(key), "name", "data") for key in keys}
    shared = {name for name, count in Counter(names.values()).items() if count > 1}
    return {
        key: f"{name} {keys.index(key) + 1}" if name in shared else name
        for key, name in names.items()
    }


def _enter_data(runner: Runner, data: Any) -> str:
    """Its name in the file. Data in memory goes by its content, so changed data is run again."""
    if isinstance(data, str):
        return runner.data(data).name
    if not is_dataclass(data):
        raise InputError(f"data must be a data set or the name of one, not {type(data).__name__}")
    digest = sha256()
    for array in _arrays_in(data):
        digest.update(f"{array.shape}".encode() + array.tobytes())
    key = f"{getattr(data, 'name', 'data')} {digest.hexdigest()[:12]}"
    runner.datasets[key] = data
    return key


def _arrays_in(value: Any) -> Iterable[np.ndarray]:
    """All the numbers of a data set."""
    if is_dataclass(value):
        value = tuple(getattr(value, item.name) for item in fields(value))
    elif issparse(value):
        value = value.data, value.indices, value.indptr, value.shape
    if isinstance(value, tuple):
        for part in value:
            yield from _arrays_in(part)
    elif isinstance(value, np.ndarray | int) and np.asarray(value).dtype != object:
        yield np.asarray(value)


def _enter_model(runner: Runner, model: str | type[Model]) -> type[Model]:
    if is_auto(model):
        raise InputError("auto is a small sweep itself: call fit(data, 'auto'), or name the models")
    kind = model_class(model)
    name = model_name(kind)
    if runner.classes.setdefault(name, MODELS.get(name, kind)) is not kind:
        raise InputError(f"two of the models are called {name}, and a row has only the name")
    return kind

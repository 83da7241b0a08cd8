"""The public `fit`, which hands a named model to the training loop and `auto` to the race."""

from collections.abc import Callable
from typing import Any

from ngat_np.backend import Backend
from ngat_np.models import Model, is_auto
from ngat_np.settings import Recipe
from ngat_np.studies.auto import fit_auto
from ngat_np.training import Run, train


def fit(
    data: Any,
    model: str | type[Model] | None = None,
    recipe: str | Recipe = "tuned",
    seed: int = 0,
    *,
    task: str | None = None,
    backend: str | Backend = "numba",
    threads: int | None = None,
    on_epoch: Callable[[Run], None] | None = None,
    watch: bool = False,
    **settings: Any,
) -> Run:
    """Train with early stopping. Any field of the recipe can be changed: fit(data, depth=10).

    So can a number that the model's class declares. With `watch`, the run's history also records
    the gradients and the layers, for `ng.plot_watch`. The model is by default p-ngat, and for
    links between users and items lightgcn.
    """
    options: dict[str, Any] = {"backend": backend, "threads": threads, "on_epoch": on_epoch}
    options["watch"] = watch
    if not is_auto(model):
        return train(data, model, recipe, seed, task=task, **options, **settings)
    run = fit_auto(data, recipe, seed, task, settings, options)
    if run.race:
        print(run.race)
    return run

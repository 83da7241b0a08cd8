"""Two things that are tried after a training, and kept only if they validate better."""

import warnings
from dataclasses import replace
from typing import Any

from ngat_np.errors import InputWarning
from ngat_np.label_kinds.base import POWERS
from ngat_np.tasks import TASKS
from ngat_np.threads import use_threads
from ngat_np.training import Interrupted, Run, train

STRENGTHS = 0.5, 0.8, 0.95  # of `residuals`


def best_class_weights(plain: Run, **options: Any) -> Run:
    """For `class_weights` auto, the best in F1 of this run and one with each kind of weights.

    Accuracy would reward ignoring the rare class. `options` are those of `fit`.
    """
    model, runs = plain.model, [plain]
    if model.recipe.class_weights != "auto":
        return plain
    model.recipe = model.recipe.changed(class_weights="none")
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):  # all given before
            for weights in POWERS:
                recipe = model.recipe.changed(class_weights=weights)
                runs.append(
                    train(model.trained_on, type(model.encoder), recipe, plain.seed, **options)
                )
    except KeyboardInterrupt:
        raise Interrupted(_best_in_f1(runs)) from None
    return _best_in_f1(runs)


def _best_in_f1(runs: list[Run]) -> Run:
    best = max(runs, key=lambda run: run.val.f1)
    return replace(best, race=runs[0].race)


def best_residuals(run: Run, threads: int | None) -> Run:
    """The run with the strength of `residuals` that validates best. It needs no new training."""
    model, data = run.model, run.model.trained_on
    if "residuals" not in model.label_kind.settings:
        return run

    def scored(strength: float, part: str) -> Any:
        model.recipe = model.recipe.changed(residuals=strength)
        model.label_kind = type(model.label_kind)(data.labels[data.split.train], model.recipe)
        with use_threads(threads):
            return TASKS[run.task](model, data, run.seed).evaluate(part)

    tried = {0.0: run.val} | {strength: scored(strength, "val") for strength in STRENGTHS}
    best = min(tried, key=lambda strength: tried[strength].rank(model.recipe.monitor))
    return replace(run, val=tried[best], test=scored(best, "test"))

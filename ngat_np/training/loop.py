"""One training loop for every model."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.backend import Backend, get_backend
from ngat_np.data.dataset import Dataset
from ngat_np.errors import InputError
from ngat_np.kernels.runtime.memory import recycling
from ngat_np.kernels.runtime.threads import use_threads
from ngat_np.models import MODELS, model_class
from ngat_np.models.base import Model, Params, Stage
from ngat_np.models.contract import checked_gradients, note_strays
from ngat_np.optim import Adam
from ngat_np.recipes import recipe_for
from ngat_np.settings import Recipe
from ngat_np.tasks.objective import loss_and_gradients
from ngat_np.training.run import Interrupted, Run
from ngat_np.training.usage import Usage


def fit(
    data: Dataset,
    model: str | type[Model] = "p-ngat",
    recipe: str | Recipe = "tuned",
    seed: int = 0,
    *,
    backend: str | Backend = "numba",
    threads: int | None = None,
    on_epoch: Callable[[Run], None] | None = None,
    **settings: Any,
) -> Run:
    """Train with early stopping. Any field of the recipe can be changed: fit(data, depth=10)."""
    kind = model_class(model)
    note_strays(kind)
    recipe = recipe_for(recipe, kind, data) if isinstance(recipe, str) else recipe
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    if not (len(data.split.train) and len(data.split.val)):
        raise InputError("the split needs at least one training and one validation node")
    usage = Usage(recipe, settings, get_backend(backend))
    rng = np.random.default_rng(seed)
    network = kind(usage.recipe, usage.ops, data.n_features, data.n_classes, rng)
    run = Run(network, seed)

    # An overflow shows as a loss that is not finite, which gets a better message than NumPy's.
    with use_threads(threads), recycling(), np.errstate(all="ignore"):
        inputs, stages = network.prepare(data), network.stages()
        try:
            for stage in stages:
                steps = descend(network, stage, inputs, data, rng)
                warn = usage.warn_once if stage is stages[-1] else None
                stop_early(run, stage, steps, inputs, data, warn, on_epoch)
        except KeyboardInterrupt:
            if not run.best_epoch:
                raise
            raise Interrupted(run) from None
        except Exception as error:
            if kind not in MODELS.values() and not run.epochs:
                error.add_note(f"ng.check_model({kind.__name__}) may name the cause.")
            raise
        finally:
            if run.best_epoch:
                _, run.test_accuracy = evaluate(network, inputs, data.split.test, data.labels)
    return run


def descend(
    model: Model, stage: Stage, inputs: Any, data: Dataset, rng: Generator
) -> Iterator[float]:
    """Take a step of Adam and yield its loss, as often as the stage allows."""
    recipe, train, start = model.recipe, data.split.train, model.params
    current = average = {name: start[name] for name in stage.moving}
    adam = Adam(current, stage.lr, model.ops.adam_step)
    for epoch in range(1, stage.epochs + 1):
        model.params = start | current
        if stage.unsupervised_loss:
            loss, grads = stage.unsupervised_loss(inputs, rng)
        else:
            weight = recipe.consistency and recipe.consistency * min(1, epoch / recipe.ramp)
            loss, grads = loss_and_gradients(model, inputs, train, data.labels[train], weight, rng)
        grads = checked_gradients(grads, model, stage.moving)
        grads = {name: grad + model.penalty_gradient(name) for name, grad in grads.items()}
        current = adam.step(current, grads)
        # Early on, the average is over the few epochs that there are.
        average = _blend(average, current, min(recipe.averaging, 1 - 1 / epoch))
        model.params = start | average
        yield loss


def stop_early(
    run: Run, stage: Stage, steps: Iterator[float], inputs: Any, data: Dataset,
    *listeners: Callable[[Run], None] | None,
) -> None:  # fmt: skip
    """Validate after each step until patience runs out, and leave the model at its best."""
    model, history = run.model, run.history
    best_params, best_score = model.params, (math.inf, math.inf)
    try:
        start = time.perf_counter()
        for epoch, loss in enumerate(steps, start=run.epochs + 1):
            val_loss, accuracy = evaluate(model, inputs, data.split.val, data.labels)
            if not math.isfinite(loss + val_loss):
                advice = f"try a smaller learning rate than {model.recipe.lr:g}"
                if epoch == 1 and not math.isfinite(loss):  # before any step
                    advice = "look for a division by zero or an overflow in the model"
                raise InputError(
                    f"the loss is not finite at epoch {epoch}; {advice}, or scale the features"
                )
            history.train_loss.append(loss)
            history.val_loss.append(val_loss)
            history.val_accuracy.append(accuracy)
            history.seconds.append(time.perf_counter() - start)
            on_labels = (-accuracy if model.recipe.monitor == "accuracy" else 0, val_loss)
            score = (0, loss) if stage.unsupervised_loss else on_labels
            if score < best_score:
                best_params, best_score = model.params, score
                run.best_epoch, run.val_accuracy = epoch, accuracy
            for listener in filter(None, listeners):
                listener(run)
            if epoch - run.best_epoch >= stage.patience:
                break
            start = time.perf_counter()
    finally:
        model.params = best_params


def evaluate(model: Model, inputs: Any, rows: Array, labels: Array) -> tuple[float, float]:
    """Loss and accuracy on these nodes, without dropout; NaN if there are none."""
    if not len(rows):
        return math.nan, math.nan
    logits = model.forward(inputs, rows)[0]
    loss, _ = model.ops.cross_entropy(logits, labels[rows])
    return float(loss), float(np.mean(logits.argmax(axis=1) == labels[rows]))


def _blend(old: Params, new: Params, memory: float) -> Params:
    if memory == 0:
        return new
    return {name: memory * old[name] + (1 - memory) * new[name] for name in new}

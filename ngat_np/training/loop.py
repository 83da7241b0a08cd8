"""One training loop for every model and every task."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.backend import Backend, get_backend
from ngat_np.errors import InputError
from ngat_np.models import MODELS
from ngat_np.models.base import Model, Params, Stage
from ngat_np.models.contract import checked_gradients, in_op, note_strays
from ngat_np.models.own_settings import with_settings
from ngat_np.settings import Recipe
from ngat_np.tasks import Task, model_for, task_class
from ngat_np.training.run import Interrupted, Run
from ngat_np.training.usage import Usage, for_model, require_positions, warn_of_lost_values
from ngat_np.training.watch import Watcher

MEMORY = 0.9  # of the running statistics: each step moves them a tenth of the way


def train(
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
    """Train one model, with early stopping. The arguments are those of `ng.fit`."""
    kind = model_for(model, task, data)
    note_strays(kind)
    job = task_class(task, kind, data)
    recipe = job.recipe(recipe, kind, data) if isinstance(recipe, str) else recipe
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    recipe = with_settings(recipe, kind, settings)
    usage = Usage(settings, get_backend(backend))
    rng = np.random.default_rng(seed)
    data = for_model(job.for_seed(data, seed), kind, stacklevel=4)
    run = Run(job.build(kind, recipe, usage.ops, data, rng), seed)
    run.model.trained_on, run.model.training_seed = data, seed
    run.model.training_history = run.history
    require_positions(run.model.encoder)
    warn_of_lost_values(run.model.encoder, stacklevel=4)

    # An overflow shows as a loss that is not finite, which gets a better message than NumPy's.
    with usage.ops.training(threads), np.errstate(all="ignore"):
        work, stages = job(run.model, data, seed), run.model.stages()
        watcher = Watcher(work) if watch else None
        try:
            for stage in stages:
                warn = (lambda _: usage.warn(work, stacklevel=6)) if stage is stages[-1] else None
                record = watcher.epoch if watcher else None
                epochs = descend(work, stage, rng, watcher)
                stop_early(run, stage, epochs, work, record, warn, on_epoch)
        except KeyboardInterrupt:
            if not run.best_epoch:
                raise
            raise Interrupted(run) from None
        except Exception as error:
            if kind not in MODELS.values() and not run.epochs:
                if isinstance(error, InputError):
                    error.args = (f"{in_op(error)}{error}",)
                error.add_note(_advice(kind, work))
            raise
        finally:
            if run.best_epoch:
                run.test = work.evaluate("test")
    return run


def descend(
    task: Task, stage: Stage, rng: Generator, watcher: Watcher | None = None
) -> Iterator[float]:
    """Take an epoch's steps of Adam and yield their mean loss, as often as the stage allows."""
    model, start = task.model, task.model.params
    current = average = {name: start[name] for name in stage.moving}
    running = {name: start[name] for name in model.running}
    adam = model.ops.adam(current, stage.lr)
    for epoch in range(1, stage.epochs + 1):
        losses = []
        if model.recipe.schedule == "cosine":
            adam.lr = stage.lr * (1 + math.cos(math.pi * (epoch - 1) / stage.epochs)) / 2
        for batch in task.batches(rng):
            model.params = start | current | running
            if stage.unsupervised_loss:
                loss, found = stage.unsupervised_loss(task.inputs, rng)
            else:
                loss, found = task.loss_and_gradients(batch, epoch, rng)
            grads = checked_gradients(found, model, stage.moving)
            if watcher:
                watcher.step(grads)
            grads = {name: grad + model.penalty_gradient(name) for name, grad in grads.items()}
            current = adam.step(current, grads)
            # Early on, an average is over the few steps that there are.
            average = _blend(average, current, min(model.recipe.averaging, 1 - 1 / adam.steps))
            running = _blend(running, found, min(MEMORY, 1 - 1 / adam.steps))
            losses.append(loss)
        model.params = start | average | running
        model.params = model.params | task.statistics()
        yield sum(losses) / len(losses)


def stop_early(
    run: Run, stage: Stage, epochs: Iterator[float], task: Task,
    *listeners: Callable[[Run], None] | None,
) -> None:  # fmt: skip
    """Validate after each epoch until patience runs out, and leave the model at its best."""
    model, history = run.model, run.history
    best_params, best_score = model.params, (math.inf, math.inf)
    try:
        start = time.perf_counter()
        for epoch, loss in enumerate(epochs, start=run.epochs + 1):
            val = task.evaluate("val")
            _require_finite(loss, val.get("loss", 0), epoch, model.recipe)
            history.add(loss, val, time.perf_counter() - start)
            recent = 0, float(np.mean(history.train_loss[-stage.smoothing :]))
            score = recent if stage.unsupervised_loss else val.rank(model.recipe.monitor)
            if score < best_score:
                best_params, best_score = model.params, score
                run.best_epoch, run.val = epoch, val
            for listener in filter(None, listeners):
                listener(run)
            if epoch - run.best_epoch >= stage.patience:
                break
            start = time.perf_counter()
    finally:
        model.params = best_params


def _advice(kind: type[Model], task: Task) -> str:
    """Where to look when a user's model fails in its first epoch."""
    if task.sampler:
        return "In a sample, a layer has more sources than targets; see docs/sampling.md."
    keyword = f', task="{task.name}"' if task.head else ""
    return f"ng.check_model({kind.__name__}{keyword}) may name the cause."


def _require_finite(loss: float, val_loss: float, epoch: int, recipe: Recipe) -> None:
    if math.isfinite(loss + val_loss):
        return
    advice = f"try a smaller learning rate than {recipe.lr:g}"
    if epoch == 1 and not math.isfinite(loss):  # before any step
        advice = "look for a division by zero or an overflow in the model"
    raise InputError(f"the loss is not finite at epoch {epoch}; {advice}, or scale the features")


def _blend(old: Params, new: Params, memory: float) -> Params:
    """A running mean, of the entries that `old` has."""
    if memory == 0:
        return {name: new[name] for name in old}
    return {name: memory * old[name] + (1 - memory) * new[name] for name in old}

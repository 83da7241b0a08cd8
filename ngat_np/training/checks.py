"""Gradient checks of whole models and of the training objective, and the list of all checks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.data.labels import FORMS
from ngat_np.errors import InputError, choose
from ngat_np.gradcheck.cases import (
    SMALL,
    op_arguments,
    small_dataset,
    small_graph,
    small_graph_set,
    small_labels,
    with_edge_features,
)
from ngat_np.gradcheck.checker import Report, check
from ngat_np.graph import Graph
from ngat_np.label_kinds import LABEL_KINDS
from ngat_np.models import MODELS, model_class
from ngat_np.models.base import Model, Params, add_gradients
from ngat_np.models.contract import checked_gradients, checked_logits, guards, is_users
from ngat_np.ops.softmax import softmax
from ngat_np.settings import Recipe
from ngat_np.tasks import TASKS, Task, task_class
from ngat_np.tasks.objective import loss_and_gradients

# Class constants, cut down as SMALL cuts the recipe: each weight costs four forward passes.
SMALL_CONSTANTS = {
    "short": (1, 3),
    "long": (2, 4),
    "lanczos_steps": 3,
    "filter_width": 3,
    "kernel_width": 3,
    "walk_length": 5,
    "window": 2,
    "starts": 1,
}
WITH_HEADS = (
    "edge_dot",
    "edge_add",
    "edge_softmax",
    "aggregate",
    "segment_sum",
    "segment_max",
    "aggregate_edges",
)


def small_task(
    ops: Backend, model: str | type[Model], task: str, recipe: Recipe, data: Any = None,
    seed: int = 1,
) -> Task:  # fmt: skip
    """A float64 model at work on some small data, with random parameters."""
    job, full = TASKS[choose("task", task, TASKS)], model_class(model)
    rng = np.random.default_rng(seed)
    if data is None:
        data = small_dataset() if isinstance(small_dataset(), job.takes) else small_graph_set()
    job = task_class(job.name, full, data)
    constants = {
        key: value
        for key, value in SMALL_CONSTANTS.items()
        if hasattr(full, key) and not is_users(full, key)
    }
    changes = constants | guards(full)
    if changes and "works_on_blocks" in vars(full):
        changes["works_on_blocks"] = vars(full)["works_on_blocks"]
    kind = type(full.__name__, (full,), changes | {"_small": True}) if changes else full
    small = job.build(kind, recipe, ops, data, rng, np.float64)
    # Off the start, where a bias of 0 would sit on a kink.
    small.params = {k: np.array(p + rng.normal(0, 0.2, p.shape)) for k, p in small.params.items()}
    return job(small, data, 0)


def _step(work: Task) -> tuple[Callable[..., tuple[Any, Any]], Callable[..., Params]]:
    """The forward and the backward of one fixed batch: to the logits, or else to the loss."""
    batch = next(iter(work.batches(np.random.default_rng(0))))

    def logits(model: Model, rng: Any) -> tuple[Array, Any]:
        found, cache = model.forward(batch.inputs, batch.train, rng)
        return checked_logits(found, model, len(batch.train)), cache

    def loss(model: Model, rng: Any) -> tuple[float, Params]:
        return work.loss_and_gradients(batch, 1, rng)

    if work.head or not work.needs_labels:
        return loss, _scaled
    return logits, lambda model, *given: model.backward(*given)


def one_step(work: Task) -> Params:
    """The gradients that `check_task` checks, under some upstream gradient."""
    (forward, backward), model = _step(work), work.model
    out, cache = forward(model, np.random.default_rng(2))
    grads = backward(model, np.random.default_rng(3).standard_normal(np.shape(out)), cache)
    learned = [name for name in model.params if name not in model.running]
    return checked_gradients(add_gradients(grads), model, learned)


def check_task(work: Task, directions: int = 0) -> Report:
    """Check the model's whole backward on one batch."""
    return check_params(work.model, *_step(work), directions=directions)


def failure(problem: str) -> Report:
    """The report of a check that could not compare anything."""
    return Report(np.inf, 0, (), np.nan, np.nan, 0, 0, 1e-6, problem)


def small_model(ops: Backend, model: str | type[Model], **settings: Any) -> tuple[Model, Any]:
    """A float64 model for `small_dataset`, and its inputs."""
    work = small_task(ops, model, "nodes", SMALL.changed(**settings))
    return work.model, work.inputs


def check_params(
    model: Model, forward: Callable[..., tuple[Any, Any]], backward: Callable[..., Params],
    names: Sequence[str] = (), directions: int = 0,
) -> Report:  # fmt: skip
    """Check `forward(model, rng)` and `backward(model, d_out, cache)` by the named parameters.

    Each parameter is nudged entry by entry or, far sooner, along so many random `directions`.
    """
    start, names = model.params, list(names or [k for k in model.params if k not in model.running])
    if not names:
        raise InputError(f"{type(model).__name__} has no parameters, and so no gradient to check")
    rng, sizes = np.random.default_rng(4), [start[name].size for name in names]
    bases = [rng.standard_normal((directions, size)) / size**0.5 for size in sizes]

    def run(*values: Array) -> tuple[Any, Any]:
        if directions:
            moves = zip(names, values, bases)
            values = tuple(start[k] + (t @ basis).reshape(start[k].shape) for k, t, basis in moves)
        model.params = start | dict(zip(names, values))
        return forward(model, np.random.default_rng(2))

    def gradients(d_out: Array, cache: Any) -> list[Array]:
        grads = checked_gradients(add_gradients(backward(model, d_out, cache)), model, names)
        return [b @ g.ravel() if directions else g for b, g in zip(bases, grads.values())]

    try:
        report = check(
            run, gradients, *(np.zeros(directions) if directions else start[k] for k in names)
        )
    except InputError as error:
        report = failure(str(error))
    finally:
        model.params = start
    if directions and report.wrong:  # an entry of the report would be a direction's number
        report = replace(report, problem=f"relative error {report.error:.1e}")
    return replace(report, names=tuple(names))


def check_op(
    ops: Backend, name: str, graph: Graph | None = None, heads: tuple[int, ...] = ()
) -> Report:
    """Check one op of the table."""
    arguments = op_arguments(graph or small_graph(), heads=heads)[name]
    return check(*ops.pair(name), *arguments, wrt=[0] if name == "consistency" else None)


def check_objective(ops: Backend, weight: float, laplacian: float = 0) -> Report:
    """Check the loss that training descends, over two noisy passes."""
    model, inputs = small_model(ops, "p-ngat", passes=2, laplacian=laplacian)
    train, labels = small_dataset().split.train, small_dataset().labels
    target = softmax(np.random.default_rng(3).standard_normal((3, 8)), axis=0)

    def loss(model: Model, rng: Any) -> tuple[float, Params]:
        return loss_and_gradients(model, inputs, train, labels[train], weight, rng, target)

    return check_params(model, loss, _scaled)


def check_label_kind(ops: Backend, kind: str) -> Report:
    """Check the loss of a kind of label, with class weights if it has any."""
    labels, logits = small_labels(kind, 8), np.random.default_rng(0).standard_normal((8, 3))
    fitted = LABEL_KINDS[kind](labels, Recipe(class_weights="sqrt"))
    width = FORMS[kind].width(labels)
    loss, backward = partial(fitted.loss, ops, labels=labels), partial(fitted.loss_backward, ops)
    return check(loss, backward, logits[:, :width])


def _scaled(model: Model, d_loss: Array, grads: Params) -> Params:
    return {name: d_loss * grad for name, grad in grads.items()}


def all_checks() -> dict[str, Callable[[Backend], Report]]:
    """Every check, by name. Label propagation has no parameters, and so no gradient."""

    def of_model(name: str, ops: Backend, task: str = "nodes", **settings: Any) -> Report:
        return check_task(small_task(ops, name, task, SMALL.changed(**settings)))

    def on_edge_features(name: str, ops: Backend) -> Report:
        data = small_dataset(with_edge_features(small_graph()))
        return check_task(small_task(ops, name, "nodes", SMALL.changed(depth=2), data))

    return {
        **{name: partial(check_op, name=name) for name in op_arguments(small_graph())},
        **{f"{name}+heads": partial(check_op, name=name, heads=(3,)) for name in WITH_HEADS},
        **{name: partial(of_model, name) for name in MODELS if name != "label-propagation"},
        **{f"{name}+edges": partial(on_edge_features, name) for name in ("ngat-plus", "gin")},
        "links": partial(of_model, "p-ngat", task="links", length=2),
        "graphs": partial(of_model, "gin", task="graphs", pooling="attention"),
        **{f"{kind}-loss": partial(check_label_kind, kind=kind) for kind in LABEL_KINDS},
        "dgi-contrast": partial(of_model, "dgi", task="embed"),
        "deepwalk-contrast": partial(of_model, "deepwalk", task="embed"),
        "objective": partial(check_objective, weight=0.0),
        "objective+consistency": partial(check_objective, weight=0.7),
        "objective+laplacian": partial(check_objective, weight=0.0, laplacian=0.7),
    }

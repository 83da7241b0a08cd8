"""Gradient checks of whole models and of the training objective, and the list of all checks."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Backend, get_backend
from ngat_np.errors import InputError, choose
from ngat_np.gradcheck.cases import SMALL, op_arguments, small_dataset, small_graph, small_graph_set
from ngat_np.gradcheck.checker import Report, check
from ngat_np.graph import Graph
from ngat_np.models import MODELS, model_class
from ngat_np.models.base import Model, Params, add_gradients
from ngat_np.models.contract import checked_gradients, checked_logits, guards, note_strays
from ngat_np.ops.softmax import softmax
from ngat_np.settings import Recipe
from ngat_np.tasks import TASKS, Task
from ngat_np.tasks.objective import loss_and_gradients
from ngat_np.training.usage import Usage

# Sizes that are class constants, cut down likewise: each parameter costs four forward passes.
SMALL_CONSTANTS = {
    "short": (1, 3),
    "long": (2, 4),
    "lanczos_steps": 3,
    "filter_width": 3,
    "kernel_width": 3,
}
WITH_HEADS = ("edge_dot", "edge_add", "edge_softmax", "aggregate", "segment_sum", "segment_max")
OF_DESCENT = ("lr", "weight_decay", "identity_decay", "averaging", "epochs", "patience", "monitor")


def check_model(
    model: str | type[Model] | Model, *, backend: str | Backend | None = None, task: str = "nodes",
    **settings: Any,
) -> Report:  # fmt: skip
    """Check a model's whole backward, from the logits of some nodes to every parameter.

    A small float64 model of that class is built for the check, so a given one is not touched.
    For another task, the check starts from that task's loss.
    """
    recipe = SMALL
    if isinstance(model, Model):
        backend = backend or model.ops
        words = {name: getattr(model.recipe, name) for name in ("aggregator", "activation")}
        model, recipe = type(model.encoder), SMALL.changed(**words)
    note_strays(kind := model_class(model))
    usage = Usage(settings, get_backend(backend or "numpy"))
    work = small_task(usage.ops, kind, task, recipe.changed(**settings))
    batch = next(iter(work.batches(np.random.default_rng(0))))  # any sample is then held fixed

    def logits(model: Model, rng: Any) -> tuple[Array, Any]:
        found, cache = model.forward(batch.inputs, batch.train, rng)
        return checked_logits(found, model, len(batch.train)), cache

    def loss(model: Model, rng: Any) -> tuple[float, Params]:
        work.model = model
        return work.loss_and_gradients(batch, 1, rng)

    if work.head is None:
        report = check_params(work.model, logits, type(work.model).backward)
    else:
        report = check_params(work.model, loss, _scaled)
    if report:
        usage.warn(work, stacklevel=3, skipped=OF_DESCENT)
    return report


def small_task(ops: Backend, model: str | type[Model], task: str, recipe: Recipe) -> Task:
    """A float64 model at work on the small data."""
    job, full = TASKS[choose("task", task, TASKS)], model_class(model)
    rng = np.random.default_rng(1)
    data = small_dataset() if isinstance(small_dataset(), job.takes) else small_graph_set()
    constants = {key: value for key, value in SMALL_CONSTANTS.items() if hasattr(full, key)}
    changes = constants | guards(full)
    kind = type(full.__name__, (full,), changes) if changes else full
    small = job.build(kind, recipe, ops, data, rng, np.float64)
    # Off the start, where a bias of 0 would sit on a kink.
    small.params = {k: np.array(p + rng.normal(0, 0.2, p.shape)) for k, p in small.params.items()}
    return job(small, data, 0)


def small_model(ops: Backend, model: str | type[Model], **settings: Any) -> tuple[Model, Any]:
    """A float64 model for `small_dataset`, and its inputs."""
    work = small_task(ops, model, "nodes", SMALL.changed(**settings))
    return work.model, work.inputs


def check_params(
    model: Model, forward: Callable[..., tuple[Any, Any]], backward: Callable[..., Params],
    names: Sequence[str] = (),
) -> Report:  # fmt: skip
    """Check `forward(model, rng)` and `backward(model, d_out, cache)` by the named parameters."""
    start, names = model.params, list(names or [k for k in model.params if k not in model.running])
    if not names:
        raise InputError(f"{type(model).__name__} has no parameters, and so no gradient to check")
    model = copy.copy(model)

    def run(*values: Array) -> tuple[Any, Any]:
        model.params = start | dict(zip(names, values))
        return forward(model, np.random.default_rng(2))

    def gradients(d_out: Array, cache: Any) -> list[Array]:
        grads = add_gradients(backward(model, d_out, cache))
        return list(checked_gradients(grads, model, names).values())

    try:
        report = check(run, gradients, *(start[name] for name in names))
    except InputError as error:
        report = Report(np.inf, 0, (), np.nan, np.nan, 0, 0, 1e-6, str(error))
    return replace(report, names=tuple(names))


def check_op(
    ops: Backend, name: str, graph: Graph | None = None, heads: tuple[int, ...] = ()
) -> Report:
    """Check one op of the table."""
    arguments = op_arguments(graph or small_graph(), heads=heads)[name]
    return check(*ops.pair(name), *arguments, wrt=[0] if name == "consistency" else None)


def check_objective(ops: Backend, weight: float) -> Report:
    """Check the loss that training descends, over two noisy passes."""
    model, inputs = small_model(ops, "p-ngat", passes=2)
    train, labels = small_dataset().split.train, small_dataset().labels
    target = softmax(np.random.default_rng(3).standard_normal((3, 8)), axis=0)

    def loss(model: Model, rng: Any) -> tuple[float, Params]:
        return loss_and_gradients(model, inputs, train, labels[train], weight, rng, target)

    return check_params(model, loss, _scaled)


def check_unsupervised_loss(ops: Backend, name: str) -> Report:
    """Check the loss without labels on which a model's first stage descends."""
    model, inputs = small_model(ops, name)

    def loss(model: Any, rng: Any) -> tuple[float, Params]:
        return model.stages()[0].unsupervised_loss(inputs, rng)

    return check_params(model, loss, _scaled, model.stages()[0].moving)


def _scaled(model: Model, d_loss: Array, grads: Params) -> Params:
    return {name: d_loss * grad for name, grad in grads.items()}


def all_checks() -> dict[str, Callable[[Backend], Report]]:
    """Every check, by name. Label propagation has no parameters, and so no gradient."""

    def of_model(name: str, ops: Backend) -> Report:
        return check_model(name, backend=ops)

    return {
        **{name: partial(check_op, name=name) for name in op_arguments(small_graph())},
        **{f"{name}+heads": partial(check_op, name=name, heads=(3,)) for name in WITH_HEADS},
        **{name: partial(of_model, name) for name in MODELS if name != "label-propagation"},
        "links": lambda ops: check_model("p-ngat", backend=ops, task="links", length=2),
        "graphs": lambda ops: check_model("gin", backend=ops, task="graphs", pooling="attention"),
        "dgi-contrast": partial(check_unsupervised_loss, name="dgi"),
        "objective": partial(check_objective, weight=0.0),
        "objective+consistency": partial(check_objective, weight=0.7),
    }

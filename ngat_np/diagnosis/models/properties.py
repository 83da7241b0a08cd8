"""What finite differences do not show: that each backward was tested, and a model's claims."""

import warnings
from typing import Any
from unittest.mock import Mock

import numpy as np

from ngat_np.arrays import ALL
from ngat_np.diagnosis.models.calls import leaves, mapped, pairs_of, wrapped
from ngat_np.graph import Graph
from ngat_np.models.contract import RETURNS, claims_blocks, is_users
from ngat_np.models.inputs import Inputs
from ngat_np.samplers.receptive_field import ReceptiveField
from ngat_np.tasks import Task
from ngat_np.training.checks import one_step


def untested(work: Task) -> tuple[set[str], int]:
    """The user's backwards that have no effect on this step, and how many gradients are all 0.

    A backward has an effect if doubling what it returns changes some parameter's gradient.
    """
    model, grads = work.model.encoder, one_step(work)
    zero = [name for name, grad in grads.items() if not np.any(grad)]
    idle = {"backward"} if len(zero) == len(grads) else set()
    for name, forward in pairs_of(model).items():
        # A pair of the user's own that never runs, as in an ablation, is no part of this model.
        unused = forward not in RETURNS and not _is_called(work, forward)
        if is_users(type(model), name) and not unused and not _has_effect(work, name, grads):
            idle.add(name)
    return idle, len(zero)


def _is_called(work: Task, name: str) -> bool:
    method = Mock(side_effect=getattr(work.model.encoder, name))
    with wrapped(work.model.encoder, {name: method}):
        one_step(work)
    return method.called


def _has_effect(work: Task, name: str, grads: dict[str, Any]) -> bool:
    method, results = getattr(work.model.encoder, name), []

    def doubled(*args: Any, **keywords: Any) -> Any:
        results.append(method(*args, **keywords))
        floats = dict(leaves(results[-1]))
        return mapped(
            lambda path, x: 2 * x if path in floats or type(x) is float else x, results[-1]
        )

    with wrapped(work.model.encoder, {name: doubled}):
        changed = one_step(work)
    if results and not list(leaves(results)):  # it has no array to return, and so none to get wrong
        return True
    return any(not np.array_equal(changed[key], grad) for key, grad in grads.items())


def wrong_rounds(work: Task) -> str:
    """What is wrong with `rounds`, if it is not how often `forward` asks for a round's edges."""
    model, inputs = work.model, getattr(work, "inputs", None)
    if model.rounds is None or type(inputs) is not Inputs:
        return ""
    asked: set[int] = set()

    class Noting(Inputs):
        def graph_for(self, k: int) -> Graph:
            asked.add(k)
            return self.graph

    try:
        model.forward(Noting(*inputs), ALL)
    except Exception:  # the gradient check will meet the same error, and explain it
        return ""
    inherited = not asked and not is_users(type(model), "rounds")  # a sampler would say so
    if inherited or asked == set(range(1, model.rounds + 1)):
        return ""
    return (
        f"rounds is {model.rounds}, but forward asks inputs.graph_for(k) for k in {sorted(asked)}. "
        "It must ask for each k from 1 to rounds"
    )


def wrong_blocks(work: Task) -> str:
    """What is wrong with `works_on_blocks`, if the logits differ on the blocks of a few nodes."""
    if not claims_blocks(work.model):
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):
            field = ReceptiveField(work.model, work.inputs, np.array([1, 5]), training=False)
    except Exception:  # as above
        return ""
    return field.fault and f"it says works_on_blocks, but {field.fault}"

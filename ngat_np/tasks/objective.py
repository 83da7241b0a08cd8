"""The loss of one training step, and its gradient: L_sup + λ L_reg (Section 2.1)."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Rows
from ngat_np.models.base import Model, Params, add_gradients
from ngat_np.models.contract import checked_logits
from ngat_np.ops.consistency import confident_nodes, sharpened_mean


def loss_and_gradients(
    model: Model, inputs: Any, train: Rows, labels: Array, weight: float, rng: Generator,
    target: Array | None = None, everyone: Rows = ALL,
    note: Callable[[Array, Array], None] | None = None,
) -> tuple[float, Params]:  # fmt: skip
    """The loss on `train`, whose `labels` are given, plus `weight` times the consistency.

    The recipe's `laplacian` adds a third term. All are means over the recipe's noisy passes. The
    consistency target is held constant; a gradient check, which has to hold it constant too,
    passes one (C, N). `note` is shown the labelled nodes' logits and labels.
    """
    ops, kind, passes = model.ops, model.label_kind, model.recipe.passes
    laplacian = model.recipe.laplacian
    # A regulariser needs the logits of every node; the labels' loss, only the labelled ones.
    rows, labelled = (everyone, train) if weight or laplacian else (train, ALL)
    logits, caches = zip(*(model.forward(inputs, rows, rng) for _ in range(passes)))

    if labelled is ALL:
        checked_logits(logits[0], model, len(labels))

    if note:
        note(logits[0][labelled], labels)

    loss, d_logits = 0.0, np.zeros((passes, *logits[0].shape), logits[0].dtype)
    for s in range(passes):
        supervised, cache = kind.loss(ops, logits[s][labelled], labels)
        loss += float(supervised) / passes
        d_logits[s, labelled] = kind.loss_backward(ops, 1 / passes, cache)
        if laplacian:
            roughness, cache = ops.laplacian_loss(inputs.graph, logits[s])
            loss += laplacian * roughness / passes
            d_logits[s] += ops.laplacian_loss_backward(laplacian / passes, cache)
    if weight:
        by_class = np.array([one.T for one in logits], order="C")
        disagreement, d_by_class = _consistency_term(model, by_class, weight, target)
        loss += disagreement
        d_logits += d_by_class.swapaxes(1, 2)

    grads = add_gradients(*map(model.backward, d_logits, caches))
    return float(loss), grads | model.statistics(caches[0])


def _consistency_term(
    model: Model, logits: Array, weight: float, target: Array | None
) -> tuple[float, Array]:
    """λ L_reg and its gradient (S, C, N), over the nodes on which the passes are confident."""
    recipe, d_logits = model.recipe, np.zeros_like(logits)
    if target is None:
        target = sharpened_mean(logits, recipe.temperature)
    nodes = confident_nodes(logits, recipe.confidence) if recipe.confidence else ALL
    if not target[:, nodes].size:
        return 0.0, d_logits
    chosen, target = (np.ascontiguousarray(x[..., nodes]) for x in (logits, target))
    disagreement, cache = model.ops.consistency(chosen, target)
    d_logits[..., nodes] = model.ops.consistency_backward(weight, cache)
    return weight * disagreement, d_logits

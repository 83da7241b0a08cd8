"""The loss of one training step, and its gradient: L_sup + λ L_reg (Section 2.1)."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import ALL, Array, Rows
from ngat_np.models.base import Model, Params, add_gradients
from ngat_np.models.contract import checked_logits
from ngat_np.ops.consistency import sharpened_mean


def loss_and_gradients(
    model: Model, inputs: Any, train: Array, labels: Array, weight: float, rng: Generator,
    target: Array | None = None, everyone: Rows = ALL,
) -> tuple[float, Params]:  # fmt: skip
    """Cross-entropy on `train`, whose `labels` are given, plus `weight` times the consistency.

    Both are means over the recipe's noisy passes. The consistency target is held constant; a
    gradient check, which has to hold it constant too, passes one (C, N).
    """
    ops, passes = model.ops, model.recipe.passes
    # Consistency needs the logits of every node; cross-entropy alone, only the labelled ones.
    rows, labelled = (everyone, train) if weight else (train, ALL)
    logits, caches = zip(*(model.forward(inputs, rows, rng) for _ in range(passes)))

    if not weight:
        checked_logits(logits[0], model, len(train))

    loss, d_logits = 0.0, np.zeros((passes, *logits[0].shape), logits[0].dtype)
    for s in range(passes):
        supervised, cache = ops.cross_entropy(logits[s][labelled], labels)
        loss += supervised / passes
        d_logits[s, labelled] = ops.cross_entropy_backward(1 / passes, cache)
    if weight:
        by_class = np.array([one.T for one in logits], order="C")
        if target is None:
            target = sharpened_mean(by_class, model.recipe.temperature)
        disagreement, cache = ops.consistency(by_class, target)
        loss += weight * disagreement
        d_logits += ops.consistency_backward(weight, cache).swapaxes(1, 2)

    grads = add_gradients(*map(model.backward, d_logits, caches))
    return float(loss), grads | model.statistics(caches[0])

"""The regulariser of Section 2.1, in the form of Feng et al. 2020 (GRAND).

S passes with different dropout should agree, on every node, with or without a label.
Arrays here are (S, C, N): NumPy reduces much faster over a short axis that is not the last.
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.ops.softmax import softmax, softmax_backward


def sharpened_mean(logits: Array, temperature: float) -> Array:
    """What the passes should agree on: their mean prediction, made more decided.

    target ∝ (mean over passes of softmax(logits)) ^ (1 / T): (S, C, N) -> (C, N). The loss
    treats it as a constant, so it has no backward.
    """
    mean = softmax(logits, axis=1).mean(axis=0)
    powers = (mean / mean.max(axis=0)) ** (1 / temperature)
    return powers / powers.sum(axis=0)


def confident_nodes(logits: Array, confidence: float) -> Array:
    """The numbers of the nodes whose mean prediction gives some class more than `confidence`.

    Sharpening a guess only hardens it, so GRAND+ (Feng et al. 2022) leaves the others out.
    """
    return np.flatnonzero(softmax(logits, axis=1).mean(axis=0).max(axis=0) > confidence)


class ConsistencyCache(NamedTuple):
    probabilities: Array  # (S, C, N)
    target: Array  # (C, N)


def consistency(logits: Array, target: Array) -> tuple[Array, ConsistencyCache]:
    """How far the passes' predictions are from the target.

    loss = mean over passes and nodes of |softmax(logits) - target|²: (S, C, N) -> a scalar.
    """
    probabilities = softmax(floats(logits, (-1, -1, -1)), axis=1)
    target = floats(target, probabilities.shape[1:])
    loss = np.square(probabilities - target).sum(axis=1).mean()
    return loss, ConsistencyCache(probabilities, target)


def consistency_backward(d_loss: float, cache: ConsistencyCache) -> Array:
    """Pull each prediction p to the target, then go back through the softmax.

    d_p = d_loss * 2 (p - target) / (S N), and d_logits is (S, C, N).
    """
    probabilities, target = cache
    passes, _, n = probabilities.shape
    d_probabilities = (probabilities - target) * (2 * float(d_loss) / (passes * n))
    return softmax_backward(d_probabilities, probabilities, axis=1)

"""The loss for links: a mean over P pairs, each with the truth 1 or 0. You get d_loss, one number,
which need not be 1.

Write binary_cross_entropy_backward at the end of this file. Do not change its arguments in
place.

    python -m ngat_np.exercises check . binary_cross_entropy
    python -m ngat_np.exercises hint binary_cross_entropy
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.ops.binary_cross_entropy import sigmoid


class BinaryCache(NamedTuple):
    scores: Array  # (P,)
    truth: Array  # (P,) 1 or 0


def binary_cross_entropy(scores: Array, truth: Array) -> tuple[Array, BinaryCache]:
    """How surprised a model is by the truth, if it says yes with probability p = sigmoid(score).

    loss = mean of -(y ln p + (1 - y) ln(1 - p)), which equals ln(1 + exp(score)) - y score.
    (P,), (P,) booleans -> a scalar.
    """
    scores = floats(scores, (-1,))
    truth = floats(truth, scores.shape, scores.dtype)
    softplus = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))  # no exp can overflow
    return np.mean(softplus - truth * scores), BinaryCache(scores, truth)


def binary_cross_entropy_backward(d_loss: float, cache: BinaryCache) -> Array:
    """Each score's gradient is its probability less the truth: d_loss (p - y) / P, shape (P,)."""
    scores, truth = cache
    return (sigmoid(scores) - truth) * (float(d_loss) / len(scores))

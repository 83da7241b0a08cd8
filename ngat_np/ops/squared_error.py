"""The loss for predicting a number."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class SquaredErrorCache(NamedTuple):
    errors: Array  # (R,) predicted - truth


def squared_error(predicted: Array, truth: Array) -> tuple[Array, SquaredErrorCache]:
    """How far the predictions are from the truth: mean of (predicted - truth)².

    (R,), (R,) -> a scalar.
    """
    predicted = floats(predicted, (-1,))
    errors = predicted - floats(truth, predicted.shape, predicted.dtype)
    return np.mean(errors**2), SquaredErrorCache(errors)


def squared_error_backward(d_loss: float, cache: SquaredErrorCache) -> Array:
    """Each prediction's gradient is twice its error: d_loss 2 (predicted - truth) / R, (R,)."""
    return cache.errors * (2 * float(d_loss) / len(cache.errors))

"""exp of many numbers at a time, in place, which numba's own exp cannot do."""

import math

import numpy as np

from ngat_np.arrays import Array
from ngat_np.kernels.runtime.compiler import part

_TAYLOR = np.array([1 / math.factorial(n) for n in range(20)])


@part
def exp_of_cosines(start: int, stop: int, scores: Array) -> None:
    """cos - 1 -> exp(cos). On [-1, 1], 11 terms of the Taylor series are exact; in float64, 20."""
    real = scores.dtype.type
    terms = 11 if np.finfo(scores.dtype).bits == 32 else 20
    for e in range(np.uint64(start), np.uint64(stop)):
        total = real(0)
        for n in range(terms):
            total = total * (scores[e] + real(1)) + real(_TAYLOR[terms - 1 - n])
        scores[e] = total


@part
def exp_of_negatives(start: int, stop: int, scores: Array) -> None:
    """For any scores up to 0, as exp(x) = exp(x / 64) ^ 64. Those below -40 count as -40."""
    terms = 10 if np.finfo(scores.dtype).bits == 32 else 18
    for e in range(np.uint64(start), np.uint64(stop)):
        small, total = (-40.0 if scores[e] < -40 else np.float64(scores[e])) / 64, 0.0
        for n in range(terms):
            total = total * small + _TAYLOR[terms - 1 - n]
        for _ in range(6):
            total *= total
        scores[e] = total

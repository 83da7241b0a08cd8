"""An exp that the compiler can apply to many numbers at a time, which its own is not."""

import math
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.kernels.runtime.machine import as_float, is_float32
from ngat_np.kernels.runtime.parts import part

_TAYLOR = np.array([1 / math.factorial(n) for n in range(7, -1, -1)], np.float32)
_LN2, _LOWEST = np.float32(math.log(2)), np.float32(-87)  # below that, float32 has no digits left


@part
def exp(x: float) -> Any:
    """For x up to 88. In float32 it is 2^n exp(r), where x = n ln 2 + r and r is small."""
    if not is_float32(x):
        return np.exp(x)
    y = x if x > _LOWEST else _LOWEST
    n = np.rint(y * (np.float32(1) / _LN2))
    r, series = y - n * _LN2, np.float32(0)
    for k in range(8):
        series = series * r + _TAYLOR[k]
    power = as_float(np.int32((np.int32(n) + 127) << 23))  # n, as a float's exponent
    return series * power if x > _LOWEST else np.float32(0) if x <= _LOWEST else x


@part
def exponentiate(start: int, stop: int, x: Array) -> None:
    """x = exp(x), in place."""
    for k in range(np.uint64(start), np.uint64(stop)):
        x[k] = exp(x[k])

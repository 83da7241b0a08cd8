"""Batch normalisation in three passes over the rows forward, and two backward."""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.vectors import as_vectors, cast, load, store, zeros
from ngat_np.ops.batch_norm import EPSILON, BatchNormCache, Moments


@kernel
def _moments(x: Array, real: float, out: Array) -> None:
    """The mean and the variance, added up in float64."""
    total = squares = cast(zeros(x), 0.0)
    for i in range(len(x)):
        total += cast(load(x, i), 0.0)
    mean = cast(total / len(x), real)
    for i in range(len(x)):
        gap = load(x, i) - mean
        squares += cast(gap * gap, 0.0)
    store(out, 0, mean)
    store(out, 1, cast(squares / len(x), real))


@kernel
def _standardise(x: Array, rows: Array, standard: Array, out: Array) -> None:
    mean, scale, gain, bias = load(rows, 0), load(rows, 1), load(rows, 2), load(rows, 3)
    for i in range(len(x)):
        x_hat = (load(x, i) - mean) * scale
        store(standard, i, x_hat)
        store(out, i, gain * x_hat + bias)


def batch_norm(
    x: Array, gain: Array, bias: Array, moments: Moments | None = None
) -> tuple[Array, BatchNormCache]:
    """out = gain x̂ + bias: (N, d), (d,), (d,) -> (N, d)."""
    x = floats(x, (-1, -1))
    gain, bias = floats(gain, x.shape[1:]), floats(bias, x.shape[1:])
    if (used := moments) is None:
        both = np.empty((2, x.shape[1]), x.dtype)
        _moments(as_vectors(x), x.dtype.type(0), as_vectors(both))
        used = Moments(*both)
    rows = np.array([used.mean, (used.variance + EPSILON) ** -0.5, gain, bias], x.dtype)
    standard, out = empty(x.shape, x.dtype), empty(x.shape, x.dtype)
    _standardise(as_vectors(x), as_vectors(rows), as_vectors(standard), as_vectors(out))
    return out, BatchNormCache(standard, gain, used, moments is None)


@kernel
def _backward(d_out: Array, standard: Array, share: float, rows: Array, d_x: Array) -> None:
    """rows[0] comes as the scale, and rows[1] and rows[2] leave as d_gain and d_bias."""
    wide_gain = wide_bias = cast(zeros(d_out), 0.0)
    for i in range(len(d_out)):
        wide_gain += cast(load(d_out, i) * load(standard, i), 0.0)
        wide_bias += cast(load(d_out, i), 0.0)
    scale, d_gain, d_bias = load(rows, 0), cast(wide_gain, share), cast(wide_bias, share)
    for i in range(len(d_out)):
        store(d_x, i, scale * (load(d_out, i) - share * (d_bias + load(standard, i) * d_gain)))
    store(rows, 1, d_gain)
    store(rows, 2, d_bias)


def batch_norm_backward(d_out: Array, cache: BatchNormCache) -> tuple[Array, Array, Array]:
    """d_x (N, d), d_gain (d,) and d_bias (d,)."""
    standard, gain, moments, measured = cache
    standard = floats(standard)
    d_out = floats(d_out, standard.shape, real := standard.dtype)
    rows, d_x = np.empty((3, d_out.shape[1]), real), empty(d_out.shape, real)
    rows[0] = gain / np.sqrt(moments.variance + EPSILON)
    share = real.type(measured / len(d_out))
    _backward(as_vectors(d_out), as_vectors(standard), share, as_vectors(rows), as_vectors(d_x))
    return d_x, rows[1], rows[2]

"""Activations, dropout and Adam in one pass over memory each, where NumPy makes several."""

import copy
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Sparse, floats
from ngat_np.kernels.exp import exp
from ngat_np.kernels.runtime.blocks import even_blocks
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.memory import empty, unsigned
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.masks import draw_mask
from ngat_np.ops.activations import SLOPE, ActivationCache, LeakyCache
from ngat_np.ops.dropout import DropoutCache
from ngat_np.optim import BETA1, BETA2, EPSILON, TINY


@part
def _gate(start: int, stop: int, x: Array, gate: Array, on: float, off: float, out: Array) -> None:
    for k in range(np.uint64(start), np.uint64(stop)):
        out[k] = x[k] * (on if gate[k] > 0 else off)


def _gated(x: Array, gate: Array, on: float = 1.0, off: float = 0.0) -> Array:
    """x times `on` where the gate is positive, and times `off` elsewhere."""
    x = floats(x, gate.shape)
    out, real = empty(x.shape, x.dtype), x.dtype.type
    bounds = even_blocks(x.size, 1)
    for_blocks(_gate, bounds, x.ravel(), gate.ravel(), real(on), real(off), out.ravel())
    return out


def _entry_by_entry(task: Any, work: int, x: Array, *more: Array) -> Array:
    out = empty(x.shape, x.dtype)
    for_blocks(task, even_blocks(x.size, work), x.ravel(), *map(np.ravel, more), out.ravel())
    return out


@part
def _relu(start: int, stop: int, x: Array, out: Array) -> None:
    for k in range(np.uint64(start), np.uint64(stop)):
        out[k] = x.dtype.type(0) if x[k] < 0 else x[k]


def relu(x: Array) -> tuple[Array, ActivationCache]:
    """out = max(x, 0)."""
    out = _entry_by_entry(_relu, 1, floats(x))
    return out, ActivationCache(out)


def relu_backward(d_out: Array, cache: ActivationCache) -> Array:
    """d_x = d_out where x > 0."""
    return _gated(d_out, cache.out)


def leaky_relu(x: Array, slope: float = SLOPE) -> tuple[Array, LeakyCache]:
    """out = x where x > 0, else slope x."""
    x, slope = floats(x), float(floats(slope, ()))
    return _gated(x, x, off=slope), LeakyCache(x, slope)


def leaky_relu_backward(d_out: Array, cache: LeakyCache) -> Array:
    """d_x = d_out where x > 0, else slope d_out."""
    return _gated(d_out, cache.x, off=cache.slope)


@part
def _elu(start: int, stop: int, x: Array, out: Array) -> None:
    real = x.dtype.type
    for k in range(np.uint64(start), np.uint64(stop)):
        bent = exp(real(0) if x[k] > 0 else x[k]) - real(1)
        out[k] = x[k] if x[k] > bent else bent


def elu(x: Array) -> tuple[Array, ActivationCache]:
    """out = x where x > 0, else exp(x) - 1."""
    out = _entry_by_entry(_elu, 2, floats(x))
    return out, ActivationCache(out)


@part
def _elu_slope(start: int, stop: int, d_out: Array, out: Array, d_x: Array) -> None:
    for k in range(np.uint64(start), np.uint64(stop)):
        d_x[k] = d_out[k] if out[k] > 0 else d_out[k] * (out[k] + out.dtype.type(1))


def elu_backward(d_out: Array, cache: ActivationCache) -> Array:
    """d_x = d_out * (min(out, 0) + 1)."""
    return _entry_by_entry(_elu_slope, 1, floats(d_out, cache.out.shape), cache.out)


@part
def _tanh(start: int, stop: int, x: Array, out: Array) -> None:
    """Lambert's continued fraction gives tanh(x / 4) = p / q, and the angle is doubled twice."""
    f = np.float32
    for k in range(np.uint64(start), np.uint64(stop)):
        y = f(0.25) * (f(10) if x[k] > 10 else f(-10) if x[k] < -10 else x[k])  # beyond, it is ±1
        s = y * y
        p = y * (f(1) + s * (f(5 / 39) + s * (f(2 / 715) + s * f(1 / 135135))))
        q = f(1) + s * (f(6 / 13) + s * (f(10 / 429) + s * f(4 / 19305)))
        p, q = f(2) * p * q, p * p + q * q
        t = f(2) * p * q / (p * p + q * q)
        out[k] = f(1) if t > 1 else f(-1) if t < -1 else t  # rounding may overshoot


def tanh(x: Array) -> tuple[Array, ActivationCache]:
    """out = tanh(x). The short formula is exact enough for float32 only."""
    x = floats(x)
    out = _entry_by_entry(_tanh, 2, x) if x.dtype == np.float32 else np.tanh(x)
    return out, ActivationCache(out)


@part
def _tanh_slope(start: int, stop: int, d_out: Array, out: Array, d_x: Array) -> None:
    for k in range(np.uint64(start), np.uint64(stop)):
        d_x[k] = d_out[k] * (out.dtype.type(1) - out[k] * out[k])


def tanh_backward(d_out: Array, cache: ActivationCache) -> Array:
    """d_x = d_out * (1 - out²)."""
    return _entry_by_entry(_tanh_slope, 1, floats(d_out, cache.out.shape), cache.out)


def dropout(x: Array, rate: float, rng: Generator | None) -> tuple[Array, DropoutCache]:
    """out = x * keep / (1 - rate)."""
    x = floats(x)
    if rng is None or rate == 0:
        return x, DropoutCache(None, 0.0)
    keep = draw_mask(x.shape, rate, rng)
    return _gated(x, keep, 1 / (1 - rate)), DropoutCache(keep, rate)


def dropout_backward(d_out: Array, cache: DropoutCache) -> Array:
    """d_x = d_out * keep / (1 - rate)."""
    keep, rate = cache
    return d_out if keep is None else _gated(d_out, keep, 1 / (1 - rate))


@kernel
def _compact(
    indptr: Array, words: Array, values: Array, keep: Array, keep_row: Array, scale: float,
    new_indptr: Array, new_words: Array, new_values: Array,
) -> None:  # fmt: skip
    count = np.uint64(0)
    for i in range(len(keep_row)):
        if keep_row[i]:
            for e in range(indptr[i], indptr[i + 1]):
                # Always write, and move on only if kept: an `if` on a coin toss is slow.
                new_words[count], new_values[count] = words[e], values[e] * scale
                count += np.uint64(keep[e])
        new_indptr[i + 1] = count


def drop_features(features: Sparse, rate: float, row_rate: float, rng: Generator | None) -> Sparse:
    """Dropout on X (N, F). Dropped entries are removed, so the embedding does no work for them."""
    if rng is None or rate == row_rate == 0:
        return features
    keep = draw_mask(features.data.shape, rate, rng)
    keep_row = draw_mask(features.shape[:1], row_rate, rng)
    old = unsigned(features.indptr), features.indices, floats(features.data)
    indptr = np.zeros_like(features.indptr)
    words, values = (empty(x.shape, x.dtype) for x in old[1:])
    scale = values.dtype.type(1 / ((1 - rate) * (1 - row_rate)))
    _compact(*old, keep, keep_row, scale, indptr, words, values)
    kept = copy.copy(features)  # a new matrix would be checked, which takes as long as all this
    kept.data, kept.indices, kept.indptr = values[: indptr[-1]], words[: indptr[-1]], indptr
    return kept


@part
def _adam(
    start: int, stop: int, param: Array, grad: Array, m: Array, v: Array, new: Array,
    step_size: float, v_bias: float,
) -> None:  # fmt: skip
    real = param.dtype.type  # a bare number would turn float32 arithmetic into float64
    for k in range(np.uint64(start), np.uint64(stop)):
        mean = real(BETA1) * m[k] + real(1 - BETA1) * grad[k]
        square = real(BETA2) * v[k] + real(1 - BETA2) * grad[k] * grad[k]
        spread = np.sqrt(square * real(1 / v_bias)) + real(EPSILON)
        moved = param[k] - real(step_size) * mean / spread
        new[0, k] = real(0) if abs(moved) < real(TINY) else moved
        new[1, k] = real(0) if abs(mean) < real(TINY) else mean
        new[2, k] = real(0) if square < real(TINY * TINY) else square


def adam_step(
    param: Array, grad: Array, m: Array, v: Array, step: int, lr: float
) -> tuple[Array, Array, Array]:
    """param -= lr m̂ / (√v̂ + ε). Returns the new param, m and v."""
    param = floats(param)
    shape, real = param.shape, param.dtype
    old = [floats(x, shape, real).ravel() for x in (grad, m, v)]
    new, numbers = empty((3, param.size), real), (lr / (1 - BETA1**step), 1 - BETA2**step)
    for_blocks(_adam, even_blocks(param.size, 2), param.ravel(), *old, new, *numbers)
    return new[0].reshape(shape), new[1].reshape(shape), new[2].reshape(shape)

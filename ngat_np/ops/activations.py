"""The activation σ, entry by entry."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats

SLOPE = 0.2  # of the leaky ReLU's negative side, as in GAT


class ActivationCache(NamedTuple):
    out: Array


def relu(x: Array) -> tuple[Array, ActivationCache]:
    """Keep the positive entries and zero the rest: out = max(x, 0), for any shape."""
    out = np.maximum(floats(x), 0)
    return out, ActivationCache(out)


def relu_backward(d_out: Array, cache: ActivationCache) -> Array:
    """Only the entries that were kept pass a gradient on: d_x = d_out where x > 0, else 0."""
    return floats(d_out, cache.out.shape) * (cache.out > 0)


def elu(x: Array) -> tuple[Array, ActivationCache]:
    """A ReLU whose negative side bends to -1: out = x where x > 0, and exp(x) - 1 elsewhere."""
    x = floats(x)
    out = np.maximum(x, np.exp(np.minimum(x, 0)) - 1)
    return out, ActivationCache(out)


def elu_backward(d_out: Array, cache: ActivationCache) -> Array:
    """The slope is 1 where x > 0, and exp(x) = out + 1 elsewhere: d_x = d_out * slope."""
    return floats(d_out, cache.out.shape) * (np.minimum(cache.out, 0) + 1)


def tanh(x: Array) -> tuple[Array, ActivationCache]:
    """Squash each entry to between -1 and 1: out = tanh(x)."""
    out = np.tanh(floats(x))
    return out, ActivationCache(out)


def tanh_backward(d_out: Array, cache: ActivationCache) -> Array:
    """The slope fades as the output nears -1 or 1: d_x = d_out * (1 - out²)."""
    return floats(d_out, cache.out.shape) * (1 - cache.out**2)


class LeakyCache(NamedTuple):
    x: Array
    slope: float


def leaky_relu(x: Array, slope: float = SLOPE) -> tuple[Array, LeakyCache]:
    """A ReLU that lets a little of the negative side through: out = x where x > 0, else slope x."""
    x, slope = floats(x), float(floats(slope, ()))
    return x * leaky_slope(x, slope), LeakyCache(x, slope)


def leaky_relu_backward(d_out: Array, cache: LeakyCache) -> Array:
    """No entry is cut off from its gradient: d_x = d_out where x > 0, else slope d_out."""
    x, slope = cache
    return floats(d_out, x.shape) * leaky_slope(x, slope)


def leaky_slope(x: Array, slope: float = SLOPE) -> Array:
    """The derivative of the leaky ReLU, 1 where x > 0 and `slope` elsewhere: σ(x) = x * this."""
    return np.where(x > 0, x.dtype.type(1), x.dtype.type(slope))

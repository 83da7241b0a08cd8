"""Batch normalisation (Ioffe & Szegedy 2015): put each column on one scale, whatever came in."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats

EPSILON = 1e-5  # so that a constant column, or a batch of one row, is not divided by 0


class Moments(NamedTuple):
    mean: Array  # (d,)
    variance: Array  # (d,)


class BatchNormCache(NamedTuple):
    standard: Array  # (N, d) x̂
    gain: Array  # (d,)
    moments: Moments
    measured: bool  # whether the moments are those of x itself


def batch_norm(
    x: Array, gain: Array, bias: Array, moments: Moments | None = None
) -> tuple[Array, BatchNormCache]:
    """Give each column mean 0 and variance 1 over the rows, and then a learned gain and bias.

    out = gain x̂ + bias, with x̂ = (x - mean) / √(variance + ε). (N, d), (d,), (d,) -> (N, d).
    Evaluation passes the `moments` that training saw, so that no row depends on another.
    """
    x = floats(x, (-1, -1))
    gain, bias = floats(gain, x.shape[1:]), floats(bias, x.shape[1:])
    used = moments or Moments(x.mean(axis=0), x.var(axis=0))
    standard = (x - used.mean) / np.sqrt(used.variance + EPSILON)
    return gain * standard + bias, BatchNormCache(standard, gain, used, moments is None)


def batch_norm_backward(d_out: Array, cache: BatchNormCache) -> tuple[Array, Array, Array]:
    """Shifting or stretching a column changes nothing, so those two parts of d_out are removed.

    d_x = gain (d_out - mean(d_out) - x̂ mean(d_out x̂)) / √(variance + ε), shape (N, d),
    d_gain = Σ d_out x̂ and d_bias = Σ d_out, shape (d,). With given moments nothing is removed.
    """
    standard, gain, moments, measured = cache
    d_out = floats(d_out, standard.shape)
    d_gain, d_bias = np.sum(d_out * standard, axis=0), d_out.sum(axis=0)
    if measured:
        d_out = d_out - (d_bias + standard * d_gain) / len(d_out)
    return d_out * (gain / np.sqrt(moments.variance + EPSILON)), d_gain, d_bias

"""A narrow perceptron, with a few rows at a time going through both of its layers.

It earns its place in GIN, whose batches are so small that each call and each pass counts.
"""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels import elementwise, linear
from ngat_np.kernels.linear import NARROW, multiply, multiply_transposed
from ngat_np.kernels.runtime.blocks import STRIDE, even_blocks
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.vectors import add_to, as_vectors, greater, load, maximum, store, zeros
from ngat_np.ops import mlp as readable
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.linear import LinearCache
from ngat_np.ops.mlp import MLPCache


def _is_narrow(x: Array, w1: Array, w2: Array) -> bool:
    """Wider rows leave the registers. Other shapes are rare, and not worth compiling for."""
    return x.ndim == 2 and x.shape[1] <= NARROW and np.shape(w1) == np.shape(w2) == 2 * x.shape[1:]


@part
def _forward(
    start: int, stop: int, x: Array, w1: Array, b1: Array, w2: Array, b2: Array, h: Array,
    h_rows: Array, out: Array,
) -> None:  # fmt: skip
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        multiply(first, last, x, w1, h_rows)
        for i in range(first, last):
            store(h_rows, i, maximum(load(h_rows, i) + load(b1, 0), 0))
        multiply(first, last, h, w2, out)
        for i in range(first, last):
            add_to(out, i, load(b2, 0))


def mlp(x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> tuple[Array, MLPCache]:
    """out = relu(x w1 + b1) w2 + b2: (N, d_in) -> (N, d_out)."""
    if not _is_narrow(x := floats(x), w1, w2):
        return readable.mlp(x, w1, b1, w2, b2, linear=linear.linear, relu=elementwise.relu)
    w1, w2 = floats(w1, dtype=x.dtype), floats(w2, dtype=x.dtype)
    b1, b2 = floats(b1, x.shape[1:], x.dtype), floats(b2, x.shape[1:], x.dtype)
    h, out = empty(x.shape, x.dtype), empty(x.shape, x.dtype)
    weights = map(as_vectors, (w1, b1, w2, b2))
    for_blocks(_forward, even_blocks(len(x), 128), x, *weights, h, as_vectors(h), as_vectors(out))
    return out, MLPCache(LinearCache(x, w1), ActivationCache(h), LinearCache(h, w2))


@part
def _backward(
    start: int, stop: int, bounds: Array, x: Array, h: Array, h_rows: Array, w_t: Array,
    d_out: Array, d_out_rows: Array, d_x: Array, d_x_rows: Array, d_w1: Array, d_w2: Array,
    d_b: Array,
) -> None:  # fmt: skip
    block, d = block_number(bounds, start, stop), x.shape[1]
    d_b1 = d_b2 = zeros(h_rows)
    for first in range(start, stop, STRIDE):
        last = min(first + STRIDE, stop)
        multiply_transposed(first, last, h, d_out_rows, d_w2[block * d : (block + 1) * d])
        multiply(first, last, d_out, w_t[d:], d_x_rows)  # d_h, and then d_z, wait where d_x will be
        for i in range(first, last):
            store(d_x_rows, i, greater(load(h_rows, i), 0) * load(d_x_rows, i))
            d_b1 += load(d_x_rows, i)
            d_b2 += load(d_out_rows, i)
        multiply_transposed(first, last, x, d_x_rows, d_w1[block * d : (block + 1) * d])
        multiply(first, last, d_x, w_t[:d], d_x_rows)
    store(d_b, 2 * block, d_b1)
    store(d_b, 2 * block + 1, d_b2)


def mlp_backward(d_out: Array, cache: MLPCache) -> tuple[Array, ...]:
    """d_x, d_w1, d_b1, d_w2, d_b2."""
    (x, w1), _, (h, w2) = cache
    if not _is_narrow(x, w1, w2):
        return readable.mlp_backward(
            d_out,
            cache,
            linear_backward=linear.linear_backward,
            relu_backward=elementwise.relu_backward,
        )
    (n, d), real = x.shape, x.dtype
    d_out, h, d_x = floats(d_out, (n, d), real), floats(h, (n, d), real), empty((n, d), real)
    w_t, bounds = empty((2, d, d), real), even_blocks(n, 128)
    w_t[0], w_t[1] = w1.T, w2.T
    d_w, d_b = np.zeros((2, len(bounds) - 1, d, d), real), np.empty((len(bounds) - 1, 2, d), real)
    for_blocks(
        _backward, bounds, bounds, x, h, as_vectors(h), as_vectors(w_t), d_out, as_vectors(d_out),
        d_x, *map(as_vectors, (d_x, d_w[0], d_w[1], d_b)),
    )  # fmt: skip
    (d_w1, d_w2), (d_b1, d_b2) = np.add.reduce(d_w, axis=1), np.add.reduce(d_b)
    return d_x, d_w1, d_b1, d_w2, d_b2

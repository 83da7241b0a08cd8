"""A narrow perceptron, with a few rows at a time going through both of its layers.

It earns its place in GIN, whose batches are so small that each call and each pass counts.
"""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels import elementwise, linear
from ngat_np.kernels.linear import is_narrow, multiply, multiply_transposed, row_blocks
from ngat_np.kernels.runtime.blocks import STRIDE
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import least, part
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.vectors import add_to, as_tiles, greater, load, maximum, store, zeros
from ngat_np.ops import mlp as readable
from ngat_np.ops.activations import ActivationCache
from ngat_np.ops.linear import LinearCache
from ngat_np.ops.mlp import MLPCache


def _suits(x: Array, w1: Array, w2: Array) -> bool:
    """Shapes other than square are rare, and not worth compiling for."""
    is_square = x.ndim == 2 and np.shape(w1) == np.shape(w2) == 2 * x.shape[1:]
    return is_square and is_narrow(x, floats(w1))


@part
def _forward(
    start: int, stop: int, x: Array, w1: Array, b1: Array, w2: Array, b2: Array, h: Array,
    h_tiles: Array, out: Array,
) -> None:  # fmt: skip
    tiles = len(b1)
    for first in range(start, stop, STRIDE):
        last = least(first + STRIDE, stop)
        multiply(first, last, x, w1, h_tiles)
        for t in range(tiles):
            for i in range(first * tiles + t, last * tiles, tiles):
                store(h_tiles, i, maximum(load(h_tiles, i) + load(b1, t), 0))
        multiply(first, last, h, w2, out)
        for t in range(tiles):
            for i in range(first * tiles + t, last * tiles, tiles):
                add_to(out, i, load(b2, t))


def mlp(x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> tuple[Array, MLPCache]:
    """out = relu(x w1 + b1) w2 + b2: (N, d_in) -> (N, d_out)."""
    if not _suits(x := floats(x), w1, w2):
        return readable.mlp(x, w1, b1, w2, b2, linear=linear.linear, relu=elementwise.relu)
    w1, w2 = floats(w1, dtype=x.dtype), floats(w2, dtype=x.dtype)
    b1, b2 = floats(b1, x.shape[1:], x.dtype), floats(b2, x.shape[1:], x.dtype)
    h, out = empty(x.shape, x.dtype), empty(x.shape, x.dtype)
    weights = map(as_tiles, (w1, b1, w2, b2))
    for_blocks(_forward, row_blocks(x, w1), x, *weights, h, as_tiles(h), as_tiles(out))
    return out, MLPCache(LinearCache(x, w1), ActivationCache(h), LinearCache(h, w2))


@part
def _backward(
    start: int, stop: int, bounds: Array, x: Array, h: Array, h_tiles: Array, w_t: Array,
    d_out: Array, d_out_tiles: Array, d_z: Array, d_z_tiles: Array, d_x: Array, grads: Array,
) -> None:  # fmt: skip
    """Each block has its own `grads`: d_w1 and d_w2, each with its d_b as one more row."""
    mine, size = grads[block_number(bounds, start, stop)], w_t.shape[1]
    tiles = size // x.shape[1]
    for first in range(start, stop, STRIDE):
        last = least(first + STRIDE, stop)
        multiply_transposed(first, last, h, d_out_tiles, mine[1, :size])
        multiply(first, last, d_out, w_t[1], d_z_tiles)
        for t in range(tiles):
            d_b1 = d_b2 = zeros(h_tiles)
            for i in range(first * tiles + t, last * tiles, tiles):
                store(d_z_tiles, i, greater(load(h_tiles, i), 0) * load(d_z_tiles, i))
                d_b1 += load(d_z_tiles, i)
                d_b2 += load(d_out_tiles, i)
            add_to(mine[0], size + t, d_b1)
            add_to(mine[1], size + t, d_b2)
        multiply_transposed(first, last, x, d_z_tiles, mine[0, :size])
        multiply(first, last, d_z, w_t[0], d_x)


def mlp_backward(d_out: Array, cache: MLPCache) -> tuple[Array, ...]:
    """d_x, d_w1, d_b1, d_w2, d_b2."""
    (x, w1), _, (h, w2) = cache
    if not _suits(x, w1, w2):
        return readable.mlp_backward(
            d_out,
            cache,
            linear_backward=linear.linear_backward,
            relu_backward=elementwise.relu_backward,
        )
    (n, d), real = x.shape, x.dtype
    d_out, h = floats(d_out, (n, d), real), floats(h, (n, d), real)
    d_z, d_x = empty((n, d), real), empty((n, d), real)
    w_t, bounds = np.array([w1.T, w2.T], real, order="C"), row_blocks(x, w1, summed=True)
    parts = np.zeros((len(bounds) - 1, 2, d + 1, d), real)
    for_blocks(
        _backward, bounds, bounds, x, h, as_tiles(h), as_tiles(w_t).reshape(2, -1), d_out,
        as_tiles(d_out), d_z, as_tiles(d_z), as_tiles(d_x),
        as_tiles(parts).reshape(len(parts), 2, -1),
    )  # fmt: skip
    first, second = np.add.reduce(parts)
    return d_x, first[:d], first[d], second[:d], second[d]

"""A perceptron with one hidden layer."""

from typing import NamedTuple

from ngat_np.arrays import Array, Op, sum_rows
from ngat_np.ops.activations import ActivationCache, relu, relu_backward
from ngat_np.ops.linear import LinearCache, linear, linear_backward


class MLPCache(NamedTuple):
    first: LinearCache
    activate: ActivationCache
    second: LinearCache


def mlp(
    x: Array, w1: Array, b1: Array, w2: Array, b2: Array, *, linear: Op = linear, relu: Op = relu
) -> tuple[Array, MLPCache]:
    """Two dense layers with a ReLU between them.

    out = relu(x w1 + b1) w2 + b2: (N, d_in) -> (N, d_out).
    """
    z, first_cache = linear(x, w1)
    h, activate_cache = relu(z + b1)
    out, second_cache = linear(h, w2)
    return out + b2, MLPCache(first_cache, activate_cache, second_cache)


def mlp_backward(
    d_out: Array, cache: MLPCache, *,
    linear_backward: Op = linear_backward, relu_backward: Op = relu_backward,
) -> tuple[Array, ...]:  # fmt: skip
    """A bias is added to every row, so its gradient sums them.

    Returns d_x, d_w1, d_b1, d_w2, d_b2.
    """
    d_h, d_w2 = linear_backward(d_out, cache.second)
    d_z = relu_backward(d_h, cache.activate)
    d_x, d_w1 = linear_backward(d_z, cache.first)
    return d_x, d_w1, sum_rows(d_z), d_w2, sum_rows(d_out)

"""Layer normalisation in one pass over memory, where NumPy makes five."""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels.runtime.blocks import even_blocks
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.vectors import as_vectors, dot, load, store, sum_of
from ngat_np.ops.layer_norm import EPSILON, LayerNormCache


@part
def _standardise(
    start: int, stop: int, d: int, x: Array, inverse_spreads: Array, out: Array
) -> None:
    real = inverse_spreads.dtype.type
    share = real(1 / d)
    for i in range(start, stop):
        centred = load(x, i) - share * sum_of(load(x, i))
        inverse_spreads[i] = real(1) / np.sqrt(share * dot(centred, centred) + real(EPSILON))
        store(out, i, inverse_spreads[i] * centred)


@part
def _backward(
    start: int, stop: int, d: int, out: Array, inverse_spreads: Array, d_out: Array, d_x: Array
) -> None:
    share = inverse_spreads.dtype.type(1 / d)
    for i in range(start, stop):
        g, out_i = load(d_out, i), load(out, i)
        store(d_x, i, inverse_spreads[i] * (g - share * sum_of(g) - share * dot(g, out_i) * out_i))


def layer_norm(x: Array) -> tuple[Array, LayerNormCache]:
    """out = (x - mean) / √(variance + ε): (N, d) -> (N, d)."""
    x = floats(x, (-1, -1))
    out, inverse_spreads = empty(x.shape, x.dtype), np.empty(len(x), x.dtype)
    rows = as_vectors(x), inverse_spreads, as_vectors(out)
    for_blocks(_standardise, even_blocks(*x.shape), x.shape[1], *rows)
    return out, LayerNormCache(out, inverse_spreads[:, None])


def layer_norm_backward(d_out: Array, cache: LayerNormCache) -> Array:
    """d_x (N, d)."""
    out = floats(cache.out)
    d_out, d_x = floats(d_out, out.shape, out.dtype), empty(out.shape, out.dtype)
    inverse_spreads = floats(cache.inverse_spreads, (len(out), 1), out.dtype).ravel()
    rows = as_vectors(out), inverse_spreads, as_vectors(d_out), as_vectors(d_x)
    for_blocks(_backward, even_blocks(*out.shape), out.shape[1], *rows)
    return d_x

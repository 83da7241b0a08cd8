"""The length of each row, and the rows scaled to length 1."""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels.runtime.blocks import even_blocks
from ngat_np.kernels.runtime.machine import is_float32
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.vectors import as_vectors, dot, load, maximum, store, sum_of
from ngat_np.ops.normalise import NormaliseCache

_TINY = float(np.finfo(np.float32).tiny), float(np.finfo(np.float64).tiny)


@part
def measure(start: int, stop: int, z: Array, inverse_norms: Array) -> None:
    """1 / |z|, and 0 for a zero row, whose cosines and their gradients then come out as 0."""
    tiny = _TINY[0] if is_float32(inverse_norms.dtype.type(0)) else _TINY[1]
    for i in range(start, stop):
        z_i, real = load(z, i), inverse_norms.dtype.type
        norm = np.sqrt(dot(z_i, z_i))
        if not 1e-15 < norm < 1e15:  # zero, or the squares have left the range of floats
            size = sum_of(maximum(z_i, 0 - z_i))
            scaled = maximum(z_i / size, -1)  # so that the compiler cannot square before it divides
            norm = size * np.sqrt(dot(scaled, scaled)) if size > 0 else size
        inverse_norms[i] = real(1) / norm if norm >= tiny else 0


@part
def _normalise(start: int, stop: int, z: Array, inverse_norms: Array, u: Array) -> None:
    measure(start, stop, z, inverse_norms)
    for i in range(start, stop):
        store(u, i, inverse_norms[i] * load(z, i))


@part
def _project(start: int, stop: int, u: Array, inverse_norms: Array, d_u: Array, d_z: Array) -> None:
    for i in range(start, stop):
        along = dot(load(d_u, i), load(u, i))
        store(d_z, i, inverse_norms[i] * (load(d_u, i) - along * load(u, i)))


def normalise(z: Array) -> tuple[Array, NormaliseCache]:
    """u = z / |z| along the last axis."""
    z = floats(z)
    u, inverse_norms = empty(z.shape, z.dtype), np.empty((*z.shape[:-1], 1), z.dtype)
    bounds = even_blocks(inverse_norms.size, z.shape[-1])
    for_blocks(_normalise, bounds, as_vectors(z), inverse_norms.ravel(), as_vectors(u))
    return u, NormaliseCache(u, inverse_norms)


def normalise_backward(d_u: Array, cache: NormaliseCache) -> Array:
    """d_z, in the shape of z."""
    u = floats(cache[0])
    inverse_norms = floats(cache[1], (*u.shape[:-1], 1), u.dtype).ravel()
    d_u, d_z = floats(d_u, u.shape, u.dtype), empty(u.shape, u.dtype)
    bounds = even_blocks(len(inverse_norms), u.shape[-1])
    for_blocks(_project, bounds, as_vectors(u), inverse_norms, as_vectors(d_u), as_vectors(d_z))
    return d_z

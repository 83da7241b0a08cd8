"""The length of each row, and the rows scaled to length 1."""

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.threads import even_blocks
from ngat_np.kernels.runtime.vectors import as_vectors, dot, load, maximum, store, sum_of
from ngat_np.ops.normalise import NormaliseCache
from ngat_np.ops.rescale import RescaleCache


@part
def measure(start: int, stop: int, z: Array, inverse_norms: Array) -> None:
    """1 / |z|, and 0 for a zero row, whose cosines and their gradients then come out as 0."""
    for i in range(start, stop):
        z_i, real = load(z, i), inverse_norms.dtype.type
        norm = np.sqrt(dot(z_i, z_i))
        if not 1e-15 < norm < 1e15:  # zero, or the squares have left the range of floats
            size = sum_of(maximum(z_i, 0 - z_i))
            norm = size * np.sqrt(dot(z_i / size, z_i / size)) if size > 0 else size
        inverse_norms[i] = real(1) / norm if norm >= np.finfo(inverse_norms.dtype).tiny else 0


@part
def _normalise(start: int, stop: int, z: Array, inverse_norms: Array, u: Array) -> None:
    measure(start, stop, z, inverse_norms)
    for i in range(start, stop):
        store(u, i, inverse_norms[i] * load(z, i))


def normalise(z: Array) -> tuple[Array, NormaliseCache]:
    """u = z / |z|, for contiguous floats (N, d)."""
    u, inverse_norms = empty(z.shape, z.dtype), np.empty(len(z), z.dtype)
    for_blocks(_normalise, even_blocks(*z.shape), as_vectors(z), inverse_norms, as_vectors(u))
    return u, NormaliseCache(u, inverse_norms[:, None])


@part
def _project(start: int, stop: int, u: Array, inverse_norms: Array, d_u: Array) -> None:
    for i in range(start, stop):
        along = dot(load(d_u, i), load(u, i))
        store(d_u, i, inverse_norms[i] * (load(d_u, i) - along * load(u, i)))


def normalise_backward(d_u: Array, cache: NormaliseCache) -> Array:
    """d_z (N, d), written over d_u."""
    u = as_vectors(floats(cache.u, d_u.shape, d_u.dtype))
    inverse_norms = floats(cache.inverse_norms, (len(u), 1), d_u.dtype).ravel()
    for_blocks(_project, even_blocks(*d_u.shape), u, inverse_norms, as_vectors(d_u))
    return d_u


def rescale(z: Array, length: float) -> tuple[Array, RescaleCache]:
    """out = length z / |z|: (N, d) -> (N, d)."""
    u, cache = normalise(floats(z, (-1, -1)))
    return length * u, RescaleCache(cache, length)


def rescale_backward(d_out: Array, cache: RescaleCache) -> Array:
    """d_z (N, d)."""
    return normalise_backward(cache.length * floats(d_out, cache.unit.u.shape), cache.unit)

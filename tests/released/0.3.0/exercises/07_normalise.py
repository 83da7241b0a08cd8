"""Scale each row to length 1. You get d_u (N, d). A zero row gets a zero gradient. Eq. 8 hands in
three axes, so work along the last one.

Write normalise_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . normalise
    python -m ngat_np.exercises hint normalise
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class NormaliseCache(NamedTuple):
    u: Array  # (..., d) unit vectors
    inverse_norms: Array  # (..., 1); 0 for a zero vector


def normalise(z: Array) -> tuple[Array, NormaliseCache]:
    """Keep each vector's direction and forget its length: u = z / |z| along the last axis.

    A zero vector has no direction: its u is 0 and so is its gradient. Dividing by |z| + ε
    instead would give it a gradient near 1/ε.
    """
    z = floats(z)
    norms = np.sqrt(np.einsum("...d,...d->...", z, z))[..., None]
    # The squares of a huge or tiny vector leave the range of floats. hypot is slow, but has none.
    extreme = (norms[..., 0] < 1e-15) | (norms[..., 0] > 1e15)
    norms[extreme] = np.hypot.reduce(z[extreme], axis=-1, keepdims=True, initial=0)
    nonzero = norms >= np.finfo(z.dtype).tiny
    inverse_norms = np.divide(1, norms, out=np.zeros_like(norms), where=nonzero)
    u = z * inverse_norms
    return u, NormaliseCache(u, inverse_norms)


def normalise_backward(d_u: Array, cache: NormaliseCache) -> Array:
    """Stretching z does not change u, so the part of the gradient along u is removed.

    d_z = (d_u - (d_u · u) u) / |z|, in the shape of z.
    """
    u, inverse_norms = cache
    d_u = floats(d_u, u.shape)
    along = np.einsum("...d,...d->...", d_u, u)[..., None]
    return (d_u - along * u) * inverse_norms

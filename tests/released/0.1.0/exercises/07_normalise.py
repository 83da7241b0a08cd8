"""Scale each row to length 1. You get d_u (N, d). A zero row gets a zero gradient. Eq. 8 hands in
three axes, so work along the last one.

Write normalise_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . normalise
    python -m ngat_np.exercises hint normalise
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array


class NormaliseCache(NamedTuple):
    u: Array  # (..., d) unit vectors
    inverse_norms: Array  # (..., 1); 0 for a zero vector


def normalise(z: Array) -> tuple[Array, NormaliseCache]:
    """u = z / |z| along the last axis of (..., d).

    A zero vector has no direction: its u is 0 and so is its gradient. Dividing by |z| + ε
    instead would give it a gradient near 1/ε.
    """
    norms = np.sqrt(np.einsum("...d,...d->...", z, z))[..., None]
    inverse_norms = np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)
    u = z * inverse_norms
    return u, NormaliseCache(u, inverse_norms)


def normalise_backward(d_u: Array, cache: NormaliseCache) -> Array:
    """d_z = (d_u - (d_u · u) u) / |z|: stretching z does not change u, so that part goes."""
    u, inverse_norms = cache
    along = np.einsum("...d,...d->...", d_u, u)[..., None]
    return (d_u - along * u) * inverse_norms

"""Give every vector one length, so that only their directions decide a dot product."""

from typing import NamedTuple

from ngat_np.arrays import Array, Op, floats
from ngat_np.ops.normalise import NormaliseCache, normalise, normalise_backward


class RescaleCache(NamedTuple):
    unit: NormaliseCache
    length: float


def rescale(z: Array, length: float, *, normalise: Op = normalise) -> tuple[Array, RescaleCache]:
    """out = length z / |z|, and a zero vector stays 0: (N, d) -> (N, d)."""
    u, cache = normalise(floats(z, (-1, -1)))
    return length * u, RescaleCache(cache, length)


def rescale_backward(
    d_out: Array, cache: RescaleCache, *, normalise_backward: Op = normalise_backward
) -> Array:
    """The factor goes back first, and then the normalisation: d_z (N, d)."""
    return normalise_backward(cache.length * floats(d_out), cache.unit)

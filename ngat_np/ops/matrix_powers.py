"""Several powers of one small matrix."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class PowersCache(NamedTuple):
    powers: list[Array]  # powers[n] = t^n, up to the largest exponent
    exponents: Sequence[int]


def matrix_powers(t: Array, exponents: Sequence[int]) -> tuple[Array, PowersCache]:
    """Multiply by t again and again, and keep P of the powers t^n: (L, L) -> (P, L, L)."""
    t = floats(t, (-1, -1))
    powers = [np.eye(len(t), dtype=t.dtype), t]
    while len(powers) <= max(exponents):
        powers.append(powers[-1] @ t)
    return np.stack([powers[n] for n in exponents]), PowersCache(powers, exponents)


def matrix_powers_backward(d_out: Array, cache: PowersCache) -> Array:
    """t is the right-hand factor of every product, and gets a term from each: d_t (L, L)."""
    powers, exponents = cache
    t = powers[1]
    d_out = floats(d_out, (len(exponents), *t.shape))
    d_t, d_power = np.zeros_like(t), np.zeros_like(t)
    for n in range(max(exponents), 0, -1):
        d_power = d_power @ t.T + d_out[np.equal(exponents, n)].sum(axis=0)
        d_t += powers[n - 1].T @ d_power
    return d_t

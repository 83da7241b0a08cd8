"""LanczosNet's long scales, worked out in the L coordinates of the Lanczos basis."""

from typing import NamedTuple

from ngat_np.arrays import Array, floats


class FilterBankCache(NamedTuple):
    filters: Array  # (P, L, L)
    x: Array  # (L, d_in)
    w: Array  # (P, d_in, d_out)
    z: Array  # (P, L, d_out)


def filter_bank(filters: Array, x: Array, w: Array) -> tuple[Array, FilterBankCache]:
    """Send x through P filters, each with a weight matrix, and add up the results.

    out = Σ_p G_p x w_p: (P, L, L), (L, d_in), (P, d_in, d_out) -> (L, d_out).
    """
    filters, x, w = floats(filters), floats(x), floats(w)
    z = x @ w
    return (filters @ z).sum(axis=0), FilterBankCache(filters, x, w, z)


def filter_bank_backward(d_out: Array, cache: FilterBankCache) -> tuple[Array, Array, Array]:
    """All P terms share x, so its gradient is a sum over them. Returns d_filters, d_x and d_w."""
    filters, x, w, z = cache
    d_out = floats(d_out, z.shape[1:])
    d_z = filters.swapaxes(1, 2) @ d_out
    return d_out @ z.swapaxes(1, 2), (d_z @ w.swapaxes(1, 2)).sum(axis=0), x.T @ d_z

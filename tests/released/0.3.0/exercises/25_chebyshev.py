"""Chebyshev's recurrence, in which each term is an output and also feeds the next two. You get
d_terms (order + 1, N, d). aggregate_backward(d, cache.shifts[k - 1]) gives Sᵀ d as its second
result.

Write chebyshev_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . chebyshev
    python -m ngat_np.exercises hint chebyshev
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats
from ngat_np.graph import Graph
from ngat_np.ops.aggregate import AggregateCache, aggregate, aggregate_backward
from ngat_np.ops.chebyshev import shift_weights


class ChebyshevCache(NamedTuple):
    shape: tuple[int, ...]  # (K + 1, N, d)
    shifts: list[AggregateCache]  # shifts[k - 1] is that of S t_(k-1), from which t_k was made


def chebyshev(graph: Graph, x: Array, order: int) -> tuple[Array, ChebyshevCache]:
    """Make each term from the two before it. Term k has heard from nodes up to k edges away.

    t_0 = x, t_1 = S x, and t_k = 2 S t_(k-1) - t_(k-2), so that t_k = T_k(S) x.
    (N, d) -> (K + 1, N, d), where K is the order.
    """
    x = floats(x, (graph.n_nodes, -1))
    terms, shifts = [x], []
    for k in range(1, order + 1):
        shifted, shift = aggregate(graph, shift_weights(graph, x.dtype), terms[k - 1])
        terms.append(shifted if k == 1 else 2 * shifted - terms[k - 2])
        shifts.append(shift)
    return np.stack(terms), ChebyshevCache((order + 1, *x.shape), shifts)


def chebyshev_backward(d_terms: Array, cache: ChebyshevCache) -> Array:
    """A term is an output and feeds the next two, so it must hear from both before it passes on.

    From k = K down to 2, d_t_(k-1) += 2 Sᵀ d_t_k and d_t_(k-2) -= d_t_k. Then
    d_x = d_t_0 + Sᵀ d_t_1, shape (N, d).
    """
    d_terms = floats(d_terms, cache.shape).copy()
    for k in reversed(range(1, len(d_terms))):
        _, d_before = aggregate_backward(d_terms[k], cache.shifts[k - 1])
        if k == 1:
            d_terms[0] += d_before
        else:
            d_terms[k - 1] += 2 * d_before
            d_terms[k - 2] -= d_terms[k]
    return d_terms[0]

"""Chebyshev polynomials of the Laplacian (Defferrard et al. 2016): filters with no eigenvectors.

The normalised Laplacian L = I - D^-1/2 A D^-1/2 has its eigenvalues between 0 and 2. The
polynomials are made for -1 to 1, so they are taken of S = L - I.
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, Op, floats
from ngat_np.graph import Graph, once_per_graph
from ngat_np.ops.aggregate import AggregateCache, aggregate, aggregate_backward


class ChebyshevCache(NamedTuple):
    shape: tuple[int, ...]  # (K + 1, N, d)
    shifts: list[AggregateCache]  # shifts[k - 1] is that of S t_(k-1), from which t_k was made


def chebyshev(
    graph: Graph, x: Array, order: int, *, aggregate: Op = aggregate
) -> tuple[Array, ChebyshevCache]:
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


def chebyshev_backward(
    d_terms: Array, cache: ChebyshevCache, *, aggregate_backward: Op = aggregate_backward
) -> Array:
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


@once_per_graph
def shift_weights(graph: Graph, dtype: np.dtype) -> Array:
    """(E,) the entries of S = -D^-1/2 A D^-1/2, where A and D leave out the self-loops."""
    weights = graph.edge_weights(float) * (graph.sources != graph.targets)
    degrees = graph.sum_by_target(weights)
    scales = np.where(degrees > 0, degrees, np.inf) ** -0.5  # a lone node's row is 0
    return (-scales[graph.targets] * weights * scales[graph.sources]).astype(dtype)

"""Positional encodings: features that say where in its graph a node lies.

Both kinds come from S = D^-1/2 A D^-1/2, where A has the edges' weights, but neither directions nor
self-loops. Each connected part is worked out alone, so no graph depends on the others beside it.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array

from ngat_np.arrays import Array, Sparse
from ngat_np.data.graph_set import GraphBatch
from ngat_np.graph import Graph, once_per_graph

DENSE = 256  # nodes, up to which a part's matrix is held dense
EXACT = 4096  # nodes, up to which a walk starts from each one
PROBES = 256  # random vectors that stand in for those starts in a larger part


def return_probabilities(s: Array | Sparse, size: int) -> Array:
    """(n, size): the chance that a random walk is back at its start after 1, 2, ... steps.

    After k steps that is the diagonal of S^k (Dwivedi et al. 2022), and so of (S^a X)(S^b X)ᵀ, with
    a + b = k and X Xᵀ = I. Random signs have X Xᵀ = I only on average, which gives an estimate.
    """
    n, rng = s.shape[0], np.random.default_rng(0)
    chances = np.zeros((n, size))
    for first in range(0, n if n <= EXACT else PROBES, 64):  # 64 columns of X at a time
        if n <= EXACT:
            x = np.eye(n, min(n - first, 64), -first)
        else:
            x = rng.choice([-1.0, 1.0], (n, 64)) / PROBES**0.5
        for k in range(size):
            further = x if k % 2 else s @ x
            chances[:, k] += np.einsum("np,np->n", x, further)
            x = further
    chances[:, 0] = 0  # without self-loops, no walk is back after one step; the estimate is noise
    return chances.clip(0, 1)


def eigenvectors(s: Array | Sparse, size: int) -> Array:
    """(n, size): the Laplacian I - S's smoothest eigenvectors, after the first, which says nothing.

    The rows have length 1 on average. A part with too few nodes leaves the last columns 0.
    """
    n = s.shape[0]
    vectors = np.linalg.eigh(s)[1] if n <= DENSE else _leading(s, size + 1)
    vectors = vectors[:, ::-1][:, 1 : size + 1]  # the large eigenvalues of S are the small of I - S
    signs = np.where(np.sum(vectors**3, axis=0) < 0, -1, 1)  # or they would be the solver's whim
    return np.pad(vectors * signs * (n / size) ** 0.5, ((0, 0), (0, size - len(signs))))


def _leading(s: Sparse, count: int) -> Array:
    """(n, count): the eigenvectors of the largest eigenvalues, the largest last.

    Lanczos's method can miss the copies of a repeated eigenvalue, of which a ring or a grid has
    many. So we move those that it found to -1, and search again until nothing larger is left.
    """
    from scipy.sparse.linalg import aslinearoperator as operator  # slow to import
    from scipy.sparse.linalg import eigsh

    n, rng = s.shape[0], np.random.default_rng(0)
    # With few different eigenvalues, as in a star, the solver would draw unseeded random vectors.
    s = s + diags_array(1e-8 * rng.random(n))
    values, vectors = eigsh(s, count, which="LA", v0=rng.standard_normal(n), tol=1e-5)
    while True:
        rest = operator(s) - operator(vectors * (values + 1)) @ operator(vectors.T)
        (value,), vector = eigsh(rest, 1, which="LA", v0=rng.standard_normal(n), tol=1e-5)
        if value < values.min() + 1e-5:
            return vectors[:, np.argsort(values)]
        least = values.argmin()
        values[least], vectors[:, least] = value, vector[:, 0]


POSITIONS = {"walk": return_probabilities, "laplacian": eigenvectors}


@once_per_graph
def positions(graph: Graph, kind: str, size: int) -> Array:
    """(N, size) of one of the POSITIONS. A node without neighbours has zeros."""
    if isinstance(graph, GraphBatch):  # so they are worked out once for the set, not for each step
        return positions(graph.whole, kind, size)[graph.nodes]
    a = graph.matrix(graph.edge_weights(float) * (graph.sources != graph.targets))
    a = a + a.T
    totals = a.sum(axis=1)
    scale = diags_array(np.where(totals > 0, totals, 1) ** -0.5)
    order, ends = np.argsort(graph.parts, kind="stable"), np.cumsum(np.bincount(graph.parts))
    s = csr_array(scale @ a @ scale)[order][:, order]  # now each part is a block on the diagonal
    found = np.zeros((graph.n_nodes, size), np.float32)
    for start, end in zip([0, *ends], ends):
        if end - start > 1:
            block = s[start:end, start:end]
            block = block.toarray() if end - start <= DENSE else block
            found[order[start:end]] = POSITIONS[kind](block, size)
    found.flags.writeable = False
    return found

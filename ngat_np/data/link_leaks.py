"""A feature that was worked out from the whole graph knows the links that are held out of it."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from ngat_np.arrays import Array, Sparse
from ngat_np.graph import Graph


def remade(features: Sparse, whole: Graph, seen: Graph, sides: Array | None) -> Sparse:
    """Features (N, F) that are the `whole` graph's edges or degrees become those of the `seen`."""
    n = whole.n_nodes
    if features.shape[1] in (n, n + 1):  # scaling may have added a column of ones
        edges, now = (_pattern(graph) for graph in (whole, seen))
        square = features[:, :n]
        others = (square != 0) > eye_array(n, dtype=bool)
        if others.nnz and (others > edges).nnz == 0:
            square = csr_array(square.multiply(now) != 0, dtype=np.float32)  # values may tell too
            square.resize(features.shape)
            return square + features.multiply(np.arange(features.shape[1]) == n)
    for before, after in zip(degree_kinds(whole, sides), degree_kinds(seen, sides)):
        known, examples, kind = np.unique(before, return_index=True, return_inverse=True)
        follows = np.ones(features.shape[1], bool)  # equal degrees have equal values
        follows[(features - features[examples[kind]]).indices] = False
        table = csr_array(features[examples].multiply(follows))
        common = np.bincount(kind) >= 3  # where that is no accident
        signatures = table[common] @ np.random.default_rng(0).random(table.shape[1])
        if len(np.unique(signatures)) >= 3:
            nearest = np.minimum(known.searchsorted(after), len(known) - 1)
            features = csr_array(features.multiply(~follows)) + table[nearest]
    return features


def _pattern(graph: Graph) -> Sparse:
    edges = graph.matrix(np.ones(graph.n_edges, bool))
    return edges + edges.T


def degree_kinds(graph: Graph, sides: Array | None) -> list[Array]:
    """Each way to count the degrees (N,). Two sides are kept apart, as a table may count one."""
    coming, going = graph.degrees, np.bincount(graph.sources)
    apart = 0 if sides is None else (sides.astype(int) + 1) * (2 * graph.n_nodes + 1)
    return [d + apart for d in ([coming, going, coming + going] if graph.directed else [coming])]

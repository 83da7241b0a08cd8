"""Scores of pairs of nodes, in memory that follows the edges, whatever hubs the graph has."""

from functools import lru_cache

import numpy as np

from ngat_np.arrays import Array, Sparse
from ngat_np.errors import InputError
from ngat_np.graph import Graph

AT_A_TIME = 2**20  # scores, or entries of rows
MAX_NODES = 50_000  # for a list of every node's best pairs, since the time grows as N²


@lru_cache(maxsize=1)  # a program may ask about one node after another
def linked(graph: Graph) -> Sparse:
    """(N, N): an edge in either direction, or the same node twice."""
    edges = graph.matrix(np.ones(graph.n_edges, bool))
    return (edges + edges.T).tocsr()


def neighbour_counts(graph: Graph) -> Array:
    """(N,) the other nodes that each is linked with."""
    return np.diff(linked(graph).indptr) - 1.0


def adamic_adar(graph: Graph, pairs: Array) -> Array:
    """(P,) Σ 1 / ln(degree) over the neighbours that the two share (Adamic & Adar 2003)."""
    rarity = 1 / np.log(np.maximum(neighbour_counts(graph), 2))  # a common one has two or more
    links = linked(graph).multiply(np.sqrt(rarity)).tocsr()
    links.setdiag(0)
    return row_dots(links, pairs)


def row_dots(matrix: Sparse, pairs: Array) -> Array:
    """(P,) the dot product of each pair's two rows. The shorter is looked up in the longer."""
    sizes, dots = np.diff(matrix.indptr), np.zeros(len(pairs))
    short, long = np.where(sizes[pairs[:, 0]] <= sizes[pairs[:, 1]], pairs.T, pairs.T[::-1])
    find, work = Entries(matrix), sizes[short].cumsum() // AT_A_TIME
    for some in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(work)) + 1):
        rows = matrix[short[some]].tocoo()
        products = rows.data * find(long[some][rows.row], rows.col)
        dots[some] = np.bincount(rows.row, products, len(some))
    return dots


class Entries:
    """Entries(matrix)(rows, columns) is matrix[rows, columns], for which SciPy scans each row."""

    def __init__(self, matrix: Sparse) -> None:
        stored, self.width = matrix.sorted_indices().tocoo(), matrix.shape[1]
        self.keys = np.append(
            stored.row.astype(np.int64) * self.width + stored.col, np.iinfo(np.int64).max
        )
        self.values = np.append(stored.data, 0)

    def __call__(self, rows: Array, columns: Array) -> Array:
        """By binary search."""
        at = self.keys.searchsorted(keys := rows.astype(np.int64) * self.width + columns)
        return self.values[at] * (self.keys[at] == keys)


def best_unknown(
    z: Array, nodes: Array, candidates: Array, known: Sparse, top: int
) -> tuple[Array, Array]:
    """For each of R nodes the `top` candidates by z_a · z_b, best first, and their scores.

    Both are (R, top). A pair in `known` (N, N) scores -inf. Only a few rows are held at a time.
    """
    if not isinstance(top, int | np.integer) or top < 1:
        raise InputError(f"top must be a whole number, at least 1, not {top!r}")
    top, others, known = min(top, len(candidates)), z[candidates].T, known[nodes][:, candidates]
    best, kept = np.empty((len(nodes), top), int), np.empty((len(nodes), top), z.dtype)
    step = max(4 * AT_A_TIME // len(candidates), 1)
    for some in (slice(start, start + step) for start in range(0, len(nodes), step)):
        scores = z[nodes[some]] @ others
        scores[known[some].nonzero()] = -np.inf
        best[some] = np.argpartition(scores, -top, axis=1)[:, -top:]
        kept[some] = np.take_along_axis(scores, best[some], 1)
    order = np.lexsort((best, -kept))
    return candidates[np.take_along_axis(best, order, 1)], np.take_along_axis(kept, order, 1)

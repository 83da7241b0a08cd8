"""The part of a plain graph that one layer has to compute, numbered for the fused layer.

Layer k of K matters only within K - k edges of the nodes that are scored. With the nodes numbered
by their distance from those, each layer works on a prefix of the numbers. The model sees none of
this: its arrays keep their N rows in the usual order, and the rows that nobody reads stay unset.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Rows
from ngat_np.graph import Graph
from ngat_np.kernels.convolve import convolve
from ngat_np.kernels.runtime.memory import unsigned
from ngat_np.kernels.runtime.threads import MAX_BLOCKS, edge_blocks, even_blocks

CACHED = 2**13  # nodes whose states fit in a core's own cache
EDGE_WORK, NODE_WORK = 32, 64  # in the units of `even_blocks`


class Rim(NamedTuple):
    """The edges out of the sources that are no targets, which only the backward follows."""

    indptr: Array  # (S + 1,) with empty rows for the targets
    targets: Array
    edges: Array  # their numbers among the region's edges
    bounds: Array  # of blocks of all S rows, none of which holds both kinds


@dataclass(frozen=True, eq=False)
class Region:
    """The first n of S sources are the targets, and have all of their edges."""

    graph: Graph
    order: Array  # (N,) each node's number in the graph
    indptr: Array  # (n + 1,)
    sources: Array  # (E,)
    n_sources: int
    is_first: bool = False  # if so, every row of the layer's d_h will be read

    @cached_property
    def source_bounds(self) -> Array:
        """Blocks of the S sources."""
        return even_blocks(self.n_sources, NODE_WORK)

    @cached_property
    def target_bounds(self) -> Array:
        """Blocks of the n targets, with equally many edges."""
        return edge_blocks(self.indptr, EDGE_WORK)

    @cached_property
    def rim(self) -> Rim:
        """Found by transposing the edges that come from beyond the targets."""
        n, s = len(self.indptr) - 1, self.n_sources
        edges = np.flatnonzero(self.sources >= n) if s > n else np.empty(0, int)
        edges = edges[np.argsort(self.sources[edges], kind="stable")]
        counts = np.bincount(self.sources[edges].astype(np.int64), minlength=s)
        indptr = np.concatenate([[0], np.cumsum(counts)]).astype(np.uint32)
        targets = self.indptr.searchsorted(edges.astype(np.uint32), "right") - 1
        inner = edge_blocks(self.indptr, 2 * EDGE_WORK, MAX_BLOCKS // 2 if s > n else MAX_BLOCKS)
        outer = n + even_blocks(s - n, 2 * NODE_WORK, MAX_BLOCKS // 2)
        bounds = np.unique(np.concatenate([inner, outer]))
        rim = Rim(indptr, targets.astype(np.uint32), edges, bounds)
        rim.indptr.flags.writeable = rim.targets.flags.writeable = False
        return rim


def whole(graph: Graph) -> Region:
    """All of the graph, as it is numbered."""
    order = np.arange(graph.n_nodes, dtype=np.uint32)
    return Region(graph, order, unsigned(graph.indptr), unsigned(graph.sources), graph.n_nodes)


def regions(graph: Graph, rows: Rows, rounds: int, places: Array) -> dict[int, Region]:
    """One for each round, from 1. Nodes at one distance from `rows` are sorted by `places`."""
    adjacency = csr_array((np.ones(graph.n_edges, bool), graph.sources, graph.indptr))
    distances, front = np.full(graph.n_nodes, rounds + 1), np.arange(graph.n_nodes)[rows]
    for distance in range(rounds + 1):
        distances[front] = distance
        reached = np.zeros(graph.n_nodes, bool)
        reached[adjacency[front].indices] = True
        front = np.flatnonzero(reached & (distances > rounds))
    order, within = np.lexsort((places, distances)), np.cumsum(np.bincount(distances))
    within = np.pad(within, (0, rounds + 1), "edge")  # within[k] nodes are at most k edges away

    numbers = np.empty(graph.n_nodes, np.uint32)
    numbers[order] = np.arange(graph.n_nodes)
    kept = adjacency[order[: within[rounds - 1]]]
    indptr, sources = kept.indptr.astype(np.uint32), numbers[kept.indices]
    order = order.astype(np.uint32)
    for array in (indptr, sources):  # as a Graph's are, or numba would compile for both kinds
        array.flags.writeable = False
    found = {}
    for k in range(1, rounds + 1):
        n, s = within[rounds - k : rounds - k + 2].tolist()
        found[k] = Region(graph, order, indptr[: n + 1], sources[: indptr[n]], s, k == 1)
    return found


def places(graph: Graph) -> Array:
    """(N,) keys by which to sort the nodes, so that a layer runs fast.

    A small graph goes by degree, so that the processor can guess where each row's loop ends. In a
    large one, neighbours should lie close in memory. Random vectors that are averaged with the
    neighbours' again and again become alike within a community, and so do their signs.
    """
    if graph.n_nodes <= CACHED:
        return graph.degrees
    x = np.random.default_rng(0).standard_normal((graph.n_nodes, 16), np.float32)
    for _ in range(10):
        x = convolve(graph, x, power=1)[0]
    signs = x > np.median(x[:: len(x) // CACHED], axis=0)
    return np.packbits(signs, axis=1).view(">u2")[:, 0].astype(np.int32)

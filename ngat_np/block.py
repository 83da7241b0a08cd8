"""A piece of a graph on which one layer computes a few nodes from more."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Block(Graph):
    """S sources give their vectors, and the first N of them are the targets that get new ones.

    So an op takes (S, d) and returns (N, d), and `z[: block.n_nodes]` are the targets' inputs.
    """

    directed: bool = True
    whole_totals: Array  # (S,) `totals` in the whole graph, of which the block sees only a part

    @property
    def n_sources(self) -> int:
        """S."""
        return len(self.whole_totals)

    @cached_property
    def totals(self) -> Array:
        """(S,) the weight of all edges into each node, in the whole graph."""
        return self.whole_totals

    def _fault_of_edges(self) -> str:
        if not np.array_equal(self.sources[self.sources == self.targets], np.arange(self.n_nodes)):
            return "every target needs one self-loop"
        if not np.bincount(self.sources, minlength=self.n_sources).all():
            return "every source needs an edge"
        return ""


def edges_into_all(graph: Graph, nodes: Array) -> Array:
    """The numbers of the edges into these nodes, one neighbourhood after another."""
    return ranges(graph.indptr[nodes], graph.degrees[nodes])


def ranges(starts: Array, counts: Array) -> Array:
    """start, start + 1, ... for `count` numbers, for each pair in turn."""
    ends = np.cumsum(counts)
    return np.repeat(starts - (ends - counts), counts) + np.arange(ends[-1])

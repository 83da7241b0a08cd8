"""A piece of a graph on which one layer computes a few nodes from more."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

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
        if not np.array_equal(self.sources[self.loops], np.arange(self.n_nodes)):
            return "every target needs one self-loop"
        if not np.bincount(self.sources, minlength=self.n_sources).all():
            return "every source needs an edge"
        return ""


class Choice(NamedTuple):
    """Some of the edges into N targets, one neighbourhood after another."""

    counts: Array  # (N,) how many each target keeps, its self-loop included
    edges: Array  # (E,) their numbers in the graph
    chances: Array | None = None  # (E,) the probability that each had of being kept; None for 1


def whole_neighbourhoods(graph: Graph, targets: Array) -> Choice:
    """Every edge into these targets."""
    counts = graph.degrees[targets]
    return Choice(counts, ranges(graph.indptr[targets], counts))


def within_reach(graph: Graph, nodes: Array) -> Iterator[Array]:
    """These nodes, then all that are at most one edge from them, then two, and so on."""
    while True:
        yield nodes
        reached = np.zeros(graph.n_nodes, bool)
        reached[nodes] = True
        reached[graph.sources[np.repeat(reached, graph.degrees)]] = True
        nodes = np.flatnonzero(reached)


def cut_block(
    graph: Graph, targets: Array, choice: Choice, renumber: Callable[..., tuple[Array, Array]]
) -> tuple[Block, Array]:
    """The block of the chosen edges, and the number (S,) that each source has in the graph.

    An edge that was kept with probability p stands for 1/p like it, so its weight is divided by p.
    """
    counts, edges, chances = choice
    sources, nodes = renumber(targets, graph.sources[edges])
    carried = graph.carried_by(edges)
    if chances is not None:
        carried["weights"] = (1 if graph.weights is None else carried["weights"]) / chances
    indptr = np.concatenate([[0], np.cumsum(counts)])
    return Block(indptr, sources, **carried, whole_totals=graph.totals[nodes]), nodes


def ranges(starts: Array, counts: Array) -> Array:
    """start, start + 1, ... for `count` numbers, for each pair in turn."""
    ends = np.cumsum(counts)
    return np.repeat(starts - (ends - counts), counts) + np.arange(ends[-1])

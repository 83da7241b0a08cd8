"""Random walks: DeepWalk's (Perozzi et al. 2014), and node2vec's (Grover & Leskovec 2016).

A step follows an edge out of the current node, with a chance in proportion to its weight. node2vec
multiplies that by a bias, which depends on where the walk was one step before:

    1 / p  to go back there,   1  to a node that it has an edge to,   1 / q  to any other.

A table of all those chances would have Σ degree² entries. So a step is proposed without the bias,
and accepted with the chance bias / largest bias, which comes to the same (rejection sampling).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.errors import InputError
from ngat_np.graph import Graph, once_per_graph

END = -1  # fills a walk after a dead end
MOST_BIAS = 100  # for p, q and their inverses, since a strong bias rejects many proposals
STRIDE = np.uint64(0x9E3779B97F4A7C15)  # from one state of a walk's generator to the next


class Exits(NamedTuple):
    """The edges out of node i, without its self-loop, are `indptr[i]:indptr[i + 1]`."""

    indptr: Array  # (N + 1,)
    targets: Array  # (E - N,) rising for each node
    ladder: Array | None  # (E - N + 1,) the running sum of their chances; None if all are alike


def random_walks(
    graph: Graph, starts: Array, length: int, p: float, q: float, rng: Generator
) -> Array:
    """A walk of `length` nodes from each of the starts (W,), giving (W, length)."""
    walks, states = begin(graph, starts, length, p, q, rng)
    out = exits(graph)
    degrees, adjacency = np.diff(out.indptr), graph.matrix(np.ones(graph.n_edges, bool))

    def draw(rows: Array) -> Array:
        states[rows] += STRIDE
        return uniform(states[rows])

    for step in range(1, length):
        here = walks[:, step - 1]
        waiting = np.flatnonzero((here != END) & (degrees[here] > 0))
        while len(waiting):
            there = walks[waiting, step] = propose(out, here[waiting], draw(waiting))
            if step == 1 or p == q == 1:
                break
            before = walks[waiting, step - 2]
            bias = np.where(there == before, 1 / p, np.where(adjacency[there, before], 1, 1 / q))
            waiting = waiting[draw(waiting) * max(1 / p, 1, 1 / q) >= bias]
    return walks


def propose(out: Exits, nodes: Array, draws: Array) -> Array:
    """For each node, the end of the edge that its draw from [0, 1) falls on."""
    first, stop = out.indptr[nodes], out.indptr[nodes + 1]
    if out.ladder is None:
        return out.targets[first + (draws * (stop - first)).astype(int)]
    edges = out.ladder.searchsorted(out.ladder[first] + draws, "right") - 1
    return out.targets[np.minimum(edges, stop - 1)]  # rounding may overshoot


@once_per_graph
def exits(graph: Graph) -> Exits:
    """Where a walk can go from each node."""
    _, targets, edges = graph.transpose
    away = graph.sources[edges] != targets
    indptr, ladder = graph.transpose.indptr - np.arange(graph.n_nodes + 1), None
    if graph.weights is not None:
        sources, weights = graph.sources[edges[away]], graph.weights[edges[away]]
        ladder = np.append(0, np.cumsum(weights / np.bincount(sources, weights)[sources]))
    return Exits(indptr, targets[away], ladder)


def begin(
    graph: Graph, starts: Array, length: int, p: float, q: float, rng: Generator
) -> tuple[Array, Array]:
    """Walks (W, length) that have only their starts, and the state (W,) of a generator for each.

    Since each walk has its own generator, it does not matter which thread takes it, or when.
    """
    starts = np.asarray(starts)
    if starts.ndim != 1 or starts.dtype.kind not in "iu" or not are_nodes(starts, graph.n_nodes):
        raise InputError(f"starts must be a list of nodes, from 0 to {graph.n_nodes - 1}")
    if length < 1:
        raise InputError(f"a walk has at least one node, not {length}")
    for name, value in ("p", p), ("q", q):
        if not 1 / MOST_BIAS <= value <= MOST_BIAS:
            raise InputError(f"{name} must be from {1 / MOST_BIAS} to {MOST_BIAS}, not {value}")
    walks = np.full((len(starts), length), END, np.int32)
    walks[:, 0] = starts
    return walks, rng.integers(2**64, size=len(starts), dtype=np.uint64)


def are_nodes(numbers: Array, n_nodes: int, lowest: int = 0) -> bool:
    """Whether all lie from `lowest` to N - 1."""
    return not numbers.size or bool(lowest <= numbers.min() and numbers.max() < n_nodes)


def uniform(state: Any) -> Any:
    """A number in [0, 1), by stirring the 64 bits of a state (SplitMix64, Steele et al. 2014)."""
    x = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (x >> np.uint64(32)) / 2.0**32

"""One walk after another, where the readable op takes a step of all of them at a time."""

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.kernels.runtime.blocks import even_blocks
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.ops.random_walks import STRIDE, begin, exits, uniform

_uniform = part(uniform)


@part
def _last_up_to(rising: Array, first: int, stop: int, value: float) -> int:
    """The last place in first..stop whose entry is at most the value, or else `first`."""
    count = stop - first
    while count > 1:
        half = count >> 1
        first += half * (rising[np.uint64(first + half)] <= value)  # no branch to mispredict
        count -= half
    return first


@part
def _walk(
    start: int, stop: int, indptr: Array, targets: Array, ladder: Array, p: float, q: float,
    states: Array, walks: Array,
) -> None:  # fmt: skip
    for w in range(start, stop):
        state, step = states[w], 1
        while step < walks.shape[1]:
            first, end = indptr[walks[w, step - 1]], indptr[walks[w, step - 1] + 1]
            if first == end:
                break
            state += STRIDE
            if len(ladder):
                there = targets[_last_up_to(ladder, first, end, ladder[first] + _uniform(state))]
            else:
                there = targets[first + int(_uniform(state) * (end - first))]
            accepted = True
            if step > 1 and not p == q == 1:
                state += STRIDE
                before, height = walks[w, step - 2], _uniform(state) * max(1 / p, 1.0, 1 / q)
                if there == before:
                    accepted = height < 1 / p
                elif (height < 1) == (height < 1 / q):  # near or far, it comes to the same
                    accepted = height < 1
                else:
                    edge = _last_up_to(targets, indptr[before], indptr[before + 1], there)
                    accepted = height < (1 if targets[edge] == there else 1 / q)
            if accepted:
                walks[w, step] = there
                step += 1


def random_walks(
    graph: Graph, starts: Array, length: int, p: float, q: float, rng: Generator
) -> Array:
    """The same walks (W, length) as the readable op's, from the same generator."""
    walks, states = begin(graph, starts, length, p, q, rng)
    indptr, targets, ladder = exits(graph)
    edges = indptr, targets, np.empty(0) if ladder is None else ladder
    for_blocks(
        _walk, even_blocks(len(walks), 16 * length), *edges, float(p), float(q), states, walks
    )
    return walks

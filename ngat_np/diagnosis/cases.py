"""The test inputs of a problem, smallest first, each with its right answer."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.diagnosis.problem import Args, Draw, Problem, Values, each, flat
from ngat_np.errors import InputError
from ngat_np.gradcheck.checker import differentiate
from ngat_np.graph import Graph

# The sizes that Draw gives to d and to the other letters.
SMALL, SQUARE, LARGE = (2, 3, 2), (3, 3, 3), ((5, 2, 4), (4, 5, 3), (3, 4, 5))
STEP = 1e-5
# Wide enough for a solution that rounds to float32 on the way.
RELATIVE, ABSOLUTE = 1e-5, 1e-6


def _graph(n_nodes: int, links: str) -> Graph:
    pairs = links.split()
    return Graph.from_edges([int(p[0]) for p in pairs], [int(p[1]) for p in pairs], n_nodes)


# fmt: off
# Every graph of up to four nodes, up to renumbering.
TINY = [
    _graph(n, links) for n, shapes in {
        1: [""],
        2: ["", "01"],
        3: ["", "01", "01 12", "01 12 02"],
        4: ["", "01", "01 12", "01 23", "01 12 23", "01 02 03", "01 12 02", "01 12 23 03",
            "01 12 02 23", "01 12 23 03 02", "01 02 03 12 13 23"],
    }.items() for links in shapes
]
# fmt: on
PATH, RING = _graph(3, "01 12"), _graph(5, "01 12 23 34 04")


@dataclass(frozen=True, eq=False)
class Case:
    """One test."""

    graph: Graph
    sizes: tuple[int, ...]
    corner: str  # which rare input this is, if any
    args: Args
    out: Any
    d_out: Any
    expected: Values  # NaN at a kink, where any number will do
    letters: dict[str, int]  # the size that each letter of the shapes stands for


def wrong_entries(actual: Array, expected: Array) -> Array:
    """Where two arrays of one shape differ by more than rounding."""
    known = ~np.isnan(expected)
    limit = RELATIVE * np.abs(expected[known]).max(initial=0) + ABSOLUTE
    return known & ~(np.abs(actual - expected) <= limit)


def agree(actual: Any, expected: Any) -> bool:
    """Whether shape and numbers are as expected."""
    if isinstance(expected, tuple):
        return len(actual) == len(expected) and all(map(agree, actual, expected))
    actual, expected = np.asarray(actual), np.asarray(expected)
    return actual.shape == expected.shape and not wrong_entries(actual, expected).any()


@lru_cache(maxsize=64)
def cases_for(problem: Problem, seed: int) -> list[Case]:
    """Tiny graphs, square matrices, a ring, three random graphs, and the problem's corners."""
    rng = np.random.default_rng(seed)
    plan = [(graph, SMALL, "") for graph in tiny_graphs(problem) if graph.n_nodes <= 3]
    plan += [(PATH, SQUARE, ""), (RING, SMALL, "")]
    plan += [(_random_graph(rng), sizes, "") for sizes in LARGE]
    plan += [(PATH, SMALL, corner) for corner in problem.corners]
    cases = [make_case(problem, *item, seed) for item in plan]
    for name in problem.returns:
        if np.mean([np.isnan(case.expected[name]).mean() for case in cases]) > 0.5:
            raise InputError(
                f"finite differences cannot measure {name} of {problem.name}: "
                "is the forward random, in float32, or NaN for negative inputs?"
            )
    return cases


def make_case(
    problem: Problem, graph: Graph, sizes: tuple[int, ...], corner: str, seed: int
) -> Case:
    """Draw the inputs, and work out the answer."""
    draw = Draw(graph, sizes, np.random.default_rng([seed, graph.n_nodes, graph.n_edges, *sizes]))
    args = problem.arguments(draw)
    if corner:
        args = problem.corners[corner](*args)
    out, cache = problem.run_forward(problem.forward, deepcopy(args))
    d_out = each(lambda x: draw.numbers(x.shape) if np.ndim(x) else float(draw.numbers(())), out)
    if problem.reference is None:
        expected = _finite_differences(problem, args, out, d_out)
    elif isinstance(answer := problem.reference(*problem.given(args, d_out, cache)), dict):
        expected = answer
    else:
        expected = dict(zip(problem.returns, answer if isinstance(answer, tuple) else [answer]))
    return Case(graph, sizes, corner, args, out, d_out, expected, draw.sizes)


def _finite_differences(problem: Problem, args: Args, out: Array, d_out: Any) -> Values:
    loss = partial(problem.loss, problem.forward, args, d_out)
    noise = np.finfo(float).eps * float(np.abs(flat(d_out) * flat(out)).sum()) / STEP
    return {
        f"d_{name}": differentiate(loss, x, STEP, noise)
        for name, x in zip(problem.inputs, args)
        if f"d_{name}" in problem.returns
    }


def cuts(graph: Graph) -> Iterator[Graph]:
    """The graph less each node, then less each edge."""
    n = graph.n_nodes
    once = graph.sources < graph.targets
    a, b = graph.sources[once], graph.targets[once]
    for node in range(n):
        keep = (a != node) & (b != node)
        yield Graph.from_edges((a - (a > node))[keep], (b - (b > node))[keep], n - 1)
    for link in range(len(a)):
        yield Graph.from_edges(np.delete(a, link), np.delete(b, link), n)


def tiny_graphs(problem: Problem) -> list[Graph]:
    """From small to large; without edges if the problem has no use for them."""
    return [graph for graph in TINY if problem.on_graph or not graph.n_links]


def _random_graph(rng: np.random.Generator) -> Graph:
    """Seven to nine nodes: a hub, some more edges, and one node alone."""
    n = int(rng.integers(7, 10))
    pairs = np.array(list(combinations(range(n - 1), 2)))
    chosen = (rng.random(len(pairs)) < 0.25) | (np.arange(len(pairs)) < 4)
    sources, targets = rng.permutation(n)[pairs[chosen]].T
    return Graph.from_edges(sources, targets, n)

"""The smallest failing test, as numbers that can be worked by hand and as a drawing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.block import Block
from ngat_np.diagnosis.attempts import Attempt
from ngat_np.diagnosis.cases import wrong_entries
from ngat_np.diagnosis.problem import letters
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.graph import Graph

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 12


@dataclass
class Example:
    """One test, and one of its results."""

    graph: Graph
    on_graph: bool
    inputs: dict[str, Any]
    name: str
    axes: list[str]  # the letters of the result's shape
    expected: Array
    actual: Array | None  # None if there is none of the right shape
    printed: str

    @classmethod
    def of(cls, exercise: Exercise, failure: Attempt) -> "Example":
        """The first wrong result of a failed attempt."""
        case = failure.case
        named = dict(zip(exercise.inputs, case.args))
        if exercise.name == "dropout":
            named["keep"] = np.asarray(case.out != 0) if named["rng"] else None
        if isinstance(case.d_out, tuple):
            named |= {f"d_out[{k}]": part for k, part in enumerate(case.d_out)}
        elif exercise.forward:
            named[exercise.parameters[-2]] = case.d_out
        inputs = {k: v for k, v in named.items() if isinstance(v, np.ndarray | int | float)}
        name = (failure.wrong or list(case.expected))[0]
        expected, actual = case.expected[name], failure.answer.get(name)
        if actual is not None and actual.shape != expected.shape:
            actual = None
        axes = letters(exercise.returns.get(name, ""))
        graph = named.get("graph", case.graph)
        return cls(graph, exercise.on_graph, inputs, name, axes, expected, actual, failure.printed)

    @property
    def title(self) -> str:
        """The graph in words."""
        graph = self.graph
        nodes = "1 node" if graph.n_nodes == 1 else f"{graph.n_nodes} nodes"
        if isinstance(graph, Block):
            return f"a block that computes {nodes} from {graph.n_sources}"
        if not self.on_graph:
            return nodes
        links = [f"{s}-{t}" for s, t in zip(graph.sources, graph.targets) if s < t]
        noun = "edge" if len(links) == 1 else "edges"
        edges = f"{noun} {', '.join(links)}" if links else "no other edge"
        return f"{nodes} with {'self-loops' if graph.n_nodes > 1 else 'a self-loop'}, and {edges}"

    @property
    def wrong(self) -> Array:
        """Which entries of the result are wrong."""
        if self.actual is None:
            return np.zeros(self.expected.shape, bool)
        return wrong_entries(self.actual, self.expected)

    def wrong_along(self, letter: str) -> list[int]:
        """The nodes ("N") or edges ("E") at which some entry is wrong."""
        if letter not in self.axes:
            return []
        return np.unique(np.nonzero(self.wrong)[self.axes.index(letter)]).tolist()

    def given(self) -> list[str]:
        """A line for each input."""
        ends = (
            {"sources": self.graph.sources, "targets": self.graph.targets} if self.on_graph else {}
        )
        return [f"{name} = {_literal(value)}" for name, value in (ends | self.inputs).items()]

    def rows(self) -> list[tuple[str, str, str, bool]]:
        """Place, expected, actual and whether it is wrong; of many rows, the first wrong ones."""
        shape, wrong = self.expected.shape, self.wrong
        places = list(np.ndindex(shape[:-1] if len(shape) > 1 else shape))
        if len(places) > MOST_ROWS:
            places = sorted(sorted(places, key=lambda at: not wrong[at].any())[:MOST_ROWS])
        return [
            (
                ", ".join(map(self._label, self.axes or ["row"] * len(at), at)),
                _numbers(self.expected[at]),
                "" if self.actual is None else _numbers(self.actual[at]),
                bool(wrong[at].any()),
            )
            for at in places
        ]

    def _label(self, letter: str, index: int) -> str:
        if letter == "E":
            return f"edge {self.graph.sources[index]} → {self.graph.targets[index]}"
        return f"{ {'N': 'node', 'S': 'node', 'K': 'layer'}.get(letter, 'row') } {index}"

    def figure(self) -> "Figure | None":
        """The graph with the wrong nodes or edges marked, if any number is wrong."""
        if not self.wrong.any():
            return None
        from ngat_np.plots.mistakes import mistake_figure

        graph, with_edges = self.graph, self.on_graph
        if isinstance(graph, Block):  # its sources, in a row
            graph, with_edges = Graph.from_edges([], [], graph.n_sources), False
        marks = self.wrong_along("N") or self.wrong_along("S"), self.wrong_along("E")
        return mistake_figure(graph, with_edges, *marks, self.name, self.rows())

    def plain(self) -> dict[str, Any]:
        """As lists and numbers, for JSON."""
        graph = self.graph
        totals = graph.totals.tolist() if isinstance(graph, Block) else None
        return vars(self) | {
            "graph": [graph.indptr.tolist(), graph.sources.tolist(), totals],
            "inputs": {name: np.asarray(x).tolist() for name, x in self.inputs.items()},
            "expected": self.expected.tolist(),
            "actual": None if self.actual is None else self.actual.tolist(),
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Example":
        """The example that `plain` described."""
        indptr, sources, totals = (x and np.array(x) for x in plain["graph"])
        arrays: dict[str, Any] = {
            "graph": Graph(indptr, sources)
            if totals is None
            else Block(indptr, sources, whole_totals=totals),
            "inputs": {name: np.array(x) for name, x in plain["inputs"].items()},
            "expected": np.array(plain["expected"], float),
            "actual": None if plain["actual"] is None else np.array(plain["actual"], float),
        }
        return cls(**plain | arrays)


def _literal(value: Any) -> str:
    """As Python, to paste into np.array."""
    if isinstance(value, np.ndarray):
        return f"[{', '.join(map(_literal, value))}]" if value.ndim else _literal(value.item())
    return str(value) if isinstance(value, bool) else f"{value:.6g}"


def _numbers(values: Array) -> str:
    return " ".join(
        f"{x:8.4f}" if abs(x) < 1e4 else f"{x:8.1e}" for x in np.ravel(values).round(9) + 0
    )

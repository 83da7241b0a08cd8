"""A forward whose backward is to be checked, and how its inputs are drawn."""

import math
import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Op
from ngat_np.errors import InputError
from ngat_np.graph import Graph

ZERO_ROW = "a row is all zero"  # the name of a rare input that several ops share

Args = tuple[Any, ...]  # of the forward
Values = dict[str, Array]  # what a student's function returns, by name
Fingerprint = dict[str, list[float | None]]  # a few numbers for each wrong result


class Draw:
    """Random inputs for one test, by shape: `draw("N, d")`.

    N and E are the graph's, d is the first of `sizes`, and other letters take the rest in turn.
    """

    def __init__(self, graph: Graph, sizes: tuple[int, ...], rng: Generator) -> None:
        self.graph, self.rng = graph, rng
        self.sizes = {"N": graph.n_nodes, "E": graph.n_edges, "d": sizes[0]}
        self._spare = cycle(sizes[1:])

    def size(self, letter: str) -> int:
        """The number that a letter, or an axis such as 2d or M * d + 1, stands for in this test."""
        if not (letter.isidentifier() or letter.isdigit()):
            return sum(
                math.prod(map(self.size, re.findall(r"\d+|\w+", term))) * (-1 if sign == "-" else 1)
                for sign, term in re.findall(r"([+-]?)([^+-]+)", letter)
            )
        if letter not in self.sizes:
            self.sizes[letter] = int(letter) if letter.isdigit() else next(self._spare)
        return self.sizes[letter]

    def limit(self, letter: str, most: int) -> None:
        """Keep a letter from standing for more than this."""
        self.sizes[letter] = min(self.size(letter), most)

    def shape(self, shape: str) -> tuple[int, ...]:
        """The sizes that "N, d" stands for."""
        return tuple(map(self.size, letters(shape)))

    def __call__(self, shape: str) -> Array:
        return self.numbers(self.shape(shape))

    def numbers(self, shape: tuple[int, ...]) -> Array:
        """Two decimals, so that an example can be worked by hand, and never near a kink at 0."""
        return np.asarray(self.rng.integers(30, 200, shape) * self.rng.choice([-1, 1], shape) / 100)


def letters(shape: str) -> list[str]:
    """The axes of a shape such as "K, N, d"."""
    return [axis.strip() for axis in shape.split(",") if axis.strip()]


def each(function: Callable[[Any], Any], outputs: Any) -> Any:
    """The function of an output, or of each in a tuple of several."""
    return tuple(map(function, outputs)) if isinstance(outputs, tuple) else function(outputs)


def flat(outputs: Any) -> Array:
    """All the numbers of an output, or of a tuple of several, in one row."""
    parts = outputs if isinstance(outputs, tuple) else [outputs]
    return np.concatenate([np.ravel(part) for part in parts])


class Law(NamedTuple):
    """Two things that are equal for every right answer."""

    text: str
    sides: Callable[[Any, Values], tuple[Any, Any]]  # (case, answer) -> (is, should be)


class Mistake(NamedTuple):
    """One slip in a solution that is otherwise right, so that any two can be made together."""

    name: str
    message: str
    solution: Op  # takes the names of the slips to make, and then the backward's arguments


def together(*mistakes: Mistake) -> Op:
    """The backward that makes all of these mistakes."""
    return partial(mistakes[0].solution, frozenset(mistake.name for mistake in mistakes))


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """Write `function(d_out, cache)`, the backward of `forward`."""

    name: str
    forward: Op | None  # None for Adam, whose function takes the arguments themselves
    reference: Op | None  # None: finite differences give the answer
    arguments: Callable[[Draw], Args]
    inputs: tuple[str, ...]  # names of the arguments
    parameters: tuple[str, ...]  # names of what the student's function takes
    returns: dict[str, str]  # name and shape of each result; empty for a dict of gradients
    laws: tuple[Law, ...] = ()
    corners: dict[str, Callable[..., Args]] = field(default_factory=dict)  # rare inputs
    mistakes: tuple[Mistake, ...] = ()  # known in advance
    outputs: int = 1  # if several, the output and d_out are tuples; 0 if the docstring is silent
    fingerprints: dict[str, Fingerprint] = field(default_factory=dict)  # by message

    @property
    def function_name(self) -> str:
        """What the student writes."""
        return f"{self.name}_backward" if self.forward else f"{self.name}_step"

    @property
    def forward_name(self) -> str:
        """What the forward is called in the student's file."""
        return "model_forward" if self.name == "model" else self.name

    @property
    def on_graph(self) -> bool:
        """Whether edges matter."""
        return "graph" in self.inputs or self.name == "model"

    def run_forward(self, forward: Op | None, args: Args) -> tuple[Any, Any]:
        """The output and the cache. A forward that returns no cache gets its arguments as one."""
        if forward is None:
            return None, None
        result = forward(*args)
        if self.outputs > 1:
            count, parts = self.outputs, result if isinstance(result, tuple) else (result,)
            parts = (*parts[0], *parts[1:]) if isinstance(parts[0], tuple) else parts
            if len(parts) not in (count, count + 1):
                raise InputError(f"{self.name} must return the {count} outputs of its docstring")
            return parts[:count], parts[count] if len(parts) > count else args
        if isinstance(result, tuple) and len(result) != 2:
            raise InputError(
                f"{self.forward_name} returns {len(result)} things, not its output and one cache"
            )
        return result if isinstance(result, tuple) else (result, args)

    def loss(self, forward: Op | None, args: Args, d_out: Any) -> float:
        """Σ d_out * out, whose gradient a backward gives. The forward runs on copies."""
        own = (np.ndarray, Generator)
        copies = tuple(deepcopy(x) if isinstance(x, own) else x for x in args)
        return float(flat(d_out) @ flat(self.run_forward(forward, copies)[0]))

    def given(self, args: Args, d_out: Any, cache: Any) -> Args:
        """What the student's function is called with."""
        if self.forward is None:
            return args
        return (args[0], d_out, cache) if self.name == "model" else (d_out, cache)

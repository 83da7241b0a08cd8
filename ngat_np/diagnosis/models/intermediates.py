"""Which lines of a backward compute the true gradient of some value in the forward?

A missing factor can be put into any of several lines. The numbers at the end cannot tell those
apart, but the numbers on the way can: a line that already gives a true gradient is not at fault.
"""

import ast
import copy
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.diagnosis.models.calls import STEP, Call, leaves
from ngat_np.diagnosis.rewrites import slots
from ngat_np.diagnosis.source import running, tree_of

GRADIENT = re.compile(r"d_?(?!st$|iff$|ist$|eg|rop|ot$)\w|g_|grad")  # d_z, dZ, g_z, grad_z; not dst
ASSIGNMENTS = ast.Assign, ast.AugAssign
Tap = Callable[[int, Any], Any]  # (the expression's number, its value) -> the value to go on with


class Intermediates:
    """The values inside one call of a forward, and the slope of Σ d_out * out along each."""

    def __init__(self, call: Call, forward: FunctionType) -> None:
        self.call, self.forward, self.shapes = call, forward, dict[int, tuple[int, ...]]()
        self.counts: dict[int, int] = {}  # how often each expression is worked out, as in a loop
        self.tree = tree_of(forward)
        if self.tree:
            _tap(self.tree, lambda slot: slot.field != "func" and not _holds_a_target(slot))
            self._loss(self._note)
        self._slopes: dict[int, float] = {}

    def right_lines(self, backward: FunctionType, tree: ast.FunctionDef) -> set[int]:
        """The lines of that backward, as the tree has it, that first give some true gradient."""
        tree, values = copy.deepcopy(tree), dict[int, list[Array]]()
        lines = _tap(tree, lambda slot: slot.field == "value" and type(slot.parent) in ASSIGNMENTS)

        def note(number: int, value: Any) -> Any:
            values.setdefault(number, [x.copy() for _, x in leaves(value)])
            return value

        with suppress(Exception), _tapped(backward, tree, note):
            self.call.replay()
        right, met = set(), self._matches(self.call.d_out)
        for number, arrays in values.items():
            matches = set().union(*map(self._matches, arrays))
            right |= {lines[number]} if matches - met else set()
            met |= matches
        return right

    def _matches(self, gradient: Any) -> set[int]:
        alike = [number for number, shape in self.shapes.items() if shape == gradient.shape]
        along = float(np.sum(gradient * _direction(gradient.shape)))
        return {k for k in alike if along and np.isclose(self._slope(k), along, 1e-4, 0)}

    def _slope(self, number: int) -> float:
        if number not in self._slopes:
            right, left = (self._loss(self._nudge(number, step)) for step in (STEP, -STEP))
            self._slopes[number] = (right - left) / (2 * STEP)
        return self._slopes[number]

    def _note(self, number: int, value: Any) -> Any:
        if _is_floats(output := _output(value)):
            self.shapes[number], self.counts[number] = output.shape, self.counts.get(number, 0) + 1
        return value

    def _nudge(self, number: int, step: float) -> Tap:
        """Moves that value in the last turn of any loop, which is the backward's first."""
        turns = iter(range(self.counts[number] - 1, -1, -1))

        def nudge(met: int, value: Any) -> Any:
            if met != number or next(turns):
                return value
            moved = _output(value) + step * _direction(self.shapes[number])
            return (moved, *value[1:]) if type(value) is tuple else moved

        return nudge

    def _loss(self, tap: Tap) -> float:
        with suppress(Exception), _tapped(self.forward, self.tree, tap):
            return self.call.loss(self.call.model, self.call.arguments)
        return np.nan


def suspects(tree: ast.FunctionDef, right: set[int]) -> list[ast.stmt]:
    """A backward's simple statements, less the `right` ones and those that they are made from."""
    statements = [
        s.node for s in slots(tree) if isinstance(s.node, (*ASSIGNMENTS, ast.Return, ast.Expr))
    ]
    found: list[ast.stmt] = []
    trusted: set[str] = set()
    for statement in reversed(statements):
        written = _names(statement, ast.Store)
        if statement.lineno in right or (written and written <= trusted):
            trusted = (trusted - written) | _names(statement, ast.Load)
        else:
            found.insert(0, statement)
    return found


def first_wrong_gradient(statements: list[ast.stmt]) -> ast.stmt | None:
    """The first of these that makes what is named like a gradient from another, or returns."""
    for statement in statements:
        written, read = (_names(statement, kind) for kind in (ast.Store, ast.Load))
        is_step = any(map(GRADIENT.match, written)) and any(map(GRADIENT.match, read))
        if is_step or isinstance(statement, ast.Return):
            return statement
    return None


def _names(statement: ast.stmt, kind: type) -> set[str]:
    """The variables that are written, or read. `a[i] = x` writes a."""
    targets = getattr(statement, "targets", [getattr(statement, "target", ast.Pass())])
    if kind is ast.Store:
        bases = [
            x.value if isinstance(x, ast.Subscript) else x
            for t in targets
            for x in getattr(t, "elts", [t])
        ]
        return {x.id for x in bases if isinstance(x, ast.Name)}
    return {x.id for x in ast.walk(statement) if isinstance(x, ast.Name) and type(x.ctx) is kind}


def _output(value: Any) -> Any:
    """An op gives its output first, and then its cache."""
    return value[0] if type(value) is tuple and value else value


def _is_floats(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"


def _direction(shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(0).standard_normal(shape)


def _holds_a_target(slot: Any) -> bool:
    return isinstance(getattr(slot.parent, "ctx", None), ast.Store)


def _tap(tree: ast.FunctionDef, wanted: Callable[[Any], bool]) -> list[int]:
    """Send the wanted expressions through `_ngat_tap`, numbered. Returns the line of each."""
    kinds = ast.Name | ast.Attribute | ast.Subscript | ast.BinOp | ast.UnaryOp | ast.Call
    chosen = [slot for slot in slots(tree) if isinstance(slot.node, kinds) and wanted(slot)]
    chosen = [slot for slot in chosen if type(getattr(slot.node, "ctx", ast.Load())) is ast.Load]
    lines = [slot.statement.lineno for slot in chosen]
    for number, slot in enumerate(chosen):
        call = ast.Call(ast.Name("_ngat_tap", ast.Load()), [ast.Constant(number), slot.node], [])
        slot.put(ast.fix_missing_locations(ast.copy_location(call, slot.node)))
    return lines


@contextmanager
def _tapped(function: FunctionType, tree: Any, tap: Tap) -> Iterator[None]:
    function.__globals__["_ngat_tap"] = tap
    try:
        with running(function, tree):
            yield
    finally:
        del function.__globals__["_ngat_tap"]

"""Find the path of a gradient that is missing, from the forward alone.

Hold one expression of the forward still, and the output's slope loses just what went through it.
If the student's gradient lacks that much in every direction, it lacks that path.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.diagnosis.attempts import Attempt
from ngat_np.diagnosis.cases import Case
from ngat_np.diagnosis.problem import Problem
from ngat_np.diagnosis.signs import how_scaled
from ngat_np.diagnosis.source import rebuilt, shown, surroundings, tree_of

STEP, TESTS, DIRECTIONS = 1e-6, 5, 2
MOST_EXPRESSIONS = 150
Held = tuple[int, int | None]  # an expression, and the part of it whose changes it still follows


class Site(NamedTuple):
    code: str
    statement: str
    parts: dict[int, str]  # for each part, what is lost if the gradient goes straight to it


class Tapped(ast.NodeTransformer):
    """A forward in which any one expression can be held at the value that it had."""

    def __init__(self, problem: Problem, tree: ast.FunctionDef) -> None:
        self.problem, self.sites, self.statement = problem, list[Site](), ""
        self.held: Held | None = None
        self.values: dict[int, list[Any]] = {}  # of the last run; a list, because of loops
        self.before: dict[int, list[Any]] = {}
        tree.body = [self.visit(statement) for statement in tree.body]
        forward: Any = problem.forward
        namespace = surroundings(forward) | {"_tap": self._tap}
        self.forward = rebuilt(ast.fix_missing_locations(tree), forward, namespace)

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self.statement = shown(node)
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return node
        if not isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript):
            return self.generic_visit(node)
        code, losses = shown(node), list(_losses(node))
        self.generic_visit(node)
        parts = (
            [node.left, node.right] if isinstance(node, ast.BinOp) else getattr(node, "args", [])
        )
        numbers = {
            p.number: text for p, text in zip(parts, losses) if text and hasattr(p, "number")
        }
        self.sites.append(Site(code, self.statement, numbers))
        call: Any = ast.Call(
            ast.Name("_tap", ast.Load()), [ast.Constant(len(self.sites) - 1), node], []
        )
        call.number = len(self.sites) - 1
        return call

    def _tap(self, site: int, value: Any) -> Any:
        if type(value) is tuple and len(value) == 2:  # an op's output and its cache
            return self._tap(site, value[0]), value[1]
        if not (isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f"):
            return value
        self.values.setdefault(site, []).append(value.copy())
        if not self.held or self.held[0] != site:
            return value
        turn, part = len(self.values[site]) - 1, self.held[1]
        moved = 0 if part is None else self.values[part][turn] - self.before[part][turn]
        return self.before[site][turn] + moved

    def loss(self, case: Case, held: Held | None, position: int = 0, nudge: Any = None) -> float:
        """Σ d_out * out, with one argument nudged."""
        args = list(case.args)
        if nudge is not None:
            args[position] = args[position] + nudge
        self.held, self.values = held, {}
        return self.problem.loss(self.forward, tuple(args), case.d_out)

    def slope(self, case: Case, held: Held | None, position: int, direction: Array) -> float:
        """The slope of the loss in one direction; NaN if the expression cannot be held."""
        try:
            up, down = (self.loss(case, held, position, h * direction) for h in (STEP, -STEP))
        except Exception:
            return np.nan
        return (up - down) / (2 * STEP)

    def record(self, case: Case) -> list[Held]:
        """Note each expression's value on this test, and list the ways to hold one."""
        self.loss(case, None)
        self.before = values = self.values
        ways: list[Held] = [(site, None) for site in reversed(values)]
        for site in values:
            parts = (part for part in self.sites[site].parts if part in values)
            ways += [(site, p) for p in parts if values[p][0].shape == values[site][0].shape]
        return ways


def _losses(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        yield f"lacks the factor that {shown(node.right)} gives it in {shown(node)}"
        if isinstance(node.op, ast.Mult):
            yield f"lacks the factor that {shown(node.left)} gives it in {shown(node)}"
    elif isinstance(node, ast.Call) or isinstance(getattr(node, "op", None), ast.Pow):
        text = f"passes {shown(node)} unchanged: the derivative of that step is missing"
        yield from [text] * len(getattr(node, "args", [node]))


def wrong_paths(problem: Problem, attempts: list[Attempt], names: list[str]) -> dict[str, set[str]]:
    """For each of these results, the one or two paths whose fault explains it."""
    names = [name for name in names if name[2:] in problem.inputs]
    tree = tree_of(problem.forward)
    if not (tree and names) or len((forward := Tapped(problem, tree)).sites) > MOST_EXPRESSIONS:
        return {}
    explained: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in names:
        for fault in _faults(forward, attempts[-TESTS:], name):
            explained[fault].append(name)
    found: dict[str, set[str]] = {}
    # One fault that explains several results is likelier than one for each.
    for fault, results in sorted(explained.items(), key=lambda item: -len(item[1])):
        if rest := [name for name in results if not any(name in s for s in found.values())]:
            found |= {text.replace("{}", ", ".join(rest), 1): set(rest) for text in fault}
    return found


def _faults(forward: Tapped, attempts: list[Attempt], name: str) -> list[tuple[str, ...]]:
    position, rng = forward.problem.inputs.index(name[2:]), np.random.default_rng(0)
    errors, cases, through = [], [], defaultdict(list)
    for a in attempts:
        ways, want = forward.record(a.case), a.case.expected[name]
        for _ in range(DIRECTIONS):
            direction = rng.standard_normal(want.shape) * ~np.isnan(want)
            whole = np.nansum(want * direction)
            errors.append(np.sum(a.answer[name] * direction) - whole)
            cases.append(a.case)
            for held in ways:
                through[held].append(whole - forward.slope(a.case, held, position, direction))
    error = np.array(errors)
    paths = {h: np.array(s) for h, s in through.items() if len(s) == len(error)}
    paths = {held: share for held, share in paths.items() if abs(share).max() > 1e-3}

    def fits(guess: Array) -> bool:
        return bool(abs(error - guess).max() < 1e-5 * (1 + abs(error).max()) < abs(error).max())

    def missing(held: Held) -> str:
        code, statement, parts = forward.sites[held[0]]
        if held[1] is None:
            return f"One path of {{}} is missing: you treat {code} as a constant in {statement}."
        return f"Your gradient on the way to {{}} {parts[held[1]]}."

    if singles := [(missing(held),) for held, share in paths.items() if fits(-share)]:
        return list[tuple[str, ...]](singles)
    scaled: dict[tuple[str, ...], Array] = {}
    for (site, part), share in paths.items():
        seen = abs(share) > 1e-2
        if part is None and seen.sum() > 4 and (abs(error[~seen]) < 0.1).all():
            factors = 1 + error[seen] / share[seen]
            if how := how_scaled(factors, [case for case, s in zip(cases, seen) if s]):
                code, statement, _ = forward.sites[site]
                scaled[f"The part of {{}} that comes through {code} in {statement} {how}.",] = share
    if scaled:
        return list(scaled)
    pairs = combinations(paths.items(), 2)
    return [(missing(a), missing(b)) for (a, x), (b, y) in pairs if fits(-x - y)]

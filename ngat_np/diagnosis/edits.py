"""Small changes to a function's code, each the undoing of a kind of slip."""

import ast
from collections.abc import Iterable, Iterator
from itertools import combinations, permutations
from types import FunctionType
from typing import Any

import numpy as np

from ngat_np.backend import READABLE
from ngat_np.diagnosis.attempts import parts_of
from ngat_np.diagnosis.rewrites import (
    DROP,
    REPEATS,
    SIGN,
    Edit,
    Slot,
    added_at,
    at_ends,
    in_expression,
    in_range,
    in_statement,
    slots,
)
from ngat_np.graph import Graph
from ngat_np.models.base import Model

GRAPH_FIELDS = ("n_nodes", "n_edges", "degrees")
# The derivative of each usual activation, from its output or its input.
SLOPES = {"(1 - {0} ** 2)": "tanh", "{0} * (1 - {0})": "the sigmoid", "({0} > 0)": "a ReLU"}
WRAPPERS = {
    "-({})": SIGN,
    "({}).T": "needs a transpose",
    "2 * ({})": "lacks a factor 2",
    "({}) / 2": "is twice too large",
    "({}) ** 2": "should be squared",
    "({}) ** 0.5": "lacks a square root",
    "1 - ({})": "should be 1 minus that",
    "({})[..., None]": "is broadcast along the wrong axis",
    "({}) > 0": "is used as a value, where only its sign should count",
    "({})[::-1]": "runs in the wrong order",
}


def edits(
    tree: ast.FunctionDef, known: dict[str, Any], factors: Iterable[Edit] = ()
) -> Iterator[Edit]:
    """The likeliest slips first. `known` holds the values that the function's code could name.

    `factors` are changes by a fitted constant, which say less than a factor with a name.
    """
    places = list(slots(tree))
    read = [s for s in places if isinstance(s.node, ast.expr) and not _is_written(s)]
    values = [s for s in read if _is_value(s)]
    local = [*at_ends(read), *(e for s in places for e in in_statement(s))]
    local += [edit for slot in read for edit in in_expression(slot)]
    yield from sorted(local, key=_rank)
    for pattern, fault in WRAPPERS.items():
        for slot in values:
            new = pattern.format(ast.unparse(slot.node))
            yield Edit([(slot, new)], fault, pattern in ("-({})", "({}).T"))
    for slot in (s for s in read if s.field != "func" and not isinstance(s.parent, ast.Expr)):
        value = _value_of(slot.node, known)
        for name in known if value is not None else ():
            if _look_alike(value, known[name]) and name != ast.unparse(slot.node):
                yield Edit([(slot, name)], f"is the wrong value: this step needs `{name}`")
    yield from _mixed_up(places, known)
    known = _one_name_each(known)
    numbers = {name: value for name, value in known.items() if isinstance(value, float)}
    yield from _missing(factor_slots(tree), numbers)
    yield from factors
    yield from _missing_softmax(places, known)
    yield from _missing_steps(places, factor_slots(tree), known)
    weights = {name: value for name, value in known.items() if ".params[" in name}
    others = {name: value for name, value in known.items() if name not in numbers | weights}
    yield from _missing(factor_slots(tree), others)
    yield from _missing_slopes(factor_slots(tree), others)
    yield from _missing(factor_slots(tree), weights)


def _one_name_each(known: dict[str, Any]) -> dict[str, Any]:
    """An array that a variable and a cache both hold needs trying under its shorter name only."""
    shortest = {id(known[name]): name for name in sorted(known, key=len, reverse=True)}
    return {name: value for name, value in known.items() if shortest[id(value)] == name}


def factor_slots(tree: ast.FunctionDef) -> list[Slot]:
    """The values that a factor could be missing from. It needs trying only once in a product."""
    return [
        slot
        for slot in slots(tree)
        if isinstance(slot.node, ast.expr)
        and not _is_written(slot)
        and _is_value(slot)
        and not _is_cache(slot)
        and not isinstance(getattr(slot.parent, "op", None), ast.Mult | ast.Div)
    ]


def nameable(variables: dict[str, Any], namespace: dict[str, Any]) -> dict[str, Any]:
    """A function's variables and their fields, and the constants and functions around it."""
    constants = {k: v for k, v in namespace.items() if k.isupper() and np.isscalar(v)}
    functions = {k: v for k, v in namespace.items() if isinstance(v, FunctionType)}
    named = {**variables, **constants, **functions}
    return dict(pair for item in named.items() for pair in _with_fields(*item))


def _with_fields(name: str, value: Any, depth: int = 2) -> Iterator[tuple[str, Any]]:
    yield name, value
    if not depth:
        return
    if isinstance(value, Model):
        yield from ((f"{name}.params[{key!r}]", p) for key, p in value.params.items())
        rates = (key for key in vars(value.recipe) if key.endswith("dropout"))
        yield from ((f"{name}.recipe.{key}", getattr(value.recipe, key)) for key in rates)
        numbers = [key for key in dir(type(value)) if type(getattr(type(value), key)) is float]
        yield from ((f"{name}.{key}", getattr(value, key)) for key in numbers)
    elif isinstance(value, Graph):
        yield from ((f"{name}.{key}", getattr(value, key)) for key in GRAPH_FIELDS)
    for key, part in parts_of(value).items():
        if not isinstance(value, dict):
            yield from _with_fields(f"{name}.{key}", part, depth - 1)
        elif isinstance(key, str):
            yield from _with_fields(f"{name}[{key!r}]", part, depth - 1)


def _rank(edit: Edit) -> int:
    """A changed comparison or number can amount to dropping an operand, which says it better."""
    if edit.keeps_all:
        return 0
    if not edit.fault.startswith(DROP):
        return 2
    return 1 if isinstance(edit.changes[0][0].node, ast.BinOp) else 3


def _is_written(slot: Slot) -> bool:
    """Whether this is assigned to, or the array of `a[i] = ...`."""
    nodes = [slot.node, slot.parent] if slot.field == "value" else [slot.node]
    return any(isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) for node in nodes)


def _is_cache(slot: Slot) -> bool:
    """Whether this is indexed by a name, or is the last of a backward's two arguments."""
    parent = slot.parent
    if isinstance(parent, ast.Call) and slot.field == "args":
        return (
            slot.position == 1 and len(parent.args) == 2 and "_backward" in ast.unparse(parent.func)
        )
    return isinstance(parent, ast.Subscript) and isinstance(getattr(parent.slice, "value", 0), str)


def _is_value(slot: Slot) -> bool:
    """Whether this may be an array that the function computes with."""
    kinds = ast.Name | ast.Attribute | ast.Subscript | ast.BinOp | ast.Call | ast.UnaryOp
    part = isinstance(slot.parent, ast.Attribute | ast.Expr | ast.Slice)
    counts = slot.field in ("func", "slice", "iter") or in_range(slot)
    return isinstance(slot.node, kinds) and not (part or counts)


def _value_of(node: ast.expr, known: dict[str, Any]) -> Any:
    """What a name, field, entry or number is when the function returns; None if unknown."""
    if any(isinstance(part, ast.Call | ast.BinOp | ast.Tuple) for part in ast.walk(node)):
        return None
    try:
        return eval(ast.unparse(node), {}, known)
    except Exception:
        return None


def _look_alike(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return a.shape == b.shape and (a.dtype.kind == "i") == (b.dtype.kind == "i")
    return type(a) is type(b) or (isinstance(a, float) and isinstance(b, float))


def _missing(places: list[Slot], known: dict[str, Any]) -> Iterator[Edit]:
    """A factor or a term that the function has at hand, and leaves out."""
    most_axes = max([2, *(x.ndim for x in known.values() if isinstance(x, np.ndarray))])
    for name, value in known.items():
        if not isinstance(value, np.ndarray | float):
            continue
        forms = {f"* {name}": f"the factor `{name}`", f"/ {name}": f"a division by `{name}`"}
        if 0 < np.ndim(value) < most_axes:
            forms |= {f"{form}[..., None]": text for form, text in forms.items()}
        if isinstance(value, float) or (value.size and 0 <= value.min() <= value.max() <= 1):
            forms[f"* (1 - {name})"] = f"the factor `1 - {name}`"
        if not isinstance(value, float):
            forms |= {f"{sign} {name}": f"the term `{name}`" for sign in "+-"}
        for slot in places:
            code = ast.unparse(slot.node)
            for form, text in forms.items():
                yield Edit([(slot, f"({code}) {form}")], f"lacks {text}")


def _missing_steps(places: list[Slot], values: list[Slot], known: dict[str, Any]) -> Iterator[Edit]:
    """A model's op whose backward is left out, or is that of another op."""
    if not isinstance(known.get("self"), Model):
        return
    takes = {name: list(f.__annotations__.values())[1] for name, f in READABLE.items()}
    backwards = [name for name in READABLE if name.endswith("_backward")]
    for slot in places:
        if isinstance(node := slot.node, ast.Attribute) and node.attr in backwards:
            for other in (name for name in backwards if takes[name] is takes[node.attr]):
                yield Edit([(slot, f"{ast.unparse(node.value)}.{other}")], f"should be `{other}`")
    for cache, value in known.items():
        for name in (name for name in backwards if takes[name] is type(value)):
            for slot in values:
                new = f"self.ops.{name}({ast.unparse(slot.node)}, {cache})"
                yield Edit(
                    [(slot, new)], f"has not been taken back through `{name}`, with `{cache}`"
                )


def _missing_slopes(places: list[Slot], known: dict[str, Any]) -> Iterator[Edit]:
    """An activation that was written out by hand, and whose derivative is left out."""
    for name, value in known.items():
        if isinstance(value, np.ndarray) and value.dtype.kind == "f":
            for slot in places:
                for form, what in SLOPES.items():
                    new = f"({ast.unparse(slot.node)}) * {form.format(name)}"
                    yield Edit([(slot, new)], f"lacks the slope of {what}, `{form.format(name)}`")


def _mixed_up(places: list[Slot], known: dict[str, Any]) -> Iterator[Edit]:
    """Repeated indices, the order of a loop, the half of a slice, a function, or two names."""
    for slot in places:
        node = slot.node
        if new := added_at(slot):
            yield Edit([(slot, new)], f"loses terms wherever an index repeats: {REPEATS}")
        if slot.field == "iter" and not isinstance(node, ast.Call):
            yield Edit([(slot, f"list({ast.unparse(node)})[::-1]")], "runs in the wrong order")
        if isinstance(node, ast.Slice) and bool(node.lower) != bool(node.upper):
            yield Edit([(slot, ast.Slice(node.upper, node.lower))], "takes the wrong part")
        if slot.field == "func" and isinstance(known.get(ast.unparse(node)), FunctionType):
            for name in (name for name, x in known.items() if isinstance(x, FunctionType)):
                yield Edit([(slot, name)], f"should be `{name}`")
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return):
            read = [s for s in slots(node, node) if not _is_written(s) and s.field != "func"]
            values = {ast.unparse(s.node): _value_of(s.node, known) for s in read}
            arrays = [name for name, value in values.items() if isinstance(value, np.ndarray)]
            for a, b in combinations(arrays, 2):
                other = {a: b, b: a}
                swaps = [(s, other[name]) for s in read if (name := ast.unparse(s.node)) in other]
                if _look_alike(values[a], values[b]):
                    yield Edit(swaps, f"is one of `{a}` and `{b}`, which are swapped")


def _missing_softmax(places: list[Slot], known: dict[str, Any]) -> Iterator[Edit]:
    """A softmax whose backward is left out or has only a part of its terms."""
    graphs = [name for name, value in known.items() if isinstance(value, Graph)]
    arrays = {k: x for k, x in known.items() if isinstance(x, np.ndarray) and x.dtype.kind == "f"}
    assigned = [s for s in places if s.field == "value" and isinstance(s.parent, ast.Assign)]
    for p, d in permutations(arrays, 2):
        shares = arrays[p]
        if shares.shape != arrays[d].shape or not shares.ndim or not np.all(shares > 0):
            continue
        means = [f"{g}.sum_by_target({p} * {d})[{g}.targets]" for g in graphs[:1]]
        axes = [k for k in range(shares.ndim) if np.allclose(shares.sum(axis=k), 1)]
        for mean in [f"({p} * {d}).sum({k}, keepdims=True)" for k in axes] or means:
            fault = f"is not the softmax's backward, `{p} * ({d} - {mean})`"
            yield from (Edit([(slot, f"{p} * ({d} - {mean})")], fault) for slot in assigned)

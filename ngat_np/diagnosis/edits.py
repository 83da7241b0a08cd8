"""Small changes to a function's code, each the undoing of a kind of slip."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from ngat_np.diagnosis.rewrites import (
    DROP,
    SIGN,
    Edit,
    Slot,
    at_ends,
    in_expression,
    in_range,
    in_statement,
    slots,
)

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


def edits(tree: ast.FunctionDef, known: dict[str, Any]) -> Iterator[Edit]:
    """The likeliest slips first. `known` holds the values that the function's code could name."""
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
    product = ast.Mult | ast.Div  # a factor needs trying only once in each
    yield from _missing(
        [s for s in values if not isinstance(getattr(s.parent, "op", None), product)], known
    )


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
    for name, value in known.items():
        if not isinstance(value, np.ndarray | float):
            continue
        forms = {f"* {name}": f"the factor `{name}`", f"/ {name}": f"a division by `{name}`"}
        if np.ndim(value) == 1:
            forms |= {f"{form}[:, None]": text for form, text in forms.items()}
        forms |= {f"{sign} {name}": f"the term `{name}`" for sign in "+-"}
        for slot in places:
            code = ast.unparse(slot.node)
            for form, text in forms.items():
                yield Edit([(slot, f"({code}) {form}")], f"lacks {text}")

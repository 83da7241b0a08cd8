"""Small changes to a function's code, each the undoing of a kind of slip."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from ngat_np.exercises.catalogue.entry import REPEATS
from ngat_np.exercises.diagnosis.code import shown
from ngat_np.exercises.diagnosis.places import Edit, Slot, slots

ENDS = {"sources": "targets", "sum_by_source": "sum_by_target"}
OTHERS = {"mean": "sum", "maximum": "minimum", "max": "min", "exp": "log", "zeros": "ones"}
OTHERS |= {"zeros_like": "ones_like", "argmax": "argmin"}
ENDS, OTHERS = ({**table, **{b: a for a, b in table.items()}} for table in (ENDS, OTHERS))
OTHERS |= {"empty": "zeros", "empty_like": "zeros_like"}
SIGN, DROP = "has the wrong sign", "does too much"
VERBS = {ast.Add: "add", ast.Sub: "subtract", ast.Div: "divide by", ast.Pow: "take the power"}
USUAL_NUMBERS = (0, 1, -1, 0.5, 0.2, 0.9, 0.999, 1e-8)
OPERATORS: dict[type, list[tuple[type, str]]] = {
    ast.Add: [(ast.Sub, "adds where it should subtract"), (ast.Mult, "adds two factors")],
    ast.Sub: [(ast.Add, "subtracts where it should add")],
    ast.Mult: [
        (ast.Div, "multiplies where it should divide"),
        (ast.MatMult, "multiplies entry by entry where it needs a matrix product"),
        (ast.Add, "multiplies two terms that should be added"),
    ],
    ast.Div: [(ast.Mult, "divides where it should multiply")],
    ast.FloorDiv: [(ast.Div, "rounds its quotient down")],
    ast.MatMult: [(ast.Mult, "is a matrix product where entry by entry is needed")],
    ast.Pow: [(ast.Mult, "is a power where a product is needed")],
}
COMPARISONS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE, ast.Eq, ast.NotEq)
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


def added_at(slot: Slot) -> ast.stmt | None:
    """`a[idx] += x`, or `a[idx] = a[idx] + x`, as a statement that counts repeated indices."""
    node = slot.node
    target: ast.expr
    if isinstance(node, ast.AugAssign):
        target, op, value = node.target, node.op, node.value
    elif isinstance(node, ast.Assign) and isinstance(node.value, ast.BinOp):
        target, op, value = node.targets[0], node.value.op, node.value.right
        if ast.unparse(node.value.left) != ast.unparse(target):
            return None
    else:
        return None
    if isinstance(target, ast.Subscript) and isinstance(op, ast.Add | ast.Sub):
        return _at(target, value, "add" if isinstance(op, ast.Add) else "subtract")
    return None


def _at(target: ast.Subscript, value: ast.expr, how: str) -> ast.stmt:
    array, index, x = map(ast.unparse, (target.value, target.slice, value))
    return ast.parse(f"_np.{how}.at({array}, _np.s_[{index}], {x})").body[0]


def edits(tree: ast.FunctionDef, known: dict[str, Any]) -> Iterator[Edit]:
    """The likeliest slips first. `known` holds the values that the function's code could name."""
    places = list(slots(tree))
    read = [s for s in places if isinstance(s.node, ast.expr) and not _is_written(s)]
    values = [s for s in read if _is_value(s)]
    local = [*_ends(read), *(e for s in places for e in _in_statement(s))]
    local += [edit for slot in read for edit in _in_expression(slot)]
    yield from sorted(local, key=lambda edit: (not edit.keeps_all, edit.fault.startswith(DROP)))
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


def _is_written(slot: Slot) -> bool:
    """Whether this is assigned to, or the array of `a[i] = ...`."""
    nodes = [slot.node, slot.parent] if slot.field == "value" else [slot.node]
    return any(isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) for node in nodes)


def _is_value(slot: Slot) -> bool:
    """Whether this may be an array that the function computes with."""
    kinds = ast.Name | ast.Attribute | ast.Subscript | ast.BinOp | ast.Call | ast.UnaryOp
    part = isinstance(slot.parent, ast.Attribute | ast.Expr | ast.Slice)
    counts = slot.field in ("func", "slice", "iter") or _in_range(slot)
    return isinstance(slot.node, kinds) and not (part or counts)


def _in_range(slot: Slot) -> bool:
    return slot.field == "args" and ast.unparse(slot.parent.func) == "range"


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


def _renamed(node: ast.Attribute, name: str) -> ast.expr:
    return ast.Attribute(node.value, name, ast.Load())


def _ends(read: list[Slot]) -> Iterator[Edit]:
    ends = [s for s in read if isinstance(s.node, ast.Attribute) and s.node.attr in ENDS]
    swaps = [(slot, _renamed(slot.node, ENDS[slot.node.attr])) for slot in ends]
    for swap in swaps:
        yield Edit([swap], "takes the wrong end of the edges", True)
    for statement in dict.fromkeys(slot.statement for slot in ends):
        if len(group := [swap for swap in swaps if swap[0].statement is statement]) > 1:
            yield Edit(group, "and the other end are swapped", True)
    if len(swaps) > 2:
        yield Edit(swaps, "and the other end are swapped throughout the function", True)


def _in_expression(slot: Slot) -> Iterator[Edit]:
    node = slot.node

    def edit(new: Any, fault: str, keeps_all: bool = False) -> Edit:
        return Edit([(slot, new)], fault, keeps_all)

    if isinstance(node, ast.BinOp):
        for op, fault in OPERATORS.get(type(node.op), []):
            yield edit(ast.BinOp(node.left, op(), node.right), fault, True)
        if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
            yield edit(ast.BinOp(node.right, node.op, node.left), "has its sides swapped")
        verb = VERBS.get(type(node.op), "multiply by")
        yield edit(node.left, f"{DROP}: it should not {verb} {shown(node.right)}")
        yield edit(node.right, f"{DROP}: it should be just {shown(node.right)}")
        if isinstance(node.left, ast.BinOp):
            inner = ast.BinOp(node.left.right, node.op, node.right)
            yield edit(ast.BinOp(node.left.left, node.left.op, inner), "is bracketed wrongly")
        if isinstance(node.right, ast.BinOp):
            inner = ast.BinOp(node.left, node.op, node.right.left)
            yield edit(ast.BinOp(inner, node.right.op, node.right.right), "is bracketed wrongly")
    elif isinstance(node, ast.UnaryOp):
        yield edit(node.operand, SIGN if isinstance(node.op, ast.USub) else "is inverted", True)
    elif isinstance(node, ast.Compare) and len(node.ops) == 1:
        for op in COMPARISONS:
            yield edit(ast.Compare(node.left, [op()], node.comparators), "is the wrong comparison")
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield edit(node.value, "should not be transposed", True)
    elif isinstance(node, ast.Attribute) and node.attr in OTHERS:
        other = OTHERS[node.attr]
        yield edit(_renamed(node, other), f"should be `{other}`", other in ("mean", "sum"))
    elif isinstance(node, ast.Subscript):
        yield edit(node.value, f"{DROP}: it should be all of {shown(node.value)}")
    elif isinstance(node, ast.Slice):
        for ends in ((None, -1), (1, None)):
            lower, upper = (ast.Constant(end) if end else None for end in ends)
            yield edit(ast.Slice(lower, upper), "is the wrong slice")
    elif isinstance(node, ast.Call):
        yield from _in_call(slot)
    if isinstance(node, ast.UnaryOp | ast.Constant):
        yield from _in_number(slot)
    index = slot.field in ("slice", "lower", "upper") and isinstance(node, ast.Name)
    if index or _in_range(slot):
        yield from (edit(f"{ast.unparse(node)} {step}", "is off by one") for step in ("+ 1", "- 1"))


def _in_number(slot: Slot) -> Iterator[Edit]:
    try:
        x = ast.literal_eval(slot.node)
    except ValueError:
        return
    if isinstance(x, bool | int | float) and not isinstance(slot.parent, ast.UnaryOp):
        callee = ast.unparse(slot.parent.func) if slot.field == "args" else ""
        reduces = callee.endswith(("sum", "mean", "softmax_backward"))
        is_axis = reduces or getattr(slot.parent, "arg", "") == "axis"
        others = [not x] if isinstance(x, bool) else [x + 1, x - 1, -x, *USUAL_NUMBERS]
        for other in dict.fromkeys(other for other in others if other != x):
            yield Edit([(slot, repr(other))], f"is the wrong {'axis' if is_axis else 'number'}")


def _in_call(slot: Slot) -> Iterator[Edit]:
    node = slot.node
    name = ast.unparse(node.func).rpartition(".")[2]
    method = isinstance(node.func, ast.Attribute) and ast.unparse(node.func.value) != "np"
    if name in ("sum", "mean", "max", "norm"):
        array = [] if method and name != "norm" else node.args[:1]
        for axis in (-1, 0, 1, None):
            for keep in (False, True):
                words = [
                    ast.keyword(k, ast.Constant(v)) for k, v in (("axis", axis), ("keepdims", keep))
                ]
                fault = "runs along the wrong axis, or is broadcast along the wrong one"
                yield Edit([(slot, ast.Call(node.func, array, words))], fault)
    for part in [*node.args[:1], *([node.func.value] if method else [])]:
        yield Edit([(slot, part)], f"{DROP}: it should be just {shown(part)}")
        if name == "reshape":
            yield Edit([(slot, f"({ast.unparse(part)}).T")], "reshapes where it should transpose")
    for k in range(name == "where", len(node.args) - 1):
        args = [*node.args[:k], node.args[k + 1], node.args[k], *node.args[k + 2 :]]
        yield Edit([(slot, ast.Call(node.func, args, node.keywords))], "has two arguments swapped")
    if slot.field == "iter":
        yield Edit([(slot, f"list({ast.unparse(node)})[::-1]")], "runs in the wrong order")


def _in_statement(slot: Slot) -> Iterator[Edit]:
    node = slot.node
    if isinstance(node, ast.Tuple) and len(node.elts) < 8:
        for k in range(len(node.elts) - 1):
            parts = [*node.elts[:k], node.elts[k + 1], node.elts[k], *node.elts[k + 2 :]]
            yield Edit([(slot, ast.Tuple(parts, node.ctx))], "is in the wrong order")
    if not isinstance(node, ast.stmt):
        return
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name | ast.Subscript):
        target, fault = node.targets[0], "overwrites what is there, and should add to it"
        yield Edit([(slot, ast.AugAssign(target, ast.Add(), node.value))], fault, True)
        if isinstance(target, ast.Subscript):
            yield Edit([(slot, _at(target, node.value, "add"))], f"{fault}. Also, {REPEATS}", True)
    if isinstance(node, ast.AugAssign):
        for op, fault in OPERATORS.get(type(node.op), [])[:1]:
            yield Edit([(slot, ast.AugAssign(node.target, op(), node.value))], fault, True)
    yield Edit([(slot, ast.Pass())], f"{DROP}: this step should not be there")
    if isinstance(node, ast.AugAssign):
        yield Edit(
            [(slot, ast.Assign([node.target], node.value))],
            f"{DROP}: it adds to what it should replace",
        )
    body = getattr(slot.parent, slot.field)
    for k in range((slot.position or 0) + 1, min(len(body), (slot.position or 0) + 3)):
        later, fault = slot._replace(position=k), f"has to come after {shown(body[k])}"
        if not isinstance(body[k], ast.Return):
            yield Edit([(slot, ast.Pass()), (later, _both(body[k], node))], fault)
    if isinstance(node, ast.For) and len(node.body) > 1:
        loop = ast.For(node.target, node.iter, node.body[:-1], node.orelse)
        fault = f"should end before {shown(node.body[-1])}, which is indented too far"
        yield Edit([(slot, _both(loop, node.body[-1]))], fault)


def _both(first: ast.stmt, second: ast.stmt) -> ast.stmt:
    return ast.If(ast.Constant(True), [first, second], [])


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

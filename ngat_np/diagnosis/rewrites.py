"""Places in a syntax tree, and the ways to rewrite each from its own parts."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any, NamedTuple

from ngat_np.diagnosis.source import shown
from ngat_np.diagnosis.watch import line_in


class Slot(NamedTuple):
    """A place in a tree, with the statement around it."""

    parent: Any
    field: str
    position: int | None
    statement: ast.stmt

    @property
    def node(self) -> Any:
        """What stands there now."""
        value = getattr(self.parent, self.field)
        return value if self.position is None else value[self.position]

    def put(self, node: Any) -> None:
        """Make that something else."""
        if self.position is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.position] = node


class Edit(NamedTuple):
    """New code for some places, and what was wrong with the first if that mends the function."""

    changes: list[tuple[Slot, Any]]
    fault: str
    keeps_all: bool = False  # it drops nothing, so it cannot hide another mistake

    @contextmanager
    def applied(self) -> Iterator[None]:
        """The tree has the change while this is open."""
        old = [slot.node for slot, _ in self.changes]
        self.apply()
        try:
            yield
        finally:
            for (slot, _), node in reversed(list(zip(self.changes, old))):
                slot.put(node)

    def apply(self) -> None:
        """Make the change."""
        for slot, new in self.changes:
            new = ast.parse(new, mode="eval").body if isinstance(new, str) else new
            if not hasattr(new, "lineno"):
                ast.fix_missing_locations(ast.copy_location(new, slot.statement))
            slot.put(new)

    @property
    def line(self) -> int:
        """Where the change is, also inside a statement of several lines."""
        slot = self.changes[0][0]
        return getattr(slot.node, "lineno", slot.statement.lineno)

    def message(self, function: FunctionType) -> str:
        """The finding in this function. Ask for it while the change is not made."""
        slot = self.changes[0][0]
        code, statement = shown(slot.node), shown(slot.statement)
        what = code if code == statement or len(code) > 30 else f"in {statement}, {code}"
        where = line_in(function.__code__.co_filename, self.line)
        return f"{where[0].upper()}{where[1:]}: {what} {self.fault}".rstrip(".") + "."


def slots(node: Any, statement: ast.stmt | None = None) -> Iterator[Slot]:
    """Every statement and expression in a function's body, from the top down."""
    for field, value in ast.iter_fields(node):
        for k, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            around = child if isinstance(child, ast.stmt) else statement
            if isinstance(child, ast.AST) and around and not isinstance(child, ast.arguments):
                if isinstance(child, ast.stmt | ast.expr):
                    yield Slot(node, field, k, around)
                yield from slots(child, around)


REPEATS = (
    "`a[idx] += x` keeps just the last of the repeated indices, and so does `=` in a loop. "
    "np.add.at(a, idx, x) adds them all."
)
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
        (ast.Pow, "is a product where a power is needed"),
        (ast.Add, "multiplies two terms that should be added"),
    ],
    ast.Div: [(ast.Mult, "divides where it should multiply")],
    ast.FloorDiv: [(ast.Div, "rounds its quotient down")],
    ast.MatMult: [(ast.Mult, "is a matrix product where entry by entry is needed")],
    ast.Pow: [(ast.Mult, "is a power where a product is needed")],
}
COMPARISONS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE, ast.Eq, ast.NotEq)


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
    index = ast.Subscript(ast.parse("_np.s_", mode="eval").body, target.slice, ast.Load())
    arguments = ", ".join(map(ast.unparse, (target.value, index, value)))
    return ast.parse(f"_np.{how}.at({arguments})").body[0]


def in_range(slot: Slot) -> bool:
    """Whether this is an argument of `range`."""
    return slot.field == "args" and ast.unparse(slot.parent.func) == "range"


def _renamed(node: ast.Attribute, name: str) -> ast.expr:
    return ast.Attribute(node.value, name, ast.Load())


def at_ends(read: list[Slot]) -> Iterator[Edit]:
    """Sources for targets: at one place, in one statement, or everywhere."""
    ends = [s for s in read if isinstance(s.node, ast.Attribute) and s.node.attr in ENDS]
    swaps = [(slot, _renamed(slot.node, ENDS[slot.node.attr])) for slot in ends]
    for swap in swaps:
        yield Edit([swap], "takes the wrong end of the edges", True)
    for statement in dict.fromkeys(slot.statement for slot in ends):
        if len(group := [swap for swap in swaps if swap[0].statement is statement]) > 1:
            yield Edit(group, "and the other end are swapped", True)
    if len(swaps) > 2:
        yield Edit(swaps, "and the other end are swapped throughout the function", True)


def in_expression(slot: Slot) -> Iterator[Edit]:
    """Another operator, function, slice or number, or a part less."""
    node = slot.node

    def edit(new: Any, fault: str, keeps_all: bool = False) -> Edit:
        return Edit([(slot, new)], fault, keeps_all)

    if isinstance(node, ast.BinOp):
        for op, fault in OPERATORS.get(type(node.op), []):
            yield edit(ast.BinOp(node.left, op(), node.right), fault, op is not ast.Pow)
        if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
            yield edit(ast.BinOp(node.right, node.op, node.left), "has its sides swapped")
        verb = VERBS.get(type(node.op), "multiply by")
        yield edit(node.left, f"{DROP}: it should not {verb} {shown(node.right)}")
        yield edit(node.right, f"{DROP}: it should be just {shown(node.right)}")
        if isinstance(node.left, ast.BinOp):
            yield edit(node.left.left, f"{DROP}: it should be just {shown(node.left.left)}")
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
    if index or in_range(slot):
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


def in_statement(slot: Slot) -> Iterator[Edit]:
    """Another kind of assignment, another order, or a step less."""
    node = slot.node
    if isinstance(node, ast.Tuple) and len(node.elts) < 8:
        for k in range(len(node.elts) - 1):
            parts = [*node.elts[:k], node.elts[k + 1], node.elts[k], *node.elts[k + 2 :]]
            yield Edit([(slot, ast.Tuple(parts, node.ctx))], "is in the wrong order")
    if not isinstance(node, ast.stmt):
        return
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name | ast.Subscript):
        target, fault = node.targets[0], "overwrites what is there, and should add to it"
        keeps = not isinstance(node.value, ast.Constant)  # to add 0 is to drop the step
        yield Edit([(slot, ast.AugAssign(target, ast.Add(), node.value))], fault, keeps)
        if isinstance(target, ast.Subscript):
            yield Edit(
                [(slot, _at(target, node.value, "add"))], f"{fault}. Mind that {REPEATS}", keeps
            )
    if isinstance(node, ast.AugAssign):
        for op, fault in OPERATORS.get(type(node.op), [])[:1]:
            yield Edit([(slot, ast.AugAssign(node.target, op(), node.value))], fault, True)
    yield Edit([(slot, ast.Pass())], f"{DROP}: this step should not be there")
    if isinstance(node, ast.AugAssign):
        yield Edit(
            [(slot, ast.Assign([node.target], node.value))],
            f"{DROP}: it should replace, not add",
        )
    if isinstance(node, ast.If) and not node.orelse:
        always = ast.If(ast.Constant(True), node.body, [])
        yield Edit([(slot, always)], f"{DROP}: what follows is needed in every case")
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

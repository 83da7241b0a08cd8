"""A student's code as text and as a syntax tree, and two mistakes that show only there."""

import ast
import dis
import linecache
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from scipy.sparse import issparse

from ngat_np.diagnosis.problem import Problem
from ngat_np.diagnosis.watch import Watch, line_in
from ngat_np.graph import Graph
from ngat_np.models.base import Model

# A global number with any other name, such as BETA1 or eps, is taken for a constant.
SIZES = {*"NEKMCFnd", "n_nodes", "n_edges", "n_classes", "depth", "hidden", "heads"}


def parsed(filename: str) -> ast.Module:
    """A file or a notebook's cell. It is empty if Python kept no source."""
    linecache.checkcache(filename)
    try:
        return ast.parse("".join(linecache.getlines(filename)))
    except SyntaxError:
        return ast.Module([], [])


def globals_read(code: CodeType) -> Iterator[str]:
    """The global names that this code and the functions inside it look up."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from globals_read(step.argval)


def answer_below_raise(error: BaseException, namespace: dict[str, Any]) -> str:
    """The finding, if the student's `raise NotImplementedError` has code below it."""
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    if not isinstance(error, NotImplementedError) or frame.f_globals is not namespace:
        return ""
    for node in ast.walk(parsed(frame.f_code.co_filename)):
        body = node.body if isinstance(node, ast.FunctionDef) else []
        if any(isinstance(step, ast.Raise) and step.lineno == line for step in body[:-1]):
            return (
                f"Your answer stands below `raise NotImplementedError`, so it never runs. "
                f"Delete that line ({line_in(frame.f_code.co_filename, line)})."
            )
    return ""


def borrowed_globals(problem: Problem, watch: Watch) -> str:
    """The finding, if the code that ran reads data from outside its arguments."""
    given = getattr(problem.forward, "__globals__", {})
    readers: dict[str, list[str]] = {}
    for code in watch.ran:
        for name in globals_read(code) if code.co_name.isidentifier() else ():
            value = watch.namespace.get(name)
            number = isinstance(value, int | float | np.number)
            if name not in given and (
                _is_data(value) or (number and name in {*SIZES, *problem.inputs})
            ):
                readers.setdefault(code.co_name, []).append(f"`{name}`")
    if not readers:
        return ""
    reads = "; ".join(f"{f} reads {', '.join(dict.fromkeys(x))}" for f, x in readers.items())
    return (
        f"You read a global variable in place of an argument: {reads}. A global belongs to your "
        "notebook's or file's own example, and the tests bring other graphs and numbers. Take "
        "all from the arguments and the cache, and pass it on to any helper."
    )


def _is_data(value: Any) -> bool:
    if isinstance(value, tuple | list | dict):
        return any(map(_is_array, value.values() if isinstance(value, dict) else value))
    return _is_array(value)


def _is_array(value: Any) -> bool:
    return isinstance(value, np.ndarray | Graph | Model) or issparse(value)


def tree_of(function: Any) -> ast.FunctionDef | None:
    """A new tree of the function's `def`, if Python has its source."""
    if not isinstance(function, FunctionType):
        return None
    code = function.__code__
    for node in ast.walk(parsed(code.co_filename)):
        if not isinstance(node, ast.FunctionDef):
            continue
        first = (node.decorator_list[0] if node.decorator_list else node).lineno
        if (node.name, first) == (code.co_name, code.co_firstlineno):
            node.decorator_list = []
            return node
    return None


def surroundings(function: Any) -> dict[str, Any]:
    """A copy of all the names that a function can see."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or ())
    return function.__globals__ | {name: cell.cell_contents for name, cell in cells}


def rebuilt(tree: ast.FunctionDef, old: FunctionType, namespace: dict[str, Any]) -> FunctionType:
    """The function that the tree now describes, with the old one's defaults."""
    module = compile(ast.Module([tree], []), old.__code__.co_filename, "exec")
    code = [c for c in module.co_consts if isinstance(c, CodeType) and c.co_name == tree.name][-1]
    function = FunctionType(code, namespace, argdefs=old.__defaults__)
    function.__kwdefaults__ = old.__kwdefaults__
    return function


def shown(node: ast.AST) -> str:
    """The first line of a node's code, in backquotes."""
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text if len(text) <= 90 else text[:87] + '...'}`"


@contextmanager
def running(function: FunctionType, tree: ast.FunctionDef) -> Iterator[None]:
    """While this is open, the function has the tree's code, for whoever calls it."""
    old = function.__code__
    # It has to share the same variables with its surroundings, such as the one behind super().
    shared = ", ".join(old.co_freevars)
    lines = [f"def outer({shared}):", " def inner():", "  import numpy as _np"]
    module: Any = ast.parse("\n".join([*lines, f"  nonlocal {shared}" if shared else ""]))
    inner = module.body[0].body[0]
    inner.args, inner.body = tree.args, inner.body + tree.body
    function.__code__ = _inner_code(_inner_code(compile(module, old.co_filename, "exec")))
    try:
        yield
    finally:
        function.__code__ = old


def _inner_code(code: CodeType) -> CodeType:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]

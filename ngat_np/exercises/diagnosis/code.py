"""From a function to its syntax tree, and back."""

import ast
from types import CodeType, FunctionType
from typing import Any

from ngat_np.exercises.source import parsed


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

"""The course's notebooks and their cells; and which cells could break each other."""

import ast
import os
from collections import defaultdict
from pathlib import Path
from symtable import symtable

import nbformat
import pytest

FOLDER = Path(__file__).parent.parent / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
FALLBACK = "stands in"
CHANGERS = {"append", "extend", "insert", "pop", "clear", "update", "setdefault"}

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
slow = pytest.mark.skipif(
    os.environ.get("NGAT_NOTEBOOKS") != "1", reason="set NGAT_NOTEBOOKS=1 to run the notebooks"
)


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", ())]


def outputs(cells):
    return [output for cell in cells for output in cell.get("outputs", ())]


def printed(cells, stream):
    return "".join(output.text for output in outputs(cells) if output.get("name") == stream)


def script(cell):
    return cell.source.replace("%matplotlib inline", "")


def solution_in(cell):
    return cell.source.partition("```python\n")[2].partition("```")[0]


def shared_names(sources):
    """The names that two cells assign, and those whose object another cell changes in place.

    Only `_` and the variables of `for` loops may be used again, if no other cell reads them.
    """
    owners, others, changed = defaultdict(set), defaultdict(set), defaultdict(set)
    for cell, source in enumerate(sources):
        tree, table = ast.parse(source), symtable(source, "cell", "exec")
        own = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
        own -= bound_by(tree, ast.comprehension) - assigned_outside_comprehensions(tree)
        used = global_names(table) - bound_by(tree, ast.comprehension) | own
        for name in own:
            owners[name].add(cell)
        for name in used - (own & bound_by(tree, ast.For)):
            others[name].add(cell)
        for name in (used - own) & changed_in_place(tree):
            changed[name].add(cell)
    twice = {name for name, cells in owners.items() if len(cells) > 1 and others[name]}
    return sorted((twice | (changed.keys() & owners.keys())) - {"_"})


def global_names(table):
    names = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return names.union(*map(global_names, table.get_children()))


def stored(node):
    return [n for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]


def bound_by(tree, loop):
    return {name.id for n in ast.walk(tree) if isinstance(n, loop) for name in stored(n.target)}


def assigned_outside_comprehensions(tree):
    """From Python 3.12 on, symtable counts a comprehension's variables as the cell's."""
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.comprehension)]
    inside = {name for loop in loops for name in stored(loop.target)}
    return {name.id for name in stored(tree) if name not in inside}


def changed_in_place(tree):
    """The x of `x[i] = ...`, `x.a = ...` and `x.append(...)`."""
    names = set()
    for node in ast.walk(tree):
        part = isinstance(node, ast.Subscript | ast.Attribute)
        if part and (isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in CHANGERS):
            while isinstance(node, ast.Subscript | ast.Attribute):
                node = node.value
            names.add(getattr(node, "id", None))
    return names

"""Read a saved notebook: its code cells, and the exercises that it checks."""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cell(NamedTuple):
    """A code cell."""

    number: int  # from 1 at the top, with the cells of text counted too
    source: str
    ran_through: bool = False  # its saved output shows a run without an error
    points: float | None = None  # what a check cell of ours is worth

    def defines(self, name: str) -> bool:
        """Whether it has a `def` of that name, or assigns to it."""
        return bool(re.search(rf"^[ \t]*(def +{name}\b|{name} *=)", self.source, re.MULTILINE))


class Check(NamedTuple):
    """What a check cell of ours says about its exercise."""

    name: str
    points: float
    seed: int
    given: str | None  # the text of an added exercise
    asserts: bool  # as the check cells of edition 2 do


def is_notebook(path: Path) -> bool:
    """By its name alone."""
    return path.suffix.lower() == ".ipynb"


def code_cells(path: Path, forgiving: bool = False) -> list[Cell]:
    """From the top down. A damaged notebook has none.

    With `forgiving`, each counts as one that ran through.
    """
    try:
        cells = enumerate(json.loads(path.read_bytes())["cells"], start=1)
        return [
            _cell(number, cell, forgiving) for number, cell in cells if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return []


def _cell(number: int, cell: dict, forgiving: bool) -> Cell:
    failed = any(output.get("output_type") == "error" for output in cell.get("outputs", []))
    ran = cell.get("execution_count") is not None
    points = cell.get("metadata", {}).get("nbgrader", {}).get("points")
    return Cell(number, "".join(cell["source"]), forgiving or (ran and not failed), points)


def checks_in(path: Path) -> list[Check]:
    """A handout's check cells hold all the settings, so the notebook needs no folder around it."""
    checks = []
    for cell in code_cells(path):
        if cell.points is not None:
            with suppress(SyntaxError, ValueError, IndexError):  # a student has rewritten it
                checks.append(_check(ast.parse(cell.source), cell.points))
    return checks


def _check(tree: ast.Module, points: float) -> Check:
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    (call,) = (call for call in calls if getattr(call.func, "attr", "") == "check_function")
    options = {option.arg: option.value for option in call.keywords}
    if isinstance(first := tree.body[0], ast.Assign) and "given" in options:
        options["given"] = first.value  # release 0.2.0 gave the text a name first
    seed, given = (ast.literal_eval(options.get(key, "None")) for key in ("seed", "given"))
    asserts = isinstance(tree.body[-1], ast.Assert)
    return Check(ast.literal_eval(call.args[0]), points, seed or 0, given, asserts)

"""Write the homework as one notebook, with nbgrader's marks."""

import ast
import json
import re
import textwrap
from typing import Any

from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.handouts import templates
from ngat_np.exercises.handouts.handout import pieces
from ngat_np.exercises.handouts.statements import bound, text_of

BEGIN, END = "    ### BEGIN SOLUTION", "    ### END SOLUTION"
OURS = "ngat_"  # before a name of the package's that the student has too


def homework(exercises: list[tuple[Exercise, float, bool]], seed: int, solved: bool) -> str:
    """The notebook's text. Each item is an exercise, its points, and whether it is an added one."""
    scope, cells = _Scope([exercise for exercise, _, _ in exercises]), []
    for number, (exercise, points, added) in enumerate(exercises, start=1):
        name, (given, stub, solution) = exercise.name, scope.pieces(exercise)
        # The student may change the forward above, so an added exercise's check needs its own.
        options = {"forward": exercise.forward and exercise.forward_name, "seed": seed}
        options["given"] = repr(exercise.source) if added else None
        given_options = [f"{key}={value}" for key, value in options.items() if value]
        call = ", ".join([f'"{name}"', exercise.function_name, *given_options])
        check = f"exercises.check_function({call}).mark({points!r})"
        title = f"## {number}. `{name}` ({points:g} {'point' if points == 1 else 'points'})"
        answer = _marked(exercise, stub, solution if solved else "")
        hints = "\n".join(
            f"<details><summary>Hint {k}</summary>\n\n{_escaped(text)}\n\n</details>"
            for k, text in enumerate(exercise.hints, start=1)
        )
        cells += [
            _cell(f"{name}-task", "markdown", f"{title}\n\n{_escaped(exercise.task)}\n\n{hints}"),
            _cell(f"{name}-answer", "code", f"{given}\n\n\n{answer}", solution=True, locked=False),
            _cell(f"{name}-check", "code", check, grade=True, points=points),
        ]
    cells = [
        _cell("intro", "markdown", templates.NOTEBOOK_INTRO + templates.NOTATION),
        _cell("setup", "code", templates.NOTEBOOK_SETUP + "\n".join(scope.imports())),
        *cells,
        _cell("preview", "markdown", templates.NOTEBOOK_END),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4}
    return json.dumps(notebook | {"nbformat_minor": 5}, indent=1, ensure_ascii=False) + "\n"


class _Scope:
    """All exercises share a notebook's globals, and no cell may rebind another's names.

    So all imports go to the top, and what would clash gets another name: the package's version of
    a function that is also an exercise here, or a helper that two added exercises both define.
    """

    def __init__(self, exercises: list[Exercise]) -> None:
        self.meanings: dict[str, str] = {}  # the import or the definition that has each name
        self.lines: set[str] = set()
        for exercise in exercises:
            for name in (exercise.forward_name, exercise.function_name):
                self.meanings[name] = exercise.name
        for exercise in exercises:
            for node in ast.parse(pieces(exercise)[0]).body:
                for name in () if isinstance(node, ast.Import | ast.ImportFrom) else bound(node):
                    self.meanings.setdefault(name, exercise.name)

    def imports(self) -> list[str]:
        """Those of all the exercises so far."""
        return sorted(
            self.lines, key=lambda line: ("__future__" not in line, line.startswith("from"), line)
        )

    def pieces(self, exercise: Exercise) -> tuple[str, ...]:
        """The handout's three pieces without their imports, and under the notebook's names."""
        given, stub, solution = pieces(exercise)
        names, rest = dict[str, str](), []
        for node in ast.parse(given).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                names |= self._import(node, exercise.name)
            else:
                rest.append(node)
                taken = (name for name in bound(node) if self.meanings[name] != exercise.name)
                names |= {name: f"{name}_of_{exercise.name}" for name in taken}
        texts = [
            _renamed(text_of(given, rest), names),
            _renamed(stub, names),
            _renamed(solution, names),
        ]
        if ours := [new for new in names.values() if new.startswith(OURS) and new.islower()]:
            note = f"The package's own, apart from yours: {', '.join(ours)}"
            comment = textwrap.indent(textwrap.fill(note, 94), "# ")
            texts[0] = f"{comment}\n{texts[0]}"
        return tuple(texts)

    def _import(self, node: ast.Import | ast.ImportFrom, exercise: str) -> dict[str, str]:
        """Note the import, and return the names that had to change."""
        start = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
        changed = {}
        for alias in node.names:
            name, meaning = alias.asname or alias.name, f"{start} {alias.name}"
            choices = (name, OURS + name, f"{name}_of_{exercise}")
            free = next(
                c for c in choices if name == "*" or self.meanings.setdefault(c, meaning) == meaning
            )
            self.lines.add(meaning if free == alias.name else f"{meaning} as {free}")
            if free != name:
                changed[name] = free
        return changed


def _renamed(source: str, names: dict[str, str]) -> str:
    """With these globals under their new names. Fields and local variables keep theirs."""
    places: list[tuple[int, int, str]] = []
    lines = source.encode().split(b"\n")  # the tree's columns count bytes

    def visit(node: ast.AST, local: set[str], top: bool) -> None:
        if isinstance(node, ast.Name) and node.id in names.keys() - local:
            if top or isinstance(node.ctx, ast.Load):
                places.append((node.lineno - 1, node.col_offset, node.id))
        elif isinstance(node, ast.FunctionDef | ast.ClassDef) and top and node.name in names:
            keyword = "def " if isinstance(node, ast.FunctionDef) else "class "
            places.append((node.lineno - 1, node.col_offset + len(keyword), node.name))
        body, inner = [], local
        if isinstance(node, ast.FunctionDef):
            parameters = {a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)}
            body, inner = node.body, local.union(parameters, *map(bound, node.body))
        top = top and not isinstance(node, ast.FunctionDef | ast.ClassDef)
        for child in ast.iter_child_nodes(node):
            visit(child, inner if child in body else local, top)

    visit(ast.parse(source), set(), True)
    for row, column, name in sorted(places, reverse=True):
        line = lines[row]
        lines[row] = line[:column] + names[name].encode() + line[column + len(name.encode()) :]
    return b"\n".join(lines).decode()


def _marked(exercise: Exercise, stub: str, solution: str) -> str:
    """The function, with all that nbgrader has to hide between its two marks."""
    head, todo = stub.rsplit("\n", 1)
    lines = [todo]
    for node in ast.parse(solution).body:
        text = solution.split("\n")[: node.end_lineno]
        if isinstance(node, ast.FunctionDef) and node.name == exercise.function_name:
            # The key may name its parameters otherwise, and its helpers are as secret as it is.
            own = ", ".join(argument.arg for argument in node.args.args)
            names = ", ".join(exercise.parameters)
            body = node.body[ast.get_docstring(node) is not None :]
            if own != names:
                lines.append(f"    {own} = {names}")
            plain = body[0].col_offset == 4
            code = text[body[0].lineno - 1 :] if plain else ast.unparse(body).split("\n")  # type: ignore
            last = [line if plain else f"    {line}" for line in code]
        else:
            lines += [f"    {line}" for line in ast.unparse(node).split("\n")]
    return "\n".join([head, BEGIN, *(lines[1:] + last if solution else lines), END])


def _escaped(text: str) -> str:
    return re.sub(r"([*<$])", r"\\\1", text)


def _cell(name: str, kind: str, source: str, **marks: Any) -> dict[str, Any]:
    marks = {"grade": False, "solution": False, "locked": True, "task": False} | marks
    metadata: dict[str, Any] = {"nbgrader": {"schema_version": 3, "grade_id": name, **marks}}
    cell = {"cell_type": kind, "id": name[-64:], "metadata": metadata}
    outputs: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return cell | outputs | {"source": source.strip().splitlines(True)}

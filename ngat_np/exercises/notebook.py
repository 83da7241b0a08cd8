"""Homework as one notebook: write it, with nbgrader's marks, and read the answers back."""

import ast
import json
import re
from pathlib import Path
from typing import Any

from ngat_np.exercises import templates
from ngat_np.exercises.added import without_solution
from ngat_np.exercises.exercise import Exercise
from ngat_np.exercises.handout import pieces
from ngat_np.exercises.statements import bound, needed

BEGIN, END = "    ### BEGIN SOLUTION", "    ### END SOLUTION"


def homework(exercises: list[tuple[Exercise, float, bool]], seed: int, solved: bool) -> str:
    """The notebook's text. Each item is an exercise, its points, and whether it is an added one."""
    cells = [
        _cell("intro", "markdown", templates.NOTEBOOK_INTRO + templates.NOTATION),
        _cell("setup", "code", templates.NOTEBOOK_SETUP),
    ]
    for number, (exercise, points, added) in enumerate(exercises, start=1):
        name, (given, stub, solution) = exercise.name, pieces(exercise)
        options = [f"forward={exercise.forward_name}"] * bool(exercise.forward)
        options += [f"seed={seed}"] * bool(seed) + ["given=GIVEN"] * added
        call = ", ".join([f'"{name}"', exercise.function_name, *options])
        check = f"result = exercises.check_function({call})\ndisplay(result)\nassert result.passed"
        if added:  # the student may change the forward above, so the check needs its own
            check = f"GIVEN = {without_solution(exercise)!r}\n{check}"
        title = f"## {number}. `{name}` ({points:g} point{'s' * (points != 1)})"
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
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4}
    return json.dumps(notebook | {"nbformat_minor": 5}, indent=1, ensure_ascii=False) + "\n"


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
            lines += [f"    {own} = {names}"] * (own != names)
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


def answer_in(path: Path, exercise: Exercise) -> bytes:
    """The last `def` of the exercise's function with all that it needs, as a file's text.

    Nothing else runs, so a student's experiments and other answers cannot fail this one.
    """
    cells = _code_cells(path)
    defines = re.compile(rf"^(def +{exercise.function_name}\b|{exercise.function_name} *=)", re.M)
    places = [k for k, cell in enumerate(cells) if defines.search(cell)]
    if not places:
        return b""
    texts: dict[ast.stmt, str] = {}
    for number, cell in enumerate(cells):
        try:
            body = ast.parse(cell).body
        except (SyntaxError, ValueError):
            if number == places[-1]:
                return cell.encode(errors="replace")  # to fail with its own error
            continue
        # A cell further down counts only for names that are not defined by then.
        known = set().union(*map(bound, texts)) if number > places[-1] else set()
        for node in (node for node in body if not bound(node) & known):
            start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            texts[node] = "\n".join(cell.split("\n")[start - 1 : node.end_lineno])
    wanted = needed(list(texts), {exercise.function_name, exercise.forward_name})
    return ("\n".join(texts[node] for node in wanted) + "\n").encode(errors="replace")


def _code_cells(path: Path) -> list[str]:
    """Their Python, without IPython's % and ! lines. A damaged notebook has none."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return []
    return [re.sub(r"^( *)(%%?[a-z]|![a-z]).*", r"\1pass", text, flags=re.M) for text in sources]

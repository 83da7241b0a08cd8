"""Write the homework as one notebook, with nbgrader's marks."""

import ast
import json
import re
from typing import Any

from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.handouts import templates
from ngat_np.exercises.handouts.added import without_solution
from ngat_np.exercises.handouts.handout import pieces

BEGIN, END = "    ### BEGIN SOLUTION", "    ### END SOLUTION"


def homework(exercises: list[tuple[Exercise, float, bool]], seed: int, solved: bool) -> str:
    """The notebook's text. Each item is an exercise, its points, and whether it is an added one."""
    cells = [
        _cell("intro", "markdown", templates.NOTEBOOK_INTRO + templates.NOTATION),
        _cell("setup", "code", templates.NOTEBOOK_SETUP),
    ]
    for number, (exercise, points, added) in enumerate(exercises, start=1):
        name, (given, stub, solution) = exercise.name, pieces(exercise)
        options = {"forward": exercise.forward and exercise.forward_name, "seed": seed}
        options["given"] = "GIVEN" if added else None
        given_options = [f"{key}={value}" for key, value in options.items() if value]
        call = ", ".join([f'"{name}"', exercise.function_name, *given_options])
        check = f"result = exercises.check_function({call})\ndisplay(result)\nassert result.passed"
        if added:  # the student may change the forward above, so the check needs its own
            check = f"GIVEN = {without_solution(exercise)!r}\n{check}"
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

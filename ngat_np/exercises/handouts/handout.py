"""Cut a student's file from the real source, so that the two cannot drift apart."""

import ast
import inspect
import re
import sys
import textwrap

from ngat_np.arrays import Op
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.handouts.added import split
from ngat_np.exercises.judging.statements import bound, text_of

TODO = "    raise NotImplementedError  # your code goes here"


def pieces(exercise: Exercise) -> tuple[str, str, str]:
    """The forward with all it needs, the empty backward, and the solution if there is one."""
    if exercise.reference:
        given, signature, solution = _cut_builtin(exercise, exercise.reference)
    else:
        given, signature, solution = _cut_custom(exercise)
    shapes = [f"{name} ({shape})" for name, shape in exercise.returns.items()]
    returns = f"Return {', '.join(shapes) or 'a dict with the gradient of each parameter'}."
    return given, f'{signature}\n    """{returns}"""\n{TODO}', solution


def handout(exercise: Exercise, solved: bool = False) -> str:
    """A student's file: the task, the forward, and the backward, empty or solved."""
    given, empty, solution = pieces(exercise)
    paragraphs = [
        *exercise.task.split("\n\n"),
        f"Write {exercise.function_name} at the end of this file. Do not change its arguments in "
        "place.",
    ]
    task = "\n\n".join(textwrap.fill(" ".join(text.split()), 96) for text in paragraphs)
    task = task.replace("\\", "\\\\").replace('"""', "'''")
    commands = [f"python -m ngat_np.exercises {c} {exercise.name}" for c in ("check .", "hint")]
    header = '"""{}\n\n    {}\n    {}\n"""'.format(task, *commands)
    return f"{header}\n\n{given}\n\n\n{solution if solved and solution else empty}\n"


def _cut_builtin(exercise: Exercise, reference: Op) -> tuple[str, str, str]:
    solution = _function(reference, exercise.function_name)
    forward = _function(exercise.forward, exercise.forward_name) if exercise.forward else ""
    source = inspect.getsource(inspect.getmodule(reference))  # type: ignore[arg-type]

    body = ast.parse(source).body
    # Public functions are imported, so that an old folder draws the same masks as a later release.
    own = [node for node in body if not isinstance(node, ast.Import | ast.ImportFrom)]
    own = [node for node in own if not isinstance(node, ast.FunctionDef) or node.name[0] == "_"]
    needed, copied = _names(ast.parse(f"{forward}\n{solution}")), list[ast.stmt]()
    while more := [node for node in own if node not in copied and bound(node) & needed]:
        needed, copied = needed.union(*map(_names, more)), copied + more
    imports = {"import numpy as np"}
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in needed]
            imports |= {ast.unparse(node)} if node.names else set()
        elif isinstance(node, ast.FunctionDef) and node.name in needed and node not in own:
            imports.add(f"from {reference.__module__} import {node.name}")
    texts = [text_of(source, [node]) for node in body if node in copied]
    groups: list[list[str]] = [[], [], []]
    for line in sorted(imports, key=lambda line: (line.startswith("from"), line)):
        package = line.split()[1].partition(".")[0]
        groups[0 if package in sys.stdlib_module_names else 1 + (package == "ngat_np")] += [line]
    head = "\n\n".join("\n".join(group) for group in groups if group)
    signature = solution[: solution.index(":\n") + 1]
    return "\n\n\n".join(filter(None, [head, *texts, forward])), signature, solution


def _cut_custom(exercise: Exercise) -> tuple[str, str, str]:
    def is_shown(node: ast.stmt) -> bool:
        docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        return not (docstring or bound(node) & {"HINTS", "FINGERPRINTS"})

    public, key = split(exercise)
    comment = "# cache is the forward's second result or, if it has only one, its arguments."
    if exercise.outputs > 1:
        comment = (
            f"# d_out holds a gradient for each of the {exercise.outputs} outputs. cache is what "
            "the forward returns\n# after them or, if it returns no more, its arguments."
        )
    signature = f"{comment}\ndef {exercise.function_name}(d_out, cache):"
    given = text_of(exercise.source, [node for node in public if is_shown(node)])
    return given, signature, text_of(exercise.source, key)


def _function(function: Op, name: str) -> str:
    """Its source under that name. A method becomes a function of `model`."""
    text = textwrap.dedent(inspect.getsource(function)).rstrip()
    node = ast.parse(text).body[0]
    assert isinstance(node, ast.FunctionDef) and node.returns
    if node.args.kwonlyargs:  # its steps, which a student's file has as plain imports
        node.args.kwonlyargs, node.args.kw_defaults = [], []
        header = f"def {node.name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}:"
        text = "\n".join([header, *text.splitlines()[node.body[0].lineno - 1 :]])
    text = text.replace(f"def {function.__name__}(", f"def {name}(")
    return re.sub(r"\bself\b(?!-)", "model", text)  # a self-loop keeps its name


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}

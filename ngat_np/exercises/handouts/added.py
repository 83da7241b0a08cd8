"""Try an instructor's file before any student meets it, and keep its key out of the handout."""

import ast
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pprint import pformat
from types import CodeType, FrameType

import numpy as np

from ngat_np.diagnosis.attempts import attempt
from ngat_np.diagnosis.cases import agree, cases_for
from ngat_np.diagnosis.known import fingerprint
from ngat_np.diagnosis.watch import TIME_LIMIT, Watch, explain, profiled
from ngat_np.errors import InputError
from ngat_np.exercises.bank.custom import from_source, new_namespace
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.handouts.statements import bound, needed
from ngat_np.exercises.judging.judge import judge

WRONG = "wrong_"  # how the name of a wrong solution starts


def vetted(exercise: Exercise, seed: int) -> Exercise:
    """The exercise as it is handed out, if its forward, key and wrong solutions are sound."""
    namespace = getattr(exercise.forward, "__globals__", {})
    try:
        cases = cases_for(exercise, seed)
    except InputError:
        raise
    except Exception as error:
        where = explain(error, namespace)
        raise InputError(f"{exercise.name} fails on its docstring's shapes: {where}") from None
    cache = exercise.run_forward(exercise.forward, deepcopy(cases[-1].args))[1]
    if not exercise.outputs and isinstance(cache, np.ndarray):
        raise InputError(
            f"is the second array that {exercise.name} returns an output or the cache? End its "
            "docstring with the shape of each output, such as: -> (N, C), (N, C)"
        )
    if key := namespace.get(exercise.function_name):
        result = judge(exercise, key, exercise.forward, Watch(namespace, TIME_LIMIT), seed)
        if not result.passed:
            why = result.headline.partition(". ")[2] or "Finite differences give other numbers."
            raise InputError(f"the key {exercise.function_name} fails its own check. {why}")

    prints = dict(exercise.fingerprints)
    for name, wrong in list(namespace.items()):
        if name.startswith(WRONG) and callable(wrong):
            watch = Watch(namespace, math.inf)
            run = partial(attempt, exercise, function=wrong, forward=exercise.forward, watch=watch)
            message = " ".join((wrong.__doc__ or "").split())
            if not message or message in prints:
                raise InputError(f"{name} needs a docstring of its own, to tell the student")
            prints[message] = fingerprint(exercise, run)
            if not prints[message]:
                why = run(cases[-1]).error or "it passes"
                raise InputError(f"{name} gives no wrong numbers to know it by: {why}")

    public, solution = split(exercise)
    if prints:
        table = pformat(prints, width=100, sort_dicts=False)
        public += f"\n\n\n# Known mistakes, by the numbers that they give.\nFINGERPRINTS = {table}"
    return replace(_handed_out(exercise, f"{public}\n", seed), key=solution)


def _handed_out(whole: Exercise, source: str, seed: int) -> Exercise:
    """The exercise of this text, if its forward is the same and runs every function in it."""
    code = compile(source, f"<{whole.name}>", "exec")
    unused = {id(part): part for part in _functions_in(code)}

    def note(frame: FrameType, *_: object) -> None:
        unused.pop(id(frame.f_code), None)

    cases, alike = cases_for(whole, seed), False
    with profiled(note), suppress(Exception):
        exec(code, namespace := new_namespace("handed_out"))
        outs = (whole.run_forward(namespace[whole.name], deepcopy(c.args))[0] for c in cases)
        alike = all(agree(out, case.out) for out, case in zip(outs, cases))
    if not alike:
        raise InputError(
            f"{whole.name} needs more of its file than the definitions that it names, and only "
            "those are handed out. Build each value that it uses in one assignment"
        )
    for function in unused.values():
        raise InputError(
            f"{whole.name} names {function.co_qualname} but never calls it. It may be a key, so "
            "take it out of what the forward uses"
        )
    return from_source(whole.name, source, code.co_filename)


def _functions_in(code: CodeType) -> Iterator[CodeType]:
    """Those that were written as such, and not the ones that Python makes of other syntax."""
    for part in code.co_consts:
        if isinstance(part, CodeType):
            if part.co_name == "<lambda>" or not part.co_name.startswith(("<", "__annotate")):
                yield part
            yield from _functions_in(part)


def described(exercise: Exercise) -> str:
    """How the docstring was understood, so that an instructor can see it."""
    rest = [name for name in exercise.inputs if f"d_{name}" not in exercise.returns]
    parts = [f"{exercise.function_name} returns {', '.join(exercise.returns)}"]
    if rest:
        parts.append(f"no gradient for {', '.join(rest)}")
    if exercise.outputs > 1:
        parts.append(f"{exercise.outputs} outputs")
    if exercise.fingerprints:
        parts.append(f"{len(exercise.fingerprints)} known mistake(s)")
    return "; ".join(parts) + "."


def split(exercise: Exercise) -> tuple[str, str]:
    """The text that students get, and the text that the key needs besides.

    Theirs is written anew from the syntax tree, so it has no comments.
    """
    tree = ast.parse(exercise.source)
    whole, task = ast.parse(exercise.source).body, ast.get_docstring(tree, clean=False)
    roots, size = {exercise.name, "HINTS", "np"}, math.inf
    while size > (size := len(list(ast.walk(tree)))):  # what is dropped may free something else
        tree.body = needed(tree.body, roots)
        _drop_unused(tree, roots, exercise.name)
    public = [ast.unparse(node) for node in tree.body]
    # A class or an import that lost a part comes again in whole, if the key uses it.
    key = [s for s in needed(whole, {exercise.function_name}) if ast.unparse(s) not in public]
    key = [s for s in key if exercise.name not in bound(s)]
    has_key = any(exercise.function_name in bound(s) for s in key)
    head = [ast.unparse(ast.Module([ast.Expr(ast.Constant(task))], []))] if task else []
    return _joined(head + public), _joined(list(map(ast.unparse, key))) if has_key else ""


def _drop_unused(tree: ast.Module, roots: set[str], forward: str) -> None:
    """Imports, methods and inner functions that nothing names, and all prose but the forward's."""
    nodes = list(ast.walk(tree))
    named = roots | {"*", "annotations"} | {n.id for n in nodes if isinstance(n, ast.Name)}
    named |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}

    def is_used(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            return statement.name in named or statement.name.startswith("__")
        return not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))

    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            used = [a for a in node.names if (a.asname or a.name.partition(".")[0]) in named]
            node.names = used or node.names
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            docstring = node.body[:1] if node.name == forward and ast.get_docstring(node) else []
            node.body = docstring + list(filter(is_used, node.body)) or [ast.Pass()]


def _joined(statements: list[str]) -> str:
    """With two empty lines around each definition."""
    spaced = (f"\n\n{text}\n\n" if re.match("def |class |@", text) else text for text in statements)
    return re.sub(r"\n{4,}", "\n\n\n", "\n".join(spaced)).strip()

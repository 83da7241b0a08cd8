"""Try an instructor's file before any student meets it, and keep its key out of the handout."""

import ast
import math
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pprint import pformat

import numpy as np

from ngat_np.diagnosis.attempts import attempt
from ngat_np.diagnosis.cases import cases_for
from ngat_np.diagnosis.known import fingerprint
from ngat_np.diagnosis.watch import TIME_LIMIT, Watch, explain
from ngat_np.errors import InputError
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.judging.judge import judge
from ngat_np.exercises.judging.statements import bound, needed, read, text_of

WRONG = "wrong_"  # how the name of a wrong solution starts


def vetted(exercise: Exercise, seed: int) -> Exercise:
    """The exercise with its wrong solutions' fingerprints, if its forward and its key are sound."""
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
    return replace(exercise, fingerprints=prints)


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
    # A key under another name would reach the students unnoticed.
    public, _ = split(exercise)
    used = needed(public, {exercise.name})
    if spare := [s.name for s in public if isinstance(s, ast.FunctionDef) and s not in used]:
        parts.append(f"students also get {', '.join(spare)}, which the forward does not use")
    return "; ".join(parts) + "."


def without_solution(exercise: Exercise) -> str:
    """The file for given/: all that is no secret, and the fingerprints."""
    public, _ = split(exercise)
    text = text_of(exercise.source, [s for s in public if "FINGERPRINTS" not in bound(s)])
    if exercise.fingerprints:
        table = pformat(exercise.fingerprints, width=100, sort_dicts=False)
        text += f"\n\n\n# Known mistakes, by the numbers that they give.\nFINGERPRINTS = {table}"
    return text + "\n"


def split(exercise: Exercise) -> tuple[list[ast.stmt], list[ast.stmt]]:
    """The statements that students may see, and those that the key needs besides."""
    body = ast.parse(exercise.source).body
    given = needed(body, {exercise.name, "HINTS", "np"})
    names = {name for s in body if s not in given for name in bound(s)}
    imported = {n for s in body if isinstance(s, ast.Import | ast.ImportFrom) for n in bound(s)}
    answers = {n for n in names - imported if n.endswith("_backward") or n.startswith(WRONG)}
    secret = [s for s in needed(body, answers) if s not in given]
    # What uses a secret, such as a test of the key, is one too.
    while users := [
        s
        for s in body
        if s not in given + secret and read(s) & set().union(*map(bound, secret)) - imported
    ]:
        secret += [s for s in needed(body, set().union(*map(read, users))) if s not in given]
        secret += users
    # An import stays if something that is handed out needs it.
    public = [s for s in body if s not in secret]
    given = needed(body, set().union(*map(read, public)))
    public = [s for s in body if s in public or s in given]
    return public, [s for s in needed(body, {exercise.function_name}) if s not in public]

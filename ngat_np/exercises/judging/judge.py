"""Judge one function: run the tests, and for a failure find the cause and the smallest example."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ngat_np.arrays import Op
from ngat_np.diagnosis.attempts import Attempt, attempt
from ngat_np.diagnosis.cases import Case, cases_for, cuts, make_case, tiny_graphs
from ngat_np.diagnosis.known import Try
from ngat_np.diagnosis.problem import each
from ngat_np.diagnosis.search import Diagnosis, broken_law
from ngat_np.diagnosis.watch import OutOfTime, Watch, explain
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.judging.example import Example
from ngat_np.exercises.judging.results import COPIED, FAILED, NOT_STARTED, NUMERIC, PASSED, Result
from ngat_np.graph import Graph

LINEAR = "A backward is linear in d_out: for a sum of two, it gives the sum of its two answers."


class Stopped(Exception):
    """The student's code ran out of time, or took its process with it. The message says where."""


def judge(exercise: Exercise, function: Op, forward: Op | None, watch: Watch, seed: int) -> Result:
    """The verdict on `function` as the backward of `forward`, reached in this process."""
    run = partial(compute, exercise, function, forward, watch)
    result = verdict(exercise, run, seed)
    if result.example:
        with suppress(Stopped):
            result.explain(*diagnose(exercise, function, forward, watch, seed))
    return result


def compute(
    exercise: Exercise, function: Op, forward: Op | None, watch: Watch, case: Case
) -> Attempt:
    """Run the student's code on one test."""
    try:
        result = attempt(exercise, case, function, forward, watch)
    except OutOfTime as error:
        raise Stopped(explain(error, watch.namespace)) from None
    result.flags = sorted(_shortcuts(exercise, watch))
    return result


def verdict(exercise: Exercise, compute: Try, seed: int) -> Result:
    """Compare what `compute` returns with the right answers. It may run in another process."""
    flags: set[str] = set()

    def run(case: Case) -> Attempt:
        result = compute(case)
        flags.update(result.flags)
        return result

    try:
        attempts = [run(case) for case in cases_for(exercise, seed)]
        failures = [a for a in attempts if not a.passed]
        if unreached := [a.unreached for a in attempts if a.unreached]:
            return Result(exercise.name, FAILED, mistakes=unreached[:1], runs=False)
        if failures and not any(a.started for a in attempts):
            silent = attempts[0].error.startswith("NotImplementedError")
            return Result(exercise.name, NOT_STARTED, "" if silent else attempts[0].error)
        last = [a for a in attempts if not a.case.corner][-1]
        defect = _additivity_defect(last, run) if exercise.forward else 0
        smallest = _shrink(exercise, failures[0], run, seed) if failures else None
    except Stopped as error:
        return Result(exercise.name, FAILED, str(error), flags=sorted(flags), runs=False)

    # Formulas round at 1e-16 and float32 at 1e-7. Dividing by a small step lands in between.
    if 2e-13 < defect < 2e-9:
        flags.add(NUMERIC)
    if smallest is None:
        return Result(exercise.name, PASSED, flags=sorted(flags))
    with np.errstate(all="ignore"):
        law = broken_law(exercise, [smallest, *attempts]) or (LINEAR if defect > 1e-3 else "")
        example = Example.of(exercise, smallest)
    runs = all(a.well_formed for a in attempts)
    return Result(exercise.name, FAILED, smallest.error, [], example, law, sorted(flags), runs)


def diagnose(
    exercise: Exercise, function: Op, forward: Op | None, watch: Watch, seed: int
) -> tuple[list[str], bool]:
    """The likely mistakes in a function that failed, and whether its numbers mean nothing."""
    cases = cases_for(exercise, seed)
    attempts = [compute(exercise, function, forward, watch, case) for case in cases]
    with np.errstate(all="ignore"):
        diagnosis = Diagnosis(exercise, function, forward, watch, attempts)
    return diagnosis.findings, diagnosis.meaningless


def _shrink(exercise: Exercise, failure: Attempt, run: Try, seed: int) -> Attempt:
    """The first tiny graph that fails too; or else cut the graph down for as long as it fails."""
    case = failure.case

    def first_failure(graphs: Iterable[Graph]) -> Attempt | None:
        # With so few numbers, a wrong solution is often right by luck: draw them a few times.
        draws = ((g, seed + k) for g in graphs for k in range(4 if g.n_nodes <= 2 else 1))
        attempts = (run(make_case(exercise, g, case.sizes, case.corner, s)) for g, s in draws)
        return next((a for a in attempts if not a.passed), None)

    size = case.graph.n_nodes, case.graph.n_links
    if tiny := first_failure(g for g in tiny_graphs(exercise) if (g.n_nodes, g.n_links) < size):
        return tiny
    while failure.case.graph.n_nodes > 4 and (cut := first_failure(cuts(failure.case.graph))):
        failure = cut
    return failure


def _additivity_defect(first: Attempt, run: Try) -> float:
    """How far f(a + b) is from f(a) + f(b), relative to its size."""
    case = first.case
    other = each(lambda x: np.cos(7 * x), case.d_out)
    total = each(lambda x: x + np.cos(7 * x), case.d_out)
    second, both = (run(replace(case, d_out=d_out)) for d_out in (other, total))
    if not all(a.well_formed for a in (first, second, both)):
        return 0
    a, b, ab = (np.concatenate([*map(np.ravel, x.answer.values())]) for x in (first, second, both))
    with np.errstate(all="ignore"):
        return float(np.abs(a + b - ab).max() / np.abs([a, b]).max())


def _shortcuts(exercise: Exercise, watch: Watch) -> set[str]:
    """What the calls of the last run give away."""
    solutions = {getattr(exercise.reference, "__name__", ""), *exercise.off_limits}
    forwards = {exercise.forward_name, getattr(exercise.forward, "__name__", "")}
    flags = set()
    for (module, name), count in watch.calls.items():
        if name in solutions and module.startswith("ngat_np."):
            flags.add(COPIED)
        if module.startswith("ngat_np.exercises.catalogue"):  # right solutions, but for a slip
            flags.add(COPIED)
        ours = module.startswith("ngat_np.") or module == watch.namespace.get("__name__")
        if module.startswith(("ngat_np.gradcheck", "ngat_np.diagnosis.cases")) or (
            ours and name in forwards and count > 2
        ):
            flags.add(NUMERIC)
    return flags

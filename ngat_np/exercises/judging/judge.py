"""Judge one function: run the tests, and for a failure find the cause and the smallest example."""

from collections.abc import Iterable
from dataclasses import replace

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
from ngat_np.exercises.judging.results import FAILED, NOT_STARTED, PASSED, Result
from ngat_np.graph import Graph

COPIED = "calls the package's own solution"
NUMERIC = "appears to use finite differences"
LINEAR = "A backward is linear in d_out: for a sum of two, it gives the sum of its two answers."


def judge(exercise: Exercise, function: Op, forward: Op | None, watch: Watch, seed: int) -> Result:
    """The verdict on `function` as the backward of `forward`."""
    flags: set[str] = set()

    def run(case: Case) -> Attempt:
        result = attempt(exercise, case, function, forward, watch)
        flags.update(_shortcuts(exercise, watch))
        return result

    try:
        attempts = [run(case) for case in cases_for(exercise, seed)]
        if unreached := [a.unreached for a in attempts if a.unreached]:
            return Result(exercise.name, FAILED, mistakes=unreached[:1], runs=False)
        if not any(a.started for a in attempts):
            silent = attempts[0].error.startswith("NotImplementedError")
            return Result(exercise.name, NOT_STARTED, "" if silent else attempts[0].error)
        last = [a for a in attempts if not a.case.corner][-1]
        defect = _additivity_defect(last, run) if forward else 0
        failures = [a for a in attempts if not a.passed]
        smallest = _shrink(exercise, failures[0], run, seed) if failures else None
    except OutOfTime as error:
        problem = explain(error, watch.namespace)
        return Result(exercise.name, FAILED, problem, flags=sorted(flags), runs=False)

    # Formulas round at 1e-16 and float32 at 1e-7. Dividing by a small step lands in between.
    if 2e-13 < defect < 2e-9:
        flags.add(NUMERIC)
    if smallest is None:
        return Result(exercise.name, PASSED, flags=sorted(flags))
    with np.errstate(all="ignore"):
        diagnosis = Diagnosis(exercise, function, forward, watch, attempts)
        law = broken_law(exercise, [smallest, *attempts]) or (LINEAR if defect > 1e-3 else "")
        example = Example.of(exercise, smallest)
    mistakes, law = diagnosis.findings, "" if diagnosis.meaningless else law
    runs = all(a.well_formed for a in attempts)
    return Result(
        exercise.name, FAILED, smallest.error, mistakes, example, law, sorted(flags), runs
    )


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
        ours = module.startswith("ngat_np.") or module == watch.namespace.get("__name__")
        if module.startswith("ngat_np.gradcheck") or (ours and name in forwards and count > 2):
            flags.add(NUMERIC)
    return flags

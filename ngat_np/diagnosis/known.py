"""The known mistakes, alone or in pairs, that give a student's numbers."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

import numpy as np

from ngat_np.diagnosis.attempts import Attempt, Probe, attempt, most_telling, same
from ngat_np.diagnosis.cases import Case, cases_for
from ngat_np.diagnosis.problem import ZERO_ROW, Fingerprint, Mistake, Problem, Values, together
from ngat_np.diagnosis.signs import factor
from ngat_np.diagnosis.watch import Watch

Try = Callable[[Case], Attempt]
Findings = dict[str, set[str]]  # each message, and the results that it explains


def single_mistakes(problem: Problem, attempts: list[Attempt]) -> Findings:
    """Each mistake that gives the student's numbers on every test."""
    # Two ways to write one mistake need not break down alike on a rare input.
    rare = [a for a in attempts if a.case.corner not in ("", ZERO_ROW) and a.answer]
    ordinary = [a for a in attempts if not a.case.corner]
    found = _singles(problem, ordinary + rare)
    return found or (_singles(problem, ordinary) if rare else {})


def _singles(problem: Problem, attempts: list[Attempt]) -> Findings:
    matched, breakdowns = {}, set()
    for mistake in problem.mistakes:
        if spoiled := _spoiled(problem, (mistake,), attempts):
            matched[mistake.message] = spoiled
            replays = (replay(problem, (mistake,), a.case) for a in attempts)
            breakdowns |= {known.case for known in replays if not known.well_formed}
    if any(not a.well_formed and a.case not in breakdowns for a in attempts):
        return {}
    # A mistake that explains more says all that a part of it would.
    return {
        m: names for m, names in matched.items() if not any(names < o for o in matched.values())
    }


def _spoiled(problem: Problem, mistakes: tuple[Mistake, ...], attempts: list[Attempt]) -> set[str]:
    """The results that these mistakes spoil, if they spoil them as the student does."""
    spoiled: set[str] = set()
    formed = [a for a in attempts if a.well_formed]
    for own in reversed(formed):
        known = replay(problem, mistakes, own.case)
        spoiled.update(known.wrong)
        if not _alike(own.answer, known.answer, known.wrong):
            return set()
    alike = (_alike(a.answer, replay(problem, mistakes, a.case).answer, spoiled) for a in formed)
    return spoiled if all(alike) else set()


def _alike(own: Values, known: Values, names: set[str] | list[str]) -> bool:
    """Where the known mistake gives NaN, `same` takes any number: that is no likeness."""
    names = [name for name in names if name in own]  # a deeper model has more results
    return same(own, known, names) and same(known, own, names)


def pair_of_mistakes(problem: Problem, attempts: list[Attempt], names: set[str]) -> Findings:
    """Two mistakes that together give the student's numbers for some of these results."""
    attempts = [
        a for a in attempts if a.case.corner != ZERO_ROW and (a.answer or not a.case.corner)
    ]
    if not (problem.mistakes and all(a.well_formed for a in attempts)):
        return {}
    own, best = most_telling(attempts), Findings()
    wrong = names & set(own.wrong)
    for pair, answer in _answers_of_pairs(problem, own.case):
        if any(_alike(own.answer, answer, [name]) for name in wrong):
            spoiled = _spoiled(problem, pair, attempts)
            needs_both = all(_spoiled(problem, (m,), attempts) != spoiled for m in pair)
            if needs_both and len(spoiled) > max(map(len, best.values()), default=0):
                best = {mistake.message: spoiled for mistake in pair}
    return best


@lru_cache(maxsize=16)
def _answers_of_pairs(problem: Problem, case: Case) -> list[tuple[tuple[Mistake, ...], Values]]:
    probe, pairs = Probe(problem, case, problem.forward), combinations(problem.mistakes, 2)
    return [(pair, probe(together(*pair))) for pair in pairs]


def scaled_mistake(problem: Problem, attempts: list[Attempt], name: str) -> Findings:
    """A known mistake in this result, and a wrong sign or factor on top of it."""
    for mistake in problem.mistakes:
        pairs = [(a, replay(problem, (mistake,), a.case)) for a in attempts if name in a.answer]
        if all(k.well_formed and np.isfinite(k.answer[name]).all() for _, k in pairs) and (
            text := factor(name, [(a.case, a.answer[name], k.answer[name]) for a, k in pairs])
        ):
            return {mistake.message: {name}, f"Besides that, y{text[1:]}": {name}}
    return {}


@lru_cache(maxsize=2048)
def replay(problem: Problem, mistakes: tuple[Mistake, ...], case: Case) -> Attempt:
    """What a solution with these mistakes does on a test."""
    function = together(*mistakes)
    return attempt(problem, case, function, problem.forward, Watch({}, math.inf))


def fingerprint(problem: Problem, run: Try) -> Fingerprint:
    """For each result that is wrong, one number from each of five fixed tests.

    An instructor's wrong solutions are kept in this form, since their code is nearly the key.
    """
    attempts = [run(case) for case in cases_for(problem, 0)[-5:]]
    spoiled = {name for a in attempts if a.answer for name in a.wrong}
    return {name: [_number(a, name) for a in attempts] for name in sorted(spoiled)}


def fingerprinted_mistakes(problem: Problem, run: Try) -> Findings:
    """The message of each wrong solution with the student's numbers, and the results it spoils."""
    own = fingerprint(problem, run) if problem.fingerprints else {}
    return {
        message: set(known)
        for message, known in problem.fingerprints.items()
        if all(name in own and _same(own[name], numbers) for name, numbers in known.items())
    }


def _number(attempt: Attempt, name: str) -> float | None:
    value = attempt.answer.get(name, np.array(np.nan))
    number = np.cos(np.arange(value.size)) @ value.ravel()
    return float(f"{number:.7g}") if np.isfinite(number) else None


def _same(a: list[float | None], b: list[float | None]) -> bool:
    return np.allclose(np.array(a, float), np.array(b, float), 1e-4, 1e-5, equal_nan=True)

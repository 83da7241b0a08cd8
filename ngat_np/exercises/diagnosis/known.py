"""The catalogue's mistakes, alone or in pairs, that give a student's numbers."""

import math
from functools import lru_cache
from itertools import combinations

import numpy as np

from ngat_np.exercises.attempts import Attempt, attempt
from ngat_np.exercises.builtin import ZERO_ROW
from ngat_np.exercises.cases import Case
from ngat_np.exercises.catalogue import CATALOGUE, Mistake, together
from ngat_np.exercises.diagnosis.probe import Probe, most_telling, same
from ngat_np.exercises.diagnosis.signs import factor
from ngat_np.exercises.exercise import Exercise, Values
from ngat_np.exercises.watch import Watch

Findings = dict[str, set[str]]  # each message, and the results that it explains


def catalogue_of(exercise: Exercise) -> list[Mistake]:
    """An added exercise has none, whatever its name."""
    return [] if exercise.source else CATALOGUE.get(exercise.name, [])


def single_mistakes(exercise: Exercise, attempts: list[Attempt]) -> Findings:
    """Each mistake that gives the student's numbers on every test."""
    # Two ways to write one mistake need not break down alike on a rare input.
    rare = [a for a in attempts if a.case.corner not in ("", ZERO_ROW) and a.answer]
    ordinary = [a for a in attempts if not a.case.corner]
    found = _singles(exercise, ordinary + rare)
    return found or (_singles(exercise, ordinary) if rare else {})


def _singles(exercise: Exercise, attempts: list[Attempt]) -> Findings:
    matched, breakdowns = {}, set()
    for mistake in catalogue_of(exercise):
        if spoiled := _spoiled(exercise, (mistake,), attempts):
            matched[mistake.message] = spoiled
            replays = (replay(exercise, (mistake,), a.case) for a in attempts)
            breakdowns |= {known.case for known in replays if not known.well_formed}
    if any(not a.well_formed and a.case not in breakdowns for a in attempts):
        return {}
    # A mistake that explains more says all that a part of it would.
    return {
        m: names for m, names in matched.items() if not any(names < o for o in matched.values())
    }


def _spoiled(
    exercise: Exercise, mistakes: tuple[Mistake, ...], attempts: list[Attempt]
) -> set[str]:
    """The results that these mistakes spoil, if they spoil them as the student does."""
    spoiled: set[str] = set()
    formed = [a for a in attempts if a.well_formed]
    for own in reversed(formed):
        known = replay(exercise, mistakes, own.case)
        spoiled.update(known.wrong)
        if not _alike(own.answer, known.answer, known.wrong):
            return set()
    alike = (_alike(a.answer, replay(exercise, mistakes, a.case).answer, spoiled) for a in formed)
    return spoiled if all(alike) else set()


def _alike(own: Values, known: Values, names: set[str] | list[str]) -> bool:
    """Where the known mistake gives NaN, `same` takes any number: that is no likeness."""
    names = [name for name in names if name in own]  # a deeper model has more results
    return same(own, known, names) and same(known, own, names)


def pair_of_mistakes(exercise: Exercise, attempts: list[Attempt], names: set[str]) -> Findings:
    """Two mistakes that together give the student's numbers for some of these results."""
    attempts = [
        a for a in attempts if a.case.corner != ZERO_ROW and (a.answer or not a.case.corner)
    ]
    if not (catalogue_of(exercise) and all(a.well_formed for a in attempts)):
        return {}
    own, best = most_telling(attempts), Findings()
    wrong = names & set(own.wrong)
    for pair, answer in _answers_of_pairs(exercise, own.case):
        if any(_alike(own.answer, answer, [name]) for name in wrong):
            spoiled = _spoiled(exercise, pair, attempts)
            needs_both = all(_spoiled(exercise, (m,), attempts) != spoiled for m in pair)
            if needs_both and len(spoiled) > max(map(len, best.values()), default=0):
                best = {mistake.message: spoiled for mistake in pair}
    return best


@lru_cache(maxsize=16)
def _answers_of_pairs(exercise: Exercise, case: Case) -> list[tuple[tuple[Mistake, ...], Values]]:
    probe, pairs = Probe(exercise, case, exercise.forward), combinations(catalogue_of(exercise), 2)
    return [(pair, probe(together(exercise.name, *pair))) for pair in pairs]


def scaled_mistake(exercise: Exercise, attempts: list[Attempt], name: str) -> Findings:
    """A known mistake in this result, and a wrong sign or factor on top of it."""
    for mistake in catalogue_of(exercise):
        pairs = [(a, replay(exercise, (mistake,), a.case)) for a in attempts if name in a.answer]
        if all(k.well_formed and np.isfinite(k.answer[name]).all() for _, k in pairs) and (
            text := factor(name, [(a.case, a.answer[name], k.answer[name]) for a, k in pairs])
        ):
            return {mistake.message: {name}, f"Besides that, y{text[1:]}": {name}}
    return {}


@lru_cache(maxsize=2048)
def replay(exercise: Exercise, mistakes: tuple[Mistake, ...], case: Case) -> Attempt:
    """What a solution with these mistakes does on a test."""
    function = together(exercise.name, *mistakes)
    return attempt(exercise, case, function, exercise.forward, Watch({}, math.inf))

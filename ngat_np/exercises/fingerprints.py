"""An instructor's wrong solutions, kept as a few numbers each. Their code is nearly the key."""

from collections.abc import Callable

import numpy as np

from ngat_np.exercises.attempts import Attempt
from ngat_np.exercises.cases import Case, cases_for
from ngat_np.exercises.exercise import Exercise, Fingerprint

Try = Callable[[Case], Attempt]


def fingerprint(exercise: Exercise, run: Try) -> Fingerprint:
    """For each result that is wrong, one number from each of five fixed tests."""
    attempts = [run(case) for case in cases_for(exercise, 0)[-5:]]
    spoiled = {name for a in attempts if a.answer for name in a.wrong}
    return {name: [_number(a, name) for a in attempts] for name in sorted(spoiled)}


def matching(exercise: Exercise, run: Try) -> dict[str, set[str]]:
    """The message of each wrong solution with the student's numbers, and the results it spoils."""
    own = fingerprint(exercise, run) if exercise.fingerprints else {}
    return {
        message: set(known)
        for message, known in exercise.fingerprints.items()
        if all(name in own and _same(own[name], numbers) for name, numbers in known.items())
    }


def _number(attempt: Attempt, name: str) -> float | None:
    value = attempt.answer.get(name, np.array(np.nan))
    number = np.cos(np.arange(value.size)) @ value.ravel()
    return float(f"{number:.7g}") if np.isfinite(number) else None


def _same(a: list[float | None], b: list[float | None]) -> bool:
    return np.allclose(np.array(a, float), np.array(b, float), 1e-4, 1e-5, equal_nan=True)

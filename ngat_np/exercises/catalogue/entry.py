"""A mistake is one slip in a solution that is otherwise right, so any two can be made together."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

from ngat_np.backend import Op

Slips = frozenset[str]


class Mistake(NamedTuple):
    name: str
    message: str
    function: Op


CATALOGUE: dict[str, list[Mistake]] = defaultdict(list)
SOLUTIONS: dict[str, Op] = {}  # each takes the slips to make, and then the exercise's arguments

REPEATS = (
    "`a[idx] += x` keeps just the last of the repeated indices, and so does `=` in a loop. "
    "np.add.at(a, idx, x) adds them all."
)


def enter(exercise: str, solution: Op, messages: dict[str, str], **steps: str) -> None:
    """List an exercise's slips. Those of its steps are made by whoever writes the steps out."""
    for step, where in steps.items():
        for name, text, _ in CATALOGUE[step]:
            if not text.startswith("In the "):
                text = f"In the {where}: {text[0].lower()}{text[1:]}"
            messages = messages | {f"{step}.{name}": text}
    SOLUTIONS[exercise] = solution
    for name, text in messages.items():
        CATALOGUE[exercise].append(Mistake(name, text, partial(solution, frozenset([name]))))


def within(slips: Slips, step: str) -> Slips:
    """The slips that are made inside a step."""
    return frozenset(s.removeprefix(f"{step}.") for s in slips if s.startswith(f"{step}."))


def together(exercise: str, *mistakes: Mistake) -> Op:
    """The solution that makes all of these mistakes."""
    return partial(SOLUTIONS[exercise], frozenset(mistake.name for mistake in mistakes))

"""The table of known mistakes, and how an exercise's slips are entered in it."""

from ngat_np.arrays import Op
from ngat_np.diagnosis.problem import Mistake

Slips = frozenset[str]
CATALOGUE: dict[str, tuple[Mistake, ...]] = {}


def enter(exercise: str, solution: Op, messages: dict[str, str], **steps: str) -> None:
    """List an exercise's slips. Those of its steps are made by whoever writes the steps out."""
    for step, where in steps.items():
        for name, text, _ in CATALOGUE[step]:
            if not text.startswith("In the "):
                text = f"In the {where}: {text[0].lower()}{text[1:]}"
            messages = messages | {f"{step}.{name}": text}
    CATALOGUE[exercise] = tuple(Mistake(name, text, solution) for name, text in messages.items())


def within(slips: Slips, step: str) -> Slips:
    """The slips that are made inside a step."""
    return frozenset(s.removeprefix(f"{step}.") for s in slips if s.startswith(f"{step}."))

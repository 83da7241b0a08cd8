"""From wrong numbers to the likely mistake. Nothing is said that the numbers do not show."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ngat_np.arrays import Op
from ngat_np.diagnosis import known, signs
from ngat_np.diagnosis.attempts import Attempt, attempt
from ngat_np.diagnosis.cases import Case
from ngat_np.diagnosis.known import Findings
from ngat_np.diagnosis.paths import wrong_paths
from ngat_np.diagnosis.problem import Problem, each
from ngat_np.diagnosis.repair import EditableCopy
from ngat_np.diagnosis.source import borrowed_globals
from ngat_np.diagnosis.watch import OutOfTime, Watch

UNSTEADY = (
    "You give a different answer each time for the same input. Do you draw new random numbers, "
    "start from np.empty, or keep a sum from one call to the next?"
)


class Diagnosis:
    """The findings on a function that failed. The sharpest way to explain a result comes first."""

    def __init__(
        self, problem: Problem, function: Op, forward: Op | None, watch: Watch,
        attempts: list[Attempt],
    ) -> None:  # fmt: skip
        self.problem, self.function, self.forward, self.watch = problem, function, forward, watch
        self.attempts, self.found = attempts, Findings()
        self.meaningless = False  # the numbers say nothing of the derivation
        with suppress(OutOfTime):  # what has been found by then still holds
            self._search()
        self.findings = list(self.found)
        if changed := sorted({name for a in attempts for name in a.changed}):
            self.findings.append(
                f"You change {', '.join(changed)} in place, but the caller still needs the old "
                "numbers. Work on a copy."
            )

    @property
    def ordinary(self) -> list[Attempt]:
        """The attempts that are no rare input."""
        return [a for a in self.attempts if not a.case.corner]

    @property
    def open(self) -> list[str]:
        """The results that are wrong on an ordinary test, and not explained yet."""
        explained = set().union(*self.found.values())
        attempts = [a for a in self.ordinary if a.answer or not explained]
        return list({name: 0 for a in attempts for name in a.wrong if name not in explained})

    def _run(self, case: Case) -> Attempt:
        return attempt(self.problem, case, self.function, self.forward, self.watch)

    def _search(self) -> None:
        problem = self.problem
        self.found |= known.single_mistakes(problem, self.attempts)
        self.found |= known.fingerprinted_mistakes(problem, self._run)
        if not self.found and any(a.wrong for a in self.attempts):
            if text := borrowed_globals(problem, self.watch) or self._unsteady():
                self.found[text], self.meaningless = set(), True
                return
            self.found |= {text: set() for text in signs.corners(self.attempts)}
        if self.open and signs.swapped(self.ordinary):
            order = ", ".join(problem.returns)
            self.found[f"Your results are in the wrong order. Return {order}."] = set(self.open)
        for step in self._steps():
            self.found |= step
            if not self.open:
                return
        if not self.found and problem.on_graph and (text := signs.only_regular(self.ordinary)):
            self.found[text] = set()

    def _steps(self) -> Iterator[Findings]:
        """Each way to explain the open results. A step is worked out only when its turn comes."""
        yield {}
        problem = self.problem
        yield from self._sharp()
        # A student's code can be anything. If it cannot be rewritten, the other ways remain.
        editable = None
        with suppress(Exception):
            editable = EditableCopy(problem, self.function, self.forward, self.watch)
            yield from self._repairs(editable)
        yield known.pair_of_mistakes(problem, self.attempts, set(self.open))
        if all(a.well_formed for a in self.ordinary):
            with suppress(Exception):
                yield wrong_paths(problem, self.ordinary, self.open)
            for name in self.open:
                yield known.scaled_mistake(problem, self.ordinary, name)
            yield self._ignores_d_out()
        with suppress(Exception):
            yield editable.double_repairs(self.attempts, self.open) if editable else {}
        for name in self.open:
            if text := signs.weak_sign(problem, name, signs.trials_of(name, self.ordinary)):
                yield {text: {name}}

    def _repairs(self, editable: EditableCopy) -> Iterator[Findings]:
        if lost := editable.mend_repeats(self.attempts):
            # That is a mistake in any case, so the rest is looked for in the mended function.
            before, self.function = set(self.open), editable.function()
            self.attempts = [self._run(a.case) for a in self.attempts]
            yield {lost: before - set(self.open)}
            yield known.single_mistakes(self.problem, self.attempts)
            yield from self._sharp()
        yield editable.repairs(self.attempts, self.open)
        yield editable.same_slip_twice(self.attempts, self.open)

    def _sharp(self) -> Iterator[Findings]:
        for name in self.open:
            if text := signs.sharp_sign(name, signs.trials_of(name, self.ordinary)):
                yield {text: {name}}

    def _unsteady(self) -> str:
        again = (self._run(a.case).answer for a in self.ordinary[-3:])
        for first, second in zip(self.ordinary[-3:], again):
            for name, value in first.answer.items():
                other = second.get(name, value)
                if value.shape != other.shape or not np.allclose(value, other, equal_nan=True):
                    return UNSTEADY
        return ""

    def _ignores_d_out(self) -> Findings:
        if not self.problem.forward:
            return {}
        last = self.ordinary[-1]
        other = self._run(replace(last.case, d_out=each(np.cos, last.case.d_out))).answer
        deaf = [
            name
            for name in self.open
            if np.any(last.answer.get(name))
            and np.array_equal(last.answer[name], other.get(name, []))
        ]
        text = (
            f"Your {', '.join(deaf)} does not depend on {self.problem.parameters[-2]}. The chain "
            "rule multiplies the op's own derivative by the gradient that comes in."
        )
        return {text: set(deaf)} if deaf else {}


def broken_law(problem: Problem, attempts: list[Attempt]) -> str:
    """The first law that one of these attempts breaks, with the numbers; or nothing."""
    for a in filter(lambda a: a.well_formed and a.wrong, attempts):
        for law in problem.laws:
            got, want = map(np.ravel, np.broadcast_arrays(*law.sides(a.case, a.answer)))
            gaps = np.abs(got - want)
            if np.isfinite(gaps).all() and gaps.max(initial=0) > 1e-3 * (1 + abs(want).sum()):
                where = "In the example" if a is attempts[0] else "On another test"
                worst = gaps.argmax()
                return f"{law.text} {where} you get {got[worst]:.4g}, not {want[worst]:.4g}."
    return ""

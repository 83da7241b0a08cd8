"""Run hundreds of candidate solutions on one test, quickly."""

import io
from collections.abc import Iterable
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy

from ngat_np.backend import Op
from ngat_np.exercises.attempts import Attempt, arrays_in, by_name
from ngat_np.exercises.cases import Case, agree
from ngat_np.exercises.exercise import Exercise, Values


class Probe:
    """The forward runs once. Whatever a candidate writes into its arguments is put back."""

    def __init__(self, exercise: Exercise, case: Case, forward: Op | None) -> None:
        self.exercise, self.case = exercise, case
        args, d_out = deepcopy((case.args, case.d_out))
        self.given = exercise.given(args, d_out, exercise.run_forward(forward, args)[1])
        self._kept = [(x, x.copy()) for _, x in arrays_in("", self.given) if x.flags.writeable]

    def __call__(self, function: Op) -> Values:
        """The function's answer, which is empty if it has none."""
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                return by_name(self.exercise, self.case, function(*self.given))
        except (Exception, SystemExit):
            return {}
        finally:
            for array, old in self._kept:
                array[...] = old


def same(a: Values, b: Values, names: Iterable[str]) -> bool:
    """Whether two answers have these results, and agree on them."""
    return all(name in a and name in b and agree(a[name], b[name]) for name in names)


def most_telling(attempts: list[Attempt]) -> Attempt:
    """The last of the attempts with the most wrong results; ordinary tests come first."""
    return max(reversed(attempts), key=lambda a: (len(a.wrong), not a.case.corner))

"""Find the small change to a user's method after which its pair agrees with finite differences.

The changes are those that the exercises try. Each is put into the running function and taken out
again, and one that works is then proved on every call that was recorded.
"""

import ast
import io
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout, suppress
from itertools import zip_longest
from types import FrameType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from ngat_np.diagnosis.attempts import arrays_in
from ngat_np.diagnosis.edits import edits, factor_slots, nameable
from ngat_np.diagnosis.models.calls import Call
from ngat_np.diagnosis.models.intermediates import ASSIGNMENTS, Intermediates, suspects
from ngat_np.diagnosis.rewrites import Edit, Slot
from ngat_np.diagnosis.source import running, tree_of
from ngat_np.diagnosis.watch import PATIENCE, OutOfTime, Watch, profiled
from ngat_np.models.contract import users_functions

EFFORT = 5.0  # seconds of processor time, of which a search is given a share
RIVALS = 2.5  # of those, for other lines that would mend it too, once one has
ADDS = ("lacks", "is off by a", "is twice", "has not been")  # how the faults of such changes begin


class Mend(NamedTuple):
    function: Any
    edit: Edit
    message: str
    adds: bool  # it puts in something new, which an earlier or later line might do as well
    whole: bool  # it mends the whole model, and not only this pair


class Search:
    """`calls` are those of one backward, the first of them wrong. `wholes` are the model's own."""

    def __init__(self, calls: list[Call], wholes: list[Call], share: float) -> None:
        self.calls, self.end = calls, time.process_time() + share * EFFORT
        self.wholes, calls = wholes, calls + wholes
        given = [x for call in calls for _, x in arrays_in("", (call.given, call.model.params))]
        self.kept = [(x, x.copy()) for x in {id(x): x for x in given}.values() if x.flags.writeable]
        self.known = self._variables()
        self.trees: dict[Any, ast.FunctionDef] = {
            f: tree for f in self.known if (tree := tree_of(f))
        }
        self.loops = any(isinstance(x, ast.While) for t in self.trees.values() for x in ast.walk(t))
        # An input whose gradient the method never returns, such as a constant, is not asked for.
        self.allowed = {call: self._unanswered(call) for call in calls}
        first = calls[0]
        named: dict[str, Any] = {
            f.__name__: f for f in reversed(users_functions(type(first.model)))
        }
        self.backward: Any = named.get(first.backward)
        self.values = Intermediates(first, named[first.forward]) if first.forward in named else None
        self.right = self._right_lines()
        tree = self.trees.get(self.backward)
        self.suspects = suspects(tree, self.right) if tree else []

    def mends(self) -> list[Mend]:
        """One for each line in which a change would do, the likeliest first."""
        found: dict[tuple[Any, int], Mend] = {}
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            for function, edit in self._candidates():
                if time.process_time() > self.end:
                    break
                place = function, edit.line
                if place in found and found[place].whole:
                    continue
                if self._is_mended(function, edit, self.calls):
                    whole = self._is_mended(function, edit, self.wholes)
                    if whole or place not in found:
                        adds = edit.fault.startswith(ADDS)
                        found[place] = Mend(function, edit, edit.message(function), adds, whole)
                    if whole:
                        self.end = min(self.end, time.process_time() + RIVALS)
            mends = [mend for mend in found.values() if mend.whole] or list(found.values())
            return self._ranked(mends) if len(mends) > 1 else mends

    def _ranked(self, mends: list[Mend]) -> list[Mend]:
        """A line that already gives a true gradient goes last. The rest go by how many they add."""

        def rank(mend: Mend) -> tuple[bool, int]:
            with mend.edit.applied(), running(mend.function, self.trees[mend.function]):
                after = self._right_lines()
            line = mend.edit.changes[0][0].statement.lineno
            return mend.function is self.backward and line in self.right, -len(after)

        return sorted(mends, key=rank)

    def _right_lines(self) -> set[int]:
        """Those of the backward that give the true gradient of some value in the forward."""
        if self.values is None or self.backward not in self.trees:
            return set()
        with redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
            lines = self.values.right_lines(self.backward, self.trees[self.backward])
        self._restore()
        return lines

    def _candidates(self) -> Iterator[tuple[FunctionType, Edit]]:
        """First in the lines that may be wrong, and then in those that seem right.

        The functions take turns, so that a long one cannot use up all the time.
        """
        for cleared in (False, True):
            lists = [self._edits(function, cleared) for function in self.trees]
            for turn in zip_longest(*lists):
                yield from ((f, edit) for f, edit in zip(self.trees, turn) if edit)

    def _edits(self, function: FunctionType, cleared: bool) -> Iterator[Edit]:
        def wanted(slot: Slot) -> bool:
            simple = isinstance(slot.statement, ASSIGNMENTS)
            seems_right = (
                function is self.backward and simple and slot.statement not in self.suspects
            )
            return seems_right == cleared

        tree = self.trees[function]
        factors = self._factors(function, filter(wanted, factor_slots(tree)))
        return (
            one for one in edits(tree, self.known[function], factors) if wanted(one.changes[0][0])
        )

    def _factors(self, function: FunctionType, places: Iterable[Slot]) -> Iterator[Edit]:
        """Any constant factor in any place. Each place costs a few tries, by the secant method."""
        call = self.calls[0]
        for slot in places:
            points = [1.0, 0.9]
            gaps = [call.gap(call.returned), self._gap(function, slot, 0.9)]
            while len(points) < 8 and np.isfinite(gaps[-1]) and abs(gaps[-1] - gaps[-2]) > 1e-11:
                step = gaps[-1] * (points[-1] - points[-2]) / (gaps[-1] - gaps[-2])
                points.append(points[-1] - step)
                gaps.append(self._gap(function, slot, points[-1]))
            if abs(gaps[-1]) < 1e-7 and abs(points[-1]) > 1e-5:
                yield _times(slot, points[-1])

    def _gap(self, function: FunctionType, slot: Slot, factor: float) -> float:
        return self.calls[0].gap(self._tried(function, _times(slot, factor), self.calls[0]))

    def _is_mended(self, function: FunctionType, edit: Edit, calls: list[Call]) -> bool:
        for call in calls:
            returned = self._tried(function, edit, call)
            if returned is None or call.wrong(returned):
                return False
            if not set(call.missing(returned)) <= self.allowed[call]:
                return False
        return True

    def _unanswered(self, call: Call) -> set[Any]:
        """The inputs that have no result of their shape, or of their name, as the method stands."""
        if call.d_out is None:
            return set(call.inputs)
        if call.returned is None or call.backward == "backward":
            return set()
        results = call.gradients(call.returned)
        names = {path[-1] for path in results if path and isinstance(path[-1], str)}
        shapes = {x.shape for path, x in results.items() if not (path and path[-1] in names)}
        return {k for k, x in call.inputs.items() if k[-1] not in names and x.shape not in shapes}

    def _tried(self, function: FunctionType, edit: Edit, call: Call) -> Any:
        """What the backward returns with this change, or None if it then fails."""
        try:
            with edit.applied(), running(function, self.trees[function]):
                if self.loops:
                    return Watch(function.__globals__, PATIENCE).run(call.replay)
                with redirect_stdout(io.StringIO()):
                    return call.replay()
        except (Exception, OutOfTime):
            return None
        finally:
            self._restore()

    def _restore(self) -> None:
        """Put back whatever a changed backward has written into its cache."""
        for array, old in self.kept:
            array[...] = old

    def _variables(self) -> dict[FunctionType, dict[str, Any]]:
        """The user's functions that the wrong call runs, with the values that each could name."""
        functions = {f.__code__: f for f in users_functions(type(self.calls[0].model))}
        seen: dict[FunctionType, dict[str, Any]] = {}

        def note(frame: FrameType, event: str, _: Any) -> None:
            if event == "return" and frame.f_code in functions:
                seen[functions[frame.f_code]] = dict(frame.f_locals)

        # An error may be the mistake, and the variables up to it have been noted.
        with profiled(note), suppress(Exception), redirect_stdout(io.StringIO()):
            self.calls[0].replay()
        # The method itself returned last, and comes first.
        return {f: nameable(values, f.__globals__) for f, values in reversed(seen.items())}


def _times(slot: Slot, factor: float) -> Edit:
    fault = f"is off by a constant factor: it should be multiplied by {factor:.4g}"
    return Edit([(slot, f"({ast.unparse(slot.node)}) * {factor!r}")], fault)

"""Find the slip in a student's code: the one small change after which it gives right numbers.

This needs no catalogue. The changes are made to a copy, and each is proved on every test.
"""

import ast
import time
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice, takewhile, zip_longest
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from ngat_np.arrays import Array, Op
from ngat_np.diagnosis.attempts import Attempt, Probe, attempt, most_telling, same
from ngat_np.diagnosis.edits import edits, nameable
from ngat_np.diagnosis.known import Findings, replay, single_mistakes
from ngat_np.diagnosis.problem import Problem, Values
from ngat_np.diagnosis.rewrites import DROP, REPEATS, Edit, added_at, slots
from ngat_np.diagnosis.signs import sharp_sign, trials_of
from ngat_np.diagnosis.source import rebuilt, surroundings, tree_of
from ngat_np.diagnosis.watch import PATIENCE, OutOfTime, Watch, line_in, profiled

MOST_EDITS, MOST_PAIRS = 2500, 600
EFFORT = 3.0  # seconds of processor time for single changes; pairs get one more


class EditableCopy:
    """A copy of a student's function and of the helpers that it calls, open to changes."""

    def __init__(self, problem: Problem, function: Op, forward: Op | None, watch: Watch) -> None:
        self.problem, self.forward, self.watch = problem, forward, watch
        self.main: Any = function
        self.tried: list[tuple[Any, Edit, Values]] = []  # the changes that gave numbers
        self.end = time.process_time() + EFFORT
        names = (code.co_name for code in watch.ran if code.co_name != problem.forward_name)
        helpers = [watch.namespace.get(name) for name in names]
        self.trees: dict[Any, ast.FunctionDef] = {
            f: tree for f in [function, *helpers] if (tree := tree_of(f))
        }
        if function not in self.trees or self.main.__globals__ is not watch.namespace:
            self.trees = {}
        self.namespace = surroundings(function) | {"_np": np} if self.trees else {}
        self.built = {old: self._build(old) for old in self.trees}
        self.loops = any(isinstance(x, ast.While) for t in self.trees.values() for x in ast.walk(t))

    def _build(self, old: Any) -> FunctionType:
        with warnings.catch_warnings(action="ignore"):
            new = rebuilt(self.trees[old], old, self.namespace)
        name = old.__name__
        if self.watch.namespace.get(name) is old:
            self.namespace[name] = new
        return new

    def function(self, *changed: Any) -> Op:
        """The student's function as the trees now describe it."""
        for old in changed:
            self.built[old] = self._build(old)
        main = self.built[self.main]
        return partial(self._impatiently, main) if self.loops else main

    def _impatiently(self, function: Op, *args: Any) -> Any:
        try:
            return Watch(self.namespace, PATIENCE).run(function, *args)
        except OutOfTime:
            return None

    def mend_repeats(self, attempts: list[Attempt]) -> str:
        """Make each `a[idx] += x` count repeated indices. The finding, if that changes anything."""
        own, lines = most_telling(attempts), []
        if not (self.trees and own.answer):
            return ""
        probe = Probe(self.problem, own.case, self.forward)
        for old, tree in self.trees.items():
            for slot in list(slots(tree)):
                if new := added_at(slot):
                    before, edit = probe(self.function()), Edit([(slot, new)], "")
                    after = self._answer(probe, old, edit)
                    if after and not same(after, before, before):
                        lines.append(line_in(old.__code__.co_filename, slot.statement.lineno))
                        edit.apply()
                    self.function(old)
        where = " and ".join(lines)
        return f"You lose terms wherever an index repeats, in {where}: {REPEATS}" if lines else ""

    def repairs(self, attempts: list[Attempt], names: list[str]) -> Findings:
        """The change that mends all these results; or else, for each, one that mends it."""
        own, found = most_telling(attempts), Findings()
        if not (probe := self._probe(own)):
            return {}
        for old, edit in islice(self._edits(probe), MOST_EDITS):
            answer = self._answer(probe, old, edit)
            if answer and (edit.keeps_all or not same(answer, own.answer, answer)):
                self.tried.append((old, edit, answer))
            right = {n for n in names if n in own.wrong and same(answer, own.case.expected, [n])}
            if right and not any(right <= others for others in found.values()):
                with edit.applied():
                    mended = self._mended(attempts, names, old)
                if mended and not any(mended <= others for others in found.values()):
                    found = {text: s for text, s in found.items() if not s <= mended}
                    found[edit.message(old)] = mended
                if len(mended) == len(names):
                    break
        return found

    def same_slip_twice(self, attempts: list[Attempt], names: list[str]) -> Findings:
        """Two changes of one kind that mend all these results. The rarest kinds come first."""
        kinds: dict[tuple[Any, ...], list[Edit]] = {}
        for old, edit, _ in self.tried:
            node = edit.changes[0][0].node
            for kind in (type(getattr(node, "op", None)), ast.dump(node)):
                kinds.setdefault((old, edit.fault, kind), []).append(edit)
        groups = [(kind[0], group) for kind, group in kinds.items() if len(group) <= 10]
        return self._pair(sorted(groups, key=lambda item: len(item[1])), attempts, names)

    def _pair(
        self, groups: list[tuple[Any, list[Edit]]], attempts: list[Attempt], names: list[str]
    ) -> Findings:
        own = most_telling(attempts)
        if not (probe := self._probe(own)):
            return {}
        wrong = [name for name in names if name in own.wrong]
        pairs = ((old, *pair) for old, group in groups for pair in combinations(group, 2))
        for old, first, second in islice(pairs, MOST_PAIRS):
            both = Edit(first.changes + second.changes, "")
            if first.changes[0][0] == second.changes[0][0] or not self._in_time(spare=1):
                continue
            if same(self._answer(probe, old, both), own.case.expected, wrong):
                with both.applied():
                    mended = self._mended(attempts, names, old)
                if mended == set(names):
                    return {self._plainest(edit).message(old): mended for edit in (first, second)}
        return {}

    def _plainest(self, edit: Edit) -> Edit:
        """The first change to the same statement that gives the same numbers as this one."""
        statement = edit.changes[0][0].statement
        near = [
            (e, answer) for _, e, answer in self.tried if e.changes[0][0].statement is statement
        ]
        own = next(answer for other, answer in near if other is edit)
        return edit if edit.keeps_all else next((e for e, x in near if same(x, own, own)), edit)

    def double_repairs(self, attempts: list[Attempt], names: list[str]) -> Findings:
        """Two changes that drop nothing, or one that leaves a known mistake or a factor."""
        groups = [(f, [e for o, e, _ in self.tried if o is f and e.keeps_all]) for f in self.trees]
        if found := self._pair(groups, attempts, names):
            return found
        own = most_telling(attempts)
        wrong = [name for name in names if name in own.wrong]
        drops = [answer for _, edit, answer in self.tried if edit.fault.startswith(DROP)]
        known = [replay(self.problem, (m,), own.case).answer for m in self.problem.mistakes]
        for old, edit, answer in self.tried:
            if not edit.keeps_all or same(answer, own.answer, wrong):
                continue
            if any(same(answer, other, answer) for other in drops):
                continue  # it only switches a step off, which any mistake could hide behind
            scaled = all(_parallel(answer[name], own.case.expected[name]) for name in wrong)
            if scaled or any(same(k, answer, wrong) for k in known):
                with edit.applied():
                    after = self._attempts(attempts, old)
                signs = {sharp_sign(name, trials_of(name, after)): {name} for name in names}
                rest = single_mistakes(self.problem, after) or {k: signs[k] for k in signs if k}
                if set(names) <= set().union(*rest.values()):
                    return {edit.message(old): set(names)} | rest
        return {}

    def _probe(self, own: Attempt) -> Probe | None:
        """None if there is no source to change, or the student's forward is at fault."""
        if not self.trees or not own.called:
            return None
        return Probe(self.problem, own.case, self.forward)

    def _in_time(self, spare: float = 0) -> bool:
        return self.watch.clock() < self.watch.deadline and time.process_time() < self.end + spare

    def _edits(self, probe: Probe) -> Iterator[tuple[Any, Edit]]:
        """The functions take turns, so that a long one cannot use up all the tries."""
        known = self._variables(probe)
        lists = (edits(tree, known.get(tree.name, {})) for tree in self.trees.values())
        for turn in takewhile(lambda _: self._in_time(), zip_longest(*lists)):
            yield from ((old, edit) for old, edit in zip(self.trees, turn) if edit)

    def _answer(self, probe: Probe, old: Any, edit: Edit) -> Values:
        kept = self.built[old], self.namespace.get(old.__name__)
        try:
            with edit.applied():
                function = self.function(old)
            with warnings.catch_warnings(action="ignore"):
                return probe(function)
        except (SyntaxError, ValueError, TypeError):  # the changed tree is no Python
            return {}
        finally:
            self.built[old], self.namespace[old.__name__] = kept

    def _attempts(self, attempts: list[Attempt], old: Any) -> list[Attempt]:
        kept, function = (self.built[old], self.namespace.get(old.__name__)), self.function(old)
        new = [attempt(self.problem, a.case, function, self.forward, self.watch) for a in attempts]
        self.built[old], self.namespace[old.__name__] = kept
        return new

    def _mended(self, attempts: list[Attempt], names: list[str], old: Any) -> set[str]:
        """Which results are right on all ordinary tests now; none if another has been spoiled."""
        ordinary = [a for a in attempts if not a.case.corner]
        before = {name for a in ordinary for name in a.wrong}
        after = {name for a in self._attempts(ordinary, old) for name in a.wrong}
        # Any change that only ends a crash would seem to mend the results that were right.
        whole = all(a.answer for a in ordinary) or not after
        return set(names) - after if after <= before and whole else set()

    def _variables(self, probe: Probe) -> dict[str, dict[str, Any]]:
        """For each function, its variables when it returned, and the fields of its caches."""
        seen: dict[str, dict[str, Any]] = {}

        def note(frame: FrameType, event: str, _: Any) -> None:
            if event == "return" and frame.f_globals is self.namespace:
                seen[frame.f_code.co_name] = dict(frame.f_locals)

        with profiled(note):
            probe(self.function(*self.trees))
        return {name: nameable(values, self.namespace) for name, values in seen.items()}


def _parallel(a: Array, b: Array) -> bool:
    if a.shape != b.shape or not a.any():
        return False
    return bool(np.isclose(np.sum(a * b) ** 2, np.sum(a * a) * np.sum(b * b), 1e-7, 0))

"""Try a function on one test, and note all that happens."""

import io
from collections.abc import Iterable, Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ngat_np.arrays import Array, Op
from ngat_np.diagnosis.cases import Case, agree
from ngat_np.diagnosis.problem import Problem, Values
from ngat_np.diagnosis.source import answer_below_raise
from ngat_np.diagnosis.watch import OutOfTime, Watch, explain
from ngat_np.graph import Graph
from ngat_np.models.base import Model


@dataclass
class Attempt:
    """The answer to one test, or the reason that there is none."""

    case: Case
    answer: Values = field(default_factory=dict)
    error: str = ""
    called: bool = False  # the forward did its part
    started: bool = True
    unreached: str = ""  # the finding, if an answer stands below `raise NotImplementedError`
    changed: list[str] = field(default_factory=list)  # inputs that were written into
    printed: str = ""

    def right(self, name: str) -> bool:
        """Whether this one result is right."""
        return name in self.answer and agree(self.answer[name], self.case.expected[name])

    @property
    def wrong(self) -> list[str]:
        """The names of the results that are wrong or missing."""
        return [name for name in self.case.expected if not self.right(name)]

    @property
    def passed(self) -> bool:
        """Whether all is right and the inputs were left alone."""
        return not (self.wrong or self.changed)

    @property
    def well_formed(self) -> bool:
        """Whether there is an answer, in the right shapes."""
        shapes = {name: value.shape for name, value in self.answer.items()}
        return shapes == {name: value.shape for name, value in self.case.expected.items()}


class _Unusable(Exception):
    """What came back is no answer."""


def attempt(
    problem: Problem, case: Case, function: Op, forward: Op | None, watch: Watch
) -> Attempt:
    """Run `forward`, which may keep a cache of its own design, and then `function`, on copies."""
    result = Attempt(case)
    args, d_out = deepcopy((case.args, case.d_out))
    try:
        out, cache = watch.run(problem.run_forward, forward, args)
        if forward and not agree(out, case.out):
            raise _Unusable(
                f"{problem.forward_name} no longer gives the output that it gave. You may add to "
                "its cache, but not change what it computes."
            )
        given = problem.given(args, d_out, cache)
        arrays = [pair for item in zip(problem.parameters, given) for pair in arrays_in(*item)]
        before = [array.copy() for _, array in arrays]
        result.called = True
        returned = watch.run(function, *given)
        result.changed = [
            name for (name, now), old in zip(arrays, before) if now.tobytes() != old.tobytes()
        ]
        parts = returned if isinstance(returned, tuple) else [returned]
        if all(part is None or part is ... for part in parts):
            result.started, result.error = False, f"{problem.function_name} returns nothing."
        else:
            result.answer = by_name(problem, case, returned)
    except _Unusable as error:
        result.error = str(error)
    except (KeyboardInterrupt, OutOfTime):
        raise
    except BaseException as error:
        result.started = not isinstance(error, NotImplementedError)
        result.unreached = answer_below_raise(error, watch.namespace)
        result.error = explain(error, watch.namespace)
    result.printed = watch.printed
    return result


def by_name(problem: Problem, case: Case, returned: Any) -> Values:
    """What a function returned, as an array for each of the problem's results."""
    names = list(case.expected)
    if not problem.returns:
        if not isinstance(returned, Mapping):
            raise _Unusable(f"Return a dict of gradients, not a {type(returned).__name__}.")
        if missing := [name for name in names if name not in returned]:
            raise _Unusable(f"Your dict has no gradient for {', '.join(missing)}.")
        parts = [returned[name] for name in names]
    else:
        several = isinstance(returned, tuple) or (isinstance(returned, list) and len(names) > 1)
        parts = list(returned) if several else [returned]
        if len(names) < len(parts) <= len(problem.inputs):  # None for a graph or an index
            gradients = [part for part in parts if part is not None]
            parts = gradients if len(gradients) == len(names) else parts
        if len(parts) != len(names):
            raise _Unusable(f"Return {', '.join(names)}: {len(names)} in all, not {len(parts)}.")
    for name, part in zip(names, parts):
        if np.asarray(part).dtype.kind not in "biuf":
            raise _Unusable(f"{name} must be an array of numbers, not {type(part).__name__}.")
    answer = {name: np.array(part, float) for name, part in zip(names, parts)}
    for name, value in answer.items():
        one_number = problem.returns.get(name, "N").strip(", ") in ("", "1")
        if value.size == case.expected[name].size == 1 and (one_number or not value.ndim):
            answer[name] = value.reshape(case.expected[name].shape)
    return answer


def arrays_in(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    """Every array inside a value, with the expression that reaches it."""
    if isinstance(value, np.ndarray):
        yield name, value
    elif isinstance(value, Graph):
        for key in ("indptr", "sources", "targets"):
            yield f"{name}.{key}", getattr(value, key)
    elif isinstance(value, Model):
        yield from arrays_in(f"{name}.params", value.params)
    elif hasattr(value, "_asdict"):
        for key, part in value._asdict().items():
            yield from arrays_in(f"{name}.{key}", part)
    elif isinstance(value, tuple | list):
        yield from arrays_in(name, dict(enumerate(value)))
    elif isinstance(value, dict):
        for key, part in value.items():
            yield from arrays_in(f"{name}[{key!r}]", part)


class Probe:
    """The forward runs once. Whatever a candidate writes into its arguments is put back."""

    def __init__(self, problem: Problem, case: Case, forward: Op | None) -> None:
        self.problem, self.case = problem, case
        args, d_out = deepcopy((case.args, case.d_out))
        self.given = problem.given(args, d_out, problem.run_forward(forward, args)[1])
        self._kept = [(x, x.copy()) for _, x in arrays_in("", self.given) if x.flags.writeable]

    def __call__(self, function: Op) -> Values:
        """The function's answer, which is empty if it has none."""
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                return by_name(self.problem, self.case, function(*self.given))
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

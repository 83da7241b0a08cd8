"""Try a function on one test, and note all that happens."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Op
from ngat_np.exercises.cases import Case, agree
from ngat_np.exercises.exercise import Exercise, Values
from ngat_np.exercises.source import answer_below_raise
from ngat_np.exercises.watch import OutOfTime, Watch, explain
from ngat_np.graph import Graph
from ngat_np.models.base import Model


@dataclass
class Attempt:
    """The answer to one test, or the reason that there is none."""

    case: Case
    answer: Values = field(default_factory=dict)
    problem: str = ""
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
    exercise: Exercise, case: Case, function: Op, forward: Op | None, watch: Watch
) -> Attempt:
    """Run `forward`, which may keep a cache of its own design, and then `function`, on copies."""
    result = Attempt(case)
    args, d_out = deepcopy((case.args, case.d_out))
    try:
        out, cache = watch.run(exercise.run_forward, forward, args)
        if forward and not agree(out, case.out):
            raise _Unusable(
                f"{exercise.forward_name} no longer gives the output that it gave. You may add to "
                "its cache, but not change what it computes."
            )
        given = exercise.given(args, d_out, cache)
        arrays = [pair for item in zip(exercise.parameters, given) for pair in arrays_in(*item)]
        before = [array.copy() for _, array in arrays]
        result.called = True
        returned = watch.run(function, *given)
        result.changed = [
            name for (name, now), old in zip(arrays, before) if now.tobytes() != old.tobytes()
        ]
        parts = returned if isinstance(returned, tuple) else [returned]
        if all(part is None or part is ... for part in parts):
            result.started, result.problem = False, f"{exercise.function_name} returns nothing."
        else:
            result.answer = by_name(exercise, case, returned)
    except _Unusable as error:
        result.problem = str(error)
    except (KeyboardInterrupt, OutOfTime):
        raise
    except BaseException as error:
        result.started = not isinstance(error, NotImplementedError)
        result.unreached = answer_below_raise(error, watch.namespace)
        result.problem = explain(error, watch.namespace)
    result.printed = watch.printed
    return result


def by_name(exercise: Exercise, case: Case, returned: Any) -> Values:
    """What a function returned, as an array for each of the exercise's results."""
    names = list(case.expected)
    if not exercise.returns:
        if not isinstance(returned, Mapping):
            raise _Unusable(f"Return a dict of gradients, not a {type(returned).__name__}.")
        if missing := [name for name in names if name not in returned]:
            raise _Unusable(f"Your dict has no gradient for {', '.join(missing)}.")
        parts = [returned[name] for name in names]
    else:
        several = isinstance(returned, tuple) or (isinstance(returned, list) and len(names) > 1)
        parts = list(returned) if several else [returned]
        if len(names) < len(parts) <= len(exercise.inputs):  # None for a graph or an index
            gradients = [part for part in parts if part is not None]
            parts = gradients if len(gradients) == len(names) else parts
        if len(parts) != len(names):
            raise _Unusable(f"Return {', '.join(names)}: {len(names)} in all, not {len(parts)}.")
    for name, part in zip(names, parts):
        if np.asarray(part).dtype.kind not in "biuf":
            raise _Unusable(f"{name} must be an array of numbers, not {type(part).__name__}.")
    answer = {name: np.array(part, float) for name, part in zip(names, parts)}
    for name, value in answer.items():
        one_number = exercise.returns.get(name, "N").strip(", ") in ("", "1")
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

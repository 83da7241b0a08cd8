"""Record each call of a pair of methods `x` and `x_backward`, and check that pair alone."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.gradcheck.checker import differentiate
from ngat_np.models.base import Model, all_rows
from ngat_np.models.contract import is_users
from ngat_np.tasks import Task
from ngat_np.training.checks import one_step

Path = tuple[Any, ...]  # the indices that lead to an array inside lists, tuples and dicts
Arguments = tuple[tuple[Any, ...], dict[str, Any]]
STEP, TOLERANCE = 1e-5, 1e-5


def pairs_of(model: Model) -> dict[str, str]:
    """The name of each backward and of its forward, where the user wrote one of the two."""
    kind = type(model)
    pairs = {
        name: name.removesuffix("_backward") for name in dir(kind) if name.endswith("_backward")
    }
    return {
        backward: forward
        for backward, forward in (pairs | {"backward": "forward"}).items()
        if callable(getattr(kind, forward, None))
        and (is_users(kind, forward) or is_users(kind, backward))
    }


@contextmanager
def wrapped(model: Model, wrappers: dict[str, Callable[..., Any]]) -> Iterator[None]:
    """While this is open, these functions stand in for the model's methods of the same names."""
    vars(model).update(wrappers)
    try:
        yield
    finally:
        for name in wrappers:
            delattr(model, name)


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Array]]:
    """The float arrays in a value. A named tuple is a cache or the inputs, and is not entered."""
    if isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f":
        yield path, np.asarray(value)
    elif type(value) in (tuple, list) or isinstance(value, dict):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, (*path, key))


def mapped(function: Callable[[Path, Any], Any], value: Any, path: Path = ()) -> Any:
    """A copy of the lists, tuples and dicts in a value, with the function of all else."""
    if isinstance(value, dict):
        return {key: mapped(function, part, (*path, key)) for key, part in value.items()}
    if type(value) in (tuple, list):
        return type(value)(mapped(function, part, (*path, k)) for k, part in enumerate(value))
    return function(path, value)


def _copied(value: Any) -> Any:
    """With arrays and generators of its own, so that a method may write into them or draw."""
    own = np.ndarray | Generator
    return mapped(lambda _, x: copy.deepcopy(x) if isinstance(x, own) else x, value)


@dataclass(eq=False)
class Call:
    """One call of a forward, and the call of the backward that undid it."""

    model: Model
    forward: str
    backward: str
    arguments: Arguments  # of the forward, as they were before it ran
    result: Any = None
    given: Arguments = ((), {})  # to the backward, with d_out as it was before that ran
    d_out: Array | None = None  # None if the backward's arguments are not understood
    returned: Any = None
    _slopes: dict[Path, tuple[Array, Array]] = field(default_factory=dict)

    @property
    def out(self) -> Any:
        """The forward's output, without its cache."""
        return self.result[0] if type(self.result) is tuple else self.result

    def replay(self) -> Any:
        """What the backward returns now."""
        args, keywords = self.given
        fresh = [copy.copy(x) if x is self.d_out else x for x in args]
        return getattr(self.model, self.backward)(*fresh, **keywords)

    def gradients(self, returned: Any) -> dict[Path, Array]:
        """The backward's results, each in the shape of the input that it belongs to."""
        returned = mapped(lambda _, x: np.float64(x) if type(x) is float else x, returned)
        if self.forward == "readout":  # its d_states has only the rows that were scored
            with suppress(TypeError, ValueError, IndexError):
                (states, rows, *_), (d_states, *rest) = self.arguments[0], returned
                returned = [all_rows(d, rows, len(h)) for d, h in zip(d_states, states)], *rest
        return dict(leaves(returned))

    def wrong(self, returned: Any) -> list[Path]:
        """The results that are the gradient of none of the forward's inputs of their shape.

        A pair may return its gradients in any order, and so they are matched by their numbers.
        """
        found = []
        for path, gradient in self.gradients(returned).items() if self.d_out is not None else ():
            fitting = [key for key, x in self.inputs.items() if x.shape == gradient.shape]
            if path and (named := ("params", path[-1])) in self.inputs:
                fitting = [key for key in fitting if key == named or key[0] != "params"]
                if named not in fitting or not any(self._agrees(k, gradient) for k in fitting):
                    found.append(path)
            elif fitting and not any(self._agrees(key, gradient) for key in fitting):
                found.append(path)
        return found

    def missing(self, returned: Any) -> list[Path]:
        """The inputs that matter, and whose gradient is not among the results."""
        results = self.gradients(returned).values()
        return [
            key
            for key, x in self.inputs.items()
            if not self._agrees(key, np.zeros_like(x))
            and not any(g.shape == x.shape and self._agrees(key, g) for g in results)
        ]

    def gap(self, returned: Any) -> float:
        """One number for how far the first wrong result is off. It is 0 if that is put right."""
        if self._first_wrong is None:
            return np.nan
        path, key = self._first_wrong
        gradient, (directions, slopes) = self.gradients(returned).get(path), self._slopes[key]
        if gradient is None or gradient.size != directions.shape[1]:
            return np.nan
        return float(np.nansum(directions @ gradient.ravel() - slopes) / np.nanmax(np.abs(slopes)))

    @cached_property
    def _first_wrong(self) -> tuple[Path, Path] | None:
        """A wrong result, and the input whose gradient it was meant to be."""
        results, missing = self.gradients(self.returned), self.missing(self.returned)
        for path in self.wrong(self.returned):
            fitting = [key for key in missing if self.inputs[key].shape == results[path].shape]
            if fitting := [key for key in fitting if key[-1:] == path[-1:]] or fitting:
                return path, fitting[0]
        return None

    @cached_property
    def inputs(self) -> dict[Path, Array]:
        """The float arrays that the forward may depend on: its arguments, and the parameters."""
        params = {k: p for k, p in self.model.params.items() if k not in self.model.running}
        return dict(leaves({"arguments": self.arguments, "params": params}))

    def _agrees(self, key: Path, gradient: Array) -> bool:
        if key not in self._slopes:
            self._slopes[key] = self._measure(key)
        directions, slopes = self._slopes[key]
        gaps = np.abs(directions @ gradient.ravel() - slopes)[~np.isnan(slopes)]  # NaN at a kink
        return bool((gaps <= TOLERANCE * np.nan_to_num(np.abs(slopes)).max() + self._noise).all())

    def _measure(self, key: Path) -> tuple[Array, Array]:
        """Three random directions for that input, and the slope of Σ d_out * out along each."""
        x, t = self.inputs[key], np.zeros(3)
        directions = np.random.default_rng(x.size).standard_normal((3, x.size)) / x.size**0.5
        model = copy.copy(self.model)

        def loss() -> float:
            moved = x + (t @ directions).reshape(x.shape)
            both = {"arguments": _copied(self.arguments), "params": self.model.params}
            both = mapped(lambda path, value: moved if path == key else value, both)
            (args, keywords), model.params = both["arguments"], both["params"]
            result = getattr(model, self.forward)(*args, **keywords)
            return float(np.sum(self.d_out * (result[0] if type(result) is tuple else result)))

        return directions, differentiate(loss, t, STEP, self._noise / 100)

    @cached_property
    def _noise(self) -> float:
        return 100 * np.finfo(float).eps * float(np.abs(self.d_out * self.out).sum()) / STEP


def record(work: Task) -> list[Call]:
    """Take one step, and list the calls in the order in which their backwards ended.

    So a pair comes before the pair that calls it, and the whole model comes last.
    """
    model, waiting, done = work.model.encoder, list[Call](), list[Call]()

    def wrappers(backward: str, forward: str) -> dict[str, Callable[..., Any]]:
        run_forward, run_backward = getattr(model, forward), getattr(model, backward)

        def on_forward(*args: Any, **keywords: Any) -> Any:
            call = Call(model, forward, backward, _copied((args, keywords)))
            call.result = run_forward(*args, **keywords)
            waiting.append(call)
            return call.result

        def on_backward(*args: Any, **keywords: Any) -> Any:
            call = _partner([one for one in waiting if one.forward == forward], args)
            if call is None:
                return run_backward(*args, **keywords)
            waiting.remove(call)
            _note_arguments(call, args, keywords)
            try:
                result = run_backward(*args, **keywords)
                call.returned = _copied(result)
                return result
            finally:
                done.append(call)

        return {forward: on_forward, backward: on_backward}

    pairs = pairs_of(model) | {"backward": "forward"}
    every = {name: f for pair in pairs.items() for name, f in wrappers(*pair).items()}
    with wrapped(model, every), suppress(Exception):  # the check has reported the error
        one_step(work)
    return done


def _partner(calls: list[Call], args: tuple[Any, ...]) -> Call | None:
    """The latest forward whose cache is among these arguments, or else just the latest."""
    given = {id(x) for x in args if not np.isscalar(x) and x is not None}
    for call in reversed(calls):
        if type(call.result) is tuple and given & set(map(id, call.result[1:])):
            return call
    return calls[-1] if calls else None


def _note_arguments(call: Call, args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    """Find d_out. With a second gradient coming in, the pair cannot be judged alone."""
    parts = call.result if type(call.result) is tuple else (call.result,)
    known = [x for _, x in leaves(call.arguments)]
    new: list[Any] = [
        x
        for x in args
        if isinstance(x, np.ndarray | dict)
        and not any(x is part for part in parts)
        and (isinstance(x, dict) or not any(np.array_equal(x, old) for old in known))
        and (isinstance(x, dict) or x.dtype.kind == "f")
    ]
    if len(new) == 1 and isinstance(call.out, np.ndarray) and np.shape(new[0]) == call.out.shape:
        call.d_out = np.array(new[0])
        args = tuple(call.d_out if x is new[0] else x for x in args)
    call.given = args, keywords

"""What a user's model must do, checked so that a slip gets a message that names the method."""

import linecache
import os
import re
import sysconfig
import traceback
import warnings
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import takewhile
from numbers import Real
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ngat_np.arrays import Array, Params
from ngat_np.backend import READABLE
from ngat_np.errors import InputError, InputWarning
from ngat_np.models.base import Model
from ngat_np.settings import SETTINGS

_FOLDERS = Path(__file__).parents[1], sysconfig.get_path("stdlib"), sysconfig.get_path("purelib")
_NOT_OWN = tuple(f"{folder}{os.sep}" for folder in _FOLDERS)

# What each method returns. `grads` is a dict, and `*grads` one that may be left out.
RETURNS = {
    **dict.fromkeys(("layer", "propagate", "activate", "first_layer"), "out, cache"),
    **dict.fromkeys(("forward", "readout"), "logits, cache"),
    "layer_backward": "d_h, d_w, *grads",
    "propagate_backward": "d_z, grads",
    "readout_backward": "d_states, grads",
}


def is_users(kind: type, name: str) -> bool:
    """Whether this attribute of a model's class was written outside the package."""
    owners = [base for base in kind.__mro__ if name in vars(base) and not vars(base).get("_small")]
    return bool(owners) and not owners[0].__module__.startswith("ngat_np.")


def claims_blocks(model: Model) -> bool:
    """Whether the model's very class says `works_on_blocks`."""
    return "works_on_blocks" in vars(type(model)) and model.works_on_blocks


def users_functions(kind: type) -> list[FunctionType]:
    """The methods that a user wrote for this class, and the functions of theirs that those name."""
    theirs = [base for base in kind.__mro__ if not base.__module__.startswith("ngat_np.")]
    waiting = [value for base in theirs for value in vars(base).values()]
    found: list[FunctionType] = []
    while waiting:
        value = waiting.pop()
        function = getattr(value, "fget", None) or getattr(value, "__func__", value)
        if (
            isinstance(function, FunctionType)
            and function not in found
            and _is_own(function.__code__)
        ):
            found.append(function)
            waiting += [function.__globals__.get(name) for name in names_in(function.__code__)]
    return found


def _is_own(code: CodeType) -> bool:
    """Whether this code is neither the package's nor an installed library's."""
    return not code.co_filename.startswith(_NOT_OWN)


def names_in(code: CodeType) -> set[str]:
    """The attributes, globals and pieces of text in this code and in the functions inside it."""
    inner = [names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return {*code.co_names, *(x for x in code.co_consts if isinstance(x, str))}.union(*inner)


def note_strays(kind: type[Model]) -> None:
    """Stop at a method that was meant to override a step, and that nothing will call."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("ngat_np.")]
    known = {name for base in ours for name in vars(base)}
    theirs = {k: v for base in kind.__mro__[:-1] if base not in ours for k, v in vars(base).items()}
    called = {name for f in users_functions(kind) for name in names_in(f.__code__)}
    for name in sorted(theirs.keys() - known - called):
        if name in SETTINGS and isinstance(theirs[name], Real):
            continue  # `dropout = 0.5` is an own setting, though an op has that name
        meant = "" if name.startswith("_") else _meant(name, known - theirs.keys())
        if not (meant or name in READABLE):
            continue
        hint = f"did you mean {meant}?" if meant else "an op is swapped as in docs/extending.md."
        message = f"{kind.__name__}.{name} overrides nothing, so it would never be used; {hint}"
        if callable(theirs[name]):
            raise InputError(f"{message} If it is a helper, begin its name with an underscore")
        warnings.warn(message, InputWarning, stacklevel=4)


def _meant(name: str, known: set[str]) -> str:
    """The name that this one misspells, if any. One with a word more, as get_attention, is new."""

    def words(text: str) -> set[str]:
        return set(re.sub("backward|gradient|grad|back|bwd", "backward", text.lower()).split("_"))

    if same := [other for other in known if words(other) == words(name)]:
        return same[0]
    if name.endswith("_backward"):  # the ending alone would make any two of them look alike
        stems = {other.removesuffix("_backward") for other in known if other.endswith("_backward")}
        stem = _meant(name.removesuffix("_backward"), stems)
        return stem and f"{stem}_backward"
    close = get_close_matches(name, known, n=1, cutoff=0.77)
    return close[0] if close and not words(close[0]) < words(name) else ""


def explained(error: Exception) -> str:
    """An error in a user's model, with the op that raised it and the user's line that led there."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [k for k, (frame, _) in enumerate(frames) if _is_own(frame.f_code)]
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    if not own:
        return text
    frame, line = frames[own[-1]]
    source = linecache.getline(frame.f_code.co_filename, line).strip()
    place = f"In {frame.f_code.co_name}, line {line}: {source}".rstrip(": ")
    return f"{in_op(error)}{text.strip()}\n{place}"


def in_op(error: Exception) -> str:
    """The words that name the op in which this error was raised, if it was in one."""
    codes = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
    below = takewhile(lambda code: not _is_own(code), reversed(codes))
    ops = [code.co_name for code in below if code.co_name in READABLE]
    return f"in {ops[-1]}, " if ops else ""


def guards(kind: type[Model]) -> dict[str, Callable[..., Any]]:
    """The user's methods, each wrapped in a check of what it returns."""

    def guard(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **keywords: Any) -> Any:
            result, parts = method(*args, **keywords), RETURNS[name].split(", ")
            counts = len(parts), len(parts) - parts[-1].startswith("*")
            fits = isinstance(result, tuple) and len(result) in counts
            if not fits or any(
                not isinstance(x, dict) for x, p in zip(result, parts) if "grads" in p
            ):
                note = " (grads is a dict by name, {} if empty)" if "grads" in parts[-1] else ""
                raise InputError(f"{name} must return {RETURNS[name].replace('*', '')}{note}")
            return result

        return call

    return {name: guard(name, getattr(kind, name)) for name in RETURNS if is_users(kind, name)}


def checked_logits(logits: Array, model: Model, n_rows: int) -> Array:
    """The logits, if they are those of the rows that `forward` was asked for."""
    if np.shape(logits) != (n_rows, model.n_classes):
        raise InputError(
            f"{type(model).__name__}'s forward must return the logits of the nodes in `rows`, of "
            f"shape {(n_rows, model.n_classes)} here, not {np.shape(logits)}"
        )
    return logits


def checked_gradients(grads: Params, model: Model, names: Sequence[str]) -> Params:
    """The gradients of these parameters, each in its parameter's shape and type, or an error."""
    whose = f"{type(model).__name__}'s backward"
    if strange := grads.keys() - model.params.keys():
        raise InputError(f"{whose} has a gradient for {min(strange)!r}, which is no parameter")
    for name in names:
        if name not in grads:
            raise InputError(f"{whose} has no gradient for the parameter {name!r}")
        if (shape := np.shape(grads[name])) != (wanted := model.params[name].shape):
            raise InputError(f"{whose} gives {name!r} a gradient of shape {shape}, not {wanted}")
    return {name: np.asarray(grads[name], model.dtype) for name in names}

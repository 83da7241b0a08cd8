"""What a user's model must do, checked so that a slip gets a message that names the method."""

import warnings
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from ngat_np.arrays import Array, Params
from ngat_np.backend import READABLE
from ngat_np.errors import InputError, InputWarning
from ngat_np.models.base import Model

# What each method returns. `grads` is a dict, and `*grads` one that may be left out.
RETURNS = {
    **dict.fromkeys(("layer", "propagate", "activate", "first_layer"), "out, cache"),
    **dict.fromkeys(("forward", "readout"), "logits, cache"),
    "layer_backward": "d_h, d_w, *grads",
    "propagate_backward": "d_z, grads",
    "readout_backward": "d_states, grads",
}


def note_strays(kind: type[Model]) -> None:
    """Warn of a method that was probably meant to override one, and that nothing will call."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("ngat_np.")]
    known = {name for base in ours for name in vars(base)}
    theirs = {k: v for base in kind.__mro__[:-1] if base not in ours for k, v in vars(base).items()}
    called = {n for f in theirs.values() for n in _names_used(f)}
    for name in sorted(theirs.keys() - known - called):
        close = get_close_matches(name, known, n=1, cutoff=0.8)
        if (close or name in READABLE) and not name.startswith("_"):
            hint = f"did you mean {close[0]}?" if close else "see docs/extending.md"
            message = f"{kind.__name__}.{name} overrides nothing, so it is not used; {hint}"
            warnings.warn(message, InputWarning, stacklevel=3)


def _names_used(function: Any) -> tuple[str, ...]:
    return function.__code__.co_names if hasattr(function, "__code__") else ()


def guards(kind: type[Model]) -> dict[str, Callable[..., Any]]:
    """The user's methods, each wrapped in a check of what it returns."""

    def guard(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **keywords: Any) -> Any:
            result, parts = method(*args, **keywords), RETURNS[name].split(", ")
            counts = len(parts), len(parts) - parts[-1].startswith("*")
            fits = isinstance(result, tuple) and len(result) in counts
            if not fits or any(type(x) is not dict for x, p in zip(result, parts) if "grads" in p):
                note = " (grads is a dict by name, {} if empty)" if "grads" in parts[-1] else ""
                raise InputError(f"{name} must return {RETURNS[name].replace('*', '')}{note}")
            return result

        return call

    methods = {name: getattr(kind, name) for name in RETURNS if hasattr(kind, name)}
    theirs = [name for name, f in methods.items() if not str(f.__module__).startswith("ngat_np.")]
    return {name: guard(name, methods[name]) for name in theirs}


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

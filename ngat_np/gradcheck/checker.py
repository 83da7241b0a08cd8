"""Central differences for any forward/backward pair."""

import copy
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.errors import InputError


@dataclass(frozen=True)
class Report:
    """The entry where the backward is furthest from finite differences. True if it passed."""

    error: float  # relative
    argument: int  # position among the forward's arguments
    index: tuple[int, ...]
    analytic: float
    numeric: float
    checked: int  # entries compared
    skipped: int  # entries on a kink, where there is no derivative to compare with
    tolerance: float
    problem: str = ""  # why nothing could be compared
    names: tuple[str, ...] = ()  # of the arguments, if they are a model's parameters
    wrong: tuple[int, ...] = ()  # the arguments with an entry that is off
    idle: tuple[int, ...] = ()  # the arguments that do not change the output at all

    @property
    def passed(self) -> bool:
        """Whether the error is within the tolerance."""
        return self.error < self.tolerance

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        text = f"FAILED: {self.problem}" if self.problem else self._comparison()
        if self.names and self.wrong:
            right = [name for k, name in enumerate(self.names) if k not in self.wrong]
            text += f". Wrong: {', '.join(self.names[k] for k in self.wrong)}"
            text += f". Right: {', '.join(right) or 'none'}"
        if self.names and self.idle:
            text += f". The output does not depend on {', '.join(self.names[k] for k in self.idle)}"
        if self.names:
            text = re.sub(r"argument (\d+)", lambda found: self.names[int(found[1])], text)
        return text

    def _comparison(self) -> str:
        kinks = f", {self.skipped} skipped at kinks" if self.skipped else ""
        return (
            f"{'passed' if self.passed else 'FAILED'}: relative error {self.error:.1e} at entry "
            f"{list(self.index)} of argument {self.argument}: backward {self.analytic:.6g}, "
            f"finite differences {self.numeric:.6g} ({self.checked} entries{kinks})"
        )


def check(
    forward: Callable[..., tuple[Any, Any]],
    backward: Callable[[Any, Any], Any],
    *args: Any,
    wrt: Sequence[int] | None = None,
    step: float = 1e-5,
    tolerance: float = 1e-6,
    seed: int = 0,
) -> Report:
    """Compare `backward(d_out, cache)` with finite differences of `out, cache = forward(*args)`.

    The loss is Σ d_out * out with a random d_out, because a plain sum hides mistakes (a softmax
    always sums to 1). All is done in float64. Entries on a kink are found and skipped, and a
    forward with too few smooth entries fails.

    Args:
        forward: It returns the output and a cache.
        backward: It returns a gradient for each checked argument: one array, or a tuple.
        *args: The forward's arguments. A generator is rewound for each call, which freezes dropout.
        wrt: The positions of the arguments to check; by default those of all float arrays.
        step: How far an entry is nudged, each way.
        tolerance: The largest relative error that passes.
        seed: It fixes d_out.

    Returns:
        A report with `passed`, the counts `checked` and `skipped`, and for the worst entry its
        `error`, `argument`, `index`, `analytic` and `numeric`.

    Raises:
        InputError: If an argument to check is no float array, or there is none.

    Example:
        >>> from ngat_np.gradcheck import check
        >>> check(lambda x: (x**2, x), lambda d_out, x: 2 * x * d_out, np.ones(3)).passed
        True
    """
    floats = [k for k, x in enumerate(args) if isinstance(x, np.ndarray) and x.dtype.kind == "f"]
    positions = floats if wrt is None else list(wrt)
    if not positions or not set(positions) <= set(floats):
        raise InputError("the arguments to check must be float arrays, and there must be one")
    inputs = [x.astype(np.float64) if k in floats else x for k, x in enumerate(args)]

    def call() -> tuple[Any, Any]:
        mutable = (np.ndarray, np.random.Generator)
        return forward(*(copy.deepcopy(x) if isinstance(x, mutable) else x for x in inputs))

    def failure(problem: str) -> Report:
        return Report(np.inf, positions[0], (), np.nan, np.nan, 0, 0, tolerance, problem)

    out, cache = call()
    # A separate stream: a d_out that equals the caller's random input would hide mistakes.
    d_out = np.random.default_rng([seed, 1]).standard_normal(np.shape(out))
    # What rounding the loss does to a difference quotient. Smaller gradients cannot be measured.
    noise = np.finfo(float).eps * max(float(np.abs(d_out * out).sum()), 1e-30) / step
    result = backward(d_out.copy(), cache)
    grads = list(result) if isinstance(result, tuple | list) else [result]
    if len(grads) != len(positions):
        return failure(f"the backward returned {len(grads)} gradients for {len(positions)} arrays")

    entries, idle, skipped = [], [], 0
    for k, grad in zip(positions, grads):
        if np.shape(grad) != inputs[k].shape:
            return failure(f"argument {k} is {inputs[k].shape}, its gradient {np.shape(grad)}")
        if not np.isfinite(grad).all():
            return failure(f"the gradient of argument {k} holds NaN or infinity")
        numeric = differentiate(lambda: np.sum(d_out * call()[0]), inputs[k], step, noise)
        smooth = np.isfinite(numeric)
        if smooth.sum() < smooth.size / 4:
            return failure(f"the forward is not smooth in argument {k}: is it random, or float32?")
        skipped += int((~smooth).sum())
        idle += [] if numeric.any() else [k]
        # An entry far smaller than the rest is judged on their scale, not on its rounding.
        floor = max(1e-3 * np.abs(numeric[smooth]).max(initial=0), 3e7 * noise)
        for index in map(tuple, np.argwhere(smooth).tolist()):
            a, n = float(np.asarray(grad)[index]), float(numeric[index])
            entries.append((float(abs(a - n) / max(abs(a), abs(n), floor)), k, index, a, n))
    if not entries:
        return failure("the arrays are empty")
    wrong = tuple(sorted({k for error, k, *_ in entries if error >= tolerance}))
    return Report(*max(entries), len(entries), skipped, tolerance, wrong=wrong, idle=tuple(idle))


def differentiate(loss: Callable[[], float], x: Array, step: float, noise: float) -> Array:
    """(loss(x + h) - loss(x - h)) / 2h for each entry of x, which `loss` reads. NaN at a kink.

    Where the loss is smooth, halving h keeps that slope and halves the bend, the gap between
    the slopes on the right and on the left. A kink within h of x breaks one or the other.
    """
    centre, gradient = loss(), np.empty_like(x)
    for index in np.ndindex(x.shape):
        value, slopes, bends = x[index], [], []
        for h in (step, step / 2):
            x[index] = value + h
            right = loss()
            x[index] = value - h
            left = loss()
            slopes.append((right - left) / (2 * h))
            bends.append((right - 2 * centre + left) / h)
        x[index] = value
        misfit = max(abs(slopes[0] - slopes[1]), abs(bends[0] - 2 * bends[1]))
        gradient[index] = slopes[0] if misfit <= 2e-7 * abs(slopes[0]) + 50 * noise else np.nan
    return gradient

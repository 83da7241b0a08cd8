"""What can be said of wrong numbers without knowing the op."""

from collections.abc import Iterator

import numpy as np

from ngat_np.arrays import Array
from ngat_np.diagnosis.attempts import Attempt
from ngat_np.diagnosis.cases import ABSOLUTE, Case, agree
from ngat_np.diagnosis.problem import ZERO_ROW, Problem, flat

Trial = tuple[Case, Array, Array]  # a test, the student's result, and the one to compare it with
POWERS = {1: "{}", 0.5: "the square root of {}", 2: "the square of {}"}


def trials_of(name: str, attempts: list[Attempt]) -> list[Trial]:
    """One result, from each attempt that has it."""
    return [(a.case, a.answer[name], a.case.expected[name]) for a in attempts if name in a.answer]


def swapped(attempts: list[Attempt]) -> bool:
    """Whether the right results come in the wrong order."""
    return all(
        a.answer
        and a.wrong
        and all(any(agree(v, e) for v in a.answer.values()) for e in a.case.expected.values())
        for a in attempts[-3:]
    )


def sharp_sign(name: str, trials: list[Trial]) -> str:
    """A sign that says all there is to say about a result."""
    pairs = [(got, want) for _, got, want in trials]
    if all(agree(got, want) for got, want in pairs):
        return ""
    if all(np.array_equal(got.ravel(), flat(case.d_out)) for case, got, _ in trials):
        return f"Your {name} is the gradient that came in, unchanged. The op's slope is missing."
    if all(agree(got.T, want) for got, want in pairs):
        return f"Your {name} is the transpose of the right one."
    if any(got.shape != want.shape for got, want in pairs):
        if all(got.ndim > want.ndim and agree(_summed(got, want), want) for got, want in pairs):
            return (
                f"Your {name} still has one share for each row. What is used in every row gets the "
                "sum of their gradients."
            )
        return ""
    return factor(name, trials) if any(got.any() for got, _ in pairs) else ""


def _summed(got: Array, want: Array) -> Array:
    return got.sum(tuple(range(got.ndim - want.ndim)))


def weak_sign(problem: Problem, name: str, trials: list[Trial]) -> str:
    """A sign that describes what is wrong, where nothing has found the cause."""
    pairs = [(got, want) for _, got, want in trials]
    if shapes := [(got.shape, want.shape) for got, want in pairs if got.shape != want.shape]:
        return "Your {} has the wrong shape: {} where {} is needed.".format(name, *shapes[0])
    if all(agree(got, want) for got, want in pairs):
        return ""
    if not all(np.isfinite(got).all() for got, _ in pairs):
        return f"Your {name} holds NaN or infinity for ordinary inputs."
    if not any(got.any() for got, _ in pairs):
        return f"Your {name} is always zero."
    pairs = [(got, np.where(np.isnan(want), got, want)) for got, want in pairs]
    if all((got == got.round()).all() for got, _ in pairs) and any(
        abs(g).max() > 1 for g, _ in pairs
    ):
        return f"Your {name} holds whole numbers only. Do you write it into an array of integers?"
    if all(agree(np.sort(got, None), np.sort(want, None)) for got, want in pairs):
        return (
            f"Your {name} has the right numbers in the wrong places, as after a reshape where a "
            "transpose is needed, or after sorting."
        )
    if all(abs(got - want).max() <= 2e-3 * abs(want).max() + 1e-4 for got, want in pairs):
        return f"Your {name} is close, but not exact. Do you round, or add an ε of your own?"
    if all(agree(got, np.clip(want, got.min(), got.max())) for got, want in pairs):
        return f"Your {name} is the right one with its extreme values cut off, as by clip or max."
    return _row_factor(problem, name, [(c, *pair) for (c, _, _), pair in zip(trials, pairs)])


def factor(name: str, trials: list[Trial]) -> str:
    """One number on each test, by which the whole result is off."""
    factors, cases = [], []
    for case, got, want in trials:
        got, want = got[~np.isnan(want)], want[~np.isnan(want)]
        largest = np.abs(want).max(initial=0)
        ratio = got @ want / (want @ want) if largest > ABSOLUTE else 1
        if not agree(got, ratio * want):
            return ""
        if largest > 1000 * ABSOLUTE:
            factors.append(ratio)
            cases.append(case)
    how = how_scaled(np.array(factors), cases) if len(factors) >= 3 else ""
    return f"Your {name} {how}." if how else ""


def how_scaled(factors: Array, cases: list[Case]) -> str:
    """These factors, one for each test, in words; or nothing if they follow no simple rule."""
    if np.allclose(factors, -1, rtol=1e-4):
        return "has the wrong sign"
    if np.allclose(factors, factors[0], rtol=1e-4):
        plain = np.isclose(factors[0], [0, 1], atol=1e-5).any()
        return "" if plain else f"is off by a constant factor: {factors[0]:.4g} times the right one"
    sizes = {x: np.array([c.letters.get(x, np.nan) for c in cases]) for x in cases[-1].letters}
    sizes = {x: size for x, size in sizes.items() if not x.isdigit()}
    for label, size in (sizes | {f"√{x}": size**0.5 for x, size in sizes.items()}).items():
        for verb, expected in (("multiplied", size), ("divided", 1 / size)):
            if np.allclose(factors, expected, rtol=1e-4):
                return f"is the right one {verb} by {label}"
    return ""


def _row_factor(problem: Problem, name: str, trials: list[Trial]) -> str:
    """A factor that varies by row or column: a known one if possible, or else any."""
    if text := _known_factor(problem, name, trials):
        return text
    if all(agree(got, want * (got != 0)) for _, got, want in trials):
        return f"Some entries of your {name} get no gradient at all, and the others are right."
    for axis, line in ((-1, "row"), (0, "column")):
        if all(want.ndim > 1 for _, _, want in trials):
            ratios = [
                np.sum(got * want, axis, keepdims=True)
                / (np.sum(want**2, axis, keepdims=True) + 1e-30)
                for _, got, want in trials
            ]
            if all(agree(got, ratio * want) for (_, got, want), ratio in zip(trials, ratios)):
                if all(agree(ratio, np.full_like(ratio, ratio.flat[0])) for ratio in ratios[-3:]):
                    return f"Your {name} is off by one factor, which changes from test to test."
                return (
                    f"Each {line} of your {name} is the right one times a factor of its own. Is "
                    f"a factor that varies by {line} missing or extra, such as a count or a norm?"
                )
    return ""


def _known_factor(problem: Problem, name: str, trials: list[Trial]) -> str:
    found = [dict(_factors(problem, case, want)) for case, _, want in trials]
    for label in (label for label in found[-1] if all(label in known for known in found)):
        for power, words in POWERS.items():
            for verb, sign in (("multiplied", 1), ("divided", -1)):
                scaled = (w * k[label] ** (sign * power) for (_, _, w), k in zip(trials, found))
                if all(agree(want, got) for (_, got, _), want in zip(trials, scaled)):
                    return f"Your {name} is the right one {verb} by {words.format(label)}."
    return ""


def _factors(problem: Problem, case: Case, want: Array) -> Iterator[tuple[str, Array]]:
    """Numbers at hand that vary by row or by column, shaped to multiply `want`."""
    graph, by_row = case.graph, {}
    if problem.on_graph:
        by_row["each node's degree"] = graph.degrees
        by_row["the degree of each edge's target"] = graph.degrees[graph.targets]
    for name, x in zip(problem.inputs, case.args):
        if not isinstance(x, np.ndarray):
            continue
        if x.ndim == 2 and x.dtype.kind == "f":
            by_row[f"the norm of each row of {name}"] = np.linalg.norm(x, axis=1)
        elif x.ndim == 1 and x.dtype.kind == "i" and x.min() >= 0:
            by_row[f"the size of each group in {name}"] = np.bincount(x)[x]
        if x.dtype.kind == "f" and x.shape == want.shape[want.ndim - x.ndim :]:
            yield name, x
    for label, values in by_row.items():
        if want.shape[:1] == values.shape:
            yield label, values.astype(float).reshape(-1, *[1] * (want.ndim - 1))


def only_regular(attempts: list[Attempt]) -> str:
    """Right just where all degrees are alike."""
    for a in attempts:
        graph, degrees = a.case.graph, a.case.graph.degrees
        regular = (degrees == degrees[0]).all()
        uneven_edge = (degrees[graph.sources] != degrees[graph.targets]).any()
        if (regular and a.wrong) or (uneven_edge and not a.wrong):
            return ""
    return (
        "You are right on regular graphs, and wrong wherever an edge joins nodes of different "
        "degree. Do you use the wrong end's degree, or take all neighbourhoods to be one size?"
    )


def corners(attempts: list[Attempt]) -> Iterator[str]:
    """What goes wrong on the rare inputs, if all the others are right."""
    if any(a.wrong for a in attempts if not a.case.corner):
        return
    for a in filter(lambda a: a.wrong, attempts):
        largest = np.max([np.abs(value).max(initial=0) for value in a.answer.values()], initial=0)
        if a.case.corner == ZERO_ROW and not np.isfinite(largest):
            yield (
                "You get NaN or infinity at a zero row, by dividing by its norm. The cache's "
                "inverse_norms is 0 there, which gives the gradient 0."
            )
        elif a.case.corner == ZERO_ROW and largest > 1e4:
            yield (
                f"Your gradient is {largest:.0e} at a zero row, as when dividing by |z| + ε. A "
                "zero vector has no direction, and no gradient should go through it."
            )
        elif a.case.corner.startswith("the gradient is tiny"):
            yield "You are right except when the gradient is tiny. Is your ε 1e-8, and added to √v̂?"
        else:
            yield f"You are right except when {a.case.corner}."

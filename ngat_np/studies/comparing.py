"""`ng.compare`: whether one variant does better than another, or only had luckier seeds."""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.errors import InputError, InputWarning
from ngat_np.metrics import METRICS

_PARTS = ("test", "val")
_APART = ("dataset", "task")  # runs that differ in these are never set against each other
_OUTCOMES = ("seed", "epochs_run", "best_epoch", "version", "error")


class Difference(NamedTuple):
    """Of two means, with its 95% confidence interval and the two-sided p of Student's t-test."""

    difference: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan


def compare(runs: pd.DataFrame, metric: str | None = None, *, paired: bool = True) -> pd.DataFrame:
    """Set each variant of a sweep against the first one on the same data set.

    A variant is a model with its settings. docs/comparing.md explains the test.

    Args:
        runs: The data frame of `ng.sweep`.
        metric: The column to compare; by default the test accuracy, RMSE or micro-F1, for links
            the test AUC, and for users and items the test recall.
        paired: Whether runs with the same seed are paired.

    Returns:
        A data frame with a row for each variant: the number of its `runs`, the `mean` and the
        `spread` of the metric, its `difference` from the first, and that difference's `p`.

    Raises:
        InputError: If the frame is not a sweep's, or has no such metric.

    Example:
        >>> runs = ng.sweep(ng.load("karate"), ["gcn", "sage"], seeds=range(3), epochs=5, jobs=1)
        >>> ng.compare(runs)["runs"].tolist()
        [3, 3]
    """
    if not (isinstance(runs, pd.DataFrame) and "seed" in runs and len(runs)):
        raise InputError("compare takes the frame of ng.sweep, with a row and a seed for each run")
    numbers = [name for name in runs.select_dtypes("number") if name != "seed"]
    if metric is not None and metric not in numbers:
        raise InputError(f"the frame has no metric {metric!r}; choose from {', '.join(numbers)}")
    scores = [name for name in numbers if str(name).startswith(("val_", "test_"))]
    names = [name for name in runs if name not in (*_OUTCOMES, *scores, metric)]
    rows = []
    for together in _groups(runs, [name for name in names if name in _APART]):
        column = metric or _usual_metric(together)
        variants = _groups(together, names)
        first, *others = (
            _by_seed(variant, column).rename(_label(variant, together, names))
            for variant in variants
        )
        gaps = [Difference(), *(_against(first, values, paired) for values in others)]
        for variant, values, gap in zip(variants, [first, *others], gaps):
            mean, spread = mean_and_spread(values.to_numpy())
            figures = {"metric": column, "runs": len(values), "mean": mean, "spread": spread}
            figures |= gap._asdict()
            # A model may well have a setting `p`, which the p-value must not replace.
            which = {f"{x} (setting)" if x in figures else x: variant[x].iloc[0] for x in names}
            rows.append(which | figures)
    return pd.DataFrame(rows)


def mean_and_spread(values: Array) -> tuple[float, float]:
    """The spread is the sample standard deviation, which one run does not have."""
    mean = float(np.mean(values)) if len(values) else math.nan
    return mean, float(np.std(values, ddof=1)) if len(values) > 1 else math.nan


def difference(values: Array, reference: Array, paired: bool) -> Difference:
    """By how much the mean of `values` lies above that of `reference`."""
    from scipy.stats import ttest_ind, ttest_rel

    gap = mean_and_spread(values)[0] - mean_and_spread(reference)[0]
    if min(len(values), len(reference)) < 2:
        return Difference(gap)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of equal values
        test = (ttest_rel if paired else ttest_ind)(values, reference)
        low, high = test.confidence_interval(0.95)
    if not np.isfinite(test.statistic):  # nothing varies, so t is a division by 0
        return Difference(gap, gap, gap, float(gap == 0))
    return Difference(gap, float(low), float(high), float(test.pvalue))


def _against(first: pd.Series, values: pd.Series, paired: bool) -> Difference:
    if paired:
        seeds = values.index.intersection(first.index)
        if len(seeds) < max(len(values), len(first)):
            message = (
                f"({values.name}) and the first variant ({first.name}) both have a score for "
                f"{len(seeds)} of their seeds, and only those count in their difference"
            )
            warnings.warn(message, InputWarning, stacklevel=4)
        values, first = values.loc[seeds], first.loc[seeds]
    return difference(values.to_numpy(), first.to_numpy(), paired)


def _groups(runs: pd.DataFrame, names: list[Any]) -> list[pd.DataFrame]:
    """In the frame's order. A setting that a model lacks is empty, and that is a value too."""
    return [part for _, part in runs.groupby(names, sort=False, dropna=False)] if names else [runs]


def _label(variant: pd.DataFrame, runs: pd.DataFrame, names: list[Any]) -> str:
    """What tells this variant from the others among the runs."""
    varying = [name for name in names if runs[name].nunique(dropna=False) > 1]
    return ", ".join(f"{name} {value}" for name, value in variant[varying].iloc[0].dropna().items())


def _usual_metric(runs: pd.DataFrame) -> str:
    """Only links have an average precision, and data without a test part has only validation."""
    known = runs.dropna(axis="columns", how="all")
    wanted = [f"{p}_{x}" for p in _PARTS for x in METRICS]
    wanted = ["test_recall", "test_auc"] if "test_ap" in known else wanted
    found = [name for frame in (known, runs) for name in wanted if name in frame]
    if not found:
        raise InputError("the frame has no test_accuracy; name the column to compare as `metric`")
    return found[0]


def _by_seed(variant: pd.DataFrame, column: str) -> pd.Series:
    """Without the runs that failed."""
    if variant["seed"].duplicated().any():
        raise InputError(
            "two rows have the same model, settings and seed. If they come from two sweeps, add a "
            'column that tells them apart, as in frame.assign(recipe="plain")'
        )
    return variant.set_index("seed")[column].dropna().astype(float)

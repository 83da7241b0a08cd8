"""The learning curves of several models, each as a mean over its runs with a band."""

from collections.abc import Mapping
from itertools import cycle
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ngat_np.errors import InputError
from ngat_np.metrics import METRICS
from ngat_np.plots.style import COLOURS, new_figure
from ngat_np.training import Run


def plot_curves(models: Mapping[str, Any], *curves: str | list[str], title: str = "") -> Figure:
    """Draw the mean learning curves of several models, with a band of one standard deviation.

    A run that has stopped keeps its last value, and the mean is dotted from there on. Leaving it
    out would make the mean jump.

    Args:
        models: For each name in the legend a run, a run folder, or a list of them.
        *curves: Columns of curves.csv, such as "val_loss". Each gets a panel.
        title: The figure's title.

    Returns:
        A matplotlib figure.

    Raises:
        InputError: If the runs have no such curve.

    Example:
        >>> runs = [ng.fit(ng.load("karate"), seed=seed, epochs=5) for seed in range(2)]
        >>> ng.plot_curves({"p-ngat": runs}, "val_loss").savefig("curves.png")
    """
    if not (isinstance(models, Mapping) and models):
        raise InputError('plot_curves takes runs by name, as in {"mine": runs, "gcn": others}')
    tables = {name: _tables(runs) for name, runs in models.items()}
    first = next(iter(tables.values()))[0]
    scores = [f"val_{name}" for name in METRICS if f"val_{name}" in first]
    usual = [name for name in ("train_loss", "val_loss", *scores[:1]) if name in first]
    panels = [str(curve) for some in curves for curve in np.ravel(some)] or usual
    size = (max(3.5 * len(panels), 6), 3.6)
    figure, axes = new_figure(1, len(panels), size=size, squeeze=False)
    for ax, curve in zip(axes[0], panels):
        lines = [
            _band(ax, [_column(table, curve, name) for table in some], colour)
            for (name, some), colour in zip(tables.items(), cycle(COLOURS))
        ]
        label = curve.replace("val_", "validation ").replace("train_", "training ")
        ax.set(xlabel="epoch", ylabel=label.replace("_", " "))
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    labels = [f"{name} (n = {len(some)})" for name, some in tables.items()]
    columns = min(len(labels), len(panels) + 1)
    legend = figure.legend(lines, labels, loc="outside lower center", ncols=columns, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    figure.suptitle(title, parse_math=False)
    return figure


def _band(ax: Any, runs: list[Any], colour: str) -> Any:
    shortest, longest = min(map(len, runs)), max(map(len, runs))
    values = np.array([np.pad(run, (0, longest - len(run)), "edge") for run in runs])
    epochs, mean = np.arange(1, longest + 1), values.mean(axis=0)
    if len(runs) > 1:
        spread = values.std(axis=0, ddof=1)
        ax.fill_between(epochs, mean - spread, mean + spread, color=colour, alpha=0.2, linewidth=0)
    ax.plot(epochs[shortest - 1 :], mean[shortest - 1 :], color=colour, linestyle=":")
    marker = "o" if longest == 1 else None
    return ax.plot(epochs[:shortest], mean[:shortest], color=colour, marker=marker)[0]


def _tables(runs: Any) -> list[Any]:
    """The columns of each run."""
    if isinstance(runs, Run):
        return [runs.history.columns()]
    if isinstance(runs, str | PathLike):
        path = Path(runs).expanduser()
        path = path if path.is_file() else path / "curves.csv"
        try:
            return [table for _, table in pd.read_csv(path).groupby("run")]
        except (OSError, ValueError, KeyError):
            raise InputError(f"{runs} is no run folder with a readable curves.csv") from None
    if not (np.iterable(runs) and not isinstance(runs, pd.DataFrame) and (runs := list(runs))):
        raise InputError("each name needs a run of ng.fit, a run folder, or a list of them")
    return [table for one in runs for table in _tables(one)]


def _column(table: Any, curve: str, name: str) -> Any:
    if curve not in table:
        raise InputError(f"{name} has no curve {curve!r}; choose from {', '.join(table)}")
    return np.asarray(table[curve], float)

"""The figures of the reproduction. A band or bar is one standard deviation over the seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ngat_np.arrays import Array
from ngat_np.plots.style import BLUE, COLOURS, GREEN, INK, MARKERS, ORANGE, PURPLE, new_figure

_LINE_COLOURS = (ORANGE, GREEN, PURPLE, BLUE, INK)
Lines = dict[str, list[Array]]  # for each label and each x, the values of the runs


def _bands(ax: Any, x: Sequence[int], lines: Lines) -> None:
    for (label, values), colour, marker in zip(lines.items(), _LINE_COLOURS, MARKERS):
        mean, spread = np.mean(values, axis=1), np.std(values, axis=1, ddof=1)
        ax.fill_between(x, mean - spread, mean + spread, color=colour, alpha=0.15, linewidth=0)
        ax.plot(x, mean, color=colour, marker=marker, markersize=4, label=label)
    ax.set_xticks(x)


def by_labels(counts: Sequence[int], lines: Lines) -> Figure:
    """Fig. 4."""
    figure, ax = new_figure(size=(7, 4.2))
    _bands(ax, counts, lines)
    ax.set(xlabel="labelled nodes in each class", ylabel="test accuracy on Cora (%)")
    ax.legend(frameon=False, loc="lower right", title="model, recipe")
    return figure


def by_depth(depths: Sequence[int], rows: dict[str, dict[str, Lines]]) -> Figure:
    """Fig. 5: a row for each measure, with a panel for each data set."""
    titles = list(next(iter(rows.values())))
    size = (max(2 * len(titles) + 0.5, 5.5), 2.2 * len(rows))
    figure, axes = new_figure(
        len(rows), len(titles), size, sharex=True, sharey="row", squeeze=False
    )
    for row, (label, panels) in zip(axes, rows.items()):
        for ax, lines in zip(row, panels.values()):
            _bands(ax, depths, lines)
        row[0].set_ylabel(label)
    for column, title in zip(axes.T, titles):
        column[0].set_title(title)
        column[-1].set(xlabel="layers", xticks=[2, 6, 10, 15, 25])
    for ax in axes[1:, 0]:
        ax.set_ylim(bottom=0)
    handles = axes[0, 0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=4, frameon=False, fontsize=11)
    return figure


def deep_models(rows: dict[str, tuple[list[Any], Array, Array]]) -> Figure:
    """Fig. 6. Each row has t-SNE points by class, Eq. 11 (K,), and mean weights (runs, K)."""
    figure, axes = new_figure(len(rows), 3, (10, 3.3 * len(rows)), squeeze=False)
    for (scatter, written, plain), (title, (classes, eq11, means)) in zip(axes, rows.items()):
        for points, colour, marker in zip(classes, COLOURS, MARKERS):
            scatter.scatter(*np.transpose(points), s=9, color=colour, marker=marker, linewidth=0)
        scatter.set_title(title, fontsize=11)
        scatter.set(xticks=[], yticks=[], xlabel="t-SNE of the test nodes, by class (seed 0)")
        layers = np.arange(len(eq11))
        written.bar(layers, eq11, color=ORANGE)
        written.set_title("Eq. 11 as written (seed 0)", fontsize=11)
        plain.bar(layers, means.mean(axis=0), yerr=means.std(axis=0, ddof=1), color=BLUE)
        plain.axhline(1 / len(layers), color=INK, linestyle="--", linewidth=1)
        plain.set_title("mean over nodes and heads\n(dashed: uniform)", fontsize=11)
        for ax in (written, plain):
            ax.set(xlabel="layer", ylabel="importance", xlim=(-0.7, len(layers) - 0.3))
            ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5]))
    return figure

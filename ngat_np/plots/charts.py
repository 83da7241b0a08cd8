"""The course's plain charts: lines, runs as dots, bars and small matrices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ngat_np.arrays import Array
from ngat_np.plots.graphs import ARROW, ink_on, signed_scale
from ngat_np.plots.style import BLUE, INK, new_figure

Series = Mapping[str, Any]
DASHES = ("-", "--", "-.", ":")  # so that lines which coincide can all be seen


def draw_lines(ax: Axes, series: Series, x: Any = None, **axis: Any) -> None:
    """A named line for each series, against `x` or 1, 2, ...; `axis` goes to `ax.set`."""
    for k, (name, y) in enumerate(series.items()):
        ax.plot(np.arange(1, len(y) + 1) if x is None else x, y, DASHES[k % 4], label=name)
    ax.set(**axis)
    if len(series) > 1:
        ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)


def lines(series: Series, x: Any = None, **axis: Any) -> Figure:
    """`draw_lines` as a figure."""
    figure, ax = new_figure(size=(6.4, 3.2))
    draw_lines(ax, series, x, **axis)
    return figure


def lines_side_by_side(panels: Mapping[str, Series], **axis: Any) -> Figure:
    """A panel of lines for each quantity, which labels its vertical axis."""
    figure, axes = new_figure(1, len(panels), size=(4.3 * len(panels), 3.1), squeeze=False)
    for ax, (label, series) in zip(axes[0], panels.items()):
        draw_lines(ax, series, ylabel=label, **axis)
        ax.set_ylim(bottom=min(0, ax.get_ylim()[0]))
    return figure


def runs_as_dots(runs: Series, label: str, digits: int = 1) -> Figure:
    """A row for each method: a dot for each of its runs, and their mean and standard deviation."""
    figure, ax = new_figure(size=(7.4, 0.9 + 0.42 * len(runs)))
    for row, values in enumerate(runs.values()):
        ax.plot(values, np.full(len(values), row), "o", color=BLUE, alpha=0.55)
        summary = f"  {np.mean(values):.{digits}f} ± {np.std(values, ddof=1):.{digits}f}"
        ax.text(1, row, summary, va="center", transform=ax.get_yaxis_transform())
    ax.set_yticks(range(len(runs)), list(runs))
    ax.set(xlabel=label, ylim=(len(runs) - 0.5, -0.5))
    return figure


def runs_by_depth(runs: Series, depths: Sequence[int], label: str) -> Figure:
    """For each model's (depths, seeds) results, a dot a run and a line through the means."""
    figure, ax = new_figure(size=(6.4, 3.2))
    means = {name: np.mean(values, axis=1) for name, values in runs.items()}
    draw_lines(ax, means, depths, xscale="log", xlabel="depth K", ylabel=label)
    for line, values in zip(list(ax.lines), runs.values()):
        ax.plot(depths, values, "o", color=line.get_color(), alpha=0.55)
    ax.set_xticks(depths, [str(depth) for depth in depths])
    ax.xaxis.set_minor_locator(NullLocator())
    return figure


def timings(milliseconds: Mapping[str, float], log: bool = False) -> Figure:
    """A labelled bar for each time."""
    figure, ax = new_figure(size=(7.4, 0.9 + 0.36 * len(milliseconds)))
    bars = ax.barh(list(milliseconds), list(milliseconds.values()), 0.65, color=BLUE, log=log)
    ax.bar_label(bars, [f"{float(f'{ms:.3g}'):g}" for ms in milliseconds.values()], padding=3)
    ax.set_xlabel("milliseconds (each grid line is ten times the last)" if log else "milliseconds")
    ax.margins(x=0.12)
    ax.yaxis.grid(False)
    ax.invert_yaxis()
    return figure


def matrices(panels: Mapping[str, Array], rows: str = "node i", columns: str = "node j") -> Figure:
    """Small matrices with their numbers written in. Entries of -infinity are greyed out."""
    high, wide = next(iter(panels.values())).shape
    size = (len(panels) * (0.9 + 0.43 * wide) + 0.3, 0.95 + 0.43 * high)
    figure, axes = new_figure(1, len(panels), size=size, squeeze=False)
    scale = signed_scale(*(1.3 * matrix[np.isfinite(matrix)] for matrix in panels.values()))
    for ax, (title, matrix) in zip(axes[0], panels.items()):
        known = np.isfinite(matrix)
        fills = scale.to_rgba(np.where(known, matrix, 0))
        fills[~known] = (0.9, 0.9, 0.9, 1)
        ax.imshow(fills)
        for (i, j), value in np.ndenumerate(matrix):
            text = "0" if value == 0 else f"{value:z.2f}" if known[i, j] else "-∞"
            ink = ink_on(fills[i, j]) if known[i, j] and value else ARROW
            ax.text(j, i, text.replace("-", "−"), ha="center", va="center", size=8.5, color=ink)
        ax.set(xticks=range(matrix.shape[1]), yticks=range(len(matrix)), xlabel=columns)
        ax.set_title(title, size=11, color=INK)
        ax.grid(False)
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    axes[0, 0].set_ylabel(rows)
    return figure

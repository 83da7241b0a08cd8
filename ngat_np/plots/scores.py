"""A model's answers on the test part: one picture for each kind of label."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.metrics import METRICS, Confusion
from ngat_np.models import Model
from ngat_np.plots.lettering import with_fonts
from ngat_np.plots.predictions import MAX_NAMED, MAX_POINTS, short
from ngat_np.plots.style import BLUE, GREY, INK, new_figure
from ngat_np.tasks.labelled import class_names


def answers_and_baselines(
    model: Model, answers: Array, labels: Array, item: str, name: str, values: Mapping[str, float]
) -> Figure:
    """Bars of those values of the named metric that are not NaN, and the answers (R, C)."""
    names, kind, metric = class_names(model.trained_on), model.label_kind, METRICS[name]
    side = 3 + 0.22 * min(max(len(names), 1 if kind.has_columns else 5), MAX_NAMED)
    figure, (bars, ax) = new_figure(1, 2, size=(side + 5, side), width_ratios=(3, side))
    known = {who: metric.scale * value for who, value in values.items() if not math.isnan(value)}
    drawn = bars.bar(list(known), list(known.values()), color=[BLUE] + [GREY] * (len(known) - 1))
    bars.bar_label(drawn, fmt=metric.show if metric.is_error else "%.1f")
    bars.set(ylabel=f"test {metric.axis}", ylim=(0, None if metric.is_error else 108))
    bars.tick_params(axis="x", labelsize=9)
    bars.grid(False)
    PICTURES[kind.name].draw(ax, kind, answers, labels, names, f"test {item}s")
    return with_fonts(figure)


def _confusion(ax: Any, kind: Any, answers: Array, labels: Array, names: Any, what: str) -> None:
    counts = Confusion.of(labels, kind.decide(answers), names).counts
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    ax.set(xlabel="predicted class", ylabel="true class")
    ax.set_title(f"{what}; darker is more of a row", size=10)
    ax.grid(False)
    if len(names) <= MAX_NAMED:
        names = [short(name) for name in names]
        ax.set_xticks(range(len(names)), names, rotation=35, ha="right", size=9)
        ax.set_yticks(range(len(names)), names, size=9)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.55 else INK
            ax.text(column, row, counts[row, column], ha="center", va="center", c=colour, size=9)


def _against_true(ax: Any, kind: Any, answers: Array, labels: Array, names: Any, what: str) -> None:
    rows = np.random.default_rng(0).permutation(len(labels))[:MAX_POINTS]
    size, alpha = (24, 0.8) if len(rows) < 200 else (9, 0.5)
    ax.scatter(labels[rows], answers[rows, 0], size, BLUE, alpha=alpha, linewidths=0)
    ends = min(*ax.get_xlim(), *ax.get_ylim()), max(*ax.get_xlim(), *ax.get_ylim())
    ax.plot(ends, ends, color=GREY, linestyle="--", linewidth=1)
    name = "value" if names == ["0"] else short(names[0], 40)
    ax.set(xlabel=f"true {name}", ylabel="predicted", xlim=ends, ylim=ends, aspect="equal")
    ax.locator_params(nbins=5)
    ax.grid(True)
    ax.set_title(f"{len(rows):,} {what}; on the line is exactly right", size=10)


def _by_label(ax: Any, kind: Any, answers: Array, labels: Array, names: Any, what: str) -> None:
    tally = kind.tally(answers, labels, names)
    shown = np.argsort(-tally.sizes, kind="stable")[:MAX_NAMED][::-1]
    ax.barh(range(len(shown)), 100 * np.nan_to_num(tally.f1[shown]), color=BLUE)
    ticks = [f"{short(names[k])} ({tally.sizes[k]:,})" for k in shown]
    ax.set_yticks(range(len(shown)), ticks, size=9)
    ax.set(xlabel="F1 (%)", xlim=(0, 100))
    ax.grid(False)
    ax.set_title(f"the commonest labels (and their {what})", size=10)


class Picture(NamedTuple):
    file: str  # in a run's folder
    draw: Callable[..., None]


PICTURES = {
    "class": Picture("confusion.png", _confusion),
    "number": Picture("predicted.png", _against_true),
    "several": Picture("labels.png", _by_label),
}

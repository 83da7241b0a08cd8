"""Does attention find the edges that matter?"""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.style import BLUE, GREY, INK, ORANGE, new_figure

_BINS = 2.0 ** np.arange(-6.125, 3.2, 0.25)  # the middle of one bin is 1


def accuracy_bars(runs: Mapping[str, Sequence[float]], title: str) -> Figure:
    """A bar for each model's mean accuracy in %, on an axis that a slider does not move."""
    figure, ax = new_figure(size=(6.4, 1.1 + 0.36 * len(runs)))
    bars = ax.barh(list(runs), [np.mean(values) for values in runs.values()], 0.65, color=BLUE)
    ax.bar_label(bars, fmt="%.0f", label_type="center", color="white")
    for row, values in enumerate(runs.values()):
        if len(values) > 1:
            ax.plot(values, [row] * len(values), "o", color=INK, markersize=4)
    ax.set(xlim=(0, 100), xlabel="test accuracy (%)", title=title)
    ax.yaxis.grid(False)
    ax.invert_yaxis()
    return figure


def weights_side_by_side(graph: Graph, is_true: Array, weights: Mapping[str, Array]) -> Figure:
    """A panel for each model's weights (E,): those of true and of false edges, as histograms.

    Each weight is shown as a multiple of what the plain mean would give. Self-loops are left out.
    """
    size = (3.1 * len(weights) + 0.3, 3.1)
    figure, axes = new_figure(1, len(weights), size, squeeze=False, sharex=True)
    between = graph.sources != graph.targets
    kinds = ("true", is_true & between, BLUE, ""), ("false", ~is_true & between, ORANGE, "///")
    for ax, (title, values) in zip(axes[0], weights.items()):
        ratios = np.clip(values * graph.degrees[graph.targets], _BINS[0], _BINS[-1])
        for name, chosen, colour, hatch in kinds:
            shares = 100 * np.histogram(ratios[chosen], _BINS)[0] / max(chosen.sum(), 1)
            style = {"color": colour, "alpha": 0.55, "hatch": hatch, "fill": True}
            ax.stairs(shares, _BINS, label=f"{name} edges", **style)
        ax.axvline(1, color=GREY, linewidth=1)
        ax.set(title=title, xscale="log")
        ax.set_xticks([1 / 64, 1 / 8, 1, 8], ["≤ 1/64", "1/8", "1", "8"])
        ax.minorticks_off()
    axes[0, 0].set_ylabel("% of the edges")
    axes[0, 0].legend(frameon=False, loc="upper left")
    figure.supxlabel("weight, as a multiple of the plain mean's", size="medium")
    return figure

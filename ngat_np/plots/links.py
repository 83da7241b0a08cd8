"""Pairs of nodes: which are held out, and how their scores fall."""

import numpy as np
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.graphs import draw_graph, layout
from ngat_np.plots.style import BLUE, ORANGE, new_figure

_KINDS = ((True, "a hidden link", BLUE, "-"), (False, "no link", ORANGE, ":"))


def questions(whole: Graph, seen: Graph, pairs: Array, truth: Array) -> Figure:
    """The graph that the model sees, and beside it the pairs (P, 2) that it is asked about."""
    figure, (left, right) = new_figure(1, 2, size=(9.2, 3.5))
    points, radius = layout(whole), 0.22 / whole.n_nodes**0.5
    draw_graph(left, seen, points, radius=radius)
    draw_graph(right, Graph.from_edges([], [], whole.n_nodes), points, radius=radius)
    for kind, name, colour, dashes in _KINDS:
        ends = points[pairs[truth == kind]].T
        right.plot(*ends, dashes, color=colour, linewidth=2)[0].set_label(name)
    left.set_title("what the model sees", size=11)
    right.set_title("what it is asked", size=11)
    figure.legend(loc="outside lower right", ncols=2, frameon=False)
    return figure


def score_heaps(scores: Array, truth: Array, title: str) -> Figure:
    """A histogram of the linked pairs' scores, and one of the others'."""
    figure, ax = new_figure(size=(6.4, 3))
    bins = np.linspace(np.quantile(scores, 0.01), np.quantile(scores, 0.99), 31)
    for kind, name, colour, dashes in _KINDS:
        counts, _ = np.histogram(scores[truth == kind].clip(bins[0], bins[-1]), bins)
        ax.stairs(counts, bins, fill=True, color=colour, alpha=0.25)
        ax.stairs(counts, bins, color=colour, linestyle=dashes, linewidth=1.8, label=name)
    ax.set(xlabel="score", ylabel="pairs")
    ax.set_title(title, size=11)
    figure.legend(loc="outside right center", frameon=False)
    return figure

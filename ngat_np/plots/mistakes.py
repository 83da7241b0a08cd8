"""Where a student's gradient is wrong, and what that does to training."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from ngat_np.graph import Graph
from ngat_np.plots.curves import run_curves
from ngat_np.plots.graphs import draw_graph
from ngat_np.plots.style import BLUE, GREY, INK, RED, new_figure
from ngat_np.training import Run

RADIUS = 0.22  # of a node, on a ring of radius 1
CHARACTER, LINE, PANEL = 0.078, 0.23, 2.4  # inches


def mistake_figure(
    graph: Graph, with_edges: bool, nodes: Sequence[int], edges: Sequence[int], name: str,
    rows: Sequence[tuple[str, str, str, bool]],
) -> Figure:  # fmt: skip
    """Mark these nodes and edges. Each row is a place, expected, actual, and if it is wrong."""
    table = [(name, "expected", "yours", False), *rows]
    a, b, c = (max(map(len, column)) for column in list(zip(*table))[:3])
    lines = [f"{p:{a}}  {e:>{b}}    {y:>{c}}  {'wrong' * bad:5}" for p, e, y, bad in table]
    drawn = with_edges or bool(nodes)
    widths = [PANEL] * drawn + [CHARACTER * len(lines[0]) + 0.2]
    height = max(LINE * len(lines) + 0.3, PANEL if with_edges and graph.n_nodes > 2 else 1.1)
    figure, _ = new_figure(1, len(widths), (sum(widths), height), width_ratios=widths)
    for ax in figure.axes:
        ax.set_axis_off()
    if drawn:
        ax, n = figure.axes[0], graph.n_nodes
        colours = [RED if node in nodes else "white" for node in range(n)]
        draw = partial(draw_graph, ax, colours=colours, names=range(n), radius=RADIUS)
        if with_edges:  # on a ring
            angles, wrong = 2 * np.pi * np.arange(n) / n, np.isin(range(graph.n_edges), edges)
            weights, fills = np.where(wrong, 0.3, 0.1), np.where(wrong, RED, GREY)
            draw(graph, np.c_[-np.cos(angles), np.sin(angles)], weights=weights, edge_colours=fills)
        else:  # in a row
            draw(Graph.from_edges([], [], n), np.c_[0.7 * np.arange(n), np.zeros(n)])
            ax.set_ylim(-0.7, 0.7)
    for k, (line, row) in enumerate(zip(lines, table)):
        figure.axes[-1].text(
            0, 0.5 + ((len(lines) - 1) / 2 - k) * LINE / height, line, va="center", size=9,
            family="monospace", color=RED if row[3] else INK, weight="normal" if k else "bold",
            parse_math=False,
        )  # fmt: skip
    return figure


def beside_reference(yours: Run | None, reference: Run | None, title: str) -> Figure:
    """Two learning curves. The reference is wide, so that it shows under a curve that agrees."""
    wide = {"label": "reference", "color": GREY, "linewidth": 4, "alpha": 0.6}
    thin = {"label": "your functions", "color": BLUE, "linewidth": 1.2}
    lines = [(run, style) for run, style in ((reference, wide), (yours, thin)) if run]
    figure = run_curves(lines, title, "training loss")
    figure.axes[0].legend(frameon=False)
    return figure

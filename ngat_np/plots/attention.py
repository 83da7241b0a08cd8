"""Pictures of node attention on a graph that is small enough to work by hand."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.graphs import (
    PALE,
    class_colours,
    draw_graph,
)
from ngat_np.plots.panels import numbers
from ngat_np.plots.style import BLUE, GREY, INK, ORANGE, RED, new_figure


def draw_vector(
    ax: Axes, end: Array, colour: str, name: str, start: Array | None = None, gap: float = 11
) -> None:
    """An arrow in the plane, named `gap` points beyond its tip."""
    start = np.zeros(2) if start is None else start
    arrow = {"arrowstyle": "-|>", "color": colour, "lw": 1.8, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", tuple(end), (start[0], start[1]), arrowprops=arrow)
    x, y = (end - start) / (np.linalg.norm(end - start) or 1) * gap
    ax.annotate(
        name, tuple(end), (x, y), textcoords="offset points", ha="center", va="center", size=11
    )
    ax.update_datalim([start, end])


def graph_and_vectors(
    graph: Graph, z: Array, topics: Array, node: int | None = None, weights: Array | None = None
) -> Figure:
    """The graph beside its vectors z (N, 2). With a node: its weights, and where they take it."""
    figure, (left, right) = new_figure(1, 2, size=(9.2, 3.1), width_ratios=(1.1, 1))
    colours, names = class_colours(topics), range(graph.n_nodes)
    if node is None or weights is None:
        draw_graph(left, graph, colours=colours, names=names)
        left.set_title("the graph", size=11)
        right.set_title("each node's vector", size=11)
    else:
        draw_graph(
            left, graph, colours=colours, names=names, ringed=[node], weights=weights, into=node,
            edge_names=numbers(weights), width=1.3,
        )  # fmt: skip
        neighbours = graph.sources[graph.edges_into(node)]
        colours = [colour if j in neighbours else PALE for j, colour in enumerate(colours)]
        out = (graph.matrix(weights) @ z)[node]
        right.plot(*out, "*", color=RED, markersize=15, label="with these weights", zorder=5)
        mean = z[neighbours].mean(axis=0)
        if not np.allclose(mean, out):
            right.plot(
                *mean, "o", color=INK, fillstyle="none", label="with equal weights", zorder=6
            )
        figure.legend(loc="outside lower right", ncols=2, frameon=False, fontsize=9)
        left.set_title(f"weights of the messages into node {node}", size=11)
        right.set_title(f"the vectors, and node {node}'s new one", size=11)
    reach = np.linalg.norm(z, axis=1).max() + 1
    for j, vector in enumerate(z):
        # Where tips meet, their names queue up beyond them.
        ahead = np.sum(np.linalg.norm(z[:j] - vector, axis=1) < reach / 8)
        draw_vector(right, vector, colours[j], f"$z_{j}$", gap=11 + 18 * ahead)
    right.set(xlim=(-reach, reach), ylim=(min(0, z[:, 1].min()) - 0.9, reach), aspect="equal")
    return figure


def edge_arrays(graph: Graph, node: int, values: Mapping[str, Array]) -> Figure:
    """The CSR arrays and any other (E,) arrays as rows of boxes, with one node's slice marked."""
    rows = {"edge number": range(graph.n_edges), "targets": graph.targets, "sources": graph.sources}
    rows |= {name: numbers(array) for name, array in values.items()}
    figure, ax = new_figure(size=(9.2, 0.9 + 0.36 * len(rows)))
    for y, (name, row) in enumerate(rows.items()):
        ax.text(-0.2, y + 0.5, name, ha="right", va="center", color=INK if y else GREY)
        for e, entry in enumerate(row):
            ax.text(e + 0.5, y + 0.5, entry, ha="center", va="center", color=INK if y else GREY)
            if y:
                fill = "#FBE3AE" if graph.targets[e] == node else "white"
                ax.add_patch(Rectangle((e, y), 1, 1, facecolor=fill, edgecolor=PALE))
    ax.vlines(graph.indptr, 1, len(rows) + 0.3, color=INK, linewidth=1.6)
    for i, start in enumerate(graph.indptr):
        weight = "bold" if i in (node, node + 1) else "normal"
        ax.text(
            start,
            len(rows) + 0.4,
            f"indptr[{i}]\n= {start}",
            ha="center",
            va="top",
            weight=weight,
            size=9,
        )
    ax.set(xlim=(-2.2, graph.n_edges + 0.8), ylim=(len(rows) + 1.7, 0))
    ax.set_axis_off()
    return figure


def two_paths() -> Figure:
    """The layer as a flow chart: z reaches the output as a message, and through the weights."""
    figure, ax = new_figure(size=(8, 2))
    places = {"$z$": (0, 0), "scores $e$": (1, 1), "weights $a$": (2, 1), "$o$": (3, 0)}
    box = {"boxstyle": "round,pad=0.45", "fc": "white", "ec": INK}
    z, e, a, o = (
        ax.text(*at, name, ha="center", va="center", size=12, bbox=box)
        for name, at in places.items()
    )
    for start, end, colour in ((z, e, ORANGE), (e, a, ORANGE), (a, o, ORANGE), (z, o, BLUE)):
        arrow = {"arrowstyle": "-|>", "color": colour, "lw": 2.5, "mutation_scale": 16}
        arrow |= {"patchA": start.get_bbox_patch(), "patchB": end.get_bbox_patch()}
        ax.annotate("", end.get_position(), start.get_position(), arrowprops=arrow, zorder=4)
    for x, y, step in (
        (0.3, 0.6, "compare"),
        (1.48, 1.12, "share"),
        (2.65, 0.6, "mix"),
        (1.5, 0.09, "mix"),
    ):
        ax.text(x, y, step, ha="center", style="italic")
    ax.text(1.5, 0.62, "the attention path", ha="center", color="#A87400", weight="bold")
    ax.text(1.5, -0.25, "the message path", ha="center", color=BLUE, weight="bold")
    ax.set(xlim=(-0.2, 3.2), ylim=(-0.35, 1.35))
    ax.set_axis_off()
    return figure

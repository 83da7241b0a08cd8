"""Pictures of what attention cannot do, and of what positions add."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.charts import draw_lines
from ngat_np.plots.graphs import draw_graph, hops_from, signed_scale
from ngat_np.plots.style import ORANGE, new_figure


def attention_matrices(panels: Mapping[str, Array], rows: str, columns: str) -> Figure:
    """Each matrix of weights on a colour scale of its own, with a dot on each row's largest."""
    size = (3.2 * len(panels), 3.0)
    figure, axes = new_figure(1, len(panels), size, squeeze=False, sharey=True)
    for ax, (title, matrix) in zip(axes[0], panels.items()):
        figure.colorbar(ax.imshow(matrix, cmap="Blues", vmin=0), ax=ax, shrink=0.7)
        ax.plot(matrix.argmax(axis=1), range(len(matrix)), "o", color=ORANGE, markersize=5)
        ax.set(title=title, xlabel=columns)
        ax.locator_params(integer=True)
        ax.grid(False)
    axes[0, 0].set_ylabel(rows)
    return figure


def by_distance(graph: Graph, node: int, sensitivities: Mapping[str, Array]) -> Figure:
    """For each model's sizes (N,), their mean at each distance from the node, relative to all."""
    hops = hops_from(Graph.from_edges(graph.sources, graph.targets, graph.n_nodes), node)
    distances = np.unique(hops[np.isfinite(hops)]).astype(int)
    series = {}
    for name, sizes in sensitivities.items():
        shares = np.array([sizes[hops == k].mean() for k in distances]) / sizes.sum()
        series[name] = np.where(shares > 0, shares, np.nan)  # out of reach, the line ends
    figure, ax = new_figure(size=(6.4, 3.4))
    axis = {"xlabel": "distance from the node that answers", "ylabel": "share of the gradient"}
    draw_lines(ax, series, distances, yscale="log", xticks=distances, **axis)
    return figure


def circles(panels: Mapping[str, tuple[Graph, Array]]) -> Figure:
    """Graphs with their nodes in order on a circle, each coloured by a signed value (N,)."""
    figure, axes = new_figure(1, len(panels), (3.0 * len(panels), 3.2), squeeze=False)
    scale = signed_scale(*(values for _, values in panels.values()))
    for ax, (title, (graph, values)) in zip(axes[0], panels.items()):
        angles = 2 * np.pi * np.arange(graph.n_nodes) / graph.n_nodes
        points = np.c_[np.sin(angles), np.cos(angles)]
        draw_graph(ax, graph, points, colours=scale.to_rgba(values), radius=0.055)
        ax.set_title(title)
    return figure

"""Where a random walk goes, and where it puts the nodes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.graph import Graph, once_per_graph
from ngat_np.plots.graphs import class_colours, draw_graph, layout, size_scale
from ngat_np.plots.style import BLUE, new_figure

_layout = once_per_graph(layout)  # a slider draws the same graph again and again


def heat(
    graph: Graph, panels: Mapping[str, Array], ringed: Sequence[int] = (), walk: Array | None = None
) -> Figure:
    """The graph once for each title, coloured by its chances (N,), and perhaps with a walk."""
    figure, axes = new_figure(1, len(panels), size=(3.6 + 3.6 * len(panels), 3.9), squeeze=False)
    points, scale = _layout(graph), size_scale(*panels.values(), decades=2)
    look = {"names": range(graph.n_nodes), "ringed": ringed, "radius": 0.3 / graph.n_nodes**0.5}
    for ax, (title, chances) in zip(axes[0], panels.items()):
        draw_graph(ax, graph, points, colours=scale.to_rgba(chances), **look)
        if walk is not None:
            ax.plot(*points[walk].T, color=BLUE, linewidth=3, zorder=1.5)
        ax.set_title(title, size=11)
    figure.colorbar(scale, ax=axes[0], label="chance", shrink=0.8)
    return figure


def placed(graph: Graph, vectors: Array, labels: Array, title: str) -> Figure:
    """The graph with each node at its vector (N, 2), in the colour of its class."""
    figure, ax = new_figure(size=(6.4, 4))
    radius = 0.02 * np.ptp(vectors, axis=0).max()
    draw_graph(ax, graph, vectors, colours=class_colours(labels), radius=radius)
    ax.set_title(title, size=11)
    return figure

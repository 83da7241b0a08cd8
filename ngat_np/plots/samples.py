"""What a sampler keeps of a graph."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.graphs import PALE, draw_graph
from ngat_np.plots.panels import graph_panels
from ngat_np.plots.style import BLUE, ORANGE


def kept_edges(
    graph: Graph, batch: Sequence[int], edges: Mapping[str, Array], idle: Mapping[str, Array]
) -> Figure:
    """For each sampler, the edges into the batch that it kept, and the nodes drawn in vain."""
    figure, places = graph_panels(graph, list(edges), columns=3)
    for place, (name, kept) in zip(places, edges.items()):
        colours = np.full(graph.n_nodes, "white", object)
        colours[list(idle.get(name, ()))] = PALE
        colours[graph.sources[kept]] = ORANGE
        colours[list(batch)] = BLUE
        arrows = np.isin(np.arange(graph.n_edges), kept) & (graph.sources != graph.targets)
        draw_graph(
            *place, colours=list(colours), weights=0.4 * arrows, ringed=batch,
            radius=0.27 / graph.n_nodes**0.5,
        )  # fmt: skip
    figure.supxlabel("ringed: the batch; dark edges: kept; grey nodes: drawn in vain", size=9)
    return figure

"""Different small graphs side by side: molecules, their colourings, and their atoms' weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.graphs import class_colours, draw_graph, layout
from ngat_np.plots.style import GREEN, RED, SKY, new_figure

Molecule = tuple[Graph, Sequence[str]]  # and the element of each atom
_ELEMENTS = {"C": "#E6E6E6", "N": SKY, "O": RED}


def side_by_side(
    panels: Mapping[str, tuple[Graph, Sequence[Any], Any]], columns: int = 2
) -> Figure:
    """Each graph with its nodes' names and colours, and all edges about equally long."""
    places = [_in_bond_lengths(graph) for graph, _, _ in panels.values()]
    x, y = np.abs(np.vstack(places)).max(axis=0) + 0.45
    rows, inches = -(-len(panels) // columns), min(0.6, 4.6 / (columns * x))
    size = (max(columns * 2 * x * inches, 7), rows * (2 * y * inches + 0.4))
    figure, _ = new_figure(rows, columns, size)
    for ax, (title, (graph, names, colours)), points in zip(figure.axes, panels.items(), places):
        draw_graph(ax, graph, points, colours=colours, names=names, radius=0.3)
        ax.collections[0].set_linewidth(1.8)
        ax.set(xlim=(-x, x), ylim=(-y, y))
        ax.set_title(title, size=11)
    return figure


def by_element(molecules: Mapping[str, Molecule], columns: int = 2) -> Figure:
    """Carbon is grey, nitrogen blue, oxygen red, and the halogens green."""
    panels = {
        title: (graph, atoms, [_ELEMENTS.get(atom, GREEN) for atom in atoms])
        for title, (graph, atoms) in molecules.items()
    }
    return side_by_side(panels, columns)


def by_colour(graphs: Mapping[str, Graph], colours: Sequence[Array]) -> Figure:
    """Each graph with its nodes' colours, which are numbers. The titles count them."""
    panels = {}
    for (title, graph), own in zip(graphs.items(), colours):
        names = [chr(ord("a") + colour) for colour in own]
        panels[f"{title}\n{' '.join(sorted(names))}"] = graph, names, class_colours(own)
    return side_by_side(panels)


def by_weight(title: str, molecule: Molecule, shares: Array) -> Figure:
    """The atoms, coloured by their shares (N,) of a pooling."""
    relative = shares * len(shares)
    scale = ScalarMappable(Normalize(0, max(2, relative.max())), colormaps["YlOrRd"])
    figure = side_by_side({title: (*molecule, scale.to_rgba(relative))}, columns=1)
    figure.colorbar(scale, ax=figure.axes, label="weight ÷ an equal share")
    return figure


def _in_bond_lengths(graph: Graph) -> Array:
    points, bonds = layout(graph, flat=True), graph.sources != graph.targets
    lengths = np.linalg.norm(points[graph.sources] - points[graph.targets], axis=1)[bonds]
    return (points - (points.max(axis=0) + points.min(axis=0)) / 2) / np.median(lengths)

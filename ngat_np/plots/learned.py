"""Pictures of the attention that has been learned on a large graph."""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.data import Dataset
from ngat_np.graph import Graph
from ngat_np.plots.graphs import (
    class_colours,
    draw_graph,
    hops_from,
    patch_around,
    size_scale,
)
from ngat_np.plots.panels import numbers
from ngat_np.plots.style import BLUE, ORANGE, new_figure


def scores_by_class(data: Dataset, panels: Mapping[str, Array]) -> Figure:
    """Histograms of (E,) cosines, for edges within a class and between two; self-loops left out."""
    graph = data.graph
    same = data.labels[graph.sources] == data.labels[graph.targets]
    kinds = {"same class": same & (graph.sources != graph.targets), "different classes": ~same}
    figure, (axes,) = new_figure(1, len(panels), size=(9.2, 2.9), sharey=True, squeeze=False)
    for ax, (title, scores) in zip(axes, panels.items()):
        for (name, chosen), colour in zip(kinds.items(), (BLUE, ORANGE)):
            share = np.full(chosen.sum(), 100 / chosen.sum())
            bins = np.linspace(-1, 1, 21).tolist()
            ax.hist(
                scores[chosen].clip(-1, 1), bins, weights=share, color=colour, alpha=0.6, label=name
            )
            ax.axvline(scores[chosen].mean(), color=colour, linestyle="--")
        ax.set_title(title, size=11)
        ax.set(xlabel="cosine between the two ends (dashed: mean)", xticks=[-1, -0.5, 0, 0.5, 1])
    axes[0].set_ylabel("% of that kind of edge")
    axes[0].legend(frameon=False, loc="upper left", fontsize=9)
    return figure


def mixed_neighbourhoods(data: Dataset, weights: Array) -> list[int]:
    """Twelve nodes with 4 to 6 neighbours, most but not all of their own class.

    They are evenly spaced in rank, from the one whose weights most favour its class to the least.
    """
    graph = data.graph
    other = data.labels[graph.sources] != data.labels[graph.targets]
    strangers, friends = graph.sum_by_target(other * 1), graph.sum_by_target(~other * 1) - 1
    nodes = np.flatnonzero((strangers > 0) & (friends > strangers) & (abs(graph.degrees - 6) <= 1))
    on_strangers = graph.sum_by_target(other * weights) * graph.degrees
    against_uniform = on_strangers[nodes] / strangers[nodes]
    ranks = np.linspace(0, len(nodes) - 1, 12).astype(int)
    return nodes[against_uniform.argsort()][ranks].tolist()


def one_neighbourhood(data: Dataset, node: int, panels: Mapping[str, Array]) -> Figure:
    """The messages into one node of a large graph, under each (E,) array of weights."""
    neighbours = data.graph.sources[data.graph.edges_into(node)]
    order = np.argsort(np.where(neighbours == node, -1, data.labels[neighbours]), kind="stable")
    figure, _ = new_figure(1, len(panels), size=(3.9 * len(panels), 3.7))
    n = len(order)
    star = Graph.from_edges(np.zeros(n - 1, int), np.arange(1, n), n)
    # A fan, which leaves the top free for the self-loop.
    angles = np.radians(np.linspace(150, 390, n - 1))
    points = np.vstack([[0, 0], np.column_stack([np.cos(angles), np.sin(angles)])])
    for ax, (title, weights) in zip(figure.axes, panels.items()):
        shown = np.zeros(star.n_edges)
        shown[:n] = weights[data.graph.edges_into(node)][order]
        draw_graph(
            ax, star, points, colours=class_colours(data.labels[neighbours[order]]), ringed=[0],
            weights=shown, edge_names=numbers(shown), radius=0.13, width=3,
        )  # fmt: skip
        ax.set(xlim=(-1.2, 1.2), ylim=(-1.2, 0.8))
        ax.set_title(title, size=11)
    figure.supxlabel(f"node {node} (ringed) and its neighbours; colour is the true class", size=9)
    return figure


def varied_patch(data: Dataset) -> int:
    """A training node that draws well: within two hops, 15 to 36 nodes, a tree, many classes."""

    def merit(node: int) -> tuple[bool, bool, float]:
        graph, nodes, _ = patch_around(data.graph, node, 2)
        hops = hops_from(graph, int(nodes.searchsorted(node)))
        crossings = np.sum(hops[graph.sources] > hops[graph.targets]) - graph.n_nodes + 1
        strangers = np.mean(data.labels[nodes] != data.labels[node])
        variety = len(set(data.labels[nodes])) + 10 * min(strangers, 0.3)
        return 15 <= len(nodes) <= 36, data.graph.degrees[node] > 4, variety - crossings

    return int(max(data.split.train, key=merit))


def rings(graph: Graph, hops: Array) -> Array:
    """(N, 2) positions: hop 0 in the middle, hop 1 around it, and hop 2 behind a neighbour."""
    families: dict[int, list[int]] = {node: [] for node in np.flatnonzero(hops == 1).tolist()}
    for node in np.flatnonzero(hops == 2).tolist():
        parents = [j for j in graph.sources[graph.edges_into(node)] if hops[j] == 1]
        families[min(parents, key=lambda j: len(families[j]))].append(node)
    angles, start = np.zeros(graph.n_nodes), 0.0
    for parent, children in families.items():
        room = max(len(children), 1.5) + 0.5
        angles[parent] = start + room / 2
        angles[children] = angles[parent] + np.arange(len(children)) - (len(children) - 1) / 2
        start += room
    angles *= 2 * np.pi / (start or 1)
    return np.array([0, 0.46, 1])[hops.astype(int), None] * np.c_[np.cos(angles), np.sin(angles)]


def there_and_back(data: Dataset, node: int, first: Array, second: Array, d_z: Array) -> Figure:
    """Two layers' attention (E,) on the way in to a node, and its gradient d_z on the way out."""
    graph, nodes, edges = patch_around(data.graph, node, 2)
    centre = int(nodes.searchsorted(node))
    hops = hops_from(graph, centre)
    inward = hops[graph.sources] > hops[graph.targets]
    weights = inward * np.where(graph.targets == centre, second[edges], first[edges])
    weights = weights[inward | inward[graph.reverse] | (graph.sources == graph.targets)]
    graph = Graph.from_edges(graph.sources[inward], graph.targets[inward], graph.n_nodes)
    sizes = np.linalg.norm(d_z[nodes], axis=1)
    scale = size_scale(sizes, decades=2)

    figure, (forward, backward) = new_figure(1, 2, size=(9, 5.7))
    draw = partial(
        draw_graph, graph=graph, positions=rings(graph, hops), ringed=[centre], radius=0.07, width=3
    )
    draw(forward, weights=weights, colours=class_colours(data.labels[nodes]))
    draw(backward, weights=weights[graph.reverse], colours=scale.to_rgba(sizes))
    forward.set_title("Forward: messages flow in", weight="bold")
    backward.set_title("Backward: the gradient flows out", weight="bold")
    for ax in (forward, backward):
        ax.set(xlim=(-1.12, 1.12), ylim=(-1.36, 1.12))
    note = (
        f"{data.name.title()}, within two hops of a labelled node (ringed).\n"
        "Width is learned attention; colour is the true class."
    )
    forward.text(0, -1.2, note, ha="center", va="top", size=9.5, linespacing=1.6, parse_math=False)
    bar = figure.colorbar(scale, backward.inset_axes((0.2, 0.045, 0.6, 0.022)), location="bottom")
    bar.set_label("size of the gradient of the ringed node's loss", size=9.5, labelpad=3)
    bar.ax.tick_params(labelsize=8)
    return figure

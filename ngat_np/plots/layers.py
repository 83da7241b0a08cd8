"""Pictures of a node's states layer by layer: how they are weighed, and how they collapse."""

from collections.abc import Mapping

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.attention import draw_vector
from ngat_np.plots.graphs import class_colours, draw_graph, layout, patch_around
from ngat_np.plots.style import BLUE, GREY, INK, RED, new_figure


def states_and_weights(states: Array, weights: Array, query: Array, name: str) -> Figure:
    """One node's states (K, 2) and the vector that scores them, beside their weights (K,)."""
    figure, (plane, bars) = new_figure(1, 2, size=(8, 3.2), width_ratios=(1.3, 1))
    for k, state in enumerate(states):
        draw_vector(plane, state, BLUE, f"$h_{k}$")
    draw_vector(plane, query, INK, name)
    plane.plot(*(weights @ states), "*", color=RED, markersize=15, zorder=5)
    ends = np.vstack([states, query, [0, 0]])
    low, high = ends.min(axis=0) - 0.6, ends.max(axis=0) + 0.6
    plane.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    plane.set_title("the states, and their mixture (star)", size=11)
    drawn = bars.bar([f"$h_{k}$" for k in range(len(states))], weights, 0.6, color=BLUE)
    bars.bar_label(drawn, fmt="%.2f")
    bars.set(ylim=(0, 1.05), ylabel="weight")
    return figure


def layer_weights(panels: Mapping[str, Array]) -> Figure:
    """For each (K, N) array of weights, faint lines for about 150 nodes, and the mean of all."""
    figure, axes = new_figure(
        1, len(panels), size=(3.1 * len(panels), 3), sharey=True, squeeze=False
    )
    for ax, (title, weights) in zip(axes[0], panels.items()):
        depths = np.arange(len(weights))
        some = weights[:, :: max(1, weights.shape[1] // 150)]
        one, *_ = ax.plot(depths, some, color=BLUE, alpha=0.2, linewidth=0.8)
        (mean,) = ax.plot(depths, weights.mean(axis=1), "o-", color=INK, markersize=4)
        ax.set(xticks=depths, xlabel="layer k")
        ax.set_title(title, size=11)
    axes[0, 0].set(ylabel="weight", ylim=(0, max(0.5, axes[0, 0].get_ylim()[1])))
    axes[0, 0].legend([one, mean], ["one node", "mean of all"], frameon=False)
    return figure


def preferred_depth(graph: Graph, labels: Array, weights: Array, node: int) -> Figure:
    """Around one node: the true classes, each node's mean depth, and that node's weights (K, N)."""
    patch = patch_around(graph, node, 2)
    figure, (left, middle, bars) = new_figure(1, 3, size=(9.4, 3.2), width_ratios=(1.3, 1.3, 1))
    depths = np.arange(len(weights))
    scale = ScalarMappable(Normalize(0, len(weights) - 1), "viridis")
    points, ringed = layout(patch.graph), [int(patch.nodes.searchsorted(node))]
    fills = class_colours(labels[patch.nodes]), scale.to_rgba(depths @ weights[:, patch.nodes])
    for ax, colours, title in zip((left, middle), fills, ("true class", "preferred depth")):
        draw_graph(ax, patch.graph, points, colours=colours, ringed=ringed, radius=0.075)
        ax.set_title(title, size=11)
    bars.bar(depths, weights[:, node], color=scale.to_rgba(depths), edgecolor=GREY)
    bars.set(xticks=depths, xlabel="layer k (and key to the colours)", ylabel="weight", ylim=(0, 1))
    bars.set_title(f"node {node} (ringed)", size=11)
    return figure


def clouds(panels: Mapping[str, Array], labels: Array, same_plane: bool = True) -> Figure:
    """Each (N, d) array as a dot a node, coloured by class, all at one scale so shrinking shows.

    The plane is that in which the first array varies most or, without `same_plane`, each one's own.
    """
    size = (min(9.2, 3.2 * len(panels)), min(3.2, 9.2 / len(panels) + 0.4))
    figure, axes = new_figure(1, len(panels), size=size, squeeze=False)
    first, reach = next(iter(panels.values())), 0.0
    for ax, (title, h) in zip(axes[0], panels.items()):
        reference = first if same_plane else h
        centre = reference.mean(axis=0)
        plane = np.linalg.svd(reference - centre, full_matrices=False)[2][:2].T
        points = (h - centre) @ plane
        reach = max(reach, 1.1 * np.percentile(np.abs(points), 99.9))
        ax.scatter(*points.T, s=5, c=class_colours(labels), linewidths=0)
        ax.set_title(title, size=11)
        ax.spines[:].set(visible=True, color=GREY)
    for ax in axes[0]:
        ax.set(xlim=(-reach, reach), ylim=(-reach, reach), xticks=[], yticks=[], aspect="equal")
    return figure

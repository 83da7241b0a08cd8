"""Pictures of a trained model's results: its embeddings, and one node's reasons."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.graphs import class_colours, draw_graph
from ngat_np.plots.lettering import drawable, with_fonts
from ngat_np.plots.style import BLUE, COLOURS, GREY, MARKERS, new_figure

MAX_NAMED, MAX_POINTS = 20, 3000


def save(figure: Figure, path: Path) -> None:
    """A letter that the font lacks shows as a box, which needs no warning of its own."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(path)


def embedding_map(embeddings: Array, labels: Array, classes: Sequence[str]) -> Figure:
    """Embeddings (N, any) on their first two principal components, coloured by label."""
    nodes = np.random.default_rng(0).permutation(len(labels))[:MAX_POINTS]
    centred = embeddings[nodes] - embeddings[nodes].mean(axis=0)
    directions = np.linalg.svd(centred, full_matrices=False)[2][:2]
    points = np.pad(centred @ directions.T, ((0, 0), (0, 1)))
    figure, ax = new_figure(size=(7.5, 4.4))
    present = np.unique(labels[nodes]).tolist()
    size = 28 if len(nodes) < 500 else 7
    for k in present:
        x, y = points[labels[nodes] == k, :2].T
        ax.scatter(x, y, size, class_colours(np.array([k])), marker=_marker(k), linewidths=0)
    ax.set(xlabel="first principal component", ylabel="second")
    by_label = "" if present == [-1] else ", by label"
    part = f"{len(nodes):,} of " if len(nodes) < len(labels) else ""
    ax.set_title(f"embeddings of {part}the {len(labels):,} nodes{by_label}", size=11)
    if by_label and len(present) <= MAX_NAMED:
        names = [short(classes[k]) if k >= 0 else "no label" for k in present]
        look = {"frameon": False, "markerscale": (40 / size) ** 0.5}
        figure.legend(ax.collections, names, loc="outside right center", **look)
    return with_fonts(figure)


def neighbours_and_layers(
    title: str, node: str, own_class: int, ids: Sequence[str], predicted: Sequence[int],
    weights: Array, n_neighbours: int, classes: Sequence[str], layers: Array,
) -> Figure:  # fmt: skip
    """The messages into `node` from `ids`, which may include itself, and its layers' weights."""
    ratios = [ratio for ratio, values in ((2, ids), (1, layers)) if len(values)]
    size = (3.1 * sum(ratios) + 0.4, 4.6)
    figure, _ = new_figure(1, len(ratios), size=size, width_ratios=ratios)
    figure.suptitle(short(title, 32 * sum(ratios)), size=11)
    if len(ids):
        ax, others = figure.axes[0], [at for at, name in enumerate(ids) if name != node]
        kinds = [own_class, *(predicted[at] for at in others)]
        own = weights[ids.index(node)] if node in ids else 0
        _fan(ax, [ids[at] for at in others], kinds, np.array([own, *weights[others]]))
        part = "its" if len(others) == n_neighbours else f"the heaviest {len(others)} of"
        ax.set_title(f"attention on {part} {n_neighbours:,} neighbours, mean over layers", size=10)
        present = sorted(set(kinds))
        marks = [Line2D([], [], ls="", marker="o", c=c) for c in class_colours(np.array(present))]
        names = [f"predicted {short(classes[k])}" for k in present]
        figure.legend(marks, names, loc="outside lower left", ncols=3, frameon=False, fontsize=9)
    if len(layers):
        _layer_bars(figure.axes[-1], layers)
    return with_fonts(figure)


def effects_and_layers(
    title: str, caption: str, ids: Sequence[str], effects: Array, layers: Array
) -> Figure:
    """A bar for the effect of leaving each node out, and the layers' weights if there are any."""
    ratios = [2, 1] if len(layers) else [2]
    figure, _ = new_figure(1, len(ratios), size=(3.1 * sum(ratios) + 0.4, 4.6), width_ratios=ratios)
    figure.suptitle(short(title, 32 * sum(ratios)), size=11)
    ax = figure.axes[0]
    ax.barh(range(len(ids)), effects, color=[BLUE if x > 0 else GREY for x in effects])
    ax.set_yticks(range(len(ids)), [short(name) for name in ids])
    ax.set_xlabel(fill(short(caption, 240), 60), size=9)
    ax.invert_yaxis()
    ax.grid(False, axis="y")
    if len(layers):
        _layer_bars(figure.axes[-1], layers)
    return with_fonts(figure)


def _layer_bars(ax: Axes, layers: Array) -> None:
    ax.bar(range(len(layers)), layers, color=BLUE)
    ax.axhline(1 / len(layers), color=GREY, linestyle="--", linewidth=1)
    ax.set(xlabel="layer (edges away)", xticks=range(0, len(layers), 1 + len(layers) // 12))
    ax.set_title("weight of each layer (dashed: equal)", size=10)
    ax.grid(False, axis="x")


def _fan(ax: Axes, names: list[str], kinds: list[int], weights: Array) -> None:
    """The node on the right, and its neighbours in an arc from the heaviest down."""
    n = len(names)
    star = Graph.from_edges(np.zeros(n, int), np.arange(1, n + 1), n + 1)
    heights = 0.2 * ((n - 1) / 2 - np.arange(n))
    points = np.vstack([[0, 0], np.column_stack([-np.sqrt(1.7 - heights**2), heights])])
    draw_graph(
        ax, star, points, colours=class_colours(np.array(kinds)), ringed=[0], radius=0.075,
        weights=np.pad(weights, (0, star.n_edges - n - 1)), width=0.55 / weights.max(),
    )  # fmt: skip
    for (x, y), name, weight in zip(points[1:], names, weights[1:]):
        ax.text(x - 0.12, y, f"{short(name)}  {weight:.3f}", ha="right", va="center", size=9)
    if weights[0]:
        ax.text(0.27, 0, f"itself\n{weights[0]:.3f}", va="center", size=9)
    ax.set(xlim=(-2.9, 0.6), ylim=(-1.25, 1.25))


def _marker(k: int) -> str:
    """Once the colours repeat, the marker differs."""
    return MARKERS[(k + k // len(COLOURS)) % len(MARKERS)]


def short(name: str, limit: int = 24) -> str:
    """A user's text, cut to size, in which a dollar sign does not start a formula."""
    cut = name if len(name) <= limit else name[: limit - 1] + "…"
    return drawable(cut).replace("$", r"\$")

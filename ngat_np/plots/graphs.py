"""Graphs drawn as graphs: attention as the width of an arrow, values as the colour of a node."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize, to_rgba_array
from matplotlib.patches import Circle
from scipy.sparse.csgraph import dijkstra

from ngat_np.arrays import Array
from ngat_np.graph import Graph
from ngat_np.plots.style import COLOURS, GREY, INK

PALE, ARROW = "#D5D5D5", "#555555"
BEND = 0.13  # of an edge's length: keeps j → i apart from i → j
_CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "zorder": 4}


class Patch(NamedTuple):
    """A part of a graph. `x[nodes]` and `weights[edges]` cut the whole graph's arrays to it."""

    graph: Graph
    nodes: Array
    edges: Array


def hops_from(graph: Graph, node: int) -> Array:
    """(N,) the fewest edges between `node` and each node; infinity where there is no path."""
    return dijkstra(graph.matrix(np.ones(graph.n_edges)), indices=node)


def patch_around(graph: Graph, node: int, hops: int = 1) -> Patch:
    """The nodes within `hops` edges of `node`, in increasing order, and the edges among them."""
    inside = hops_from(graph, node) <= hops
    nodes = np.flatnonzero(inside)
    edges = np.flatnonzero(inside[graph.sources] & inside[graph.targets])
    sources, targets = nodes.searchsorted([graph.sources[edges], graph.targets[edges]])
    return Patch(Graph.from_edges(sources, targets, len(nodes)), nodes, edges)


def layout(graph: Graph, flat: bool = False) -> Array:
    """(N, 2) positions within ±1, the same at every call, for up to a few hundred nodes.

    `flat` starts from the best flat map of the distances, so that no ring comes out twisted.
    """
    import networkx

    network = networkx.Graph(zip(graph.sources.tolist(), graph.targets.tolist()))
    # Nodes with no path between them are set just further apart than any that have one.
    hops = networkx.floyd_warshall_numpy(network, range(graph.n_nodes))
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    distances = {node: dict(enumerate(row)) for node, row in enumerate(hops)}
    start = dict(enumerate(_flat_map(hops))) if flat else None
    places = networkx.kamada_kawai_layout(network, distances, start)
    points = np.array([places[node] for node in range(graph.n_nodes)])
    points = _nudged_apart(points, 0.66 / graph.n_nodes**0.5)
    # Pages are wide, so turn the longest direction to the horizontal.
    points = points @ np.linalg.svd(points)[2].T
    first_off_axis = (np.abs(points) > 1e-3).argmax(axis=0)
    points /= np.abs(points).max() or 1
    return points * np.where(points[first_off_axis, [0, 1]] < 0, -1, 1)


def _flat_map(distances: Array) -> Array:
    """(N, 2) by classical scaling, with a little noise to part the nodes that coincide."""
    centring = np.eye(len(distances)) - 1 / len(distances)
    sizes, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    points = axes[:, -2:] * np.sqrt(np.abs(sizes[-2:]))
    return points + np.random.default_rng(0).normal(0, 0.01, points.shape)


def _nudged_apart(points: Array, gap: float) -> Array:
    """Nodes with nearly the same neighbours land on each other; move them about `gap` apart."""
    for _ in range(30):
        offsets = points[:, None] - points
        distances = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-12
        points = points + 0.25 * (offsets * np.maximum(gap / distances - 1, 0)).sum(axis=1)
    return points


def signed_scale(*arrays: Array, middle: str = "white") -> ScalarMappable:
    """Blue for negative, `middle` for 0 and red for positive, wide enough for all the arrays."""
    top = max(float(np.abs(values).max()) for values in arrays) or 1.0
    colours = LinearSegmentedColormap.from_list("signed", ["#0B559F", middle, "#C2261B"], 255)
    return ScalarMappable(Normalize(-top, top), colours)


def size_scale(*arrays: Array, decades: float = 3) -> ScalarMappable:
    """Yellow to dark red over the top few powers of ten. Exactly 0 is white."""
    top = max(float(values.max()) for values in arrays) or 1.0
    colours = colormaps["YlOrRd"].with_extremes(bad="white")
    return ScalarMappable(LogNorm(top / 10**decades, top), colours)


def class_colours(labels: Array) -> list[str]:
    """A colour for each node's class, and grey for a node without one."""
    return [COLOURS[label % len(COLOURS)] if label >= 0 else GREY for label in labels]


def draw_graph(
    ax: Axes, graph: Graph, positions: Array | None = None, *, colours: Any = "white",
    names: Sequence[Any] | None = None, weights: Array | None = None, edge_colours: Any = ARROW,
    edge_names: Sequence[str] | None = None, into: int | None = None, ringed: Sequence[int] = (),
    radius: float | None = None, width: float = 1.0,
) -> None:  # fmt: skip
    """Draw the nodes as discs, filled with `colours` (one, or N) and labelled with `names`.

    With `weights` (E,), each edge of non-zero weight is an arrow from its source to its target,
    weight × `width` radii wide; `into` keeps only the arrows into that node. Without, edges are
    plain lines. For values as colours, pass `signed_scale(values).to_rgba(values)`.
    """
    points = layout(graph) if positions is None else np.asarray(positions, float)
    radius = radius or _radius(points)
    shown = np.zeros(graph.n_edges, bool) if weights is None else weights > 0
    if into is not None:
        shown &= graph.targets == into

    plain = (graph.sources < graph.targets) & ~shown & ~shown[graph.reverse]
    lines = np.stack([points[graph.sources[plain]], points[graph.targets[plain]]], axis=1)
    colour, thickness = PALE if shown.any() else GREY, 1.5 if len(lines) < 20 else 0.7
    ax.add_collection(LineCollection(list(lines), colors=colour, linewidths=thickness, zorder=1))
    if weights is not None:
        arrows = []
        for e in np.flatnonzero(shown).tolist():
            route = _route(graph, points, e, radius, BEND if shown[graph.reverse[e]] else 0)
            thickness = weights[e] * width * radius
            arrows.append(_arrow(route, thickness, radius))
            if edge_names is not None:
                loop = graph.sources[e] == graph.targets[e]
                _name_beside(
                    ax, route[: None if loop else len(route) * 2 // 3 + 1], thickness, edge_names[e]
                )
        fills = np.broadcast_to(to_rgba_array(edge_colours), (graph.n_edges, 4))[shown]
        ax.add_collection(PolyCollection(arrows, facecolors=fills, linewidths=0, zorder=2))

    fills = np.broadcast_to(to_rgba_array(colours), (graph.n_nodes, 4))
    rims = np.where(np.isin(np.arange(graph.n_nodes), ringed), 2.4, 0.7)
    for point, fill, rim in zip(points, fills, rims):
        ax.add_patch(Circle(point, radius, facecolor=fill, edgecolor=INK, linewidth=rim, zorder=3))
    for (x, y), name, fill in zip(points, () if names is None else names, fills):
        ax.text(x, y, str(name), color=ink_on(fill), size=10, parse_math=False, **_CENTRED)

    margin = radius * (1.3 if weights is None else 3.2)  # room for the self-loops
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()


def ink_on(fill: Array) -> str:
    """The colour of text that can be read on this RGBA fill."""
    return INK if np.dot(fill[:3], (0.3, 0.6, 0.1)) > 0.5 else "white"


def _radius(points: Array) -> float:
    if len(points) == 1:
        return 1.0
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    return 0.17 * float(np.median(np.sort(gaps, axis=1)[:, 1])) or 1.0


def _route(graph: Graph, points: Array, e: int, radius: float, bend: float) -> Array:
    """(S, 2) points along edge e, from the rim of its source to the rim of its target."""
    node = graph.targets[e]
    start, end, t = points[graph.sources[e]], points[node], np.linspace(0, 1, 80)[:, None]
    if graph.sources[e] == node:
        angle = _widest_gap(points[graph.sources[graph.edges_into(node)]] - end)
        turn = angle + np.pi * (2 * t - 1)
        centre = end + 1.65 * radius * np.array([np.cos(angle), np.sin(angle)])
        curve = centre + 1.05 * radius * np.hstack([np.cos(turn), np.sin(turn)])
    else:
        sideways = (end - start) @ np.array([[0, -1], [1, 0]])
        curve = start + t * (end - start) + 2 * t * (1 - t) * bend * sideways
    clear = np.minimum(*(np.linalg.norm(curve - p, axis=1) for p in (start, end))) > 1.05 * radius
    return curve[clear] if clear.sum() > 2 else curve


def _name_beside(ax: Axes, route: Array, width: float, name: str) -> None:
    """Write to the right of the route's middle, which is the outside of a bend or a loop."""
    middle = len(route) // 2
    x, y = route[middle + 1] - route[middle - 1]
    right = np.array([y, -x]) / (np.hypot(x, y) or 1)
    offset = right * (4 + 2.8 * len(name), 8)  # in points: about half the text's size
    at = route[middle] + right * width / 2
    ax.annotate(name, at, offset, textcoords="offset points", size=9, parse_math=False, **_CENTRED)


def _widest_gap(offsets: Array) -> float:
    """The direction that is furthest from every neighbour."""
    x, y = offsets[offsets.any(axis=1)].T
    if not len(x):
        return np.pi / 2
    angles = np.sort(np.arctan2(y, x))
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    middles = angles + gaps / 2
    return middles[np.argmax(gaps + 0.05 * np.sin(middles))]  # upward, if it is nearly a tie


def _arrow(route: Array, width: float, radius: float) -> Array:
    """The outline of a band of this width along the route, with a head at its end."""
    head = 0.4 * radius + 0.6 * width
    to_go = np.linalg.norm(np.diff(route, axis=0), axis=1)[::-1].cumsum()
    shaft = route[: max(2, np.sum(to_go > head))]
    along = np.gradient(shaft, axis=0)
    along[-1] = route[-1] - shaft[-1]
    across = along[:, ::-1] * (-1, 1) / np.maximum(np.linalg.norm(along, axis=1), 1e-12)[:, None]
    barb = across[-1] * (0.16 * radius + 0.7 * width)
    tip = [shaft[-1] + barb, route[-1], shaft[-1] - barb]
    return np.vstack([shaft + across * width / 2, tip, (shaft - across * width / 2)[::-1]])

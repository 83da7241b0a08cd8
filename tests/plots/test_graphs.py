import numpy as np
import pytest
from matplotlib.collections import LineCollection, PolyCollection

from ngat_np import Graph
from ngat_np.gradcheck.cases import small_graph
from ngat_np.plots.graphs import draw_graph, layout, patch_around, signed_scale, size_scale
from ngat_np.plots.style import new_figure

PAIR = Graph.from_edges([0], [1], 2)  # edges 0→0, 1→0, 0→1, 1→1
APART = np.array([[0.0, 0.0], [10.0, 0.0]])


def drawn(graph, *args, **options):
    _, ax = new_figure()
    draw_graph(ax, graph, *args, **options)
    return ax, {type(part): part for part in ax.collections}


@pytest.mark.parametrize(
    ("node", "hops", "nodes"), [(4, 0, [4]), (4, 1, [0, 4, 5]), (6, 2, [4, 5, 6]), (7, 3, [7])]
)
def test_a_patch_lists_its_edges_in_its_own_order(node, hops, nodes):
    graph = small_graph()
    patch = patch_around(graph, node, hops)
    assert patch.nodes.tolist() == nodes
    assert np.array_equal(patch.nodes[patch.graph.sources], graph.sources[patch.edges])
    assert np.array_equal(patch.nodes[patch.graph.targets], graph.targets[patch.edges])


@pytest.mark.parametrize("weight", [0.1, 0.8])
def test_an_arrow_is_as_wide_as_its_weight_and_points_at_its_target(weight):
    _, parts = drawn(PAIR, APART, weights=np.array([0, weight, 0, 0]), radius=1, width=2)
    (arrow,) = parts[PolyCollection].get_paths()
    x, y = arrow.vertices.T
    assert np.ptp(y[x > 5]) == pytest.approx(2 * weight)
    assert (x.min(), y[x.argmin()]) == pytest.approx((1.1, 0), abs=0.1)


def test_into_keeps_one_neighbourhood_and_leaves_the_other_edges_as_lines():
    graph = small_graph()
    names = [f"e{e}" for e in range(graph.n_edges)]
    ax, parts = drawn(graph, weights=np.full(graph.n_edges, 0.3), into=4, edge_names=names)
    assert len(parts[PolyCollection].get_paths()) == 3
    assert len(parts[LineCollection].get_segments()) == graph.n_links - 2
    assert [text.get_text() for text in ax.texts] == names[graph.edges_into(4)]


def test_values_become_colours_and_names_stay_readable_text():
    values = np.array([-2.0, 0.0])
    ax, _ = drawn(PAIR, colours=signed_scale(values).to_rgba(values), names=["$a^$", "b"])
    negative, zero = (disc.get_facecolor() for disc in ax.patches)
    assert negative[2] > negative[0] and min(zero) > 0.95
    assert ax.texts[0].get_color() == "white" != ax.texts[1].get_color()
    ax.figure.draw_without_rendering()  # would raise if the name were read as a formula


def test_only_zero_is_white_on_the_scale_of_sizes():
    sizes = np.array([0, 1e-12, 1])
    assert (size_scale(sizes).to_rgba(sizes).min(axis=1) == 1).tolist() == [True, False, False]


@pytest.mark.parametrize("graph", [Graph.from_edges([], [], 1), Graph.from_edges([], [], 3)])
def test_graphs_without_edges_are_drawn(graph):
    _, parts = drawn(graph, weights=np.ones(graph.n_edges))
    loops = parts[PolyCollection].get_paths()
    assert len(loops) == graph.n_nodes and all(np.isfinite(p.vertices).all() for p in loops)


def test_the_layout_is_repeatable_and_keeps_a_lone_node_in_view():
    points = layout(small_graph())
    gaps = np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(8, 1)]
    assert np.array_equal(points, layout(small_graph()))
    assert gaps.min() > gaps.max() / 10

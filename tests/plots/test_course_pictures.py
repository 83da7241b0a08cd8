"""That the course's pictures show the right numbers. The notebooks' own test draws them all."""

import numpy as np
import pytest
from matplotlib.collections import PolyCollection

from ngat_np.data import synthetic
from ngat_np.gradcheck.cases import small_graph
from ngat_np.graph import Graph
from ngat_np.ops.node_attention import node_attention
from ngat_np.plots import (
    attention,
    charts,
    gradients,
    layers,
    learned,
    links,
    molecules,
    panels,
    samples,
)
from ngat_np.plots.graphs import hops_from, patch_around


@pytest.fixture(scope="module")
def data():
    return synthetic(400)


@pytest.fixture(scope="module")
def weights(data):
    return node_attention(data.graph, np.random.default_rng(0).normal(size=(400, 3)))[1].weights


def texts(ax):
    return [text.get_text() for text in ax.texts]


def part(ax, kind):
    return next(found for found in ax.collections if type(found) is kind)


def test_a_matrix_is_written_row_by_row():
    (ax,) = charts.matrices({"m": np.array([[0, -0.5], [-np.inf, 1.234]])}).axes
    assert texts(ax) == ["0", "−0.50", "−∞", "1.23"]
    assert ax.texts[1].get_position() == (1, 0)


def test_runs_are_summed_up_by_mean_and_spread():
    (ax,) = charts.runs_as_dots({"a": [70, 80], "b": [50, 50]}, "accuracy").axes
    assert [text.strip() for text in texts(ax)] == ["75.0 ± 7.1", "50.0 ± 0.0"]


def test_panels_share_one_scale_of_colour():
    ones = np.ones(8)
    left, right = panels.values_on_graph(
        small_graph(), {"a": ones, "b": np.r_[1, 9 * ones[1:]]}, ""
    ).axes
    a, b = ([disc.get_facecolor() for disc in ax.patches] for ax in (left, right))
    assert np.array_equal(a[0], b[0]) and not np.array_equal(a[1], b[1])


def test_the_star_is_the_output_of_the_layer():
    graph, z = small_graph(), np.random.default_rng(0).normal(size=(8, 2))
    out, cache = node_attention(graph, z)
    _, plane = attention.graph_and_vectors(graph, z, [0] * 8, 4, cache.weights).axes
    star, ring = (line.get_xydata()[0] for line in plane.lines)
    assert np.allclose(star, out[4]) and np.allclose(ring, z[[0, 4, 5]].mean(axis=0))


@pytest.mark.parametrize("degrees", [0, 15, 150])
def test_the_names_of_vectors_do_not_overprint(degrees):
    z = np.array([[4.0, 3], [3, 4], [2, 0], [0, 0], [-3, 0]])
    angle = np.radians(degrees) + np.arctan2(3, 4)
    z[3] = 5 * np.cos(angle), 5 * np.sin(angle)
    graph = Graph.from_edges([0, 0, 0, 1, 3], [1, 2, 3, 2, 4], 5)
    figure = attention.graph_and_vectors(graph, z, [0] * 5, 0, np.ones(15) / 4)
    plane = figure.axes[1]
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in plane.texts if text.get_text()]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 5


def test_examples_run_from_the_most_helped_to_the_most_misled(data, weights):
    graph, against_uniform = data.graph, []
    for node in learned.mixed_neighbourhoods(data, weights):
        edges = graph.edges_into(node)
        strangers = data.labels[graph.sources[edges]] != data.labels[node]
        against_uniform.append(weights[edges][strangers].mean() * graph.degrees[node])
    assert against_uniform == sorted(against_uniform)
    assert against_uniform[0] < 1 < against_uniform[-1]


def test_a_neighbourhood_starts_with_its_self_loop(data, weights):
    (ax,) = learned.one_neighbourhood(data, 200, {"w": weights}).axes
    own = weights[data.graph.edges_into(200)]
    assert sorted(texts(ax)) == sorted(f"{w:.2f}" for w in own)
    assert texts(ax)[0] == f"{own.max():.2f}"


@pytest.mark.parametrize(("panel", "inward"), [(0, True), (1, False)])
def test_messages_point_in_and_gradients_out(data, weights, panel, inward):
    node = learned.varied_patch(data)
    figure = learned.there_and_back(data, node, weights, weights, np.ones((400, 2)))
    graph, nodes, _ = patch_around(data.graph, node, 2)
    hops = hops_from(graph, nodes.searchsorted(node))
    arrows = part(figure.axes[panel], PolyCollection).get_paths()
    assert len(arrows) == np.sum(hops[graph.sources] > hops[graph.targets])
    for arrow in arrows:
        tail, tip = np.linalg.norm(arrow.vertices[[0, len(arrow.vertices) // 2 - 1]], axis=1)
        assert (tip < tail) == inward


def test_a_chord_across_a_kink_blends_both_slopes():
    (ax,) = gradients.chords(lambda x: max(x, 0), 0.5, [1.0], slope=1).axes
    assert ax.lines[-1].get_label() == "measured slope 0.750000"


def test_a_cloud_that_shrinks_is_drawn_smaller():
    h = np.random.default_rng(0).normal(size=(50, 4))
    first, second = layers.clouds({"a": h, "b": h / 10}, np.zeros(50, int)).axes
    assert first.get_xlim() == second.get_xlim()
    wide, narrow = (np.ptp(ax.collections[0].get_offsets().data) for ax in (first, second))
    assert narrow < wide / 5


def test_layers_are_numbered_from_0():
    (ax,) = layers.layer_weights({"w": np.full((3, 5), 1 / 3)}).axes
    assert ax.get_xticks().tolist() == [0, 1, 2]
    plane, _ = layers.states_and_weights(np.eye(2), np.ones(2) / 2, np.ones(2), "q").axes
    assert list(filter(None, texts(plane))) == ["$h_0$", "$h_1$", "q"]


def test_a_ring_with_two_tails_is_not_twisted():
    ring = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)]
    graph = Graph.from_edges(*np.transpose([*ring, (0, 6), (6, 7), (3, 8), (8, 9), (8, 10)]), 11)
    (ax,) = molecules.by_element({"m": (graph, ["C"] * 11)}, columns=1).axes
    points = np.array([disc.center for disc in ax.patches[:6]])
    assert np.allclose(np.linalg.norm(points - points.mean(axis=0), axis=1), 1, atol=0.25)


def test_a_sample_shows_its_edges_but_no_self_loop():
    graph = small_graph()
    kept = np.arange(graph.n_edges)[graph.edges_into(4)]
    (ax,) = samples.kept_edges(graph, [4], {"all": kept}, {}).axes
    assert len(part(ax, PolyCollection).get_paths()) == len(kept) - 1


def test_the_heaps_hold_every_pair_of_their_kind():
    scores = np.arange(200.0)
    (ax,) = links.score_heaps(scores, scores >= 150, "").axes
    heaps = dict(zip(*ax.get_legend_handles_labels()[::-1]))
    assert {name: heap.get_data().values.sum() for name, heap in heaps.items()} == {
        "a hidden link": 50,
        "no link": 150,
    }

"""Edge features stay with their edge, and the models that read them get them right."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import ngat_np as ng
from ngat_np.block import cut_block, whole_neighbourhoods
from ngat_np.data.links import split_links
from ngat_np.gradcheck.cases import SMALL, small_dataset, small_graph, small_graph_set
from ngat_np.gradcheck.cases import with_edge_features as with_features
from ngat_np.training.checks import check_task, small_task

NUMPY = ng.get_backend("numpy")


def by_ends(graph, names=None):
    names = np.arange(graph.n_sources) if names is None else names
    ends = zip(names[graph.sources].tolist(), names[graph.targets].tolist())
    return dict(zip(ends, graph.edge_features.tolist()))


@given(
    st.lists(st.tuples(*[st.integers(0, 3)] * 2, st.integers(-9, 9), st.integers(0, 2))),
    st.booleans(),
)
def test_a_merged_edge_has_the_mean_of_its_rows_and_an_unlisted_loop_zeros(rows, directed):
    a, b, values, weights = np.array(rows, int).reshape(-1, 4).T
    graph = ng.Graph.from_edges(a, b, 4, directed=directed, weights=weights, edge_features=values)
    for (source, target), [found] in by_ends(graph).items():
        named = (a == source) & (b == target) | (not directed) & (a == target) & (b == source)
        listed = values[named & (weights > 0)]
        assert found == pytest.approx(listed.mean() if len(listed) else 0, abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "message"),
    [([1], "2 edges need"), ([1, np.nan], "edge 1 hold NaN"), (["a", "b"], "real numbers")],
)
def test_bad_features_are_refused(rows, message):
    with pytest.raises(ng.InputError, match=message):
        ng.Graph.from_edges([0, 1], [1, 2], 3, edge_features=rows)


def test_the_two_directions_of_an_edge_cannot_differ():
    with pytest.raises(ng.InputError, match="same features"):
        replace(small_graph(), edge_features=np.arange(small_graph().n_edges))


def test_every_part_of_a_graph_keeps_them(uneven_graph):
    graph, nodes = with_features(uneven_graph), np.array([4, 0, 2])
    block = cut_block(graph, nodes, whole_neighbourhoods(graph, nodes), NUMPY.renumber)
    held_out = split_links(small_dataset(graph), 0).seen.graph
    for part in (block, graph.around(nodes[:1]), (graph.keep_nodes(nodes), nodes), (held_out,)):
        assert part[0].n_edges > part[0].n_nodes
        assert by_ends(*part).items() <= by_ends(graph).items()
    assert held_out.n_links < graph.n_links


def test_a_batch_keeps_them():
    graphs = small_graph_set()
    whole = with_features(graphs.nodes.graph)
    batch, _ = replace(graphs, nodes=replace(graphs.nodes, graph=whole)).batch(np.array([3, 2]))
    assert by_ends(batch.graph, np.array([11, 12, 8, 9, 10])).items() <= by_ends(whole).items()


def test_an_undirected_edge_leaves_in_both_directions():
    graph = with_features(small_graph())
    left = graph.keep_edges((graph.sources != 4) | (graph.targets != 5))
    assert by_ends(graph).keys() - by_ends(left).keys() == {(4, 5), (5, 4)}


def test_aggregate_edges_is_its_equation(ops, uneven_graph):
    graph, rng = with_features(uneven_graph), np.random.default_rng(0)
    a, z, w = (rng.normal(size=shape) for shape in (graph.n_edges, (graph.n_nodes, 3), (2, 3)))
    expected = np.zeros_like(z)
    for e, (j, i) in enumerate(zip(graph.sources, graph.targets)):
        expected[i] += a[e] * np.maximum(z[j] + graph.edge_features[e] @ w, 0)
    assert_allclose(ops.aggregate_edges(graph, a, z, w)[0], expected)


@pytest.mark.parametrize("model", ["ngat-plus", "mean-plus", "gin"])
def test_the_gradients_of_the_edge_parameters_are_right(model):
    work = small_task(NUMPY, model, "nodes", SMALL, small_dataset(with_features(small_graph())))
    assert "edge1" in work.model.params
    assert ("edge_score1" in work.model.params) == (model == "ngat-plus")
    assert check_task(work, directions=2)


@pytest.mark.parametrize("model", ["ngat-plus", "gin"])
def test_a_saved_run_keeps_them(model, tmp_path):
    data = small_dataset(with_features(small_graph()))
    run = ng.fit(data, model, epochs=2, backend="numpy")
    ng.Predictor(run.model, data).save(tmp_path / "run")
    loaded = ng.Predictor.load(tmp_path / "run")
    assert_array_equal(loaded.data.graph.edge_features, data.graph.edge_features)
    assert_allclose(loaded.model.predict(loaded.data), run.model.predict(data))


class Gated(ng.Model):
    """A student's model that cannot run without edge features."""

    def initial_params(self, rng):
        w = ng.glorot(self.n_features, self.n_classes, rng)
        return {"w": w, "u": np.zeros(self.n_edge_features)}

    def forward(self, inputs, rows, rng=None):
        graph = inputs.graph
        z, embed = self.ops.embed(inputs.features, self.params["w"])
        a, softmax = self.ops.edge_softmax(graph, graph.edge_features @ self.params["u"])
        out, mix = self.ops.aggregate(graph, a, z)
        return out[rows], (graph, rows, embed, softmax, mix)

    def backward(self, d_logits, cache):
        graph, rows, embed, softmax, mix = cache
        d_a, d_z = self.ops.aggregate_backward(ng.all_rows(d_logits, rows, graph.n_nodes), mix)
        d_u = self._to_u(graph, self.ops.edge_softmax_backward(d_a, softmax))
        return {"w": self.ops.embed_backward(d_z, embed), "u": d_u}

    def _to_u(self, graph, d_scores):
        return d_scores @ graph.edge_features


@pytest.mark.filterwarnings("error::ngat_np.InputWarning")
def test_an_own_model_reads_them_and_is_checked_on_them():
    report = ng.check_model(Gated)
    assert report and report.refused == ("a graph without edge features",)
    run = ng.fit(small_dataset(with_features(small_graph())), Gated, epochs=2, backend="numpy")
    assert run.model.params["u"].all()


def test_check_model_finds_a_mistake_that_only_edge_features_show():
    class Halved(ng.models.MeanPlus):
        def step_backward(self, d_out, cache):
            d_h, d_w = super().step_backward(d_out, cache)
            return d_h, {name: x / 2 if name == "edge" else x for name, x in d_w.items()}

    report = ng.check_model(Halved, depth=2, hidden=3)
    assert not report and report.failed_on == "a graph with edge features"


def test_a_subclass_with_its_own_backward_is_not_handed_parameters_that_it_does_not_know():
    class Flat(ng.models.NGATPlus):
        def score_backward(self, d_scores, cache):
            return 0.0, {"key": np.zeros((32, 16)), "log_beta": np.zeros(1)}

    with pytest.warns(ng.InputWarning, match="Flat ignores the edge features"):
        ng.fit(small_dataset(with_features(small_graph())), Flat, epochs=1, backend="numpy")


def test_ngat_plus_finds_the_one_neighbour_that_only_its_edges_kind_marks():
    n, rng = 200, np.random.default_rng(0)
    colours, targets = rng.integers(3, size=n), np.repeat(np.arange(n), 4)
    sources, marked = (targets + rng.integers(1, n, 4 * n)) % n, np.arange(4 * n) % 4 == 0
    graph = ng.Graph.from_edges(sources, targets, n, directed=True, edge_features=marked)
    split = np.split(np.arange(n), [100, 150])
    data = ng.Dataset("mentors", graph, np.eye(3)[colours], colours[sources[marked]], split)
    blind = replace(data, graph=replace(graph, edge_features=None))
    runs = [ng.fit(one, "ngat-plus", epochs=60, backend="numpy") for one in (data, blind)]
    assert runs[0].test["accuracy"] > 0.95 > 0.7 > runs[1].test["accuracy"]

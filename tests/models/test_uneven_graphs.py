"""Directions and weights: the equations, every gradient, and that each is really used."""

import dense
import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.data.splits import per_class_split
from ngat_np.gradcheck.cases import small_arrows, small_block, small_dataset
from ngat_np.models import MODELS
from ngat_np.recipes import get_recipe
from ngat_np.training.checks import check_op

Z = np.random.default_rng(0).standard_normal((8, 4))
ON_EDGES = [
    "edge_dot",
    "edge_add",
    "edge_softmax",
    "aggregate",
    "cosine_scores",
    "convolve",
    "node_attention",
    "scaled_attention",
    "additive_attention",
]
ON_NODES = {"task": "nodes", "backend": "numpy"}
SYMMETRIC = {
    "lanczosnet": "LanczosNet",
    "adalnet": "AdaLanczosNet",
    "lightgcn": "LightGCN",
    "chebnet": "ChebNet",
}
SYMMETRIC["label-propagation"] = "LabelPropagation"


def test_a_weight_multiplies_an_edges_share_before_it_is_normalised(ops, uneven_graph):
    for graph in (uneven_graph, small_block()):
        a, z = graph.matrix(graph.edge_weights(float)).toarray(), Z[: graph.n_sources]
        shares = a * np.exp([[dense.cos(z[i], other) for other in z] for i in range(len(a))])
        expected = shares / shares.sum(axis=1, keepdims=True) @ z
        assert_allclose(ops.node_attention(graph, z)[0], expected)
        d = graph.totals
        assert_allclose(ops.convolve(graph, z)[0], a / np.sqrt(np.outer(d[: len(a)], d)) @ z)


@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_the_unit_of_the_weights_does_not_matter(ops, unit):
    g, z = small_arrows(), Z.astype("f4")
    scaled = ng.Graph(g.indptr, g.sources, True, g.weights * unit)
    for op in (ops.node_attention, ops.convolve):
        assert op(scaled, z)[0].dtype == np.float32
        assert_allclose(op(scaled, z)[0], op(g, z)[0], rtol=1e-5)


@pytest.mark.parametrize("name", ON_EDGES)
def test_the_gradients_of_the_ops(name):
    """The kernels are held equal to these on the same graphs, in tests/kernels."""
    for graph in (small_arrows(), small_block()):
        assert (report := check_op(ng.get_backend("numpy"), name, graph, (2,))), str(report)


@pytest.mark.parametrize("name", MODELS)
def test_every_model_uses_both_or_refuses_by_name(name, tmp_path):
    g, recipe = small_arrows(), get_recipe("paper", name).changed(epochs=2, hidden=4)

    def trained(**kind):
        data = small_dataset(ng.Graph.from_edges(g.sources, g.targets, 8, **kind))
        before = ng.Predictor(ng.fit(data, name, recipe, **ON_NODES).model, data)
        before.save(tmp_path / "run", overwrite=True)
        assert ng.Predictor.load(tmp_path / "run").predictions().equals(before.predictions())
        return before.model.predict(data)

    plain = trained()
    assert np.abs(trained(weights=np.arange(1, 17)) - plain).max() > 1e-4
    if name in SYMMETRIC:
        with pytest.raises(ng.InputError, match=f"^{SYMMETRIC[name]} needs a symmetric graph"):
            trained(directed=True)
    else:
        assert np.abs(trained(directed=True) - plain).max() > 1e-4


def test_attention_and_explanations_keep_both(tmp_path):
    data = small_dataset(small_arrows())
    ng.Predictor(ng.fit(data, backend="numpy", epochs=2).model, data).save(tmp_path / "run")
    predictor = ng.Predictor.load(tmp_path / "run")
    into = predictor.attention().query("layer == 1 and target == '0'")
    assert dict(zip(into.source, into.edge_weight)) == {"0": 0.35, "2": 0.2, "3": 0.5}
    assert into.weight.sum() == pytest.approx(1)
    assert set(predictor.explain(0).nodes.id) == {"0", "2", "3"}
    assert "edge_weight" in str(predictor.explain(0))


def hinted(signal):
    """300 blank nodes and 90 beacons that show a class. Each blank node touches one of each class,
    so only the direction, or only the weight, says which of the three is its own."""
    rng, labels = np.random.default_rng(0), np.arange(300) % 3
    node, kind = np.repeat(np.arange(300), 3), np.tile(np.arange(3), 300)
    beacon, true = 300 + 3 * rng.integers(30, size=900) + kind, kind == labels[node]
    features = np.eye(4)[np.r_[np.full(300, 3), np.arange(90) % 3]]
    labels = np.r_[labels, np.full(90, -1)]
    ends = np.where(true, [beacon, node], [node, beacon])
    options = {"direction": {"directed": True}, "weight": {"weights": np.where(true, 5, 1)}}
    graph = ng.Graph.from_edges(*ends, 390, **options.get(signal, {}))
    return ng.Dataset("hinted", graph, features, labels, per_class_split(labels, 0, 20, 60))


@pytest.mark.parametrize("model", ["p-ngat", "gcn"])
def test_a_class_that_only_the_direction_or_only_the_weight_shows(ops, model):
    def accuracy(signal):
        return ng.fit(hinted(signal), model, "paper", backend=ops, depth=2, epochs=80).test_accuracy

    assert accuracy("neither") < 0.55
    assert min(accuracy("direction"), accuracy("weight")) > 0.95


def test_nor_does_it_matter_at_a_node_that_only_sends():
    graphs = [ng.Graph.from_edges([0], [1], 2, directed=True, weights=[w]) for w in (1, 1e4)]
    light, heavy = (ng.get_backend("numpy").convolve(g, np.ones((2, 1)))[0] for g in graphs)
    assert_allclose(light, heavy)

"""ChebNet, DAGNN, the residual GCN and the Laplacian term, against dense matrices."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.polynomial.chebyshev import chebval
from numpy.testing import assert_allclose
from scipy.special import expit

import ngat_np as ng
from ngat_np.arrays import ALL
from ngat_np.gradcheck.cases import small_arrows, small_dataset, small_graph
from ngat_np.recipes import RECIPES
from ngat_np.tasks import Nodes
from ngat_np.training.checks import check_op, small_model

WEIGHTED = ng.Graph.from_edges(
    [0, 0, 1, 4, 5, 5], [1, 2, 2, 5, 6, 5], 8, weights=[1, 2, 3, 4, 5, 6]
)
X = np.random.default_rng(0).standard_normal((8, 3))


def adjacency(graph, loops):
    matrix = graph.matrix(graph.edge_weights(float)).toarray()
    return matrix if loops else matrix * (1 - np.eye(8))


def scaled(matrix):
    scales = np.maximum(matrix.sum(axis=1), 1e-9) ** -0.5
    return scales[:, None] * matrix * scales


def polynomial(graph, k):
    """T_k(L - I), by way of the eigenvectors."""
    values, vectors = np.linalg.eigh(-scaled(adjacency(graph, loops=False)))
    return vectors * chebval(values, np.eye(k + 1)[k]) @ vectors.T


@pytest.mark.parametrize("graph", [small_graph(), WEIGHTED], ids=["plain", "weighted"])
def test_the_recurrence_filters_the_spectrum(ops, graph):
    expected = [polynomial(graph, k) @ X for k in range(6)]
    assert_allclose(ops.chebyshev(graph, X, 5)[0], expected, atol=1e-12)


@pytest.mark.parametrize("graph", [small_graph(), WEIGHTED], ids=["plain", "weighted"])
def test_the_laplacian_term_is_that_of_section_2_1(ops, graph):
    a = adjacency(graph, loops=False)
    quadratic = np.trace(X.T @ (np.diag(a.sum(axis=1)) - a) @ X)
    assert ops.laplacian_loss(graph, X)[0] == pytest.approx(2 * quadratic / a.sum())


def test_the_laplacian_term_takes_arrows_and_a_graph_without_edges(ops):
    assert check_op(ops, "laplacian_loss", small_arrows())
    loss, cache = ops.laplacian_loss(ng.Graph.from_edges([], [], 8), X)
    assert loss == 0 and not ops.laplacian_loss_backward(1, cache).any()


def test_chebnet_has_a_weight_for_each_polynomial(ops):
    model, inputs = small_model(ops, "chebnet", depth=2)

    def layer(h, w):
        return sum(polynomial(inputs.graph, k) @ h @ w_k for k, w_k in enumerate(np.hsplit(w, 3)))

    hidden = np.maximum(layer(inputs.features.toarray(), model.params["w0"]), 0)
    assert_allclose(model.forward(inputs, ALL)[0], layer(hidden, model.params["w1"]), atol=1e-12)


def test_chebnet_takes_another_order_and_refuses_what_it_cannot_do():
    quick = {"backend": "numpy", "epochs": 1, "hidden": 4}
    assert ng.fit(small_dataset(), "chebnet", order=4, **quick).model.params["w0"].shape == (5, 20)
    with pytest.raises(ng.InputError, match="order must be a whole number"):
        ng.fit(small_dataset(), "chebnet", order=1.5, **quick)
    with pytest.raises(ng.InputError, match="needs a symmetric graph"):
        ng.fit(small_dataset(small_arrows()), "chebnet", **quick)


def test_dagnn_gates_each_hop_of_the_logits(ops):
    model, inputs = small_model(ops, "dagnn")
    p, a = model.params, scaled(adjacency(inputs.graph, loops=True))
    z = np.maximum(inputs.features @ p["w0"] + p["bias0"], 0) @ p["w1"] + p["bias1"]
    hops = [np.linalg.matrix_power(a, k) @ z for k in range(4)]
    gates = np.array([expit(hop @ p["gate"] + p["gate_bias"]) for hop in hops])
    logits, cache = model.forward(inputs, ALL)
    assert_allclose(logits, sum(gate[:, None] * hop for gate, hop in zip(gates, hops)))
    assert_allclose(model.attention(cache).layers, gates / gates.sum(axis=0))


def test_a_residual_layer_keeps_a_path_past_the_mixing(ops):
    model, inputs = small_model(ops, "resgcn", norm="none", depth=2)
    (h, out), w = model.forward(inputs, ALL)[1].states, model.weights_of(1)
    mixed = scaled(adjacency(inputs.graph, loops=True)) @ h
    assert_allclose(out, np.maximum(mixed @ w["heard"] + h @ w["own"] + w["bias"], 0))


def test_manireg_learns_from_the_edges_and_predicts_without_them():
    data, quick = ng.load("karate"), {"backend": "numpy", "epochs": 40}
    alone, smooth = (
        ng.fit(data, "manireg", **quick, **more).model for more in ({"laplacian": 0}, {})
    )
    scores = [
        np.mean(model.predict(data).argmax(axis=1) == data.labels) for model in (alone, smooth)
    ]
    assert scores[0] < 0.8 and scores[1] > 0.9
    bare = replace(data, graph=ng.Graph.from_edges([], [], 34))
    assert_allclose(smooth.predict(bare), smooth.predict(data))
    assert all(Nodes.recipe(name, type(smooth), data).laplacian for name in RECIPES)


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("manireg", {"task": "links"}, "for nodes only"),
        ("label-propagation", {"laplacian": 1}, "needs no weight"),
        ("gcn", {"laplacian": 1, "sampler": "neighbour"}, "needs the whole graph"),
    ],
)
def test_the_laplacian_term_is_never_dropped_in_silence(model, settings, message):
    with pytest.raises(ng.InputError, match=message):
        ng.fit(ng.load("karate"), model, backend="numpy", **settings)


@pytest.mark.parametrize("kind", ["number", "several"])
@pytest.mark.parametrize("model", ["chebnet", "dagnn", "resgcn", "manireg"])
def test_they_learn_every_kind_of_label(model, kind):
    rng = np.random.default_rng(0)
    x = np.repeat(rng.standard_normal((30, 2)), 4, axis=0)  # four alike nodes in a row
    edges = [(i, i + 1) for i in range(119) if i % 4 < 3]
    data = ng.from_arrays(
        edges, x[:, 0] if kind == "number" else x > 0, x, label_kind=kind, keep_leaks=True
    )
    run = ng.fit(data, model, backend="numpy", epochs=60, lr=0.03)
    assert run.test["r2" if kind == "number" else "micro_f1"] > 0.7

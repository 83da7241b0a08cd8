import dense
import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np import check_model
from ngat_np.arrays import ALL
from ngat_np.gradcheck.cases import small_dataset
from ngat_np.training.checks import small_model

DATA = small_dataset()
A, X = dense.adjacency(DATA.graph), DATA.features.toarray().astype(float)


def states(p, propagate, first=X, depth=3):
    found = [dense.relu(first @ p["w0"])]
    for k in range(1, depth):
        found.append(dense.relu(propagate(found[-1] @ p[f"w{k}"])))
    return np.array(found)


def attend(z):
    return dense.node_attention(A, z)


def convolve(z):
    return dense.a_hat(A) @ z


def agnn(p):
    h = dense.relu(X @ p["w0"])
    return dense.node_attention(A, dense.node_attention(A, h, p["beta1"][0]), p["beta2"][0])


def gat_head(z, a):
    return dense.propagation(A, lambda v, u: dense.leaky(np.r_[z[v], z[u]] @ a.T.ravel())) @ z


def gat(p):
    h = X
    for k in range(3):
        parts = zip(np.hsplit(h @ p[f"w{k}"], 2), p[f"a{k}"], p[f"b{k}"])
        heads = [gat_head(z, a) + b for z, a, b in parts]
        h = dense.relu(np.hstack(heads))
    return np.mean(heads, axis=0)


LOGITS = {
    "p-ngat": lambda p: dense.parametric(states(p, attend), p["theta"]) @ p["classifier"],
    "np-ngat": lambda p: dense.nonparametric(states(p, attend)) @ p["classifier"],
    "ngcn": lambda p: states(p, attend)[-1] @ p["classifier"],
    "lgcn": lambda p: dense.parametric(states(p, convolve), p["theta"]) @ p["classifier"],
    "jknet": lambda p: np.hstack(states(p, convolve, convolve(X))) @ p["classifier"],
    "gcn": lambda p: convolve(states(p, convolve, convolve(X), 2)[1] @ p["w2"]),
    "agnn": lambda p: agnn(p) @ p["classifier"],
    "gat": gat,
}


@pytest.mark.parametrize("name", LOGITS)
def test_forward_is_the_papers_equations(ops, name):
    model, inputs = small_model(ops, name)
    expected = LOGITS[name](model.params)
    for rows in (ALL, np.array([6]), np.array([7, 3]), np.array([6])):
        assert_allclose(model.forward(inputs, rows)[0], expected[rows], atol=1e-12)


@pytest.mark.parametrize(("name", "pool"), [("max", np.max), ("mean", np.mean)])
def test_aggregators(ops, name, pool):
    model, inputs = small_model(ops, "p-ngat", aggregator=name)
    expected = pool(states(model.params, attend), axis=0) @ model.params["classifier"]
    assert_allclose(model.forward(inputs, ALL)[0], expected, atol=1e-12)


@pytest.mark.parametrize(
    "settings",
    [{"depth": 1}, {"depth": 7}, {"activation": "elu"}, {"aggregator": "max"}, {"dropout": 0}],
    ids=str,
)
def test_gradients_of_ngats_variants(ops, settings):
    report = check_model("p-ngat", backend=ops, **settings)
    assert report, str(report)


@pytest.mark.parametrize("name", ["np-ngat", "gcn"])
def test_too_few_layers_is_refused(name):
    with pytest.raises(ng.InputError, match="depth must be at least 2"):
        ng.fit(DATA, name, depth=1, backend="numpy")


def test_penalty_pulls_square_weights_to_the_identity_and_the_rest_to_zero():
    model, _ = small_model(ng.get_backend("numpy"), "p-ngat", identity_decay=0.5, weight_decay=0.1)
    assert_allclose(model.penalty_gradient("w1"), 0.5 * (model.params["w1"] - np.eye(4)))
    assert_allclose(model.penalty_gradient("w0"), 0.1 * model.params["w0"])

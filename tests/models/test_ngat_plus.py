from dataclasses import replace

import dense
import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.arrays import ALL
from ngat_np.data.degrees import degree_features
from ngat_np.gradcheck.cases import small_dataset
from ngat_np.models import NGATPlus
from ngat_np.training.checks import small_model

NUMPY, NUMBA = ng.get_backend("numpy"), ng.get_backend("numba")
DATA = small_dataset()
A, X = dense.adjacency(DATA.graph), DATA.features.toarray().astype(float)


def standardised(h):
    return (h - h.mean(axis=1, keepdims=True)) / np.sqrt(h.var(axis=1, keepdims=True) + 1e-5)


def attention(x, p, k):
    if f"key{k}" not in p:
        return A / A.sum(axis=1, keepdims=True)
    keys, beta = x @ p[f"key{k}"], np.exp(p[f"log_beta{k}"][0])
    return dense.propagation(A, lambda i, j: beta * dense.cos(keys[i], keys[j]))


@pytest.mark.parametrize("norm", ["layer", "none"])
@pytest.mark.parametrize("name", ["ngat-plus", "mean-plus"])
def test_forward_is_the_equations(ops, name, norm):
    model, inputs = small_model(ops, name, norm=norm, sharpness=3)
    p, normalise = model.params, standardised if norm == "layer" else np.asarray
    h = dense.relu(X @ p["w0"] + p["bias0"])
    for k in (1, 2):
        x = normalise(h)
        heard = attention(x, p, k) @ x @ p[f"heard{k}"]
        h = h + dense.relu(x @ p[f"own{k}"] + heard + p[f"bias{k}"])
    expected = normalise(h) @ p["classifier"] + p["bias"]
    for rows in (ALL, np.array([7, 3])):
        assert_allclose(model.forward(inputs, rows)[0], expected[rows], atol=1e-11)


@pytest.mark.parametrize(
    "settings", [{"depth": 1, "reads": "both"}, {"norm": "batch", "activation": "elu"}], ids=str
)
def test_gradients_of_its_variants(settings):
    assert (report := ng.check_model("ngat-plus", **settings)), str(report)


def test_layers_past_the_ninth_keep_their_own_weights():
    model = small_model(NUMPY, "ngat-plus", depth=13)[0]
    assert model.weights_of(1)["own"] is model.params["own1"]
    assert model.weights_of(11)["own"] is model.params["own11"]


def test_an_override_or_a_swapped_op_runs_on_the_fast_backend():
    class Deaf(NGATPlus):
        def score(self, graph, x, w):
            return np.where(graph.sources == graph.targets, 0.0, -1000), None

    def flat(graph, z):
        return np.zeros(graph.n_edges), None

    def weights(ops, kind):
        model, inputs = small_model(ops, kind)
        return model.attention(model.forward(inputs, ALL)[1]).edges[0]

    graph = DATA.graph
    assert_allclose(weights(NUMBA, Deaf), graph.sources == graph.targets)
    swapped = replace(NUMBA, cosine_scores=flat)
    assert_allclose(weights(swapped, NGATPlus), 1 / graph.degrees[graph.targets])


def test_degree_features_share_one_between_two_powers_of_two():
    star = ng.Graph.from_edges([0] * 5, range(1, 6), 7, directed=True)
    columns = degree_features(star).toarray()
    into, out = columns[:, :16], columns[:, 16:]
    assert_allclose(2 ** (into @ np.arange(16)), [1, 2, 2, 2, 2, 2, 1])
    assert_allclose(2 ** (out @ np.arange(16)), [6, 1, 1, 1, 1, 1, 1], rtol=1e-6)
    assert_allclose(degree_features(DATA.graph).sum(axis=1), 1)


def test_batch_norm_evaluates_with_the_moments_of_training(ops):
    quiet = dict(input_dropout=0, node_dropout=0, embedding_dropout=0, dropout=0, output_dropout=0)
    model, inputs = small_model(ops, "ngat-plus", norm="batch", **quiet)
    logits, cache = model.forward(inputs, ALL, np.random.default_rng(0))
    assert not np.allclose(model.forward(inputs, ALL)[0], logits)
    assert sorted(model.statistics(cache)) == sorted(model.running)
    model.params |= model.statistics(cache)
    assert_allclose(model.forward(inputs, ALL)[0], logits)


def test_a_subclass_may_end_the_name_of_a_parameter_with_a_digit():
    class Numbered(NGATPlus):
        def score_params(self, rng):
            return super().score_params(rng) | {"a1": rng.normal(size=1)}

    model, _ = small_model(NUMPY, Numbered, depth=13)
    for k in (1, 12):
        assert model.weights_of(k).keys() == {"own", "heard", "bias", "key", "log_beta", "a1"}
        assert model.weights_of(k)["a1"] is model.params[f"a1{k}"]

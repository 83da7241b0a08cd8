"""Computing each layer only where it is needed changes nothing that anyone reads."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.arrays import ALL
from ngat_np.kernels import layer, region
from ngat_np.kernels.runtime import threads
from ngat_np.models.inputs import Inputs
from ngat_np.samplers.exact import Focus
from ngat_np.settings import Recipe

NUMBA, NUMPY = ng.get_backend("numba"), ng.get_backend("numpy")
DATA = ng.data.synthetic(700, 600)


def build(data, ops, kind=ng.NGAT, **settings):
    recipe = Recipe(**{"depth": 4, "input_dropout": 0.2} | settings)
    return kind(recipe, ops, data.n_features, data.n_classes, np.random.default_rng(0))


def assert_same_step(data, rows, **settings):
    found = []
    for ops in (NUMBA, NUMPY):
        model = build(data, ops, **settings)
        inputs = Focus(model, model.prepare(data)).on(rows)
        assert isinstance(inputs, Inputs) == (ops is NUMPY)
        logits, cache = model.forward(inputs, rows, np.random.default_rng(1))
        found.append({"logits": logits} | model.backward(np.cos(logits), cache))
    for name, expected in found[1].items():
        assert_allclose(found[0][name], expected, atol=2e-5 * np.abs(expected).max(), err_msg=name)


@pytest.fixture(autouse=True)
def unset_rows_are_nan(monkeypatch):
    def poisoned(shape, dtype):
        return np.full(shape, np.nan, dtype)

    monkeypatch.setattr(layer, "empty", poisoned)
    monkeypatch.setattr(threads, "BLOCK_WORK", 500)


@pytest.mark.parametrize("rows", [np.array([650, 3, 400]), np.arange(0, 700, 9), ALL])
@pytest.mark.parametrize("cached", [10, 10**6], ids=["by community", "by degree"])
def test_logits_and_gradients_are_those_of_the_whole_graph(rows, cached, monkeypatch):
    monkeypatch.setattr(region, "CACHED", cached)
    assert_same_step(DATA, rows)


@pytest.mark.parametrize("depth", [2, 7])
def test_on_awkward_graphs(awkward_graph, depth):
    n = awkward_graph.n_nodes
    features = np.random.default_rng(0).standard_normal((n, 6))
    data = ng.Dataset("awkward", awkward_graph, features, np.full(n, 1), ([], [], []))
    assert_same_step(data, np.array([n - 1]), depth=depth)


def test_each_round_takes_the_nodes_within_its_reach():
    path = ng.Graph.from_edges(range(9), range(1, 10), 10)
    found = region.regions(path, np.array([4]), 3, path.degrees)
    assert [(len(r.indptr) - 1, r.n_sources) for r in found.values()] == [(5, 7), (3, 5), (1, 3)]


@pytest.mark.parametrize("method", ["readout", "first_layer", "noisy_features", "statistics"])
def test_a_model_that_may_read_any_row_gets_the_whole_graph(method):
    model = build(DATA, NUMBA, type("Curious", (ng.NGAT,), {method: lambda *_: None}))
    inputs = model.prepare(DATA)
    assert Focus(model, inputs).on(DATA.split.train) is inputs


def test_inputs_of_ones_own_are_kept():
    model = build(DATA, NUMBA)
    inputs = type("Mine", (Inputs,), {})(*model.prepare(DATA))
    assert Focus(model, inputs).on(DATA.split.train) is inputs


@pytest.mark.parametrize("change", [{"consistency": 1, "ramp": 1}, {"activation": "tanh"}])
def test_a_setting_may_change_during_training(change):
    def switch(run):
        run.model.recipe = run.model.recipe.changed(**change)

    runs = [
        ng.fit(DATA, recipe="paper", depth=2, epochs=3, backend=ops, on_epoch=switch)
        for ops in (NUMBA, NUMPY)
    ]
    assert_allclose(*(run.history.val_loss for run in runs), rtol=1e-4)


def test_a_large_graph_is_numbered_by_its_communities(monkeypatch):
    monkeypatch.setattr(region, "CACHED", 100)
    rng = np.random.default_rng(0)
    names, a = rng.permutation(4000), rng.integers(4000, size=30_000)
    b = np.where(rng.random(len(a)) < 0.9, a // 200 * 200 + rng.integers(200, size=len(a)), a[::-1])
    graph = ng.Graph.from_edges(names[a], names[b], 4000)
    position = np.argsort(np.argsort(region.places(graph), kind="stable"))
    assert np.median(np.abs(position[names[a]] - position[names[b]])) < 200
    assert np.median(np.abs(names[a] - names[b])) > 1000

"""Skipping the nodes that cannot affect the loss changes no result."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.gradcheck.cases import SMALL
from ngat_np.models import MODELS
from ngat_np.samplers.receptive_field import ReceptiveField

pytestmark = pytest.mark.filterwarnings("error::ngat_np.InputWarning")
NUMPY = ng.get_backend("numpy")
DATA = ng.data.synthetic(700, 600)
ROWS = np.array([650, 3, 400, 77])
CLAIMING = [name for name, kind in MODELS.items() if "works_on_blocks" in vars(kind)]


def field_of(kind, data=DATA, ops=NUMPY, rows=ROWS, **settings):
    recipe, rng = SMALL.changed(**settings), np.random.default_rng(0)
    model = kind(recipe, ops, data.n_features, data.n_classes, rng, np.float64)
    return model, ReceptiveField(model, model.prepare(data), rows, training=True)


def step(model, inputs, rows, rng):
    logits, cache = model.forward(inputs, rows, rng)
    return {"logits": logits, "next": rng.random()} | model.backward(np.sin(logits), cache)


def assert_same_step(model, field, rows=ROWS):
    assert field.inputs is not field.whole
    expected = step(model, field.whole, rows, np.random.default_rng(1))
    found = step(model, field.inputs, field.rows, field.generator(np.random.default_rng(1)))
    for name, value in expected.items():
        assert_allclose(found[name], value, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("name", CLAIMING)
def test_logits_gradients_and_masks_are_those_of_the_whole_graph(name):
    g = DATA.graph
    kept, weights = np.arange(g.n_edges) % 3 > 0, 1 + np.arange(g.n_edges) % 5
    arrows = ng.Graph.from_edges(
        g.sources[kept], g.targets[kept], 700, directed=True, weights=weights[kept]
    )
    for data in (DATA, replace(DATA, graph=arrows)):
        model, field = field_of(MODELS[name], data)
        assert field.inputs.features.shape[0] < 200
        assert_same_step(model, field)


def test_the_models_that_users_train_most_claim_it():
    assert {"p-ngat", "gcn", "gat", "sage", "ngat-plus"} <= set(CLAIMING)


@pytest.mark.parametrize("depth", [1, 2, 7])
def test_on_awkward_graphs(awkward_graph, depth, monkeypatch):
    monkeypatch.setattr("ngat_np.samplers.receptive_field.WORTHWHILE", 1)
    n = awkward_graph.n_nodes
    features, rows = np.random.default_rng(0).standard_normal((n, 6)), np.array([n - 1])
    data = ng.Dataset("awkward", awkward_graph, features, np.full(n, 1), ([], [], []))
    model, field = field_of(ng.NGAT, data, rows=rows, depth=depth, aggregator="max")
    if n > 1:
        assert_same_step(model, field, rows)


def test_each_round_takes_the_nodes_within_its_reach():
    path = ng.Graph.from_edges(range(9), range(1, 10), 10)
    data = ng.Dataset("path", path, np.eye(10), np.arange(10) % 2, ([], [], []))
    blocks = field_of(ng.NGAT, data, rows=np.array([4]), depth=4)[1].inputs.blocks
    assert [(blocks[k].n_sources, blocks[k].n_nodes) for k in (1, 2, 3)] == [(7, 5), (5, 3), (3, 1)]


class Residual(ng.NGAT):
    def propagate(self, graph, z):
        out, cache = super().propagate(graph, z)
        return out + z, cache

    def propagate_backward(self, d_out, cache):
        return super().propagate_backward(d_out, cache)[0] + d_out, {}


class Centred(ng.NGAT):
    def propagate(self, graph, z):
        return super().propagate(graph, z - z.mean(axis=0))


class Gated(ng.NGAT):
    def initial_params(self, rng):
        return super().initial_params(rng) | {"gate": np.zeros(1)}

    def propagate(self, graph, z):
        return super().propagate(graph, z + self.params["gate"] * z.sum(axis=0))


class Undefined(ng.NGAT):
    def propagate(self, graph, z):
        out, cache = super().propagate(graph, z)
        return out if len(out) == len(z) else out + np.nan, cache


def test_a_subclass_does_not_inherit_the_claim():
    for kind in (Residual, type("Same", (ng.NGAT,), {})):
        field = field_of(kind)[1]
        assert field.inputs is field.whole


def test_a_subclass_that_claims_it_trains_on_blocks_as_it_would_without():
    sizes = []

    class Watched(ng.NGAT):
        works_on_blocks = True

        def propagate(self, graph, z):
            sizes.append(graph.n_nodes)
            return super().propagate(graph, z)

    kinds = Watched, type("Unclaimed", (ng.NGAT,), {})
    runs = [ng.fit(DATA, kind, backend="numpy", depth=3, epochs=4, passes=2) for kind in kinds]
    assert_allclose(*(run.history.train_loss + run.history.val_loss for run in runs), rtol=1e-5)
    assert sizes.count(len(DATA.split.train)) >= 8


@pytest.mark.parametrize("kind", [Residual, Centred, Gated, Undefined])
def test_a_false_claim_is_named_and_changes_nothing(kind):
    with pytest.warns(ng.InputWarning, match="Claiming says works_on_blocks, but on blocks"):
        field = field_of(type("Claiming", (kind,), {"works_on_blocks": True}))[1]
    assert field.inputs is field.whole


def test_a_field_that_is_nearly_the_whole_graph_is_not_cut():
    field = field_of(ng.NGAT, rows=np.arange(650))[1]
    assert field.inputs is field.whole


def test_batch_normalisation_sees_every_node():
    field = field_of(MODELS["ngat-plus"], norm="batch")[1]
    assert field.inputs is field.whole


def test_the_claim_does_not_cover_a_swapped_op():
    field = field_of(ng.NGAT, ops=replace(NUMPY, relu=lambda x: NUMPY.relu(x)))[1]
    assert field.inputs is field.whole


@pytest.mark.parametrize("change", [{"consistency": 1, "ramp": 1}, {"output_dropout": 0.3}])
def test_a_setting_may_change_during_training(change):
    def switch(run):
        run.model.recipe = run.model.recipe.changed(**change)

    run = ng.fit(DATA, recipe="paper", depth=3, epochs=4, backend="numpy", on_epoch=switch)
    assert np.isfinite(run.history.train_loss).all() and run.epochs == 4

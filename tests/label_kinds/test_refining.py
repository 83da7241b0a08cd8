"""Weights for a rare class, and residuals that spread."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.gradcheck.cases import small_arrows
from ngat_np.label_kinds import OneClass
from ngat_np.label_kinds.residuals import spread
from ngat_np.settings import Recipe

QUICK = {"backend": "numpy", "epochs": 40, "hidden": 8}


def ring(labels, features, **more):
    ends = np.arange(len(labels))
    return ng.from_arrays(np.column_stack([ends, np.roll(ends, 1)]), labels, features, **more)


@pytest.fixture(scope="module")
def fraud():
    labels = (np.arange(1000) % 50 == 0).astype(int)
    return ring(labels, np.random.default_rng(0).normal(size=(1000, 2)) + 2 * labels[:, None])


@pytest.mark.parametrize("labels", ["class", "several"])
def test_weights_are_kept_where_they_find_a_rare_class(fraud, labels, tmp_path):
    if labels == "several":
        fraud = replace(fraud, labels=fraud.labels[:, None], classes=["1"], label_kind="several")
    plain, chosen = (ng.fit(fraud, depth=1, **QUICK, **x) for x in ({"class_weights": "none"}, {}))
    found = [ng.assess(run).per_class.recall["1"] for run in (plain, chosen)]
    assert found[0] == 0 and found[1] >= 0.5 and chosen.model.recipe.class_weights != "none"
    ng.Predictor(chosen.model, fraud).save(tmp_path / "run")
    assert ng.Predictor.load(tmp_path / "run").model.recipe == chosen.model.recipe
    frame = ng.sweep(fraud, "p-ngat", seeds=0, jobs=1, depth=1, **QUICK)
    assert frame.test_macro_f1[0] == round(chosen.test_macro_f1, 4)


@pytest.mark.parametrize("kind", ["class", "several"])
def test_label_propagation_multiplies_its_odds_by_the_weights(kind):
    labels = (np.arange(120) % 20 < 3).astype(int)
    data = ring(labels if kind == "class" else labels[:, None], None, label_kind=kind)
    plain, weighed = (
        ng.fit(data, "label-propagation", class_weights=x).model.predict(data)[:, -1]
        for x in ("none", "balanced")
    )
    unsure, (no, yes) = (plain > 0.1) & (plain < 0.9), np.bincount(labels[data.split.train])
    p, q = plain[unsure], weighed[unsure]
    assert unsure.any()
    assert_allclose(q / (1 - q), no / yes * p / (1 - p), rtol=1e-3)


def test_balanced_classes_and_published_trainings_get_no_weights(fraud):
    even, epochs = ring(np.arange(60) % 2, np.eye(60)[:, :5]), []
    for data, recipe in ((even, "tuned"), (fraud, "paper")):
        ng.fit(data, recipe=recipe, on_epoch=epochs.append, **QUICK | {"epochs": 2})
    assert len(epochs) == 4


def test_balanced_weights_give_each_class_the_same_share_of_the_loss():
    labels, logits = np.array([0, 0, 0, 1, 0, 2, 2]), np.random.default_rng(0).normal(size=(7, 3))
    ops, kind = ng.get_backend("numpy"), OneClass(labels, Recipe(class_weights="balanced"))
    each = [ops.cross_entropy(logits[labels == c], labels[labels == c])[0] for c in range(3)]
    assert kind.loss(ops, logits, labels)[0] == pytest.approx(np.mean(each))


def test_spread_residuals_are_the_conditional_mean_of_the_gaussian():
    graph, train, others = small_arrows(), np.array([0, 2, 5]), [1, 3, 4, 6, 7]
    a = graph.matrix(graph.edge_weights(float)).toarray() * (1 - np.eye(8))
    scale = np.maximum((a + a.T).sum(axis=1), 1e-9) ** -0.5
    covariance = np.linalg.inv(np.eye(8) - 0.9 * scale[:, None] * (a + a.T) * scale)
    known = np.array([1.0, -2, 0.5])
    expected = covariance[others][:, train] @ np.linalg.solve(covariance[train][:, train], known)
    assert_allclose(spread(graph, train, known, 0.9)[others], expected, atol=1e-6)


def test_the_race_spreads_residuals_where_neighbours_share_them(tmp_path):
    x = np.random.default_rng(0).normal(size=(200, 2))
    data = ring(0.3 * x[:, 0] + np.sin(np.arange(200) * np.pi / 25), x)
    run = ng.fit(data, "auto", **QUICK | {"epochs": 10})
    assert run.model.recipe.residuals > 0 and run.test_r2 > 0.6 > run.race.features_only.test_r2
    ng.Predictor(run.model, data).save(tmp_path / "run")
    loaded = ng.Predictor.load(tmp_path / "run")
    assert ng.assess(loaded).r2 == pytest.approx(run.test_r2)
    hidden = data.labels.copy()
    hidden[np.concatenate(data.split[1:])] = 0  # only the training labels may count
    assert_allclose(run.model.predict(replace(data, labels=hidden)), loaded.predictions().predicted)
    with pytest.raises(ng.InputError, match="residuals 0.5 has no meaning"):
        ng.fit(ng.load("karate"), residuals=0.5)


def test_residuals_do_not_cancel_a_change_in_the_features():
    x = np.random.default_rng(0).normal(size=(60, 2))
    old, new = (ring(x[:, 0] + np.sin(np.arange(60) / 5), x + shift) for shift in (0, 1))
    plain, corrected = (
        ng.fit(old, residuals=alpha, **QUICK | {"epochs": 1}).model for alpha in (0, 0.8)
    )
    change = plain.predict(new) - plain.predict(old)
    assert np.abs(change).mean() > 0.01
    assert_allclose(corrected.predict(new) - corrected.predict(old), change, atol=1e-4)
    errors = (corrected.predict(new) - new.labels)[new.split.test]
    assert ng.assess(ng.Predictor(corrected, new)).mae == pytest.approx(np.abs(errors).mean())

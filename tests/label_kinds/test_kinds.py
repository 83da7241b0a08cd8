"""Numbers and several labels, through training, scoring, saving and predicting."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics

import ngat_np as ng
from ngat_np import predict, train
from ngat_np.diagnosis.models.inputs import small_part
from ngat_np.gradcheck.cases import small_graph_set, small_labels
from ngat_np.metrics import METRICS
from ngat_np.models import MODELS

KINDS = "number", "several"
QUICK = {"epochs": 3, "backend": "numpy"}


def ring(kind, n=90):
    """The label follows from a node's two features, which change slowly along a ring."""
    angle = np.arange(n) * 2 * np.pi / n
    x = np.column_stack([np.cos(angle), np.sin(angle)])
    labels = 500 + 40 * x[:, 0] if kind == "number" else np.column_stack([x > 0, x[:, 0] > 0.5])
    labels = labels.astype(float)
    labels[-3:] = np.nan
    if kind == "several":
        labels[::7, 1] = np.nan
    order = np.random.default_rng(0).permutation(n - 3)
    graph = ng.Graph.from_edges(np.arange(n), (np.arange(n) + 1) % n, n)
    return ng.Dataset("ring", graph, x, labels, np.split(order, [50, 65]), label_kind=kind)


def graphs(kind):
    return replace(small_graph_set(), labels=small_labels(kind, 5), classes=[], label_kind=kind)


def test_a_number_is_learned_and_scored_in_its_own_units():
    data = ring("number")
    run = ng.fit(data, "gcn", epochs=80, scaling="none", backend="numpy")
    truth, predicted = (x[data.split.test] for x in (data.labels, run.model.predict(data)))
    assert run.test_r2 == pytest.approx(metrics.r2_score(truth, predicted)) and run.test_r2 > 0.9
    assert run.test_mae == pytest.approx(metrics.mean_absolute_error(truth, predicted))
    assert run.test_rmse == pytest.approx(metrics.mean_squared_error(truth, predicted) ** 0.5)


def test_unit_offset_and_test_labels_do_not_change_what_is_learned():
    data = ring("number")
    other = 1e9 + 1000 * data.labels
    other[data.split.test] = 0
    a, b = (ng.fit(d, **QUICK).model.predict(d) for d in (data, replace(data, labels=other)))
    assert_allclose((b - 1e9) / 1000, a, atol=1e-3)


def test_several_labels_are_learned_and_unknown_ones_are_left_out():
    data = ring("several")
    run = ng.fit(data, "gcn", epochs=80, scaling="none", backend="numpy")
    truth, named = data.labels[data.split.test], run.model.predict(data)[data.split.test] > 0.5
    known = ~np.isnan(truth)
    assert run.test_micro_f1 == pytest.approx(metrics.f1_score(truth[known], named[known]))
    each = [metrics.f1_score(y[k], p[k]) for y, p, k in zip(truth.T, named.T, known.T)]
    assert run.test_macro_f1 == pytest.approx(np.mean(each)) and run.test_macro_f1 > 0.85


def test_a_small_set_of_graphs_with_a_number_gets_several_steps_an_epoch():
    assert ng.fit(graphs("number"), epochs=1, backend="numpy").model.recipe.batch_size == 8


def test_none_of_several_labels_is_written_apart_from_unknown():
    labels = np.array([[1, 1], [0, 0], [np.nan, np.nan], [np.nan, 1]] * 5)
    data = ng.from_arrays([[0, 1]], labels, np.cos(np.arange(20))[:, None])
    table = ng.Predictor(ng.fit(data, epochs=1, backend="numpy").model, data).predictions()
    assert table.label[:4].tolist() == ["0|1", "none", "", "1"] and all(table.predicted)


@pytest.mark.filterwarnings("ignore:the setting epochs has no effect")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("model", MODELS)
def test_every_model_takes_every_kind(model, kind):
    run = ng.fit(ring(kind), model, task="nodes", epochs=2, backend="numpy")
    assert np.isfinite(list(run.test.values())).all() and "accuracy" not in run.test


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("make", [ring, graphs])
def test_a_run_is_saved_loaded_assessed_and_explained(make, kind, tmp_path):
    data = make(kind)
    run = ng.fit(data, **QUICK)
    before = ng.Predictor(run.model, data)
    before.save(tmp_path / "run")
    after = ng.Predictor.load(tmp_path / "run")
    assert after.predictions().equals(before.predictions())
    assert ng.assess(after).metrics[run.criterion] == pytest.approx(run.test[run.criterion])
    assert str(after.explain("1")).startswith("1: predicted ")


@pytest.mark.parametrize("kind", KINDS)
def test_samplers_watching_sweeps_and_the_race(kind):
    data, name = ring(kind), {"number": "rmse", "several": "micro_f1"}[kind]
    for sampler in ("neighbour", "fastgcn", "ladies"):
        run = ng.fit(data, "gcn", sampler=sampler, batch_size=16, watch=True, **QUICK)
        assert np.isfinite(run.history.columns()[f"train_{name}"]).all()
    table = ng.compare(ng.sweep(data, ["gcn", "sgc"], seeds=[0, 1], jobs=1, **QUICK))
    assert list(table.metric) == [f"test_{name}"] * 2
    scores = [row[f"val_{name}"] for row in ng.fit(data, "auto", **QUICK).race.rows()]
    assert scores == sorted(scores, reverse=kind == "several")


@pytest.mark.parametrize(
    "given", [{"monitor": "accuracy"}, {"consistency": 1}, {"recipe": "consistency"}]
)
@pytest.mark.parametrize("kind", KINDS)
def test_what_is_for_classes_is_refused(kind, given):
    with pytest.raises(ng.InputError, match="no meaning|for classes"):
        ng.fit(ring(kind), **given, **QUICK)


def test_labels_must_have_the_form_of_their_kind():
    data = ring("number")
    for kind in ("class", "several"):
        with pytest.raises(ng.InputError, match="labels must be"):
            replace(data, label_kind=kind)


@pytest.mark.parametrize("kind", KINDS)
def test_check_model_keeps_the_kind_of_a_users_labels(kind):
    part = small_part(ring(kind))
    assert (part.label_kind, part.n_classes) == (kind, ring(kind).n_classes)
    assert ng.check_model(MODELS["sgc"], data=ring(kind)).passed


@pytest.mark.parametrize(
    "labels, key, picture",
    [("--label price", "rmse", "predicted.png"), ("--label a --label b", "micro_f1", "labels.png")],
)
def test_the_commands(labels, key, picture, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng, ids = np.random.default_rng(0), np.arange(40)
    nodes = pd.DataFrame({"id": ids, "x": rng.random(40), "price": 12_345_678.25 + ids})
    nodes.assign(a=ids % 2, b=ids % 3 == 0).to_csv("nodes.csv", index=False)
    pd.DataFrame({"source": ids, "target": np.roll(ids, 1)}).to_csv("edges.csv", index=False)
    files = f"--edges edges.csv --nodes nodes.csv {labels}"
    train.main(f"{files} --columns x --epochs 3 --backend numpy --json --out run".split())
    printed = json.loads(capsys.readouterr().out)
    assert printed["test_accuracy_mean"] is None and (tmp_path / "run" / picture).is_file()
    expected = nodes.price if key == "rmse" else ["b", "a", "none", "a|b"]
    saved = pd.read_csv("run/predictions.csv").label
    assert list(saved[:4]) == list(expected[:4])
    predict.main(f"run {files}".split())
    assert METRICS[key].show(printed[f"test_{key}_mean"]) in capsys.readouterr().out

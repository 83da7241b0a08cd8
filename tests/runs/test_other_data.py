"""A run knows its own split, columns and classes, whichever way it is asked."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from graph_sets import rings_and_cliques
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np import predict
from ngat_np.data.heterophilous import ManySplits

QUICK = dict(backend="numpy", depth=2, hidden=8, epochs=25)


def tables(seed, n=90):
    """Numbered from 0, whatever the seed. Age and income tell the class, and so do the edges."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 3
    a = rng.integers(n, size=2 * n)
    edges = pd.DataFrame({"source": a, "target": (a + 3 * rng.integers(1, n // 3, len(a))) % n})
    features = {"age": rng.normal(30 + 20 * (y == 1), 5), "income": rng.normal(9 + 8 * (y == 2), 2)}
    topics = np.array(["art", "music", "sport"])[y]
    return edges, pd.DataFrame({"id": range(n), **features, "topic": topics})


def read(edges, nodes, **choices):
    return ng.from_tables(edges, nodes, "topic", **choices)


@pytest.fixture(scope="module")
def run():
    return ng.fit(read(*tables(0)), lr=0.05, **QUICK)


@pytest.fixture(scope="module")
def folder(run, tmp_path_factory):
    ng.Predictor(run.model, read(*tables(0))).save(folder := tmp_path_factory.mktemp("run"))
    return folder


def test_every_way_to_ask_matches_columns_by_name(run):
    edges, nodes = tables(1)
    expected = run.model.predict(read(edges, nodes))
    swapped = read(edges, nodes[["id", "income", "age", "topic"]])
    assert_allclose(run.model.predict(swapped), expected)
    assert_allclose(run.model.embed(swapped), run.model.embed(read(edges, nodes)))
    assert_allclose(ng.Predictor(run.model, swapped).predictions().filter(like="p("), expected)
    right = expected.argmax(axis=1) == swapped.labels
    assert ng.assess(run, swapped).accuracy == right[swapped.split.test].mean() > 0.9


def test_classes_go_by_name_and_an_unknown_one_stops(run):
    edges, nodes = tables(1)
    two = nodes.assign(topic=nodes.topic.replace({"art": "", "music": "MUSIC"}))
    scores = ng.assess(run, read(edges, two))
    assert scores.per_class["count"].to_dict() == {"art": 0, "music": 6, "sport": 6}
    assert scores.accuracy > 0.9
    with pytest.raises(ng.InputError, match="no class 'chess'"):
        ng.assess(run, read(edges, nodes.replace("art", "chess")))


def test_features_that_a_program_changed_are_used(run):
    data = run.model.trained_on
    changed = replace(data, features=data.features[::-1])
    plain = ng.Dataset("plain", data.graph, changed.features, data.labels, data.split)
    expected = run.model.forward(run.model.prepare(changed), slice(None))[0].argmax(axis=1)
    for one in (changed, plain):
        assert (run.model.predict(one).argmax(axis=1) == expected).all()


def test_what_the_training_saw_is_never_scored(run):
    edges, nodes = tables(0)
    again = ng.assess(run, read(edges, nodes[::-1], split_seed=5))
    assert (again.tested, again.accuracy) == (18, run.test_accuracy)
    grown = pd.concat([nodes, tables(2, 99)[1][90:]])
    assert ng.assess(run, read(edges, grown)).tested == 18 + 9
    seen = nodes.assign(topic=nodes.topic.mask(nodes.id.isin(run.model.trained_on.split.test), ""))
    with pytest.raises(ng.InputError, match="nothing to score"):
        ng.assess(run, read(edges[1:], seen))


def test_a_seed_keeps_its_own_of_several_splits():
    rng = np.random.default_rng(0)
    splits = tuple(ng.Split(*np.split(rng.permutation(80), [40, 60])) for _ in range(4))
    graph = ng.Graph.from_edges(*rng.integers(80, size=(2, 200)), 80)
    data = ManySplits("noise", graph, np.eye(80), rng.integers(4, size=80), splits[0], splits)
    run = ng.fit(data, "label-propagation", seed=3, backend="numpy")
    assert ng.assess(run, data).accuracy == run.test_accuracy < 0.5
    table = ng.Predictor(run.model, data).predictions()
    assert set(np.flatnonzero(table.split == "test")) == set(splits[3].test)


def test_a_fold_keeps_its_own_test_graphs():
    folds = rings_and_cliques(40).folds(4)
    run = ng.fit(folds[2], "gin", backend="numpy", depth=2, epochs=2)
    table = ng.Predictor(run.model, folds[0]).predictions()
    assert set(np.flatnonzero(table.split == "test")) == set(folds[2].split.test)
    scores = ng.assess(run, folds[0])
    assert (scores.tested, scores.auc) == (10, run.test_auc)


@pytest.mark.parametrize("task", ["nodes", "links", "graphs"])
def test_a_loaded_run_is_assessed_as_it_was(task, tmp_path):
    data = rings_and_cliques() if task == "graphs" else read(*tables(0))
    run = ng.fit(data, task=task, seed=3, **QUICK | {"epochs": 3})
    ng.Predictor(run.model, data).save(tmp_path)
    before, after = ng.assess(run, data), ng.assess(ng.Predictor.load(tmp_path))
    assert after.metrics == before.metrics and after.baselines == before.baselines
    assert run.test.items() <= after.metrics.items()


def test_links_are_not_tested_on_those_that_were_trained_on():
    edges, nodes = tables(0)
    run = ng.fit(read(edges, nodes), task="links", **QUICK)
    with pytest.raises(ng.InputError, match="links that the model was trained on"):
        ng.assess(run, read(edges[5:], nodes))
    assert 0.6 < ng.assess(run, read(*tables(1))).auc != run.test_auc


def flags_of(edges, nodes, folder):
    edges.to_csv(folder / "edges.csv", index=False)
    nodes.to_csv(folder / "nodes.csv", index=False)
    return ["--edges", str(folder / "edges.csv"), "--nodes", str(folder / "nodes.csv")]


def test_the_command_scores_every_label_of_a_second_graph(run, folder, tmp_path, capsys):
    edges, nodes = tables(1)
    flags = flags_of(edges, nodes.rename(columns={"topic": "truth"}), tmp_path)
    out = ["--out", str(tmp_path / "new.csv")]
    assert predict.main([str(folder), *flags, "--label", "truth", *out]) == 0
    right = pd.read_csv(tmp_path / "new.csv").predicted == nodes.topic
    printed = capsys.readouterr()
    assert f"Test accuracy  {right.mean():.1%}" in printed.out and "90 test nodes" in printed.out
    assert "precision" in printed.out and "Split by" not in printed.err


@pytest.mark.parametrize("model, columns", [("p-ngat", "none"), ("label-propagation", None)])
def test_a_model_without_features_refuses_another_graph_with_the_same_ids(model, columns):
    edges, nodes = tables(0)
    trained = ng.fit(read(edges, nodes, columns=columns), model, backend="numpy").model
    with pytest.raises(ng.InputError, match="few of the same edges"):
        trained.predict(read(*tables(1), columns=columns))
    for some in (edges[:60], pd.concat([edges, tables(1)[0], tables(2)[0]])):
        assert len(trained.predict(read(some, nodes, columns=columns))) == 90


@pytest.mark.parametrize("kind", [{}, {"directed": True}, {"weights": "w"}])
def test_a_graph_without_edges_is_predicted(kind, tmp_path, capsys):
    edges, nodes = tables(0)
    data = read(edges.assign(w=1 + edges.source % 3), nodes, **kind)
    ng.Predictor(ng.fit(data, **QUICK | {"epochs": 2}).model, data).save(tmp_path / "run")
    flags = flags_of(edges.assign(w=1)[:0], nodes[:4], tmp_path)
    assert predict.main([str(tmp_path / "run"), *flags]) == 0
    assert len(capsys.readouterr().out.splitlines()) == 5


@pytest.mark.parametrize("kind", [{"directed": True}, {"weights": "w"}])
def test_edges_of_another_kind_are_refused(run, kind):
    edges, nodes = tables(1)
    with pytest.raises(ng.InputError, match="trained on un(directed|weighted) edges"):
        run.model.predict(read(edges.assign(w=1 + edges.source % 3), nodes, **kind))


def scored(folder, tmp_path, nodes, *flags, edges="source,target\n0,3\n"):
    (tmp_path / "e.csv").write_text(edges)
    nodes.to_csv(tmp_path / "n.csv", index=False)
    files = ["--edges", str(tmp_path / "e.csv"), "--nodes", str(tmp_path / "n.csv")]
    return predict.main([str(folder), *files, *flags])


def test_predict_has_the_flags_that_its_messages_name(folder, tmp_path, capsys):
    nodes = tables(1)[1]
    nodes.loc[45:, "topic"] = nodes.topic.str.title()
    assert scored(folder, tmp_path, nodes, "--label", "topic") == 2
    assert "--merge-case" in capsys.readouterr().err
    for flag in ("--merge-case", "--exact-labels"):
        assert scored(folder, tmp_path, nodes, "--label", "topic", flag) == 0
        assert "90 test nodes" in capsys.readouterr().out
        assert scored(folder, tmp_path, nodes, flag) == 2
        assert f"{flag} needs --label" in capsys.readouterr().err


@pytest.mark.parametrize("rows", [[0, 3, 6], [0, 1, 2]], ids=["one class", "one node a class"])
def test_a_graph_that_could_not_be_trained_on_is_scored(folder, tmp_path, capsys, rows):
    assert scored(folder, tmp_path, tables(1)[1].iloc[rows], "--label", "topic", edges="") == 0
    assert "3 test nodes" in capsys.readouterr().out


def test_graphs_that_were_trained_on_are_not_scored_after_the_set_was_reordered():
    rng, shapes = np.random.default_rng(0), rings_and_cliques(20)
    data = replace(shapes, nodes=replace(shapes.nodes, features=rng.random((100, 2))))
    run = ng.fit(data, "gin", backend="numpy", depth=2, epochs=2)
    order = np.arange(20)[::-1]
    turned = type(data)("turned", *data.batch(order), data.labels[order], ([], [], order))
    assert ng.assess(run, turned).tested == len(data.split.test)


def test_a_run_that_is_loaded_and_saved_again_keeps_its_curves(tmp_path):
    data = ng.load("karate")
    ng.Predictor(ng.fit(data, **QUICK).model, data).save(tmp_path)
    curves = (tmp_path / "curves.csv").read_bytes()
    ng.Predictor.load(tmp_path).save(tmp_path, overwrite=True)
    assert (tmp_path / "curves.csv").read_bytes() == curves

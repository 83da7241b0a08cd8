"""Links and whole graphs through the commands, the run folder and the predictor."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from graph_sets import rings_and_cliques
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np import predict, train
from ngat_np.tasks import links

QUICK = ["--backend", "numpy", "--epochs", "15"]
NAMES = [f"{club}{k}" for club in "abcde" for k in range(6)]
EDGES = [(a, b) for a in NAMES for b in NAMES if a < b and a[0] == b[0] and (a, b) != ("a0", "a1")]


@pytest.fixture(scope="module")
def links_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    pd.DataFrame(EDGES, columns=["from", "to"]).to_csv(folder / "edges.csv", index=False)
    flags = ["--edges", str(folder / "edges.csv"), "--task", "links", "--out", str(folder / "run")]
    assert train.main([*flags, *QUICK]) == 0
    return folder / "run"


def printed(capsys, *arguments):
    capsys.readouterr()
    assert predict.main(list(map(str, arguments))) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


def test_a_run_of_links_reports_its_baselines(links_run):
    metrics = json.loads((links_run / "metrics.json").read_text())
    assert (
        metrics["task"] == "links" and min(metrics["test_auc_mean"], metrics["test_ap_mean"]) > 0.9
    )
    assert list(metrics["baselines"]) == ["degree_product", "adamic_adar"]
    assert metrics["baselines"]["adamic_adar"] == pytest.approx({"auc": 1, "ap": 1})


def test_the_likeliest_missing_link_is_the_one_that_was_left_out(links_run, capsys):
    table = printed(capsys, links_run, "--node", "a0", "--top", "3")
    assert table.target[0] == "a1" and table.score.is_monotonic_decreasing and len(table) == 3
    everything = ng.Predictor.load(links_run).missing("a0", top=99)
    assert set(everything.target) == {name for name in NAMES if name[0] != "a"} | {"a1"}


def test_all_nodes_links_are_the_same_in_any_pieces(links_run, monkeypatch):
    kept = pd.read_csv(links_run / "predictions.csv")
    monkeypatch.setattr("ngat_np.tasks.pairs.AT_A_TIME", 20)
    assert_allclose(ng.Predictor.load(links_run).predictions().score, kept.score, atol=1e-4)
    monkeypatch.setattr(links, "MAX_NODES", 29)
    with pytest.raises(ng.InputError, match="up to 29 nodes"):
        ng.Predictor.load(links_run).predictions()


@pytest.mark.parametrize(
    "text",
    [
        "a0,a1\nb0,b1\n",
        "Left;Right\n\na0;a1\nb0;b1\n",
        "note\tSource\tTarget\nc1\ta0\ta1\nc2\tb0\tb1\n",
        "x a0 a1\ny b0 b1",
    ],
)
def test_a_file_of_pairs_is_scored(links_run, tmp_path, capsys, text):
    (tmp_path / "pairs.csv").write_text(text)
    table = printed(capsys, links_run, "--pairs", tmp_path / "pairs.csv")
    assert list(table.source) == ["a0", "b0"] and list(table.linked) == [False, True]
    assert_allclose(table.score[0], ng.Predictor.load(links_run).missing("a0").score[0], rtol=1e-4)


def test_an_unknown_id_among_the_pairs_is_named_with_its_line(links_run, tmp_path, capsys):
    (tmp_path / "pairs.csv").write_text("a0,a1\nb0,zz\n")
    assert predict.main([str(links_run), "--pairs", str(tmp_path / "pairs.csv")]) == 2
    assert "line 2" in (error := capsys.readouterr().err) and "'zz'" in error


@pytest.fixture
def shapes(monkeypatch):
    monkeypatch.setattr(train, "load", lambda *_: rings_and_cliques(40))


def test_folds_stand_beside_their_baselines_and_one_is_kept(shapes, tmp_path, capsys):
    flags = ["--model", "gin", "--folds", "4", "--depth", "2", "--json", "--out", str(tmp_path)]
    assert train.main([*flags, *QUICK]) == 0
    metrics = json.loads(capsys.readouterr().out)
    assert (metrics["task"], metrics["test_accuracy_mean"], len(metrics["runs"])) == (
        "graphs",
        1,
        4,
    )
    assert metrics["majority_accuracy"] == metrics["features_only_accuracy"] == 0.5
    assert metrics["confusion"] == [[20, 0], [0, 20]]
    table = printed(capsys, tmp_path)
    assert list(table.predicted) == [0, 1] * 20 and (table.split == "test").sum() == 10
    assert predict.main([str(tmp_path), "--node", "0"]) == 2


@pytest.mark.parametrize("task", ["links", "graphs"])
def test_a_model_of_ones_own_serves_every_task(task, tmp_path):
    class Mine(ng.NGAT):
        def activate(self, x):
            return self.ops.tanh(x)

        def activate_backward(self, d_out, cache):
            return self.ops.tanh_backward(d_out, cache)

    data = rings_and_cliques() if task == "graphs" else ng.load("karate")
    run = ng.fit(data, Mine, task=task, backend="numpy", epochs=2)
    (before := ng.Predictor(run.model, data)).save(tmp_path)
    with pytest.raises(ng.InputError, match="your class Mine"):
        ng.Predictor.load(tmp_path)
    after = ng.Predictor.load(tmp_path, model=Mine)
    pd.testing.assert_frame_equal(after.predictions(), before.predictions())
    assert_allclose(after.attention().groupby(["layer", "target"]).weight.sum(), 1, rtol=1e-5)
    assert "Test" in str(ng.assess(run, data))


def test_a_graph_is_explained_by_its_nodes_shares():
    data = rings_and_cliques()
    model = ng.fit(data, "gin", backend="numpy", epochs=1, pooling="attention").model
    explanation = ng.Predictor(model, data).explain(1)
    assert sorted(explanation.nodes.id) == list("56789") and "attention" in str(explanation)
    assert_allclose(explanation.nodes.weight, np.full(5, 0.2), rtol=1e-4)


def test_folds_on_one_graph_are_refused(capsys):
    assert train.main(["karate", "--folds", "3", *QUICK]) == 2
    assert "--runs" in capsys.readouterr().err


@pytest.mark.parametrize(
    "flags, said",
    [
        (["--task", "links"], "--label only keeps them out"),
        (["--graphs", "club", "--folds", "2"], "the folds"),
    ],
)
def test_a_split_that_links_or_folds_replace_is_not_announced(tmp_path, capsys, flags, said):
    nodes, edges = pd.DataFrame({"id": NAMES}), pd.DataFrame(EDGES, columns=["from", "to"])
    nodes.assign(club=nodes.id.str[0], y=nodes.id > "c").to_csv(tmp_path / "n.csv", index=False)
    edges.to_csv(tmp_path / "e.csv", index=False)
    files = ["--edges", str(tmp_path / "e.csv"), "--nodes", str(tmp_path / "n.csv"), "--label", "y"]
    train.main([*files, *flags, "--backend", "numpy", "--epochs", "1"])
    assert said in (text := capsys.readouterr().out) and "60/20/20" not in text


def test_a_wrong_top_is_named_also_beside_another_output(links_run, tmp_path, capsys):
    assert predict.main([str(links_run), "--top", "0", "--attention", str(tmp_path / "a.csv")]) == 2
    with pytest.raises(ng.InputError, match="whole number"):
        ng.Predictor.load(links_run).missing("a0", top=2.5)


def test_a_score_on_few_links_comes_with_its_noise():
    data = ng.load("karate")
    scores = ng.assess(ng.fit(data, task="links", epochs=1, backend="numpy"), data)
    assert "up to ± 18 points, with 8 test links" in str(scores)

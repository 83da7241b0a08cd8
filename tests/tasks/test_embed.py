import json
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import ngat_np as ng
from ngat_np import predict, train

pytestmark = pytest.mark.filterwarnings("error::ngat_np.InputWarning")
QUICK = {"hidden": 4, "epochs": 30, "lr": 0.1, "walk_length": 6, "starts": 2, "averaging": 0}
TEAMS = [[f"{team}{k}" for k in range(5)] for team in "ab"]
EDGES = pd.DataFrame(
    [*(pair for team in TEAMS for pair in combinations(team, 2)), ("a0", "b0")],
    columns=["source", "target"],
)
NODES = pd.DataFrame({"id": [*TEAMS[0], *TEAMS[1], "alone"], "team": [*"aaaaabbbbb", None]})


@pytest.fixture(scope="module")
def predictor():
    data = ng.from_tables(EDGES, NODES[["id"]])
    return ng.Predictor(ng.fit(data, task="embed", **QUICK).model, data)


def test_the_nearest_nodes_are_those_of_the_same_team(predictor):
    table = predictor.predictions(top=4)
    assert len(table) == 40 and (table.id.str[0] == table.neighbour.str[0]).all()
    assert table.linked.all() and (table.id != table.neighbour).all()
    everyone = predictor.nearest("a1", top=99)
    assert len(everyone) == 9 and everyone.cosine.is_monotonic_decreasing
    assert everyone.linked.tolist() == [True] * 4 + [False] * 5


def test_a_lone_node_has_zeros_and_no_neighbours(predictor):
    assert predictor.embeddings().any(axis=1).tolist() == [True] * 10 + [False]
    with pytest.raises(ng.InputError, match="near to none"):
        predictor.nearest("alone")


def test_the_vectors_follow_the_ids_and_another_graph_is_refused(predictor):
    turned = predictor.on(ng.from_tables(EDGES, NODES[["id"]][::-1]))
    assert np.array_equal(turned.embeddings()[::-1], predictor.embeddings())
    for edges in (EDGES[1:], pd.concat([EDGES, EDGES[:1].assign(source="c0")])):
        with pytest.raises(ng.InputError, match="only for the graph that it was trained on"):
            predictor.on(ng.from_tables(edges)).embeddings()


@pytest.mark.parametrize("model", ["deepwalk", "node2vec"])
def test_a_seed_gives_the_same_vectors_on_any_threads(model):
    data, settings = ng.data.synthetic(300), QUICK | {"epochs": 3}

    def vectors(seed, **options):
        return ng.fit(data, model, seed=seed, task="embed", **settings, **options).model.embed(data)

    one = vectors(0, threads=1)
    assert np.array_equal(vectors(0, threads=3), one) and not np.allclose(vectors(1), one)
    assert np.median(np.abs(vectors(0, backend="numpy") - one)) < 1e-4


def test_with_labels_a_classifier_is_fitted_to_vectors_that_never_saw_them():
    split = ng.Split([1, 6], [2, 7], [0, 3, 4, 5, 8, 9])
    data = replace(ng.from_tables(EDGES, NODES, "team"), split=split)
    run = ng.fit(data, "deepwalk", **QUICK | {"epochs": 60})
    other = replace(data, labels=np.arange(11) % 2)
    vectors = ng.fit(other, "deepwalk", **QUICK | {"epochs": 60}).model.embed(other)
    assert run.test_accuracy == 1 and np.array_equal(run.model.embed(data), vectors)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "gcn"}, "choose dgi, deepwalk or node2vec"),
        ({"recipe": "consistency"}, "is for nodes"),
        ({"probe_lr": 0.5}, "is for the classifier"),
        ({"window": 1.5}, "window must be a whole number"),
        ({"walk_length": 1}, "at least 2"),
        ({"q": -1}, "q must be from"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ng.InputError, match=message):
        ng.fit(ng.from_tables(EDGES), task="embed", epochs=1, **options)


def test_there_is_nothing_to_assess_or_compare(predictor):
    with pytest.raises(ng.InputError, match="no test part"):
        ng.assess(predictor)
    with pytest.raises(ng.InputError, match="without labels"):
        predictor.model.predict(predictor.data)
    with pytest.raises(ng.InputError, match="no score"):
        ng.sweep(predictor.data, ["deepwalk"], seeds=[0], task="embed")


def test_a_lucky_batch_does_not_end_the_training():
    run = ng.fit(ng.from_tables(EDGES), "deepwalk", **QUICK | {"starts": 0.2, "epochs": 120})
    means = pd.Series(run.history.train_loss).rolling(50, min_periods=1).mean()
    assert run.best_epoch == means.argmin() + 1 != np.argmin(run.history.train_loss) + 1
    assert run.standing == pytest.approx(means.min())


def test_lone_nodes_cannot_make_a_batch_with_nothing_to_learn():
    nodes = pd.DataFrame({"id": ["a0", "a1", *(f"lone{k}" for k in range(60))]})
    data = ng.from_tables(EDGES[:1], nodes)
    run = ng.fit(data, "deepwalk", backend="numpy", **QUICK | {"starts": 0.05})
    assert min(run.history.train_loss) > 0 and run.best_epoch > 1


@pytest.mark.parametrize(
    ("flags", "said", "unsaid"),
    [
        ("", "--task embed", "Features"),
        ("--task embed", "0 features", "does not read them"),
        ("--task embed --nodes n.csv --label team", "only colours the picture", "keeps them out"),
        ("--task embed --nodes n.csv", "deepwalk does not read them", "--label only"),
        ("--task embed --nodes n.csv --model dgi", "Features", "does not read them"),
    ],
)
def test_the_command_says_what_it_needs_and_ignores(
    flags, said, unsaid, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    EDGES.to_csv("e.csv", index=False)
    NODES.assign(age=np.arange(11) % 3 / 2).to_csv("n.csv", index=False)
    train.main(f"--edges e.csv --epochs 1 --hidden 2 --backend numpy {flags}".split())
    assert said in (text := "".join(capsys.readouterr())) and unsaid not in text


def test_dgi_needs_no_labels():
    data = ng.from_tables(EDGES)
    run = ng.fit(data, "dgi", hidden=4, epochs=3, backend="numpy")
    assert run.task == "embed" and run.epochs == 3 and run.model.embed(data).shape == (10, 4)


def test_the_commands_go_from_a_list_of_edges_to_the_nearest_nodes(tmp_path, capsys):
    EDGES.to_csv(tmp_path / "edges.csv", index=False)
    flags = [f"--set={name}={value}" for name, value in QUICK.items()]
    flags += ["--edges", str(tmp_path / "edges.csv"), "--out", str(out := tmp_path / "run")]
    assert train.main(["--model", "node2vec", "--runs", "2", *flags]) == 0
    shown = capsys.readouterr()
    assert "Loss" in shown.out and "nan" not in shown.out and "warning" not in shown.err
    table = pd.read_csv(out / "embeddings.csv", index_col="id")
    assert table.index.tolist() == json.loads((out / "ids.json").read_text())
    np.testing.assert_allclose(table, np.load(out / "embeddings.npy"), atol=1e-4)
    assert (out / "embeddings.png").is_file() and (out / "curves.png").is_file()
    assert json.loads((out / "metrics.json").read_text())["task"] == "embed"
    assert predict.main([str(out), "--node", "b2", "--top", "3"]) == 0
    header, *rows = capsys.readouterr().out.split()
    assert header == "id,neighbour,cosine,linked" and [row[:4] for row in rows] == ["b2,b"] * 3

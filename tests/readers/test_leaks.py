"""Nothing about the test part reaches training."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ngat_np as ng
from ngat_np import train

RNG = np.random.default_rng(0)
Y = np.repeat([0, 1, 2], 100)  # in order, as files often are
NOISY = np.where(RNG.random(300) < 0.03, RNG.integers(3, size=300), Y)
NOISE = RNG.normal(size=300)
RING = pd.DataFrame({"source": range(300), "target": np.roll(range(300), 1)})
HELD = np.arange(300) % 5 == 0


def with_column(values, name="v", **choices):
    return ng.from_tables(RING, pd.DataFrame({name: values, "y": Y}), "y", **choices)


@pytest.mark.parametrize("values", [NOISY, Y + NOISE / 9, Y == 1, (Y * 7 + 3 * (NOISE > 0)) % 13])
def test_the_label_in_another_form_stops_the_reader(values):
    with pytest.raises(ng.InputError, match='(?s)v gives the label away.*ignore="v".*keep_leaks'):
        with_column(values)
    with pytest.raises(ng.InputError, match=r"column 1 \(from 0\) of the matrix gives"):
        ng.from_arrays(RING, Y, np.c_[NOISE, values])
    assert with_column(values, ignore="v").columns == []
    assert with_column(values, keep_leaks=True).columns == ["v"]


def test_the_label_as_a_number_is_left_out():
    assert "v (the label as a number" in str(with_column(7 - 2 * Y).notes)
    assert with_column(7 - 2 * Y).columns == []
    assert with_column(7 - 2 * Y, keep_leaks=True).columns == ["v"]
    with pytest.raises(ng.InputError, match="v gives the label away"):
        with_column(7 - 2 * Y, columns="v")


def test_categories_finer_than_the_classes():
    finer = [f"c{k}-{RNG.integers(15)}" for k in Y]
    with pytest.raises(ng.InputError, match="v gives"):
        with_column(finer, categories="v")
    assert "v (the label in other words)" in str(with_column(finer).notes)


@pytest.mark.parametrize("values", [Y + NOISE / 4, NOISE, NOISE > 0, np.ones(300)])
def test_a_feature_that_only_helps(values):
    assert with_column(values).columns == ["v"]


@pytest.mark.parametrize(
    "name, held, rest",
    [("is_test", True, False), ("Holdout set", 1, 0), ("v", "test", ""), ("v", "Test", "train"),
     ("set", "held-out", ["train", "val", "NA"]), ("v", "test", ["train", "dev", "unused"])],
)  # fmt: skip
def test_rows_that_are_marked_as_test_are_the_test(name, held, rest):
    data = with_column(np.where(HELD, held, np.resize(rest, 300)[RNG.permutation(300)]), name)
    assert data.split.test.tolist() == np.flatnonzero(HELD).tolist() and data.columns == []


def test_a_column_that_may_be_the_split_is_asked_about():
    with pytest.raises(ng.InputError, match='split="test" if it is, or split="none"'):
        with_column(HELD, "test")
    assert HELD[with_column(HELD, "test", split="test").split.test].all()
    assert with_column(HELD, "test", split="none").columns == ["test"]
    with pytest.raises(ng.InputError, match="'other' is not train, val, test"):
        with_column(np.resize(["train", "test", "other"], 300))
    assert "by chance" not in str(with_column(np.resize(["train", "test"], 300)).notes)
    assert "chance" in str(with_column(np.resize(["train", "bus"], 300), "travel").notes)


def test_a_split_column_of_train_alone_leaves_the_rest_out():
    split = with_column(np.where(NOISE > 0, "train", ""), split="v").split
    assert sorted([*split.train, *split.val, *split.test]) == np.flatnonzero(NOISE > 0).tolist()


def graphs(changed=()):
    found = [nx.path_graph(3) for _ in range(40)]
    for at, graph in enumerate(found):
        sizes = NOISE[3 * at : 3 * at + 3] * (100 if at in changed else 1)
        nx.set_node_attributes(graph, dict(enumerate(sizes)), "size")
    return ng.from_graphs(found, ["p", "q"] * 20)


@pytest.mark.parametrize("part", [lambda data: data, lambda data: data.folds(4)[1]])
def test_whole_graphs_are_scaled_by_the_training_graphs_alone(part):
    data = part(graphs())
    other = part(graphs([*data.split.val, *data.split.test]))
    ours, theirs = (one.batch(data.split.train)[0].features for one in (data, other))
    assert (ours != theirs).nnz == 0 and (data.nodes.features != other.nodes.features).nnz


def molecules(changed=(), **choices):
    """The `changed` graphs have forty tags of their own, and a word of each other graph."""
    graph = np.repeat(np.arange(40), 6)
    other = np.isin(graph, changed)
    nodes = pd.DataFrame({"graph": graph, "id": range(240), "y": graph % 2})
    nodes["ring"] = (np.arange(240) % 7 == 0) * 2
    nodes["tag"] = [f"rare{k % 40}" if other[k] else "cno"[k % 3] for k in range(240)]
    every = " ".join(f"w{k}" for k in range(240))
    nodes["about"] = [every if other[k] else f"w{k} group{k % 5}" for k in range(240)]
    edges = pd.DataFrame({"source": range(0, 240, 2), "target": range(1, 240, 2)})
    return ng.from_graphs("graph", "y", edges=edges, nodes=nodes, text="about", **choices)


@pytest.mark.parametrize("part", [lambda data: data, lambda data: data.folds(4)[1]])
def test_the_tags_and_words_of_other_graphs_do_not_change_the_training_graphs(part):
    def trained_on(data):
        values = data.batch(data.split.train)[0].features.toarray()
        return {name: list(x) for name, x in zip(data.nodes.feature_names, values.T) if x.any()}

    data = part(molecules())
    assert trained_on(data) == trained_on(part(molecules([*data.split.val, *data.split.test])))
    assert "about has group0" in trained_on(data)


def test_a_saved_run_leaves_the_same_words_unused():
    data = molecules(molecules().split.test)
    predictor = ng.Predictor(ng.fit(data, "gin", backend="numpy", depth=1, epochs=1).model, data)
    predictor.save("run")
    again = ng.Predictor.load("run").on(molecules(data.split.test, split_seed=1))
    np.testing.assert_allclose(again.predictions().confidence, predictor.predictions().confidence)


def test_folds_do_not_train_on_graphs_that_are_marked_as_test(capsys):
    graph = np.repeat(np.arange(40), 2)
    nodes = {"graph": graph, "id": range(80), "y": graph % 2, "is_test": graph >= 30}
    pd.DataFrame(nodes).to_csv("n.csv", index=False)
    pd.DataFrame(np.arange(80).reshape(40, 2), columns=["from", "to"]).to_csv("e.csv", index=False)
    flags = ["--edges", "e.csv", "--nodes", "n.csv", "--graphs", "graph", "--label", "y"]
    flags += ["--folds", "2", "--backend", "numpy"]
    assert train.main([*flags, "--epochs", "1"]) == 2
    assert "--split none" in capsys.readouterr().err
    assert train.main([*flags, "--epochs", "1", "--split", "none"]) == 0
    assert "is_test (a split of nodes" in capsys.readouterr().out

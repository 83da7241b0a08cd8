import csv

import numpy as np
import pandas as pd
import pytest
from own_tables import QUICK, communities

import ngat_np as ng
from ngat_np.plots.predictions import save

EDGES, NODES = communities(30)
STRANGER = pd.DataFrame({"id": ["new"], "huge": [1e15], "tiny": [7.0], "team": [""]})
GROWN = pd.concat([STRANGER, NODES[::-1]])


def trained(model="p-ngat", edges=EDGES, nodes=NODES, settings=None, **choices):
    data = ng.from_tables(edges, nodes, "team", **choices)
    return ng.Predictor(ng.fit(data, model, **QUICK | (settings or {})).model, data)


def assert_same_for_the_old_nodes(predictor, data):
    before = predictor.predictions().set_index("id").filter(like="p(")
    after = predictor.on(data).predictions().set_index("id").filter(like="p(")
    np.testing.assert_allclose(after.loc[before.index], before, atol=1e-5)


def test_new_rows_and_another_order_do_not_change_the_scaling():
    reordered = GROWN[["tiny", "id", "huge"]].rename(columns=str.upper).assign(extra=1.5)
    assert_same_for_the_old_nodes(trained(), ng.from_tables(EDGES, reordered))


def test_a_missing_column_is_named():
    with pytest.raises(ng.InputError, match="no column 'tiny'"):
        trained().on(ng.from_tables(EDGES, NODES.drop(columns="tiny")))


def test_without_features_only_known_nodes_can_be_predicted():
    predictor = trained(columns=[])
    assert_same_for_the_old_nodes(predictor, ng.from_tables(EDGES, NODES[::-1]))
    with pytest.raises(ng.InputError, match="(?s)without features.*'new'.*Train again"):
        predictor.on(ng.from_tables(EDGES, GROWN))


def test_label_propagation_reaches_a_new_node():
    predictor = trained("label-propagation", columns=[])
    known = predictor.predictions().query("split == 'train' and label == 'red'").id.iloc[0]
    edges = pd.concat([EDGES, pd.DataFrame({"source": ["new"], "target": [known]})])
    assert predictor.on(ng.from_tables(edges, GROWN)).predictions().predicted[0] == "red"


def test_index_lists_may_grow_but_a_matrix_may_not():
    lists = {name: [k % 3, 3 + k % 5] for k, name in enumerate(NODES.id)}
    predictor = trained(features=lists)
    grown = ng.from_tables(EDGES, GROWN, features=lists | {"new": [0, 99]})
    assert_same_for_the_old_nodes(predictor, grown)
    assert "1 index above 7" in str(predictor.on(grown).data.notes)
    for features in (None, np.ones((30, 9))):
        with pytest.raises(ng.InputError, match="trained with 8 columns from a matrix"):
            predictor.on(ng.from_tables(EDGES, NODES, features=features))


@pytest.mark.parametrize("model", ["p-ngat", "np-ngat", "ngcn", "gat", "agnn"])
def test_attention_sums_to_one_into_each_target_and_agrees_with_explain(model):
    predictor = trained(model)
    table, layers = predictor.attention(), predictor.model.recipe.depth - (model != "gat")
    assert list(table) == ["source", "target", "layer", "weight"]
    sums = table.groupby(["target", "layer"], observed=True).weight.sum()
    np.testing.assert_allclose(sums, np.ones(30 * layers), atol=1e-5)

    explanation = predictor.explain("n004")
    mean = table.query("target == 'n004'").groupby("source", observed=True).weight.mean()
    np.testing.assert_allclose(explanation.nodes.weight, mean[explanation.nodes.id], 1e-5)
    assert explanation.nodes.weight.is_monotonic_decreasing
    joined = EDGES.query("source == 'n004' or target == 'n004'")
    assert set(explanation.nodes.id) == {*joined.source, *joined.target}
    assert explanation.layers.sum() == pytest.approx(int(model.endswith("-ngat")), abs=1e-5)


def test_the_kernels_explain_as_the_plain_ops_do(tmp_path):
    trained().save(tmp_path)
    fast, plain = (ng.Predictor.load(tmp_path, name).explain("n004") for name in ("numba", "numpy"))
    np.testing.assert_allclose(fast.layers, plain.layers, atol=1e-5)
    np.testing.assert_allclose(fast.nodes.weight, plain.nodes.weight, atol=1e-5)


def test_models_with_less_to_show():
    explanation = trained("lgcn").explain("n004")
    assert "Layers by weight" in str(explanation) and "by attention" not in str(explanation)
    assert len(explanation.plot().axes) == 2
    gcn = trained("gcn")
    assert "n004 (itself)" in str(gcn.explain("n004")) and "effect" in gcn.explain("n004").nodes
    assert len(gcn.explain("n004").plot().axes) == 1
    with pytest.raises(ng.InputError, match="gcn has no attention"):
        gcn.attention()


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text(tmp_path):
    names = {"n000": "=1+1", "n001": 'a "b", c', "n002": "007", "n003": r"$\oops$ 图", "red": "@x"}
    predictor = trained(edges=EDGES.replace(names), nodes=NODES.replace(names))
    predictor.save(tmp_path)
    with (tmp_path / "predictions.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows[:3]] == ["'=1+1", 'a "b", c', "007"]
    assert rows[0]["label"] == "'@x"
    assert ng.Predictor.load(tmp_path).predictions().id[0] == "=1+1"
    save(predictor.explain(names["n003"]).plot(), tmp_path / "picture.png")

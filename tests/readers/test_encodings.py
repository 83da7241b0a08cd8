import numpy as np
import pandas as pd
import pytest
from own_tables import QUICK, read

import ngat_np as ng

EDGES = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3]})
NODES = pd.DataFrame(
    {
        "id": range(6),
        "town": ["Rome", "oslo", "ROME", "Oslo", "", "Rome"],
        "zip": [10, 20, 10, 30, 20, 10],
        "about": ["A red fox.", "the red hen", "a fox, a fox", "北京 and more", "in 北 town", ""],
        "topic": list("ababab"),
    }
)
BOTH = {"categories": "town,zip", "text": "about"}


def test_the_summary_suggests_the_flags():
    notes = str(read("0,1\n", NODES.assign(town=list("xyxyyx")).to_csv(index=False)).notes)
    assert "--categories town" in notes and "--text about" in notes


def test_a_column_for_each_category_and_each_shared_word():
    data = ng.from_tables(EDGES, NODES, "topic", **BOTH)
    terms = [encoding["terms"] for encoding in data.encodings]
    assert terms == [["oslo", "rome"], ["10", "20", "30"], ["a", "fox", "red", "北"]]
    assert data.raw.values.toarray()[[2, 4]].tolist() == [
        [0, 1, 1, 0, 0, 1, 1, 0, 0],
        [0, 0, 0, 1, 0, 0, 0, 0, 1],
    ]
    assert data.summary()["features"] == 3
    assert data.feature_names[::9] == ["town is oslo", "constant"]


@pytest.mark.parametrize("choices", [{}, BOTH])
def test_a_saved_run_encodes_new_nodes_as_in_training(choices):
    data = ng.from_tables(EDGES, NODES, "topic", **BOTH)
    ng.Predictor(ng.fit(data, **QUICK).model, data).save("run")
    new = NODES.iloc[[3, 2, 1, 0, 4], ::-1].assign(town=["Oslo", "rome", "Oslo", "Rome", "Bern"])
    moved = ng.Predictor.load("run").on(ng.from_tables(EDGES, new, **choices)).data
    assert (moved.features != data.features[[3, 2, 1, 0, 4]]).nnz == 0
    assert "in town, unknown to the model: 'bern'" in str(moved.notes)
    with pytest.raises(ng.InputError, match="no column 'about'"):
        ng.Predictor.load("run").on(ng.from_tables(EDGES, new.drop(columns="about")))


@pytest.mark.parametrize("form", ["{},{},{}", "[{}, {}, {}]", "[{} {} {}]", "{};{};{}", None])
def test_a_vector_in_each_cell(form):
    x = np.arange(18).reshape(6, 3) / 2
    nodes = NODES[["id", "topic"]].assign(v=[form.format(*row) if form else row for row in x])
    data = ng.from_tables(EDGES, nodes, "topic")
    assert data.raw.values.toarray().tolist() == x.tolist()
    assert ng.from_tables(EDGES, nodes, columns=data.columns).columns == ["v[0]", "v[1]", "v[2]"]
    nodes.loc[4, "v"] = "1,2"
    with pytest.raises(ng.InputError, match="row 4, column 'v': '1,2' is not 3"):
        ng.from_tables(EDGES, nodes, "topic")

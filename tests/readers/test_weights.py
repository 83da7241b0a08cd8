import argparse
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from own_tables import read

import ngat_np as ng
from ngat_np import cli
from ngat_np.cli import data_flags

NODES = "id,x,topic\n0,1,a\n1,5,b\n2,3,a\n3,4,b\n"
ROWS = "0,1,2\n1,2,0.5\n0,1,1\n3,2,4\n"
EDGES = "source,target,Weight\n" + ROWS
WEIGHTS = {(0, 1): 3, (1, 2): 0.5, (3, 2): 4}
LABELS = [0, 1, 0, 1]


def messages(data):
    graph = data.graph
    weights = np.ones(graph.n_edges) if graph.weights is None else graph.weights
    return {(a, b): w for a, b, w in zip(graph.sources, graph.targets, weights) if a != b}


def flags(line):
    parser = cli.Parser()
    data_flags.add_flags(parser)
    return parser.parse_args(line.split())


def test_every_reader_keeps_direction_and_weights():
    table = np.loadtxt(ROWS.splitlines(), delimiter=",")
    pairs, matrix, graph = table[:, :2].astype(int), np.zeros((4, 4)), nx.MultiDiGraph()
    np.add.at(matrix, tuple(pairs.T), table[:, 2])
    graph.add_nodes_from(range(4))
    graph.add_edges_from((a, b, {"w": w}) for (a, b), w in zip(pairs, table[:, 2]))
    for data in (
        read(EDGES, NODES, directed=True, weights="weight"),
        read(EDGES, NODES, directed=True, weights=True),
        read(ROWS, NODES, directed=True, weights=3),
        read("fan,times,idol\n0,3,1\n1,.5,2\n3,4,2", NODES, directed=True, weights="times"),
        ng.from_arrays(pairs.T, LABELS, directed=True, weights=table[:, 2]),
        ng.from_arrays(matrix, LABELS, directed=True, weights=True),
        ng.from_networkx(graph, directed=True, weights="w"),
    ):
        assert messages(data) == WEIGHTS and data.reading["directed"] and data.reading["weights"]


def test_without_the_flags_the_weights_are_only_pointed_out():
    data = read(EDGES, NODES)
    assert data.graph.weights is None and not data.graph.directed
    assert "--weight Weight" in str(data.notes) and "--weight 3" in str(read(ROWS, NODES).notes)


@pytest.mark.parametrize(
    "cell, fault", [("-1", "'-1' is negative"), ("", "is missing"), ("inf", "'inf' is no number")]
)
def test_a_wrong_weight_is_named_with_its_line(cell, fault):
    with pytest.raises(ng.InputError, match=f"line 6, column 'Weight': the weight {fault}"):
        read(EDGES + f"0,3,{cell}\n", NODES, weights="weight")


def test_weights_that_are_not_there():
    with pytest.raises(ng.InputError, match="no weights"):
        read("0,1\n", NODES, weights=True)
    with pytest.raises(ng.InputError, match="1 edges need as many weights"):
        ng.from_arrays([[0, 1]], LABELS, weights=[1, 2])


def test_linqs_citations_run_from_the_second_column_to_the_first():
    Path("g.cites").write_text("0\t1\n")
    data = ng.from_tables("g.cites", directed=True)
    assert messages(data) == {(1, 0): 1} and "from citing to cited" in str(data.notes)


def test_edges_alone():
    for data in (
        ng.from_tables(pd.DataFrame({"from": [2, 0], "to": [1, 1]})),
        ng.from_arrays([[2, 1], [0, 1], [0, 1]]),
    ):
        assert data.ids.tolist() == ["0", "1", "2"] and data.graph.n_links == 2
    Path("e.csv").write_text("fan,idol\n10,9\n")
    data = data_flags.read_for_training(flags("--edges e.csv"), labelled=False)
    assert data.ids.tolist() == ["9", "10"]
    with pytest.raises(ng.InputError, match="--nodes"):
        data_flags.read_for_training(flags("--edges e.csv --label topic"))


def test_new_tables_are_read_as_the_trained_ones():
    plain, files = read(EDGES, NODES), "--edges edges.csv --nodes nodes.csv"
    trained = data_flags.read_for_training(flags(f"{files} --label topic --directed --weight"))
    assert messages(data_flags.read_like(flags(files), trained)) == WEIGHTS
    from ngat_np.readers.transfer import like

    with pytest.raises(ng.InputError, match="directed=True"):
        like(plain, trained)


def test_a_saved_run_finds_the_direction_by_the_columns_names():
    trained = read("von,nach\n0,1\n3,2\n", NODES, directed=True)
    Path("new.csv").write_text("nach,von\n1,0\n2,3\n")
    parser = argparse.ArgumentParser()
    data_flags.add_flags(parser)
    args = parser.parse_args(["--edges", "new.csv", "--nodes", "nodes.csv"])
    assert messages(data_flags.read_like(args, trained)) == messages(trained)


def with_columns(**columns):
    return pd.DataFrame({"source": range(8), "target": range(1, 9), **columns})


@pytest.mark.parametrize(
    "name, values",
    [("timestamp", [5, 3] * 4), ("seen", [1601363106, 1609823219] * 4), ("row_id", [5, 3] * 4),
     ("n", range(10, 18))],
)  # fmt: skip
def test_a_time_or_an_id_is_no_weight(name, values):
    edges = with_columns(**{name: values})
    assert "weights=" not in str(ng.from_tables(edges).notes)
    with pytest.raises(ng.InputError, match="seems to hold no weights"):
        ng.from_tables(edges, weights=True)
    assert 'weights="score"' in str(ng.from_tables(edges.assign(score=0.5)).notes)


def test_weights_that_would_be_refused_are_not_suggested():
    for cell in ("", "-3"):
        assert "--weight" not in str(read(EDGES + f"0,3,{cell}\n", NODES).notes)


@pytest.mark.parametrize(
    "name, values",
    [
        ("label", [1, 0]),
        ("sign", [1, -1]),
        ("rating", [4, -7]),
        ("ok", [True, False]),
        ("kind", ["link", "non-link"]),
    ],
)
def test_a_column_that_may_mark_non_links_is_asked_about(name, values):
    edges = with_columns(**{name: values * 4})
    with pytest.raises(ng.InputError, match=f'linked="{name}" to leave them out, or linked="none"'):
        ng.from_tables(edges)
    assert ng.from_tables(edges, linked=name).graph.n_links == 4
    assert ng.from_tables(edges, linked="none").graph.n_links == 8


def test_a_column_that_is_named_for_links_is_used():
    data = ng.from_tables(with_columns(is_link=["yes", "no"] * 4))
    assert (data.graph.n_links, len(data.ids)) == (4, 9)


def test_a_split_of_the_edges_is_asked_about():
    with_columns(part=["train", "test"] * 4).to_csv("e.csv", index=False)
    for more in ("", " --split part"):
        with pytest.raises(ng.InputError, match="(?s)links cannot take a given.*--split none"):
            data_flags.read_for_training(flags("--edges e.csv" + more), labelled=False)
    trained = data_flags.read_for_training(flags("--edges e.csv --split none"), labelled=False)
    assert data_flags.read_like(flags("--edges e.csv"), trained).graph.n_links == 8


def test_distances_between_all_nodes_are_no_plain_graph():
    distances = 1 + np.random.default_rng(0).random((30, 30))
    with pytest.raises(ng.InputError, match="nearly all nodes are joined"):
        ng.from_arrays(distances)
    assert ng.from_arrays(distances, weights=True).graph.n_links == 435

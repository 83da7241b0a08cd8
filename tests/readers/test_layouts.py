from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from own_tables import links, read

import ngat_np as ng

GRAPH = nx.gnm_random_graph(30, 60, seed=1)
GRAPH.remove_edges_from(list(GRAPH.edges(0)))  # so that a list starts with a lonely id
PAIRS = sorted(GRAPH.edges)
MATRIX = nx.to_pandas_adjacency(GRAPH, dtype=int)
ROWS = pd.DataFrame(np.transpose(PAIRS))
NODES = "id,topic\n" + "".join(f"{k},{'ab'[k % 2]}\n" for k in GRAPH)
BARE = {"header": False, "index": False}


def each_pair(form):
    return "".join(form.format(a, b, k=k, w=1 + k % 4) + "\n" for k, (a, b) in enumerate(PAIRS))


def each_node(first, between):
    return "".join(f"{k}{first}{between.join(map(str, GRAPH[k]))}\n" for k in GRAPH)


LAYOUTS = {
    "lists": each_node(" ", " "),
    "lists as networkx writes them": "#a.py x\n# GMT\n" + "\n".join(nx.generate_adjlist(GRAPH)),
    "lists with colons": each_node(": ", " "),
    "lists under a header": "node,neighbours\n" + each_node(",", ","),
    "matrix": MATRIX.to_csv(**BARE),
    "matrix of fractions": (MATRIX / 2).to_csv(sep=";", decimal=",", **BARE),
    "matrix with names": MATRIX.iloc[::-1].to_csv(),
    "matrix with blanks": MATRIX.where(MATRIX > 0).to_csv(),
    "matrix as R writes it": MATRIX.to_csv(sep=" ", index_label=False),
    "matrix with a header": MATRIX.to_csv(index=False),
    "matrix with a first column": MATRIX.to_csv(header=False),
    "two rows": ROWS.to_csv(**BARE),
    "two rows from pandas": ROWS.to_csv(),
    "two rows from savetxt": ROWS.astype(float).to_csv(sep=" ", float_format="%.18e", **BARE),
    "pairs of floats": each_pair("{}.0,{}.0"),
    "two named rows": ROWS.set_axis(["source", "target"]).to_csv(header=False),
    "small weights": each_pair("{} {} {w}"),
    "a type between": each_pair("{}\tpp\t{}"),
    "a type first": each_pair("likes,{},{}"),
    "a time first": each_pair("17000{k},{},{}"),
    "attributes": each_pair("{} {} {{'weight': {w}}}"),
}


def pairs_of(data):
    return sorted(tuple(sorted(map(int, pair))) for pair in links(data))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_edges(layout):
    assert pairs_of(read(LAYOUTS[layout], NODES)) == PAIRS


@pytest.mark.parametrize("layout", ["lists", "matrix", "matrix with names", "two rows"])
def test_also_without_a_node_table(layout):
    Path("e.txt").write_text(LAYOUTS[layout])
    data = ng.from_tables("e.txt")
    assert pairs_of(data) == PAIRS and ("0" in data.ids) == (layout != "two rows")


def test_sif_and_a_frame():
    Path("e.sif").write_text(each_node(" pp ", " ").replace("0 pp \n", "0\n"))
    assert pairs_of(ng.from_tables("e.sif")) == pairs_of(ng.from_tables(MATRIX)) == PAIRS


def test_where_two_readings_fit_the_flag_settles_it():
    ring = "".join(f"{k} {(k + 1) % 30} {(k + 2) % 30}\n" for k in range(30))
    with pytest.raises(ng.InputError, match="--layout pairs.*--layout lists"):
        read(ring, NODES)
    assert read(ring, NODES, layout="lists").graph.n_links == 60
    assert read(ring, NODES, layout="pairs").graph.n_links == 30
    with pytest.raises(ng.InputError, match="(?s)columns 1, 2 and 3 could.*--source 1"):
        read(each_pair("{} {w} {}"), NODES)
    assert pairs_of(read(each_pair("{} {w} {}"), NODES, source=1, target=3)) == PAIRS


def test_distances_are_not_taken_for_names():
    x = np.arange(6) ** 2
    np.savetxt("d.txt", abs(x - x[:, None]), "%d")
    assert ng.from_tables("d.txt", weights=True).graph.n_links == 15


def test_rows_too_long_for_a_csv_cell():
    np.savetxt("e.csv", np.tile(np.transpose(PAIRS), 1000), "%d", ",")
    assert pairs_of(ng.from_tables("e.csv")) == PAIRS


def test_whose_row_is_the_first():
    header, *rows = NODES.splitlines()
    shuffled = "\n".join([header, *rows[::-1]])
    with pytest.raises(ng.InputError, match="--feature-rows"):
        read(LAYOUTS["matrix"], shuffled)
    assert pairs_of(read(LAYOUTS["matrix"], shuffled, feature_rows="id")) == PAIRS


def test_a_matrix_keeps_direction_and_weights():
    nodes = "id,topic\na,x\nb,y\nc,x\n"
    graph = read(",a,b,c\na,0,2,0\nb,0,0,0\nc,0,3,0\n", nodes, directed=True, weights=True).graph
    assert graph.matrix(graph.weights).toarray()[1].tolist() == [2, 2.5, 3] and graph.n_links == 2


@pytest.mark.parametrize(
    "edges, message",
    [
        (MATRIX.iloc[:-1].to_csv(**BARE), "is square and this has 29 rows"),
        (MATRIX.iloc[1:, 1:].to_csv(**BARE), "29 rows for 30 nodes"),
        ("x" + LAYOUTS["matrix"][1:-2], "line 1: 'x' is not a number"),
        (MATRIX.rename(index={3: "three"}).to_csv(), "line 5: no column is called 'three'"),
        (LAYOUTS["lists"] + "3 77 4\n", "line 31: node '77'"),
    ],
    ids=range(5),
)
def test_a_fault_in_a_layout_is_named(edges, message):
    with pytest.raises(ng.InputError, match=message):
        read(edges, NODES)


@pytest.mark.parametrize(
    "nodes, label",
    [("0 a\n1 b\n2 a\n", True), ("a,0\nb,1\na,2\n", True), ("a\nb\na\n", "topic"),
     ("0,a,.5\n1,b,.1\n2,a,.7\n", "2")],
)  # fmt: skip
def test_labels_without_a_header(nodes, label):
    data = read("0 2\n", nodes, label)
    assert (data.ids.tolist(), data.labels.tolist()) == (["0", "1", "2"], [0, 1, 0])
    assert data.columns == ["column 3"] * (label == "2")


@pytest.mark.parametrize("end", ["\t\n", "\n"])
def test_a_content_file_without_labels(end):
    Path("g.content").write_text(end.join(["7\t1\t0", "8\t1\t1", "9\t0\t0", "6\t1\t1", ""]))
    Path("g.cites").write_text("7\t8\n")
    with pytest.raises(ng.InputError, match="(?s)has no labels.*label=3"):
        ng.from_tables("g.cites", "g.content", "label")
    assert ng.from_tables("g.cites", "g.content").columns == ["word1", "word2"]
    assert ng.from_tables("g.cites", "g.content", 3).labels.tolist() == [0, 1, 0, 1]


DIALECTS = {
    "multiline": "\n".join(nx.generate_multiline_adjlist(GRAPH)),
    "multiline without attributes": "".join(
        "\n".join(map(str, [f"{k} {len(GRAPH[k])}", *GRAPH[k], ""])) for k in GRAPH
    ),
    "counted": "".join(f"{k} {len(GRAPH[k])} {' '.join(map(str, GRAPH[k]))}\n" for k in GRAPH),
    "colon and commas": each_node(": ", ", "),
    "tab and commas": each_node("\t", ","),
    "spaces in a cell": "node,friends\n" + each_node(",", " "),
    "a list in a cell": "node,friends\n" + "".join(f'{k},"{list(GRAPH[k])}"\n' for k in GRAPH),
}


@pytest.mark.parametrize("nodes", [True, False])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_of_lists(dialect, nodes):
    data = read(DIALECTS[dialect], NODES) if nodes else alone(DIALECTS[dialect])
    assert (pairs_of(data), len(data.ids)) == (PAIRS, 30)


def alone(text):
    Path("edges.txt").write_text(text)
    return ng.from_tables("edges.txt")


@pytest.mark.parametrize("name", ["Doe, J{}", "({}, 0)", "part {}", "Film: {}", "a|{}"])
def test_ids_that_look_like_lists_stay_whole(name):
    tree = [(name.format(k), name.format(k // 2)) for k in range(1, 20)]
    data = alone("source\ttarget\n" + "".join(f"{a}\t{b}\n" for a, b in tree))
    assert set(map(frozenset, links(data))) == set(map(frozenset, tree))


def test_lists_that_cannot_be_read():
    with pytest.raises(ng.InputError, match="line 3 should have a node and the number"):
        alone("a 1\nb {}\nb 3\nc {}\n")
    with pytest.raises(ng.InputError, match="METIS"):
        alone("5 5\n2 3 4 5\n1 3\n1 2\n1\n1\n")


def test_an_empty_line_among_labels_does_not_shift_them():
    with pytest.raises(ng.InputError, match="the line after line 2 is empty"):
        read("0,1\n1,2\n", "a\nb\n\na\nb\n")

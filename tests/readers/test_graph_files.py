"""Each format is read as its own description says."""

from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
import pytest
from own_tables import links
from scipy.io import savemat

import ngat_np as ng


def read(name, text, **choices):
    Path(name).write_text(text)
    return ng.from_file(name, None, **choices)


def weights(data):
    edges = zip(data.graph.sources, data.graph.targets, data.graph.weights)
    return {data.ids[a] + data.ids[b]: w for a, b, w in edges if a < b}


def test_gml_exponents():
    nodes = 'node [ id 0 v 5e-05 t "1e5" ] node [ id 1 v -2E+3 ] node [ id 2 v NaN ]'
    text = f"graph [ {nodes} edge [ source 0 target 1 weight 1e-05 ] ]"
    data = read("g.gml", text, weights=True, ignore="t")
    np.testing.assert_array_equal(data.raw.values.toarray(), [[5e-05], [-2000], [np.nan]])
    assert weights(data) == {"01": 1e-05}


def test_gexf_default_weight_and_the_types_of_its_newer_version():
    kinds = '<attributes class="node"><attribute id="0" title="v" type="short"/></attributes>'
    value = '<attvalues><attvalue for="0" value="7"/></attvalues>'
    nodes = "".join(f'<node id="{name}">{value}</node>' for name in "abc")
    edges = '<edge source="a" target="b" weight="3"/><edge source="b" target="c"/>'
    graph = f"<graph>{kinds}<nodes>{nodes}</nodes><edges>{edges}</edges></graph>"
    text = f'<gexf xmlns="http://gexf.net/1.3" version="1.3">{graph}</gexf>'
    data = read("g.gexf", text, weights=True)
    assert weights(data) == {"ab": 3, "bc": 1} and data.raw.values.data.tolist() == [7, 7, 7]
    with pytest.raises(ng.InputError, match="lists 3 nodes, and only 2"):
        read("g.gexf", text.replace('"c"', '"a"'))


@pytest.mark.parametrize("space", ["", ' xmlns="http://graphml.graphdrawing.org/xmlns"'])
def test_graphml_within_graphml(space):
    inner = '<graph><node id="b"/><node id="c"><graph><node id="d"/></graph></node>{}</graph>'
    inner = inner.format('<edge source="b" target="c"/>')
    graph = f'<graph><node id="a">{inner}</node><edge source="a" target="d"/></graph>'
    data = read("g.graphml", f"<graphml{space}>{graph}</graphml>")
    assert sorted(links(data)) == [("a", "d"), ("b", "c")]
    with pytest.raises(ng.InputError, match="holds 2 graphs"):
        read("g.graphml", f"<graphml{space}>{graph}{graph}</graphml>")


@pytest.mark.parametrize(
    "text, expected",
    [
        ("*Vertices 3\n*Arcs\n*Edges\n1 2\n2 3 4 c Red\n", {"12": 1, "23": 4}),
        ('*Network n\n*Vertices 3\n1 "a"\n% list\n*Edgeslist\n1 2 3\n', {"a2": 1, "a3": 1}),
        ("*Vertices 5 2\n*Matrix\n0 1 2\n.5 0 0\n", {"14": 1, "15": 2, "23": 0.5}),
        ("*Vertices 2\n*Matrix\n0.0 1.5\n1.5 0.0\n", {"12": 1.5}),
        ('*Vertices 2\n1 "a" .1 .2 .5 ic Red\n2 "a" .3 .4 .6 box x_fact 2\n*Arcs\n1 2', {"12": 1}),
    ],
    ids=["default weight", "lists", "two modes", "matrix", "coordinates"],
)
def test_pajek(text, expected):
    data = read("g.net", text, weights=True)
    assert weights(data) == expected and data.columns == []


def test_pajek_attributes_and_faults():
    graph = nx.Graph(["ab", "bc"])
    nx.set_node_attributes(graph, dict(zip("abc", ["x y", "z", "z"])), "topic")
    nx.write_pajek(graph, "g.net")
    assert ng.from_file("g.net", "topic").classes == ["x y", "z"]
    for text, message in [
        ("*Vertices 2\n*Edges\n1 3\n", "line 3: an edge needs two of the 2 vertices"),
        ("*Vertices 1\n1 a\n2 b\n", "announces 1 vertices"),
        ("*Vertices 2\n*Matrix\n0 1\n", "2 × 2 numbers"),
        ("*Vertices 2\n*Partition\n1\n", "section \\*partition"),
    ]:
        with pytest.raises(ng.InputError, match=message):
            read("g.net", text)


def test_matrix_market_counts_from_1_and_needs_its_size_line():
    banner = "%%MatrixMarket matrix coordinate pattern symmetric\n"
    Path("g.mtx").write_text(banner + "3 3 2\n2 1\n3 1\n")
    assert links(ng.from_tables("g.mtx")) == [("1", "2"), ("1", "3")]
    Path("g.mtx").write_text(banner + "% 3 3 2\n2 1\n3 1\n")
    with pytest.raises(ng.InputError, match="size line"):
        ng.from_tables("g.mtx")


def test_a_matlab_file_is_never_shifted_on_a_guess():
    y, parts = np.arange(6) % 2, {"idx_train": [1, 2], "idx_val": [3, 4], "idx_test": [5]}
    savemat("g.mat", {"edges": [[1, 2], [2, 3], [4, 5]], "y": y, **parts})
    with pytest.raises(ng.InputError, match="count_from=0 or count_from=1"):
        ng.from_file("g.mat")
    for first in (0, 1):
        data = ng.from_file("g.mat", count_from=first)
        assert links(data)[0] == ("1", "2") and data.ids[data.split.test].tolist() == ["5"]
        assert data.split.test.tolist() == [5 - first]
    for edge, first in (([0, 1], 0), ([5, 6], 1)):
        savemat("g.mat", {"edges": [[1, 2], [2, 3], edge], "y": y, **parts})
        assert ng.from_file("g.mat").split.test.tolist() == [5 - first]


def test_an_edge_that_is_stored_both_ways_keeps_its_weight():
    data = {"edge_index": np.array([[0, 1, 1, 2], [1, 0, 2, 1]]), "edge_weight": [2, 2, 5, 5]}
    assert weights(ng.from_pyg(data, weights=True)) == {"01": 2, "12": 5}
    files = {"A": "1, 2\n2, 1\n", "edge_attributes": "2\n2\n", "graph_indicator": "1\n1\n"}
    for part, text in (files | {"node_attributes": "1, 2\t\n3, 4\t\n"}).items():
        Path(f"T_{part}.txt").write_text(text)
    nodes = ng.from_graphs(".", weights=True).nodes
    assert weights(nodes) == {"12": 2} and len(nodes.columns) == 2


def test_tu_edges_that_count_each_graph_anew():
    Path("T_A.txt").write_text("1, 2\n2, 1\n" * 9)
    Path("T_graph_indicator.txt").write_text("".join(f"{k}\n{k}\n" for k in range(1, 10)))
    with pytest.raises(ng.InputError, match="all 18 rows fall into one of the 9 graphs"):
        ng.from_graphs(".")


@pytest.mark.parametrize(
    "text, layout",
    [
        ("nodedef>name VARCHAR,label VARCHAR\na,A\nedgedef>node1,node2\na,a\n", "GDF"),
        ("_id,_labels,size,_start,_end,_type\n0,:A,1,,,\n,,,0,0,KNOWS\n", "Neo4j"),
        ("SUID,interaction,name\n70,pp,a (pp) b\n", "Cytoscape"),
    ],
)
def test_a_layout_that_is_not_read_is_named(text, layout):
    Path("edges.csv").write_text(text)
    with pytest.raises(ng.InputError, match=layout):
        ng.from_tables("edges.csv")
    Path("num-node-list.csv.gz").touch()
    with pytest.raises(ng.InputError, match="OGB's raw layout"):
        ng.from_graphs(".")


def test_a_packed_matrix_is_measured_unpacked():
    savemat("g.mat", {"A": np.eye(1000)}, do_compression=True)
    np.savez_compressed("g.npz", A=np.ones((1000, 1000), bool))
    for name in ("g.mat", "g.npz"):
        with pytest.raises(ng.InputError, match="the limit is 10 MB"):
            ng.from_file(name, None, max_memory=0.01)


def test_a_far_cell_in_a_workbook():
    book = openpyxl.Workbook()
    for name, rows in (("Nodes", [["id"], ["a"], ["b"]]), ("Edges", [["from", "to"], ["a", "b"]])):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Sheet"]["XFD99999"] = "x"
    book.save("g.xlsx")
    assert links(ng.from_file("g.xlsx", None, max_memory=0.01)) == [("a", "b")]
    book["Edges"]["XFD99999"] = "x"
    book.save("g.xlsx")
    with pytest.raises(ng.InputError, match="(?s)sheet 'Edges'.*stray cell"):
        ng.from_file("g.xlsx", None, max_memory=0.01)

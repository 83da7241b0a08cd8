import io
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from own_tables import EDGES, IDS, NODES, assert_is_the_sample, links
from scipy.sparse import csr_array

import ngat_np as ng


def frames():
    options = {"keep_default_na": False, "na_values": [""]}
    edges = pd.read_csv(io.StringIO(EDGES), dtype=str, **options)
    return edges, pd.read_csv(io.StringIO(NODES), **options)


def network():
    graph = nx.DiGraph()
    for name, row in frames()[1].set_index("id").iterrows():
        graph.add_node(name, **row.dropna().to_dict())
    graph.add_edges_from(zip(IDS, IDS[1:]), weight=2.0)
    return graph


def test_data_frames_with_the_ids_in_a_column_or_the_index():
    edges, nodes = frames()
    indexed = nodes.set_index("id")
    for table in (nodes, nodes.convert_dtypes(), indexed, indexed.rename_axis(None)):
        assert_is_the_sample(ng.from_tables(edges, table, "topic"))
    assert nodes.equals(frames()[1])


def test_numbers_in_frames_are_named_as_typed():
    nodes = pd.DataFrame({"y": [1, 2, None, 1], "x": [0.5, None, 1, 2]})
    data = ng.from_tables(pd.DataFrame([[0.0, 1], [2.0, 3]]), nodes, "y")
    assert (data.classes, data.columns) == (["1", "2"], ["x"])
    assert links(data) == [("0", "1"), ("2", "3")]


def test_a_networkx_graph():
    data = ng.from_networkx(network(), "topic")
    assert_is_the_sample(data)
    assert "of the edges: weight" in str(data.notes)


@pytest.mark.parametrize("name", ["g.graphml", "g.gml", "g.gexf", "g.graphml.gz", "g.gml.gz"])
def test_graph_files(name):
    getattr(nx, "write_" + name.split(".")[1])(network(), name)
    assert_is_the_sample(ng.from_networkx(name, "topic"))
    with pytest.raises(ng.InputError, match="pass it to ng.from_file"):
        ng.from_tables(name, name, "topic")


@pytest.mark.parametrize("label", ["value", "label"])
def test_gml_as_other_programs_write_it(label):
    nodes = "".join(f'node [ id {k} {label} "{"ab"[k % 2]}" ]\n' for k in range(4))
    Path("g.gml").write_text(f"graph\n[\n{nodes}" + "edge [ source 0 target 1 ]\n" * 2 + "]")
    data = ng.from_networkx("g.gml", label)
    assert links(data) == [("0", "1")] and data.labels.tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("name", ["g.graphml", "g.gml", "g.gexf"])
def test_a_damaged_graph_file(name):
    Path(name).write_text("<graph [ node")
    with pytest.raises(ng.InputError, match=f"{name} cannot be read"):
        ng.from_networkx(name, "topic")


def test_a_wrong_attribute_is_named_with_its_node():
    graph = network()
    graph.nodes["e"]["age"] = "old"
    with pytest.raises(ng.InputError, match="node 'e', column 'age': 'old'"):
        ng.from_networkx(graph, "topic")


def test_linqs():
    Path("g.content").write_text("31\t0\t1\tA\n7\t1\t0\tB\n12\t1\t1\tA\n")
    Path("g.cites").write_text("31\t7\n12\t7\n")
    data = ng.from_tables("g.cites", "g.content", "label")
    assert links(data) == [("31", "7"), ("7", "12")] and data.labels.tolist() == [0, 1, 0]
    assert data.raw.values.toarray().tolist() == [[0, 1], [1, 0], [1, 1]]


PAIRS = np.array([[0, 1], [1, 2], [3, 1]])
ADJACENCY = csr_array((np.ones(3), PAIRS.T), shape=(5, 5))


@pytest.mark.parametrize("edges", [PAIRS, PAIRS.T, PAIRS.tolist(), ADJACENCY, ADJACENCY.toarray()])
@pytest.mark.parametrize("none", [-1, None, np.nan, ""])
def test_arrays(edges, none):
    split = ["train", "train", "val", "test", ""]
    data = ng.from_arrays(edges, [5, 9, 5, 9, none], np.arange(10).reshape(5, 2), split=split)
    assert links(data) == [("0", "1"), ("1", "2"), ("1", "3")]
    assert (data.classes, data.labels.tolist()) == (["5", "9"], [0, 1, 0, 1, -1])
    assert data.split.test.tolist() == [3] and data.columns == []


@pytest.mark.parametrize(
    "edges, message", [([[0, 9]], "node '9'"), (np.ones((3, 3)), r"not \(3, 3\)")]
)
def test_wrong_arrays(edges, message):
    with pytest.raises(ng.InputError, match=message):
        ng.from_arrays(edges, [0, 1, 0, 1])

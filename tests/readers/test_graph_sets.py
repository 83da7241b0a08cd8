from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ngat_np as ng
from ngat_np import cli, predict, train
from ngat_np.cli import data_flags
from ngat_np.data import graph_lists
from ngat_np.readers.transfer import like

GRAPHS = [nx.path_graph(3), nx.empty_graph(1), nx.cycle_graph(3), nx.empty_graph(2)]
TAGS, LABELS = [[2, 10, 2], [10], [2, 2, 7], [7, 2]], ["a", "b", "a", "b"]
NODES = pd.DataFrame(
    [(g, k, tag, LABELS[g]) for g, tags in enumerate(TAGS) for k, tag in enumerate(tags)],
    columns=["molecule", "id", "tag", "y"],
)
EDGES = pd.DataFrame(
    [(g, a, b) for g, graph in enumerate(GRAPHS) for a, b in graph.edges],
    columns=["molecule", "from", "to"],
)
GLOBAL = EDGES[["from", "to"]].add(np.array([0, 3, 4, 7])[EDGES.molecule], axis=0)


def write_text(name, graphs=range(4), tags=TAGS):
    lines = [len(graphs)]
    for g in graphs:
        lines.append(f"{len(GRAPHS[g])} {LABELS[g]}")
        for k, tag in enumerate(tags[g]):
            lines.append(" ".join(map(str, [tag, GRAPHS[g].degree(k), *GRAPHS[g][k]])))
    Path(name).write_text("\n".join(map(str, lines)))
    return name


def write_tu():
    Path("tu").mkdir()
    parts = {"A": GLOBAL + 1, "graph_indicator": NODES.molecule + 1, "node_labels": NODES.tag}
    for part, values in (parts | {"graph_labels": pd.Series(LABELS)}).items():
        values.to_csv(f"tu/M_{part}.txt", header=False, index=False)
    return "tu"


def flags(line):
    parser = cli.Parser()
    data_flags.add_flags(parser)
    return parser.parse_args(line.split())


def test_every_source_gives_the_same_set():
    Path("set").mkdir()
    EDGES.to_csv("set/edges.csv", index=False)
    NODES.drop(columns="y").to_csv("set/nodes.csv", index=False)
    pd.DataFrame({"y": LABELS, "molecule": range(4)}).to_csv("set/graphs.csv", index=False)
    NODES.sort_values("id", kind="stable").to_csv("mixed.csv", index=False)
    networks = [graph.copy() for graph in GRAPHS]
    for graph, tags, label in zip(networks, TAGS, LABELS):
        nx.set_node_attributes(graph, dict(enumerate(tags)), "tag")
        graph.graph["kind"] = label
    tables = "--edges set/edges.csv --nodes"
    for data in (
        ng.from_graphs(write_text("m.txt")),
        ng.from_graphs(write_tu()),
        ng.from_graphs("set"),
        ng.from_graphs("molecule", "y", edges=GLOBAL, nodes=NODES.assign(id=range(9))),
        ng.from_graphs(networks, LABELS),
        ng.from_graphs(networks, "kind"),
        data_flags.read_for_training(flags(f"{tables} mixed.csv --graphs molecule --label y")),
        data_flags.read_for_training(flags(f"{tables} set/nodes.csv --graphs set/graphs.csv")),
    ):
        assert (data.starts.tolist(), data.labels.tolist()) == ([0, 3, 4, 7, 9], [0, 1, 0, 1])
        assert data.nodes.graph.degrees.tolist() == [2, 3, 2, 1, 3, 3, 3, 1, 1]
        assert (data.nodes.features @ [10, 2, 7]).tolist() == NODES.tag.tolist()
        assert data.summary()["features"] == 3


@pytest.mark.parametrize("tags", [TAGS, [[0] * len(tags) for tags in TAGS]], ids=["tags", "none"])
@pytest.mark.parametrize("named", [False, True])
def test_new_graphs_get_the_features_of_training(tags, named, monkeypatch):
    path = Path(write_text("all.txt", tags=tags))
    monkeypatch.setattr(graph_lists, "fetch", lambda *_: [path])
    trained = ng.load("mutag") if named else ng.from_graphs(path)
    write_text("new.txt", [1], tags)
    for new in (
        data_flags.read_like(flags("--graphs new.txt"), trained),
        ng.from_graphs("new.txt", None),
    ):
        moved = like(new, trained)
        assert (moved.nodes.features != trained.nodes.features[[3]]).nnz == 0
        assert moved.classes == ["a", "b"] and moved.labels == trained.labels[[3]]


def test_graphs_without_a_label_and_a_split_column():
    nodes = NODES.assign(split=np.array(["train", "train", "val", ""])[NODES.molecule])
    nodes.loc[[1, 2, 7, 8], "y"] = ""
    data = ng.from_graphs("molecule", "y", edges=EDGES, nodes=nodes)
    assert data.labels.tolist() == [0, 1, 0, -1]
    assert [part.tolist() for part in data.split] == [[0, 1], [2], []]


@pytest.mark.parametrize(
    "edges, nodes, message",
    [
        (EDGES, NODES.assign(y=list("abaaaaabb")), "row 1, column 'y': 'b' differs from 'a'"),
        (EDGES.replace({"to": {2: 5}}), NODES, "row 1: node '0/5' is not"),
        (GLOBAL + 1, NODES.assign(id=range(9)), "node '3' of graph '1' and node '2' of graph '0'"),
        (GLOBAL, NODES, "the id '0' is repeated"),
    ],
    ids=range(4),
)
def test_a_fault_in_the_tables_is_named(edges, nodes, message):
    with pytest.raises(ng.InputError, match=message):
        ng.from_graphs("molecule", "y", edges=edges, nodes=nodes)


def test_tu_files_of_different_lengths():
    Path(write_tu(), "M_node_labels.txt").write_text("1\n2\n")
    with pytest.raises(ng.InputError, match="M_node_labels.txt has 2 lines for 9 nodes"):
        ng.from_graphs("tu")


def molecules():
    """Each numbers its atoms from 0, and no column has a usual name."""
    rows = [(f"m{g}", k, "CNO"[k], "xy"[g % 2]) for g in range(20) for k in range(3)]
    bonds = [(f"m{g}", k + 1, k) for g in range(20) for k in range(2)]
    return (
        pd.DataFrame(bonds, columns=["mol", "a", "b"]),
        pd.DataFrame(rows, columns=["mol", "atom", "element", "toxic"]),
    )


def test_frames_whose_ids_repeat_in_each_graph():
    edges, nodes = molecules()
    data = ng.from_graphs("mol", "toxic", edges=edges, nodes=nodes, source="b", target="a")
    assert (data.nodes.ids[3], data.nodes.graph.n_links) == ("m1/0", 40)


def test_new_tables_of_graphs_are_predicted(capsys):
    edges, nodes = molecules()
    edges.to_csv("edges.csv", index=False)
    nodes.to_csv("nodes.csv", index=False)
    flags = ["--edges", "edges.csv", "--nodes", "nodes.csv", "--graphs", "mol"]
    quick = ["--backend", "numpy", "--epochs", "1", "--label", "toxic"]
    assert train.main([*flags, *quick, "--out", "run"]) == 0
    nodes.drop(columns="toxic")[::-1].to_csv("nodes.csv", index=False)
    assert predict.main(["run", *flags, "--out", "new.csv"]) == 0
    old, new = (pd.read_csv(name, index_col=0) for name in ("run/predictions.csv", "new.csv"))
    np.testing.assert_allclose(new.confidence[old.index], old.confidence, atol=1e-5)


def test_a_graphs_label_does_not_leak_through_its_nodes():
    edges, nodes = molecules()
    graphs = nodes.groupby("mol", as_index=False).toxic.first()
    nodes = nodes.assign(code=(nodes.toxic == "x") * 1, ring=nodes.atom % 2)
    with pytest.raises(ng.InputError, match="^code gives the label away"):
        ng.from_graphs(graphs, "toxic", edges=edges, nodes=nodes, categories="ring")
    data = ng.from_graphs(graphs, "toxic", edges=edges, nodes=nodes, ignore="code")
    assert data.nodes.columns == ["ring"] and data.nodes.encodings[0]["column"] == "element"


def test_a_graph_without_edges_has_no_weights_to_find():
    assert ng.from_graphs([nx.empty_graph(2)], None, weights="w").nodes.graph.weights is not None

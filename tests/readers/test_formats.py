import json
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from own_tables import links
from scipy.io import mmwrite, savemat
from scipy.sparse import csr_array, save_npz

import ngat_np as ng

PAIRS = np.array([[0, 1], [1, 2], [1, 3], [4, 5]])
ADJACENCY = csr_array((np.ones(4), PAIRS.T), shape=(6, 6))
X, Y = np.arange(12.0).reshape(6, 2) % 5, np.array([0, 1, 0, 1, 0, 1])
PARTS = [[0, 1], [2, 3], [4, 5]]
MASKS = {f"{name}_mask": np.isin(range(6), part) for name, part in zip(ng.Split._fields, PARTS)}
NODES = pd.DataFrame({"id": range(6), "p": X[:, 0], "q": X[:, 1], "topic": Y})


def assert_is_the_graph(data, split=False):
    assert links(data) == [(str(a), str(b)) for a, b in PAIRS]
    assert data.labels.tolist() == Y.tolist() and data.raw.values.toarray().tolist() == X.tolist()
    assert not split or [part.tolist() for part in data.split] == PARTS


def network(**looks):
    graph = nx.Graph()
    graph.add_nodes_from(
        (k, {"p": X[k, 0], "q": X[k, 1], "topic": k % 2} | looks) for k in range(6)
    )
    graph.add_edges_from(PAIRS.tolist())
    return graph


def in_four(name, matrix):
    return {f"{name}_{p}": getattr(matrix, p) for p in ("data", "indices", "indptr", "shape")}


def test_arrays_in_one_file():
    np.savez("pyg.npz", edge_index=PAIRS.T, x=X, y=Y, **MASKS)
    several = {f"{name}s": np.stack([mask[::-1], mask]) for name, mask in MASKS.items()}
    np.savez("platonov.npz", edges=PAIRS, node_features=X, node_labels=Y, **several)
    pickled = {"class_names": np.array([{}], object), "labels": Y}
    np.savez("shchur.npz", **in_four("adj", ADJACENCY), **in_four("attr", csr_array(X)), **pickled)
    savemat("a.mat", {"network": ADJACENCY, "group": csr_array(np.eye(2)[Y]), "Attributes": X})
    savemat("b.mat", {"edges": PAIRS + 0.0, "X": X, "kind": Y, **MASKS})
    assert_is_the_graph(ng.from_file("pyg.npz"), split=True)
    assert_is_the_graph(ng.from_file("platonov.npz", split_seed=3), split=True)
    assert_is_the_graph(ng.from_file("shchur.npz"))
    assert_is_the_graph(ng.from_file("a.mat"))
    assert_is_the_graph(ng.from_file("b.mat", "kind"), split=True)
    assert ng.from_file("pyg.npz", columns="none").summary()["features"] == 0
    with pytest.raises(ng.InputError, match="array of labels with label=.*'kind'"):
        ng.from_file("b.mat")
    with pytest.raises(ng.InputError, match="never unpickled"):
        ng.from_file("shchur.npz", "class_names")


def test_edges_in_a_format_of_their_own():
    mmwrite("e.mtx", ADJACENCY + ADJACENCY.T, symmetry="symmetric")
    save_npz("e.npz", ADJACENCY)
    np.save("e.npy", PAIRS.T)
    nx.write_pajek(nx.relabel_nodes(nx.Graph(network().edges), str), "e.net")
    for name in ("e.mtx", "e.npz", "e.npy", "e.net"):
        assert_is_the_graph(ng.from_tables(name, NODES, "topic"))


def test_how_a_node_is_drawn_is_no_feature():
    nx.write_graphml(network(r=255, g=0, b=0, x=1.5, y=2.5, size=10.0), "g.graphml")
    nx.write_gexf(network(), "g.gexf")
    Path("new.gexf").write_text(Path("g.gexf").read_text().replace("1.2draft", "1.3"))
    for name in ("g.graphml", "g.gexf", "new.gexf"):
        assert_is_the_graph(ng.from_file(name, "topic"))
    assert ng.from_file("g.graphml", "topic", columns="p,size").columns == ["p", "size"]


@pytest.mark.parametrize("key", ["links", "edges"])
def test_node_link_json(key):
    edges = [{"source": a, "target": b} for a, b in PAIRS.tolist()]
    Path("g.json").write_text(json.dumps({"nodes": NODES.to_dict("records"), key: edges}))
    assert_is_the_graph(ng.from_file("g.json", "topic"))


def test_a_workbook_is_read_as_tables_are():
    with pd.ExcelWriter("g.xlsx") as book:
        pd.DataFrame(PAIRS, columns=["from", "to"]).to_excel(book, sheet_name="links")
        NODES.to_excel(book, sheet_name="Nodes", index=False, startrow=2, startcol=1)
        NODES.assign(p=[1, 2, "x", 4, 5, 6]).to_excel(book, sheet_name="Old", index=False)
    assert_is_the_graph(ng.from_file("g.xlsx", "topic"))
    assert_is_the_graph(ng.from_tables("g.xlsx", "g.xlsx", "topic"))
    NODES.assign(p=[1, 2, "x", 4, 5, 6]).to_excel("n.xlsx", index=False, startrow=2)
    with pytest.raises(ng.InputError, match="sheet 'Sheet1', row 6, column 'p': 'x'"):
        ng.from_tables("g.xlsx", "n.xlsx", "topic")


@pytest.mark.parametrize("name", ["g.json", "g.net", "g.xlsx", "g.npz", "g.mat", "g.mtx"])
@pytest.mark.parametrize("content", ["", "[" * 100_000], ids=["empty", "nested"])
def test_a_damaged_file_is_a_message(name, content):
    Path(name).write_text(content)
    with pytest.raises(ng.InputError, match=name):
        ng.from_tables(name)
    with pytest.raises(ng.InputError, match=name):
        ng.from_arrays(PAIRS, Y, name)


class Tensor:
    def __init__(self, array):
        self.numpy = lambda: array
        self.detach = self.cpu = lambda: self


def test_anything_shaped_like_pyg_data():
    arrays = {"edge_index": PAIRS.T, "x": X, "y": Y[:, None], "edge_weight": np.ones(4), **MASKS}
    tensors = SimpleNamespace(**{name: Tensor(array) for name, array in arrays.items()})
    for data in (arrays, tensors):
        assert_is_the_graph(ng.from_pyg(data), split=True)
    assert 'weights="edge_weight"' in str(ng.from_pyg(tensors).notes)
    assert ng.from_pyg(tensors, weights=True, directed=True).graph.weights is not None
    assert ng.from_pyg({"edge_index": PAIRS.T, "num_nodes": 9}).graph.n_nodes == 9
    with pytest.raises(ng.InputError, match=r"dataset\[0\]"):
        ng.from_pyg([tensors])
    taught = ng.from_pyg({"edge_index": PAIRS.T, "y": Y, "train_mask": MASKS["train_mask"]}).split
    assert taught.train.tolist() == [0, 1] and (len(taught.val), len(taught.test)) == (2, 2)
    with pytest.raises(ng.InputError, match="each needs a row a node"):
        ng.from_pyg(arrays | {"y": [1]})
    assert ng.from_pyg(arrays | {"y": 1 - np.eye(6, 3)}).label_kind == "several"


@pytest.mark.parametrize(
    "split", [ng.Split(*PARTS), ng.Split(*MASKS.values()), PARTS, tuple(MASKS.values())]
)
def test_a_split_in_any_form_in_every_reader(split):
    assert_is_the_graph(ng.from_arrays(PAIRS, Y, X, split=split), split=True)
    assert_is_the_graph(ng.from_networkx(network(), "topic", split=split), split=True)
    assert_is_the_graph(ng.from_tables(pd.DataFrame(PAIRS), NODES, "topic", split=split), True)


def test_columns_of_masks_are_the_split():
    edges, renamed = pd.DataFrame(PAIRS), dict(zip("uvw", MASKS.values()))
    short = {name[:-5].title(): mask.astype(int) for name, mask in MASKS.items()}
    for masks, split in ((MASKS, None), (short, None), (renamed, "u,v,w")):
        assert_is_the_graph(
            ng.from_tables(edges, NODES.assign(**masks), "topic", split=split), True
        )
    with pytest.raises(ng.InputError, match="row 0, column 'test_mask'.*also in train_mask"):
        ng.from_tables(edges, NODES.assign(**MASKS | {"test_mask": True}), "topic")


@pytest.mark.parametrize(
    ("more", "columns"), [({}, ["position", "x", "y"]), ({"shape": "box"}, ["position"])]
)
def test_coordinates_are_features_unless_the_graph_was_drawn(more, columns):
    graph = nx.path_graph(6)
    for k in graph:
        graph.nodes[k].update(position=k % 3, x=k / 2, y=k / 3, topic="ab"[k % 2], **more)
    nx.write_graphml(graph, "graph.graphml")
    assert ng.from_file("graph.graphml", "topic").columns == columns

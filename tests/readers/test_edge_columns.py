"""Edge features from every source, and on a second graph."""

import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ngat_np as ng
from ngat_np import predict, train
from ngat_np.data.links import pair_numbers, split_links

N, QUICK = 24, {"epochs": 2, "backend": "numpy"}
NODES = pd.DataFrame({"id": range(N), "x": np.cos(range(N)), "y": list("ab" * (N // 2))})
EDGES = pd.DataFrame({"source": range(N), "target": np.arange(1, N + 1) % N})
EDGES = EDGES.assign(kind=["road", "rail", "air"] * (N // 3), km=10.5 * np.arange(N) ** 2)
pytestmark = pytest.mark.filterwarnings("error::ngat_np.InputWarning")


def read(edges=EDGES, **choices):
    return ng.from_tables(edges, NODES, "y", **{"edge_features": ["kind", "km"]} | choices)


def on(data, source, target):
    graph, ids = data.graph, data.ids.tolist()
    there = (graph.sources == ids.index(str(source))) & (graph.targets == ids.index(str(target)))
    return graph.edge_features[there][0]


def test_categories_become_flags_and_numbers_are_scaled():
    data = read()
    assert data.edge_columns.names == ["km", "kind is air", "kind is rail", "kind is road"]
    assert on(data, 1, 2)[1:].tolist() == on(data, 2, 1)[1:].tolist() == [0, 1, 0]
    assert not on(data, 3, 3).any()
    assert (np.diff([on(data, k, (k + 1) % N)[0] for k in range(N)]) > 0).all()
    other_unit = read(EDGES.assign(km=1e9 + 1000 * EDGES.km))
    assert_allclose(other_unit.graph.edge_features, data.graph.edge_features, atol=1e-6)


def test_repeated_rows_are_merged_by_their_mean_and_a_gap_is_the_median():
    more = [(1, 0, "air", 21.0), (7, 9, "", np.nan), (5, 5, "rail", 0.0)]
    data = read(pd.concat([EDGES, pd.DataFrame(more, columns=EDGES.columns)]))
    assert on(data, 0, 1).tolist() == [on(data, 1, 2)[0], 0.5, 0, 0.5]
    assert not on(data, 7, 9).any()
    assert on(data, 5, 5)[2] == 1
    assert "the mean is taken for 1 edge whose rows differ" in str(data.notes)


def test_rows_that_are_dropped_take_their_features_along():
    data = read(EDGES.assign(w=np.arange(N) % 2), weights="w", edge_features="kind")
    assert data.graph.n_links == N // 2
    assert on(data, 3, 4).tolist() == [0, 0, 1]


def test_whole_numbers_are_codes_by_their_name_or_on_request():
    edges = EDGES.assign(bond_type=np.arange(N) % 3, lanes=np.arange(N) % 3)
    data = read(edges, edge_features="Bond Type,lanes")
    assert (data.edge_columns.numbers, list(data.edge_columns.categories)) == (
        ["lanes"], ["bond_type"],
    )  # fmt: skip
    assert 'edge_categories="lanes"' in str(data.notes)
    assert read(edges, edge_features=None, edge_categories="lanes").graph.n_edge_features == 3


@pytest.mark.parametrize(
    ("edges", "asked", "message"),
    [
        (EDGES, "knd", "no column 'knd'"),
        (EDGES, "source", "as an end"),
        (EDGES[["source", "target"]], True, "no columns beside the ends"),
        (EDGES.assign(km=[*range(N - 1), "far"]), "km", "row 23, column 'km': 'far' is not"),
        (EDGES.assign(km=EDGES.km.astype(str) + " km"), "km", "'0.0 km' is not a finite number"),
        (EDGES.assign(km=np.nan), "km", "is empty"),
        (EDGES, np.ones((3, 2)), "24 edges need as many rows"),
    ],
)
def test_mistakes_are_named(edges, asked, message):
    with pytest.raises(ng.InputError, match=message):
        read(edges, edge_features=asked)


def test_unasked_columns_are_named_with_the_way_to_use_them():
    data = read(edge_features=None)
    assert data.graph.edge_features is None
    assert 'edge_features="kind"' in str(data.notes)


def test_every_source_gives_the_same(tmp_path):
    network = nx.Graph()
    network.add_nodes_from(NODES.set_index("id").to_dict("index").items())
    network.add_edges_from((a, b, {"kind": k, "km": km}) for a, b, k, km in EDGES.to_numpy())
    nx.write_graphml(network, tmp_path / "g.graphml")
    EDGES.to_csv(tmp_path / "bare.csv", header=False, index=False)
    names = {"source": "u", "target": "v"}
    EDGES.rename(columns=names).to_csv(tmp_path / "e.csv", sep=";", decimal=",", index=False)
    pairs = EDGES[["source", "target"]].to_numpy()
    numbers = np.column_stack([EDGES.km, pd.get_dummies(EDGES.kind)])
    both_ways = {"edge_index": np.vstack([pairs, pairs[:, ::-1]]).T, "y": np.arange(N) % 2}
    np.savez(tmp_path / "g.npz", **both_ways, edge_attr=np.vstack([numbers] * 2))
    for data in (
        ng.from_networkx(network, "y", edge_features="kind,km"),
        ng.from_file(tmp_path / "g.graphml", "y", edge_features="*"),
        read(tmp_path / "bare.csv", edge_features=[3, 4]),
        read(tmp_path / "e.csv"),
        ng.from_arrays(pairs, NODES.y, edge_features=numbers),
        ng.from_arrays(pairs, NODES.y, edge_features=EDGES[["kind", "km"]]),
        ng.from_pyg(both_ways | {"edge_attr": np.vstack([numbers] * 2)}),
        ng.from_file(tmp_path / "g.npz"),
    ):
        assert_allclose(data.graph.edge_features, read().graph.edge_features, atol=1e-6)


def test_one_column_of_edge_attr_is_a_feature_unless_it_is_the_weights():
    data = {"edge_index": np.array([[0, 1, 2], [1, 2, 3]]), "edge_attr": np.array([1.0, 2, 4])}
    assert ng.from_pyg(data).graph.n_edge_features == 1
    assert ng.from_pyg(data, edge_categories="edge_attr").graph.n_edge_features == 3
    for choices in ({"weights": True}, {"edge_features": "none"}):
        assert ng.from_pyg(data, **choices).graph.edge_features is None


def write_tu(folder, lengths):
    """Pairs of nodes, whose graphs' nodes are listed in turn and not side by side."""
    count = len(lengths)
    lines = {
        "A": [f"{g + 1}, {g + count + 1}" for g in range(count)],
        "graph_indicator": [*range(1, count + 1)] * 2,
        "graph_labels": np.arange(count) % 2,
        "edge_labels": np.arange(count) % 3,
        "edge_attributes": lengths,
    }
    for name, rows in lines.items():
        (folder / f"T_{name}.txt").write_text("".join(f"{row}\n" for row in rows))
    return folder


def test_a_tu_folder_is_scaled_on_its_training_graphs_alone(tmp_path):
    lengths = np.arange(30) ** 2 + 0.5
    graphs = ng.from_graphs(write_tu(tmp_path, lengths))
    assert graphs.nodes.edge_columns.names == ["attribute1", *(f"label is {k}" for k in range(3))]
    assert graphs.batch(np.array([7]))[0].graph.edge_features[1, 1:].tolist() == [0, 1, 0]
    for pick in (lambda data: data, lambda data: data.folds(3)[1]):
        before = pick(graphs)
        is_seen = np.isin(np.arange(30), before.split.train)
        after = pick(ng.from_graphs(write_tu(tmp_path, np.where(is_seen, lengths, 1e6))))
        both = [data.batch(before.split.train)[0].graph.edge_features for data in (before, after)]
        assert_array_equal(*both)
    assert ng.from_graphs(tmp_path, edge_features="none").nodes.graph.edge_features is None


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    data, folder = read(), tmp_path_factory.mktemp("edges") / "run"
    ng.Predictor(ng.fit(data, "ngat-plus", **QUICK).model, data).save(folder)
    return ng.Predictor.load(folder)


def test_a_second_graph_is_matched_by_name_and_scaled_as_in_training(saved):
    edges = EDGES[EDGES.kind != "air"][5:].rename(columns={"km": "KM"})
    edges = edges.assign(kind=edges.kind.replace("rail", "boat").str.upper())
    moved = saved.on(read(edges, edge_features=["KM", "kind"])).data
    assert_array_equal(on(moved, 9, 10), on(read(), 9, 10))
    assert on(moved, 10, 11).tolist() == [on(read(), 10, 11)[0], 0, 0, 0]
    assert "unknown to the model: kind is boat" in str(moved.notes)


def test_changed_features_are_not_taken_for_the_trainings(saved):
    same, other = (ng.Predictor(saved.model, read(e)) for e in (EDGES, EDGES.assign(kind="air")))
    assert_array_equal(same.embeddings(), saved.embeddings())
    assert not np.allclose(other.embeddings(), saved.embeddings())


@pytest.mark.parametrize(("asked", "message"), [(None, '"km,kind"'), ("kind", "column 'km'")])
def test_missing_features_are_named(saved, asked, message):
    with pytest.raises(ng.InputError, match=message):
        saved.on(read(edge_features=asked))


def test_a_graph_without_edges_needs_none(saved):
    assert len(saved.on(read(EDGES[:0], for_training=False)).predictions()) == N


@pytest.mark.parametrize("task", ["nodes", "links"])
def test_the_default_model_uses_them(task):
    assert ng.fit(read(), task=task, **QUICK).model.encoder.n_edge_features == 4
    assert type(ng.fit(read(edge_features=None), task=task, **QUICK).model.encoder) is ng.NGAT


def test_a_model_that_ignores_them_says_so_and_never_asks_for_them():
    with pytest.warns(ng.InputWarning, match="gcn ignores the edge features.*ngat-plus"):
        run = ng.fit(read(), "gcn", **QUICK)
    assert_array_equal(run.model.predict(read()), run.model.predict(read(edge_features=None)))


def test_the_commands_carry_them_from_training_to_new_tables(tmp_path, capsys):
    EDGES.to_csv(tmp_path / "e.csv", index=False)
    EDGES[::-1][["km", "kind", "target", "source"]].to_csv(tmp_path / "new.csv", index=False)
    NODES.to_csv(tmp_path / "n.csv", index=False)
    nodes, run = ["--nodes", str(tmp_path / "n.csv")], str(tmp_path / "run")
    flags = "--label y --edge-features kind km --epochs 2 --backend numpy --json"
    assert not train.main(
        [*nodes, "--edges", str(tmp_path / "e.csv"), *flags.split(), "--out", run]
    )
    printed = capsys.readouterr()
    assert json.loads(printed.out)
    assert "ignores" not in printed.err
    out = ["--out", str(tmp_path / "p.csv")]
    assert not predict.main([run, *nodes, "--edges", str(tmp_path / "new.csv"), *out])
    found, expected = (pd.read_csv(tmp_path / name) for name in ("p.csv", "run/predictions.csv"))
    assert_allclose(found.confidence, expected.confidence, atol=1e-5)
    new = ["--edges", str(tmp_path / "new.csv"), "--edge-features", "none"]
    assert predict.main([run, *nodes, *new]) == 2
    assert "read them with --edge-features km" in capsys.readouterr().err


def test_features_without_names_go_by_their_position(saved):
    data = read()
    plain = ng.Dataset("plain", data.graph, data.features, data.labels, data.split)
    assert_array_equal(saved.model.predict(plain), saved.model.predict(data))
    narrow = replace(data.graph, edge_features=data.graph.edge_features[:, :2])
    with pytest.raises(ng.InputError, match="trained with 4 edge features, and these edges have 2"):
        saved.model.predict(replace(plain, graph=narrow))


def test_a_held_out_links_features_change_nothing_in_training():
    held_out = split_links(read(), 0)
    pairs = np.vstack([part.nodes[part.truth] for part in (held_out.val, held_out.test)])
    is_out = np.isin(pair_numbers(EDGES.source, EDGES.target), pair_numbers(*pairs.T))
    changed = EDGES.assign(km=np.where(is_out, -1e9, EDGES.km))
    runs = [ng.fit(read(edges), "ngat-plus", task="links", **QUICK) for edges in (EDGES, changed)]
    assert is_out.sum() == 3
    assert runs[0].history.train_loss == runs[1].history.train_loss
    assert runs[0].test == runs[1].test
    assert ng.assess(runs[0], read()).metrics["auc"] == runs[0].test["auc"]


def test_a_wildcard_does_not_make_links_of_the_rows_that_are_none():
    data = read(EDGES.assign(is_link=np.arange(N) % 2), edge_features="*")
    assert data.graph.n_links == N // 2


def test_a_column_can_be_both_the_weight_and_a_feature():
    data = read(weights="km")
    assert data.graph.weights is not None and data.edge_columns.numbers == ["km"]


def test_the_kinds_in_sif_and_pajek_files(tmp_path):
    (tmp_path / "g.sif").write_text("a pp b c\nb pd c\nd\n")
    data = ng.from_tables(tmp_path / "g.sif", edge_features="interaction")
    assert [on(data, *ends).tolist() for ends in ("ac", "bc")] == [[0, 1], [1, 0]]
    (tmp_path / "g.net").write_text("*Vertices 3\n*Edges\n1 2 1 kind x\n2 3 1 kind y\n")
    data = ng.from_file(tmp_path / "g.net", None, directed=True, edge_features="kind")
    assert on(data, 3, 2).tolist() == [0, 1]


def test_a_run_on_a_tu_folders_edge_labels_reads_them_again(tmp_path, capsys):
    (write_tu(tmp_path, [1] * 12) / "T_edge_attributes.txt").unlink()
    graphs = ng.from_graphs(tmp_path)
    ng.Predictor(ng.fit(graphs, "gin", **QUICK).model, graphs).save(tmp_path / "run")
    assert not predict.main([str(tmp_path / "run"), "--graphs", str(tmp_path)])
    assert "label: 3 categories" in capsys.readouterr().err
    with pytest.raises(ng.InputError, match="no weights"):
        ng.from_graphs(tmp_path, weights=True)

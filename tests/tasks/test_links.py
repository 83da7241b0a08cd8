import itertools
import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import roc_auc_score

import ngat_np as ng
from ngat_np import train
from ngat_np.data.links import draw_unlinked, pair_numbers, pairs_of, split_links
from ngat_np.metrics import auc
from ngat_np.tasks.link_leaks import refuse_leaks
from ngat_np.tasks.links import Links
from ngat_np.tasks.pairs import adamic_adar, row_dots

DATA = ng.data.synthetic(140, 500)
EDGES = np.stack([DATA.graph.sources, DATA.graph.targets], axis=1)
EDGES = EDGES[EDGES[:, 0] != EDGES[:, 1]]
WEIGHTS = np.random.default_rng(0).uniform(1, 9, len(EDGES))
KINDS = {
    "plain": lambda: DATA,
    "featureless": lambda: ng.from_arrays(EDGES),
    "directed, both ways": lambda: ng.from_arrays(EDGES, None, DATA.features, directed=True),
    "weighted": lambda: ng.from_arrays(EDGES, weights=WEIGHTS),
}


def as_set(pairs):
    return {frozenset(pair) for pair in np.asarray(pairs).tolist()}


@pytest.mark.parametrize("kind", KINDS)
def test_no_held_out_edge_reaches_the_encoder(kind):
    data, given = KINDS[kind](), []

    class Spy(ng.NGAT):
        def forward(self, inputs, rows, rng=None):
            given.append(inputs)
            return super().forward(inputs, rows, rng)

    ng.fit(data, Spy, seed=3, task="links", backend="numpy", epochs=2)
    _, train, val, test = split_links(data, 3)
    held_out = as_set(val.nodes[val.truth]) | as_set(test.nodes[test.truth])
    assert held_out | as_set(pairs_of(train)) == as_set(EDGES) and len(given) == 5
    assert len(held_out) == round(0.05 * len(EDGES) / 2) + round(0.1 * len(EDGES) / 2)

    # What the encoder got is just what it would get from a user who never had those edges.
    known = np.array([frozenset(pair) not in held_out for pair in EDGES.tolist()])
    weights = WEIGHTS[known] if kind == "weighted" else None
    without = ng.Graph.from_edges(*EDGES[known].T, 140, directed="dir" in kind, weights=weights)
    for graph, features in given:
        assert_array_equal(graph.indptr, without.indptr)
        assert_array_equal(graph.sources, without.sources)
        assert_allclose(graph.edge_weights(float), without.edge_weights(float))
        if kind in ("featureless", "weighted"):
            assert_array_equal(features.indices, without.sources)


def test_negatives_are_fresh_in_training_and_fixed_for_scoring():
    model = ng.fit(DATA, task="links", backend="numpy", epochs=1).model
    task, rng = Links(model, DATA, 0), np.random.default_rng(0)
    first, second = (next(task.batches(rng))[1] for _ in range(2))
    assert_array_equal(first.nodes[first.truth], second.nodes[second.truth])
    assert as_set(first.nodes[~first.truth]) != as_set(second.nodes[~second.truth])
    assert not as_set(first.nodes[~first.truth]) & as_set(first.nodes[first.truth])
    assert task.evaluate("val") == task.evaluate("val")
    val, test = (as_set(part.nodes[~part.truth]) for part in task.split[2:])
    assert not (val | test) & as_set(EDGES) and not val & test


def test_every_unlinked_pair_can_be_drawn_and_no_other():
    links = np.array([0, 1, 4, 9])
    drawn = draw_unlinked(links, 5, 6, np.random.default_rng(0))
    assert_array_equal(drawn, [2, 3, 5, 6, 7, 8])


@given(st.integers(1, 2**31 - 1), st.floats(0, 1))
def test_a_pair_and_its_number_correspond(high, share):
    pair = np.array([[high, int(share * (high - 1))]])
    assert_array_equal(pairs_of(pair_numbers(*pair.T)), pair)


def test_auc_is_scikit_learns_also_with_ties():
    rng = np.random.default_rng(0)
    scores, truth = rng.integers(5, size=200), rng.random(200) < 0.3
    assert auc(scores, truth) == pytest.approx(roc_auc_score(truth, scores))


def test_adamic_adar_is_networkxs():
    import networkx

    pairs = np.array(list(itertools.combinations(range(12), 2)))
    found = networkx.adamic_adar_index(networkx.Graph(EDGES.tolist()), pairs.tolist())
    assert_allclose(adamic_adar(DATA.graph, pairs), [score for _, _, score in found])


def test_link_dropout_hides_just_the_links_that_a_step_learns_from():
    model = ng.fit(DATA, task="links", backend="numpy", epochs=1, link_dropout=0.25).model
    task = Links(model, DATA, 0)
    (graph, _), (pairs, truth) = next(task.batches(np.random.default_rng(0)))
    shown = as_set(np.stack([graph.sources, graph.targets], axis=1)[graph.sources != graph.targets])
    assert shown ^ as_set(pairs[truth]) == as_set(pairs_of(task.split.train))
    assert truth.sum() == round(len(task.split.train) / 4) == len(truth) / 2


@pytest.mark.parametrize("model", ["gae", "p-ngat"])
def test_links_within_cliques_are_found(model, ops):
    cliques = [(a, b) for a, b in itertools.combinations(range(80), 2) if a // 8 == b // 8]
    task = None if model == "gae" else "links"
    run = ng.fit(ng.from_arrays(cliques), model, task=task, backend=ops, epochs=30)
    assert run.task == "links" and min(run.test_auc, run.test_ap) > 0.95


@pytest.mark.parametrize("model, length", [("p-ngat", 0), ("gae", 0), ("gae", 1.5)])
def test_gradients(model, length):
    assert ng.check_model(model, task="links", length=length, depth=2)


@pytest.mark.parametrize("edges", [[(0, 1)], list(itertools.combinations(range(5), 2))])
def test_a_graph_with_nothing_to_predict_is_refused(edges):
    graph = ng.Graph.from_edges(*np.transpose(edges), 5)
    data = ng.Dataset("few", graph, np.eye(5), np.full(5, -1), ([], [], []))
    with pytest.raises(ng.InputError, match="at least 3 links"):
        ng.fit(data, task="links", backend="numpy")


def test_what_does_not_apply_to_links_is_said():
    with pytest.warns(ng.InputWarning, match="sampler"):
        run = ng.fit(DATA, task="links", backend="numpy", epochs=1, sampler="ladies")
    with pytest.warns(ng.InputWarning, match="sampler"):
        ng.check_model("gae", task="links", sampler="ladies", depth=2)
    with pytest.raises(ng.InputError, match="missing"):
        run.model.predict(DATA)
    with pytest.raises(ng.InputError, match="for nodes only"):
        ng.fit(DATA, "dgi", task="links", backend="numpy")
    with pytest.raises(ng.InputError, match="consistency is for nodes"):
        ng.fit(DATA, recipe="consistency", task="links")
    with pytest.raises(ng.InputError, match="nodes or links or embed, not graphs"):
        ng.fit(replace(DATA), task="graphs")


@pytest.mark.parametrize("unit", [1, 1e-12])
def test_a_self_loop_that_was_given_keeps_its_weight_in_any_unit(unit):
    weights = unit * np.append(WEIGHTS, 100)
    graph = ng.Graph.from_edges(*np.vstack([EDGES, [0, 0]]).T, 140, weights=weights)
    seen = split_links(replace(DATA, graph=graph), 0).seen.graph
    assert_allclose(seen.weights[0], 100 * unit)


CHANCE = np.random.default_rng(0).integers(300, size=(1500, 2))


def test_nodes_without_links_earn_nothing():
    data = ng.from_tables(pd.DataFrame(CHANCE), pd.DataFrame({"id": range(600)}))
    split = split_links(data, 0)
    assert max(split.val.nodes.max(), split.test.nodes.max()) < 300
    assert not as_set(split.test.nodes[~split.test.truth]) & as_set(CHANCE)
    scores = ng.assess(ng.fit(data, task="links", backend="numpy", epochs=5))
    assert max(scores.auc, scores.baselines["degree_product"]["auc"]) < 0.6


@pytest.mark.parametrize("made", ["adjacency", "normalised", "degree", "one-hot degree"])
def test_features_that_were_made_from_the_graph_forget_the_held_out_links(made):
    def features(graph):
        adjacency = graph.matrix(np.ones(graph.n_edges)).toarray()
        noise = np.random.default_rng(0).random((300, 1))
        return {
            "adjacency": adjacency,
            "normalised": adjacency / graph.degrees,
            "degree": np.column_stack([np.log(graph.degrees), noise]),
            "one-hot degree": np.eye(40)[graph.degrees],
        }[made]

    whole = ng.Graph.from_edges(*CHANCE.T, 300)
    data = ng.Dataset("made", whole, features(whole), np.full(300, -1), ([], [], []))
    seen = split_links(data, 0).seen
    known = np.isin(seen.graph.degrees, whole.degrees)  # any other degree takes the nearest's
    expected = features(seen.graph) > 0 if made == "normalised" else features(seen.graph)
    assert_allclose(seen.features.toarray()[known], expected[known], rtol=1e-6)


@pytest.mark.parametrize("name", ["PageRank", "in_degree", "degree"])
def test_a_statistic_that_cannot_be_made_again_is_refused(name):
    nodes = pd.DataFrame({"id": range(300), name: np.bincount(CHANCE[:, 1], minlength=300)})
    with pytest.raises(ng.InputError, match=f"{name} seems to be worked out from the edges"):
        ng.fit(ng.from_tables(pd.DataFrame(CHANCE), nodes), task="links", backend="numpy")


def refusal(nodes, edges=CHANCE, features=None, **choices):
    table = pd.DataFrame({"id": range(300), **nodes})
    data = ng.from_tables(pd.DataFrame(edges), table, features=features, **choices)
    try:
        refuse_leaks(data)
    except ng.InputError as error:
        return str(error)
    return ""


@pytest.mark.parametrize("made", ["pagerank", "eigenvector_centrality", "clustering"])
def test_a_statistic_is_known_by_its_values(made):
    network = nx.Graph(CHANCE[CHANCE[:, 0] != CHANCE[:, 1]].tolist())
    nodes = {"score": pd.Series(getattr(nx, made)(network)).sort_index().round(6)}
    nodes["age"] = np.random.default_rng(0).random(300)
    assert refusal(nodes).startswith("score seems to be worked out from the edges")
    assert not refusal(nodes, keep_leaks=True)


def test_an_embedding_of_the_graph_is_refused_unless_it_is_meant(tmp_path, capsys):
    graph = ng.Graph.from_edges(*CHANCE.T, 300)
    vectors = np.linalg.eigh(graph.matrix(np.ones(graph.n_edges)).toarray())[1][:, -32:]
    np.save(tmp_path / "z.npy", vectors)
    pd.DataFrame(CHANCE, columns=["source", "target"]).to_csv(tmp_path / "e.csv", index=False)
    pd.DataFrame({"id": range(300)}).to_csv(tmp_path / "n.csv", index=False)
    flags = f"--edges {tmp_path}/e.csv --nodes {tmp_path}/n.csv --features {tmp_path}/z.npy"
    flags = f"{flags} --task links --epochs 1 --backend numpy".split()
    assert train.main(flags) == 2 and "embedding" in capsys.readouterr().err
    assert train.main([*flags, "--keep-leaks"]) == 0


def test_honest_features_that_predict_links_well_are_kept():
    rng = np.random.default_rng(0)
    places = rng.random((300, 2))
    roads = np.argwhere(np.triu(np.linalg.norm(places[:, None] - places, axis=2) < 0.1, 1))
    assert not refusal({"x": places[:, 0], "y": places[:, 1]}, roads)
    club = np.arange(300) // 10
    friends = np.argwhere(np.triu((club[:, None] == club) & (rng.random((300, 300)) < 0.4), 1))
    tastes = rng.normal(size=(30, 16))[club] + rng.normal(0, 0.3, (300, 16))
    assert not refusal({}, friends, tastes)
    adjacency = ng.Graph.from_edges(*CHANCE.T, 300)  # which is remade
    assert not refusal({}, CHANCE, adjacency.matrix(np.ones(adjacency.n_edges)))


def test_an_academic_degree_is_a_feature_like_any_other():
    nodes = pd.DataFrame({"id": range(300), "degree": np.arange(300) % 4})
    data = ng.from_tables(pd.DataFrame(CHANCE), nodes)
    ng.fit(data, task="links", backend="numpy", epochs=1)
    assert (split_links(data, 0).seen.features != data.features).nnz == 0


def test_row_dots_are_the_dense_ones(monkeypatch):
    monkeypatch.setattr("ngat_np.tasks.pairs.AT_A_TIME", 100)
    x = DATA.features.toarray()
    assert_allclose(row_dots(DATA.features, EDGES), (x[EDGES[:, 0]] * x[EDGES[:, 1]]).sum(axis=1))


def test_the_rules_do_not_copy_a_hubs_row_for_each_pair():
    n = 5000
    star = ng.Graph.from_edges(np.zeros(n, int), 1 + np.arange(n), n + 1)
    data = ng.Dataset("star", star, np.ones((n + 1, 1)), np.full(n + 1, -1), ([], [], []))
    Links.baselines_for(ng.NGAT, DATA, 0)  # which imports scikit-learn
    tracemalloc.start()
    Links.baselines_for(ng.NGAT, data, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * n  # the hub's row for each of its 500 test links would be 5000 n

import json
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, eye_array
from sklearn.metrics import ndcg_score

import ngat_np as ng
from ngat_np import predict, train
from ngat_np.data.links import draw_items, split_links
from ngat_np.gradcheck.cases import SMALL
from ngat_np.metrics import recall_and_ndcg
from ngat_np.tasks.pairs import best_unknown
from ngat_np.tasks.ranking import Ranking, ranked
from ngat_np.training.checks import check_task, small_task

# User u likes the films f with f % 6 == u % 6. Both are numbered from 0.
_LIKES = np.arange(60)[:, None] % 6 == np.arange(120) % 6
_TAKEN = _LIKES & (np.random.default_rng(0).random(_LIKES.shape) < 0.6)
RATINGS = pd.DataFrame(np.argwhere(_TAKEN), columns=["userId", "movieId"])
FILMS = pd.DataFrame({"movieId": range(120), "title": [f"Film {k}" for k in range(120)]})
DATA = ng.from_tables(RATINGS, FILMS, bipartite=True)
QUICK = {"backend": "numpy", "epochs": 4, "embedding_size": 16}


@pytest.fixture(scope="module")
def run():
    return ng.fit(DATA, **QUICK)


def test_the_default_is_lightgcn_and_beats_the_most_popular(run):
    scores = ng.assess(run)
    assert (run.task, type(run.model.encoder).__name__) == ("links", "LightGCN")
    assert scores.recall == run.test_recall > 0.95 and scores.ndcg > 0.4
    assert scores.baselines["popular"]["recall"] < 0.3
    assert list(scores.baselines) == ["popular", "degree_product"]


@pytest.mark.parametrize(("model", "more"), [("p-ngat", {}), ("gae", {"link_dropout": 0.2})])
def test_any_encoder_can_rank(model, more):
    assert ng.fit(DATA, model, watch=True, **QUICK | more).test_recall > 0.8


def test_non_links_and_rivals_cross_the_sides_and_are_unknown(run):
    task, joined = Ranking(run.model, DATA, 0), DATA.graph.matrix(np.ones(DATA.graph.n_edges))
    for pairs, truth in task.split[2:]:
        assert (DATA.sides[pairs] == [0, 1]).all()
        assert_array_equal(joined.toarray()[tuple(pairs.T)], truth)
    seen = task.split.seen.graph
    contests = np.vstack([found for _, found in task.batches(np.random.default_rng(0))])
    shown = seen.matrix(np.ones(seen.n_edges)).toarray()[contests[..., 0], contests[..., 1]]
    assert (DATA.sides[contests] == [0, 1]).all()
    assert shown[:, 0].all() and not shown[:, 1:].any()


def test_a_heavy_user_is_drawn_no_more_often_than_a_light_one():
    data = ng.from_arrays(
        [(0, k) for k in range(200)] + [(1, k) for k in range(200, 210)], bipartite=True
    )
    task = Ranking(ng.fit(data, **QUICK | {"epochs": 1}).model, data, 0)
    users = np.concatenate([found[:, 0, 0] for _, found in task.batches(np.random.default_rng(0))])
    assert 0.35 < np.mean(data.ids[users] == "1") < 0.65


def test_every_item_that_a_user_lacks_can_be_drawn_and_no_other():
    known = csr_array([[1, 0, 1, 0], [1, 1, 1, 1], [0, 0, 0, 1]])
    links, drawn = draw_items(
        known, np.array([[2, 3], [1, 0], [0, 0]]), 60, np.random.default_rng(0)
    )
    assert links[:, 0].tolist() == [2, 0] and list(map(set, drawn)) == [{0, 1, 2}, {1, 3}]


def test_the_metrics_are_those_of_a_dense_ranking():
    split, z = split_links(DATA, 0), np.random.default_rng(0).normal(size=(len(DATA.ids), 4))
    wanted = np.zeros((len(z), len(z)))
    wanted[tuple(split.test.nodes[split.test.truth].T)] = 1
    known = DATA.graph.matrix(np.ones(DATA.graph.n_edges)).toarray() > wanted
    rows = wanted.any(axis=1)
    scores, wanted = np.where(known | (DATA.sides == 0), -99, z @ z.T)[rows], wanted[rows]
    hits = np.take_along_axis(wanted, np.argsort(-scores)[:, :20], 1)
    expected = {
        "recall": np.mean(hits.sum(1) / wanted.sum(1)),
        "ndcg": ndcg_score(wanted, scores, k=20),
    }
    assert ranked(z, split, "test") == pytest.approx(expected)
    assert recall_and_ndcg(np.ones((1, 20), bool), np.array([40])) == pytest.approx(
        {"recall": 0.5, "ndcg": 1}
    )


def test_ranking_holds_no_matrix_of_users_by_items(monkeypatch):
    monkeypatch.setattr("ngat_np.tasks.pairs.AT_A_TIME", 5000)
    z, nodes = np.random.default_rng(0).random((3000, 2)), np.arange(3000)
    tracemalloc.start()
    best_unknown(z, nodes[:1500], nodes[1500:], eye_array(3000, format="csr"), 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1500 * 1500


@pytest.mark.parametrize(("model", "negatives"), [("lightgcn", 1), ("gcn", 3)])
def test_gradients(model, negatives):
    recipe = SMALL.changed(negatives=negatives)
    work = small_task(ng.get_backend("numpy"), model, "links", recipe, DATA)
    assert isinstance(work, Ranking) and check_task(work, directions=3)


@pytest.mark.parametrize(
    "data", [DATA, ng.from_arrays(np.argwhere(np.eye(9, 8) == 0), bipartite=True)]
)
def test_check_model_checks_the_ranking_loss(data, monkeypatch):
    assert "a part of your data" in ng.check_model("lightgcn", data=data, negatives=2).covered
    ops = ng.get_backend("numpy")
    halved = replace(ops, cross_entropy_backward=lambda *a: ops.cross_entropy_backward(*a) / 2)
    assert not ng.check_model("lightgcn", data=data, backend=halved)


def test_a_count_of_ratings_in_the_table_of_items_forgets_the_held_out_ones():
    data = ng.from_tables(RATINGS, FILMS.assign(n=_TAKEN.sum(axis=0)), bipartite=True)
    seen, films = split_links(data, 0).seen, data.sides == 1
    films &= np.isin(seen.graph.degrees, data.graph.degrees[films])
    value_of = dict(
        zip(data.graph.degrees[data.sides == 1], data.features.toarray()[data.sides == 1, 0])
    )
    expected = [value_of[degree] for degree in seen.graph.degrees[films]]
    assert_allclose(seen.features.toarray()[films, 0], expected)


def test_the_double_colons_of_movielens(tmp_path):
    (path := tmp_path / "ratings.dat").write_text(
        "".join(f"{u}::{f}::5\n" for u, f in RATINGS.values)
    )
    data = ng.from_tables(path, source="1", target="2", bipartite=True)
    assert (data.graph.n_nodes, data.graph.n_links) == (180, len(RATINGS))


def test_a_sparse_matrix_of_users_by_items():
    data = ng.from_arrays(csr_array(_TAKEN * 5), bipartite=True)
    assert np.bincount(data.sides).tolist() == [60, 120] and data.graph.n_links == len(RATINGS)
    assert data.graph.degrees[data.ids == "item:7"] - 1 == _TAKEN[:, 7].sum()


def test_an_array_of_ratings_with_times_is_refused_for_its_shape():
    with pytest.raises(ng.InputError, match="two columns of ends"):
        ng.from_arrays(RATINGS.assign(time=1_600_000_000), bipartite=True)


def test_lightgcn_is_the_mean_of_the_powers(run):
    a = DATA.graph.matrix(1.0 * (DATA.graph.sources != DATA.graph.targets)).toarray()
    a /= np.sqrt(np.outer(*[np.maximum(a.sum(axis=0), 1)] * 2))
    powers = [np.linalg.matrix_power(a, k) for k in range(run.model.recipe.depth + 1)]
    assert_allclose(run.model.embed(DATA), np.mean(powers, 0) @ run.model.params["w0"], atol=1e-5)


def test_recommendations_cross_the_sides_and_survive_saving(run, tmp_path):
    ng.Predictor(run.model, DATA).save(tmp_path)
    predictor = ng.Predictor.load(tmp_path)
    table = predictor.predictions(top=3)
    assert len(table) == 3 * 60 and (table.title == "Film " + table.target).all()
    users, films = table[["source", "target"]].to_numpy(int).T
    assert not _TAKEN[users, films].any() and _LIKES[users, films].mean() > 0.9
    assert len(predictor.missing(3, top=999)) == 120 - _TAKEN[3].sum()
    assert len(predictor.missing("item:3", top=999)) == 60 - _TAKEN[:, 3].sum()
    assert predictor.missing(100).equals(predictor.missing("item:100"))
    scored = predictor.score(table[["source", "target"]])
    assert_allclose(scored.score, table.score, rtol=1e-4)
    assert not scored.linked.any() and predictor.score(RATINGS[["movieId", "userId"]]).linked.all()
    with pytest.raises(ng.InputError, match="on one side"):
        predictor.score([("item:3", "item:4")])
    assert ng.assess(predictor).recall == run.test_recall


def test_each_node_keeps_its_vector_in_a_table_of_another_order(run):
    predictor = ng.Predictor(run.model, DATA)
    other = predictor.on(ng.from_tables(RATINGS[::-1], bipartite=True))
    pd.testing.assert_frame_equal(other.missing(7, 3), predictor.missing(7, 3), atol=1e-4)


def test_the_commands(tmp_path, capsys):
    RATINGS.to_csv(path := tmp_path / "ratings.csv", index=False)
    flags = f"--edges {path} --epochs 2 --backend numpy --json --out {tmp_path / 'run'}".split()
    assert train.main(flags) == 2 and "--task links" in capsys.readouterr().err
    assert train.main([*flags, "--task", "links"]) == 2
    assert "--no-bipartite" in capsys.readouterr().err
    assert train.main([*flags, "--bipartite"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert said["model"] == "lightgcn" and said["test_recall_mean"] > said["test_ndcg_mean"] > 0
    assert predict.main(f"{tmp_path / 'run'} --node 3 --top 2 --edges {path}".split()) == 0
    assert [line[:2] for line in capsys.readouterr().out.split()] == ["so", "3,", "3,"]


def test_a_first_epoch_that_learned_is_no_failure():
    assert not ng.fit(DATA, **QUICK | {"epochs": 1}).did_not_learn()
    assert ng.fit(DATA, **QUICK | {"epochs": 1, "lr": 1e-9, "depth": 1}).did_not_learn()


def test_a_sweep_is_compared_by_recall():
    runs = ng.sweep(DATA, seeds=[0, 1], depth=[1, 2], jobs=1, **QUICK | {"epochs": 1})
    assert set(runs.model) == {"lightgcn"} and set(ng.compare(runs).metric) == {"test_recall"}

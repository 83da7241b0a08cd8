from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from graph_sets import rings_and_cliques
from numpy.testing import assert_allclose, assert_array_equal

import ngat_np as ng
from ngat_np.arrays import ALL
from ngat_np.gradcheck.cases import small_graph_set
from ngat_np.models import graph_classifier

SMALL, NUMPY = small_graph_set(), ng.get_backend("numpy")
POOLINGS = ("sum", "mean", "mixed", "max", "attention")


def test_a_batch_is_its_graphs_on_the_diagonal():
    nodes, starts = SMALL.batch(np.array([3, 1, 2]))
    assert_array_equal(starts, [0, 2, 3, 6])
    assert_array_equal(nodes.graph.sources, [0, 1, 0, 1, 2, 3, 4, 3, 4, 5, 4, 5])
    assert_array_equal(
        nodes.features.toarray(), SMALL.nodes.features.toarray()[[11, 12, 7, 8, 9, 10]]
    )


@pytest.mark.parametrize("model, pooling", list(zip(["gin", "p-ngat", "gcn", "gcn"], POOLINGS)))
def test_gradients(model, pooling):
    report = ng.check_model(model, task="graphs", pooling=pooling, depth=2)
    assert report.passed, report


@pytest.mark.parametrize("pooling", POOLINGS)
def test_a_graphs_answer_does_not_depend_on_its_batch(pooling, ops, monkeypatch):
    model = ng.fit(SMALL, "gin", backend=ops, epochs=3, pooling=pooling).model
    together = model.predict(SMALL)
    monkeypatch.setattr(graph_classifier, "PIECE", 1)
    assert len(list(model.pieces(SMALL, np.arange(5)))) == 5
    assert_allclose(model.predict(SMALL), together, atol=1e-5)


def test_running_moments_follow_the_batches_and_take_no_step_of_adam():
    run = ng.fit(SMALL, "gin", backend=NUMPY, epochs=1, lr=1e-12)
    model, inputs = run.model, run.model.prepare(SMALL, SMALL.split.train)
    in_training = model.forward(inputs, ALL, np.random.default_rng(0))[0]
    assert_allclose(model.forward(inputs, ALL)[0], in_training, atol=1e-4)
    assert np.abs(model.params["variance1"] - 1).min() > 1e-3


@pytest.mark.parametrize("model, learns", [("p-ngat", 0), ("gin", 1), ("counting-ngat", 1)])
def test_only_a_model_that_counts_tells_rings_from_cliques(model, learns):
    data = rings_and_cliques()
    run = ng.fit(data, model, backend=NUMPY, depth=2, epochs=40, monitor="loss")
    assert run.test_accuracy == (1 if learns else 0.5)
    ring, clique = run.model.embed(data)[:2]
    assert np.allclose(ring, clique, atol=1e-4) != learns


def test_folds_test_each_graph_once_and_keep_the_classes_shares():
    data = rings_and_cliques(60)
    data = replace(
        data, labels=np.where(np.arange(60) < 6, -1, np.arange(60) % 3 // 2), split=([], [], [])
    )
    folds = data.folds(6)
    assert_array_equal(np.sort(np.concatenate([f.split.test for f in folds])), np.arange(6, 60))
    for fold in folds:
        assert_array_equal(np.sort(np.concatenate(fold.split)), np.arange(6, 60))
        assert data.labels[fold.split.test].sum() == 3 and len(fold.split.val) == 5
    with pytest.raises(ng.InputError, match="at most the 18 graphs"):
        data.folds(19)


def test_the_test_labels_have_no_part_in_training():
    data = rings_and_cliques()
    flipped = data.labels.copy()
    flipped[data.split.test] ^= 1
    runs = [
        ng.fit(d, "gin", backend=NUMPY, epochs=6) for d in (data, replace(data, labels=flipped))
    ]
    assert runs[0].history.val_loss == runs[1].history.val_loss
    assert runs[0].best_epoch == runs[1].best_epoch
    assert runs[0].test_accuracy == 1 - runs[1].test_accuracy


def test_a_set_that_breaks_the_rules_is_refused():
    with pytest.raises(ng.InputError, match="two different graphs"):
        replace(SMALL, starts=np.array([0, 3, 8, 11, 13, 15]))
    with pytest.raises(ng.InputError, match="at least one node"):
        replace(SMALL, starts=np.array([0, 8, 8, 11, 13, 15]))
    with pytest.raises(ng.InputError, match="for the task graphs, not links"):
        ng.fit(SMALL, task="links")


def test_the_named_sets_have_their_published_sizes(real_data):
    sizes = {"mutag": (188, 3371, 3721, 7), "imdb-binary": (1000, 19773, 96531, 64)}
    for name, expected in sizes.items():
        found = ng.load(name).summary()
        assert tuple(found[k] for k in ("graphs", "nodes", "edges", "features")) == expected


@pytest.mark.parametrize("model", ["grand-linear", "lanczosnet", "adalnet"])
def test_a_model_that_mixes_the_graphs_of_a_batch_is_refused(model):
    with pytest.raises(ng.InputError, match="others in its batch"):
        ng.fit(SMALL, model, backend=NUMPY, epochs=1)


@pytest.mark.parametrize("count, seed, cause", [(2, -1, "seed"), (2.5, 0, "folds")])
def test_folds_name_a_wrong_argument(count, seed, cause):
    with pytest.raises(ng.InputError, match=f"{cause} must be"):
        rings_and_cliques().folds(count, seed)


@pytest.mark.parametrize("seed", [1, 2])
def test_gin_validates_well_on_a_small_set_that_it_has_fitted(seed):
    shapes = [make(n) for n in range(5, 35) for make in (nx.cycle_graph, nx.path_graph)]
    graphs = ng.from_graphs(shapes, ["ring", "chain"] * 30)
    run = ng.fit(graphs, "gin", seed=seed, backend="numpy", epochs=60)
    assert run.history.train_loss[-1] < 0.01 and run.val_accuracy == run.test_accuracy == 1


@pytest.mark.parametrize("pooling", ["max", "attention"])
def test_a_pooling_that_weighs_nodes_is_explained_by_their_shares(pooling):
    model = ng.fit(SMALL, "gcn", backend=NUMPY, epochs=1, pooling=pooling).model
    weights = ng.Predictor(model, SMALL).explain(0).nodes.weight
    assert weights.sum() == pytest.approx(1)

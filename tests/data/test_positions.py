import networkx
import numpy as np
import pytest

import ngat_np as ng
from ngat_np.data import positions as module
from ngat_np.data.links import split_links
from ngat_np.data.positions import positions
from ngat_np.data.puzzles import csl
from ngat_np.gradcheck.cases import SMALL, small_arrows, small_dataset, small_graph, small_graph_set
from ngat_np.graph import Graph
from ngat_np.models import MODELS
from ngat_np.models.inputs import Inputs
from ngat_np.tasks import TASKS
from ngat_np.training.checks import check_task, small_model, small_task

OPS = ng.get_backend("numpy")


def adjacency(graph):
    a = graph.matrix(graph.edge_weights(float)).toarray()
    np.fill_diagonal(a, 0)
    return a + a.T


def small_world(n):
    return Graph.from_edges(
        *np.array(networkx.connected_watts_strogatz_graph(n, 4, 0.2, seed=0).edges).T, n
    )


def returns_by_powers(graph, size):
    a = adjacency(graph)
    step = a / np.maximum(a.sum(axis=1, keepdims=True), 1e-30)
    return np.array([np.linalg.matrix_power(step, k + 1).diagonal() for k in range(size)]).T


@pytest.mark.parametrize("graph", [small_graph(), small_arrows(), small_world(270)], ids=str)
def test_walk_is_the_diagonal_of_each_power(graph):
    np.testing.assert_allclose(positions(graph, "walk", 5), returns_by_powers(graph, 5), atol=1e-6)


def test_in_a_large_part_the_walk_is_estimated_within_a_tenth(monkeypatch):
    monkeypatch.setattr(module, "EXACT", 100)
    graph = small_world(270)
    errors = positions(graph, "walk", 8)[:, 1::2] / returns_by_powers(graph, 8)[:, 1::2] - 1
    assert 0.01 < errors.std() < 0.1 and abs(errors.mean()) < 0.03
    assert not positions(graph, "walk", 8)[:, 0].any()


def plain(graph):
    return Graph.from_edges(*np.array(graph.edges).T, len(graph))


REPEATED = [networkx.cycle_graph(300), networkx.star_graph(300), networkx.balanced_tree(3, 5)]


@pytest.mark.parametrize("graph", REPEATED, ids=["ring", "star", "tree"])
def test_the_same_graph_gets_the_same_eigenvectors_each_time(graph):
    np.testing.assert_array_equal(*(positions(plain(graph), "laplacian", 16) for _ in range(2)))


@pytest.mark.parametrize("graph", [small_world(30), small_world(270), *map(plain, REPEATED)])
def test_laplacian_gives_the_smoothest_eigenvectors_but_the_first(graph):
    n = graph.n_nodes
    a, vectors = adjacency(graph), positions(graph, "laplacian", 4)
    laplacian = np.eye(n) - a / np.sqrt(np.outer(a.sum(0), a.sum(0)))
    values = np.linalg.eigvalsh(laplacian)[1:5]
    np.testing.assert_allclose(laplacian @ vectors, vectors * values, atol=1e-4)
    np.testing.assert_allclose(vectors.T @ vectors * 4 / n, np.eye(4), atol=1e-2)
    assert np.square(vectors).sum(axis=1).mean() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("kind", ["walk", "laplacian"])
def test_a_graph_has_the_same_positions_in_a_batch_as_alone(kind):
    graphs = small_graph_set()
    batch, starts = graphs.batch(np.array([2, 0]))
    alone = batch.graph.keep_nodes(np.arange(starts[1], starts[2]))
    found = positions(batch.graph, kind, 6)[starts[1] :]
    assert found.any() and np.allclose(found, positions(alone, kind, 6), atol=1e-6)


@pytest.mark.parametrize("name", [name for name, kind in MODELS.items() if kind.uses_features])
def test_every_model_reads_them(name, monkeypatch):
    model, inputs = small_model(OPS, name, positions="walk", position_size=3)
    monkeypatch.setattr("ngat_np.models.base.positions", lambda *_: np.eye(8, 3))
    other = model.prepare(small_dataset())
    assert not np.allclose(*(model.forward(one, slice(None))[0] for one in (inputs, other)))


@pytest.mark.parametrize("task", ["nodes", "links", "graphs"])
def test_gradients_with_flipped_signs_and_degrees(task):
    recipe = SMALL.changed(positions="laplacian", position_size=2, reads="degrees")
    assert check_task(small_task(OPS, "transformer", task, recipe), directions=1).passed


def test_only_eigenvectors_flip_and_only_in_training():
    model, inputs = small_model(
        OPS, "gcn", positions="laplacian", position_size=2, input_dropout=0, node_dropout=0
    )
    x, rng = inputs.features.toarray(), np.random.default_rng(0)
    assert (model.noisy_features(inputs, None).toarray() == x).all()
    drawn = [model.noisy_features(inputs, rng).toarray() for _ in range(30)]
    signs = {tuple(np.sign((one * x).sum(axis=0))) for one in drawn}
    assert signs == {(a, b, 1, 1, 1, 1, 1) for a in (1, -1) for b in (1, -1)}


def test_for_links_they_come_from_the_training_edges():
    data = ng.load("karate")
    model = ng.fit(data, "gcn", task="links", positions="walk", epochs=1, backend="numpy").model
    found = TASKS["links"](model, data, 0).inputs.features[:, :16].toarray()
    assert np.allclose(found, positions(split_links(data, 0).seen.graph, "walk", 16))
    assert not np.allclose(found, positions(data.graph, "walk", 16))


def test_a_saved_run_works_them_out_for_new_graphs(tmp_path):
    model = ng.fit(csl(), "gin", positions="walk", epochs=2, depth=2, backend="numpy").model
    ng.Predictor(model, csl()).save(tmp_path / "run")
    loaded = ng.Predictor.load(tmp_path / "run", "numpy").model
    renumbered = loaded.predict(csl(seed=1))
    np.testing.assert_allclose(renumbered, model.predict(csl()), atol=1e-4)
    assert np.abs(renumbered[0] - renumbered[1]).max() > 1e-3


class Direct(ng.Model):
    def initial_params(self, rng):
        return {"w": ng.glorot(self.n_features, self.n_classes, rng)}

    def forward(self, inputs, rows, rng=None):
        return self.ops.embed(inputs.features[rows], self.params["w"])

    def backward(self, d_logits, cache):
        return {"w": self.ops.embed_backward(d_logits, cache)}


@pytest.mark.parametrize(
    ("model", "said"), [(Direct, "keep their signs"), ("label-propagation", "has no effect")]
)
def test_a_model_that_cannot_use_them_says_so(model, said):
    with pytest.warns(ng.InputWarning, match=said):
        ng.fit(small_dataset(), model, positions="laplacian", epochs=1, backend="numpy")


def test_a_prepare_that_leaves_them_out_is_named():
    class Replaces(Direct):
        def prepare(self, data):
            return Inputs(data.graph, data.features)

    class Extends(Direct):
        def prepare(self, data):
            return Inputs(data.graph, 2 * super().prepare(data).features)

    ng.fit(small_dataset(), Replaces, epochs=1, backend="numpy")
    ng.fit(small_dataset(), Extends, positions="walk", epochs=1, backend="numpy")
    with pytest.raises(ng.InputError, match=r"Replaces\.prepare .* super\(\)\.prepare"):
        ng.fit(small_dataset(), Replaces, positions="walk", epochs=1, backend="numpy")

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

import ngat_np as ng
from ngat_np.data.complete import complete
from ngat_np.data.graph_set import GraphSet, unlabelled
from ngat_np.gradcheck.cases import SMALL, small_arrows, small_dataset, small_graph, small_graph_set
from ngat_np.graph import Graph
from ngat_np.kernels.runtime.memory import keep_freed_memory
from ngat_np.models import Transformer
from ngat_np.tasks import TASKS
from ngat_np.training.checks import check_task, small_model, small_task

OPS = ng.get_backend("numpy")


def with_bonds(graph):
    ends = graph.sources, graph.targets
    return replace(graph, edge_features=np.cos(np.c_[np.add(*ends), np.multiply(*ends)]))


def masked_softmax(graph, scores):
    return softmax(np.where(graph.matrix(np.ones(graph.n_edges)).toarray(), scores, -np.inf), -1)


def normalised(h):
    return (h - h.mean(axis=1, keepdims=True)) / np.sqrt(h.var(axis=1, keepdims=True) + 1e-5)


def test_a_transformer_layer_is_the_dense_one_with_a_mask():
    model, graph = small_model(OPS, "transformer")[0], small_graph()
    w, h = model.weights_of(1), np.random.default_rng(0).normal(size=(8, 4))
    q, k, v = (np.hsplit(normalised(h) @ w[name], 2) for name in ("query", "key", "value"))
    heads = [masked_softmax(graph, q[m] @ k[m].T / 2**0.5) @ v[m] for m in range(2)]
    mid = h + np.hstack(heads) @ w["heard"]
    change = np.maximum(normalised(mid) @ w["widen"] + w["bias_wide"], 0) @ w["narrow"] + w["bias"]
    np.testing.assert_allclose(model.step(graph, h, w, 0, None)[0], mid + change)


def test_a_gatv2_layer_is_the_papers():
    model, graph = small_model(OPS, "gatv2")[0], small_graph()
    z = np.random.default_rng(0).normal(size=(8, 16))
    out, (t, s) = model.attend(0, graph, z, None)[0], z.reshape(8, 2, 2, 4).transpose(1, 2, 0, 3)
    for m, (a, b) in enumerate(zip(model.params["a0"], model.params["b0"])):
        sums = t[m][:, None] + s[m]
        weights = masked_softmax(graph, np.maximum(sums, 0.2 * sums) @ a)
        np.testing.assert_allclose(out[:, m], weights @ s[m] + b)


@pytest.mark.parametrize("name", ["gat", "gatv2"])
def test_gradients_with_one_layer(name):
    assert check_task(small_task(OPS, name, "nodes", SMALL.changed(depth=1)), directions=2).passed


@pytest.mark.parametrize("reach", ["edges", "last", "all"])
def test_gradients_with_edge_features(reach):
    data = small_dataset(with_bonds(small_arrows()))
    work = small_task(OPS, "transformer", "nodes", SMALL.changed(reach=reach), data)
    assert {"edge1", "edge_score2"} < work.model.params.keys()
    assert check_task(work, directions=1).passed


def test_the_complete_graph_joins_each_part_and_keeps_the_real_edges_recognisable():
    graph = with_bonds(Graph.from_edges([0, 2, 1], [2, 4, 3], 6, weights=[1, 3, 2]))
    joined, part = complete(graph), np.array([0, 1, 0, 1, 0, 2])
    same, real = part[:, None] == part, graph.matrix(graph.weights).toarray()
    shared = same * (real.sum(axis=1) / same.sum(axis=1))[:, None]
    np.testing.assert_allclose(joined.matrix(joined.weights).toarray(), real + shared)
    found, wanted = (one.matrix(one.edge_features[:, 1]).toarray() for one in (joined, graph))
    assert (found == wanted).all()


def test_an_encoder_can_ask_where_the_graphs_of_its_batch_start():
    nodes, starts = small_graph_set().batch(np.array([3, 0, 1]))
    assert nodes.graph.starts.tolist() == starts.tolist()
    assert complete(nodes.graph).n_edges == np.square(np.diff(starts)).sum()
    assert small_graph().starts.tolist() == [0, 8]


@pytest.mark.parametrize("reach", ["last", "all"])
def test_whole_graphs_train_watched_and_do_not_hear_each_other(reach):
    data = small_graph_set()
    run = ng.fit(data, "transformer", reach=reach, epochs=2, depth=3, watch=True, backend="numpy")
    alone = run.model.forward(run.model.prepare(data, np.array([1])), slice(None))[1].embedding
    np.testing.assert_allclose(run.model.embed(data)[[1]], alone, atol=1e-4)


def test_a_test_graph_that_is_too_large_is_refused_at_once_and_without_its_memory():
    starts = np.array([0, 2, 4, 6, 20_006])
    nodes = unlabelled("x", Graph.from_edges([0], [1], starts[-1]), np.ones((starts[-1], 1)))
    data, epochs = GraphSet("x", nodes, starts, np.arange(4) % 2, ([0, 1], [2], [3])), []
    keep_freed_memory()  # which a process's first training would do
    tracemalloc.start()
    with pytest.raises(ng.InputError, match=r"400,000,000 pairs.*20,000 nodes.*reach=edges$"):
        ng.fit(data, "transformer", reach="all", backend="numpy", on_epoch=epochs.append)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e7 and not epochs


@pytest.mark.parametrize(
    ("settings", "said"),
    [({"heads": 3}, "3 heads cannot share"), ({"reach": "all", "sampler": "neighbour"}, "samples")],
)
def test_what_cannot_work_is_refused(settings, said):
    with pytest.raises(ng.InputError, match=said):
        ng.fit(small_dataset(), "transformer", backend="numpy", **settings)


def test_graphs_that_can_be_trained_one_at_a_time_can_be_watched():
    starts, kind = 700 * np.arange(31), TASKS["graphs"]
    nodes = unlabelled("x", Graph.from_edges([0], [1], starts[-1]), np.ones((starts[-1], 1)))
    data = GraphSet("x", nodes, starts, np.arange(30) % 2, (range(28), [28], [29]))
    recipe = kind.recipe("tuned", Transformer, data).changed(reach="all", batch_size=1)
    model = kind.build(Transformer, recipe, OPS, data, np.random.default_rng(0))
    assert kind(model, data, 0).watched_part()[0].n_nodes == 700


def test_without_a_layer_of_attention_the_reach_is_said_to_have_no_effect():
    with pytest.warns(ng.InputWarning, match="reach has no effect"):
        ng.fit(small_dataset(), "transformer", depth=1, reach="all", epochs=1, backend="numpy")

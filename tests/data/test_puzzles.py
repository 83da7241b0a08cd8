import networkx
import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

import ngat_np as ng
from ngat_np.data.puzzles import csl, lookup, rings, successors, trees
from ngat_np.models import MODELS
from ngat_np.recipes import recipe_for
from ngat_np.tasks import TASKS


@pytest.mark.parametrize(
    ("data", "keys", "step"),
    [(lookup(4, 10), 4, 0), (successors(4, 10), 4, 1), (trees(2, 10), 4, 0)],
)
def test_the_label_is_the_value_under_the_key_that_is_asked_for(data, keys, step):
    x, parts = data.features.toarray(), data.graph.parts
    key, values = x[:, :keys].argmax(axis=1), x[:, keys : 2 * keys]
    for node in np.concatenate(data.split):
        holders = (parts == parts[node]) & (key == (key[node] + step) % keys) & values.any(axis=1)
        assert values[holders].argmax(axis=1).tolist() == [data.labels[node]]
    assert [len(set(parts[rows])) for rows in data.split] == [6, 2, 2]


@pytest.mark.parametrize("distance", [1, 4])
def test_a_rings_label_lies_at_the_given_distance(distance):
    data = rings(distance, 10)
    far, x = shortest_path(data.graph.matrix(np.ones(data.graph.n_edges))), data.features.toarray()
    for node in np.concatenate(data.split):
        assert far[node][x[:, data.labels[node]] > 0].min() == distance


def test_the_weisfeiler_lehman_test_tells_no_two_skips_apart():
    data = csl()
    graphs = [data.batch(np.array([k]))[0].graph for k in range(10)]
    matrices = [graph.matrix(np.ones(graph.n_edges)) for graph in graphs]
    marked = [networkx.from_scipy_sparse_array(a) for a in matrices]
    hashes = {networkx.weisfeiler_lehman_graph_hash(graph, edge_attr="weight") for graph in marked}
    assert len(hashes) == 1 and np.bincount(data.labels).tolist() == [15] * 10


@pytest.mark.parametrize("call", [lambda: lookup(1), lambda: rings(2.5), lambda: trees(40)])
def test_bad_sizes_are_refused(call):
    with pytest.raises(ng.InputError):
        call()


@pytest.mark.parametrize("name", MODELS)
def test_the_recipe_gives_every_model_the_rounds_that_the_task_needs(name):
    data, ops = rings(5, 5), ng.get_backend("numpy")
    recipe = recipe_for("tuned", name, data)
    model = TASKS["nodes"].build(MODELS[name], recipe, ops, data, np.random.default_rng(0))
    assert model.rounds in (5, None, 0)
    assert recipe_for("tuned", name, lookup(2, 5)).depth == (1 if name.startswith("gat") else 2)


@pytest.mark.parametrize("name", ["jknet", "gin", "gat"])
def test_the_recipe_lets_a_model_hear_just_as_far_as_the_task_needs(name):
    data = rings(7, 5)
    model = ng.fit(data, name, epochs=1, backend="numpy").model
    assert np.flatnonzero(ng.sensitivity(model, data, 0)[:8]).max() == 5


def test_gatv2_can_look_up_and_gat_ranks_alike_for_every_query():
    data = lookup(4, 60)
    runs = {name: ng.fit(data, name, epochs=80, backend="numpy") for name in ("gat", "gatv2")}
    assert runs["gatv2"].test_accuracy > 0.95 > runs["gat"].test_accuracy
    for name, orders in (("gat", 1), ("gatv2", 4)):
        model = runs[name].model
        (weights,) = model.attention(model.forward(model.prepare(data), slice(None))[1]).edges
        matrix = data.graph.matrix(weights[:, 0])[:4, 4:8].toarray()
        assert len(set(matrix.argmax(axis=1))) == orders

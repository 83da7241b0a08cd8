from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import ngat_np as ng
from ngat_np.block import cut_block
from ngat_np.gradcheck.cases import small_dataset
from ngat_np.samplers import SAMPLERS
from ngat_np.samplers.layerwise import spread
from ngat_np.settings import Recipe
from ngat_np.tasks.nodes import Nodes

NUMPY, DATA = ng.get_backend("numpy"), ng.data.synthetic(210, 900)
QUIET = {"input_dropout": 0, "node_dropout": 0, "embedding_dropout": 0, "dropout": 0}
each_sampler = pytest.mark.parametrize("sampler", SAMPLERS)
each_model = pytest.mark.parametrize("model", ["p-ngat", "gcn", "sage", "gat", "agnn", "sgc"])


def weighted(graph, directed):
    weights = np.random.default_rng(0).uniform(0.2, 3, graph.n_edges)
    once = graph.sources > graph.targets
    ends = graph.sources[once], graph.targets[once]
    return ng.Graph.from_edges(*ends, graph.n_nodes, directed=directed, weights=weights[once])


@each_sampler
@each_model
@pytest.mark.parametrize("graph", [DATA.graph, weighted(DATA.graph, True)], ids=repr)
@pytest.mark.slow_on_numba
def test_with_everything_sampled_the_steps_are_those_of_full_batch(sampler, model, graph, ops):
    data, options = replace(DATA, graph=graph), {"backend": ops, "epochs": 3, "depth": 3}
    everything = {"fanout" if sampler == "neighbour" else "layer_size": 10**6}
    recipe = Recipe(**QUIET)
    full = ng.fit(data, model, recipe, **options)
    sampled = ng.fit(data, model, recipe, sampler=sampler, **everything, **options)
    assert_allclose(sampled.history.train_loss, full.history.train_loss, rtol=1e-5)
    assert_allclose(sampled.history.val_loss, full.history.val_loss, rtol=1e-5)


def draws(sampler, graph, op, count, size):
    """op's output for eight targets on `count` samples, and on the whole graph."""
    rng, targets = np.random.default_rng(0), np.arange(0, 24, 3)
    z = 1 + rng.standard_normal((graph.n_nodes, 2))
    layer_size = size * (25 if sampler == "fastgcn" else 6)
    chooser = SAMPLERS[sampler](graph, Recipe(fanout=size, layer_size=layer_size), NUMPY)
    outs = []
    for _ in range(count):
        block, nodes = cut_block(graph, targets, chooser.choose(targets, 0, rng), NUMPY.renumber)
        outs.append(op(block, z[nodes])[0])
    return np.array(outs), op(graph, z)[0][targets]


@each_sampler
@pytest.mark.parametrize("power, directed", [(0.5, False), (1, True)])
def test_the_sums_of_gcn_and_sage_are_unbiased(sampler, power, directed):
    graph = weighted(DATA.graph, directed)
    outs, exact = draws(sampler, graph, lambda g, z: NUMPY.convolve(g, z, power), 600, 2)
    error = outs.std(axis=0) / np.sqrt(len(outs))
    assert error.max() > 1e-3  # so something was left out
    assert (np.abs(outs.mean(axis=0) - exact) <= 4 * error + 1e-9).all()


@each_sampler
def test_the_bias_of_attention_shrinks_as_the_sample_grows(sampler):
    def bias(size):
        outs, exact = draws(sampler, DATA.graph, NUMPY.node_attention, 200, size)
        return np.abs(outs.mean(axis=0) - exact).mean()

    assert bias(8) < bias(1) / 2


@pytest.mark.parametrize("sampler, model", list(zip(SAMPLERS, ["p-ngat", "gcn", "sage"])))
@pytest.mark.slow_on_numba
def test_gradients_pass_on_a_frozen_sample(sampler, model, ops):
    report = ng.check_model(model, backend=ops, sampler=sampler)
    assert report.passed, report


@each_sampler
def test_any_graph_can_be_sampled(sampler, awkward_graph):
    graph, n = awkward_graph, awkward_graph.n_nodes
    chooser = SAMPLERS[sampler](graph, Recipe(fanout=2, layer_size=2), NUMPY)
    choice = chooser.choose(np.arange(n)[::-2], 0, np.random.default_rng(0))
    assert len(set(choice.edges)) == len(choice.edges)
    assert_array_equal(graph.targets[choice.edges], np.repeat(np.arange(n)[::-2], choice.counts))
    cut_block(graph, np.arange(n)[::-2], choice, NUMPY.renumber)


def test_the_fan_out_halves_at_each_hop():
    chooser, hub = SAMPLERS["neighbour"](DATA.graph, Recipe(fanout=6), NUMPY), np.array([0])
    kept = [chooser.choose(hub, hop, np.random.default_rng(0)).counts[0] - 1 for hop in range(4)]
    assert kept == [6, 3, 1, 1]


def test_chances_add_up_to_the_layer_size_and_stop_at_one():
    assert_allclose(spread(3, np.array([100, 1, 2, 50, 1.0])), [1, 0.25, 0.5, 1, 0.25])
    assert_allclose(spread(2, np.ones(8)), 0.25)
    assert_array_equal(spread(3, np.array([5, 1.0])), 1)


@each_sampler
def test_an_epoch_visits_each_training_node_once(sampler):
    run = ng.fit(DATA, backend=NUMPY, sampler=sampler, batch_size=10, depth=2, epochs=1)
    data = replace(DATA, features=np.eye(210))
    batches = list(Nodes(run.model, data, 0).batches(np.random.default_rng(0)))
    visited = [batch.inputs.features[batch.train].indices for batch in batches]
    assert max(map(len, visited)) <= 10
    assert_array_equal(np.sort(np.concatenate(visited)), DATA.split.train)
    assert_array_equal(np.concatenate([b.labels for b in batches]), np.concatenate(visited) % 7)


def test_the_consistency_loss_works_on_samples():
    options = {"backend": NUMPY, "sampler": "neighbour", "epochs": 2, "ramp": 1, "depth": 3}
    weak, strong = (ng.fit(DATA, recipe="consistency", consistency=c, **options) for c in (1, 99))
    assert strong.history.train_loss[0] > weak.history.train_loss[0]


def test_what_cannot_be_sampled_says_so():
    class Whole(ng.NGAT):
        def first_layer(self, inputs, rng):
            return super().first_layer(inputs, rng) if inputs.graph else None

    with pytest.raises(ng.InputError, match="gin cannot be trained on samples"):
        ng.fit(small_dataset(), "gin", sampler="ladies", backend=NUMPY)
    with pytest.raises(ng.InputError, match="graph_for"):
        ng.fit(small_dataset(), Whole, sampler="ladies", backend=NUMPY)
    with pytest.raises(ng.InputError, match="did you mean 'neighbour'"):
        ng.fit(small_dataset(), sampler="neighbor", backend=NUMPY)


@pytest.mark.parametrize(
    "settings", [{"batch_size": 2}, {"fanout": 2, "sampler": "ladies"}, {"pooling": "max"}]
)
def test_a_setting_of_another_sampler_or_task_gets_a_warning(settings):
    with pytest.warns(ng.InputWarning, match=next(iter(settings))):
        ng.fit(small_dataset(), backend=NUMPY, epochs=1, **settings)


def test_any_fan_out_above_the_degree_keeps_every_edge():
    chooser = SAMPLERS["neighbour"](DATA.graph, Recipe(fanout=10**12), NUMPY)
    choice = chooser.choose(np.array([0]), 0, np.random.default_rng(0))
    assert_array_equal(np.sort(choice.edges), np.arange(DATA.graph.degrees[0]))


def test_a_layer_that_takes_a_square_graph_for_granted_is_pointed_to_the_cause():
    class Square(ng.NGAT):
        def propagate(self, graph, z):
            out, cache = super().propagate(graph, z)
            return out + z, cache

    with pytest.raises(ValueError, match="more sources than targets"):
        ng.fit(DATA, Square, backend=NUMPY, sampler="neighbour", batch_size=2, epochs=1)

import dense
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.gradcheck.cases import small_graph
from ngat_np.ops.consistency import consistency, sharpened_mean
from ngat_np.ops.dropout import draw_mask
from ngat_np.training.checks import check_op


def normal(*shape):
    return np.random.default_rng(0).standard_normal(shape)


def test_node_attention_is_eq_2_to_4(ops, awkward_graph):
    z = normal(awkward_graph.n_nodes, 4)
    z[1::3] = 0
    a = dense.adjacency(awkward_graph)
    out, cache = ops.node_attention(awkward_graph, z)
    assert_allclose(out, dense.node_attention(a, z), atol=1e-12)
    p = dense.propagation(a, lambda v, u: dense.cos(z[v], z[u]))
    assert_allclose(awkward_graph.matrix(cache.weights).toarray(), p, atol=1e-12)


@pytest.mark.parametrize(
    "name", ["node_attention", "scaled_attention", "additive_attention", "convolve"]
)
def test_gradients_on_awkward_graphs(awkward_graph, name):
    report = check_op(ng.get_backend("numpy"), name, awkward_graph)
    assert report, str(report)


def test_a_zero_row_gets_only_the_gradient_of_its_message(ops):
    graph, z, d_out = small_graph(), normal(8, 4), normal(8, 4)[::-1]
    z[2] = 0
    _, cache = ops.node_attention(graph, z)
    message = graph.matrix(cache.weights).T @ d_out
    assert_allclose(ops.node_attention_backward(d_out, cache)[2], message[2])


@pytest.mark.parametrize("depth", [2, 5])
def test_layer_attention_is_eq_6_to_8(ops, depth):
    states, theta = normal(depth, 6, 4), normal(4, 2)
    states[:, 0] = states[-1, 1] = states[0, 2] = 0
    assert_allclose(ops.parametric_attention(states, theta)[0], dense.parametric(states, theta))
    out, cache = ops.nonparametric_attention(states)
    assert_allclose(out, dense.nonparametric(states))
    assert np.abs(ops.nonparametric_attention_backward(out, cache)).max() < 100


def test_softmaxes_survive_huge_scores(ops):
    graph = small_graph()
    weights, _ = ops.edge_softmax(graph, 1e4 * normal(graph.n_edges))
    assert_allclose(graph.sum_by_target(weights), 1)
    assert ops.cross_entropy(np.array([[1e4, 0.0]]), np.array([1]))[0] == 1e4


def test_cross_entropy_is_the_mean_over_labelled_rows(ops):
    logits = np.log([[0.5, 0.5], [0.9, 0.1], [0.25, 0.75]])
    loss, _ = ops.cross_entropy(logits, np.array([0, -1, 0]))
    assert loss == pytest.approx((np.log(2) + np.log(4)) / 2)


def test_consistency_by_hand():
    logits = np.log([[[0.9], [0.1]], [[0.6], [0.4]]])  # mean 3 : 1, squared 9 : 1
    target = sharpened_mean(logits, 0.5)
    assert_allclose(target, [[0.9], [0.1]])
    assert consistency(logits, target)[0] == pytest.approx(0.09)


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.7])
def test_dropout_drops_its_share_and_keeps_the_mean(ops, rate):
    rng = np.random.default_rng(0)
    assert draw_mask((100_001,), rate, rng).mean() == pytest.approx(1 - rate, abs=0.005)
    assert ops.dropout(np.ones((25_000, 4)), rate, rng)[0].mean() == pytest.approx(1, abs=0.02)


@given(st.permutations(range(8)))
def test_relabelling_the_nodes_permutes_the_output(new_number):
    new_number, graph, z = np.array(new_number), small_graph(), normal(8, 4)
    relabelled = ng.Graph.from_edges(new_number[graph.sources], new_number[graph.targets], 8)
    for ops in map(ng.get_backend, ["numpy", "numba"]):
        out = ops.node_attention(relabelled, z[np.argsort(new_number)])[0]
        assert_allclose(out[new_number], ops.node_attention(graph, z)[0], atol=1e-12)

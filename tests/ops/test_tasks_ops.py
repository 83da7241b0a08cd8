"""The forwards for links and whole graphs, against values worked out another way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

import ngat_np as ng
from ngat_np.gradcheck import check
from ngat_np.ops.batch_norm import Moments

RNG = np.random.default_rng(0)
STARTS, H, QUERY = np.array([0, 3, 4, 8]), RNG.standard_normal((8, 4)), RNG.standard_normal(4)


def test_poolings(ops):
    graphs = np.split(H, STARTS[1:-1])
    for name in ("sum", "mean", "max"):
        expected = [getattr(h, name)(axis=0) for h in graphs]
        assert_allclose(getattr(ops, f"{name}_pool")(STARTS, H)[0], expected)
    expected = [[*h.sum(axis=0)[:2] / 4, *h.mean(axis=0)[2:]] for h in graphs]
    assert_allclose(ops.mixed_pool(STARTS, H)[0], expected)
    for query in (QUERY, 1e4 * QUERY):
        expected = [softmax(h @ query) @ h for h in graphs]
        assert_allclose(ops.attention_pool(STARTS, H, query)[0], expected)


def test_nodes_that_tie_for_the_maximum_share_its_gradient(ops):
    _, cache = ops.max_pool(np.array([0, 3]), np.array([[2.0], [2], [1]]))
    assert_allclose(ops.max_pool_backward(np.ones((1, 1)), cache), [[0.5], [0.5], [0]])


def test_batch_norm(ops):
    out, _ = ops.batch_norm(1000 + 5 * H, np.full(4, 2.0), QUERY)
    assert_allclose(out.mean(axis=0), QUERY)
    assert_allclose(out.std(axis=0), 2, rtol=1e-5)
    assert_allclose(ops.batch_norm(H[:1], np.ones(4), QUERY)[0], [QUERY])

    def with_moments(x, gain, bias):
        return ops.batch_norm(x, gain, bias, Moments(np.ones(4), np.full(4, 4.0)))

    assert_allclose(with_moments(H, np.ones(4), np.zeros(4))[0], (H - 1) / 2, rtol=1e-5)
    assert check(with_moments, ops.batch_norm_backward, H, QUERY, QUERY)


def test_gin_sum(ops, uneven_graph):
    adjacency = uneven_graph.matrix(uneven_graph.edge_weights(float)).toarray()
    out, _ = ops.gin_sum(uneven_graph, H, np.array([0.3]))
    assert_allclose(out, adjacency @ H + 0.3 * H)
    assert check(*ops.pair("gin_sum"), uneven_graph, H, np.array([0.3]))


def test_pair_scores_and_their_loss(ops):
    pairs, truth = np.array([[0, 1], [1, 0], [2, 2], [0, 1]]), np.array([1, 0, 1, 1], bool)
    scores, _ = ops.pair_scores(pairs, H)
    assert_allclose(scores, (H @ H.T)[tuple(pairs.T)])
    expected = -np.log(np.where(truth, expit(scores), expit(-scores))).mean()
    assert_allclose(ops.binary_cross_entropy(scores, truth)[0], expected)
    assert_allclose(ops.binary_cross_entropy(np.array([1e4, -1e4]), np.ones(2, bool))[0], 5e3)


def test_indices_that_do_not_fit_are_refused(ops):
    for pairs in ([[0, 8]], [[-1, 0]], [[0.0, 1.0]], [0, 1]):
        with pytest.raises(ng.InputError, match="pairs must"):
            ops.pair_scores(np.array(pairs), H)
    with pytest.raises(ng.InputError, match="must rise"):
        ops.sum_pool(np.array([0, 3, 3, 8]), H)


def test_a_square_perceptron(ops):
    arguments = H, RNG.standard_normal((4, 4)), QUERY, RNG.standard_normal((4, 4)), -QUERY
    assert_allclose(ops.mlp(*arguments)[0], ng.get_backend("numpy").mlp(*arguments)[0])
    assert check(*ops.pair("mlp"), *arguments)

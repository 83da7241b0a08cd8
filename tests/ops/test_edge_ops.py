"""The general edge ops against loops over the edges."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ngat_np as ng
from ngat_np.gradcheck.cases import small_arrows, small_block, small_graph

GRAPHS = {"undirected": small_graph(), "directed": small_arrows(), "block": small_block()}
each_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape)


@each_graph
@pytest.mark.parametrize("heads", [(), (3,)])
def test_they_are_their_equations(ops, graph, heads):
    q, k = normal(2, graph.n_sources, *heads, 4)
    ends = list(zip(graph.targets, graph.sources))
    scores = ops.edge_dot(graph, q, k)[0]
    assert_allclose(scores, [np.sum(q[i] * k[j], axis=-1) for i, j in ends])
    assert_allclose(ops.edge_add(graph, q, k)[0], [q[i] + k[j] for i, j in ends])
    mixed = np.zeros_like(k[: graph.n_nodes])
    for e, (i, j) in enumerate(ends):
        mixed[i] += scores[e][..., None] * k[j]
    assert_allclose(ops.aggregate(graph, scores, k)[0], mixed)
    parts = np.split(scores, graph.indptr[1:-1])
    assert_allclose(ops.segment_sum(graph.indptr, scores)[0], [part.sum(0) for part in parts])
    assert_allclose(ops.segment_max(graph.indptr, scores)[0], [part.max(0) for part in parts])


@each_graph
def test_each_head_has_its_own_softmax(ops, graph):
    scores = normal(graph.n_edges, 3)
    each = [ops.edge_softmax(graph, column)[0] for column in scores.T]
    assert_allclose(ops.edge_softmax(graph, scores)[0].T, each)


@pytest.mark.parametrize("name", ["edge_dot", "edge_add"])
def test_in_a_block_the_targets_side_may_have_the_targets_rows_alone(ops, name):
    block, (forward, backward) = small_block(), ops.pair(name)
    t, s = normal(2, block.n_sources, 4)
    (long, long_cache), (short, short_cache) = forward(block, t, s), forward(block, t[:3], s)
    assert_allclose(long, short)
    d_long, d_short = backward(long, long_cache)[0], backward(long, short_cache)[0]
    assert_allclose(d_long, np.vstack([d_short, np.zeros((3, 4))]))


def test_float32_beside_float64_gives_float64(ops):
    graph, z = small_graph(), normal(8, 4)
    assert ops.edge_dot(graph, z.astype("f4"), z)[0].dtype == np.float64
    assert ops.aggregate(graph, normal(graph.n_edges), z.astype("f4"))[0].dtype == np.float64


def test_an_empty_segment_sums_to_0_and_has_no_maximum(ops):
    values = np.array([1.0, 2, 4])
    out, cache = ops.segment_sum([0, 2, 2, 3], values)
    assert out.tolist() == [3, 0, 4]
    assert ops.segment_sum_backward([5, 6, 7], cache).tolist() == [5, 5, 7]
    with pytest.raises(ng.InputError, match="must rise"):
        ops.segment_max([0, 2, 2, 3], values)


def test_rows_that_tie_for_the_maximum_share_its_gradient(ops):
    cache = ops.segment_max([0, 3], [2.0, 1, 2])[1]
    assert ops.segment_max_backward([1.0], cache).tolist() == [0.5, 0, 0.5]


@pytest.mark.parametrize("starts", [[1, 3], [0, 4], [0, 3, 2, 3], [0.0, 3.0], []])
def test_segments_that_do_not_cover_the_rows_are_refused(ops, starts):
    with pytest.raises(ng.InputError):
        ops.segment_sum(starts, np.ones(3))


def test_ends_or_heads_that_do_not_match_are_refused(ops):
    graph = small_graph()
    for wrong in (normal(7, 2, 4), normal(8, 3, 4), normal(8, 8)):
        for op in (ops.edge_dot, ops.edge_add):
            with pytest.raises(ng.InputError, match="shape"):
                op(graph, wrong, normal(8, 2, 4))
    with pytest.raises(ng.InputError, match="shape"):
        ops.aggregate(graph, normal(graph.n_edges), normal(8, 2, 4))


def test_the_leaky_relu_takes_a_slope(ops):
    out, cache = ops.leaky_relu([-2.0, 3], 0.25)
    assert (out.tolist(), ops.leaky_relu_backward([1, 1], cache).tolist()) == ([-0.5, 3], [0.25, 1])
    with pytest.raises(ng.InputError, match="shape"):
        ops.leaky_relu([-2.0, 3], np.array([0.1, 0.2]))


@pytest.mark.parametrize(("x", "w"), [((9, 2, 4), (4, 1)), ((9, 4), (4,)), ((9, 4), (3, 2))])
def test_linear_refuses_in_the_forward_what_its_backward_cannot_undo(ops, x, w):
    with pytest.raises(ng.InputError, match="shape"):
        ops.linear(normal(*x), normal(*w))


def test_features_may_be_embedded_as_a_dense_array(ops):
    x, w = normal(9, 4), normal(4, 3)
    out, cache = ops.embed(x, w)
    assert_allclose(out, x @ w)
    assert_allclose(ops.embed_backward(out, cache), x.T @ out)

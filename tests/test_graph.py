import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngat_np import Graph, InputError


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=30))
def test_edges_are_stored_once_each_way_with_one_loop_a_node(pairs):
    graph = Graph.from_edges([a for a, _ in pairs], [b for _, b in pairs], 7)
    expected = {*pairs, *((b, a) for a, b in pairs), *((i, i) for i in range(7))}
    assert list(zip(graph.targets, graph.sources)) == sorted(expected)
    assert graph.n_links == sum(a < b for a, b in expected)
    assert np.array_equal(graph.sources[graph.reverse], graph.targets)
    assert np.array_equal(graph.targets[graph.reverse], graph.sources)


def test_an_edge_repeated_256_times_is_still_there():
    assert Graph.from_edges([0] * 256, [1] * 256, 2).n_links == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0], [3], 3), "node 3"),
        (([-1], [0], 3), "node -1"),
        (([0, 1], [1], 3), "2 sources"),
        (([0.5], [1], 3), "integers"),
        (([], [], 0), "at least one node"),
    ],
)
def test_bad_edges_name_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        Graph.from_edges(*arguments)


@pytest.mark.parametrize(
    ("indptr", "sources", "message"),
    [
        ([0, 1, 3], [0, 0, 1], "both directions"),
        ([0, 1, 2], [1, 0], "self-loop"),
        ([0, 1, 1], [0], "self-loop"),
        ([0, 2, 4], [1, 0, 0, 1], "must rise"),
        ([0, 2, 3], [0, 0, 1], "without repeats"),
        ([0, 1, 2], [0, 2], "node 2"),
        ([0, 1], [0, 0], "from 0 to the number of edges"),
        ([0, 1, 9], [0, 1], "position 9"),
        ([0.0, 1.0], [0], "integers"),
        ([], [], "from 0 to"),
        ([0, 2, 4, 6], [0, 1, 1, 2, 0, 2], "both directions"),
    ],
)
def test_a_graph_built_by_hand_must_keep_the_ops_assumptions(indptr, sources, message):
    with pytest.raises(InputError, match=message):
        Graph(np.array(indptr), np.array(sources))


def test_nothing_outside_a_graph_can_change_it():
    indptr, sources = np.array([0, 2, 4]), np.array([0, 1, 0, 1], np.int32)
    graph = Graph(indptr, sources)
    sources[:] = 0
    graph.matrix(np.array([0.0, 1, 0, 1])).eliminate_zeros()
    assert (graph.indptr.tolist(), graph.sources.tolist()) == ([0, 2, 4], [0, 1, 0, 1])
    for array in (graph.indptr, graph.sources, graph.targets, graph.degrees, graph.reverse):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_sums_by_source():
    graph = Graph.from_edges([0, 0], [1, 2], 3)
    values = np.arange(7.0)
    assert graph.sum_by_source(values).tolist() == np.bincount(graph.sources, values).tolist()
    for helper in (graph.sum_by_source, graph.sum_by_target, graph.max_by_target):
        with pytest.raises(InputError, match="7 edges need as many values"):
            helper(np.ones(9))


EDGES = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 3)), max_size=20)


@given(EDGES, st.booleans(), st.booleans())
def test_directions_and_weights_against_a_dense_matrix(edges, directed, weighted):
    a, b, w = np.array(edges, int).reshape(-1, 3).T
    graph = Graph.from_edges(a, b, 5, directed=directed, weights=w if weighted else None)
    dense = np.zeros((5, 5))
    np.add.at(dense, (b, a), w if weighted else 1)
    listed = dense.diagonal().copy()
    np.fill_diagonal(dense, 0)
    dense = dense if directed else dense + dense.T
    assert graph.n_links == np.count_nonzero(dense if directed else np.triu(dense))
    sides = [into if into.any() else out for into, out in zip(dense, dense.T)]
    means = [side[side > 0].mean() if side.any() else 1 for side in sides]
    dense += np.diag(np.where(listed > 0, listed, means))
    dense = dense if weighted else dense > 0
    np.testing.assert_allclose(graph.matrix(graph.edge_weights(float)).toarray(), dense)
    assert graph.n_edges == np.count_nonzero(dense)
    np.testing.assert_allclose(graph.totals, dense.sum(axis=1))
    np.testing.assert_allclose(graph.sum_by_source(graph.edge_weights(float)), dense.sum(axis=0))


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, None])
def test_a_weight_must_be_a_number_that_is_not_negative(weight):
    with pytest.raises(InputError, match="edge 1 has the weight|real numbers"):
        Graph.from_edges([0, 1], [1, 2], 3, weights=[1, weight])


def test_a_directed_graph_has_no_reverse_and_an_undirected_one_equal_weights():
    with pytest.raises(InputError, match="no reverse"):
        Graph.from_edges([0], [1], 2, directed=True).reverse  # noqa: B018
    with pytest.raises(InputError, match="with one weight"):
        Graph(np.array([0, 2, 4]), np.array([0, 1, 0, 1]), weights=np.array([1, 2, 3, 1]))

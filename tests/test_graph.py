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

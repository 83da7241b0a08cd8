import tracemalloc

import numpy as np
import pytest

import ngat_np as ng
from ngat_np.gradcheck.cases import small_arrows, small_graph
from ngat_np.ops.random_walks import END
from ngat_np.threads import use_threads

BIASES = [(1, 1), (0.3, 2), (4, 0.5)]


def walk(ops, graph, starts, length, p=1, q=1, seed=0):
    return ops.random_walks(graph, starts, length, p, q, np.random.default_rng(seed))


@pytest.mark.parametrize(("p", "q"), BIASES)
@pytest.mark.parametrize("graph", [small_graph(), small_arrows()], ids=str)
def test_each_step_has_the_chances_of_the_paper(ops, graph, p, q):
    a = graph.matrix(graph.edge_weights(float)).toarray().T * (1 - np.eye(8))  # [from, to]
    walks = walk(ops, graph, np.zeros(30_000, int), 3, p, q)
    first = np.bincount(walks[:, 1], minlength=8) / len(walks)
    np.testing.assert_allclose(first, a[0] / a[0].sum(), atol=0.015)
    for here in np.flatnonzero(a[0]):
        chances = a[here] * np.where(np.arange(8) == 0, 1 / p, np.where(a[0], 1, 1 / q))
        third = walks[walks[:, 1] == here, 2]
        found = np.bincount(third, minlength=8) / len(third)
        np.testing.assert_allclose(found, chances / chances.sum(), atol=0.025)


def test_a_walk_ends_at_a_dead_end_and_a_lone_node_goes_nowhere(ops):
    walks = walk(ops, small_arrows(), [4, 6, 7], 5, 0.5, 2).tolist()
    assert walks == [[4, 5, 6, END, END], [6, END, END, END, END], [7, END, END, END, END]]


@pytest.mark.parametrize(("p", "q"), BIASES)
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_seed_gives_the_same_walks_on_either_backend_and_any_threads(p, q, directed, weighted):
    rng = np.random.default_rng(0)
    ends, weights = (rng.random((2, 900)) ** 3 * 300).astype(int), 10 ** rng.normal(0, 3, 900)
    graph = ng.Graph.from_edges(
        *ends, 300, directed=directed, weights=weights if weighted else None
    )
    arguments = graph, np.arange(900) % 300, 12, p, q
    expected = walk(ng.get_backend("numpy"), *arguments)
    for threads in (1, 3):
        with use_threads(threads):
            assert np.array_equal(walk(ng.get_backend("numba"), *arguments), expected)
    assert not np.array_equal(walk(ng.get_backend("numba"), *arguments, seed=1), expected)


def test_a_hub_needs_no_table_of_its_pairs_of_neighbours():
    star = ng.Graph.from_edges(np.zeros(20_000, int), np.arange(1, 20_001), 20_001)
    tracemalloc.start()
    walks = walk(ng.get_backend("numpy"), star, np.arange(1, 101), 5, 0.5, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (walks[:, 1::2] == 0).all() and peak < 100 * star.n_edges


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([8], 3), "starts must be a list of nodes"),
        (([0.5], 3), "starts must be a list of nodes"),
        (([0], 0), "at least one node"),
        (([0], 3, 0), "p must be from 0.01 to 100"),
        (([0], 3, 1, np.nan), "q must be from"),
    ],
)
def test_bad_arguments_are_named(ops, arguments, message):
    with pytest.raises(ng.InputError, match=message):
        walk(ops, small_graph(), *arguments)

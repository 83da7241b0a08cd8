"""Mistakes that a notebook invites. This module's globals stand for the notebook's."""

import numpy as np
import pytest

from ngat_np import Graph
from ngat_np.exercises import check_function

graph = Graph.from_edges([0, 1, 2, 3], [1, 2, 3, 4], 5)
targets, N, rate, HALF = graph.targets, 5, 0.5, 0.5


def sum_by_target(values):
    sums = np.zeros(N)
    np.add.at(sums, targets, values)
    return sums


def through_a_helper(g, cache):
    graph, a = cache
    return a * (g - sum_by_target(a * g)[graph.targets])


def not_unpacked(g, cache):
    a = cache.weights
    return a * (g - graph.sum_by_target(a * g)[graph.targets])


def global_rate(g, cache):
    return g if cache.keep is None else g * cache.keep / (1 - rate)


@pytest.mark.parametrize(
    ("name", "function", "phrase"),
    [
        ("edge_softmax", through_a_helper, "sum_by_target reads `N`, `targets`."),
        ("edge_softmax", not_unpacked, "not_unpacked reads `graph`."),
        ("dropout", global_rate, "global_rate reads `rate`."),
    ],
)
def test_a_global_in_place_of_an_argument_is_named_and_no_law(name, function, phrase):
    result = check_function(name, function)
    (finding,) = result.mistakes
    assert phrase in finding and not result.law


def test_a_constant_or_a_local_of_the_same_name_is_not_blamed():
    def backward(g, cache):
        graph, a = cache
        return HALF * a * (g - graph.sum_by_target(a * g)[graph.targets])

    (finding,) = check_function("edge_softmax", backward).mistakes
    assert "0.5 times" in finding


def test_an_answer_below_the_raise_is_named():
    def below(d_out, cache):
        raise NotImplementedError
        return d_out * (cache.out > 0)

    def only_unpacked(d_out, cache):
        (out,) = cache
        raise NotImplementedError

    result = check_function("relu", below)
    assert result.status == "failed" and "below `raise NotImplementedError`" in result.headline
    assert check_function("relu", only_unpacked).status == "not started"

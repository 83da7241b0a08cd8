"""Edges as things to predict: hold some out, and draw pairs of nodes that have none."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.data.dataset import Dataset
from ngat_np.data.own import OwnData
from ngat_np.errors import InputError

VAL, TEST = 0.05, 0.1  # shares of the links, as in Kipf & Welling 2016


class Pairs(NamedTuple):
    nodes: Array  # (P, 2)
    truth: Array  # (P,) whether the two are linked


class LinkSplit(NamedTuple):
    seen: Dataset  # all that the encoder gets: the graph without the held-out links
    train: Array  # the numbers of the links that are left, sorted
    val: Pairs
    test: Pairs


def split_links(data: Dataset, seed: int) -> LinkSplit:
    """Hold out links for validation and test, and fix as many unlinked pairs beside them.

    A link is a pair of nodes with an edge in either direction, and it leaves in both.
    """
    graph, rng = data.graph, np.random.default_rng([seed, 1])  # apart from the model's draws
    numbers = pair_numbers(graph.sources, graph.targets)
    links = np.unique(numbers[graph.sources != graph.targets])
    n_val, n_test = (max(round(share * len(links)), 1) for share in (VAL, TEST))
    if len(links) < 3 or graph.n_nodes * (graph.n_nodes - 1) // 2 - len(links) < n_val + n_test:
        raise InputError(
            "link prediction needs at least 3 links, and pairs without one to tell them from; "
            f"this graph has {len(links):,} links among {graph.n_nodes:,} nodes"
        )
    val, test, train = np.split(rng.permutation(links), [n_val, n_val + n_test])
    unlinked = rng.permutation(draw_unlinked(links, graph.n_nodes, n_val + n_test, rng))
    return LinkSplit(
        without_links(data, np.concatenate([val, test])), np.sort(train),
        true_and_false(val, unlinked[:n_val]), true_and_false(test, unlinked[n_val:]),
    )  # fmt: skip


def true_and_false(linked: Array, unlinked: Array) -> Pairs:
    """From the numbers of both kinds of pairs."""
    numbers = np.concatenate([linked, unlinked])
    return Pairs(pairs_of(numbers), np.arange(len(numbers)) < len(linked))


def draw_unlinked(
    links: Array, n_nodes: int, count: int, rng: Generator, repeats: bool = False
) -> Array:
    """The numbers of `count` pairs that are not among the sorted `links`, all equally likely.

    The r-th free number is r plus the links below it, so no draw has to be thrown away.
    """
    free = n_nodes * (n_nodes - 1) // 2 - len(links)
    ranks = np.sort(rng.choice(free, count, replace=repeats))
    return ranks + np.searchsorted(links - np.arange(len(links)), ranks, "right")


def pair_numbers(a: Array, b: Array) -> Array:
    """Count the pairs of different nodes in the order (1, 0), (2, 0), (2, 1), (3, 0), ..."""
    high = np.maximum(a, b).astype(np.int64)
    return high * (high - 1) // 2 + np.minimum(a, b)


def pairs_of(numbers: Array) -> Array:
    """(P, 2) the pairs with these numbers."""
    high = ((1 + np.sqrt(1 + 8 * numbers.astype(float))) / 2).astype(np.int64)
    high -= high * (high - 1) // 2 > numbers  # if the root was rounded up
    return np.stack([high, numbers - high * (high - 1) // 2], axis=1)


def without_links(data: Dataset, numbers: Array) -> Dataset:
    """Whatever was worked out from the edges is worked out anew, or it would give these away."""
    old = data.graph
    graph = old.keep_edges(~np.isin(pair_numbers(old.sources, old.targets), numbers))
    if isinstance(data, OwnData) and data.scaling.kind == "none":
        return replace(data, graph=graph, features=graph.matrix(np.ones(graph.n_edges)))
    return replace(data, graph=graph)

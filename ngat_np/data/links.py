"""Edges as things to predict: hold some out, and draw pairs of nodes that have none."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.data.link_leaks import remade
from ngat_np.data.own import is_featureless
from ngat_np.data.sides import ITEM, sides_of
from ngat_np.errors import InputError
from ngat_np.graph import Graph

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
    if len(links) < 3:
        raise _too_few(graph)
    val, test, train = np.split(rng.permutation(links), [n_val, n_val + n_test])
    seen = without_links(data, np.concatenate([val, test]))
    if not is_featureless(data):
        seen = replace(seen, features=remade(data.features, graph, seen.graph, sides_of(data)))
    # A held-out link never has an end without links, so no pair that it is set against may have.
    busy = np.unique(pairs_of(links))
    if (sides := sides_of(data)) is None:
        parts = _among_all(graph, links, busy, val, test, rng)
    else:
        parts = [
            _across(graph, links, busy[sides[busy] == ITEM], sides, part, rng)
            for part in (val, test)
        ]
    return LinkSplit(seen, np.sort(train), *parts)


def with_edges_scaled(data: Any, seed: int) -> Any:
    """With a scaling of the edge features that has seen none of this seed's held-out links."""
    columns = getattr(data, "edge_columns", None)
    if columns is None or columns.values is None:
        return data
    a, b = columns.ends
    columns = columns.fitted((a == b) | np.isin(pair_numbers(a, b), split_links(data, seed).train))
    return replace(data, graph=columns.put_on(data.graph), edge_columns=columns)


def _among_all(
    graph: Graph, links: Array, nodes: Array, val: Array, test: Array, rng: Generator
) -> list[Pairs]:
    """Beside each link any pair of these nodes that has none."""
    taken, count = pair_numbers(*nodes.searchsorted(pairs_of(links)).T), len(val) + len(test)
    if len(nodes) * (len(nodes) - 1) // 2 - len(links) < count:
        raise _too_few(graph)
    drawn = rng.permutation(draw_unlinked(taken, len(nodes), count, rng))
    unlinked = pair_numbers(*nodes[pairs_of(drawn)].T)
    return [true_and_false(val, unlinked[: len(val)]), true_and_false(test, unlinked[len(val) :])]


def _across(
    graph: Graph, links: Array, items: Array, sides: Array, part: Array, rng: Generator
) -> Pairs:
    """Beside each link (user, item) the same user, with one of these items that it lacks."""
    known = as_matrix(user_first(pairs_of(links), sides), graph.n_nodes)[:, items]
    true = user_first(pairs_of(part), sides)
    asked, drawn = draw_items(known, true, 1, rng)
    if not len(asked):
        raise _too_few(graph)
    false = np.column_stack([asked[:, 0], items[drawn]])
    return Pairs(np.vstack([true, false]), np.arange(len(true) + len(false)) < len(true))


def _too_few(graph: Graph) -> InputError:
    return InputError(
        "link prediction needs at least 3 links, and pairs without one to tell them from; "
        f"this graph has {graph.n_links:,} links among {graph.n_nodes:,} nodes"
    )


def true_and_false(linked: Array, unlinked: Array) -> Pairs:
    """From the numbers of both kinds of pairs."""
    numbers = np.concatenate([linked, unlinked])
    return Pairs(pairs_of(numbers), np.arange(len(numbers)) < len(linked))


def draw_unlinked(
    links: Array, n_nodes: int, count: int, rng: Generator, repeats: bool = False
) -> Array:
    """The numbers of `count` pairs that are not among the sorted `links`, all equally likely."""
    free = n_nodes * (n_nodes - 1) // 2 - len(links)
    return _free_numbers(links, np.sort(rng.choice(free, count, replace=repeats)))


def draw_items(known: Sparse, links: Array, count: int, rng: Generator) -> tuple[Array, Array]:
    """For each link (user, item), `count` columns of known (N, I) in which its user has no entry.

    A user who has every item gets none, so this returns the other links (P, 2), and (P, count).
    """
    (n, width), stored = known.shape, known.sorted_indices().tocoo()
    free_above = np.arange(n + 1, dtype=np.int64) * width - known.indptr  # in the rows above each
    links = links[np.diff(free_above)[links[:, 0]] > 0]
    users = links[:, :1]
    ranks = rng.integers(free_above[users], free_above[users + 1], (len(links), count))
    return links, _free_numbers(stored.row.astype(np.int64) * width + stored.col, ranks) % width


def _free_numbers(taken: Array, ranks: Array) -> Array:
    """The r-th free number is r plus the `taken` ones below it, so no draw is thrown away."""
    return ranks + np.searchsorted(taken - np.arange(len(taken)), ranks, "right")


def user_first(pairs: Array, sides: Array) -> Array:
    """(P, 2) each pair as (user, item)."""
    return np.where(sides[pairs[:, :1]] == ITEM, pairs[:, ::-1], pairs)


def as_matrix(pairs: Array, n_nodes: int) -> Sparse:
    """(N, N) True in row a and column b, for each pair (a, b)."""
    return csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), (n_nodes, n_nodes))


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
    if is_featureless(data):
        return replace(data, graph=graph, features=graph.matrix(np.ones(graph.n_edges)))
    return replace(data, graph=graph)

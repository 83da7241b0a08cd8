"""Four generated tasks, each of which one limit of message passing makes hard or impossible.

docs/limits-of-attention.md has the lessons. The first three label some nodes of many small graphs,
which lie side by side in one, and whole small graphs go to training, validation or the test.
"""

from collections.abc import Callable

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.graph_set import GraphSet, unlabelled
from ngat_np.data.own import with_names
from ngat_np.data.splits import stratified_split
from ngat_np.errors import InputError
from ngat_np.graph import Graph

RING_CLASSES = 5
SKIPS, CSL_NODES, CSL_COPIES = (2, 3, 4, 5, 6, 9, 11, 12, 13, 16), 41, 15
MOST = 2**25  # features or edges of one generated data set


def lookup(keys: int = 10, graphs: int = 200, seed: int = 0) -> Dataset:
    """Each of `keys` queries must name the value that is stored under its key (Brody et al. 2022).

    A small graph has the queries and then as many entries, and each query is joined to each entry.
    The features are a key, and for an entry a value, which is drawn anew in each small graph.
    """
    _require(graphs, 4 * keys**2, keys=(keys, 2))
    values, eye = _shuffled(graphs, keys, seed), np.eye(keys)
    features, labels = np.zeros((graphs, 2 * keys, 2 * keys)), np.full((graphs, 2 * keys), -1)
    features[:, :, :keys], features[:, keys:, keys:] = np.vstack([eye, eye]), eye[values]
    labels[:, :keys] = values
    queries, entries = np.indices((keys, keys)).reshape(2, -1)
    return _side_by_side("lookup", keys + entries, queries, features, labels)


def successors(keys: int = 10, graphs: int = 200, seed: int = 0) -> Dataset:
    """A lookup in which each node is query and entry at once, and asks for the next key's value.

    All nodes of a small graph are joined. Node k needs node k + 1, which has no use for node k.
    """
    _require(graphs, 2 * keys**2, keys=(keys, 3))
    values, eye = _shuffled(graphs, keys, seed), np.eye(keys)
    features = np.dstack([np.tile(eye, (graphs, 1, 1)), eye[values]])
    return _side_by_side("lookup", *np.triu_indices(keys, 1), features, np.roll(values, -1, axis=1))


def rings(distance: int = 5, graphs: int = 100) -> Dataset:
    """The first node of each ring must name the class that only the node opposite shows.

    The features are that class, and a last column that is 1 at every other node.
    """
    _require(graphs, 2 * distance * (RING_CLASSES + 1), distance=(distance, 1))
    ring, classes = np.arange(2 * distance), np.arange(graphs) % RING_CLASSES
    shown, labels = np.full((graphs, len(ring)), RING_CLASSES), np.full((graphs, len(ring)), -1)
    shown[:, distance] = labels[:, 0] = classes
    return _side_by_side("rings", ring, np.roll(ring, 1), np.eye(RING_CLASSES + 1)[shown], labels)


def trees(levels: int = 3, graphs: int = 1000, seed: int = 0) -> Dataset:
    """The root of a binary tree has a key, and must name the value of the leaf with that key.

    After Alon & Yahav 2021. Edges point to the root, so a node on the way cannot know which leaf
    is wanted, and has to pass on all that lie below it. The root is the first node, and the
    2 ** levels leaves are the last. The features are a key, a value, and 1 at the nodes between.
    """
    _require(graphs, 4 ** (min(levels, 30) + 1), levels=(levels, 1))
    leaves, n = 2**levels, 2 ** (levels + 1) - 1
    keys, values = np.split(_shuffled(2 * graphs, leaves, seed), 2)
    asked, eye = (np.arange(graphs), np.arange(graphs) % leaves), np.eye(leaves)
    features, labels = np.zeros((graphs, n, 2 * leaves + 1)), np.full((graphs, n), -1)
    features[:, -leaves:, :-1] = np.dstack([eye[keys], eye[values]])
    features[:, 0, :leaves], features[:, 1:-leaves, -1] = eye[keys[asked]], 1
    labels[:, 0], children = values[asked], np.arange(1, n)
    return _side_by_side("trees", children, (children - 1) // 2, features, labels, directed=True)


def csl(seed: int = 0) -> GraphSet:
    """Circular skip links (Murphy et al. 2019): name the skip of a circle of 41 nodes.

    Each node is joined to the next one and to the one that is `skip` further on. So all nodes of
    all graphs have four neighbours and the same feature. Each skip comes in 15 random numberings.
    """
    labels = np.arange(CSL_COPIES * len(SKIPS)) % len(SKIPS)
    starts = CSL_NODES * np.arange(len(labels) + 1)
    circles = starts[:-1, None] + _shuffled(len(labels), CSL_NODES, seed)
    skipped = [np.roll(circle, SKIPS[label]) for circle, label in zip(circles, labels)]
    ends = np.ravel([circles, circles]), np.ravel([np.roll(circles, 1, axis=1), skipped])
    nodes = unlabelled("csl", Graph.from_edges(*ends, circles.size), np.ones((circles.size, 1)))
    split, classes = stratified_split(labels, seed), [f"skip {skip}" for skip in SKIPS]
    return GraphSet("csl", with_names(nodes), starts, labels, split, classes=classes)


PUZZLES: dict[str, Callable[[], Dataset | GraphSet]] = {
    "lookup": lookup,
    "rings": rings,
    "trees": trees,
    "csl": csl,
}


def _shuffled(rows: int, count: int, seed: int) -> Array:
    """(rows, count): the numbers from 0, in another order in each row."""
    return np.random.default_rng(seed).permuted(np.tile(np.arange(count), (rows, 1)), axis=1)


def _side_by_side(
    name: str, sources: Array, targets: Array, features: Array, labels: Array,
    directed: bool = False,
) -> Dataset:  # fmt: skip
    """G copies of one small graph, with features (G, n, F) and labels (G, n), split 60/20/20."""
    (graphs, n), labels = labels.shape, labels.ravel()
    first = n * np.arange(graphs)[:, None]
    ends = np.ravel(first + sources), np.ravel(first + targets)
    graph = Graph.from_edges(*ends, graphs * n, directed=directed)
    known = np.flatnonzero(labels >= 0)
    cuts = np.searchsorted(known, n * np.array([3 * graphs // 5, 4 * graphs // 5]))
    split = Split(*np.split(known, cuts))
    return Dataset(name, graph, features.reshape(graphs * n, -1), labels, split)


def _require(graphs: int, size: int, **least: tuple[int, int]) -> None:
    """Refuse a count below its lowest value, and too many small graphs of this size."""
    for name, (value, lowest) in (least | {"graphs": (graphs, 5)}).items():
        if not isinstance(value, int | np.integer) or value < lowest:
            raise InputError(f"{name} must be a whole number, at least {lowest}, not {value!r}")
    if graphs * size > MOST:
        raise InputError(f"this would take over {MOST:,} numbers; ask for fewer or smaller graphs")

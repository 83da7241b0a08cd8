"""Sets of molecules, proteins and actors' networks, in the text form of Zhang et al. 2018.

The number of graphs comes first. Each graph has a line `nodes label`, and then for each node a
line `tag degree neighbour ...`, with neighbours counted from 0 and any further numbers as features.
"""

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse
from ngat_np.data import sources
from ngat_np.data.column_scaling import unscaled
from ngat_np.data.download import fetch
from ngat_np.data.graph_set import GraphSet, unlabelled
from ngat_np.data.own import OwnData, with_names
from ngat_np.data.splits import stratified_split
from ngat_np.errors import InputError
from ngat_np.graph import Graph

SETS = {"mutag": "MUTAG", "proteins": "PROTEINS", "nci1": "NCI1", "imdb-binary": "IMDBBINARY"}
DEGREES = 64  # columns for the degrees 0 to 62, and one for all higher ones


class GraphList(NamedTuple):
    edges: Array  # (E, 2) with the nodes counted through all graphs
    starts: Array  # (G + 1,)
    labels: list[str]  # (G,)
    tags: list[str]  # (N,)
    extras: Array  # (N, any)


def load_graph_list(name: str, data_dir: str | PathLike[str] | None) -> GraphSet:
    """A node's features are its tag, or its degree if all tags are alike. The split is 80/10/10."""
    stem = SETS[name]
    (path,) = fetch([f"{stem}.txt"], f"{sources.GRAPH_LIST_URL}{stem}/", data_dir)
    edges, starts, names, tags, _ = parse(path.read_text("ascii").splitlines(), path.name)
    graph = Graph.from_edges(edges[:, 0], edges[:, 1], len(tags))
    kinds, tag = np.unique(np.array(tags, int), return_inverse=True)
    nodes = with_names(unlabelled(name, graph, _one_hot(tag, len(kinds))))
    encoding = {"column": "tag", "kind": "categories", "terms": list(map(str, kinds))}
    tagged = replace(nodes, reading={"encodings": [encoding]})  # for a saved run's new graphs
    nodes = tagged if len(kinds) > 1 else with_degrees(nodes)
    classes, labels = np.unique(names, return_inverse=True)
    split = stratified_split(labels, 0, 0.1, 0.1)
    return GraphSet(name, nodes, starts, labels, split, classes=classes.tolist())


def with_degrees(nodes: OwnData) -> OwnData:
    """With `degree_features`, and a mark by which a saved run gives them to new graphs too."""
    features, reading = degree_features(nodes.graph), nodes.reading | {"degrees": True}
    return replace(nodes, features=features, scaling=unscaled(DEGREES), reading=reading)


def degree_features(graph: Graph) -> Sparse:
    """(N, DEGREES) each node's number of neighbours, for graphs whose nodes have nothing else."""
    return _one_hot(np.minimum(graph.degrees - 1, DEGREES - 1), DEGREES)


def parse(lines: Iterable[str], title: str) -> GraphList:
    """The contents of such a file. Empty lines are skipped, and a fault is named by its line."""
    rows = ((at, line.split()) for at, line in enumerate(lines, start=1) if line.strip())
    sources, targets, starts, labels, tags, extras = [], [], [0], [], [], []
    at, wanted = 1, "the number of graphs"
    try:
        at, (count,) = next(rows)
        for _ in range(int(count)):
            wanted = "a graph's number of nodes (at least 1) and its label"
            at, (size, label) = next(rows)
            _require((n := int(size)) > 0)
            wanted = f"a tag, a degree, that many neighbours from 0 to {n - 1}, and the features"
            for node in range(starts[-1], starts[-1] + n):
                at, (tag, degree, *rest) = next(rows)
                neighbours = [int(other) for other in rest[: int(degree)]]
                extras.append([float(number) for number in rest[len(neighbours) :]])
                _require(len(neighbours) == int(degree) and len(extras[-1]) == len(extras[0]))
                _require(all(0 <= other < n for other in neighbours))
                sources += [node] * len(neighbours)
                targets += [starts[-1] + other for other in neighbours]
                tags.append(tag)
            starts.append(starts[-1] + n)
            labels.append(label)
    except ValueError:
        raise InputError(f"{title}, line {at}: expected {wanted}") from None
    except StopIteration:
        raise InputError(f"{title} ends after line {at}, where {wanted} should follow") from None
    if extra := next(rows, None):
        raise InputError(f"{title}, line {extra[0]}: more than the {count} graphs that it names")
    edges = np.array([sources, targets], int).T
    return GraphList(edges, np.array(starts), labels, tags, np.array(extras, float))


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _one_hot(columns: Array, width: int) -> Sparse:
    n = len(columns)
    return csr_array((np.ones(n, np.float32), columns, np.arange(n + 1)), shape=(n, width))

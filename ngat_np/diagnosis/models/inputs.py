"""The small data sets on which a model is checked."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from ngat_np.arrays import Array
from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.graph_set import GraphSet
from ngat_np.data.own import with_names
from ngat_np.data.sides import ITEM, USER, sides_of
from ngat_np.gradcheck.cases import small_dataset, small_graph_set, small_labels, with_edge_features
from ngat_np.graph import Graph
from ngat_np.tasks import Task

PART_NODES, PART_GRAPHS = 24, 4  # of a user's data
DIRECTED, WEIGHTED = "a directed graph", "a weighted graph"
FEATURED, FEATURELESS = "a graph with edge features", "a graph without edge features"
EDGE_WIDTH = 6  # unlike any other size, so that a mix-up shows


def generated(task: type[Task], two_sided: bool = False) -> dict[str, Any]:
    """The task's small data set, and the same with directions and with weights, by description."""
    data = small_dataset() if isinstance(small_dataset(), task.takes) else small_graph_set()
    if two_sided:  # three users, none of whom has all of the items
        graph = Graph.from_edges([0, 0, 0, 1, 1, 2, 2, 2], [3, 4, 5, 3, 6, 4, 5, 6], 8)
        data = replace(with_names(small_dataset(graph)), sides=np.repeat([USER, ITEM], [3, 5]))
    graph = task.nodes_of(data).graph
    once = graph.sources < graph.targets
    a, b, n = graph.sources[once], graph.targets[once], graph.n_nodes
    # Every third edge is turned round, and the first runs both ways.
    arrows = np.where(np.arange(len(a)) % 3 == 2, [b, a], [a, b])
    arrows = np.column_stack([arrows, [b[0], a[0]]])
    weights = np.random.default_rng(0).uniform(0.3, 3, len(a))
    return {
        "an undirected graph": data,
        DIRECTED: _with_graph(data, Graph.from_edges(arrows[0], arrows[1], n, directed=True)),
        WEIGHTED: _with_graph(data, Graph.from_edges(a, b, n, weights=weights)),
    }


def featured(data: Any) -> Any:
    """The same data with random features on its edges."""
    graph = data.nodes.graph if isinstance(data, GraphSet) else data.graph
    return _with_graph(data, with_edge_features(graph, EDGE_WIDTH))


def _with_graph(data: Any, graph: Graph) -> Any:
    if isinstance(data, GraphSet):
        return replace(data, nodes=replace(data.nodes, graph=graph))
    return replace(data, graph=graph)


def small_part(data: Any) -> Any:
    """A few nodes or graphs of a user's data, with all of its columns and the same kind of label.

    The labels are made up, since a gradient is right or wrong whatever they are.
    """
    if isinstance(data, GraphSet):
        sizes = np.diff(data.starts)
        chosen = np.argsort(np.abs(sizes - PART_NODES // PART_GRAPHS), kind="stable")[:PART_GRAPHS]
        return GraphSet(data.name, *data.batch(chosen), **_labels_and_split(len(chosen), data))
    adjacency = data.graph.matrix(data.graph.edge_weights(float))
    # From a node with a few neighbours, so that the part is neither a star nor a lone node.
    start = np.argmin(np.abs(data.graph.degrees - 6))
    near = breadth_first_order(adjacency, start, directed=False, return_predecessors=False)
    nodes = np.sort(near[:PART_NODES])
    nodes = nodes if len(nodes) > 3 else np.arange(min(data.graph.n_nodes, PART_NODES))
    if (sides := sides_of(data)) is not None:
        return _two_sided_part(data, sides, near[: PART_NODES // 2])
    return _part(data, nodes)


def _part(data: Dataset, nodes: Array) -> Dataset:
    graph, features = data.graph.keep_nodes(nodes), data.features[nodes]
    return Dataset(data.name, graph, features, **_labels_and_split(len(nodes), data))


def _two_sided_part(data: Dataset, sides: Array, near: Array) -> Dataset:
    """These nodes and the ends of a few links, with some rivals left for every user."""
    ends = np.array([data.graph.sources, data.graph.targets])
    drawn = np.random.default_rng(0).permutation(np.flatnonzero(ends[0] != ends[1]))
    nodes = np.union1d(near, ends[:, drawn[: PART_NODES // 4]])
    part, sides = with_names(_part(data, nodes)), sides[nodes]
    a, b = part.graph.sources, part.graph.targets
    users, items = np.where(sides[a] == USER, [a, b], [b, a])
    # The last item is left to one of its users, who keeps no other.
    item = items[a != b].max()
    user = users[(a != b) & (items == item)][0]
    kept = (a == b) | ((users == user) == (items == item))
    return replace(part, graph=part.graph.keep_edges(kept), sides=sides)


def _labels_and_split(count: int, like: Any) -> dict[str, Any]:
    """All but one are trained on."""
    return {
        "labels": small_labels(like.label_kind, count, like.n_classes),
        "label_kind": like.label_kind,
        "split": Split(np.arange(1, count), np.arange(1), np.arange(0)),
    }

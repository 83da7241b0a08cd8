"""The small data sets on which a model is checked."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from ngat_np.data.dataset import Dataset, Split
from ngat_np.data.graph_set import GraphSet
from ngat_np.gradcheck.cases import small_dataset, small_graph_set, small_labels, with_edge_features
from ngat_np.graph import Graph
from ngat_np.tasks import Task

PART_NODES, PART_GRAPHS = 24, 4  # of a user's data
DIRECTED, WEIGHTED = "a directed graph", "a weighted graph"
FEATURED, FEATURELESS = "a graph with edge features", "a graph without edge features"
EDGE_WIDTH = 6  # unlike any other size, so that a mix-up shows


def generated(task: type[Task]) -> dict[str, Any]:
    """The task's small data set, and the same with directions and with weights, by description."""
    data = small_dataset() if isinstance(small_dataset(), task.takes) else small_graph_set()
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
    graph, features = data.graph.keep_nodes(nodes), data.features[nodes]
    return Dataset(data.name, graph, features, **_labels_and_split(len(nodes), data))


def _labels_and_split(count: int, like: Any) -> dict[str, Any]:
    """All but one are trained on."""
    return {
        "labels": small_labels(like.label_kind, count, like.n_classes),
        "label_kind": like.label_kind,
        "split": Split(np.arange(1, count), np.arange(1), np.arange(0)),
    }

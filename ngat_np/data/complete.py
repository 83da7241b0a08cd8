"""The complete graph on the same nodes, on which attention reaches every node in one layer."""

import numpy as np

from ngat_np.block import ranges
from ngat_np.graph import Graph, once_per_graph


def count_pairs(graph: Graph) -> int:
    """The edges that `complete` would make."""
    return int(np.square(np.bincount(graph.parts)).sum())


@once_per_graph
def complete(graph: Graph) -> Graph:
    """Join all pairs of nodes in each of `graph.parts`.

    The real edges stay recognisable. They keep their features, where the new ones have zeros, and
    half of the weight into each node, whose other half is shared by all of its part alike.
    """
    parts, sizes = graph.parts, np.bincount(graph.parts)
    order, firsts = np.argsort(parts, kind="stable"), np.cumsum(sizes) - sizes
    degrees, place = sizes[parts], np.argsort(order) - firsts[parts]  # of a node within its part
    indptr = np.concatenate([[0], np.cumsum(degrees)])
    real = indptr[graph.targets] + place[graph.sources]  # the real edges' new numbers

    weights, features = np.repeat(graph.totals / degrees, degrees), None
    weights[real] += graph.edge_weights(float)
    if graph.edge_features is not None:
        features = np.zeros((indptr[-1], graph.n_edge_features), np.float32)
        features[real] = graph.edge_features
    return Graph(indptr, order[ranges(firsts[parts], degrees)], True, weights, features)

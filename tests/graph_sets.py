import itertools

import numpy as np

import ngat_np as ng
from ngat_np.data.graph_set import GraphSet, unlabelled


def rings_and_cliques(count=20):
    """Graphs of five like nodes, in turn a ring and a clique. Only the degrees differ."""
    shapes = [(k, (k + 1) % 5) for k in range(5)], list(itertools.combinations(range(5), 2))
    edges = np.concatenate([5 * g + np.array(shapes[g % 2]) for g in range(count)])
    nodes = unlabelled("shapes", ng.Graph.from_edges(*edges.T, 5 * count), np.ones((5 * count, 1)))
    split = np.split(np.arange(count), [count - 8, count - 4])
    return GraphSet("shapes", nodes, 5 * np.arange(count + 1), np.arange(count) % 2, split)

"""Features made of the degrees. A mean of the neighbours cannot tell how many there are."""

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Sparse
from ngat_np.graph import Graph

MARKS = 16  # the degrees 1, 2, 4, ..., 32768, with the self-loop counted
DEGREE_COLUMNS = 2 * MARKS


def degree_features(graph: Graph) -> Sparse:
    """(N, 32): a column for each power of two, and a degree shares 1 between the two around it.

    The first half is for the edges into a node. The second is for those out of it, and is empty
    unless the graph is directed.
    """
    degrees = [graph.degrees, np.bincount(graph.sources)][: 1 + graph.directed]
    nodes, columns = np.arange(graph.n_nodes), np.zeros((graph.n_nodes, DEGREE_COLUMNS), np.float32)
    for half, degree in enumerate(degrees):
        place = np.minimum(np.log2(degree), MARKS - 1)
        below = np.minimum(place.astype(int), MARKS - 2)
        columns[nodes, half * MARKS + below] = below + 1 - place
        columns[nodes, half * MARKS + below + 1] = place - below
    return csr_array(columns)

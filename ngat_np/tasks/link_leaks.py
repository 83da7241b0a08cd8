"""Refuse features that were worked out from the edges, and that cannot be made again without some.

They are recognised by their names or by their values. data/link_leaks.py remakes the others.
"""

import re

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.data.link_leaks import degree_kinds, remade
from ngat_np.data.notes import some
from ngat_np.data.own import OwnData, is_featureless
from ngat_np.data.scaling import scale_rows
from ngat_np.data.sides import USER
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.metrics import auc
from ngat_np.tasks.pairs import Entries, linked, row_dots

_STATISTIC = re.compile(  # as Gephi, Cytoscape and networkx call them
    "page.?rank|centrality|betweenness|closeness|clustering|triangles|modularity|louvain|leiden|"
    "eccentricity|core.?(ness|number)",
    re.I,
)
SAMPLE, ENOUGH = 1000, 30  # the most nodes that are looked at, and the fewest that show anything
SAME_ORDER = 0.995  # a rank correlation
# How often a node is nearer to a neighbour than to any node, and than to one a little further on.
# The words of Cora and Citeseer reach 0.86 and 0.61; embeddings of Cora, 0.97 and 0.76 or more.
ABOVE_ANY, ABOVE_NEAR = 0.93, 0.72
NARROWEST = 8  # so that a place on a map is not taken for an embedding


def refuse_leaks(data: Dataset) -> None:
    """A saved run has no raw columns, and is past asking."""
    if not isinstance(data, OwnData) or data.raw is None or is_featureless(data) or data.keep_leaks:
        return
    names = [*data.columns, *(encoding["column"] for encoding in data.encodings)]
    found = [name for name in names if _STATISTIC.search(name)]
    found += _statistics(data, data.raw.values[:, : data.raw.values.shape[1] - data.raw.encoded])
    if _is_embedding(data):
        what = "the features single out each node's neighbours, as an embedding of this graph does"
    elif found:
        what = f"{some(list(dict.fromkeys(found)))} seems to be worked out from the edges"
    else:
        return
    raise InputError(
        f"{what}, and would give the held-out links away.\nLeave out what was made from the graph "
        "(--ignore, ignore=), or pass --keep-leaks (keep_leaks=True to the reader) if it was "
        "known before these links were."
    )


def _statistics(data: OwnData, values: Sparse) -> list[str]:
    """The columns of values (N, F) that put the nodes in the same order as a statistic does."""
    graph, links = data.graph, _without_loops(linked(data.graph))
    nodes = np.random.default_rng(0).permutation(np.flatnonzero(np.diff(links.indptr)))[:SAMPLE]
    kinds, found, columns = degree_kinds(graph, data.sides), [], values.tocsc()
    counted, sums = _counts(graph, links, nodes), _neighbour_sums(graph, nodes)
    for at in np.flatnonzero(np.diff(columns.indptr)):
        x = columns[:, [at]].toarray().ravel()
        known, x = ~np.isnan(x[nodes]), np.nan_to_num(x)
        name = data.columns[at] if at < len(data.columns) else f"feature {at - len(data.columns)}"
        own, says_degree = x[nodes][known], "degree" in name.lower()
        if len(np.unique(own)) < (2 if says_degree else 10) or any(_follows(x, k) for k in kinds):
            continue  # a function of the degree is `remade`
        if says_degree:  # an academic one has nothing to do with the links
            leaks = any(_agreement(own, k[nodes][known]) > 0.3 for k in degree_kinds(graph, None))
        else:
            # What changes slowly over the graph, as a place does, agrees with any sum around it.
            mean = (links[nodes] @ x / np.diff(links.indptr)[nodes])[known]
            others = counted + ([s @ x for s in sums] if _agreement(own, mean) < 0.98 else [])
            closest = max(_agreement(own, other[known]) for other in others)
            leaks = len(own) >= ENOUGH and closest > SAME_ORDER
        found += [name] * leaks
    return found


def _counts(graph: Graph, links: Sparse, nodes: Array) -> list[Array]:
    """For R nodes, each (R,): the degree, weighted or not, the triangles and the clustering."""
    rows, degrees = links[nodes].tocoo(), np.diff(links.indptr)[nodes]
    shared = row_dots(links, np.column_stack([nodes[rows.row], rows.col]))
    triangles = np.bincount(rows.row, shared, len(nodes))
    strength = _without_loops(graph.matrix(graph.edge_weights(float))).sum(axis=1)[nodes]
    return [degrees, strength, triangles, triangles / np.maximum(degrees * (degrees - 1.0), 1)]


def _neighbour_sums(graph: Graph, nodes: Array) -> list[Sparse]:
    """Matrices M (R, N). Eigenvector and Katz centrality and PageRank solve x = a M x + b."""
    sums = []
    for weights in (np.ones(graph.n_edges), graph.edge_weights(float)):
        edges = _without_loops(graph.matrix(weights))
        given = edges.sum(axis=0)
        sums += [edges[nodes], csr_array(edges[nodes].multiply(1 / np.where(given, given, 1)))]
    return sums


def _is_embedding(data: OwnData) -> bool:
    """Honest features tell a node's part of the graph. These also tell its links within it."""
    graph, rng = data.graph, np.random.default_rng(0)
    links = _without_loops(linked(graph))
    degrees = np.diff(links.indptr)
    starts = np.flatnonzero((degrees > 0) & (data.sides is None or data.sides == USER))
    # Not words or categories, which tell co-authors apart just as well.
    dense = np.flatnonzero(np.bincount(data.features.indices) > len(starts) / 2)
    if len(dense) < NARROWEST or len(starts) < ENOUGH:
        return False
    walk = [rng.choice(starts, 3 * SAMPLE)]
    for _ in range(2 if data.sides is None else 3):  # to end on the neighbour's side
        walk.append(links.indices[links.indptr[walk[-1]] + rng.integers(degrees[walk[-1]])])
    strangers = Entries(linked(graph))(walk[0], walk[-1]) == 0
    a, neighbour, near = (step[strangers] for step in (walk[0], walk[1], walk[-1]))
    if len(np.unique(a)) < ENOUGH:
        return False
    no_links = graph.keep_edges(graph.sources == graph.targets)
    rest = scale_rows(remade(data.features, graph, no_links, data.sides)[:, dense], "length")
    true, close, far = (
        row_dots(rest, np.column_stack([a, b])) for b in (neighbour, near, rng.permutation(near))
    )
    above_any = auc(np.concatenate([true, far]), np.arange(2 * len(a)) < len(a))
    return bool(above_any > ABOVE_ANY and np.mean(1 + np.sign(true - close)) / 2 > ABOVE_NEAR)


def _follows(x: Array, kind: Array) -> bool:
    """Whether nodes of one kind have one value."""
    value = np.zeros(kind.max() + 1, x.dtype)
    value[kind] = x
    return bool((value[kind] == x).all())


def _agreement(x: Array, y: Array) -> float:
    """Spearman's rank correlation, and 0 if either is constant."""
    ranks = [np.sort(v).searchsorted(v) + np.sort(v).searchsorted(v, "right") for v in (x, y)]
    return float(np.corrcoef(np.array(ranks))[0, 1]) if all(np.ptp(r) for r in ranks) else 0.0


def _without_loops(matrix: Sparse) -> Sparse:
    edges = csr_array(matrix, dtype=float, copy=True)
    edges.setdiag(0)
    edges.eliminate_zeros()
    return edges

"""A feature that was worked out from the whole graph knows the links that are held out of it."""

import re

import numpy as np
from scipy.sparse import csr_array, eye_array

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Dataset
from ngat_np.data.own import OwnData
from ngat_np.errors import InputError
from ngat_np.graph import Graph

_STATISTIC = re.compile(  # as Gephi, Cytoscape and networkx call them
    "page.?rank|centrality|betweenness|closeness|clustering|triangles|modularity|louvain|leiden|"
    "eccentricity|core.?(ness|number)",
    re.I,
)


def remade(features: Sparse, whole: Graph, seen: Graph) -> Sparse:
    """Features (N, F) that are the `whole` graph's edges or degrees become those of the `seen`."""
    n = whole.n_nodes
    if features.shape[1] in (n, n + 1):  # scaling may have added a column of ones
        edges, now = (_pattern(graph) for graph in (whole, seen))
        square = features[:, :n]
        others = (square != 0) > eye_array(n, dtype=bool)
        if others.nnz and (others > edges).nnz == 0:
            square = csr_array(square.multiply(now) != 0, dtype=np.float32)  # values may tell too
            square.resize(features.shape)
            return square + features.multiply(np.arange(features.shape[1]) == n)
    for before, after in zip(_degrees(whole), _degrees(seen)):
        known, examples, kind = np.unique(before, return_index=True, return_inverse=True)
        follows = np.ones(features.shape[1], bool)  # equal degrees have equal values
        follows[(features - features[examples[kind]]).indices] = False
        table = csr_array(features[examples].multiply(follows))
        common = np.bincount(kind) >= 3  # where that is no accident
        signatures = table[common] @ np.random.default_rng(0).random(table.shape[1])
        if len(np.unique(signatures)) >= 3:
            nearest = np.minimum(known.searchsorted(after), len(known) - 1)
            features = csr_array(features.multiply(~follows)) + table[nearest]
    return features


def refuse_statistics(data: Dataset) -> None:
    """Others cannot be made again. A saved run has no raw columns, and is past asking."""
    if not isinstance(data, OwnData) or data.raw is None:
        return
    names = [*data.columns, *(encoding["column"] for encoding in data.encodings)]
    found = [name for name in names if _STATISTIC.search(name)]
    for at, name in enumerate(data.columns):
        if "degree" in name.lower() and _counts_otherwise(data.raw.values[:, [at]], data.graph):
            found.append(name)
    if found:
        raise InputError(
            f"{', '.join(found)} seems to be worked out from the edges, and would give the "
            f"held-out links away.\nLeave it out with ignore= (--ignore), or rename it if it was "
            "known before these links were."
        )


def _counts_otherwise(column: Sparse, graph: Graph) -> bool:
    """Whether it goes with the degrees, unlike an academic one, yet is none that is `remade`."""
    x = np.nan_to_num(column.toarray().ravel())
    with np.errstate(all="ignore"):
        closest = max(np.corrcoef(x, degrees)[0, 1] for degrees in _degrees(graph))
    return bool(0.3 < closest < 1 - 1e-9)


def _pattern(graph: Graph) -> Sparse:
    edges = graph.matrix(np.ones(graph.n_edges, bool))
    return edges + edges.T


def _degrees(graph: Graph) -> list[Array]:
    coming, going = graph.degrees, np.bincount(graph.sources)
    return [coming, going, coming + going] if graph.directed else [coming]

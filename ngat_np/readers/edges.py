"""From the rows of an edge table to a Graph, with an account of every row."""

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array
from ngat_np.data.edge_features import EdgeColumns
from ngat_np.data.notes import Notes, count
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.readers.choices import Choices
from ngat_np.readers.edge_columns import read_edge_columns
from ngat_np.readers.edge_features import feature_columns, read_edge_features
from ngat_np.readers.ends import Ends
from ngat_np.readers.wording import option


def build_graph(
    ends: Ends, nodes: Array, n: int, choices: Choices, notes: Notes
) -> tuple[Graph, EdgeColumns | None]:
    """The graph on n nodes. `nodes` has the number of each of ends.ids, or -1 to drop its rows."""
    table, directed = ends.table, bool(choices.directed)
    first, second = ends.names
    header = "" if table.names else " (no header)"
    notes.add("Edges", f"{table.title}{header}: {count(len(table), 'row')}, {first} to {second}")
    table, features = feature_columns(table, ends.columns, choices)
    linked, weights = read_edge_columns(table, ends.columns, features, choices, notes)
    pairs = nodes[ends.codes]
    listed = (pairs[:, 0] >= 0) & (pairs[:, 1] >= 0)
    kept = listed & linked if weights is None else listed & linked & (weights > 0)
    sources, targets = pairs[kept].T
    weights = None if weights is None else weights[kept]
    once, merged = np.ones(len(sources), bool), "merged" if weights is None else "added up"
    if weights is not None and table.both_ways and not directed:
        matrix = csr_array((weights, (sources, targets)), shape=(n, n))
        if not (matrix != matrix.T).nnz:
            once, merged = sources <= targets, "merged"
        weights = weights[once]
    graph = Graph.from_edges(sources[once], targets[once], n, directed=directed, weights=weights)

    between = sources != targets
    distinct = np.count_nonzero(np.diff(np.sort((sources * n + targets)[between]), prepend=-1))
    changes = {
        "dropped for an unlisted node": (~listed).sum(),
        "dropped for being no link": (listed & ~linked).sum(),
        "dropped for a weight of 0": (listed & linked & ~kept).sum(),
        f"repeated and {merged}": between.sum() - distinct,
        f"{merged} with the reverse edge": distinct - graph.n_links,
        "from a node to itself (every node gets one self-loop)": (~between).sum(),
    }
    for change, rows in changes.items():
        if rows:
            notes.add("Edges", f"{count(int(rows), 'row')} {change}")
    way = f"directed, with messages from {first} to {second}" if directed else "made undirected"
    alone = int((graph.degrees == 1).sum())
    none = "none coming in" if directed else "none"
    lonely = f"; {count(alone, 'node')} with {none}" if alone else ""
    notes.add("Edges", f"{way}: {count(graph.n_links, 'edge')}{lonely}")
    if not graph.n_links:
        notes.add("Check", f"no two nodes are joined in {table.title}, so the graph cannot help")
    if n > 20 and graph.n_edges > 0.9 * n * n and weights is None and not features:
        if len(table.header) > 2 and choices.linked is None:
            raise InputError(
                f"{table.title}: nearly all nodes are joined, so the edges alone tell nothing."
                f"\nName the weights with {option('weights')}, keep only the rows that are links, "
                f"or pass {option('linked', 'none')} if all are."
            )
        notes.add("Check", f"nearly all nodes are joined in {table.title}")
    if not features:
        return graph, None
    columns = read_edge_features(table, features, kept, pairs[kept].T, choices, notes)
    return columns.put_on(graph), columns

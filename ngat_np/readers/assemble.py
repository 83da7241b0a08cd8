"""From an edge table and a node table to a data set. All readers but that of SMILES end here."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from ngat_np.arrays import Array
from ngat_np.data.column_scaling import Scaling, fit_scaling
from ngat_np.data.dataset import Split
from ngat_np.data.labels import label_kind_of, strata, unknown
from ngat_np.data.notes import Notes, count, some
from ngat_np.data.own import NAME, Encoding, OwnData, RawFeatures
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices
from ngat_np.readers.columns import ENCODED, encoded_columns, read_columns
from ngat_np.readers.edges import build_graph
from ngat_np.readers.encodings import encode, fit_encoding
from ngat_np.readers.ends import find_ends, named_ends
from ngat_np.readers.id_checks import check_ids, check_totals
from ngat_np.readers.ids import find_id_column, nodes_of, read_ids
from ngat_np.readers.labels import find_labels, read_labels
from ngat_np.readers.leaks import check_leaks
from ngat_np.readers.matrices import read_matrix
from ngat_np.readers.notes import put_in_order
from ngat_np.readers.sides import part_sides, read_sides, read_titles
from ngat_np.readers.splitting import find_split_columns, read_split
from ngat_np.readers.table import Table, loosely
from ngat_np.readers.wording import option

WIDE = 50  # numeric columns, above which their text is not worth keeping
# If these were given, they hold for a saved run's new tables too.
KEPT = ("linked", "exact_ids", "exact_labels", "merge_case")
_TREATMENT = {
    "none": "none, so a node is known by its neighbours alone",
    "counts": "treated as word counts: the recipe scales each node's row",
    "measurements": "treated as measurements: centred and scaled column by column",
    "mixed": "{counts:,} treated as word counts, and {measured:,} as measurements",
}


def assemble(
    edges: Table, nodes: Table | None, matrix: Any, choices: Choices, notes: Notes
) -> OwnData:
    """Without `choices.label` there are no classes and no split. Without `nodes`, no columns."""
    if nodes is not None and not len(nodes):
        raise InputError(f"{nodes.title} lists no nodes")
    ends = find_ends(edges, nodes, choices, notes)
    ends, nodes, choices = part_sides(ends, nodes, matrix is not None, choices, notes)
    nodes = nodes_of(ends.ids, edges.title, choices) if nodes is None else nodes
    if not len(nodes):
        raise InputError(f"{edges.title} lists no edges")
    label = find_labels(nodes, choices)
    id_column = find_id_column(nodes, ends, label, choices)
    if id_column in label:
        both = f"{option('id')} and {option('label')}"
        raise InputError(f"{nodes.title}: {both} name the same column")
    ids, numbers = read_ids(nodes, id_column, ends, choices, notes)
    if not choices.exact_ids:
        check_ids(ids, nodes, ends, numbers)
    graph, edge_columns = build_graph(ends, numbers, len(ids), choices, notes)

    roles = _roles(nodes, id_column, label, choices)
    labels, classes = np.full(len(nodes), -1), list[str]()
    split = Split(*np.empty((3, 0), int))
    if label:
        labels, classes = read_labels(nodes, label, choices, notes)
        split_columns = [column for column, role in roles.items() if role == "the split"]
        split = read_split(nodes, split_columns, labels, classes, choices, notes)

    columns = read_columns(nodes, roles, strata(labels), choices, matrix is not None, notes)
    raw = _raw_features(columns, matrix, ids, len(nodes), choices, notes)
    encodings = [
        fit_encoding(nodes, c, kind, notes) for c, kind in roles.items() if kind in ENCODED
    ]
    raw = _with_encoded(raw, nodes, encodings, columns)
    scaling = fit_scaling(raw.values)
    if not (choices.exact_ids or nodes.inferred or nodes.unit == "at"):  # rows of a real table
        check_totals(nodes, ids.to_numpy(), graph, columns)
    if label:
        _note_scaling(scaling, notes)
    features = scaling.apply(raw.values)
    if scaling.kind == "none":
        features = graph.matrix(np.ones(graph.n_edges))
    source, target = choices.source, choices.target
    if choices.directed and ends.table.names and not named_ends(ends.table.names, choices):
        source, target = source or ends.names[0], target or ends.names[1]  # in any order, later
    reading = {
        "id": nodes.name(id_column),
        "decimal": choices.decimal,
        "layout": choices.layout,
        "source": source,
        "target": target,
        "directed": bool(choices.directed),
        "weights": _weights_again(choices.weights),
        "encodings": encodings,
    }
    reading |= {name: value for name in KEPT if (value := getattr(choices, name))}
    padded = np.concatenate([labels, unknown(labels, len(ids) - len(nodes))])
    data = OwnData(
        NAME, graph, features, padded, split, ids.to_numpy(), classes, list(columns), scaling, raw,
        reading, notes, edge_columns=edge_columns, label_kind=label_kind_of(labels),
        keep_leaks=bool(choices.keep_leaks),
    )  # fmt: skip
    if choices.bipartite:
        sides, titles = read_sides(ends, numbers, ids), read_titles(nodes, len(ids))
        data = replace(data, sides=sides, titles=titles)
    if label:
        check_leaks(data, labels, choices, notes)
    put_in_order(notes)
    return data


def _roles(nodes: Table, id_column: int, label: list[int], choices: Choices) -> dict[int, str]:
    """What each column is that is not left for the numeric features."""
    roles = dict.fromkeys(nodes.find_all(choices.ignore or [], option("ignore")), "ignored")
    roles[id_column] = "the id"
    roles |= dict.fromkeys(label, "the label")
    roles |= encoded_columns(nodes, roles, choices)
    named = choices.columns.split(",") if isinstance(choices.columns, str) else choices.columns
    wanted = {loosely(str(name)) for name in (() if named is None else named)}
    free = [
        c for c, name in enumerate(nodes.header) if c not in roles and loosely(name) not in wanted
    ]
    split_columns = find_split_columns(nodes, free, choices)
    rest = {column: role for column, role in roles.items() if column not in split_columns}
    return rest | dict.fromkeys(split_columns, "the split")


def _weights_again(weights: Any) -> str | bool | None:
    """How to ask a new table for weights. An array becomes True: the table's only such column."""
    if weights is None or weights is True:
        return weights
    return True if np.ndim(weights) else str(weights)


def _raw_features(
    columns: dict[str, Array], matrix: Any, ids: pd.Index, listed: int, choices: Choices,
    notes: Notes,
) -> RawFeatures:  # fmt: skip
    """Nodes that were added from the edges, after the `listed` ones, have only gaps."""
    dense = np.full((len(ids), len(columns)), np.nan)
    for at, values in enumerate(columns.values()):
        dense[:listed, at] = values
    if columns:
        notes.add("Features", f"{count(len(columns), 'column')}: {some(list(columns))}")
    raw = RawFeatures(csr_array(dense))
    if matrix is not None:
        more = read_matrix(matrix, ids, listed, choices, notes)
        raw = RawFeatures(csr_array(hstack([raw.values, more.values])), more.open_ended)
    if (gaps := np.isnan(raw.values.data)).any():
        gappy = np.unique(raw.values.indices[gaps])
        names = [name for at, name in enumerate(columns) if at in gappy]
        if gappy[-1] >= len(columns):
            names.append("the matrix")
        filled = "filled with the column's median (0 for word counts)"
        notes.add("Features", f"{count(int(gaps.sum()), 'gap')} in {some(names)}, {filled}")
    return raw


def _with_encoded(
    raw: RawFeatures, nodes: Table, encodings: list[Encoding], columns: dict[str, Array]
) -> RawFeatures:
    """The table is kept, since a saved run may know other columns as categories or text."""
    blocks = [encode(nodes, encoding, raw.values.shape[0]) for encoding in encodings]
    values = csr_array(hstack([raw.values, *blocks])) if blocks else raw.values
    if len(columns) > WIDE:
        nodes = nodes.only([c for c, name in enumerate(nodes.header) if name not in columns])
    return raw._replace(values=values, encoded=values.shape[1] - raw.values.shape[1], table=nodes)


def _note_scaling(scaling: Scaling, notes: Notes) -> None:
    measured = int(scaling.measured.sum())
    sizes = {"measured": measured, "counts": len(scaling.measured) - measured}
    notes.add("Features", _TREATMENT[scaling.kind].format(**sizes))

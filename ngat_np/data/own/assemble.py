"""From an edge table and a node table to a data set. Every reader ends here."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from ngat_np.arrays import Array
from ngat_np.data.dataset import Split
from ngat_np.data.own.choices import Choices
from ngat_np.data.own.columns import note_leaks, read_columns
from ngat_np.data.own.dataset import NAME, OwnData, RawFeatures
from ngat_np.data.own.edges import build_graph, find_ends
from ngat_np.data.own.ids import find_id_column, nodes_of, read_ids, respelled
from ngat_np.data.own.labels import read_labels
from ngat_np.data.own.matrices import read_matrix
from ngat_np.data.own.notes import Notes, count, some
from ngat_np.data.own.scaling import Scaling, fit_scaling
from ngat_np.data.own.splitting import find_split_column, read_split
from ngat_np.data.own.table import Table
from ngat_np.errors import InputError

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
    ends = find_ends(edges, nodes, choices)
    if nodes is None:
        nodes = nodes_of(ends, choices)
    if not len(nodes):
        raise InputError(f"{nodes.title} lists no nodes")
    label = None if choices.label is None else nodes.find(choices.label, "--label")
    id_column = find_id_column(nodes, ends, label, choices)
    if id_column == label:
        raise InputError(f"{nodes.title}: --id and --label name the same column")
    ends = respelled(ends, nodes, id_column)
    ids = read_ids(nodes, id_column, ends, choices, notes)
    graph = build_graph(ends, ids, choices, notes)

    roles = dict.fromkeys(nodes.find_all(choices.ignore or [], "--ignore"), "ignored")
    roles[id_column] = "the id"
    labels, classes = np.full(len(nodes), -1), list[str]()
    split = Split(*np.empty((3, 0), int))
    if label is not None:
        roles[label] = "the label"
        labels, classes = read_labels(nodes, label, choices, notes)
        free = [column for column in range(len(nodes.header)) if column not in roles]
        if (split_column := find_split_column(nodes, free, choices)) is not None:
            roles[split_column] = "the split"
        split = read_split(nodes, split_column, labels, classes, choices.split_seed, notes)

    columns = read_columns(nodes, roles, choices, matrix is not None, notes)
    raw = _raw_features(columns, matrix, ids, len(nodes), choices, notes)
    scaling = fit_scaling(raw.values)
    if label is not None:
        note_leaks(columns, labels, notes)
        _note_scaling(scaling, notes)
    features = scaling.apply(raw.values)
    if scaling.kind == "none":
        features = graph.matrix(np.ones(graph.n_edges))
    reading = {
        "id": nodes.name(id_column),
        "decimal": choices.decimal,
        "source": choices.source,
        "target": choices.target,
        "directed": bool(choices.directed),
        "weights": _weights_again(choices.weights),
    }
    labels = np.pad(labels, (0, len(ids) - len(nodes)), constant_values=-1)
    notes.sort(key=lambda note: (note[0] == "Check", note[0] == "Ignored"))
    return OwnData(
        NAME, graph, features, labels, split, ids.to_numpy(), classes, list(columns), scaling, raw,
        reading, notes,
    )  # fmt: skip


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
        names += ["the matrix"] * int(gappy[-1] >= len(columns))
        filled = "filled with the column's median (0 for word counts)"
        notes.add("Features", f"{count(int(gaps.sum()), 'gap')} in {some(names)}, {filled}")
    return raw


def _note_scaling(scaling: Scaling, notes: Notes) -> None:
    measured = int(scaling.measured.sum())
    sizes = {"measured": measured, "counts": len(scaling.measured) - measured}
    notes.add("Features", _TREATMENT[scaling.kind].format(**sizes))

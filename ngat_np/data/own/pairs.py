"""Pairs of nodes whose links a user wants scored."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.own.choices import Choices
from ngat_np.data.own.ends import named_ends
from ngat_np.data.own.notes import Notes, quote
from ngat_np.data.own.table import Table, from_frame
from ngat_np.data.own.text_files import read_table
from ngat_np.errors import InputError


def read_pairs(source: Any, ids: Array) -> Array:
    """(P, 2) node numbers, from a file, a data frame or a list of pairs of ids."""
    table, known = _table(source, set(ids)), pd.Index(ids)
    found = np.array([known.get_indexer(table.text(k)) for k in range(table.cells.shape[1])])
    columns = named_ends(table.header, Choices())
    if not columns:  # the two that hold the most ids, if no third one does as well
        hits = (found >= 0).sum(axis=1)
        columns = sorted(np.argsort(-hits, kind="stable")[:2].tolist())
        if len(hits) < 2 or (hits >= max(hits[columns].min(), 1)).sum() > 2:
            raise InputError(
                f"{table.title} needs two columns of ids. If it has more, call those two source "
                "and target in a header"
            )
    pairs = found[columns].T
    if len(unknown := np.argwhere(pairs < 0)):
        row, column = int(unknown[0, 0]), int(columns[unknown[0, 1]])
        name = quote(table.text(column)[row])
        raise InputError(f"{table.where(row, column)}: no node has the id {name}")
    return pairs


def _table(source: Any, ids: set[str]) -> Table:
    if isinstance(source, str | PathLike):
        given = Choices()
        table = read_table(
            Path(source).expanduser(), lambda row: bool(named_ends(row, given)), given, Notes()
        )
        if len(table) and (named_ends(table.row(0), given) or ids.isdisjoint(table.row(0))):
            table = table.with_header()
    else:
        table = from_frame(pd.DataFrame(source, dtype=object), "the pairs")
    if not len(table):
        raise InputError(f"{table.title} lists no pairs")
    return table

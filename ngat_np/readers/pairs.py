"""Pairs of nodes whose links a user wants scored."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, quote
from ngat_np.data.sides import ITEM
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number, without_digits
from ngat_np.readers.choices import Choices
from ngat_np.readers.ends import named_ends
from ngat_np.readers.ids import located
from ngat_np.readers.sides import as_item_ids
from ngat_np.readers.table import Table, from_frame
from ngat_np.readers.text_files import find_body, table_of


def read_pairs(source: Any, ids: Array, sides: Array | None = None) -> Array:
    """(P, 2) node numbers, from a file, a data frame or a list of pairs of ids.

    With two sides, a pair is a user and then an item, unless the ids or a header say otherwise.
    """
    known = pd.Index(ids, dtype=object)
    table = _table(source, known)
    texts = [table.index(k) for k in range(table.cells.shape[1])]
    found = np.array([located(names, known) for names in texts])
    as_items = found
    if sides is not None:
        prefixed = np.array([located(as_item_ids(names), known) for names in texts])
        as_items = np.where(prefixed >= 0, prefixed, found)
    columns = named_ends(table.header, Choices())
    if not columns:  # the two that hold the most ids, if no third one does as well
        hits = (as_items >= 0).sum(axis=1)
        if len(hits) > 2 and table.names and not table.names[0]:  # row numbers, from pandas or R
            hits[0] = -1
        columns = sorted(np.argsort(-hits, kind="stable")[:2].tolist())
        if len(hits) < 2 or (hits >= max(hits[columns].min(), 1)).sum() > 2:
            raise InputError(
                f"{table.title} needs two columns of ids. If it has more, call those two source "
                "and target in a header"
            )
    first, second = columns
    pairs = np.column_stack([found[first], as_items[second]])
    if sides is not None:  # "item:3, 3" is an item and then a user
        pairs[:, 1] = np.where(sides[pairs[:, 0]] == ITEM, found[second], pairs[:, 1])
    if len(unknown := np.argwhere(pairs < 0)):
        row, column = int(unknown[0, 0]), int(columns[unknown[0, 1]])
        name = quote(table.text(column)[row])
        raise InputError(f"{table.where(row, column)}: no node has the id {name}")
    if sides is not None and (alike := np.equal(*sides[pairs].T)).any():
        where = table.where(int(alike.argmax()))
        raise InputError(f"{where}: these two are on one side; a pair is a user and an item")
    return pairs


def _table(source: Any, ids: pd.Index) -> Table:
    if isinstance(source, str | PathLike):
        path, given = Path(source).expanduser(), Choices()
        try:
            body = find_body(path, lambda row: bool(named_ends(row, given)), given, Notes())
            table = table_of(body, given)
        except InputError as error:  # the flags of a graph do not reach this file
            raise InputError(str(error).partition(", or pass ")[0]) from None
        if len(table) and _is_header(table.row(0), ids):
            table = table.with_header()
    else:
        table = from_frame(pd.DataFrame(source, dtype=object), "the pairs")
    if not len(table):
        raise InputError(f"{table.title} lists no pairs")
    return table


def _is_header(row: list[str], ids: pd.Index) -> bool:
    """Not if it has a number, or a name that is an id but for its digits: that is a wrong pair."""
    if named_ends(row, Choices()) or (len(row) > 2 and not row[0]):
        return True
    forms = set(map(without_digits, ids))
    return not any(is_number(cell) or without_digits(cell) in forms for cell in row)

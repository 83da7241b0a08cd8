"""Which column of the node table the edges refer to, and whether it lists every node once."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, count, quote
from ngat_np.errors import InputError
from ngat_np.readers.cells import whole
from ngat_np.readers.choices import Choices
from ngat_np.readers.ends import Ends
from ngat_np.readers.table import Table, from_ids, named_like_an_id
from ngat_np.readers.wording import both_ends, option


def nodes_of(names: Iterable[str], title: str, choices: Choices, in_order: bool = True) -> Table:
    """A node table for the `names` in edges that come without one. Numbers are put in order."""
    ids = _once_each(names)
    if in_order and all(map(str.isdecimal, ids)):
        ids.sort(key=lambda name: (len(name), name))
    return replace(from_ids(ids, f"the ends in {title}", choices.id), inferred=True)


def find_id_column(nodes: Table, ends: Ends, label: Sequence[int], choices: Choices) -> int:
    """The chosen column, or `id`, or the one column that lists all the ends."""
    if choices.id is not None:
        return nodes.find(choices.id, option("id"))
    columns = [column for column in range(len(nodes.header)) if column not in label]
    if not columns:
        raise InputError(f"{nodes.title} needs a column of ids beside the label")
    likely = [column for column in columns if named_like_an_id(nodes.header[column])]
    called_id = nodes.look_up("id")
    if called_id is not None and likely == [called_id]:
        return called_id
    fitting = _fitting(nodes, ends, likely)
    if called_id is not None and called_id not in fitting:
        return called_id  # and `read_ids` says what is wrong with it
    fitting = fitting or _fitting(nodes, ends, columns)
    for other in fitting[1:] if len(ends.ids) else []:
        if (nodes.text(other) != nodes.text(fitting[0])).any():
            raise InputError(
                f"{nodes.title}: the edges could refer to {nodes.column_title(fitting[0])} or to "
                f"{nodes.column_title(other)}; choose with {option('id')}"
            )
    return (fitting or likely or columns)[0]


def read_ids(
    nodes: Table, column: int, ends: Ends, choices: Choices, notes: Notes
) -> tuple[pd.Index, Array]:
    """The table's ids, then any that are added from the edges; and the node of each of ends.ids."""
    ids = nodes.index(column)
    if (ids == "").any():
        where = nodes.where(int((ids == "").argmax()), column)
        raise InputError(
            f"{where}: the id is empty. Fill it in, or choose a column with {option('id')}"
        )
    if "\n" in "".join(ids):
        where = nodes.where(int(ids.str.contains("\n").argmax()), column)
        raise InputError(f"{where}: the id runs over several lines; is a double quote astray?")
    if not ids.is_unique:
        row = int(ids.duplicated().argmax())
        raise InputError(
            f"{nodes.where(row, column)}: the id {quote(ids[row])} is repeated from "
            f"{nodes.place(int((ids == ids[row]).argmax()))}.\n"
            + (_better_column(nodes, ends) or f"Keep one row a node, or pass {option('id')}.")
        )
    notes.add("Nodes", f"{nodes.title}: {count(len(ids), 'row')}, ids in {nodes.name(column)}")
    found = located(ends.ids, ids)
    missing = found < 0
    if missing.any() and (choices.unlisted is None or missing.all()):
        raise InputError(_unlisted(nodes, column, missing, ends))
    if missing.any() and choices.unlisted == "add":
        added = pd.Index(_once_each(ends.ids[missing]), dtype=object)
        notes.add("Nodes", f"{len(added):,} more from the edges, with no label")
        found[missing] = len(ids) + located(ends.ids[missing], added)
        return ids.append(added), found
    return ids, found


def located(names: pd.Index, ids: pd.Index) -> Array:
    """-1 if unlisted. An end may differ from its id in how ë or a space is stored, or as 7.0."""
    found = ids.get_indexer(names)
    if (missing := found < 0).any():
        by_look = {_look(name): at for at, name in enumerate(ids)}
        found[missing] = [by_look.get(_look(name), -1) for name in names[missing]]
    return found


def _fitting(nodes: Table, ends: Ends, columns: list[int]) -> list[int]:
    """Those columns that have no repeats and list every end."""
    unique = [column for column in columns if nodes.has_no_repeats(column)]
    return [column for column in unique if (nodes.index(column).get_indexer(ends.ids) >= 0).all()]


def _better_column(nodes: Table, ends: Ends) -> str:
    for column in _fitting(nodes, ends, list(range(len(nodes.header)))):
        choice = option("id", nodes.name(column))
        return f"Every end of an edge is in {nodes.column_title(column)}: pass {choice}"
    return ""


def _unlisted(nodes: Table, column: int, missing: Array, ends: Ends) -> str:
    row, side = np.argwhere(missing[ends.codes])[0]
    name = ends.ids[ends.codes[row, side]]
    alike = next((other for other in nodes.index(column) if _plain(other) == _plain(name)), None)
    advice = (
        f"Pass {option('unlisted', 'add')} to keep such nodes, "
        f"or {option('unlisted', 'drop')} to leave their edges out."
    )
    if missing.all():
        advice = f"Choose other columns with {option('id')}, or with {both_ends()}."
        if all(map(str.isdecimal, ends.ids)) and not named_like_an_id(nodes.header[column]):
            advice += " If the edges count the table's rows, add a column id with those numbers."
    if alike is not None:
        advice = f"Ids are compared as text, and the table has {quote(alike)}. {advice}"
    return (
        f"{ends.table.where(row)}: node {quote(name)} is not in {nodes.column_title(column)} of "
        f"{nodes.title} ({missing.sum():,} of the {len(missing):,} ids in the edges are not).\n"
        + (_better_column(nodes, ends) or advice)
    )


def _once_each(names: Iterable[str]) -> list[str]:
    """One id for all the names that `located` takes for the same."""
    found: dict[str, str] = {}
    for name in names:
        found.setdefault(_look(name), whole(name))
    return list(found.values())


def _look(name: str) -> str:
    return whole(" ".join(unicodedata.normalize("NFC", name).split()))


def _plain(name: str) -> str:
    """Without what a spreadsheet or a hurried hand changes."""
    return name.casefold().lstrip("0")

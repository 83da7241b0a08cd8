"""Which column of the node table the edges refer to, and whether it lists every node once."""

import re
import unicodedata

import numpy as np
import pandas as pd

from ngat_np.data.own.choices import Choices
from ngat_np.data.own.edges import Ends
from ngat_np.data.own.notes import Notes, count, quote
from ngat_np.data.own.table import Table, loosely
from ngat_np.errors import InputError


def named_like_an_id(name: str) -> bool:
    """id, new_id, userId, node, name."""
    plain = loosely(name) in ("id", "nodeid", "node", "name", "vertex", "index")
    return plain or bool(re.search(r"[\s_.-](?i:id)$|[a-z]I[dD]$", name))


def nodes_of(ends: Ends, choices: Choices) -> Table:
    """A node table of ids alone, for edges that come without one. Numbers are put in order."""
    if choices.label is not None:
        raise InputError("labels come from a node table: add --nodes FILE")
    ids = ends.ids.tolist()
    if all(map(str.isdecimal, ids)):
        ids.sort(key=lambda name: (len(name), name))
    cells = pd.DataFrame({0: ids}, dtype=object)
    return Table(f"the ends in {ends.table.title}", cells, [choices.id or "id"])


def find_id_column(nodes: Table, ends: Ends, label: int | None, choices: Choices) -> int:
    """The chosen column, or `id`, or the one column that lists all the ends."""
    if choices.id is not None:
        return nodes.find(choices.id, "--id")
    columns = [column for column in range(len(nodes.header)) if column != label]
    if not columns:
        raise InputError(f"{nodes.title} needs a column of ids beside the label")
    likely = [column for column in columns if named_like_an_id(nodes.header[column])]
    called_id = nodes.look_up("id")
    fitting = _fitting(nodes, ends, likely)
    if called_id is not None and called_id not in fitting:
        return called_id  # and `read_ids` says what is wrong with it
    fitting = fitting or _fitting(nodes, ends, columns)
    for other in fitting[1:] if len(ends.ids) else []:
        if (nodes.text(other) != nodes.text(fitting[0])).any():
            raise InputError(
                f"{nodes.title}: the edges could refer to {nodes.column_title(fitting[0])} or to "
                f"{nodes.column_title(other)}; choose with --id"
            )
    return (fitting or likely or columns)[0]


def respelled(ends: Ends, nodes: Table, column: int) -> Ends:
    """Ends that differ from an id only invisibly (how ë is stored, the kind of space) become it."""
    ids, names = nodes.text(column), ends.ids.to_numpy(copy=True)
    missing = ~ends.ids.isin(ids)
    if missing.any():
        by_look = {_look(name): name for name in ids}
        names[missing] = [by_look.get(_look(name), name) for name in names[missing]]
    return ends._replace(ids=pd.Index(names, dtype=object))


def read_ids(nodes: Table, column: int, ends: Ends, choices: Choices, notes: Notes) -> pd.Index:
    """The table's ids in its order, then any nodes that are added from the edges."""
    ids = pd.Index(nodes.text(column), dtype=object)
    if (ids == "").any():
        where = nodes.where(int((ids == "").argmax()), column)
        raise InputError(f"{where}: the id is empty. Fill it in, or choose a column with --id")
    if "\n" in "".join(ids):
        where = nodes.where(int(ids.str.contains("\n").argmax()), column)
        raise InputError(f"{where}: the id runs over several lines; is a double quote astray?")
    if not ids.is_unique:
        row = int(ids.duplicated().argmax())
        raise InputError(
            f"{nodes.where(row, column)}: the id {quote(ids[row])} is repeated from "
            f"{nodes.place(int((ids == ids[row]).argmax()))}.\n"
            + (_better_column(nodes, ends) or "Keep one row a node, or choose a column with --id.")
        )
    notes.add("Nodes", f"{nodes.title}: {count(len(ids), 'row')}, ids in {nodes.name(column)}")
    if re.match(r"(grand )?(total|sum|average)s?\b", ids[-1], re.I) and ids[-1] not in ends.ids:
        where = nodes.where(len(ids) - 1)
        notes.add(
            "Check", f"{where}: {quote(ids[-1])} is taken as a node; if it is a sum, delete it"
        )
    missing = ids.get_indexer(ends.ids) < 0
    if missing.any() and (choices.unlisted is None or missing.all()):
        raise InputError(_unlisted(nodes, column, ids, ends))
    if missing.any() and choices.unlisted == "add":
        notes.add("Nodes", f"{missing.sum():,} more from the edges, with no label")
        return ids.append(ends.ids[missing])
    return ids


def _fitting(nodes: Table, ends: Ends, columns: list[int]) -> list[int]:
    """Those columns that have no repeats and list every end."""
    unique = [column for column in columns if nodes.cells[column].is_unique]
    return [column for column in unique if ends.ids.isin(nodes.text(column)).all()]


def _better_column(nodes: Table, ends: Ends) -> str:
    for column in _fitting(nodes, ends, list(range(len(nodes.header)))):
        name = nodes.name(column)
        typed = name if name.isidentifier() else quote(name)
        return f"Every end of an edge is in {nodes.column_title(column)}: pass --id {typed}"
    return ""


def _unlisted(nodes: Table, column: int, ids: pd.Index, ends: Ends) -> str:
    missing = ids.get_indexer(ends.ids) < 0
    row, side = np.argwhere(missing[ends.codes])[0]
    name = ends.ids[ends.codes[row, side]]
    alike = next((other for other in ids if _plain(other) == _plain(name)), None)
    advice = "Pass --unlisted add to keep such nodes, or --unlisted drop to leave their edges out."
    if missing.all():
        advice = "Choose other columns with --id, or with --source and --target."
    if alike is not None:
        advice = f"Ids are compared as text, and the table has {quote(alike)}. {advice}"
    return (
        f"{ends.table.where(row)}: node {quote(name)} is not in {nodes.column_title(column)} of "
        f"{nodes.title} ({missing.sum():,} of the {len(missing):,} ids in the edges are not).\n"
        + (_better_column(nodes, ends) or advice)
    )


def _look(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _plain(name: str) -> str:
    """Without what a spreadsheet or a hurried hand changes."""
    return name.casefold().lstrip("0").removesuffix(".0")

"""A text table of nodes: with a header, or without one as LINQS and lists of labels are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ngat_np.data.notes import Notes, count
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number
from ngat_np.readers.choices import Choices
from ngat_np.readers.numbers import parse_column
from ngat_np.readers.splitting import is_given
from ngat_np.readers.table import Table, loosely, named_like_an_id
from ngat_np.readers.text_files import Body, Sheet, find_body, kind_of, rows_of_cells, table_of
from ngat_np.readers.wording import option


def read_nodes(source: Path | Sheet, choices: Choices, notes: Notes) -> tuple[Table, Choices]:
    """The table, and the choices with made-up names for label and id if it has no header."""
    linqs = isinstance(source, Path) and kind_of(source) == ".content"
    named = isinstance(choices.label, str) and not choices.label.isdecimal()
    wanted = loosely(str(choices.label if named else choices.id or "id"))
    body = find_body(source, lambda row: not linqs and wanted in map(loosely, row), choices, notes)
    table = table_of(body, choices)
    _refuse_shifted(table, body)
    table = without_repeats(table, table.row(0), choices, notes)
    if linqs:
        return _linqs(table, choices)
    if not _has_header(table, str(choices.label)):
        return _unnamed(table, choices, notes)
    table = table.with_header()
    if not table.header[-1] and (extra := table.text(len(table.header) - 1) != "").any():
        raise InputError(
            f"{table.where(int(extra.argmax()))} has more cells than the header has names. Name "
            "every column, and put a cell that holds the separator in double quotes"
        )
    return table, choices


def without_repeats(table: Table, header: list[str], choices: Choices, notes: Notes) -> Table:
    """A row that is repeated exactly, but for a row number before its id, is one node."""
    numbered = header[0] in ("", "index", "Unnamed: 0") and any(map(named_like_an_id, header[1:]))
    columns = list(range(numbered, len(header)))
    likely = [c for c in columns if named_like_an_id(header[c])] or columns[:1]
    # A split that is given as arrays counts the rows as they are.
    if len(header) < 2 or is_given(choices) or any(map(table.has_no_repeats, likely)):
        return table
    if len(again := np.flatnonzero(table.cells.duplicated(columns))):
        repeats = f"{count(len(again), 'row')} repeated exactly and merged"
        notes.add("Nodes", f"{table.title}: {repeats} (first: {table.place(again[0])})")
    return table.without(again)


def _refuse_shifted(table: Table, body: Body) -> None:
    """pandas pads a row that ends early. That is wrong if a cell in its middle was left out."""
    width = len(table.header)
    if table.separator is None or (last := table.text(width - 1)).all():
        return
    short = [(line, row) for line, row in rows_of_cells(body) if len(row) < width]
    if len(short) == (last == "").sum() > 2:  # whoever wrote it leaves empty last cells out
        return
    values = set(last[1:]) - {""}
    measured = len(values) > 20 and all(map(is_number, values))
    for line, row in short:
        if len(row) > 1 and (row[-1] in values or (measured and is_number(row[-1]))):
            raise InputError(
                f"{table.title}, line {line} has {len(row)} cells of {width}, and ends as a full "
                "row does. Which is missing?\nAdd a separator where the empty cell belongs."
            )


def _has_header(table: Table, label: str) -> bool:
    """Not if each cell of the first row, an id apart, is a number or comes again below."""
    row = table.row(0)
    if len(table) < 2 or any(named_like_an_id(cell) for cell in row) or not row[0]:
        return True
    if is_number(table.row(1)[0]) and not is_number(row[0]):
        return True
    is_place = label.isdecimal() and int(label) <= len(row)
    counting = len(row) > 3 and row[1:4] in (["0", "1", "2"], ["1", "2", "3"]) and label in row
    if counting and not is_number(row[0]):  # as pandas names columns
        return True
    if label not in ("None", "True") and not is_place and loosely(label) in map(loosely, row):
        return True
    start = replace(table, cells=table.cells.iloc[1:5000])
    cells = list(enumerate(row))[len(row) > 1 :]
    return any(cell and not is_number(cell) and cell not in start.text(c) for c, cell in cells)


def _unnamed(table: Table, choices: Choices, notes: Notes) -> tuple[Table, Choices]:
    """Labels alone, a row a node from 0; or ids and labels; or more, if the label is numbered."""
    if table.cells.shape[1] == 1 and table.has_no_repeats(0) and choices.label is None:
        return replace(table, names=[choices.id or "id"]), choices
    if table.cells.shape[1] == 1:
        if len(gaps := np.flatnonzero(np.diff(table.cells.index) > 1)):
            raise InputError(
                f"{table.title} has labels only, and the line after {table.place(gaps[0])} is "
                "empty.\nDelete it, or if it is a node without a label, write NA there."
            )
        ids = np.arange(len(table)).astype(str).astype(object)
        table = replace(table, cells=table.cells.assign(ids=ids).set_axis([0, 1], axis=1))
        notes.add("Nodes", f"{table.title} has labels only, so its rows are nodes 0, 1, 2, ...")
    width = table.cells.shape[1]
    names = [f"column {k + 1}" for k in range(width)]
    ids_at, label = _number(choices.id, width), _number(choices.label, width)
    if ids_at is None:
        others = (c for c in range(width) if c != label and table.has_no_repeats(c))
        ids_at = next(others, int(label == 0))
    if label is None and width == 2:
        label = 1 - ids_at
    if label is None and choices.label is not None:
        raise InputError(
            f"{table.title} seems to have no header. Add one, or give the label's column by its "
            f"number, as in {option('label', width)}"
        )
    names[ids_at] = "id"
    notes.add("Nodes", f"{table.title} has no header; column {ids_at + 1} is called id")
    return _labelled(replace(table, names=names), label, replace(choices, id="id"))


def _linqs(table: Table, choices: Choices) -> tuple[Table, Choices]:
    """Each row is an id, the words, and the label."""
    width = table.cells.shape[1]
    table = replace(table, names=["id", *(f"word{k}" for k in range(1, width))])
    label = _number(choices.label, width)
    if label is None and width > 1 and not _ends_in_a_word(table):
        label = width - 1
    if label is None and choices.label is not None:
        raise InputError(
            f"{table.title} has no labels: its last filled column looks like one more word.\n"
            f"End each row with a label, or pass {option('label', width)} if that column has them."
        )
    return _labelled(table, label, choices)


def _ends_in_a_word(table: Table) -> bool:
    """Whether the last column is numbers before an empty one, or 0s and 1s as rare as a word's."""
    last, wrong = parse_column(table, len(table.header) - 1, "point")
    if wrong.any() or np.isnan(last).any() or len(table.header) == 2:
        return table.padded and not wrong.any()
    words = [parse_column(table, c, "point")[0] for c in range(1, len(table.header) - 1)]
    if not all(np.isin(word, (0, 1)).all() for word in words):
        return table.padded
    rare = last.mean() <= max(word.mean() for word in words)
    return bool(np.isin(last, (0, 1)).all() and (table.padded or rare))


def _labelled(table: Table, label: int | None, choices: Choices) -> tuple[Table, Choices]:
    if label is None:
        return table, choices
    named = isinstance(choices.label, str) and not choices.label.isdecimal()
    name, names = choices.label if named else "label", list(table.header)
    names[label] = name
    table = replace(table, names=names, aside={name: "the labels"})
    return table, choices if choices.label is None else replace(choices, label=name)


def _number(name: object, width: int) -> int | None:
    """The column that 3 or "column 3" stands for."""
    text = str(name).removeprefix("column ")
    if text.isdecimal() and not 1 <= int(text) <= width:
        raise InputError(f"there is no column {text}: the node table has columns 1 to {width}")
    return int(text) - 1 if text.isdecimal() else None

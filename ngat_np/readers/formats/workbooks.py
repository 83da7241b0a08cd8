"""An Excel workbook. Its sheets are read as text tables are, titles and empty rows included."""

import csv
import io
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ngat_np.data.notes import Notes, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed
from ngat_np.readers.choices import Choices
from ngat_np.readers.formats.contents import Contents, reading_as
from ngat_np.readers.formats.layouts import read_edges
from ngat_np.readers.formats.node_tables import read_nodes
from ngat_np.readers.limits import require_memory, zipped_size
from ngat_np.readers.table import loosely
from ngat_np.readers.text_files import BYTES_PER_CELL, Sheet

SHEETS = {"nodes": ("node", "vert"), "edges": ("edge", "link", "arc", "adjacency")}


def read_workbook(path: Path, choices: Choices, notes: Notes) -> Contents:
    """One sheet of nodes and one of edges. The others are not read."""
    with _sheets(path, choices) as sheets:
        names = [_named(sheets, part, path) for part in SHEETS]
        of_nodes, of_edges = (_as_text(sheets[name], path, choices) for name in names)
    if others := [quote(name) for name in sheets if name not in names]:
        notes.add("Ignored", f"of the sheets: {some(others)}")
    nodes, choices = read_nodes(of_nodes, choices, notes)
    return Contents(read_edges(of_edges, nodes, choices, notes)[0], nodes, None, choices)


def sheet_of(path: Path, part: str, choices: Choices) -> Sheet:
    """The sheet of "nodes", of "edges" or of "molecules", or the only one."""
    with reading_as(path, "a workbook"), _sheets(path, choices) as sheets:
        name = next(iter(sheets)) if len(sheets) == 1 else _named(sheets, part, path)
        return _as_text(sheets[name], path, choices)


@contextmanager
def _sheets(path: Path, choices: Choices) -> Iterator[dict[str, Any]]:
    """Those that are not empty. pandas would fill the rectangle up to a sheet's farthest cell."""
    from openpyxl import load_workbook

    require_memory(5 * zipped_size(path), f"reading {path}", choices.max_memory)
    about_styles = warnings.catch_warnings(action="ignore", category=UserWarning)
    with about_styles, closing(load_workbook(path, read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            sheet.reset_dimensions()
        yield {sheet.title: sheet for sheet in book.worksheets if any(map(any, sheet.values))}


def _as_text(sheet: Any, path: Path, choices: Choices) -> Sheet:
    """A formula's error, such as #DIV/0!, is a gap."""
    title, text, cells = f"{path}, sheet {quote(sheet.title)}", io.StringIO(), 0
    lines = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in sheet.rows:
        lines.writerow("" if cell.data_type == "e" else as_typed(cell.value) for cell in row)
        if (cells := cells + len(row)) % 2**16 < len(row):
            require_memory(BYTES_PER_CELL * cells, f"reading {title}", choices.max_memory)
    return Sheet(title, text.getvalue())


def _named(sheets: dict[str, Any], part: str, path: Path) -> str:
    found = [name for name in sheets if loosely(name) == part]
    found = found or [name for name in sheets if loosely(name).startswith(SHEETS.get(part, ()))]
    if len(found) != 1:
        raise InputError(
            f"{path}: which sheet has the {part}? Call it {part.title()}; "
            f"there are {some([quote(name) for name in sheets]) or 'only empty ones'}"
        )
    return found[0]

"""An Excel workbook. Its sheets are read as text tables are, titles and empty rows included."""

import warnings
from pathlib import Path

import pandas as pd

from ngat_np.data.notes import Notes, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed
from ngat_np.readers.choices import Choices
from ngat_np.readers.formats.contents import Contents, reading_as
from ngat_np.readers.formats.layouts import read_edges
from ngat_np.readers.formats.node_tables import read_nodes
from ngat_np.readers.limits import require_memory, zipped_size
from ngat_np.readers.table import loosely
from ngat_np.readers.text_files import Sheet

SHEETS = {"nodes": ("node", "vert"), "edges": ("edge", "link", "arc", "adjacency")}


def read_workbook(path: Path, choices: Choices, notes: Notes) -> Contents:
    """One sheet of nodes and one of edges."""
    sheets = _sheets(path, choices)
    names = [_named(sheets, part, path) for part in SHEETS]
    if others := [quote(name) for name in sheets if name not in names]:
        notes.add("Ignored", f"of the sheets: {some(others)}")
    nodes, choices = read_nodes(sheets[names[0]], choices, notes)
    return Contents(read_edges(sheets[names[1]], nodes, choices, notes)[0], nodes, None, choices)


def sheet_of(path: Path, part: str, choices: Choices) -> Sheet:
    """The sheet of "nodes" or of "edges", or the only one."""
    with reading_as(path, "a workbook"):
        sheets = _sheets(path, choices)
    return sheets[next(iter(sheets)) if len(sheets) == 1 else _named(sheets, part, path)]


def _sheets(path: Path, choices: Choices) -> dict[str, Sheet]:
    require_memory(5 * zipped_size(path), f"reading {path}", choices.max_memory)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
        frames = pd.read_excel(path, None, header=None, dtype=object, na_filter=False)
    return {
        name: Sheet(
            f"{path}, sheet {quote(name)}",
            frame.map(as_typed).to_csv(sep="\t", header=False, index=False, lineterminator="\n"),
        )
        for name, frame in frames.items()
        if frame.size
    }


def _named(sheets: dict[str, Sheet], part: str, path: Path) -> str:
    found = [name for name in sheets if loosely(name) == part]
    found = found or [name for name in sheets if loosely(name).startswith(SHEETS[part])]
    if len(found) != 1:
        raise InputError(
            f"{path}: which sheet has the {part}? Call it {part.title()}; "
            f"there are {some([quote(name) for name in sheets]) or 'only empty ones'}"
        )
    return found[0]

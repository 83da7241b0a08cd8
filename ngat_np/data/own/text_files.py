"""Read a text table: find its separator and its first row, and leave the cells to pandas."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from ngat_np.data.own.choices import Choices
from ngat_np.data.own.limits import require_memory
from ngat_np.data.own.notes import Notes, count, quote
from ngat_np.data.own.table import Table
from ngat_np.data.separators import SEPARATORS, cells_of, guess_separator
from ngat_np.errors import InputError

SAMPLE_SIZE, SAMPLE_LINES = 2**20, 60  # the start of a file, from which its layout is judged
BYTES_PER_CELL, BYTES_PER_LETTER = 40, 8  # peak memory; benchmarks/reading.py checks them

IsHeader = Callable[[list[str]], bool]


def kind_of(path: Path) -> str:
    """The file's suffix, looking through .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    """UTF-8 text, unpacked if the name ends in .gz."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{path} is a pipe or a device; save it as a file first")
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeError:
        raise InputError(
            f"{path} is not UTF-8 text; save it with that encoding (in a spreadsheet: CSV UTF-8)"
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None


def unpacked_size(path: Path) -> float:
    """Bytes in the file; for a large .gz, judged by how well its start is packed."""
    size = path.stat().st_size
    if path.suffix.lower() != ".gz":
        return size
    with path.open("rb") as packed, gzip.open(packed) as file:
        return size * len(file.read(16 * SAMPLE_SIZE)) / max(packed.tell(), 1)


def memory_to_read(path: Path) -> float:
    """Roughly the peak bytes of reading a table, from its size and how short its cells are."""
    with open_text(path) as file:
        sample = file.read(SAMPLE_SIZE)
        cells_per_letter = sum(map(sample.count, SEPARATORS + " \n")) / max(len(sample), 1)
        return unpacked_size(path) * (BYTES_PER_LETTER + BYTES_PER_CELL * cells_per_letter)


def read_table(path: Path, is_header: IsHeader, choices: Choices, notes: Notes) -> Table:
    """Every cell as text, from the header on if there is one, without the empty rows."""
    require_memory(memory_to_read(path), f"reading {path}", choices.max_memory)
    with open_text(path) as file:
        sample = file.read(SAMPLE_SIZE)
        if "\0" in sample:
            raise InputError(f"{path} is not a UTF-8 text table; save it as CSV UTF-8")
        lines = (sample + file.readline()).split("\n")
    try:
        separator, skip, width = _layout(path, lines, is_header, choices, notes)
        with open_text(path) as file:
            for _ in range(skip):
                file.readline()
            cells = pd.read_csv(
                file, sep=separator, header=None, names=range(width), dtype=object, na_filter=False,
                skip_blank_lines=False, skipinitialspace=True, low_memory=False,
            )  # fmt: skip
    except pd.errors.ParserError as error:
        raise InputError(_parser_message(path, str(error), skip)) from None
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}") from None
    cells.index += skip + 1
    return _trimmed(Table(str(path), cells, separator=separator))


def note_short_rows(table: Table, notes: Notes) -> None:
    """pandas pads a row that ends early. That may be meant, or a cell may have been left out."""
    width = table.cells.shape[1]
    if table.separator is None or not (table.cells[width - 1] == "").any():
        return
    with open_text(Path(table.title)) as file:
        rows = csv.reader(file, delimiter=table.separator, skipinitialspace=True)
        try:
            short = [rows.line_num for row in rows if len(row) < width and "".join(row).strip()]
        except csv.Error as error:
            raise InputError(f"{table.title}, line {rows.line_num}: {error}") from None
    if short := [line for line in short if line >= table.cells.index[0]]:
        notes.add(
            "Check",
            f"{table.title} has {count(len(short), 'row')} with too few cells (first: line "
            f"{short[0]}); the last cells are taken as empty",
        )


def _layout(
    path: Path, lines: list[str], is_header: IsHeader, choices: Choices, notes: Notes
) -> tuple[str, int, int]:
    """The separator, the number of lines above the table, and the cells in its widest row."""
    filled = ((at, line) for at, line in enumerate(lines) if line.strip(SEPARATORS + ' "'))
    head = dict(islice(filled, SAMPLE_LINES))
    comments = {at for at, line in head.items() if re.match(r"[#%]+(\s|$)|sep=.$", line)}
    body = [line for at, line in head.items() if at not in comments]
    if not body:
        raise InputError(f"{path} is empty")
    separator = guess_separator(body)
    rows = {at: cells_of(line, separator) for at, line in head.items()}

    start = _first_row(rows, comments, is_header, separator)
    above = [at for at in head if at < start]
    titles = [at for at in above if at not in comments and head[at][0] not in "#%"]
    if titles and not choices.skip_titles:
        raise InputError(
            f"{path}, line {titles[0] + 1}: {quote(head[titles[0]])} looks like a title above the "
            f"table, which starts on line {start + 1}.\nDelete it, or pass --skip-titles."
        )
    if above:
        notes.add("Skipped", f"{count(len(above), 'line')} above the table in {path}")
    text = "\n".join(lines[start : max(head) + 1])
    parsed = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return separator, start, max(map(len, parsed))


def _first_row(
    rows: dict[int, list[str]], comments: set[int], is_header: IsHeader, separator: str
) -> int:
    """A header that we know by its names, or else the first row that is not one lonely cell."""
    plain = [at for at in rows if at not in comments]
    first = next((at for at in plain if any(rows[at][1:])), plain[0])
    # numpy.savetxt writes its header as a comment, but with spaces the # would be a cell.
    marked = [at for at in comments if at < first and separator != " "]
    known = next((at for at in plain + marked if any(rows[at][1:]) and is_header(rows[at])), first)
    # A row as full as the supposed header below it is no title: that one only holds the word.
    full = len(rows[first]) == len(rows[known]) > 2 and all(rows[first])
    return first if full and first < known else known


def _trimmed(table: Table) -> Table:
    """Without the empty rows, and the empty columns at either side."""
    cells = table.cells
    empty = np.flatnonzero([not cell.strip() for cell in cells[0].to_numpy()])
    empty = empty[[not "".join(row).strip() for row in cells.iloc[empty].to_numpy()]]
    cells = cells.drop(cells.index[empty]) if len(empty) else cells
    columns = list(cells.columns)
    for side in (-1, 0):
        while len(columns) > 1 and not any(cell.strip() for cell in cells[columns[side]]):
            columns.pop(side)
    cells = cells[columns].set_axis(range(len(columns)), axis=1)
    return Table(table.title, cells, separator=table.separator)


def _parser_message(path: Path, error: str, skipped: int) -> str:
    if found := re.search(r"Expected \d+ fields in line (\d+), saw (\d+)", error):
        return (
            f"{path}, line {int(found[1]) + skipped}: {found[2]} cells are more than the rows "
            "above have; put a cell that holds the separator in double quotes"
        )
    if found := re.search(r"inside string starting at row (\d+)", error):
        return f"{path}, line {int(found[1]) + skipped + 1}: a double quote is never closed"
    return f"{path} is not a table: {error.strip()}"

"""Read a text table: find its separator and its first row, and leave the cells to pandas."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from ngat_np.data.notes import Notes, count, quote
from ngat_np.data.separators import SEPARATORS, cells_of, guess_separator
from ngat_np.errors import InputError
from ngat_np.readers.cells import blank
from ngat_np.readers.choices import Choices
from ngat_np.readers.limits import require_memory
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

SAMPLE_SIZE, SAMPLE_LINES = 2**20, 60  # the start of a file, from which its layout is judged
BYTES_PER_CELL, BYTES_PER_LETTER = 40, 8  # peak memory; benchmarks/reading.py checks them
SHORT_CELL = 64  # bytes, up to which a column is kept as bytes

IsHeader = Callable[[list[str]], bool]


class Sheet(NamedTuple):
    """One sheet of a workbook as text with tabs, so that it is read like any other table."""

    title: str
    text: str

    def __str__(self) -> str:
        return self.title


class Start(NamedTuple):
    """What the first lines tell about a table."""

    source: Path | Sheet
    separator: str
    skip: int  # lines above the table
    longest: list[int]  # bytes in each column's longest cell so far


def kind_of(path: Path) -> str:
    """The file's suffix, looking through .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path | Sheet) -> Iterator[IO[str]]:
    """UTF-8 text, unpacked if the name ends in .gz."""
    if isinstance(path, Sheet):
        yield io.StringIO(path.text)
        return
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


def read_table(path: Path | Sheet, is_header: IsHeader, choices: Choices, notes: Notes) -> Table:
    """Every cell as text, from the header on if there is one, without the empty rows."""
    return table_from(find_start(path, is_header, choices, notes))


def find_start(
    path: Path | Sheet, is_header: IsHeader, choices: Choices, notes: Notes,
    is_id: Callable[[str], bool] | None = None,
) -> Start:  # fmt: skip
    """With `is_id`, a line may be a single id, as that of a node without neighbours is."""
    if isinstance(path, Path):
        require_memory(memory_to_read(path), f"reading {path}", choices.max_memory)
    with open_text(path) as file:
        sample = file.read(SAMPLE_SIZE)
        if "\0" in sample:
            raise InputError(f"{path} is not a UTF-8 text table; save it as CSV UTF-8")
        lines = (sample + file.readline()).split("\n")
    try:
        return _start(path, lines, is_header, is_id, choices, notes)
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}") from None


def table_from(start: Start) -> Table:
    """The whole table. A column whose cells outgrow their bytes is read again, as strings."""
    widths = [(size + 3) // 8 * 8 + 8 for size in start.longest]
    kinds = {at: f"S{size}" if size <= SHORT_CELL else "O" for at, size in enumerate(widths)}
    table = _parsed(start, kinds)
    cut = [
        at for at, size in enumerate(widths)
        if size <= SHORT_CELL and np.char.str_len(table.array(at)).max(initial=0) == size
    ]  # fmt: skip
    return _trimmed(_parsed(start, kinds | dict.fromkeys(cut, "O")) if cut else table)


def rows_from(start: Start) -> Iterator[tuple[int, list[str]]]:
    """Line by line, for rows of any length: its number, and its cells up to the last filled one."""
    with open_text(start.source) as file:
        lines = islice(file, start.skip, None)
        rows = csv.reader(lines, delimiter=start.separator, skipinitialspace=True)
        try:
            for row in rows:
                cells = [cell.strip() for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield start.skip + rows.line_num, cells
        except csv.Error as error:
            line = start.skip + rows.line_num
            raise InputError(f"{start.source}, line {line}: {error}") from None


def note_short_rows(table: Table, notes: Notes) -> None:
    """pandas pads a row that ends early. That may be meant, or a cell may have been left out."""
    width = table.cells.shape[1]
    if table.separator is None or not blank(table.array(width - 1)).any():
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


def _parsed(start: Start, kinds: dict[int, str]) -> Table:
    try:
        with open_text(start.source) as file:
            for _ in range(start.skip):
                file.readline()
            cells = pd.read_csv(
                file, sep=start.separator, header=None, names=range(len(kinds)), dtype=kinds,
                na_filter=False, skip_blank_lines=False, skipinitialspace=True,
            )  # fmt: skip
    except pd.errors.ParserError as error:
        raise InputError(_parser_message(str(start.source), str(error), start.skip)) from None
    cells.index += start.skip + 1
    separator = None if isinstance(start.source, Sheet) else start.separator
    return Table(str(start.source), cells, separator=separator)


def _start(
    path: Path | Sheet, lines: list[str], is_header: IsHeader,
    is_id: Callable[[str], bool] | None, choices: Choices, notes: Notes,
) -> Start:  # fmt: skip
    filled = ((at, line) for at, line in enumerate(lines) if line.strip(SEPARATORS + ' "'))
    head = dict(islice(filled, SAMPLE_LINES))
    comments = {at for at, line in head.items() if re.match(r"[#%]+(\s|$)|sep=.$", line)}
    comments |= {at for at, line in head.items() if line[0] in "#%" and at + 1 in comments}
    body = [line for at, line in head.items() if at not in comments]
    if not body:
        raise InputError(f"{path} is empty")
    separator = "\t" if isinstance(path, Sheet) else guess_separator(body)
    if is_id and isinstance(path, Path) and not any(separator in line for line in body):
        separator = " "
    rows = {at: cells_of(line, separator) for at, line in head.items()}

    start = _first_row(rows, comments, is_header, separator)
    if is_id and not is_header(rows[start]):
        start = next((at for at in head if at < start and is_id(rows[at][0].rstrip(":"))), start)
    above = [at for at in head if at < start]
    titles = [at for at in above if at not in comments and head[at][0] not in "#%"]
    if titles and not choices.skip_titles:
        raise InputError(
            f"{path}, line {titles[0] + 1}: {quote(head[titles[0]])} looks like a title above the "
            f"table, which starts on line {start + 1}.\n"
            f"Delete it, or pass {option('skip_titles', True)}."
        )
    if above:
        notes.add("Skipped", f"{count(len(above), 'line')} above the table in {path}")
    text = "\n".join(lines[start : max(head) + 1])
    parsed = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    columns = zip_longest(*parsed, fillvalue="")
    return Start(path, separator, start, [len(max(cells, key=len).encode()) for cells in columns])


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
    columns, empty = list(table.cells.columns), np.arange(len(table))
    for column in columns:
        empty = empty[blank(table.array(column)[empty])] if len(empty) else empty
    for side in (-1, 0):
        while len(columns) > 1 and blank(table.array(columns[side])).all():
            columns.pop(side)
    cells = table.only(columns).cells
    cells = cells.drop(cells.index[empty]) if len(empty) else cells
    return replace(table, cells=cells, padded=columns[-1] < table.cells.shape[1] - 1)


def _parser_message(path: str, error: str, skipped: int) -> str:
    if found := re.search(r"Expected \d+ fields in line (\d+), saw (\d+)", error):
        return (
            f"{path}, line {int(found[1]) + skipped}: {found[2]} cells are more than the rows "
            "above have; put a cell that holds the separator in double quotes"
        )
    if found := re.search(r"inside string starting at row (\d+)", error):
        return f"{path}, line {int(found[1]) + skipped + 1}: a double quote is never closed"
    return f"{path} is not a table: {error.strip()}"

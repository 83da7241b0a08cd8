"""Read a text table: find its separator and its first row, and leave the cells to pandas."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from ngat_np.data.notes import Notes, count, quote
from ngat_np.data.separators import SEPARATORS, cells_of, guess_separator
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number, texts_of
from ngat_np.readers.choices import Choices
from ngat_np.readers.limits import require_memory
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

SAMPLE_SIZE, SAMPLE_LINES = 2**20, 60  # the start of a file, from which its layout is judged
BYTES_PER_CELL, BYTES_PER_LETTER = 50, 8  # peak memory; benchmarks/reading.py checks them
PIECE = 5000  # rows; pandas looks up each cell among those of its piece, which then fit the cache

IsHeader = Callable[[list[str]], bool]


class Sheet(NamedTuple):
    """One sheet of a workbook as text with tabs, so that it is read like any other table."""

    title: str
    text: str

    def __str__(self) -> str:
        return self.title


class Body(NamedTuple):
    """A table from its first row on. Its comments have become empty lines."""

    source: Path | Sheet
    content: bytes
    separator: str
    skip: int  # lines above it
    head: list[list[str]]  # its first rows
    two_sided: bool = False  # whether it starts with "% bip", as KONECT's two-sided graphs do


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


def read_text(path: Path, bytes_per_letter: float, choices: Choices) -> str:
    """All of a file, if there is room to work on it."""
    with open_text(path) as file:
        needed = bytes_per_letter * unpacked_size(path)
        require_memory(needed, f"reading {path}", choices.max_memory)
        return file.read()


def unpacked_size(path: Path) -> float:
    """Bytes in the file; for a large .gz, judged by how well its start is packed."""
    size = path.stat().st_size
    if path.suffix.lower() != ".gz":
        return size
    with path.open("rb") as packed, gzip.open(packed) as file:
        return size * len(file.read(16 * SAMPLE_SIZE)) / max(packed.tell(), 1)


def table_cost(path: Path) -> float:
    """Roughly the peak bytes for each letter of a table, from how short its cells are."""
    with open_text(path) as file:
        sample = file.read(SAMPLE_SIZE)
    cells = sum(map(sample.count, SEPARATORS + " \n"))
    return BYTES_PER_LETTER + BYTES_PER_CELL * cells / max(len(sample), 1)


def find_body(
    path: Path | Sheet, is_header: IsHeader, choices: Choices, notes: Notes,
    is_id: Callable[[str], bool] | None = None,
) -> Body:  # fmt: skip
    """With `is_id` these are edges, and a line may be one id: a node without neighbours."""
    text = path.text if isinstance(path, Sheet) else read_text(path, table_cost(path), choices)
    if "\0" in text:
        raise InputError(f"{path} is not a UTF-8 text table; save it as CSV UTF-8")
    if re.match(r"(\d+::[^\t\n]*\n){2}", text):  # as in the larger MovieLens sets
        text = text.replace("::", "\t")
    filled = (
        (at, line) for at, line in enumerate(re.finditer("(?m)^.*", text))
        if line[0].strip(SEPARATORS + ' "')
    )  # fmt: skip
    found = dict(islice(filled, SAMPLE_LINES))
    head = {at: line[0] for at, line in found.items()}
    comment = _comment(list(head.values()))
    comments = {at for at, line in head.items() if re.match(rf"{comment}|[#%]\t|sep=.$", line)}
    comments |= {at for at, line in head.items() if line[0] in "#%" and at + 1 in comments}
    lines = [line for at, line in head.items() if at not in comments]
    if not lines:
        raise InputError(f"{path} is empty")
    try:
        separator = "\t" if isinstance(path, Sheet) else _separator(lines, is_id is not None)
        between = " " if separator == " " else "\t"
        rows = {at: cells_of(line.replace("\t", between), separator) for at, line in head.items()}
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}") from None

    start = _first_row(rows, comments, is_header, separator)
    if is_id and not is_header(rows[start]):
        start = next((at for at in head if at < start and is_id(rows[at][0].rstrip(":"))), start)
    above = [at for at in head if at < start]
    for at in [] if choices.skip_titles else above:
        if at not in comments and not _is_title(rows[at], rows[start], is_header(rows[start])):
            raise InputError(
                f"{path}, line {at + 1}: {quote(head[at])} looks like a title above the table, "
                f"which starts on line {start + 1}.\n"
                f"Delete it, or pass {option('skip_titles', True)}."
            )
    two_sided = bool(re.match(r"\s*%\s*bip\b", text))
    text, skipped = _without_comments(text[found[start].start() :], comment)
    if above or skipped:
        notes.add("Skipped", f"{count(len(above) + skipped, 'line')} of title or comment in {path}")
    kept = [row for at, row in rows.items() if at == start or (at > start and at not in comments)]
    return Body(path, text.replace("\t", between).encode(), separator, start, kept, two_sided)


def table_of(body: Body, choices: Choices) -> Table:
    """Every cell as text, without the empty rows, and the empty columns at either side."""
    title, width, lines = str(body.source), max(map(len, body.head)), body.content.count(b"\n")
    task = f"reading {title}, with {lines:,} lines of {width:,} cells,"
    require_memory(16 * lines * width, task, choices.max_memory, "Delete any stray cell")
    try:
        pieces = pd.read_csv(
            io.BytesIO(body.content), sep=body.separator, header=None, names=range(width),
            dtype=object, na_filter=False, skip_blank_lines=False, skipinitialspace=True,
            chunksize=PIECE,
        )  # fmt: skip
        cells = pd.concat(pieces)
    except pd.errors.ParserError as error:
        raise InputError(_parser_message(title, str(error), body.skip)) from None
    cells.index += body.skip + 1
    table = Table(
        title, cells, separator=None if isinstance(body.source, Sheet) else body.separator
    )
    filled = [c for c in range(width) if any(map(str.strip, table.array(c)))] or [0]
    empty = np.arange(len(table))
    for column in filled:
        empty = empty[texts_of(table.array(column)[empty]) == ""] if len(empty) else empty
    table = table.only(list(range(filled[0], filled[-1] + 1))).without(empty)
    return replace(table, padded=filled[-1] < width - 1, two_sided=body.two_sided)


def rows_of_cells(body: Body) -> Iterator[tuple[int, list[str]]]:
    """Line by line, for rows of any length: its number and its cells, unless all are empty."""
    lines = io.TextIOWrapper(io.BytesIO(body.content), "utf-8")
    rows = csv.reader(lines, delimiter=body.separator, skipinitialspace=True)
    try:
        for row in rows:
            if any(cells := [cell.strip() for cell in row]):
                yield body.skip + rows.line_num, cells
    except csv.Error as error:
        raise InputError(f"{body.source}, line {body.skip + rows.line_num}: {error}") from None


def _comment(lines: list[str]) -> str:
    """A pattern. #art may be an id, but not where the lines start with numbers; #N/A is a cell."""
    starts = [line[0] for line in lines if not re.match(r"[#%]+( |$)", line)]
    numbered = sum(map(str.isdecimal, starts)) >= max(0.8 * len(starts), 1)
    return r" *(?:[#%]|//)(?!N/A|[A-Z/0]+[!?]).*" if numbered else r" *[#%]+(?: .*|$)"


def _without_comments(text: str, comment: str) -> tuple[str, int]:
    """And how many there were. The first line stays, and so does whatever is in quotes."""
    if not re.search(r"\n *[#%/]", text):
        return text, 0
    pattern = re.compile(rf'(?<=\n){comment}|("[^"]*")', re.M)
    return pattern.sub(r"\1", text), pattern.findall(text).count("")


def _separator(lines: list[str], of_edges: bool) -> str:
    """A space stands for any run of spaces and tabs, where the lines mix the two."""
    separator, words = guess_separator(lines), [line.split() for line in lines]
    if separator != "\t" and any(separator in line for line in lines):
        return separator
    if not any("\t" in line for line in lines):
        return " " if of_edges else separator
    spaced = [line for line in lines[1:] or lines if re.search(r"\S +\S", line)]
    even = len(set(map(len, words))) == 1 and any("\t" not in line.strip() for line in spaced)
    numbers = of_edges and all(is_number(word) for row in words[1:] or words for word in row)
    named = not is_number(words[0][0]) and len(words[0]) != len(words[-1])  # as "1 000" may be
    return " " if even or (spaced and numbers and not named) else separator


def _first_row(
    rows: dict[int, list[str]], comments: set[int], is_header: IsHeader, separator: str
) -> int:
    """A header that we know by its names, or else the first row that is not one lonely cell."""
    plain = [at for at in rows if at not in comments]
    first = next((at for at in plain if any(rows[at][1:])), plain[0])
    below = [rows[at] for at in plain if at > first]
    if separator == " " and below and not is_header(rows[first]):  # a title's words look like cells
        wider = len(rows[first]) > max(map(len, below))
        if wider and is_number(below[-1][0]) and not is_number(rows[first][0]):
            first = plain[plain.index(first) + 1]
    # numpy.savetxt writes its header as a comment, but with spaces the # would be a cell.
    marked = [at for at in sorted(comments) if at < first and rows[at][0].strip("#%")]
    marked += [at for at in comments if at < first and separator != " "]
    known = next((at for at in plain + marked if any(rows[at][1:]) and is_header(rows[at])), first)
    # A row as full as the supposed header below it is no title: that one only holds the word.
    full = len(rows[first]) == len(rows[known]) > 2 and all(rows[first])
    return first if full and first < known else known


def _is_title(row: list[str], first: list[str], is_known: bool) -> bool:
    """Whether a row above the table's `first` cannot be data. `is_known` says that is a header."""
    cells, words = sum(map(bool, row)), len(" ".join(row).split())
    if is_known and (cells != sum(map(bool, first)) or words > 2 * cells):
        return True
    above_numbers = is_number(first[0]) and not is_number(row[0])
    return above_numbers or row[0].startswith(("#", "%")) or cells == 1 < words


def _parser_message(path: str, error: str, skipped: int) -> str:
    if found := re.search(r"Expected \d+ fields in line (\d+), saw (\d+)", error):
        return (
            f"{path}, line {int(found[1]) + skipped}: {found[2]} cells are more than the rows "
            "above have; put a cell that holds the separator in double quotes"
        )
    if found := re.search(r"inside string starting at row (\d+)", error):
        return f"{path}, line {int(found[1]) + skipped + 1}: a double quote is never closed"
    return f"{path} is not a table: {error.strip()}"

"""A column's cells as numbers, however they are spelled."""

import csv
import io
import math
import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import quote
from ngat_np.errors import InputError
from ngat_np.readers.cells import texts_of
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

GAPS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "–", "—", "."})
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
MANY = 10_000  # cells
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # of decimals, and of thousands


def read_numbers(table: Table, column: int, decimal: str | None, needed: bool) -> Array | None:
    """(rows,) with NaN for a gap. None for a column of text or of gaps, unless it is `needed`."""
    values, wrong = parse_column(table, column, decimal)
    if not needed and np.isfinite(values).sum() < max(wrong.sum(), 1):
        return None
    if wrong.any():
        row = int(wrong.argmax())
        name = table.name(column)
        others = f", or pass {option('ignore', name)} or {option('categories', name)}"
        raise InputError(
            f"{table.where(row, column)}: {quote(table.row(row)[column])} is not a finite number."
            f"\nMend or empty the cell{'' if needed else others}."
        )
    return values


def parse_column(table: Table, column: int, decimal: str | None) -> tuple[Array, Array]:
    """The values, and which cells are neither a number nor a gap."""
    cells = table.array(column)
    if cells.dtype.kind in "biuf":
        return cells.astype(float), np.isinf(cells)
    if (decimal or ("comma" if table.separator == ";" else "point")) == "point":
        with suppress(ValueError):  # the usual column, of plain numbers only, in one quick step
            return _plain_numbers(cells), np.zeros(len(cells), bool)
    codes, texts = table.distinct(column)
    values = _parse(texts, decimal or "point")
    if decimal is None and (table.separator == ";" or "," in "".join(texts)):
        other = _parse(texts, "comma")
        lead = np.isfinite(other).sum() - np.isfinite(values).sum()
        differs = (np.abs(other - values) > 0)[codes]
        if lead > 0:
            values = other
        elif lead == 0 and differs.any():
            row = int(differs.argmax())
            raise InputError(
                f"{table.where(row, column)}: {quote(texts[codes[row]])} may be "
                f"{values[codes[row]]:g} or {other[codes[row]]:g}.\n"
                f"Say which mark is the decimal one: {option('decimal', 'point')} or "
                f"{option('decimal', 'comma')}."
            )
    wrong = np.isnan(values)
    wrong[wrong] = [text.casefold() not in GAPS for text in texts[wrong]]
    return values[codes], wrong[codes]


def read_vectors(table: Table, column: int) -> Array | None:
    """(rows, K) if each cell holds K numbers, as "0.5,1,2" and "[0.5 1 2]" do. Else None."""
    sample = [text for text in texts_of(table.array(column)[:200]) if text]
    if not re.search(r"[,;|\s]", "".join(sample)):
        return None
    lengths = Counter(len(_vector(text)) for text in sample)
    width, agreeing = lengths.most_common(1)[0] if sample else (0, 0)
    if width < 2 or agreeing < 0.7 * len(sample):
        return None
    if any(np.isfinite(_parse(np.array(sample, object), mark)).mean() > 0.9 for mark in _MARKS):
        return None  # 1,5 and 1,234,567 are single numbers
    values = np.full((len(table), width), np.nan)
    for row, text in enumerate(table.text(column)):
        if len(vector := _vector(text)) == width:
            values[row] = vector
        elif text.casefold() not in GAPS:
            leave_out = option("ignore", table.name(column))
            raise InputError(
                f"{table.where(row, column)}: {quote(text)} is not {width} finite numbers, as the "
                f"other cells are.\nMend or empty it, or pass {leave_out}."
            )
    return values


def _vector(text: str) -> list[float]:
    """Empty for other text, such as a telephone number's few groups of digits."""
    inner = text.strip("[](){} ")
    parts = re.split(r"\s*[;|]\s*" if re.search("[;|]", inner) else r"\s*,\s*|\s+", inner)
    if inner == text and len(parts) < 6 and not re.search("[,;|.]", text):
        return []
    with suppress(ValueError):
        vector = [float(part.replace(",", ".")) for part in parts]
        return [] if any(map(math.isinf, vector)) else vector
    return []


def _plain_numbers(cells: Array) -> Array:
    """ValueError unless every cell is empty or a finite number as Python writes it."""
    is_bytes = cells.dtype.kind == "S"
    filled = cells != (b"" if is_bytes else "")
    values, cells = np.full(len(cells), np.nan), cells[filled]
    if is_bytes and len(cells) > MANY:
        values[filled] = _by_pandas(cells)
    else:
        values[filled] = cells.astype(float)
    underscore = b"_" in cells.tobytes() if is_bytes else "_" in "".join(cells)
    if underscore or not np.isfinite(values[filled]).all():  # Python reads 1_2 as 12
        raise ValueError
    return values


def _by_pandas(cells: Array) -> Array:
    """Its parser is three times as fast as NumPy's, but takes a millisecond to start."""
    lines = np.pad(cells.view(np.uint8).reshape(len(cells), -1), ((0, 0), (0, 1)))
    lines[:, -1] = ord("\n")
    text = io.BytesIO(lines.tobytes().translate(None, b"\0"))
    options = {
        "sep": "\x1f",
        "header": None,
        "dtype": float,
        "na_filter": False,
        "quoting": csv.QUOTE_NONE,
    }
    return pd.read_csv(text, **options).to_numpy().reshape(len(cells))


def _parse(texts: Array, decimal: str) -> Array:
    """NaN for what is not a finite number with this decimal mark."""
    mark, thousands = _MARKS[decimal]
    values = np.full(len(texts), np.nan)
    if decimal == "point":
        values[:] = pd.to_numeric(texts, errors="coerce")
    group = f"[{thousands}'’\\s]"
    number = re.compile(
        rf"[-+]?([1-9]\d{{0,2}}({group}\d{{3}})+|\d+|(?=[{mark}]\d))([{mark}]\d*)?(e[-+]?\d+)?"
    )
    for at in np.flatnonzero(np.isnan(values)):
        text = texts[at].casefold().replace("−", "-")
        if number.fullmatch(text):
            values[at] = float(re.sub(group, "", text).replace(mark, "."))
        else:
            values[at] = TRUTH.get(text, np.nan)
    return np.where(np.isfinite(values), values, np.nan)

"""A column's cells as numbers, however they are spelled."""

import math
import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import quote
from ngat_np.errors import InputError
from ngat_np.readers.cells import gaps, texts_of
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}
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
    codes, texts = pd.factorize(cells)
    texts = texts_of(texts)
    values = parse_texts(texts, decimal or "point")
    if decimal is None and (table.separator == ";" or "," in "".join(texts)):
        other = parse_texts(texts, "comma")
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
    wrong[wrong] = ~gaps(texts[wrong])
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
    if any(
        np.isfinite(parse_texts(np.array(sample, object), mark)).mean() > 0.9 for mark in _MARKS
    ):
        return None  # 1,5 and 1,234,567 are single numbers
    values = np.full((len(table), width), np.nan)
    texts = table.text(column)
    for row in np.flatnonzero(~gaps(texts)).tolist():
        if len(vector := _vector(texts[row])) != width:
            raise InputError(
                f"{table.where(row, column)}: {quote(texts[row])} is not {width} finite numbers, "
                f"as the other cells are.\nMend or empty it, or pass "
                f"{option('ignore', table.name(column))}."
            )
        values[row] = vector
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


def parse_texts(texts: Array, decimal: str) -> Array:
    """NaN for what is not a finite number with this decimal mark."""
    mark, thousands = _MARKS[decimal]
    if decimal != "point" or re.search(r"[^\d.eE+-]", "".join(texts)):
        grouped = re.compile(rf"[-+]?[1-9]\d{{0,2}}([{thousands}'’\s]\d{{3}})+([{mark}]\d*)?")

        def plain(text: str) -> str:
            """As Python writes it. A mark of thousands in a wrong place spoils it."""
            text = TRUTH.get(text.casefold(), text).replace("−", "-")
            text = re.sub(rf"[{thousands}'’\s]", "", text) if grouped.fullmatch(text) else text
            return "" if thousands in text else text.replace(mark, ".")

        texts = np.array(list(map(plain, texts)), object)
    values = pd.to_numeric(texts, errors="coerce").astype(float)
    return np.where(np.isfinite(values), values, np.nan)

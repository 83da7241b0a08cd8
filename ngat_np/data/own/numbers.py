"""A column's cells as numbers, however they are spelled."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.own.notes import quote
from ngat_np.data.own.table import Table
from ngat_np.errors import InputError

GAPS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "–", "—", "."})
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # of decimals, and of thousands


def read_numbers(table: Table, column: int, decimal: str | None, needed: bool) -> Array | None:
    """(rows,) with NaN for a gap. None for a column of text or of gaps, unless it is `needed`."""
    values, wrong = parse_column(table, column, decimal)
    if not needed and np.isfinite(values).sum() < max(wrong.sum(), 1):
        return None
    if wrong.any():
        row = int(wrong.argmax())
        flag = (
            "" if needed else f", or leave the column out with --ignore {quote(table.name(column))}"
        )
        raise InputError(
            f"{table.where(row, column)}: {quote(table.row(row)[column])} is not a finite number."
            f"\nMend or empty the cell{flag}."
        )
    return values


def parse_column(table: Table, column: int, decimal: str | None) -> tuple[Array, Array]:
    """The values, and which cells are neither a number nor a gap."""
    cells = table.cells[column].to_numpy()
    if cells.dtype.kind in "biuf":
        return cells.astype(float), np.isinf(cells)
    if (decimal or ("comma" if table.separator == ";" else "point")) == "point":
        with suppress(ValueError):  # the usual column, of plain numbers only, in one quick step
            values = cells.astype(float)
            if np.isfinite(values).all() and "_" not in "".join(cells):  # Python reads 1_2 as 12
                return values, np.zeros(len(cells), bool)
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
                "Say which mark is the decimal one: --decimal point or --decimal comma."
            )
    wrong = np.isnan(values)
    wrong[wrong] = [text.casefold() not in GAPS for text in texts[wrong]]
    return values[codes], wrong[codes]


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

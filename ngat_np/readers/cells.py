"""What a cell holds: its text, a gap, a number. Whole columns are left to pandas."""

import csv
import io
import re
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array

MORE_GAPS = ["NAN", "NONE", "?", "-", "–", "—", "."]  # than pandas knows in capitals
# Whole numbers that have lost no digit, as pandas, numpy.savetxt, R and spreadsheets write them.
_WHOLE = re.compile(r"-?\d{1,15}\.0+|\d(\.\d{15,}|\.\d)?e\+(0\d|1[0-4])|\d(\.\d+)?E\+0[0-2]")


def as_typed(value: Any) -> str:
    """A value as one would type it. 7.0 is 7: pandas turns integers beside a gap to floats."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        exact = abs(np.spacing(value)) <= 1
        return str(int(value)) if exact else np.format_float_scientific(value)
    if isinstance(value, list | tuple) and any(isinstance(part, np.generic) for part in value):
        value = type(value)(np.asarray(part).tolist() for part in value)
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def texts_of(cells: Array) -> Array:
    """Each cell as it would be typed. A column holds either text or numbers."""
    convert: Any = {"O": str.strip, "i": str, "u": str}.get(cells.dtype.kind, as_typed)
    return np.fromiter(map(convert, cells), object, len(cells))


def distinct(cells: Array) -> tuple[Array, Array]:
    """Codes (rows,) and texts in the order of their first cell, such that texts[codes] is all."""
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    texts = texts_of(values)
    if values.dtype != object or (texts == values).all():
        return codes, texts
    merged, texts = pd.factorize(texts)  # some differed only in the spaces around them
    return merged[codes], texts


def gaps(texts: Array) -> Array:
    """Whether each text stands for a missing value, in any letter case: NA, null, ? and so on."""
    if not any(texts):
        return np.ones(len(texts), bool)
    lines = pd.Series(texts).to_csv(index=False, quoting=csv.QUOTE_ALL).upper()
    return pd.read_csv(io.StringIO(lines), dtype=object, na_values=MORE_GAPS).isna().values[:, 0]


def whole(text: str) -> str:
    """7 for 7.0, and 100000 for 1e+05. Other text stays."""
    return str(int(float(text))) if _WHOLE.fullmatch(text) and float(text).is_integer() else text


def without_digits(text: str) -> str:
    """The same for u7 and u123, as ids of one kind mostly are."""
    return re.sub(r"\d+", "0", text)


def is_number(text: str) -> bool:
    """With either decimal mark."""
    try:
        return bool(np.isfinite(float(text.replace(",", "."))))
    except ValueError:
        return False

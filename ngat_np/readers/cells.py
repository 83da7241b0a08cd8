"""Work on a whole column of cells at once.

Short cells of a file are kept as UTF-8 bytes of one width, a multiple of 8. Making a Python string
of each would take most of the time of reading, so only the distinct ones become strings.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, and with well-mixed bits


def as_typed(value: Any) -> str:
    """A value as one would type it. 7.0 is 7: pandas turns integers beside a gap to floats."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, list | tuple) and any(isinstance(part, np.generic) for part in value):
        value = type(value)(np.asarray(part).tolist() for part in value)
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def texts_of(cells: Array) -> Array:
    """Each cell as it would be typed."""
    if cells.dtype.kind == "S":
        texts = b"\0".join(cells.tolist()).decode().split("\0", len(cells) - 1)
        return np.fromiter(map(str.strip, texts), object, len(cells))
    return np.array(list(map(str if cells.dtype.kind in "iu" else as_typed, cells)), object)


def distinct(cells: Array) -> tuple[Array, Array]:
    """Codes (rows,) and texts in the order of their first cell, such that texts[codes] is all."""
    if cells.dtype.kind == "S":
        codes, values = _distinct_bytes(cells)
    else:
        codes, values = pd.factorize(cells, use_na_sentinel=False)
    texts = texts_of(values)
    if cells.dtype.kind == "S" and len("".join(texts).encode()) == np.char.str_len(values).sum():
        return codes, texts  # no spaces were taken off, so no two have become the same
    merged, texts = pd.factorize(texts)
    return merged[codes], texts


def blank(cells: Array) -> Array:
    """(rows,) whether a cell is empty, or all spaces."""
    found = np.ones(len(cells), bool)
    if cells.dtype.kind == "S":
        starts = cells.astype("S1").view(np.uint8)
        found = (starts <= ord(" ")) | (starts > 127)
    codes, texts = distinct(cells[found])
    found[found] = (texts == "")[codes]
    return found


def whole(text: str) -> str:
    """7 for 7.0 and 7.000e+00, as pandas and numpy.savetxt write ids. Other text stays."""
    if re.fullmatch(r"\d{1,15}\.0+|\d\.\d{15,}e\+(0\d|1[0-4])", text) and float(text).is_integer():
        return str(int(float(text)))
    return text


def without_digits(text: str) -> str:
    """The same for u7 and u123, as ids of one kind mostly are."""
    return re.sub(r"\d+", "0", text)


def is_number(text: str) -> bool:
    """With either decimal mark."""
    try:
        return bool(np.isfinite(float(text.replace(",", "."))))
    except ValueError:
        return False


def _distinct_bytes(cells: Array) -> tuple[Array, Array]:
    """pandas groups integers quickly, so the cells are hashed. The result is then checked."""
    width = -(-cells.itemsize // 8)
    words = np.ascontiguousarray(cells, f"S{8 * width}").view(np.uint64).reshape(-1, width)
    hashes = np.zeros(len(cells), np.uint64)
    for word in words.T:
        hashes ^= word
        hashes *= _MIXER
        hashes ^= hashes >> np.uint64(29)
    codes = pd.factorize(hashes, size_hint=len(cells) // 16 + 1)[0]  # a small table stays in cache
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
    if np.array_equal(words[firsts].take(codes, axis=0), words):
        return codes, cells[firsts]
    codes, values = pd.factorize(cells.astype(object))
    return codes, values.astype(cells.dtype)

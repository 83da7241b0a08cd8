"""Write CSV files in which users' text stays text, also when a spreadsheet opens them."""

import csv
import re
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array

ROWS_AT_A_TIME = 10_000

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_PLAIN, _DASH = re.compile(r"[\w ./:-]*"), re.compile(r"\n *-")
_HARMLESS = re.compile(r" *[+-](([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?)? *")


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if it starts like a formula. A number such as -5 is kept."""
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def write_csv(table: pd.DataFrame, target: Path | IO[str]) -> None:
    """UTF-8 with commas, and six digits for a fraction. Any text comes back as one cell."""
    if isinstance(target, Path):
        with target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            return write_csv(table, file)
    formats, columns = zip(*(_column(values) for _, values in table.items()))
    row = ",".join(formats) + "\n"
    target.write(",".join(_cells(list(table.columns))) + "\n")
    for start in range(0, len(table), ROWS_AT_A_TIME):
        part = (column[start : start + ROWS_AT_A_TIME].tolist() for column in columns)
        target.write("".join(map(row.__mod__, zip(*part))))


def _column(values: pd.Series) -> tuple[str, Array]:
    """A % format, and the values for it. One format a row is five times as fast as `to_csv`."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "%s", _cells([*values.cat.categories, ""])[values.cat.codes]
    fractions = values.dtype.kind == "f"
    if values.dtype.kind in "iuf" and not values.hasnans:
        return "%.6g" if fractions else "%d", values.to_numpy()
    if fractions:
        values = values.map("{:.6g}".format, na_action="ignore")
    return "%s", _cells(values.to_numpy(object, na_value="").tolist())


def _cells(values: list[Any]) -> Array:
    """Each value as the CSV library quotes it. It quotes the letters of its line ending."""
    with suppress(TypeError):  # unless all are text
        if _PLAIN.fullmatch("".join(values)) and not _DASH.search("\n" + "\n".join(values)):
            return np.array(values, object)  # as most ids are: nothing to quote or to guard
    distinct, lines = list(dict.fromkeys(values)), list[str]()
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n")
    writer.writerows((as_text(str(value)), "") for value in distinct)
    cells = [line[: -len(",\r\n")] for line in lines]
    if len(distinct) < len(values):
        cells = list(map(dict(zip(distinct, cells)).__getitem__, values))
    return np.array(cells, object)

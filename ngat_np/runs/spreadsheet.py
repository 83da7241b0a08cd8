"""Write CSV files in which users' text stays text, also when a spreadsheet opens them."""

import csv
import re
from pathlib import Path
from typing import IO, Any

import pandas as pd

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r" *[+-](([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?)? *")


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if it starts like a formula. A number such as -5 is kept."""
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def write_csv(table: pd.DataFrame, target: Path | IO[str], **options: Any) -> None:
    """UTF-8 with commas, and six digits for a fraction. Any text comes back as one cell."""
    table, texts = table.rename(columns=as_text), set(table.columns)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        guarded = {cell: as_text(cell) for cell in table[name].dropna().unique()}
        table[name] = table[name].map(guarded)
        texts |= guarded.keys()
    for name in {"predicted", "label"}.intersection(table.select_dtypes("float")):
        table[name] = table[name].map("{:.12g}".format, na_action="ignore")  # in the user's units
    # Before Python 3.13, the csv module leaves a carriage return unquoted.
    quoting = csv.QUOTE_ALL if any("\r" in text for text in texts) else csv.QUOTE_MINIMAL
    table.to_csv(
        target, index=False, float_format="%.6g", lineterminator="\n", quoting=quoting,
        errors="backslashreplace", **options,
    )  # fmt: skip

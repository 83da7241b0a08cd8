"""A label column that holds a quantity."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, quote
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed, gaps
from ngat_np.readers.choices import Choices
from ngat_np.readers.numbers import parse_column, parse_texts
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

MAX_CODES = 200  # more numbers than this are seldom codes for classes
_UNIT = r"\s*[$€£¥%]\s*"
STAND_INS = (-1, -9, -99, -999, -9999, -99999, 999, 9999, 99999)  # what people write for a gap


def is_quantity(table: Table, column: int, choices: Choices) -> bool:
    """Over 10 different fractions are, and over 20 whole numbers unless they look like codes."""
    codes, texts = table.distinct(column)
    kept = ~gaps(texts) & (texts != as_typed(choices.unlabelled))
    texts, sizes = texts[kept], np.bincount(codes)[kept]
    if len(texts) <= 10 or any(re.fullmatch(r"0\d+", text) for text in texts):
        return False
    texts = np.array([re.sub(rf"{_UNIT}|^\(|[)-]$", "", text) for text in texts], object)
    point, comma = (parse_texts(texts, mark) for mark in ("point", "comma"))
    values = np.where(np.isnan(point), comma, point)
    numbers = np.unique(values[np.isfinite(values)])
    if len(numbers) <= 10 or np.isfinite(values).mean() < 0.9:
        return False
    if (numbers % 1).any() or len(numbers) > max(20, sizes.sum() / 2):
        return True
    few, common, steps = len(numbers) <= MAX_CODES, np.median(sizes) >= 10, np.diff(numbers)
    counting = numbers[0] >= -1 and numbers[-1] < 1.1 * len(numbers) and (few or common)
    scattered = few and common and steps.mean() > 3 * steps.min()  # as 111, 112, 211, 311
    return len(numbers) > 20 and not (counting or scattered)


def read_quantity(
    table: Table, columns: list[int], choices: Choices, notes: Notes
) -> tuple[Array, list[str]]:
    """(rows,) numbers with NaN for none, and the column's name."""
    (column,), none = columns, as_typed(choices.unlabelled)
    where = f"{table.title}, {table.column_title(column)}"
    if none or table.array(column).dtype == object:
        cells = pd.Series(table.text(column), table.cells.index, object)
        cells = cells.mask(cells.str.casefold() == none.casefold(), "")
        if len(set(re.findall(_UNIT, "".join(cells).replace(" ", "")))) == 1:  # as in $5 or 12%
            cells = cells.str.replace(_UNIT, "", regex=True)
        table = replace(table, cells=table.cells.copy(deep=False))
        table.cells[column] = cells
    values, wrong = parse_column(table, column, choices.decimal)
    if wrong.any():
        text = table.row(row := int(wrong.argmax()))[column]
        raise InputError(
            f"{table.where(row, column)}: {quote(text)} is not a finite number.\nMend or empty "
            f"the cell, or pass {option('unlabelled', text)} or {option('label_kind', 'class')}."
        )
    if none:
        values[values == parse_texts(np.array([none], object), "point")] = np.nan
    numbers = np.unique(values[np.isfinite(values)])
    if len(numbers) < (2 if choices.for_training else 1):
        found = f"only one value, {numbers[0]:g}" if len(numbers) else "no labels"
        raise InputError(f"{where} has {found}. Choose another column with {option('label')}")
    if not none and len(numbers) > 10:
        _refuse_stand_in(numbers, where)
    span = f"from {numbers[0]:g} to {numbers[-1]:g}, with the mean {np.nanmean(values):.4g}"
    notes.add("Label", f"{table.name(column)}, a number {span}")
    return values, [table.name(column)]


def _refuse_stand_in(numbers: Array, where: str) -> None:
    """-999 is suspect if it is the only negative one of the sorted numbers, or far from all."""
    for value, others in ((numbers[0], numbers[1:]), (numbers[-1], numbers[:-1])):
        apart = value < 0 <= others[0] or abs(value) > 10 * np.abs(others).max()
        if value in STAND_INS and apart:
            raise InputError(
                f"{where}: is {value:g} a value, or does it mean that there is no label?\nPass "
                f"{option('unlabelled', f'{value:g}')} if it is no label, or "
                f"{option('unlabelled', 'NA')} if it is a value."
            )

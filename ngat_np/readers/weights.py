"""The weight of each row of an edge table."""

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number
from ngat_np.readers.choices import Choices
from ngat_np.readers.numbers import parse_column
from ngat_np.readers.table import Table, from_frame, loosely
from ngat_np.readers.wording import option

WEIGHT_NAMES = ("weight", "weights", "value", "count", "strength", "edgeweight")


def read_weights(table: Table, ends: list[int], choices: Choices, notes: Notes) -> Array | None:
    """(rows,) or None if none are asked for. The notes name the columns that are left over."""
    others = [column for column in range(len(table.header)) if column not in ends]
    likely, weights = _likely(table, others), None
    if np.ndim(choices.weights):
        weights = _checked(_as_table(choices.weights, len(table)), 0, choices, notes)
    elif choices.weights is not None:
        column = _column(table, others, likely, choices.weights)
        weights = _checked(table, column, choices, notes)
        others.remove(column)
    if others:
        advice = ""
        if weights is None and likely:
            typed = table.header[likely[0]] or likely[0] + 1
            advice = f" (there are weights to be used: {option('weights', typed)})"
        notes.add("Ignored", f"of the edges: {some([table.name(c) for c in others])}{advice}")
    return weights


def _likely(table: Table, others: list[int]) -> list[int]:
    """The columns that are named like weights, or else those that start with a number."""
    named = [column for column in others if loosely(table.header[column]) in WEIGHT_NAMES]
    first = table.row(0) if len(table) else table.header
    numeric = [c for c in others if is_number(first[c])]
    return named or [c for c in numeric if c > 0 and loosely(table.header[c]) != "id"]


def _column(table: Table, others: list[int], likely: list[int], name: str | int) -> int:
    if not others:
        raise InputError(
            f"{table.title} has no weights beside the ends; leave out {option('weights')}"
        )
    if name is True:
        if len(found := likely or others) > 1:
            names = some([table.name(column) for column in found])
            raise InputError(
                f"{table.title}: the weights could be {names}; choose with {option('weights')}"
            )
        return found[0]
    numbered = str(name).isdecimal() and table.look_up(str(name)) is None
    column = int(name) - 1 if numbered else table.find(str(name), option("weights"))
    if column not in others:
        names = some([table.name(other) for other in others])
        raise InputError(
            f"{table.title}: the weights cannot be {name}; beside the ends are {names}"
        )
    return column


def _as_table(weights: Array, rows: int) -> Table:
    if np.shape(weights) not in ((rows,), (rows, 1)):
        raise InputError(f"{rows:,} edges need as many weights, not shape {np.shape(weights)}")
    return from_frame(pd.DataFrame({"weights": np.ravel(weights)}), "the edges")


def _checked(table: Table, column: int, choices: Choices, notes: Notes) -> Array:
    weights, _ = parse_column(table, column, choices.decimal)
    if (wrong := ~((weights >= 0) & (weights < 1e30))).any():
        row = int(wrong.argmax())
        cell = table.row(row)[column]
        fault = "negative" if weights[row] < 0 else "too large" if weights[row] > 0 else "no number"
        fault = f"{quote(cell)} is {fault}" if cell else "is missing"
        raise InputError(
            f"{table.where(row, column)}: the weight {fault}.\n"
            f"Give every edge a weight of 0 or more, or leave out {option('weights')}."
        )
    span = f", from {weights.min():g} to {weights.max():g}" if len(weights) else ""
    notes.add("Edges", f"weights in {table.name(column)}{span}")
    return weights

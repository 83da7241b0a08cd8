"""What an edge table says beside the ends: whether a row is a link at all, and its weight."""

import re

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number
from ngat_np.readers.choices import Choices, says_none
from ngat_np.readers.edge_features import names_asked
from ngat_np.readers.numbers import TRUTH, parse_column
from ngat_np.readers.splitting import split_like
from ngat_np.readers.table import Table, from_frame, loosely, named_like_an_id
from ngat_np.readers.wording import option

WEIGHT_NAMES = ("weight", "weights", "value", "count", "strength", "edgeweight", "edgeattr")
_LINK = re.compile(r"(is|has|are)?(link|linked|edge|connected|(link|edge)?exists?)")
_MAYBE_LINK = re.compile(r"(is|edge|link)?(label|y|class|target|truth|positive|sign|weight)|")
_SAYS = dict.fromkeys(["pos", "positive", "link", "edge", "real"], 1.0)
_SAYS |= dict.fromkeys(["neg", "negative", "nonlink", "nolink", "nonedge", "noedge", "fake"], 0.0)
_WHEN = re.compile(r".*(timestamp|date|year|createdat)|(date)?time|ts|created")
_TIME = re.compile(rf"{_WHEN.pattern}|.*time|t|day|month|start|end|key")


def read_edge_columns(
    table: Table, ends: list[int], features: list[int], choices: Choices, notes: Notes
) -> tuple[Array, Array | None]:
    """(rows,) whether each is a link, and its weight if that is asked for."""
    others = [column for column in range(len(table.header)) if column not in ends]
    if not len(table):  # a graph without edges has no weights to find
        return np.ones(0, bool), None if choices.weights is None else np.ones(0)
    # A feature's meaning is settled, unless a wildcard took it, which may match `is_link` too.
    settled = [] if any("*" in name for name in names_asked(choices)) else features
    free = [column for column in others if column not in settled]
    if not says_none(choices.split) and (parts := split_like(table, free)):
        raise InputError(
            f"{table.title}, {table.column_title(parts[0])} splits the edges, and links cannot "
            "take a given split.\nKeep only the rows to train on, or pass "
            f"{option('split', 'none')} to use all rows and split by chance."
        )
    weights, linked = None, np.ones(len(table), bool)
    if np.ndim(choices.weights):
        weights = _checked(_as_table(choices.weights, len(table)), 0, choices, notes)
    elif choices.weights is not None:
        column = _weight_column(table, free if choices.weights is True else others, choices)
        free = [other for other in free if other != column]
        weights = _checked(table, column, choices, notes)
    says = _link_column(table, free, choices)
    others = [column for column in free if column != says and column not in features]
    if says is not None:
        values = _link_values(table, says, choices)
        if np.isnan(values).any():
            where = table.where(int(np.isnan(values).argmax()), says)
            raise InputError(f"{where} should say whether the pair is a link: write 1 or 0")
        linked = values > 0
        notes.add("Edges", f"{table.name(says)} says which rows are links")
    if others:
        likely = _likely_weights(table, others) if choices.weights is None else []
        usable = (c for c in likely if _are_weights(_values(table, c, choices)).all())
        advice = ""
        if (best := next(usable, None)) is not None:
            advice = f" (there are weights to be used: {option('weights', _typed(table, best))})"
        notes.add("Ignored", f"of the edges: {some([table.name(c) for c in others])}{advice}")
        if kinds := [c for c in others[:8] if c not in likely and _varies(table, c)]:
            names = ",".join(str(_typed(table, column)) for column in kinds)
            notes.add("Ignored", f"to use as features: {option('edge_features', names)}")
    times = [table.name(c) for c in others if _WHEN.fullmatch(loosely(table.header[c]))]
    if times and choices.label is None and choices.for_training:
        notes.add("Ignored", f"the order of {times[0]}: links are held out by chance, not by time")
    return linked, weights


def _varies(table: Table, column: int) -> bool:
    """Whether its first cells are neither all the same, nor as different as ids and dates are."""
    return 1 < len(set(first := table.array(column)[:1000])) <= len(first) / 2


def _link_column(table: Table, others: list[int], choices: Choices) -> int | None:
    """The chosen one, or one that is named so. One that may mark non-links is asked about."""
    if choices.linked is not None:
        return (
            None if says_none(choices.linked) else _named(table, others, choices.linked, "linked")
        )
    likely = _likely_weights(table, others)
    for column in others:
        name, values = loosely(table.header[column]), _link_values(table, column, choices)
        flags = set(np.unique(values[~np.isnan(values)])) in ({0, 1}, {-1, 1}, {-1, 0, 1})
        if flags and _LINK.fullmatch(name):
            return column
        for_links = choices.label is None  # then the edges are what is predicted
        signed = for_links and column in likely[:1] and (values < 0).any()
        if signed or (flags and (_MAYBE_LINK.fullmatch(name) or (for_links and len(others) == 1))):
            raise InputError(
                f"{table.title}, {table.column_title(column)} is 0, negative or false in "
                f"{int((values <= 0).sum()):,} of {len(table):,} rows. Are those pairs links?\n"
                f"Pass {option('linked', _typed(table, column))} to leave them out, or "
                f"{option('linked', 'none')} if every row is a link."
            )
    return None


def _likely_weights(table: Table, others: list[int]) -> list[int]:
    """The columns that are named like weights, or else the numbers that are no ids or times."""
    if named := [column for column in others if loosely(table.header[column]) in WEIGHT_NAMES]:
        return named
    first, found = table.row(0), []
    for column in others:
        name, start = table.header[column], table.array(column)[:20]
        if not is_number(first[column]) or named_like_an_id(name) or _TIME.fullmatch(loosely(name)):
            continue
        sizes = pd.to_numeric(start, errors="coerce").astype(float)
        counting = len(sizes) > 5 and (np.diff(sizes) == 1).all()
        # Seconds since 1970, and dates as 20240131, are all large and of one size.
        dated = sizes.min() > 1e7 and sizes.max() < 2.5 * sizes.min()
        if (name or column) and not counting and not dated:
            found.append(column)
    return found


def _weight_column(table: Table, others: list[int], choices: Choices) -> int:
    if not others:
        raise InputError(
            f"{table.title} has no weights beside the ends; leave out {option('weights')}"
        )
    if choices.weights is not True:
        return _named(table, others, choices.weights, "weights")
    if len(found := _likely_weights(table, others)) != 1:
        names = some([table.name(column) for column in found or others])
        doubt = f"the weights could be {names}" if found else f"{names} seems to hold no weights"
        raise InputError(f"{table.title}: {doubt}; name their column with {option('weights')}")
    return found[0]


def _named(table: Table, others: list[int], name: str | int, keyword: str) -> int:
    numbered = str(name).isdecimal() and table.look_up(str(name)) is None
    column = int(name) - 1 if numbered else table.find(str(name), option(keyword))
    if column not in others:
        names = some([table.name(other) for other in others]) or "none"
        raise InputError(
            f"{table.title}: {option(keyword)} cannot name {name}; the free columns are {names}"
        )
    return column


def _typed(table: Table, column: int) -> str | int:
    return table.header[column] or column + 1


def _values(table: Table, column: int, choices: Choices) -> Array:
    """For a column that may go unused, so that a doubt about its decimal mark stops nothing."""
    try:
        return parse_column(table, column, choices.decimal)[0]
    except InputError:
        return np.full(len(table), np.nan)


def _link_values(table: Table, column: int, choices: Choices) -> Array:
    """(rows,) above 0 for a link, and NaN where a cell does not tell."""
    first = loosely(table.row(0)[column])
    if first in _SAYS:
        codes, texts = table.distinct(column)
        return np.array([_SAYS.get(loosely(text), np.nan) for text in texts])[codes]
    tells = not first or is_number(first) or first in TRUTH
    return _values(table, column, choices) if tells else np.full(len(table), np.nan)


def _are_weights(values: Array) -> Array:
    return (values >= 0) & (values < 1e30)


def _as_table(weights: Array, rows: int) -> Table:
    if np.shape(weights) not in ((rows,), (rows, 1)):
        raise InputError(f"{rows:,} edges need as many weights, not shape {np.shape(weights)}")
    return from_frame(pd.DataFrame({"weights": np.ravel(weights)}), "the edges")


def _checked(table: Table, column: int, choices: Choices, notes: Notes) -> Array:
    weights, _ = parse_column(table, column, choices.decimal)
    if (wrong := ~_are_weights(weights)).any():
        row = int(wrong.argmax())
        cell = table.row(row)[column]
        fault = "negative" if weights[row] < 0 else "too large" if weights[row] > 0 else "no number"
        fault = f"{quote(cell)} is {fault}" if cell else "is missing"
        raise InputError(
            f"{table.where(row, column)}: the weight {fault}.\n"
            f"Give every edge a weight of 0 or more, or leave out {option('weights')}."
        )
    span = f"from {weights.min():g} to {weights.max():g}"
    notes.add("Edges", f"weights in {table.name(column)}, {span}")
    return weights

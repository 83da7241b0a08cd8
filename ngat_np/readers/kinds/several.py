"""Several labels a row: as a list in one cell, or as a yes-or-no column for each."""

import re
from collections import Counter

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.labels import Listed
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed, gaps, is_number
from ngat_np.readers.choices import Choices
from ngat_np.readers.kinds.classes import natural_order, spelling
from ngat_np.readers.limits import require_memory
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

MARKS = {
    **dict.fromkeys(("1", "yes", "y", "true", "t", "x"), 1.0),
    **dict.fromkeys(("0", "no", "n", "false", "f"), 0.0),
}
_RANGE = re.compile(r"\([^,]+,[^,]+\]|\[[^,]+,[^,]+\)")  # as pandas.cut names a class
_BRACKETS = re.compile(r"\[.*\]|\(.*\)|\{.*\}|set\(\)", re.S)
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_BETWEEN_QUOTES = r"(?<=['\"])\s+(?=['\"])"
# These are common within a label. So they need the user's word that there are lists, and proof.
_OTHER_SEPARATORS = r"\n", "/", r"(?<=[^+])\+(?=[^+])", "::", r"\s+"


def is_list(table: Table, column: int, choices: Choices) -> bool:
    """art|law is two labels if each part also stands alone, or in another place of a list.

    So "Salem, OR" is one. Lists in square brackets need no such proof, but ranges do not count.
    """
    texts = table.distinct(column)[1]
    texts = texts[~gaps(texts)]
    if not re.search(r"[|;,\[]", "".join(texts)) or any(map(_RANGE.fullmatch, texts)):
        return False
    has_decimal_comma = table.separator == ";" or choices.decimal == "comma"
    if (numeric := all(map(is_number, texts))) and has_decimal_comma:
        return False
    proven = _proven(_lists(texts, choices))
    if all(text.startswith("[") and text.endswith("]") for text in texts):
        return bool(proven)
    return sum(proven) > (0.9 * len(proven) if numeric else 0)  # decimals repeat by chance


def _proven(lists: list[list[str]]) -> list[bool]:
    """For each list of two or more, whether all its parts also stand alone or in another place."""
    places = dict[str, set[int]]()
    for parts in lists:
        for place, part in enumerate(parts):
            places.setdefault(part, set()).add(place if len(parts) > 1 else -1)
    return [all(len(places[part]) > 1 for part in parts) for parts in lists if len(parts) > 1]


def read_several(
    table: Table, columns: list[int], choices: Choices, notes: Notes
) -> tuple[Array, list[str]]:
    """(rows, L) of 1, 0 and NaN, and the names of the L labels."""
    texts = table.distinct(columns[0])[1]
    if columns[1:] or all(spelling(text).casefold() in MARKS for text in texts[~gaps(texts)]):
        labels = np.column_stack([_marks(table, column, choices) for column in columns])
        names, source = [table.name(column) for column in columns], count(len(columns), "column")
    else:
        (labels, names), source = _of_lists(table, columns[0], choices), table.name(columns[0])
    sizes = (labels == 1).sum(axis=0)
    if not sizes.any() and (choices.for_training or np.isnan(labels).all()):
        raise InputError(f"{table.title}: no {table.thing} has any of the labels in {source}")
    listed = some([f"{name} ({size:,})" for name, size in zip(names, sizes)], 20)
    notes.add("Label", f"{source}, several at once out of {len(names):,}: {listed}")
    if holes := int(np.isnan(labels)[~np.isnan(labels).all(axis=1)].sum()):
        notes.add("Label", f"{count(holes, 'empty cell')} unknown, and left out of loss and scores")
    return labels, names


def _marks(table: Table, column: int, choices: Choices) -> Array:
    """(rows,) of one yes-or-no column."""
    codes, texts = table.distinct(column)
    words = np.array([spelling(text).casefold() for text in texts], object)
    unknown = gaps(texts) | (words == spelling(as_typed(choices.unlabelled)).casefold())
    marks = np.array([MARKS.get(word, np.nan) for word in words], np.float32)
    if (wrong := (np.isnan(marks) & ~unknown)[codes]).any():
        text = texts[codes[row := int(wrong.argmax())]]
        raise InputError(
            f"{table.where(row, column)}: {quote(text)} is not 1, 0, yes, no or empty, as each of "
            f"several labels must be.\nPredict a class or a number one column at a time, or pass "
            f"{option('unlabelled', text)} if it means unknown."
        )
    if choices.for_training and unknown.any() and 1 in marks and 0 not in marks[~unknown]:
        raise InputError(
            f"{table.title}, {table.column_title(column)} never says no, and an empty cell counts "
            "as unknown.\nWrite 0 or no where the label does not apply."
        )
    return np.where(unknown, np.nan, marks)[codes]


def _of_lists(table: Table, column: int, choices: Choices) -> tuple[Array, list[str]]:
    """An empty cell is unknown. The word none, or [], says that a row has none of the labels."""
    codes, texts = table.distinct(column)
    words = np.array([text.casefold() for text in texts], object)
    unknown = (gaps(texts) & (words != "none")) | (words == as_typed(choices.unlabelled).casefold())
    lists = _lists(np.where(unknown | (words == "none"), "", texts), choices)
    known = [parts for parts, hole in zip(lists, unknown) if not hole]
    entries = {part.casefold() for parts in known for part in parts}
    if len(set(map(len, known))) == 1 and len(known[0]) > 1 and entries <= {*MARKS, "nan"}:
        rows = np.full((len(texts), len(known[0])), np.nan, np.float32)  # as in [0, 1, 1]
        rows[~unknown] = [[MARKS.get(x.casefold(), np.nan) for x in parts] for parts in known]
        return rows[codes], [str(k) for k in range(rows.shape[1])]
    key = str if choices.exact_labels else str.casefold
    times = Counter(part for parts in known for part in parts)
    usual = {key(name): name for name, _ in reversed(times.most_common())}  # the commonest spelling
    places = {name: k for k, name in enumerate(sorted(usual, key=natural_order))}
    what = f"a table of {len(places):,} different labels"
    require_memory(16 * len(codes) * len(places), what, choices.max_memory)
    rows = np.zeros((len(texts), len(places)), np.float32)
    for row, parts in zip(rows, lists):
        row[[places[key(part)] for part in parts]] = 1
    rows[unknown] = np.nan
    return rows[codes], Listed(usual[name] for name in places)


def _lists(texts: Array, choices: Choices) -> list[list[str]]:
    """The labels in each cell. One separator holds for the column.

    So a label of art|law, civil keeps its comma, unless law and civil are labels themselves.
    """
    inner = [x.removeprefix("set")[1:-1] if _BRACKETS.fullmatch(x) else x for x in texts]
    if inner != list(texts) and not any(_QUOTED.sub("", x).strip(", \n") for x in inner):
        return [_cleaned(_QUOTED.findall(text)) for text in inner]  # as Python and JSON write them

    def split_at(separator: str) -> list[list[str]]:
        return [_cleaned(re.split(separator, text)) for text in inner]

    whole = "\n".join(inner)
    if re.fullmatch(r"[\d\s.]*", whole):
        return split_at(r"\s+")
    if not (marks := [mark for mark in "|;," if mark in whole]):
        tried = _BETWEEN_QUOTES, *(_OTHER_SEPARATORS if choices.label_kind else ())
        return max(map(split_at, tried), key=lambda lists: sum(_proven(lists)))
    lists = split_at(re.escape(marks[0]))
    labels = {part for parts in lists for part in parts}
    pieces = {label: _cleaned(re.split("[;,]", label)) for label in labels}
    pieces = {label: found for label, found in pieces.items() if labels.issuperset(found)}
    return [[x for part in parts for x in pieces.get(part, [part])] for parts in lists]


def _cleaned(parts: list[str]) -> list[str]:
    return [spelling(bare) for part in parts if (bare := part.strip("'\" "))]

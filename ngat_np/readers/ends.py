"""Which two columns of an edge table hold the nodes' ids, and whether it has a header."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, quote
from ngat_np.data.sides import ITEM, NO_SIDE, USER
from ngat_np.errors import InputError
from ngat_np.readers.cells import distinct, gaps, is_number, whole, without_digits
from ngat_np.readers.choices import Choices
from ngat_np.readers.edge_columns import WEIGHT_NAMES
from ngat_np.readers.edge_features import names_asked
from ngat_np.readers.table import Table, loosely, named_like_an_id
from ngat_np.readers.wording import both_ends, option

END_NAMES = (
    ("source", "target"), ("from", "to"), ("src", "dst"), ("sourceid", "targetid"),
    ("fromid", "toid"), ("fromnodeid", "tonodeid"), ("node1", "node2"), ("id1", "id2"),
    ("citing", "cited"), ("source", "destination"), ("head", "tail"), ("subject", "object"),
)  # fmt: skip

# The names of a column of users, and of one of items. Each may be followed by "id" or "name".
SIDE_NAMES = (
    "(user|uid|customer|client|buyer|shopper|reviewer|visitor|member|listener|reader|viewer)",
    "(item|iid|movie|film|product|book|song|track|artist|article|business|game|anime|isbn|asin|sku)",
)


class Ends(NamedTuple):
    """Row r of the table joins ids[codes[r, 0]] and ids[codes[r, 1]]."""

    table: Table
    columns: list[int]
    codes: Array  # (rows, 2)
    ids: pd.Index  # in the order in which the first column, and then the second, names them

    @property
    def names(self) -> list[str]:
        """What to call the two columns."""
        return [self.table.name(column) for column in self.columns]


class Evidence:
    """What the node table says about which texts are ids, before its id column is settled."""

    def __init__(self, nodes: Table | None, choices: Choices) -> None:
        self.nodes, self.choices = nodes, choices
        self.complete = nodes is not None and not nodes.inferred and choices.unlisted is None

    @cached_property
    def listed(self) -> set[str]:
        """The cells of every column that could be the id."""
        if (nodes := self.nodes) is None or not len(nodes):
            return set()
        if self.choices.id is not None:
            return set(nodes.index(nodes.find(self.choices.id, option("id"))))
        named = [c for c, name in enumerate(nodes.header) if named_like_an_id(name)]
        fractions = [is_number(cell) and not cell.isdecimal() for cell in nodes.row(0)]
        others = [c for c, fraction in enumerate(fractions) if not (named and fraction)]
        return set().union(*map(nodes.index, named + list(filter(nodes.has_no_repeats, others))))

    def share(self, texts: list[str], like: str) -> float:
        """How many of the texts are ids. If not all ids are listed, those count that look alike."""
        found = [
            text in self.listed
            or whole(text) in self.listed
            or (not self.complete and _form(text) == _form(like))
            for text in texts
        ]
        return sum(found) / max(len(found), 1)


def named_ends(row: list[str], choices: Choices) -> list[int]:
    """The two columns that this row names as the ends, if it is such a header."""
    names = [loosely(cell) for cell in row[:1000]]
    given = [(loosely(str(choices.source)), loosely(str(choices.target)))]
    for pair in given if choices.source and not _numbered(choices) else END_NAMES:
        if set(pair) <= set(names):
            return [names.index(name) for name in pair]
    sides = [] if choices.source else list(map(side_of_name, names))
    return (
        [sides.index(USER), sides.index(ITEM)]
        if sides.count(USER) == sides.count(ITEM) == 1
        else []
    )


def side_of_name(name: str) -> int:
    """The side that a column of this name plainly holds: userId, or "Movie ID"."""
    fits = (re.fullmatch(f"{words}(id|name)?", loosely(name)) for words in SIDE_NAMES)
    return next((side for side, found in zip((USER, ITEM), fits) if found), NO_SIDE)


def find_ends(table: Table, nodes: Table | None, choices: Choices, notes: Notes) -> Ends:
    """Take the header if there is one, and read the two columns of ids."""
    width, numbered, evidence = table.cells.shape[1], _numbered(choices), Evidence(nodes, choices)
    if width < 2:
        raise InputError(
            f"{table.title} has one column, and an edge needs two ends; "
            "separate them by a comma, semicolon or tab"
        )
    if not all(0 <= column < width for column in numbered):
        raise InputError(f"{table.title} has columns 1 to {width}; see {both_ends()}")
    if table.names is None:
        table = _below_header(table, evidence, numbered or [0, 1], choices, notes)
    columns = numbered or _columns(table, evidence, choices)
    if columns[0] == columns[1]:
        raise InputError(f"{both_ends()} name the same column")

    sides = [table.array(column) for column in columns]
    if sides[0].dtype.kind != sides[1].dtype.kind:
        sides = [table.text(column) for column in columns]
    codes, ids = distinct(np.concatenate(sides))
    codes = codes.reshape(2, -1).T
    if (ids == "").any():
        row, side = np.argwhere((ids == "")[codes])[0]
        lonely = f", or pass {option('layout', 'lists')} if it is a node without neighbours"
        raise InputError(
            f"{table.where(row, columns[side])}: an edge needs two ends; fill in or delete the row"
            + (lonely if side and table.names is None else "")
        )
    if choices.header is None and (table.names is None or table.unit == "line") and len(codes) > 2:
        _doubt_first_row(table, codes, ids, evidence)
    return Ends(table, columns, codes, pd.Index(ids, dtype=object))


def _doubt_first_row(table: Table, codes: Array, ids: Array, evidence: Evidence) -> None:
    """It was taken for an edge. Stop if it may as well be a header, or counts."""
    row, rows = [cell for cell in table.row(0) if cell], len(codes) - 1
    uses = np.bincount(codes.ravel())
    alone = (uses[codes] == 1).all(axis=1)
    others = np.count_nonzero(np.bincount(codes[1:].ravel()))
    doubt = ""
    if rows >= 5 and all(cell.isdecimal() and len(cell) < 12 for cell in row):
        n, *more = map(int, row)
        edges_fit = others <= n <= 2 * others and {rows, rows / 2} & set(more)
        if edges_fit or (n == others < more[-1] and uses[codes[0, 1]] == 1):
            doubt = "the numbers of nodes and edges"
    numbered = row in (["0", "1"], ["0", "1", "2"]) and table.names is None
    if numbered and table.separator != " ":
        no_node_0 = (
            evidence.complete and uses[codes[0, 0]] == 1 and "0" not in map(whole, evidence.listed)
        )
        if no_node_0 or (rows >= 20 and not _goes_on(table, codes, evidence)):
            doubt = "the header that pandas writes"
    if alone[0] and alone.mean() < 0.4 and not evidence.complete:
        forms = {without_digits(ids[code]) for code in codes[1:1000].ravel()}
        if forms.isdisjoint(without_digits(ids[code]) for code in codes[0]):
            doubt = "a header"
    if doubt:
        raise InputError(
            f"{table.where(0)}: is {quote(' '.join(row))} an edge, or {doubt}?\n"
            f"Pass {option('header', 'no')} if it is an edge, or {option('header', 'yes')}."
        )


def _goes_on(table: Table, codes: Array, evidence: Evidence) -> bool:
    """Whether a first row 0,1 fits the others, as it does in edges that are sorted from node 0."""
    if len(table.header) > 2 and "2" not in table.text(2)[1:]:
        return False  # no other row has such a weight
    first, rest = codes[0], codes[1:]
    if (rest == first[::-1]).all(axis=1).any():
        return True
    if (rest == first).all(axis=1).any():
        return len(table.header) == 2  # a repeat changes only a weight
    touching = np.flatnonzero(np.isin(rest, first).any(axis=1))
    if not len(touching) or touching[0] > 0:
        return False
    if first[0] not in rest and "0" not in evidence.listed:
        return len(touching) == 1  # a chain, and not nodes that count from 1
    pairs = set(map(tuple, rest[:10_000].tolist()))
    return not all((b, a) in pairs for a, b in pairs)  # else it alone would lack its reverse


def _form(text: str) -> str:
    if is_number(text):
        return "whole" if whole(text).isdecimal() else "fraction"
    return "word" if text[:1].isalnum() else text[:1]


def _numbered(choices: Choices) -> list[int]:
    given = [str(choices.source), str(choices.target)]
    return [int(text) - 1 for text in given] if all(map(str.isdecimal, given)) else []


def _below_header(
    table: Table, evidence: Evidence, columns: list[int], choices: Choices, notes: Notes
) -> Table:
    """With its names, if it has a header. A header of numbers names nothing."""
    if choices.header == "no" or not (choices.header or _has_header(table, evidence, columns)):
        return table
    if not all(map(is_number, filter(None, table.row(0)))) or not table.row(0)[0]:
        return table.with_header()
    notes.add("Skipped", f"{table.where(0)}, which is no edge")
    table = table.without(np.array([0]))
    return table.only([c for c in range(len(table.header)) if c < 2 or any(table.array(c))])


def _has_header(table: Table, evidence: Evidence, columns: list[int]) -> bool:
    """Unfamiliar names are a header if they are no numbers, and unlike the ids."""
    row, choices = table.row(0), evidence.choices
    if named_ends(row, choices) or (choices.source and not _numbered(choices)):
        return True
    if len(row) > 2 and not row[0]:  # as pandas and R write their row numbers
        return True
    if any(map(is_number, row)):
        return False
    names = {row[c] for c in columns}
    if evidence.nodes is not None:
        return not evidence.listed & names and evidence.share(row, "") < 0.5
    below = [table.row(at) for at in range(1, min(len(table), 50))]
    if not below or any(names & set(cells) for cells in below):
        return False
    forms = {without_digits(cells[c]) for cells in below for c in columns}
    numbered = len(forms) <= 4 and all("0" in form for form in forms)
    alike = forms & set(map(without_digits, names))
    return (numbered and not alike) or (
        any(map(is_number, below[0])) and not gaps(np.array(row)[1:]).any()
    )


def _columns(table: Table, evidence: Evidence, choices: Choices) -> list[int]:
    if choices.source and choices.target:
        return [table.find(getattr(choices, end), option(end)) for end in ("source", "target")]
    if table.names is None:
        return _by_evidence(table, evidence, choices)
    weights = [*WEIGHT_NAMES, *([loosely(choices.weights)] if type(choices.weights) is str else [])]
    others = [c for c, name in enumerate(table.names) if name and loosely(name) not in weights]
    columns = named_ends(table.names, choices) or _without_features(table, others, choices)
    if len(columns) != 2:
        raise InputError(
            f"{table.title}: which two columns are the ends of an edge? Name them with "
            f"{both_ends()}, or pass {option('layout')} if a row is not one edge; {table.listing()}"
        )
    return columns


def _without_features(table: Table, columns: list[int], choices: Choices) -> list[int]:
    """Those that are not asked for as edge features, by name or by number."""
    asked = set(map(loosely, names_asked(choices)))
    return [c for c in columns if asked.isdisjoint([loosely(table.name(c)), str(c + 1)])]


def _by_evidence(table: Table, evidence: Evidence, choices: Choices) -> list[int]:
    """The first two columns that hold ids, unless a later one names about as many nodes.

    Weights and types such as 1 to 5 may be ids by chance, but there are few different ones.
    """
    columns = [c for c in range(len(table.header)) if str(c + 1) != str(choices.weights)]
    columns = _without_features(table, columns, choices)
    if len(columns) <= 2:
        return columns if len(columns) == 2 else [0, 1]
    found = {column: [text for text in table.distinct(column)[1] if text] for column in columns}
    head, middle, tail = (set(found[column]) for column in columns[:3])
    worded = not any(map(is_number, found[columns[1]][:100]))
    shared = len(head & tail) / max(len(head | tail), 1)
    if worded and shared and middle.isdisjoint(head | tail):
        return [columns[0], columns[2]]  # triples, with the relation in the middle
    sizes, like = dict[int, int](), table.row(0)[columns[0]]
    for column, texts in found.items():
        sample = texts[:: len(texts) // 1000 + 1]
        assumed = not evidence.complete and column in columns[:2]
        if assumed or evidence.share(sample, like) > (0.5 if len(sizes) < 2 else 0.9):
            sizes[column] = len(texts)
    if len(sizes) < 2:
        return columns[:2]  # and `read_ids` says what is wrong with them
    first, second, *later = sizes
    most = max(sizes[first], sizes[second])
    for rival in [] if choices.layout else later:
        if 2 * len(head & middle) > len(middle) and (head | middle).isdisjoint(found[rival]):
            continue  # the two name each other's nodes, and this one, perhaps a time, names none
        closer = shared > max(len(head & middle) / len(head | middle), 0.5) and len(tail) >= 10
        related = worded and middle.isdisjoint(head) and len(middle) < len(tail)
        triples = (second, rival) == tuple(columns[1:3]) and (closer or related)
        if triples or sizes[rival] > most or sizes[rival] >= max(most / 2, 10):
            raise InputError(
                f"{table.title} has no header, and columns {first + 1}, {second + 1} and "
                f"{rival + 1} could all hold the ends of an edge.\nName two by number, as in "
                f"{option('source', first + 1)} {option('target', second + 1)}, or pass "
                f"{option('layout', 'lists')} if each row is a node and its neighbours."
            )
    return [first, second]

"""Adjacency lists in their several dialects. Each becomes rows of a node and its neighbours.

plain    a b c      counted    a 2 b c      packed    a,"[b, c]"      multiline    a 2
                                                      a: b, c                      b {}
                                                                                   c {}
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import pandas as pd

from ngat_np.errors import InputError
from ngat_np.readers.cells import without_digits
from ngat_np.readers.ends import Evidence
from ngat_np.readers.table import Table

Numbered = Iterable[tuple[int, list[str]]]  # each row with its line
Edges = tuple[Table, list[str] | None]  # and the ids of all nodes, if the layout lists them
Dialect = Callable[[Numbered], Numbered]


def dialect_of(title: str, rows: list[list[str]], evidence: Evidence) -> Dialect | None:
    """What makes plain lists of a file that starts with these rows, if they are in a dialect."""
    if _is_multiline(rows):
        return lambda lines: _folded(title, lines)
    if len(set(map(len, rows))) > 2 and all(row[1:2] == [str(len(row) - 2)] for row in rows):
        return lambda lines: ((at, row[:1] + row[2:]) for at, row in lines)
    if all(len(row) <= 2 or ": " in row[0] for row in rows):
        fitting = (mark for mark in (r"[,;|]", r"[,;|\s]") if _is_packed(rows, mark, evidence))
        if between := next(fitting, ""):
            return lambda lines: ((at, _unpacked(row, between)) for at, row in lines)
    return None


def edges_of(title: str, rows: Numbered) -> Edges:
    """From plain lists."""
    lines, pairs, ids = [], [], list[str]()
    for line, (node, *neighbours) in rows:
        ids.append(node.removesuffix(":"))
        found = [(ids[-1], neighbour) for neighbour in neighbours if neighbour]
        pairs += found
        lines += [line] * len(found)
    cells = pd.DataFrame(pairs, index=lines, columns=[0, 1], dtype=object)
    ids += [neighbour for _, neighbour in pairs]
    return Table(title, cells, ["source", "target"], unit="line"), list(dict.fromkeys(ids))


def refuse_metis(title: str, rows: list[list[str]]) -> None:
    """Its lists leave the node out, so each first neighbour would be taken for it."""
    head, ends = rows[0], sum(map(len, rows[1:]))
    counts = len(head) in (2, 3) and head[0].isdecimal() and head[1] == f"{ends / 2:.0f}"
    if counts and len(head[0]) < 12 and int(head[0]) >= len(rows) - 1:
        raise InputError(
            f"{title} looks like a METIS file: the numbers of nodes and edges, and then neighbours "
            "alone.\nDelete the first line, and start each other one with its node."
        )


def _is_multiline(rows: list[list[str]]) -> bool:
    """As networkx writes it: a node and a count, then a line with attributes for each neighbour."""
    of_neighbour = [len(row) == 1 or row[1].startswith("{") for row in rows]
    at = 0
    while at < len(rows):
        if len(rows[at]) != 2 or not re.fullmatch(r"\d{1,9}", rows[at][1]):
            return False
        first, at = at + 1, at + 1 + int(rows[at][1])
        if not all(of_neighbour[first:at]):
            return False
    braces = any(len(row) > 1 and is_one for row, is_one in zip(rows, of_neighbour))
    return braces or (at == len(rows) and sum(of_neighbour) > 10)


def _folded(title: str, rows: Numbered) -> Iterator[tuple[int, list[str]]]:
    rest = iter(rows)
    for line, row in rest:
        size = int(row[1]) if len(row) == 2 and re.fullmatch(r"\d{1,9}", row[1]) else -1
        neighbours = [more[0] for _, more in islice(rest, max(size, 0))]
        if len(neighbours) != size:
            raise InputError(
                f"{title}, line {line} should have a node and the number of its neighbours, "
                "and a line for each should follow"
            )
        yield line, [row[0], *neighbours]


def _is_packed(rows: list[list[str]], between: str, evidence: Evidence) -> bool:
    """Each node has one row, in which a cell that is no id comes apart into ids."""
    lists = [_unpacked(row, between) for row in rows]
    firsts = {row[0] for row in lists}
    if len(firsts) < len(rows) or max(map(len, lists)) <= 2:
        return False
    known = firsts | evidence.listed
    packed = [found for row, found in zip(rows, lists) if set(row) - set(found) - known]
    parts = [part for found in packed for part in found[1:]]
    if evidence.nodes is None:  # the first rows of a large file do not name all nodes
        forms = {without_digits(name) for name in firsts}
        known |= {part for part in parts if without_digits(part) in forms}
    return sum(part in known for part in parts) > 0.5 * len(parts)


def _unpacked(row: list[str], between: str) -> list[str]:
    node, _, first = row[0].partition(": ")
    parts = (part.strip("[](){}'\" ") for part in re.split(between, ",".join([first, *row[1:]])))
    return [node.removesuffix(":"), *filter(None, parts)]

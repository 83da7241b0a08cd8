"""Whether the two ends of the edges are two kinds of node, such as users and the films they saw."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, count, quote
from ngat_np.data.sides import ITEM, ITEM_PREFIX, NO_SIDE, USER
from ngat_np.errors import InputError
from ngat_np.readers.cells import whole
from ngat_np.readers.choices import Choices
from ngat_np.readers.ends import Ends, side_of_name
from ngat_np.readers.ids import located
from ngat_np.readers.table import Table, loosely, named_like_an_id
from ngat_np.readers.wording import option

# If the columns share no node, so many must recur in each for that to be no accident.
PLAINLY = 5
_ROLE = re.compile(  # the part that a node plays in an edge, which says nothing about its kind
    "source|src|target|dst|dest|from|^to|start|end|node|parent|child|follow|friend|send|rec[ei]|"
    "cit(ed|ing)|manager|supervisor|refer|origin|other|left|right|head|tail|first|second|[12]"
)


def part_sides(
    ends: Ends, nodes: Table | None, has_matrix: bool, choices: Choices, notes: Notes
) -> tuple[Ends, Table | None, Choices]:
    """The edges and nodes with the two sides' ids kept apart, and `bipartite` settled."""
    if choices.bipartite is False or not len(ends.codes):
        return ends, nodes, choices
    uses = [np.bincount(column, minlength=len(ends.ids)) for column in ends.codes.T]
    users, items = (ends.ids[used > 0] for used in uses)
    shared = users[located(users, items) >= 0]
    if choices.bipartite:
        why = "as you asked" if choices.for_training else "as in training"
    elif ends.table.two_sided:
        why = "as the file declares"
    elif not len(shared) and _plainly_two(ends, uses):
        why = "since the columns share no id"
    else:
        if len(shared) and (sign := _sign_of_two(ends, nodes, users, items)):
            raise InputError(
                f"{ends.table.title}: {sign}. Is {quote(shared[0])} in {ends.names[0]} the same "
                f"node as {quote(shared[0])} in {ends.names[1]}?\n"
                f"Pass {option('bipartite', True)} if they are two kinds, such as users and items, "
                f"or {option('bipartite', False)} if they are one."
            )
        return ends, nodes, choices
    sizes = f"{count(len(users), 'user')} in {ends.names[0]}, {count(len(items), 'item')}"
    notes.add("Sides", f"two, {why}: {sizes} in {ends.names[1]}")
    if len(shared):
        example = f"item {shared[0]} is called {ITEM_PREFIX}{shared[0]}"
        notes.add("Sides", f"{count(len(shared), 'id')} on both sides, so {example}")
        only_ids = nodes is not None and len(nodes.header) == 1 and nodes.separator is None
        if only_ids and not has_matrix:  # made from the edges, with the two sides mixed up
            nodes = None
        ends, nodes = _apart(ends), nodes if nodes is None else _marked(nodes, ends.names)
    named = [name for name in ends.names if nodes is not None and nodes.look_up(name) is not None]
    if len(named) == 1:  # a table of one side, such as the films
        choices = replace(choices, id=choices.id or named[0], unlisted=choices.unlisted or "add")
    return ends, nodes, replace(choices, bipartite=True)


def read_sides(ends: Ends, numbers: Array, ids: pd.Index) -> Array:
    """(N,) each node's side. `numbers` has the node of each of ends.ids, or -1."""
    sides = np.where(ids.str.startswith(ITEM_PREFIX), ITEM, NO_SIDE).astype(np.int8)
    for side, column in zip((USER, ITEM), numbers[ends.codes].T):
        sides[column[column >= 0]] = side
    return sides


def read_titles(nodes: Table, n: int) -> Array | None:
    """(N,) the node table's column `title`, if it has one, to show beside a recommended id."""
    column = nodes.look_up("title")
    return None if column is None else np.append(nodes.text(column), [""] * (n - len(nodes)))


def _plainly_two(ends: Ends, uses: list[Array]) -> bool:
    """A star shares no id between its columns either, and nor do a few separate edges."""
    named = [side_of_name(name) for name in ends.names] == [USER, ITEM]
    return named or min((used > 1).sum() for used in uses) >= PLAINLY


def _sign_of_two(ends: Ends, nodes: Table | None, users: pd.Index, items: pd.Index) -> str:
    """What makes two sides likely, although the columns have ids in common."""
    kinds = [side_of_name(name) for name in ends.names]
    listed = nodes is not None and not nodes.inferred
    ids = all(named_like_an_id(name) and not _ROLE.search(loosely(name)) for name in ends.names)
    first, second = (re.sub(r"(?i)([\s_.-][a-z])?[\s_.-]?id$", "", name) for name in ends.names)
    other_words = first.casefold() not in second.casefold() and not listed
    if set(kinds) == {USER, ITEM} or (ids and other_words and min(len(first), len(second)) > 1):
        return "the columns are named like two kinds of thing"
    if listed or not all(name.isdecimal() and len(name) < 12 for name in ends.ids):
        return ""
    # Two lists that are each numbered from the start: some rows then join 3 to 3 by chance.
    few, many = sorted((np.array(side, int) for side in (users, items)), key=len)
    counted = 20 <= few.max() <= min(1.05 * len(few), 0.8 * many.max())
    loops, expected = (ends.codes[:, 0] == ends.codes[:, 1]).sum(), len(ends.codes) / len(many)
    if counted and 0 < loops < min(5 * expected + 3, len(few) / 2):
        return f"one column counts to {few.max():,} and the other to {many.max():,}"
    return ""


def _apart(ends: Ends) -> Ends:
    """With ITEM_PREFIX before the items' ids."""
    (a, b), n, title = ends.codes.T.astype(np.int64), len(ends.ids), ends.table.title
    if ends.table.unit in ("at", "the row of node"):  # a graph or a matrix, which names each once
        raise InputError(
            f"{title} does not say which nodes are the users.\nGive the edges as a table of a "
            "user and an item, or give each node the attribute bipartite, 0 or 1."
        )
    if len(a) > 20 and (a != b).any() and np.isin(a * n + b, b * n + a).all():
        raise InputError(
            f"{title} has every edge in both directions, so its columns are no two sides.\n"
            f"Keep the rows that start with a user, or pass {option('bipartite', False)}."
        )
    codes, used = pd.factorize(np.concatenate([a, b + n]))
    ids = ends.ids.append(as_item_ids(ends.ids))[used]
    return ends._replace(codes=codes.reshape(2, -1).T, ids=ids)


def _marked(nodes: Table, names: list[str]) -> Table:
    """The same for a node table, if it lists the items. `names` are those of the edges' ends."""
    users, items = map(nodes.look_up, names)
    if items is not None and users is None:
        cells = nodes.cells.copy()
        cells[items] = as_item_ids(nodes.index(items))
        return replace(nodes, cells=cells)
    marked = (nodes.index(c).str.startswith(ITEM_PREFIX).any() for c in range(len(nodes.header)))
    if (users is None or items is not None) and not any(marked):
        raise InputError(
            f"{nodes.title}: users and items share ids, so which does a row stand for?\n"
            f"Call the column of ids {quote(names[0])} or {quote(names[1])} if the table lists "
            f"one side, or write the items' ids as {ITEM_PREFIX}3."
        )
    return nodes


def as_item_ids(ids: pd.Index) -> pd.Index:
    """What these are called as items, where users have the same ids."""
    return pd.Index(
        [ITEM_PREFIX + whole(name).removeprefix(ITEM_PREFIX) for name in ids], dtype=object
    )

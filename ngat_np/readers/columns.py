"""Which columns of the node table are features."""

import re

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number
from ngat_np.readers.choices import Choices
from ngat_np.readers.encodings import likely_kind
from ngat_np.readers.leaks import is_copy, tells_class
from ngat_np.readers.numbers import read_numbers, read_vectors
from ngat_np.readers.table import Table, loosely, named_like_an_id
from ngat_np.readers.wording import option

ENCODED = ("categories", "text")
DRAWING = "for drawing"
_GEPHI = {"r", "g", "b", "x", "y"}


def read_columns(
    nodes: Table, roles: dict[int, str], labels: Array, choices: Choices, has_matrix: bool,
    notes: Notes,
) -> dict[str, Array]:  # fmt: skip
    """Each numeric feature (rows,) by name. `roles` says what the columns that are taken are."""
    chosen, aside = _chosen(nodes, roles, choices), _drawing(nodes) | nodes.aside
    can_choose = f"{option('columns')} can choose it"
    features: dict[str, Array] = {}
    ignored: dict[str, list[str]] = {}
    usable: dict[str, list[str]] = {}
    for column in range(len(nodes.header)):
        name, why = nodes.name(column), None
        if column in roles:
            why = option("ignore") if roles[column] == "ignored" else None
        elif chosen is not None and column not in chosen:
            why = "not chosen"
        elif chosen is None and name in aside:
            why = f"{aside[name]}; {can_choose}"
        elif chosen is None and has_matrix:
            why = f"{option('columns')} adds columns to the matrix of features"
        elif chosen is None and _is_another_id(nodes, column):
            why = f"an id or row number; {can_choose}"
        elif (vectors := read_vectors(nodes, column)) is not None:
            nodes.look_up(name)
            features |= {f"{name}[{k}]": values for k, values in enumerate(vectors.T)}
        elif (values := read_numbers(nodes, column, choices.decimal, bool(chosen))) is not None:
            nodes.look_up(name)  # a saved run finds its columns by name, so no two may share one
            if chosen is None and not choices.keep_leaks and is_copy(values, labels):
                why = f"the label as a number; {option('keep_leaks', True)} keeps it"
            else:
                features[name] = values
        elif not (kind := likely_kind(nodes, column)):
            why = "text or empty"
        elif tells_class(nodes.distinct(column)[0], labels):
            why = "the label in other words"
        else:
            usable.setdefault(kind, []).append(name)
        if why:
            ignored.setdefault(why, []).append(name)
    for kind, names in usable.items():
        ignored[f"not numbers; to use as features: {option(kind, ','.join(names[:8]))}"] = names
    for why, names in ignored.items():
        notes.add("Ignored", f"{some(names)} ({why})")
    return features


def encoded_columns(nodes: Table, roles: dict[int, str], choices: Choices) -> dict[int, str]:
    """The columns that were asked for as categories or as text, and as which."""
    found: dict[int, str] = {}
    for kind in ENCODED:
        if names := getattr(choices, kind):
            found |= dict.fromkeys(_free(nodes, roles | found, names, kind), kind)
    return found


def _chosen(nodes: Table, roles: dict[int, str], choices: Choices) -> set[int] | None:
    names = choices.columns
    if names is None:
        return None
    if choices.no_columns:
        return set()
    if not isinstance(names, str):  # a saved run names each number of a vector, as in x[0]
        header = set(nodes.header)
        names = [n if n in header else re.sub(r"\[\d+\]$", "", str(n)) for n in names]
    taken = {column: role for column, role in roles.items() if role not in ENCODED}
    return set(_free(nodes, taken, names, "columns"))


def _free(nodes: Table, roles: dict[int, str], names: str | list[str], keyword: str) -> list[int]:
    """The named columns. A wildcard passes over those that are taken."""
    columns = nodes.find_all(names, f"a feature, as in {option(keyword)}")
    for column in columns if "*" not in "".join(map(str, names)) else []:
        if column in roles:
            raise InputError(
                f"{nodes.title}: {nodes.column_title(column)} is {roles[column]}, so take it out "
                f"of {option(keyword)}"
            )
    return [column for column in columns if column not in roles]


def _drawing(nodes: Table) -> dict[str, str]:
    """Gephi exports colours and positions as if they were data, and people colour by class."""
    drawn = {*_GEPHI, "z", "size"} if set(map(loosely, nodes.header)) >= _GEPHI else set()
    return {name: DRAWING for name in nodes.header if loosely(name) in drawn}


def _is_another_id(nodes: Table, column: int) -> bool:
    name = nodes.header[column]
    shown = loosely(name) == "label" and is_number(nodes.row(0)[column])  # as Gephi repeats ids
    likely = not name or name.startswith("Unnamed: ") or named_like_an_id(name)
    return (likely or shown) and nodes.has_no_repeats(column)

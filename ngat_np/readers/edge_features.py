"""Which columns of an edge table are features, and what a trained model makes of a new one's."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ngat_np.arrays import Array
from ngat_np.data.column_scaling import unscaled
from ngat_np.data.edge_features import EdgeColumns
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.data.own import OwnData, without_edge_features
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices, says_none
from ngat_np.readers.encodings import encode, fit_encoding
from ngat_np.readers.limits import require_memory
from ngat_np.readers.numbers import parse_column, read_vectors
from ngat_np.readers.table import Table, from_frame, loosely
from ngat_np.readers.wording import option, worded

TOPIC = "Edge features"
BYTES_PER_VALUE = 80  # peak memory, for each row and feature
FEW = 20  # different whole numbers, up to which they may be the codes of categories
# In a column of such a name, whole numbers are codes and no quantities.
_CODES = re.compile(r".*(kind|type|category|class|label|relation)s?(id|\d*|\[\d+\])|rel")
_ENTRY = re.compile(r"(.+)\[\d+\]")


def with_array(table: Table, array: Any, name: str = "edge_attr") -> Table:
    """The table with these features too: a frame, or (R, F) as the columns name[0], name[1], ..."""
    if not isinstance(array, pd.DataFrame):
        array = array.toarray() if issparse(array) else np.asarray(array)
        if not array.size or len(np.atleast_1d(array)) != len(table):
            raise InputError(
                f"{count(len(table), 'edge')} need as many rows of features, and {name} has shape "
                f"{array.shape}.\nMend it, or pass {option('edge_features', 'none')}."
            )
        array = pd.DataFrame(array.reshape(len(table), -1)).infer_objects()
        array.columns = [f"{name}[{k}]" for k in array.columns]
    elif len(array) != len(table):
        raise InputError(f"{count(len(table), 'edge')} need as many rows, not {len(array):,}")
    more, cells = from_frame(array, table.title), table.cells
    columns = [more.text(c) if table.separator else more.array(c) for c in more.cells]
    added = pd.DataFrame(dict(enumerate(columns, len(table.header))), cells.index)
    return replace(
        table, cells=pd.concat([cells, added], axis=1), names=table.header + more.header,
        features=table.features + tuple(more.header),
    )  # fmt: skip


def feature_columns(table: Table, ends: list[int], choices: Choices) -> tuple[Table, list[int]]:
    """The columns that were asked for, or else those that the format marks as features.

    Features that were given as an array join the table.
    """
    asked = choices.edge_features
    if not len(table):
        return table, []
    if _is_array(asked, table):
        if table.unit == "the row of node":
            raise InputError(f"an array of {option('edge_features')} needs edges that are a list")
        table, asked = with_array(replace(table, features=()), asked), None
    asked = table.features if asked is None else asked
    columns = []
    for keyword, names in (("edge_features", asked), ("edge_categories", choices.edge_categories)):
        purpose = option(keyword) if choices.for_training else "an edge feature of the model"
        columns += _find(table, ends, names, purpose)
    return table, list(dict.fromkeys(columns))


def _is_array(asked: Any, table: Table) -> bool:
    """A list is one of names, unless it has an entry for each edge and those are no names."""
    if isinstance(asked, list | tuple):
        return len(asked) == len(table) and any(table.look_up(str(x)) is None for x in asked)
    return not isinstance(asked, str | int | pd.Index | None)


def names_asked(choices: Choices) -> list[str]:
    """Each name or number that was given for an edge feature of either kind."""
    texts = _texts(choices.edge_features) + _texts(choices.edge_categories)
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def _texts(asked: Any) -> list[str]:
    """The names or numbers of columns, from one of them, one text with commas, or a list."""
    items = asked if isinstance(asked, list | tuple | pd.Index) else [asked]
    names = [str(x) for x in items if isinstance(x, str | int) and not isinstance(x, bool)]
    return ["*"] if asked is True else [name for name in names if not says_none(name)]


def _find(table: Table, ends: list[int], asked: Any, purpose: str) -> list[int]:
    """The name of an array stands for all its columns. A wildcard passes over the ends."""
    found: list[int] = []
    for text in _texts(asked):
        for name in [text] if table.look_up(text) is not None else filter(None, text.split(",")):
            columns = [c for c, own in enumerate(table.header) if _array(own) == loosely(name)]
            if name.isdecimal() and 0 < int(name) <= len(table.header):
                columns = [] if name in table.header else [int(name) - 1]
            columns = columns or table.find_all([name], purpose)
            free = [column for column in columns if column not in ends]
            if not free:
                fault = "has no columns beside the ends" if "*" in name else f"has {name} as an end"
                raise InputError(f"{table.title} {fault} ({purpose})")
            found += free
    return found


def _array(name: str) -> str | None:
    """x for the column x[0]."""
    return loosely(found[1]) if (found := _ENTRY.fullmatch(name)) else None


def read_edge_features(
    table: Table, columns: list[int], kept: Array, ends: Array, choices: Choices, notes: Notes
) -> EdgeColumns:
    """From these columns and the `kept` rows, whose ends are (2, R). The scaling sees them all."""
    forced = _find(table, [], choices.edge_categories, "")
    numbers, encodings = dict[str, Array](), []
    for column in columns:
        name = table.name(column)
        table.look_up(name)  # a saved run finds its columns by name, so no two may share one
        if column not in forced and (vectors := read_vectors(table, column)) is not None:
            numbers |= {f"{name}[{k}]": values for k, values in enumerate(vectors.T)}
        elif column not in forced and (values := _numbers(table, column, choices)) is not None:
            numbers[name] = values
        else:
            encodings.append(fit_encoding(table, column, "categories", notes, TOPIC))
    width = len(numbers) + sum(len(encoding["terms"]) for encoding in encodings)
    require_memory(
        BYTES_PER_VALUE * len(table) * width, f"{width:,} features on {len(table):,} edges",
        choices.max_memory, "Choose fewer columns, or ones with fewer categories",
    )  # fmt: skip
    blocks = [encode(table, encoding, len(table)).toarray() for encoding in encodings]
    values = np.column_stack([*numbers.values(), *blocks])[kept]
    categories = {encoding["column"]: encoding["terms"] for encoding in encodings}
    _note_numbers({name: x[kept] for name, x in numbers.items()}, choices, notes)
    _note_repeats(ends, values, choices, notes)
    return EdgeColumns(list(numbers), categories, unscaled(width), ends, values).fitted()


def _numbers(table: Table, column: int, choices: Choices) -> Array | None:
    """(rows,) with NaN for a gap, or None if the column holds categories."""
    values, wrong = parse_column(table, column, choices.decimal)
    known, name = values[~np.isnan(values)], table.name(column)
    if not len(known) and not wrong.any():
        raise InputError(f"{table.title}, {table.column_title(column)} is empty")
    if _CODES.fullmatch(loosely(name)) and _are_whole(known):
        return None
    if len(known) < wrong.sum() and not _is_no_category(table.distinct(column)[1], len(table)):
        return None
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"{table.where(row, column)}: {quote(table.row(row)[column])} is not a finite number."
            f"\nMend or empty the cell, or pass {option('edge_categories', name)}."
        )
    return values


def _is_no_category(texts: Array, rows: int) -> bool:
    """Whether these different texts are rather ids, dates, or numbers with a unit."""
    numeric = np.mean([bool(re.match(r"\W?\s?\d", text)) for text in texts[:1000]]) > 0.9
    return len(texts) > FEW and bool(numeric or len(texts) > rows / 2)


def _are_whole(values: Array) -> bool:
    return bool((values == np.round(values)).all())


def _note_numbers(numbers: dict[str, Array], choices: Choices, notes: Notes) -> None:
    if not numbers:
        return
    notes.add(TOPIC, f"{count(len(numbers), 'column')} of numbers: {some(list(numbers))}")
    if gaps := sum(int(np.isnan(values).sum()) for values in numbers.values()):
        notes.add(TOPIC, f"{count(gaps, 'gap')}, filled with the column's median (0 for a flag)")
    kinds = {name: pd.unique(values[~np.isnan(values)]) for name, values in numbers.items()}
    codes = [name for name, x in kinds.items() if 2 < len(x) <= FEW and _are_whole(x)]
    if codes and choices.for_training:  # a trained model has settled it
        advice = option("edge_categories", ",".join(codes[:8]))
        notes.add(TOPIC, f"if whole numbers stand for kinds of edge, pass {advice}")


def _note_repeats(ends: Array, values: Array, choices: Choices, notes: Notes) -> None:
    """Say how many edges are listed with different features, since those are merged."""
    a, b = ends if choices.directed else np.sort(ends, axis=0)
    digest = pd.util.hash_pandas_object(pd.DataFrame(values), index=False)
    rows = pd.DataFrame({"a": a, "b": b, "digest": digest}).drop_duplicates()
    if differ := len(rows[rows.duplicated(["a", "b"])].drop_duplicates(["a", "b"])):
        apart = "" if choices.directed else f"; {option('directed', True)} keeps two ways apart"
        notes.add(TOPIC, f"the mean is taken for {count(differ, 'edge')} whose rows differ{apart}")


def asked_again(trained: OwnData) -> dict[str, Any]:
    """The choices that read the same features from a new table."""
    if (known := trained.edge_columns) is None:
        return {} if trained.graph.n_edge_features else {"edge_features": "none"}
    names = [_ENTRY.sub(r"\1", name) for name in known.numbers]
    return {"edge_features": list(dict.fromkeys(names)), "edge_categories": list(known.categories)}


@worded("keywords")
def edges_like(new: OwnData, trained: OwnData) -> OwnData:
    """`new` with the trained edge features, found by their names and scaled as in training."""
    known, given, width = trained.edge_columns, new.edge_columns, trained.graph.n_edge_features
    new = replace(new, notes=(notes := Notes(new.notes)))
    if not width:
        notes[:] = [note for note in notes if note[0] != TOPIC]
        if new.graph.n_edge_features:
            notes.add("Ignored", "the edge features, since the model was trained without them")
        return without_edge_features(new)
    if not new.graph.n_edge_features and not new.graph.n_links:
        graph = replace(new.graph, edge_features=np.zeros((new.graph.n_edges, width)))
        return replace(new, graph=graph, edge_columns=known and replace(known, values=None))
    if not new.graph.n_edge_features:
        names = ",".join(name for part in asked_again(trained).values() for name in part)
        raise InputError(
            "the model was trained with edge features, and these edges have none: read them with "
            f"{option('edge_features', names or None)}"
        )
    if known is None or given is None:  # those without names go by their position
        if new.graph.n_edge_features != width:
            raise InputError(
                f"the model was trained with {count(width, 'edge feature')}, and these edges have "
                f"{new.graph.n_edge_features:,}"
            )
        if given is None or given.values is None:
            return new
        columns = replace(given, scaling=unscaled(width))
    elif given.plain() == known.plain():
        return new
    else:
        columns = replace(known, ends=given.ends, values=_by_name(given, known, notes))
    return replace(new, graph=columns.put_on(new.graph), edge_columns=columns)


def _by_name(given: EdgeColumns, known: EdgeColumns, notes: Notes) -> Array:
    """The given rows (R, F) in the known columns. A category that they lack is 0."""
    if given.values is None:
        raise InputError("these edges have only the scaled features of another run; read them anew")

    def keys(columns: EdgeColumns) -> list[tuple[str, str | None]]:
        terms = [(loosely(name), x) for name, xs in columns.categories.items() for x in xs]
        return [*((loosely(name), None) for name in columns.numbers), *terms]

    for kind, keyword in (("numbers", "edge_features"), ("categories", "edge_categories")):
        for name in getattr(known, kind):
            if loosely(name) not in map(loosely, getattr(given, kind)):
                raise InputError(
                    f"the model was trained with {kind} in the edges' column {quote(name)}, and "
                    f"these have none: read them with {option(keyword, name)}"
                )
    places, wanted = {key: at for at, key in enumerate(keys(given))}, keys(known)
    unknown = places.keys() - wanted
    if extra := [name for name, key in zip(given.names, keys(given)) if key in unknown]:
        notes.add("Ignored", f"of the edges, unknown to the model: {some(extra, 4)}")
    return np.pad(given.values, ((0, 0), (0, 1)))[:, [places.get(key, -1) for key in wanted]]

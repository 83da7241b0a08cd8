"""A feature that is the label in another form gives a fine score and useless predictions."""

import re

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse
from ngat_np.data.labels import strata
from ngat_np.data.notes import Notes, some
from ngat_np.data.own import OwnData
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices
from ngat_np.readers.wording import option

SAMPLE = 2000  # labelled nodes on which the features are tried
MOST_LABELS = 20  # of several, that are tried
SAME_ORDER = 0.999  # the rank correlation of a feature with a number that it gives away
NEARLY = 0.1  # of the changes of class that chance would bring


def check_leaks(
    data: OwnData, labels: Array, choices: Choices, notes: Notes, member: Array | None = None
) -> None:
    """With `member`, the labels are those of graphs, and only what a graph's nodes share counts."""
    assert data.raw is not None
    values = data.raw.values.copy()
    values.data = np.nan_to_num(values.data)
    firsts, shared = np.arange(len(labels)), np.ones(values.shape[1], bool)
    if member is not None:
        firsts = np.unique(member, return_index=True)[1]
        shared[(values - values[firsts[member]]).indices] = False
    encoded = [encoding["column"] for encoding in data.encodings for _ in encoding["terms"]]
    unnamed = values.shape[1] - len(data.columns) - len(encoded)
    names = [*data.columns, *[""] * unnamed, *encoded]
    found = np.flatnonzero(_giving_away(values[firsts], labels) & shared)
    columns = [re.sub(r"\[\d+\]$", "", names[at]) for at in found if names[at]]
    for encoding in data.encodings if member is None else []:  # judged as a whole, too
        table, name = data.raw.table, encoding["column"]
        if encoding["kind"] == "text":
            continue
        codes = table.distinct(table.look_up(name))[0]
        if any(tells_class(codes, classes) for classes in _as_classes(labels)):
            columns.append(name)
    if columns := list(dict.fromkeys(columns)):
        what, mend = some(columns), f"Leave it out with {option('ignore', ','.join(columns))}"
    elif len(found):
        places = some([str(at - len(data.columns)) for at in found])
        what, mend = f"column {places} (from 0) of the matrix", "Delete it from the matrix"
    else:
        return
    if not choices.keep_leaks:
        raise InputError(
            f"{what} gives the label away: it is the label in another form, or nearly.\n{mend}, "
            f"or pass {option('keep_leaks', True)} if it is known before the label is."
        )
    notes.add("Features", f"{what} alone tells the label")


def is_copy(values: Array, labels: Array) -> bool:
    """Whether the numbers (rows,) have one value for each class, in too many rows for chance."""
    x, y = values[labels >= 0], labels[labels >= 0]
    if not len(y):
        return False
    sizes, codes = np.bincount(y), np.zeros(y.max() + 1)
    codes[y] = x
    enough = (1 - ((sizes / len(y)) ** 2).sum()) * (len(y) - len(sizes)) >= 4
    return bool(enough and (codes[y] == x).all() and len(set(codes)) == len(codes))


def tells_class(codes: Array, labels: Array) -> bool:
    """Whether the categories (rows,) all but determine the labels."""
    rows = _sample(labels)
    return bool(len(rows)) and _determines(codes[rows], labels[rows], ordered=False)


def _sample(labels: Array) -> Array:
    return np.random.default_rng(0).permutation(np.flatnonzero(labels >= 0))[:SAMPLE]


def _as_classes(labels: Array) -> list[Array]:
    """The labels as classes (rows,): themselves, or yes and no for the commonest of several."""
    if labels.ndim == 1:
        return [] if labels.dtype.kind == "f" else [labels]
    commonest = np.argsort(-np.nansum(labels, axis=0), kind="stable")[:MOST_LABELS]
    return [y for y in np.nan_to_num(labels.T[commonest], nan=-1).astype(int) if y.max() == 1]


def _giving_away(values: Sparse, labels: Array) -> Array:
    """(F,) whether each column of (rows, F) gives the labels away, of whatever kind they are."""
    found = np.zeros(values.shape[1], bool)
    for y in _as_classes(labels):
        rows = _sample(y)
        found |= _leaking(values[rows], y[rows])
    if labels.ndim == 1 and labels.dtype.kind == "f" and len(rows := _sample(strata(labels))) >= 15:
        # A number in other units, or its logarithm, puts the rows in the same order.
        columns, y = values[rows].tocsc(), pd.Series(labels[rows]).rank()
        for at in np.flatnonzero(
            np.diff(columns.indptr) >= 0.5 * (len(y) - y.value_counts().max())
        ):
            x = pd.Series(columns[:, [at]].toarray()[:, 0]).rank()
            found[at] = x.std() * y.std() > 0 and abs(x.corr(y)) > SAME_ORDER
    return found


def _leaking(values: Sparse, y: Array) -> Array:
    """(F,) whether each column of (rows, F) gives the labels (rows,) away."""
    values.eliminate_zeros()
    found, columns = _marks_a_class(values, y), values.tocsc()
    # Where most classes have only zeros, a column cannot tell them apart.
    filled = np.diff(columns.indptr) >= 0.5 * (len(y) - np.bincount(y).max())
    for at in np.flatnonzero(filled & ~found):
        column, stored = np.zeros(len(y)), slice(*columns.indptr[at : at + 2])
        column[columns.indices[stored]] = columns.data[stored]
        found[at] = _determines(column, y, ordered=True)
    return found


def _marks_a_class(values: Sparse, y: Array) -> Array:
    """(F,) whether a column is non-zero for one class and hardly any other node, as one-hot is."""
    sizes = np.bincount(y)
    members = csr_array((np.ones(len(y)), (y, np.arange(len(y)))))
    both = (members @ (values != 0).astype(float)).tocoo()  # (C, F)
    marked = np.bincount(values.indices, minlength=values.shape[1])
    differing = sizes[both.row] + marked[both.col] - 2 * both.data
    smaller = np.minimum(sizes, len(y) - sizes)[both.row]  # the class, or all the rest
    found = np.zeros(values.shape[1], bool)
    found[both.col[(smaller >= 10) & (differing <= 0.05 * smaller)]] = True
    return found


def _determines(column: Array, y: Array, ordered: bool) -> bool:
    """Equal values nearly always have one class, or the classes are ranges of an `ordered` column.

    A measurement whose classes overlap is only a good feature. A few nodes prove nothing.
    """
    order = np.argsort(column, kind="stable")
    changes, tied = np.diff(y[order]) != 0, np.diff(column[order]) == 0
    sizes = np.bincount(y)
    chance, in_ranges = 1 - ((sizes / len(y)) ** 2).sum(), changes.sum() < np.count_nonzero(sizes)
    if is_copy(column, y):
        return True
    by_value = chance * tied.sum() >= 10 and changes[tied].mean() <= NEARLY * chance
    by_range = ordered and in_ranges and chance * len(y) >= 15
    return bool(by_range or (by_value and 2 * tied.sum() > len(y)))

"""How each kind of label is stored, for R nodes or graphs.

    class    integers (R,) from 0 to C - 1, and -1 where there is none
    number   floats (R,) in the user's units, and NaN where there is none
    several  floats (R, L) of 1 and 0, and NaN where it is not known

What is done with them in training is in label_kinds/.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.errors import InputError, choose


class Form(NamedTuple):
    dtype: Any  # None keeps the one that is given
    fits: Callable[[Array], Any]
    rule: str
    width: Callable[[Array], int]  # how many outputs a model needs
    wording: str  # of that width


FORMS = {
    "class": Form(
        None, lambda y: y.ndim == 1 and y.dtype.kind in "iu",
        'integers (-1 for none), unless label_kind is "number" or "several"',
        lambda y: int(y.max()) + 1, "{} classes",
    ),
    "number": Form(
        np.float64, lambda y: y.ndim == 1 and not np.isinf(y).any(),
        "one finite number a row (NaN for none)", lambda y: 1, "a number to predict",
    ),
    "several": Form(
        np.float32, lambda y: y.ndim == 2 and ((y == 0) | (y == 1) | np.isnan(y)).all(),
        "a matrix of 0 and 1 (NaN for unknown)", lambda y: y.shape[1], "{} yes-or-no labels",
    ),
}  # fmt: skip


class Listed(list[str]):
    """The names of several labels that were read from lists. So a row is known to have no other."""


def as_labels(given: Any, kind: str) -> tuple[Array, str]:
    """The labels as they are stored, and the kind as it is spelled in FORMS."""
    kind, labels = choose("label kind", kind, FORMS), np.asarray(given)
    form = FORMS[kind]
    if not (labels.dtype.kind in "biuf" and form.fits(labels)):
        raise InputError(f"labels must be {form.rule}, not {labels.dtype} {labels.shape}")
    return np.asarray(labels, form.dtype), kind


def label_kind_of(labels: Array) -> str:
    """The kind of labels that are stored so."""
    return next(kind for kind, form in FORMS.items() if form.fits(labels))


def is_labelled(labels: Array) -> Array:
    """(R,) whether anything is known of each row."""
    known = ~np.isnan(labels) if labels.dtype.kind == "f" else labels >= 0
    return known if known.ndim == 1 else np.asarray(known.any(axis=1))


def unknown(like: Array, rows: int) -> Array:
    """So many rows without a label, in the form of these labels."""
    if like.dtype.kind == "f":
        return np.full((rows, *like.shape[1:]), np.nan, like.dtype)
    return np.full(rows, -1)


def strata(labels: Array) -> Array:
    """(R,) the groups of which a split keeps the shares: the classes, or else one. -1 is none."""
    return is_labelled(labels) - 1 if labels.dtype.kind == "f" else labels

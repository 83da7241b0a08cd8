"""The labels in a table: which columns hold them, and of what kind they are."""

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.labels import is_labelled
from ngat_np.data.notes import Notes, count
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices
from ngat_np.readers.kinds.classes import read_classes
from ngat_np.readers.kinds.quantities import is_quantity, read_quantity
from ngat_np.readers.kinds.several import is_list, read_several
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

READERS = {"class": read_classes, "number": read_quantity, "several": read_several}


def find_labels(table: Table, choices: Choices) -> list[int]:
    """The columns to predict. True stands for a format's own labels, and a table has none."""
    if (names := choices.label) is True:
        raise InputError(
            f"{table.title}: name the column to predict with {option('label')}; {table.listing()}"
        )
    if names is None:
        if choices.label_kind and choices.for_training:
            raise InputError(f"{option('label_kind')} needs {option('label')}")
        return []
    return table.find_all(list(names) if np.ndim(names) else str(names) or [""], option("label"))


def read_labels(
    table: Table, columns: list[int], choices: Choices, notes: Notes
) -> tuple[Array, list[str]]:
    """The labels as data/labels.py stores them, and the names of the classes or of the columns."""
    kind = choices.label_kind or (
        "several" if columns[1:] else _evident(table, columns[0], choices)
    )
    if columns[1:] and kind != "several":
        raise InputError(
            f"a label of the kind {kind} is one column, and {option('label')} names "
            f"{len(columns)}; train on one at a time"
        )
    labels, names = READERS[kind](table, columns, choices, notes)
    if kind != "class" and not (choices.label_kind or columns[1:]):
        notes.add("Label", f"{option('label_kind', 'class')} would make each value a class")
    if unlabelled := int((~is_labelled(labels)).sum()):
        notes.add("Label", f"{count(unlabelled, 'row')} without one, to be predicted")
    return labels, names


def _evident(table: Table, column: int, choices: Choices) -> str:
    """A column is taken as classes unless it plainly is something else."""
    if choices.exact_labels:
        return "class"
    listed, quantity = is_list(table, column, choices), is_quantity(table, column, choices)
    if listed and quantity:
        raise InputError(
            f"{table.title}, {table.column_title(column)}: is its comma a decimal mark, or does it "
            f"separate labels?\nPass {option('label_kind', 'number')} or "
            f"{option('label_kind', 'several')}."
        )
    return "several" if listed else "number" if quantity else "class"

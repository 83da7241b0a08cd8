"""The classes in a label column."""

import re
import unicodedata

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number
from ngat_np.readers.choices import Choices
from ngat_np.readers.numbers import GAPS
from ngat_np.readers.table import Table, as_typed
from ngat_np.readers.wording import option

MAX_CODES = 200  # more numbers than this are seldom codes for classes


def read_labels(
    nodes: Table, column: int, choices: Choices, notes: Notes
) -> tuple[Array, list[str]]:
    """(rows,) class numbers with -1 for none, and the names of the classes."""
    codes, texts = nodes.distinct(column)
    key = str if choices.exact_labels else _spelling
    blank = {"", key(as_typed(choices.unlabelled))}
    spellings: dict[str, list[str]] = {}
    for at in np.argsort(-np.bincount(codes), kind="stable"):  # the commonest names the class
        if key(texts[at]) not in blank:
            spellings.setdefault(key(texts[at]), []).append(texts[at])
    numbers = {name: k for k, name in enumerate(sorted(spellings, key=_natural_order))}
    labels = np.array([numbers.get(key(text), -1) for text in texts])[codes]
    classes = [spellings[name][0] for name in numbers]

    sizes, where = np.bincount(labels[labels >= 0]), f"{nodes.title}, {nodes.column_title(column)}"
    if len(classes) < 2:
        found = f"only one class, {quote(classes[0])}" if classes else "no labels"
        raise InputError(
            f"{where} has {found}, and training needs two classes. "
            f"Label more {nodes.thing}s, or choose another column with {option('label')}"
        )
    if not choices.exact_labels:
        _doubt_quantity(classes, sizes, where, notes)
        _refuse_several(nodes, column, labels, classes)
    if sizes.max() < 2 or len(classes) > max(20, sizes.sum() / 2):
        raise InputError(
            f"{where} has {len(classes):,} different values for {sizes.sum():,} labelled "
            f"{nodes.thing}s, too few {nodes.thing}s a class to learn from.\n"
            f"Label more {nodes.thing}s, group the values into classes, "
            f"or choose another {option('label')}."
        )
    listed = some([f"{name} ({size:,})" for name, size in zip(classes, sizes)], 20)
    notes.add("Label", f"{nodes.name(column)}, {len(classes):,} classes: {listed}")
    if unlabelled := int((labels < 0).sum()):
        notes.add("Label", f"{count(unlabelled, 'row')} without one, to be predicted")
    for same in spellings.values():
        if len(same) > 1:
            both = some([quote(text) for text in same])
            apart = option("exact_labels", True)
            notes.add("Check", f"{both} are taken as one class; {apart} keeps them apart")
        if same[0].casefold() in GAPS | {"-1", "unknown"} and len(classes) > 2:
            none = option("unlabelled", same[0])
            notes.add("Check", f"{quote(same[0])} is taken as a class; if it means none: {none}")
    return labels, classes


def _doubt_quantity(classes: list[str], sizes: Array, where: str, notes: Notes) -> None:
    """Many numbers may be codes for classes, if they count up from 0 or 1 or each has its nodes."""
    numbers = np.array([float(name.replace(",", ".")) for name in classes if is_number(name)])
    if len(numbers) <= 10 or len(numbers) < 0.9 * len(classes):
        return
    counting = numbers.min() >= -1 and numbers.max() < 1.1 * len(numbers)
    few, typical = len(numbers) <= MAX_CODES, np.median(sizes)
    if not (numbers % 1).any() and (len(numbers) <= 20 or (counting and few)):
        return
    looks = (
        f"{where} looks like a quantity: {len(numbers):,} different numbers from "
        f"{numbers.min():g} to {numbers.max():g}"
    )
    if not ((few and typical >= 3) or (counting and typical >= 10)):
        raise InputError(
            f"{looks}. These models predict a class.\n"
            f"Group the numbers into a few ranges (pandas.qcut), choose another {option('label')}, "
            f"or pass {option('exact_labels', True)} if each number is a class."
        )
    notes.add("Check", f"{looks}. Each is taken as a class; if they are not, group them in ranges")


def _refuse_several(nodes: Table, column: int, labels: Array, classes: list[str]) -> None:
    """art|law is two labels if each part also stands alone, or in another place of a list."""
    lists = [[part.strip("[](){}'\" ") for part in re.split("[|;,]", name)] for name in classes]
    places: dict[str, set[int]] = {}
    for parts in lists:
        for place, part in enumerate(parts):
            places.setdefault(part, set()).add(place if len(parts) > 1 else -1)
    several = [k for k, parts in enumerate(lists) if all(len(places[part]) > 1 for part in parts)]
    several = [k for k in several if len(lists[k]) > 1]
    if (rows := np.isin(labels, several)).any():
        row = int(rows.argmax())
        raise InputError(
            f"{nodes.where(row, column)}: {quote(classes[labels[row]])} looks like several labels "
            f"({count(int(rows.sum()), 'row')} like it), and these models give a node one class.\n"
            "Keep one label a node, train on a yes/no column for each label, or pass "
            f"{option('exact_labels', True)} to make each combination a class."
        )


def _spelling(label: str) -> str:
    """The same for Sport and SPORT, and for 1 and 1.0."""
    words = unicodedata.normalize("NFKC", label).casefold().split()
    return re.sub(r"^(-?\d+)\.0$", r"\1", " ".join(words))


def _natural_order(label: str) -> tuple[int, int, str]:
    """2 before 10, then words."""
    return (0, int(label), label) if re.fullmatch(r"-?\d{1,18}", label) else (1, 0, label)

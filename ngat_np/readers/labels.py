"""The classes in a label column."""

import re
import unicodedata

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed, gaps, is_number
from ngat_np.readers.choices import Choices
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

MAX_CODES = 200  # more numbers than this are seldom codes for classes
_NO_LABEL = re.compile(r"(?!(?-i:Na)$)[#<]?(n/?a|nan|null)>?|\?", re.I)  # but Na is sodium
_MAYBE_NONE = re.compile(
    r"-1(\.0)?|unknown|unlabell?ed|missing|undefined|n\. ?a\.?|not available|-+|#[A-Z/0]+[!?]", re.I
)


def find_label(table: Table, choices: Choices) -> int | None:
    """The column to predict. True stands for a format's own labels, and a table has none."""
    if choices.label is True:
        raise InputError(
            f"{table.title}: name the column to predict with {option('label')}; {table.listing()}"
        )
    return None if choices.label is None else table.find(choices.label, option("label"))


def read_labels(
    nodes: Table, column: int, choices: Choices, notes: Notes
) -> tuple[Array, list[str]]:
    """(rows,) class numbers with -1 for none, and the names of the classes."""
    where, (codes, texts) = f"{nodes.title}, {nodes.column_title(column)}", nodes.distinct(column)
    times = pd.Series(np.bincount(codes), texts).sort_values(ascending=False, kind="stable")
    given = _spelling(as_typed(choices.unlabelled)).casefold()
    none = [text for text in texts if not text or _spelling(text).casefold() == given]
    key = str if choices.exact_labels else lambda text: _spelling(text).casefold()
    if choices.exact_labels:
        none = ["", as_typed(choices.unlabelled)]
    else:
        none += _missing(times.index.drop(none).to_numpy(), any(none), where, notes)
    spellings: dict[str, list[str]] = {}
    for text in times.index.drop(none, errors="ignore"):  # the commonest names the class
        spellings.setdefault(key(text), []).append(text)
    names = sorted(spellings, key=_natural_order)
    numbers = {text: k for k, name in enumerate(names) for text in spellings[name]}
    labels = np.array([numbers.get(text, -1) for text in texts])[codes]
    classes, sizes = [spellings[name][0] for name in names], np.bincount(labels[labels >= 0])
    merged = [same for same in spellings.values() if len(same) > 1]
    for same in [] if choices.merge_case else merged:
        _refuse_two_cases(times[same], where)

    if len(classes) < (2 if choices.for_training else 1):
        found = f"only one class, {quote(classes[0])}" if classes else "no labels"
        need = ", and training needs two classes" if choices.for_training else ""
        raise InputError(
            f"{where} has {found}{need}. "
            f"Label more {nodes.thing}s, or choose another column with {option('label')}"
        )
    if not choices.exact_labels:
        _refuse_quantity(classes, sizes, where)
        _refuse_several(nodes, column, labels, classes)
    if choices.for_training and (sizes.max() < 2 or len(classes) > max(20, sizes.sum() / 2)):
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
    for same in merged:
        notes.add("Label", f"{some([quote(text) for text in same])} are taken as one class")
    return labels, classes


def _missing(texts: Array, is_settled: bool, where: str, notes: Notes) -> list[str]:
    """The texts that programs write for no label. A word that may mean none is asked about."""
    found = [text for text in texts[gaps(texts)] if _NO_LABEL.fullmatch(text)]
    others = [text for text in texts if text not in found]
    if found == ["NA"] and all(re.fullmatch("[A-Z]{2}", text) for text in others):
        found, others = [], list(texts)  # North America, perhaps
    doubtful = [*np.array(others, object)[gaps(np.array(others, object))]]
    doubtful += [text for text in others if _MAYBE_NONE.fullmatch(text)]
    doubtful = [text for text in doubtful if text != "none"]  # as beside mild and severe
    if "-2" in others:
        doubtful = [text for text in doubtful if not text.startswith("-1")]
    if doubtful and len(others) > 2 and not is_settled:
        raise InputError(
            f"{where}: is {quote(doubtful[0])} a class, or does it mean that there is no label?\n"
            f"Pass {option('exact_labels', True)} if it is a class, or "
            f"{option('unlabelled', doubtful[0])} if it is none."
        )
    if found:
        notes.add("Label", f"{some([quote(text) for text in found])} is taken as no label")
    return found


def _refuse_two_cases(times: pd.Series, where: str) -> None:
    """A rare spelling is a slip. In a short code such as the genotype Aa, it must be very rare."""
    usual, *others = times.groupby(_spelling).sum().sort_values(ascending=False)
    share = 0.2 if len(times.index[0]) > 2 else 0.02
    if others and (sum(others) > max(share * usual, 1) or others[0] == usual):
        listed = some([f"{quote(str(text))} ({size:,})" for text, size in times.items()])
        raise InputError(
            f"{where}: {listed} differ only in letter case.\nPass {option('merge_case', True)} if "
            f"they are one class, or {option('exact_labels', True)} if they are not."
        )


def _refuse_quantity(classes: list[str], sizes: Array, where: str) -> None:
    """Many whole numbers are codes for classes if they count up from 0 or 1."""
    numbers = np.array([float(name.replace(",", ".")) for name in classes if is_number(name)])
    if len(numbers) <= 10 or len(numbers) < 0.9 * len(classes):
        return
    counting = numbers.min() >= -1 and numbers.max() < 1.1 * len(numbers)
    codes = counting and (len(numbers) <= MAX_CODES or np.median(sizes) >= 10)
    if (numbers % 1).any() or (len(numbers) > 20 and not codes):
        raise InputError(
            f"{where} looks like a quantity: {len(numbers):,} different numbers from "
            f"{numbers.min():g} to {numbers.max():g}. These models predict a class.\n"
            f"Group the numbers into a few ranges (pandas.qcut), choose another {option('label')}, "
            f"or pass {option('exact_labels', True)} if each number is a class."
        )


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
    """The same for 1 and 1.0, and whatever the spacing or a full stop at the end."""
    words = unicodedata.normalize("NFKC", label).split()
    return re.sub(r"^(-?\d+)\.0$|(?<=\w)\.$", r"\1", " ".join(words))


def _natural_order(label: str) -> tuple[int, int, str]:
    """2 before 10, then words."""
    return (0, int(label), label) if re.fullmatch(r"-?\d{1,18}", label) else (1, 0, label)

"""The classes in a label column."""

import re
import unicodedata

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed, gaps, is_number
from ngat_np.readers.choices import Choices
from ngat_np.readers.table import Table
from ngat_np.readers.wording import option

_NO_LABEL = re.compile(r"(?!(?-i:Na)$)[#<]?(n/?a|nan|null)>?|\?", re.I)  # but Na is sodium
_MAYBE_NONE = re.compile(
    r"-1(\.0)?|unknown|unlabell?ed|missing|undefined|n\. ?a\.?|not available|-+|#[A-Z/0]+[!?]", re.I
)


def read_classes(
    nodes: Table, columns: list[int], choices: Choices, notes: Notes
) -> tuple[Array, list[str]]:
    """(rows,) class numbers with -1 for none, and the names of the classes."""
    (column,) = columns
    where, (codes, texts) = f"{nodes.title}, {nodes.column_title(column)}", nodes.distinct(column)
    times = pd.Series(np.bincount(codes), texts).sort_values(ascending=False, kind="stable")
    unlabelled = as_typed(choices.no_class if choices.unlabelled is None else choices.unlabelled)
    given = spelling(unlabelled).casefold()
    none = [text for text in texts if not text or spelling(text).casefold() == given]
    key = str if choices.exact_labels else lambda text: spelling(text).casefold()
    if choices.exact_labels:
        none = ["", unlabelled]
    else:
        none += _missing(times.index.drop(none).to_numpy(), any(none), where, notes)
    spellings: dict[str, list[str]] = {}
    for text in times.index.drop(none, errors="ignore"):  # the commonest names the class
        spellings.setdefault(key(text), []).append(text)
    names = sorted(spellings, key=natural_order)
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
    if choices.for_training and (sizes.max() < 2 or len(classes) > max(20, sizes.sum() / 2)):
        raise InputError(
            f"{where} has {len(classes):,} different values for {sizes.sum():,} labelled "
            f"{nodes.thing}s, too few {nodes.thing}s a class to learn from.\n"
            f"Label more {nodes.thing}s, group the values into classes, choose another "
            f"{option('label')}, or say with {option('label_kind')} that they are no classes."
        )
    listed = some([f"{name} ({size:,})" for name, size in zip(classes, sizes)], 20)
    notes.add("Label", f"{nodes.name(column)}, {len(classes):,} classes: {listed}")
    if not choices.label_kind and len(classes) > 2 and all(map(is_number, classes)):
        notes.add("Label", f"if these are a quantity, pass {option('label_kind', 'number')}")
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
    usual, *others = times.groupby(spelling).sum().sort_values(ascending=False)
    share = 0.2 if len(times.index[0]) > 2 else 0.02
    if others and (sum(others) > max(share * usual, 1) or others[0] == usual):
        listed = some([f"{quote(str(text))} ({size:,})" for text, size in times.items()])
        raise InputError(
            f"{where}: {listed} differ only in letter case.\nPass {option('merge_case', True)} if "
            f"they are one class, or {option('exact_labels', True)} if they are not."
        )


def spelling(label: str) -> str:
    """The same for 1 and 1.0, and whatever the spacing or a full stop at the end."""
    words = unicodedata.normalize("NFKC", label).split()
    return re.sub(r"^(-?\d+)\.0$|(?<=\w)\.$", r"\1", " ".join(words))


def natural_order(label: str) -> tuple[int, int, str]:
    """2 before 10, then words."""
    return (0, int(label), label) if re.fullmatch(r"-?\d{1,18}", label) else (1, 0, label)

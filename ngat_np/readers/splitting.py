"""Which labelled nodes are for training, validation and test: by a column, or by chance."""

import re

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.dataset import Split, as_split
from ngat_np.data.labels import strata
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.data.splits import stratified_split
from ngat_np.errors import InputError
from ngat_np.readers.cells import gaps, is_number
from ngat_np.readers.choices import Choices, says_none
from ngat_np.readers.numbers import parse_column
from ngat_np.readers.table import Table, loosely
from ngat_np.readers.wording import option

PARTS = {
    **dict.fromkeys(["train", "training"], 0),
    **dict.fromkeys(["val", "valid", "validation", "validate", "dev"], 1),
    **dict.fromkeys(["test", "testing", "holdout", "heldout"], 2),
}
NO_PART = ("unused", "unlabeled", "unlabelled", "ignore", "ignored", "exclude", "excluded")
_MASK = re.compile(rf"(?:is|in|for|mask)?({'|'.join(PARTS)})(?:masks?|set|split|flag)?(\d*)")
_SPLIT = re.compile(r".*split.*|(sub|data)?set|fold|part(ition)?|usage")


def find_split_columns(nodes: Table, free: list[int], choices: Choices) -> list[int]:
    """The chosen ones, or those of the `free` ones that mark parts."""
    if is_given(choices) or says_none(choices.split):
        return []
    if choices.split is not None:
        chosen = nodes.find_all(choices.split or [""], option("split"))
        if len(chosen) not in (1, 3):
            raise InputError(f"{option('split')} names one column, or three: train, val and test")
        return chosen
    found = split_like(nodes, free)
    name = nodes.header[found[0]] if len(found) == 1 else ""
    # One yes-or-no column called test or is_valid may as well say something about the node.
    if choices.label is not None and loosely(name) in (*PARTS, "isvalid", "isdev"):
        raise InputError(
            f"{nodes.title}: is {nodes.column_title(found[0])} the split?\n"
            f"Pass {option('split', name)} if it is, or {option('split', 'none')} if it is not."
        )
    return found


def split_like(table: Table, free: list[int]) -> list[int]:
    """The column `split`, or one with words such as train and test, or the masks."""
    if (named := table.look_up("split")) in free:
        return [named]
    first = table.row(0) if len(table) else table.header
    for column in (column for column in free if not is_number(first[column])):
        if len(texts := table.distinct(column)[1]) > 20:
            continue
        parts = [PARTS.get(loosely(text), -1) for text in texts[~gaps(texts)]]
        only = -1 not in parts and (len(set(parts)) > 1 or 2 in parts)
        called = _SPLIT.fullmatch(loosely(table.header[column])) and {0, 2} & set(parts)
        if only or called or {0, 2} <= set(parts):
            return [column]
    named_so = [column for column in free if _MASK.fullmatch(loosely(table.header[column]))]
    sure = [column for column in named_so if "mask" in loosely(table.header[column])]
    return sure or [column for column in named_so if not _mask(table, column)[1].any()]


def read_split(
    nodes: Table, columns: list[int], labels: Array, classes: list[str], choices: Choices,
    notes: Notes,
) -> Split:  # fmt: skip
    """The split that is given, or that the columns give, or a stratified one."""
    seed, given, labels = choices.split_seed, labels, strata(labels)
    are_classes = given is labels
    if is_given(choices):
        notes.add("Split by", "the parts that came with the data")
        parts = _with_rest(_given_parts(choices.split, len(nodes)), labels, seed, notes)
        split = _of_parts(parts, labels, seed, nodes.thing, notes)
    elif not columns:
        split = stratified_split(labels, seed)
        notes.add("Split by", f"chance: 60/20/20%{' of each class' * are_classes} (seed {seed})")
    elif len(columns) == 1 and not _MASK.fullmatch(loosely(nodes.header[columns[0]])):
        notes.add("Split by", nodes.column_title(columns[0]))
        split = _of_parts(_worded_parts(nodes, columns[0]), labels, seed, nodes.thing, notes)
    else:
        parts = _with_rest(_masked_parts(nodes, columns, choices, notes), labels, seed, notes)
        split = _of_parts(parts, labels, seed, nodes.thing, notes)
    if (columns or is_given(choices)) and not _can_train(split, given):
        names = ",".join(nodes.name(column) for column in columns)
        or_else = f", or draw a split by chance: {option('ignore', names)}" if names else ""
        raise InputError(
            f"{nodes.title}, {some([nodes.column_title(c) for c in columns]) or 'the split'}: "
            f"training needs labelled {nodes.thing}s of two "
            f"{'classes' if are_classes else 'values'}, and one to validate on.\n"
            f"Mark more rows as train{or_else}"
        )
    for part, lack in ((split.train, "be learned"), (split.test, "be tested")):
        present = labels[part] if given.ndim == 1 else np.nonzero(given[part] == 1)[1]
        absent = np.setdiff1d(np.arange(len(classes)), present)
        if len(absent) and len(part):
            names = some([quote(classes[k]) for k in absent])
            notes.add("Check", f"too few {nodes.thing}s in the split for {names} to {lack}")
    return split


def is_given(choices: Choices) -> bool:
    """Whether `split` holds the parts themselves, and not the names of columns."""
    split = choices.split
    names = isinstance(split, list | tuple) and all(isinstance(part, str) for part in split)
    return split is not None and not isinstance(split, str) and not names


def _can_train(split: Split, labels: Array) -> bool:
    return len(split.val) > 0 and len(np.unique(labels[split.train])) > 1


def _given_parts(split: object, n: int) -> Array:
    """(rows,) 0, 1 or 2 for train, val and test, and -1 for none; so do the next two."""
    parts, given = np.full(n, -1), as_split(split, n)
    if (times := np.bincount(np.concatenate(given), minlength=1)).max() > 1:
        raise InputError(f"the split names a node twice: node {times.argmax()}")
    for part, nodes in enumerate(given):
        parts[nodes] = part
    return parts


def _worded_parts(nodes: Table, column: int) -> Array:
    codes, texts = nodes.distinct(column)
    words = list(map(loosely, texts))
    wrong = (~np.isin(words, [*PARTS, *NO_PART]) & ~gaps(texts))[codes]
    if wrong.any():
        raise _wrong_cell(nodes, int(wrong.argmax()), column, "train, val, test or empty")
    parts = np.array([PARTS.get(word, -1) for word in words])
    if 0 not in parts:  # it only marks what is held out
        parts[gaps(texts)] = 0
    return parts[codes]


def _masked_parts(nodes: Table, columns: list[int], choices: Choices, notes: Notes) -> Array:
    """Masks that end in a number are several splits. Without one for training, it has the rest."""
    names = [_MASK.fullmatch(loosely(nodes.header[column])) for column in columns]
    splits: dict[int, dict[int, int]] = {}
    for place, (column, name) in enumerate(zip(columns, names)):
        number, part = (int(name[2] or 0), PARTS[name[1]]) if name and all(names) else (0, place)
        splits.setdefault(number, {})[part] = column
    masks = splits[sorted(splits)[choices.split_seed % len(splits)]]
    notes.add("Split by", f"the masks {some([nodes.name(column) for column in masks.values()])}")
    parts = np.full(len(nodes), -1)
    for part, column in masks.items():
        marked, wrong = _mask(nodes, column)
        if wrong.any():
            raise _wrong_cell(nodes, int(wrong.argmax()), column, "true, false, 1, 0 or empty")
        if (twice := marked & (parts >= 0)).any():
            row = int(twice.argmax())
            raise InputError(
                f"{nodes.where(row, column)}: the node is also in {nodes.name(masks[parts[row]])}; "
                "a node can be in only one part of the split"
            )
        parts[marked] = part
    return parts if 0 in masks else np.maximum(parts, 0)


def _mask(nodes: Table, column: int) -> tuple[Array, Array]:
    """Which cells are true, and which are neither true, false nor empty."""
    values, wrong = parse_column(nodes, column, "point")
    return values == 1, wrong | ~np.isin(np.nan_to_num(values), (0, 1))


def _wrong_cell(nodes: Table, row: int, column: int, wanted: str) -> InputError:
    return InputError(
        f"{nodes.where(row, column)}: {quote(nodes.row(row)[column])} is not {wanted}.\n"
        f"Mend the cell, or do without the column: {option('ignore', nodes.name(column))}"
    )


def _with_rest(parts: Array, labels: Array, seed: int, notes: Notes) -> Array:
    """A mask for training alone, as PyTorch Geometric's karate club has, leaves the rest free."""
    if parts.max() == 0 and len(rest := np.flatnonzero((parts < 0) & (labels >= 0))):
        parts[np.random.default_rng(seed).permutation(rest)] = 1 + np.arange(len(rest)) % 2
        notes.add("Split by", "it names only the training part, so the rest is halved by chance")
    return parts


def _of_parts(parts: Array, labels: Array, seed: int, thing: str, notes: Notes) -> Split:
    for left_out, why in (
        ((parts >= 0) & (labels < 0), "label"),
        ((parts < 0) & (labels >= 0), "part"),
    ):
        if left_out.any():
            notes.add(
                "Split by", f"{count(int(left_out.sum()), thing)} left out for having no {why}"
            )
    train, val, test = (np.flatnonzero((parts == part) & (labels >= 0)) for part in range(3))
    if not len(val):
        train, val, _ = stratified_split(np.where(parts == 0, labels, -1), seed, test=0)
        notes.add("Split by", f"it has no validation {thing}s, so {len(val):,} come from training")
    return Split(train, val, test)

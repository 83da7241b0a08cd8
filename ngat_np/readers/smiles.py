"""Read a table with a SMILES in each row as a set of molecules."""

from dataclasses import fields, replace
from operator import length_hint
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.data import chemistry
from ngat_np.data.dataset import Split
from ngat_np.data.labels import label_kind_of
from ngat_np.data.molecules import Molecule, Molecules
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.data.own import with_names, without_edge_features
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices, says_none
from ngat_np.readers.formats.workbooks import sheet_of
from ngat_np.readers.graph_sets import labels_of
from ngat_np.readers.labels import find_labels
from ngat_np.readers.limits import require_memory
from ngat_np.readers.notes import put_in_order, without_split
from ngat_np.readers.one_graph import as_choices
from ngat_np.readers.table import Table, from_frame, loosely, named_like_an_id
from ngat_np.readers.text_files import find_body, kind_of, read_text, table_of
from ngat_np.readers.wording import option, worded

NAME = "your molecules"
BYTES_A_LETTER = 1000  # of a SMILES, at the peak
# The choices that are about the rows of a table. The others are about nodes and edges.
_USED = (
    "label", "label_kind", "id", "ignore", "split", "split_seed", "unlabelled", "exact_labels",
    "merge_case", "decimal", "skip_titles", "max_memory", "for_training",
)  # fmt: skip


@worded("keywords")
def from_smiles(
    table: Any, smiles: str | None = None, label: Any = None, *, scaffold_split: bool = False,
    skip_bad_smiles: bool = False, **choices: Any,
) -> Molecules:  # fmt: skip
    """A set of molecules, with features for their atoms and bonds. It needs RDKit.

    Args:
        table: A file, a data frame, or a list of SMILES.
        smiles: Their column; by default the one with that word in its name.
        label: The column to predict, or several, or for a list of SMILES the values. Without it
            the molecules can only be predicted.
        scaffold_split: Test on ring systems that training never sees, and not on a random tenth.
        skip_bad_smiles: Leave out the rows that cannot be read.
        **choices: As for `ng.from_tables`: `id`, `label_kind`, `split`, `split_seed` and so on.
            `edge_features="none"` leaves out the features of the bonds.

    Returns:
        A data set for `ng.fit` or `Predictor.on`, whose `notes` say what was understood.

    Raises:
        InputError: If a SMILES cannot be read; the message names its line.

    Example:
        >>> ng.from_smiles(["CCO", "c1ccccc1", "[Na+].[Cl-]"]).starts.tolist()
        [0, 3, 9, 11]
    """
    chemistry.rdkit()
    table, label = _as_frame(table, label)
    before = choices.pop("smiles_before", None)  # the column that a saved run was trained with
    if bare := says_none(choices.get("edge_features")):
        del choices["edge_features"]
    given, notes = as_choices(label=label, **choices), Notes()
    for item in fields(Choices):
        if item.name not in _USED and getattr(given, item.name) is not item.default:
            raise InputError(f"{option(item.name)} has no use: a SMILES gives nodes and edges")
    if scaffold_split and given.label is None:
        raise InputError(f"{option('scaffold_split', True)} needs {option('label')}")
    rows = replace(_table(table, smiles or before, given, notes), thing="molecule")
    column = _smiles_column(rows, smiles, before)
    rows, found = _parsed(rows, column, skip_bad_smiles, given, notes)
    ids = _id_column(rows, column, given)
    names = [name or one.smiles for name, one in zip(rows.text(ids), found)]
    data = Molecules.of(NAME, found, names, notes=notes)
    with_names(data.nodes).reading["smiles"] = rows.name(column)
    _describe(data, rows, column, ids)

    ignored = [column, ids, *rows.find_all(given.ignore or [], option("ignore"))]
    labels, classes, split, marks_test = labels_of(rows, ignored, given, notes)
    data = replace(data, labels=labels, label_kind=label_kind_of(labels), classes=classes)
    data = replace(data, split=split, marks_test=marks_test)
    if given.label is not None and given.for_training:
        data = _with_split(data, scaffold_split, given.split_seed)
    put_in_order(notes)
    return without_edge_features(data) if bare else data


def _as_frame(table: Any, label: Any) -> tuple[Any, Any]:
    """A list of SMILES, and perhaps of labels, becomes a data frame."""
    if isinstance(table, str | PathLike | pd.DataFrame):
        return table, label
    if not np.iterable(table):
        raise InputError(f"SMILES come as a file, a data frame or a list, not as {table!r}")
    frame = pd.DataFrame({"smiles": list(table)}, dtype=object)
    if label is None:
        return frame, None
    if (given := length_hint(label, 1)) != len(frame) or isinstance(label, str):
        raise InputError(f"{len(frame)} SMILES need as many labels, not {given}")
    label = label.to_numpy() if isinstance(label, pd.DataFrame) else label
    return frame.assign(label=list(label)), "label"


def _table(source: Any, smiles: str | None, choices: Choices, notes: Notes) -> Table:
    """With its header. A bare list of SMILES has none, nor has a .smi file, which adds names."""
    if isinstance(source, pd.DataFrame):
        named = bool(source.index.name) and source.index.name not in source.columns
        return from_frame(source.reset_index(drop=not named), "the table")

    def is_header(row: list[str]) -> bool:
        return any(
            (smiles and loosely(smiles) == name) or "smiles" in name for name in map(loosely, row)
        )

    path = Path(source).expanduser()
    if kind_of(path) == ".smi":
        lines = enumerate(read_text(path, BYTES_A_LETTER, choices).split("\n"), start=1)
        rows = {at: [*line.split(maxsplit=1), ""][:2] for at, line in lines if line.strip()}
        cells = pd.DataFrame(list(rows.values()), list(rows), [0, 1], object)
        table = Table(str(path), cells, ["smiles", "name"], unit="line")
        return table.with_header() if rows and is_header(table.row(0)) else table
    text = sheet_of(path, "molecules", choices) if kind_of(path) == ".xlsx" else path
    table = table_of(find_body(text, is_header, choices, notes), choices)
    if len(table.header) == 1 and not is_header(table.row(0)):
        return replace(table, names=[smiles or "smiles"])
    return table.with_header()


def _smiles_column(rows: Table, name: str | None, before: str | None) -> int:
    if name is not None:
        return rows.find(name, option("smiles"))
    if before and (same := rows.look_up(before)) is not None:
        return same
    found = [c for c, name in enumerate(rows.header) if "smiles" in loosely(name)]
    if len(found) == 1:
        return found[0]
    if (exact := rows.look_up("smiles")) is None:
        raise InputError(
            f"{rows.title}: name the column of SMILES with {option('smiles')}; {rows.listing()}"
        )
    return exact


def _parsed(
    rows: Table, column: int, skip: bool, choices: Choices, notes: Notes
) -> tuple[Table, list[Molecule]]:
    """The rows that hold a molecule, and those."""
    texts, found, faults = rows.text(column), [], {}
    needed = BYTES_A_LETTER * sum(map(len, texts))
    require_memory(needed, f"reading {rows.title}", choices.max_memory)
    for row, text in enumerate(texts):
        try:
            found.append(Molecule.of(text))
        except ValueError as error:
            faults[row] = str(error)
    bad = list(faults)
    places = ", ".join(map(rows.place, bad[:8])) + (", ..." if len(bad) > 8 else "")
    if bad and not (skip and found):
        first = f"{rows.where(bad[0], column)}: {quote(texts[bad[0]])} is no valid SMILES"
        them = "it" if len(bad) == 1 else f"these {len(bad):,} ({places})"
        advice = f"Mend {them}, or pass {option('skip_bad_smiles', True)}."
        if not found and len(bad) > 1:
            advice = f"Nor is any other. Name the right column with {option('smiles')}."
        raise InputError(f"{first}: {faults[bad[0]]}.\n{advice}")
    if not found:
        raise InputError(f"{rows.title} lists no molecules")
    if bad:
        notes.add("Skipped", f"{count(len(bad), 'row')} without a valid SMILES: {places}")
    return rows.without(np.array(bad, int)), found


def _id_column(rows: Table, smiles: int, choices: Choices) -> int:
    """The chosen one, or one that is named like an id, or else that of the SMILES."""
    if choices.id is not None:
        return rows.find(choices.id, option("id"))
    taken = *find_labels(rows, choices), *rows.find_all(choices.ignore or [], option("ignore"))
    named = (c for c, name in enumerate(rows.header) if named_like_an_id(name))
    return next((c for c in named if c not in taken), smiles)


def _describe(data: Molecules, rows: Table, smiles: int, ids: int) -> None:
    sizes, notes = np.diff(data.starts), data.notes
    span = f"{count(len(data), 'molecule')} of {sizes.min():,} to {sizes.max():,} atoms"
    notes.add("Molecules", f"{rows.title}, {rows.column_title(smiles)}: {span}")
    if ids != smiles:
        notes.add("Molecules", f"named by {rows.column_title(ids)}")
    if salts := sum("." in text for text in data.smiles):
        notes.add("Molecules", f"{salts:,} in several parts, as salts are; every part is kept")
    if len(again := np.flatnonzero(pd.Index(data.parents).duplicated())):
        what = "of an earlier row, perhaps as another salt or stereoisomer"
        notes.add("Molecules", f"{count(len(again), 'repeat')} {what} ({rows.place(again[0])})")


def _with_split(data: Molecules, by_scaffold: bool, seed: int) -> Molecules:
    """The user's own is kept, but for the repeats of molecules that an earlier part has."""
    notes = data.notes
    if not any(topic == "Split by" and text.startswith("chance") for topic, text in notes):
        if by_scaffold:
            raise InputError(
                f"the table has a split of its own; for {option('scaffold_split', True)}, pass "
                f"over it with {option('split', 'none')}"
            )
        parts, seen, groups = [], np.empty(0, int), data.groups
        for part in data.split:
            parts.append(part[~np.isin(groups[part], seen)])
            seen = np.union1d(seen, groups[part])
        if len(lost := np.setdiff1d(np.concatenate(data.split), np.concatenate(parts))):
            names = some([quote(name) for name in data.ids[lost]], 3)
            notes.add("Split by", f"left out, as repeats of an earlier part's molecules: {names}")
        return replace(data, split=Split(*parts))
    notes[:] = without_split(notes)
    how, kept = ("scaffold", "those of a scaffold") if by_scaffold else ("chance", "repeats")
    notes.add("Split by", f"{how}: about 80/10/10%, with {kept} in one part (seed {seed})")
    return data.by_scaffold(seed) if by_scaffold else data.split_anew(seed)

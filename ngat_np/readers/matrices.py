"""Features that come as one matrix: .npy, .npz, JSON index lists, or an array. Never a pickle."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse, load_npz

from ngat_np.arrays import Array, Sparse
from ngat_np.data.notes import Notes, count, quote
from ngat_np.data.own import RawFeatures
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices
from ngat_np.readers.limits import require_memory, zipped_size
from ngat_np.readers.text_files import kind_of, read_text
from ngat_np.readers.wording import option

BYTES_PER_ENTRY = 100  # peak memory for a non-zero, or a column, while the scaling is worked out


def read_matrix(
    source: Any, ids: pd.Index, listed: int, choices: Choices, notes: Notes
) -> RawFeatures:
    """A row for each id. The first `listed` ids are those of the node table."""
    title, kind = "the feature matrix", ""
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        title, kind = str(path), kind_of(path)
        if kind not in (".npy", ".npz", ".json"):
            raise InputError(
                f"{option('features')} takes a .npy, .npz or .json file, not {quote(title)}; "
                f"to choose columns of the node table, or none, use {option('columns')}"
            )
        source = _load_lists(path, choices) if kind == ".json" else load_array(path, choices)
    if isinstance(source, dict):
        values = _by_id(source, title, ids, choices, notes)
    else:
        if kind == ".json":
            source = _index_lists(dict(enumerate(source)), title, choices, notes)
        values = _sparse(source, title, choices)
        values = values[rows_of(values.shape[0], ids[:listed], title, choices)]
        values.resize((len(ids), values.shape[1]))
    notes.add("Features", f"{count(values.shape[1], 'column')} from {title}")
    return RawFeatures(values, kind == ".json" or isinstance(source, dict))


def rows_of(n: int, ids: pd.Index, title: str, choices: Choices) -> Array:
    """Each id's row among n. If the ids are shuffled row numbers, their order could be meant."""
    by_table, by_id = option("feature_rows", "table"), option("feature_rows", "id")
    if n != len(ids) and choices.feature_rows != "id":
        raise InputError(
            f"{title} has {count(n, 'row')} for {count(len(ids), 'node')}. Give one for each row "
            f"of the node table, or pass {by_id} if the ids are its row numbers"
        )
    numbers = np.array([int(name) if name.isdecimal() and len(name) < 12 else -1 for name in ids])
    first = int(n == len(ids) and (numbers.min(), numbers.max()) == (1, n))  # as R and MATLAB count
    outside = (numbers < first) | (numbers >= n + first)
    if choices.feature_rows == "id":
        if outside.any():
            name = quote(ids[outside.argmax()])
            raise InputError(f"{title} has rows 0 to {n - 1}, and the id {name} is not among them")
        return numbers - first
    if choices.feature_rows is None and not outside.any() and (np.diff(numbers) < 0).any():
        raise InputError(
            f"{title}: the ids are {first} to {n - 1 + first} but not in that order, so whose is "
            f"the first row?\nPass {by_table} (the table's first node) or {by_id} (node {first})."
        )
    return np.arange(n)


def load_json(path: Path, choices: Choices, **options: Any) -> Any:
    """The content of a JSON file."""
    text = read_text(path, 30, choices)
    try:
        return json.loads(text, **options)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is nested too deeply, or holds too long a number") from None


def load_array(path: Path, choices: Choices) -> Any:
    """The one array or sparse matrix in a .npy or .npz file."""
    with never_unpickling(str(path)):
        if path.suffix.lower() == ".npy":
            return np.lib.format.open_memmap(path, mode="r")
        require_memory(3 * zipped_size(path), f"reading {path}", choices.max_memory)
        with np.load(path, allow_pickle=False) as file:
            names = file.files
            if "format" in names:
                return checked(load_npz(path))
            likely = [n for n in names if len(names) == 1 or n.lower() in ("features", "x")]
            if len(likely) == 1:
                return file[likely[0]]
    raise InputError(f"{path} holds the arrays {names}; save one alone, or call it 'features'")


@contextmanager
def never_unpickling(title: str) -> Iterator[None]:
    """NumPy's refusal of a pickle, or of a damaged array, in our words."""
    try:
        yield
    except (InputError, MemoryError, FileNotFoundError, IsADirectoryError, PermissionError):
        raise
    except Exception:  # one wrong bit can make zipfile or NumPy raise almost anything
        raise InputError(
            f"{title} is damaged, or holds Python objects, which are never unpickled. "
            "Save plain arrays with numpy.save, numpy.savez or scipy.sparse.save_npz"
        ) from None


def checked(array: Any) -> Any:
    """SciPy trusts a sparse matrix's indices."""
    if hasattr(array, "check_format"):
        array.check_format(full_check=True)
    return array if issparse(array) else np.asarray(array)


def _load_lists(path: Path, choices: Choices) -> Any:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in pairs:
            if name.strip() in found:
                raise InputError(f"{path}: the id {quote(name)} is repeated")
            found[name.strip()] = value
        return found

    content = load_json(path, choices, object_pairs_hook=once_each)
    if not isinstance(content, dict | list):
        raise InputError(f'{path} should give each id a list of indices: {{"a": [0, 7], ...}}')
    return content


def _index_lists(lists: dict[Any, Any], title: str, choices: Choices, notes: Notes) -> Sparse:
    """A row for each list, with 1 at its indices."""
    for name, row in lists.items():
        if not (isinstance(row, list) and all(type(i) is int and 0 <= i < 2**31 for i in row)):
            raise InputError(
                f"{title}, entry {name!r}: {quote(str(row))} is not a list of indices (whole "
                "numbers from 0, below 2**31); save other features as .npy or as columns"
            )
    lengths = [len(row) for row in lists.values()]
    indices = np.array([index for row in lists.values() for index in row], int)
    width = int(indices.max(initial=0)) + 1
    if len(set(lengths)) == 1 and lengths[0] > width:
        raise InputError(
            f"{title}: every list has {lengths[0]} entries below {width}, so they look like "
            "values and not indices; save them as .npy or as columns"
        )
    _require_room(len(indices), width, title, choices)
    entries = np.ones(len(indices)), indices, np.cumsum([0, *lengths])
    values = csr_array(entries, shape=(len(lists), width))
    values.sum_duplicates()
    if repeats := len(indices) - values.nnz:
        notes.add("Features", f"{count(repeats, 'repeat')} of an index within a list counted once")
    return values.sign()


def _by_id(
    lists: dict[Any, Any], title: str, ids: pd.Index, choices: Choices, notes: Notes
) -> Sparse:
    lists = {str(name): row for name, row in lists.items()}
    unlisted = [name for name in lists if name not in ids]
    if unlisted and (choices.unlisted is None or len(unlisted) == len(lists)):
        raise InputError(
            f"{title}: node {quote(unlisted[0])} is not in the node table ({len(unlisted):,} of "
            f"{len(lists):,} are not).\n"
            f"Choose the ids with {option('id')}, or pass {option('unlisted', 'drop')}."
        )
    if unlisted:
        notes.add("Ignored", f"{count(len(unlisted), 'unlisted node')} in {title}")
    if absent := [name for name in ids if name not in lists]:
        notes.add(
            "Features",
            f"{title} lacks {count(len(absent), 'node')} (first: {quote(absent[0])}), "
            "which have none of its features",
        )
    return _index_lists({name: lists.get(name, []) for name in ids}, title, choices, notes)


def _sparse(matrix: Any, title: str, choices: Choices) -> Sparse:
    matrix = matrix if issparse(matrix) else np.asarray(matrix)
    matrix = matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf" or not matrix.shape[1]:
        raise InputError(
            f"{title} should hold numbers in a row a node, not {matrix.dtype} {matrix.shape}"
        )
    if issparse(matrix):
        _require_room(matrix.nnz, max(matrix.shape), title, choices)
    else:
        step = max(1, len(matrix) // 1000)  # a sample, so that a huge file is not read first
        entries = max(step * int(np.count_nonzero(matrix[::step])), matrix.size // 10)
        _require_room(entries, matrix.shape[1], title, choices)
        matrix = matrix.astype(float)
    values = csr_array(matrix, dtype=float, copy=True)
    values.sum_duplicates()
    if np.isinf(values.data).any():
        row = values.tocoo().row[np.isinf(values.data).argmax()]
        raise InputError(f"{title}, row {row}: infinity is not a feature; use NaN for a gap")
    return values


def _require_room(entries: int, width: int, title: str, choices: Choices) -> None:
    task = f"{title}, with {width:,} columns,"
    require_memory(BYTES_PER_ENTRY * (entries + width), task, choices.max_memory, "Use fewer")

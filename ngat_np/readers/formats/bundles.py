"""Arrays that are known by their names: in a .npz or .mat file, or in PyTorch Geometric's Data."""

import re
import struct
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from ngat_np.arrays import Array
from ngat_np.data.dataset import as_split
from ngat_np.data.notes import Notes, count, quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed
from ngat_np.readers.choices import Choices
from ngat_np.readers.edge_features import names_asked, with_array
from ngat_np.readers.formats.adjacency import BYTES_PER_NODE, array_edges, implied_size, is_matrix
from ngat_np.readers.formats.contents import Contents
from ngat_np.readers.limits import require_memory, zipped_size
from ngat_np.readers.matrices import checked, load_array, never_unpickling
from ngat_np.readers.table import Table, from_frame, loosely
from ngat_np.readers.wording import option

# What each part may be called, in any letter case and with or without underscores.
NAMES = {
    "edges": "edge_?index|edges|edge_?list|adj|adjacency|adj_?matrix|network|a|w",
    "features": "x|features?|node_?features|feat|fea|attr|attr_?matrix|attributes",
    "labels": "y|labels?|node_?labels|group|gnd|target|class",
    "weights": "edge_?weights?|weights?|edge_?attr",
    "edge features": "edge_?attr|edge_?features?|edge_?feats?",
    "train": "(idx_?)?train(_?masks?|_?idx|_?index)?",
    "val": "(idx_?)?val(id)?(_?masks?|_?idx|_?index)?",
    "test": "(idx_?)?test(_?masks?|_?idx|_?index)?",
}
_CSR = ("data", "indices", "indptr", "shape")
_PYG = ("edge_index", "x", "y", "edge_weight", "edge_attr", "train_mask", "val_mask", "test_mask")


class Bundle:
    """Only the arrays that are needed are loaded, so one that is a pickle does no harm."""

    def __init__(self, title: str, names: Collection[str], load: Callable[[str], Any]) -> None:
        self.title, self.names, self.load = title, list(names), load
        self.used: dict[str, str] = {}

    def take(self, part: str, name: Any = None) -> Any:
        """The array with this name, or else with a usual name for the part. None if it has none."""
        if isinstance(name, str):
            found = [known for known in self.names if loosely(known) == loosely(name)]
            if not found:
                raise InputError(f"{self.title} has no array {quote(name)}; {self.listing()}")
        else:
            found = [
                known for pattern in re.split(r"\|(?![^(]*\))", NAMES[part])
                for known in self.names if re.fullmatch(pattern, known, re.I)
            ]  # fmt: skip
        if not found:
            return None
        self.used[part] = found[0]
        return self.load(found[0])

    def listing(self) -> str:
        return f"it has {some([quote(name) for name in self.names], 12) or 'none'}"


def of_arrays(
    edges: Any, labels: Any, features: Any, choices: Choices, title: str = "", n: int | None = None
) -> Contents:
    """Nodes 0 to N - 1. `choices.split` may also be a word for each node."""
    edges = edges if issparse(edges) else np.asarray(edges)
    if isinstance(labels, list | tuple) and any(isinstance(x, list | tuple | set) for x in labels):
        labels = _of_lists(labels)
    sized = next((part for part in (labels, features) if np.shape(part)), None)
    first = int(choices.count_from or 0)
    n = np.shape(sized)[0] if sized is not None else n
    n = n or implied_size(edges, choices) - (0 if is_matrix(edges) else first)
    require_memory(BYTES_PER_NODE * n, f"a graph of {n:,} nodes", choices.max_memory)
    columns = {"id": first + np.arange(n)}
    named = {} if labels is None else _label_columns(labels, n, title or "the labels", choices)
    columns |= named
    split = choices.split
    listed = hasattr(split, "__len__") and not isinstance(split, str | dict)
    if listed and not np.ndim(next(iter(split), 0)):
        if np.shape(split) != (n,):
            raise InputError(f"{n} nodes need {n} entries of split, not shape {np.shape(split)}")
        columns["split"], split = np.asarray(split, object), None
    signs = set(map(as_typed, pd.unique(columns.get("label", np.empty(0))))) == {"-1", "1"}
    label: Any = None if labels is None else list(named)
    choices = replace(choices, label=label, id=choices.id or "id", split=split)
    choices = replace(choices, no_class=None if signs else "-1")
    if "label" not in named and named:
        choices = replace(choices, label_kind=choices.label_kind or "several")
    nodes = from_frame(pd.DataFrame(columns), title or "the nodes")
    return Contents(array_edges(edges, n, title or "the edges", choices), nodes, features, choices)


def of_pyg(data: Any, choices: Choices, notes: Notes) -> Contents:
    """Anything with PyTorch Geometric's attributes or keys. Its tensors convert themselves."""
    get = data.get if isinstance(data, dict) else lambda name: getattr(data, name, None)
    if hasattr(data, "edge_types") or get("edge_index") is None:
        raise InputError(
            f"this {type(data).__name__} has no edge_index. Pass one graph with one kind of node: "
            "dataset[0] of a data set, or data.to_homogeneous()"
        )
    asked = [name for name in (choices.label, choices.weights) if isinstance(name, str)]
    asked += _arrays_asked(choices)
    names = [name for name in dict.fromkeys([*_PYG, *asked]) if get(name) is not None]
    bundle = Bundle("the data", names, lambda name: _as_array(get(name)))
    return _unpacked(bundle, choices, notes, n=get("num_nodes"))


def read_npz(path: Path, choices: Choices, notes: Notes) -> Contents:
    """Shchur et al. keep a sparse matrix in four arrays, such as adj_data and adj_indptr."""
    require_memory(3 * zipped_size(path), f"reading {path}", choices.max_memory)
    with np.load(path, allow_pickle=False) as file:
        if "format" in file.files:  # one sparse matrix, from scipy.sparse.save_npz
            bundle = Bundle(str(path), ["adjacency"], lambda _: load_array(path, choices))
            return _unpacked(bundle, choices, notes)
        sparse = {name[:-7]: name[-7] for name in file.files if re.search("[._]indptr$", name)}
        pieces = {name + mark + part for name, mark in sparse.items() for part in _CSR}

        def load(name: str) -> Any:
            if name not in sparse:
                with never_unpickling(f"{path}: {quote(name)}"):
                    return file[name]
            *entries, shape = (file[name + sparse[name] + part] for part in _CSR)
            return checked(csr_array(tuple(entries), shape=tuple(shape)))

        names = [*sparse, *(name for name in file.files if name not in pieces)]
        return _unpacked(Bundle(str(path), names, load), choices, notes)


def read_matlab(path: Path, choices: Choices, notes: Notes) -> Contents:
    """MATLAB has no vectors, only matrices of one row or column."""
    from scipy.io import loadmat

    require_memory(3 * _matlab_size(path), f"reading {path}", choices.max_memory)
    try:
        arrays = loadmat(path, squeeze_me=True)
    except NotImplementedError:
        raise InputError(f"{path} is in MATLAB's format 7.3; save it again with -v7") from None
    names = [name for name in arrays if not name.startswith("__")]
    bundle = Bundle(str(path), names, lambda name: checked(arrays[name]))
    return _unpacked(bundle, choices, notes, may_count_from_1=True)


def _matlab_size(path: Path) -> int:
    """Bytes once it is unpacked. Each array has a tag with its size, and a packed one a second."""
    total = path.stat().st_size
    with path.open("rb") as file:
        tag = {b"\0\1IM": "<II", b"\1\0MI": ">II"}.get(file.read(128)[124:])
        while tag and len(start := file.read(1024)) > 8:
            kind, size = struct.unpack(tag, start[:8])
            if kind == 15:
                total += struct.unpack(tag, zlib.decompressobj().decompress(start[8:], 8))[1]
            file.seek(8 + size - len(start), 1)
    return total


def _unpacked(
    bundle: Bundle, choices: Choices, notes: Notes, n: int | None = None,
    may_count_from_1: bool = False,
) -> Contents:  # fmt: skip
    if (edges := bundle.take("edges")) is None:
        raise InputError(
            f"{bundle.title} has no array called edge_index, edges or adjacency; {bundle.listing()}"
        )
    is_index = loosely(bundle.used["edges"]) == "edgeindex"
    if np.shape(edges) == (2, 2) and is_index:
        edges = edges.T  # two edges, which the name says are columns
    labels: Any = None if choices.label is None else bundle.take("labels", choices.label)
    if np.ndim(labels) == 2 and labels.shape[0] == 1:
        labels = labels.T
    if labels is None and choices.label is not None:
        raise InputError(
            f"{bundle.title}: name the array of labels with {option('label')}; {bundle.listing()}"
        )
    features: Any = None if choices.no_columns else bundle.take("features")
    if np.ndim(labels) and np.ndim(features) and np.shape(labels)[0] != np.shape(features)[0]:
        raise InputError(
            f"{bundle.title} has features of shape {np.shape(features)} and labels of shape "
            f"{np.shape(labels)}; each needs a row a node"
        )
    split = None
    if str(choices.ignore).lower() == "split":
        choices = replace(choices, ignore=None)
    elif choices.split is None and labels is not None:
        split = _split(bundle, np.shape(labels)[0], choices.split_seed, notes)
    size = next((np.shape(part)[0] for part in (labels, features) if np.ndim(part)), None)
    size = edges.shape[0] if is_matrix(edges) else size
    numbered = [at for at, part in enumerate(split or []) if not _is_mask(part, size)]
    if may_count_from_1 and not choices.count_from:
        numbers = [split[at] for at in numbered] if split else []
        numbers += [] if is_matrix(edges) or issparse(edges) else [edges.ravel()]
        choices = replace(choices, count_from=_first_number(numbers, size, bundle.title, notes))
    if split and choices.count_from == "1":
        split = [part - 1.0 if at in numbered else part for at, part in enumerate(split)]
    if split is not None and "train" not in bundle.used:
        held_out = np.concatenate(as_split(split, np.shape(labels)[0]))
        split[0] = np.setdiff1d(np.arange(np.shape(labels)[0]), held_out)
        notes.add("Split by", "it names no training part, so that is the rest")

    choices = choices if split is None else replace(choices, split=split)
    contents = of_arrays(edges, labels, features, choices, bundle.title, n)
    table = contents.edges
    if not is_matrix(edges):
        table = _with_features(_with_weights(table, bundle, choices), bundle, choices)
    notes.add("Arrays", ", ".join(f"{part} in {name}" for part, name in bundle.used.items()))
    if others := [name for name in bundle.names if name not in bundle.used.values()]:
        notes.add("Ignored", f"of the arrays: {some(others)}")
    return contents._replace(edges=replace(table, both_ways=is_index))


def _with_weights(edges: Table, bundle: Bundle, choices: Choices) -> Table:
    """An array with a number for each edge is one more column, to be used or not as any other."""
    if np.ndim(choices.weights) or (found := bundle.take("weights", choices.weights)) is None:
        return edges
    if np.shape(found) not in ((len(edges),), (len(edges), 1)) or found.dtype.kind not in "biuf":
        name = bundle.used.pop("weights")
        if choices.weights is None:
            return edges
        raise InputError(f"{len(edges):,} edges need as many weights, and {name} is {found.shape}")
    cells = edges.cells.assign(weights=found.ravel()).set_axis(range(3), axis=1)
    return replace(edges, cells=cells, names=[*edges.header, bundle.used["weights"]])


def _with_features(edges: Table, bundle: Bundle, choices: Choices) -> Table:
    """The arrays that are asked for, and by default the usual one, unless it holds the weights."""
    asked = set(map(loosely, _arrays_asked(choices)))
    names = [name for name in bundle.names if loosely(name) in asked]
    weights = bundle.used.get("weights")
    if choices.edge_features is None or "*" in asked:
        usual = [n for n in bundle.names if re.fullmatch(NAMES["edge features"], n, re.I)]
        names += [n for n in usual[:1] if n != weights or choices.weights is None]
    if weights in names and choices.weights is None:
        edges = edges.only([0, 1])
        del bundle.used["weights"]
    for at, name in enumerate(dict.fromkeys(names) if len(edges) else []):
        edges = with_array(edges, bundle.take(f"edge features{' also' * at}", name), name)
    return edges


def _arrays_asked(choices: Choices) -> list[str]:
    """x, also for its column x[0]."""
    return [name.partition("[")[0] for name in names_asked(choices)]


def _split(bundle: Bundle, n: int, seed: int, notes: Notes) -> list[Array] | None:
    """Masks may hold several splits, as (splits, N) or (N, splits)."""
    found = [bundle.take(part) for part in ("train", "val", "test")]
    if all(part is None for part in found):
        return None
    parts = [np.atleast_2d(np.empty(0, int) if part is None else part) for part in found]
    parts = [part.T if len(part) == n > 1 else part for part in parts]
    if (several := max(map(len, parts))) > 1:
        which = f"split {seed % several} of {count(several, 'split')}, counted from 0"
        notes.add("Split by", f"{which}; {option('split_seed')} chooses another")
    return [part[seed % len(part)] for part in parts]


def _is_mask(part: Array, n: int | None) -> bool:
    return part.dtype == bool or (len(part) == n and bool(np.isin(part, (0, 1)).all()))


def _first_number(arrays: list[Array], n: int | None, title: str, notes: Notes) -> str | None:
    """MATLAB counts from 1 and SciPy's users from 0. Only a node 0, or a node n, tells which."""
    numbers = np.concatenate([np.empty(0), *arrays])
    if not numbers.size or numbers.min() <= 0:
        return None
    if n is not None and numbers.max() < n:
        raise InputError(
            f"{title} has {n:,} nodes, and names neither node 0 nor node {n}. Which is its first?\n"
            f"Pass {option('count_from', 0)} or {option('count_from', 1)}."
        )
    notes.add("Nodes", f"{title} counts them from 1")
    return "1"


def _of_lists(labels: Any) -> Array:
    """Lists of equal length that hold numbers are a matrix. Any others name each node's labels."""
    with suppress(ValueError, TypeError):
        matrix = np.array(labels, float)
        if matrix.shape[1] == 1 or np.isin(np.nan_to_num(matrix), (0, 1)).all():
            return matrix
    return np.array(
        [as_typed(list(x) if isinstance(x, set | tuple) else x) for x in labels], object
    )


def _label_columns(labels: Any, n: int, title: str, choices: Choices) -> dict[str, Array]:
    """From (N,), (N, 1), or a 0/1 column for each class or for each of several labels."""
    if not (issparse(labels) or (np.ndim(labels) == 2 and np.shape(labels)[1] > 1)):
        if np.shape(labels) not in ((n,), (n, 1)):
            raise InputError(f"{n} nodes need {n} entries of label, not shape {np.shape(labels)}")
        cells = labels if isinstance(labels, np.ndarray) else np.asarray(labels, object)
        return {"label": np.ravel(cells)}
    marks = csr_array(labels if issparse(labels) else np.asarray(labels, float)) > 0
    each = np.diff(marks.indptr)
    if choices.label_kind in (None, "class") and each.max() <= 1:
        return {"label": np.where(each > 0, marks @ np.arange(marks.shape[1]), -1)}
    require_memory(24 * n * marks.shape[1], f"reading {title}", choices.max_memory)
    names = map(str, getattr(labels, "columns", range(marks.shape[1])))
    return dict(zip(names, np.asarray(labels.toarray() if issparse(labels) else labels, float).T))


def _as_array(tensor: Any) -> Any:
    if not hasattr(tensor, "detach"):
        return tensor if issparse(tensor) else np.asarray(tensor)
    tensor = tensor.detach().cpu()
    if "sparse" in str(getattr(tensor, "layout", "")):
        tensor = tensor.to_dense()
    return (tensor.float() if "bfloat" in str(getattr(tensor, "dtype", "")) else tensor).numpy()

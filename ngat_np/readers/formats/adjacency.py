"""An adjacency matrix or an array of pairs as a table of edges. Entry (i, j) leads from i to j."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array, issparse, triu

from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices
from ngat_np.readers.formats.contents import reading_as
from ngat_np.readers.limits import require_memory
from ngat_np.readers.matrices import load_array, rows_of
from ngat_np.readers.table import Table, from_frame, named_like_an_id
from ngat_np.readers.text_files import kind_of, open_text, unpacked_size
from ngat_np.readers.wording import option

BYTES_PER_ENTRY, BYTES_PER_NODE = 150, 400  # peak memory of reading


def read_matrix_file(path: Path, nodes: Table | None, choices: Choices) -> tuple[Table, list[str]]:
    """A Matrix Market, .npy or .npz file: its edges, and the ids of its nodes."""
    from scipy.io import mminfo, mmread

    if kind_of(path) != ".mtx":
        matrix = load_array(path, choices)
    else:
        with reading_as(path, "Matrix Market"):
            with open_text(path) as file:  # SciPy would stumble over a byte-order mark
                require_memory(20 * unpacked_size(path), f"reading {path}", choices.max_memory)
                content = file.read().encode()
            rows, _, entries, *_ = mminfo(io.BytesIO(content))
            needed = BYTES_PER_ENTRY * entries + BYTES_PER_NODE * rows
            require_memory(needed, f"reading {path}", choices.max_memory)
            matrix = mmread(io.BytesIO(content))
    if not is_matrix(matrix):
        n = implied_size(matrix, choices) if nodes is None else len(nodes)
        return array_edges(matrix, n, str(path), choices), list(map(str, range(n)))
    ids = row_ids(matrix.shape[0], str(path), nodes, choices)
    return matrix_edges(matrix, str(path), choices, ids), ids


def holds_one_matrix(path: Path) -> bool:
    """Whether a .npz file is that of scipy.sparse.save_npz, or has just one array."""
    with reading_as(path, "NumPy arrays"), np.load(path, allow_pickle=False) as file:
        return "format" in file.files or len(file.files) == 1


def is_matrix(edges: Any) -> bool:
    """Whether the array is square. A dense one of 2 by 2 is two pairs."""
    square = edges.ndim == 2 and edges.shape[0] == edges.shape[1]
    return square and (issparse(edges) or len(edges) != 2)


def implied_size(edges: Any, choices: Choices) -> int:
    """The number of nodes, if nothing but the edges tells it."""
    if issparse(edges) or is_matrix(edges):
        n = edges.shape[0]
    elif edges.dtype.kind not in "iuf" or not np.isfinite(edges).all():
        raise InputError(f"the edges must be node numbers, not {edges.dtype}, and have no gaps")
    else:
        n = int(edges.max(initial=0)) + 1
    require_memory(BYTES_PER_NODE * n, f"a graph of nodes 0 to {n - 1:,}", choices.max_memory)
    return n


def array_edges(edges: Any, n: int, title: str, choices: Choices) -> Table:
    """From (E, 2) or (2, E) node numbers, or an (n, n) matrix."""
    if edges.shape == (n, n) and is_matrix(edges):
        return matrix_edges(edges, title, choices)
    if issparse(edges) or edges.ndim != 2 or 2 not in edges.shape:
        raise InputError(
            f"{title} should have shape (E, 2), (2, E) or ({n}, {n}) for {n} nodes, "
            f"not {edges.shape}"
        )
    pairs = edges if edges.shape[1] == 2 else edges.T
    return from_frame(pd.DataFrame(pairs, columns=["source", "target"]), title)


def matrix_edges(matrix: Any, title: str, choices: Choices, ids: list[str] | None = None) -> Table:
    """A row for each entry that is not 0. An undirected edge's two equal entries are one row."""
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{title} should hold real numbers, not {matrix.dtype}")
    kind = coo_array if np.ndim(choices.weights) else csr_array  # weights follow the stored order
    matrix = kind(matrix if issparse(matrix) else matrix.astype(float), dtype=float, copy=True)
    matrix.eliminate_zeros()
    if not (choices.directed or np.ndim(choices.weights) or (matrix != matrix.T).nnz):
        matrix = triu(matrix)
    entries = matrix.tocoo()
    names = np.arange(matrix.shape[0]) if ids is None else np.array(ids, object)
    cells = {0: names[entries.row], 1: names[entries.col]}
    if choices.weights is not None or (entries.data != 1).any():
        cells[2] = entries.data
    frame = pd.DataFrame(cells, index=names[entries.row])
    return Table(title, frame, ["source", "target", "weight"][: len(cells)], unit="the row of node")


def row_ids(n: int, title: str, nodes: Table | None, choices: Choices) -> list[str]:
    """The id of each row of a matrix that does not name them."""
    if nodes is None:
        return list(map(str, range(n)))
    columns = range(len(nodes.header))
    likely = [c for c in columns if named_like_an_id(nodes.header[c])]
    column = nodes.find(choices.id, option("id")) if choices.id else nodes.look_up("id")
    if column is None:
        column = next(filter(nodes.has_no_repeats, [*likely, *columns]), 0)
    ids = np.array(list(map(str, range(n))), object)
    ids[rows_of(n, nodes.index(column), title, choices)] = nodes.index(column)
    return ids.tolist()

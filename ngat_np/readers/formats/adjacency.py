"""An adjacency matrix or an array of pairs as a table of edges. Entry (i, j) leads from i to j."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array, find, issparse, triu

from ngat_np.data.notes import quote
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices
from ngat_np.readers.formats.contents import reading_as
from ngat_np.readers.limits import require_memory
from ngat_np.readers.matrices import load_array, rows_of
from ngat_np.readers.table import Table, from_frame, named_like_an_id
from ngat_np.readers.text_files import kind_of, read_text
from ngat_np.readers.wording import option

BYTES_PER_ENTRY, BYTES_PER_NODE = 150, 400  # peak memory of reading


def read_matrix_file(path: Path, nodes: Table | None, choices: Choices) -> tuple[Table, list[str]]:
    """A Matrix Market, .npy or .npz file: its edges, and the ids of its nodes."""
    is_market = kind_of(path) == ".mtx"
    matrix = _read_market(path, choices) if is_market else load_array(path, choices)
    n = implied_size(matrix, choices) if nodes is None or is_matrix(matrix) else len(nodes)
    if not is_matrix(matrix):
        return array_edges(matrix, n, str(path), choices), list(map(str, range(n)))
    ids = row_ids(n, str(path), nodes, choices, first=int(is_market))
    return matrix_edges(matrix, str(path), choices, ids), ids


def _read_market(path: Path, choices: Choices) -> Any:
    from scipy.io import mminfo, mmread

    with reading_as(path, "Matrix Market"):
        text = read_text(path, 20, choices)  # SciPy would stumble over a byte-order mark
        first = re.search(r"(?m)^[ \t]*[^%\s].*", text)
        sized = first and re.fullmatch(r"\s*(\d+)\s+(\d+)\s+\d+\s*", first[0])
        if "coordinate" in text[:100].lower() and not (sized and sized[1] == sized[2]):
            raise InputError(
                f"{path}: the size line below the comments should give the rows, as many columns, "
                f"and the entries, as in 9 9 20; it is {quote(first[0] if first else '')}"
            )
        rows, _, entries, *_ = mminfo(io.BytesIO(text.encode()))
        needed = BYTES_PER_ENTRY * entries + BYTES_PER_NODE * rows
        require_memory(needed, f"reading {path}", choices.max_memory)
        return mmread(io.BytesIO(text.encode()))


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
        n = max(edges.shape)
    elif edges.dtype.kind not in "iuf" or not np.isfinite(edges).all():
        raise InputError(f"the edges must be node numbers, not {edges.dtype}, and have no gaps")
    elif edges.ndim == 2 and 2 not in edges.shape:  # whose numbers may be anything but nodes
        raise InputError(
            f"the edges should have shape (E, 2), (2, E) or (N, N), not {edges.shape}.\nKeep the "
            "two columns of ends, or give a matrix of users by items as a sparse one."
        )
    else:
        n = int(edges.max(initial=0)) + 1
    require_memory(BYTES_PER_NODE * n, f"a graph of nodes 0 to {n - 1:,}", choices.max_memory)
    return n


def array_edges(edges: Any, n: int, title: str, choices: Choices) -> Table:
    """From (E, 2) or (2, E) node numbers, an (n, n) matrix, or a sparse one of users by items."""
    if edges.shape == (n, n) and is_matrix(edges):
        ids = list(map(str, range(1, n + 1))) if choices.count_from == "1" else None
        return matrix_edges(edges, title, choices, ids)
    if issparse(edges) and choices.bipartite and not is_matrix(edges):
        users, items, values = find(edges)
        return from_frame(pd.DataFrame({"user": users, "item": items, "rating": values}), title)
    if issparse(edges) or edges.ndim != 2 or 2 not in edges.shape:
        raise InputError(
            f"{title} should have shape (E, 2), (2, E) or ({n}, {n}) for {n} nodes, "
            f"not {edges.shape}"
        )
    require_memory(BYTES_PER_ENTRY * edges.size / 2, f"reading {title}", choices.max_memory)
    pairs = edges if edges.shape[1] == 2 else edges.T
    return from_frame(pd.DataFrame(pairs, columns=["source", "target"]), title)


def matrix_edges(matrix: Any, title: str, choices: Choices, ids: list[str] | None = None) -> Table:
    """A row for each entry that is not 0. An undirected edge's two equal entries are one row."""
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{title} should hold real numbers, not {matrix.dtype}")
    stored = matrix.nnz if issparse(matrix) else int(np.count_nonzero(matrix))
    require_memory(BYTES_PER_ENTRY * stored, f"{title}, with {stored:,} edges,", choices.max_memory)
    if not issparse(matrix):  # and no copy of it is made
        at = np.nonzero(matrix)
        matrix = coo_array((matrix[at].astype(float), at), shape=matrix.shape)
    kind = coo_array if np.ndim(choices.weights) else csr_array  # weights follow the stored order
    matrix = kind(matrix, dtype=float, copy=True)
    matrix.eliminate_zeros()
    last = csr_array(matrix)[[-1]].toarray()[0] if ids and not choices.exact_ids else np.zeros(1)
    if ids and np.count_nonzero(last) > 2 and np.allclose(2 * last, matrix.sum(axis=0), atol=0):
        raise InputError(
            f"{title}: the last row, {quote(ids[-1])}, adds up the others.\nDelete that row and "
            f"its column, or pass {option('exact_ids', True)} if it is a node."
        )
    if not (choices.directed or np.ndim(choices.weights) or (matrix != matrix.T).nnz):
        matrix = triu(matrix)
    entries = matrix.tocoo()
    names = np.arange(matrix.shape[0]) if ids is None else np.array(ids, object)
    cells = {0: names[entries.row], 1: names[entries.col]}
    if choices.weights is not None or (entries.data != 1).any():
        cells[2] = entries.data
    frame = pd.DataFrame(cells, index=names[entries.row])
    return Table(title, frame, ["source", "target", "weight"][: len(cells)], unit="the row of node")


def row_ids(n: int, title: str, nodes: Table | None, choices: Choices, first: int = 0) -> list[str]:
    """The id of each row of a matrix that does not name them. Its format counts from `first`."""
    if nodes is None:
        return list(map(str, range(first, n + first)))
    columns = range(len(nodes.header))
    likely = [c for c in columns if named_like_an_id(nodes.header[c])]
    column = nodes.find(choices.id, option("id")) if choices.id else nodes.look_up("id")
    if column is None:
        column = next(filter(nodes.has_no_repeats, [*likely, *columns]), 0)
    ids = np.array(list(map(str, range(n))), object)
    ids[rows_of(n, nodes.index(column), title, choices)] = nodes.index(column)
    return ids.tolist()

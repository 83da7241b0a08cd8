"""How rows are cut into blocks for the threads. `team.py` runs those."""

from functools import lru_cache

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph, once_per_graph
from ngat_np.kernels.runtime.memory import unsigned

BLOCK_WORK = 24_000  # array entries that are worth handing to another thread
IN_PYTHON = 16  # a block that needs the GIL has to be this many times larger
MAX_BLOCKS = 16
STRIDE = 96  # rows that a kernel takes through all its steps, while they are in the cache


def even_blocks(n_rows: int, work_per_row: float, most: int = MAX_BLOCKS) -> Array:
    """Bounds of equal blocks of rows.

    They depend on the data and never on the thread count, so sums are always rounded alike.
    """
    return _bounds(n_rows, n_rows * work_per_row // BLOCK_WORK, most)


@lru_cache(1024)
def _bounds(n_rows: int, worthwhile: float, most: int) -> Array:
    most = min(most, int(worthwhile), n_rows)
    count = 1 << max(most.bit_length() - 1, 0)  # a power of 2, as the number of cores tends to be
    return np.array([n_rows * k // count for k in range(count + 1)], np.int64)


def edge_blocks(indptr: Array, work_per_edge: float, most: int = MAX_BLOCKS) -> Array:
    """Bounds of blocks of CSR rows with equally many entries, so that a hub is a whole block."""
    cuts = even_blocks(int(indptr[-1]), work_per_edge, most)
    bounds = indptr.searchsorted(cuts.astype(indptr.dtype)).astype(np.int64, copy=False)
    bounds[-1] = len(indptr) - 1
    return bounds


@once_per_graph
def edges_into(graph: Graph, work_per_edge: int) -> tuple[Array, Array, Array]:
    """For a kernel that walks each target's edges: the blocks' bounds, indptr and the sources."""
    return edge_blocks(graph.indptr, work_per_edge), unsigned(graph.indptr), unsigned(graph.sources)


@once_per_graph
def edges_out_of(graph: Graph, work_per_edge: int) -> tuple[Array, ...]:
    """The same for each source's edges: the bounds, indptr, the targets and the edges' numbers."""
    return edge_blocks(graph.transpose.indptr, work_per_edge), *map(unsigned, graph.transpose)

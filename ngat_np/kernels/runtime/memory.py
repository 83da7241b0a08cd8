"""Arrays for the kernels: aligned, and reused from one epoch to the next.

Fresh memory comes from the system a page at a time, which can cost more than filling it.
"""

import ctypes
import math
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ngat_np.arrays import Array

Block = Any  # a ctypes array: were it NumPy's, a view would keep it alive, and not its borrower
CACHE_LINE = 64
SLACK, FREE_OF_CHARGE = 1.25, 2**25  # the pool may hold this much of its peak, or these bytes


class Loan(weakref.ref):
    """Watches the array that has borrowed a block, and comes back to the pool when that is gone."""

    __slots__ = ("block",)
    block: Block


class Pool:
    """Blocks of memory by size. Batches come in ever new sizes, so what is kept is bounded."""

    def __init__(self) -> None:
        self.spare: defaultdict[int, list[Loan]] = defaultdict(list)
        self.loans: dict[int, Loan] = {}  # a watcher works only while it is kept somewhere
        self.held = self.peak = 0  # bytes in all its blocks; the most that were in use at once

    def grow(self, size: int) -> Block:
        """A new block, for which spare ones of other sizes may have to go."""
        self.held += size
        in_use = self.held - sum(key * len(blocks) for key, blocks in self.spare.items())
        self.peak = max(self.peak, in_use)
        for key, blocks in sorted(self.spare.items(), reverse=True):
            while blocks and self.held > max(SLACK * self.peak, FREE_OF_CHARGE):
                del self.loans[id(blocks.pop().block)]
                self.held -= key
        return _aligned(size)


_pool: ContextVar[Pool | None] = ContextVar("pool", default=None)


@cache
def keep_freed_memory() -> None:
    """Let NumPy's own arrays reuse memory too, for the rest of the process.

    Once Linux's allocator has seen a block of this size freed, it keeps smaller ones for reuse,
    where it would have handed them back to the system.
    """
    np.empty(2**25 - 2**16, np.uint8)


@contextmanager
def recycling() -> Iterator[Pool]:
    """While this is open, `empty` hands out the memory of arrays that are no longer in use."""
    keep_freed_memory()
    token = _pool.set(pool := Pool())
    try:
        yield pool
    finally:
        _pool.reset(token)
        pool.loans.clear()
        for blocks in pool.spare.values():
            blocks.clear()


def empty(shape: tuple[int, ...], dtype: np.dtype) -> Array:
    """np.empty, but starting on a cache line: a row of 32 floats then spans two, not three."""
    size, pool = _rounded_size(shape, dtype), _pool.get()
    if pool is None:
        return np.ndarray(shape, dtype, _aligned(size))
    spare = pool.spare[size]
    block = spare.pop().block if spare else pool.grow(size)
    array: Array = np.ndarray(shape, dtype, block)
    # Every view keeps `array` alive, so the block comes back only when the last of them has gone.
    loan = pool.loans[id(block)] = Loan(array, spare.append)
    loan.block = block
    return array


@lru_cache(1024)
def _rounded_size(shape: tuple[int, ...], dtype: np.dtype) -> int:
    """The bytes, up to one of few sizes: a power of 2, or for a large array at most 1/8 more."""
    size = math.prod(shape) * dtype.itemsize
    return size + -size % 2 ** ((size - 1).bit_length() - (4 if size > 2**20 else 0))


def unsigned(indices: Array) -> Array:
    """The same indices, unsigned, which spares numba a test for negative ones at each use."""
    return indices.view(np.uint32 if indices.itemsize == 4 else np.uint64)


def _aligned(size: int) -> Block:
    raw = np.empty(size + CACHE_LINE, np.uint8)
    return (ctypes.c_char * size).from_buffer(raw.data, -raw.ctypes.data % CACHE_LINE)

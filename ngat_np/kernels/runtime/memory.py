"""Arrays for the kernels: aligned, and reused from one epoch to the next.

Fresh memory comes from the system a page at a time, which can cost more than filling it.
"""

import math
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from ngat_np.arrays import Array

CACHE_LINE = 64

_spare: ContextVar[defaultdict[int, list[memoryview]] | None] = ContextVar("spare", default=None)


@contextmanager
def recycling() -> Iterator[None]:
    """While this is open, `empty` hands out the memory of arrays that are no longer in use."""
    spare: defaultdict[int, list[memoryview]] = defaultdict(list)
    token = _spare.set(spare)
    try:
        yield
    finally:
        _spare.reset(token)
        for blocks in spare.values():
            blocks.clear()


def empty(shape: tuple[int, ...], dtype: np.dtype) -> Array:
    """np.empty, but starting on a cache line: a row of 32 floats then spans two, not three."""
    size, spare = math.prod(shape) * dtype.itemsize, _spare.get()
    if spare is None:
        return np.frombuffer(_aligned(size), dtype).reshape(shape)
    block = spare[size].pop() if spare[size] else _aligned(size)
    flat = np.frombuffer(block, dtype)
    # Every view keeps `flat` alive, so this runs only when the last of them has gone.
    weakref.finalize(flat, spare[size].append, block).atexit = False
    return flat.reshape(shape)


def unsigned(indices: Array) -> Array:
    """The same indices, unsigned, which spares numba a test for negative ones at each use."""
    return indices.view(np.uint32 if indices.itemsize == 4 else np.uint64)


def _aligned(size: int) -> memoryview:
    raw = np.empty(size + CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].data

"""Sums and maxima over segments: runs of consecutive rows, such as the edges into each node.

Segment g is `values[starts[g]:starts[g + 1]]`. `Graph.sum_by_target` and its kin come here, and so
do the pooling ops. While a model trains on the kernels, these two functions run on them too.
"""

import math
from contextvars import ContextVar
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array

HUB = 256  # rows, above which a running sum in float32 loses digits that matter
WIDEST = 1024  # numbers in a row, above which a kernel takes long to compile and gains little

# The twins of `add_up` and `largest`, while `Backend.training` is open on the kernels.
KERNELS: ContextVar[Any] = ContextVar("segment kernels", default=None)


def add_up(starts: Array, values: Array, order: Array | None = None) -> Array:
    """The sum of each segment of values (R, ...), or of `values[order]`: (G, ...)."""
    if KERNELS.get() and suits_kernel(values):
        return KERNELS.get().add_up(starts, values, order)
    # As a product with a sparse matrix of ones, since np.add.reduceat is slow on wide rows.
    dtype = values.dtype if values.dtype.kind in "fc" else np.dtype(int)
    long = np.diff(starts).max(initial=0) > HUB
    ones = np.ones(len(values), np.result_type(dtype, np.int64) if long else dtype)
    columns = np.arange(len(values), dtype=starts.dtype) if order is None else order
    members = csr_array((ones, columns, starts), shape=(len(starts) - 1, len(values)))
    sums = members @ values.reshape(len(values), math.prod(values.shape[1:]))
    return sums.astype(dtype, copy=False).reshape(len(sums), *values.shape[1:])


def largest(starts: Array, values: Array) -> Array:
    """The maximum of each segment of values (R, ...), none of which is empty: (G, ...)."""
    if KERNELS.get() and suits_kernel(values):
        return KERNELS.get().largest(starts, values)
    return np.maximum.reduceat(values, starts[:-1], axis=0)


def spread(starts: Array, x: Array) -> Array:
    """Give every row its segment's value: (G, ...) -> (R, ...)."""
    return np.repeat(x, np.diff(starts), axis=0)


def suits_kernel(values: Array) -> bool:
    """Whether these are rows of floats, of a width that is worth compiling for."""
    return values.dtype.char in "fd" and 0 < math.prod(values.shape[1:]) <= WIDEST

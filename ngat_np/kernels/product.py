"""Dense products inside a kernel, for rows narrow enough to stay in registers.

Where `x_rows` or `out_rows` is given, row i of x or of out is the one that it names.
"""

from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.kernels.runtime.compiler import part
from ngat_np.kernels.runtime.vectors import load, store, zeros

STRIDE = 96  # rows that a fused kernel takes through all its steps, while they are in the cache


@part
def row_of(rows: Any, i: int) -> Any:
    """rows[i], or i itself without them. Unsigned, which spares a test for negative indices."""
    if rows is None:
        return np.uint64(i)
    return np.uint64(rows[np.uint64(i)])


@part
def multiply(
    start: int, stop: int, x: Array, w: Array, out: Array, x_rows: Any = None, out_rows: Any = None
) -> None:
    """out_i = Σ_k x[i, k] w_k, and out may be x. Three rows at a time share each load of w_k."""
    for a in range(start, stop, 3):
        b, c = min(a + 1, stop - 1), min(a + 2, stop - 1)
        from_a, from_b, from_c = row_of(x_rows, a), row_of(x_rows, b), row_of(x_rows, c)
        out_a, out_b, out_c = zeros(w), zeros(w), zeros(w)
        for k in range(len(w)):
            out_a += x[from_a, k] * load(w, k)
            out_b += x[from_b, k] * load(w, k)
            out_c += x[from_c, k] * load(w, k)
        store(out, row_of(out_rows, a), out_a)
        store(out, row_of(out_rows, b), out_b)
        store(out, row_of(out_rows, c), out_c)


@part
def multiply_transposed(
    start: int, stop: int, x: Array, d_out: Array, d_w: Array, block: int, x_rows: Any = None
) -> None:
    """Add Σ_i x[i, k] d_out_i over these rows to row k of the block's d_w, three k at a time."""
    d = x.shape[1]
    for a in range(0, d, 3):
        b, c, first = min(a + 1, d - 1), min(a + 2, d - 1), block * d
        d_w_a, d_w_b, d_w_c = load(d_w, first + a), load(d_w, first + b), load(d_w, first + c)
        for i in range(start, stop):
            row = row_of(x_rows, i)
            d_w_a += x[row, np.uint64(a)] * load(d_out, i)
            d_w_b += x[row, np.uint64(b)] * load(d_out, i)
            d_w_c += x[row, np.uint64(c)] * load(d_out, i)
        store(d_w, first + a, d_w_a)
        store(d_w, first + b, d_w_b)
        store(d_w, first + c, d_w_c)

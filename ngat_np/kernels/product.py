"""Dense products inside a kernel, for rows narrow enough to stay in registers."""

from ngat_np.arrays import Array
from ngat_np.kernels.runtime.compiler import kernel
from ngat_np.kernels.runtime.vectors import load, store, zeros


@kernel
def multiply(start: int, stop: int, x: Array, w: Array, out: Array) -> None:
    """out_i = Σ_k x[i, k] w_k, and out may be x. Three rows at a time share each load of w_k."""
    for a in range(max(start, 0), stop, 3):
        b, c = min(a + 1, stop - 1), min(a + 2, stop - 1)
        out_a, out_b, out_c = zeros(w), zeros(w), zeros(w)
        for k in range(len(w)):
            out_a += x[a, k] * load(w, k)
            out_b += x[b, k] * load(w, k)
            out_c += x[c, k] * load(w, k)
        store(out, a, out_a)
        store(out, b, out_b)
        store(out, c, out_c)


@kernel
def multiply_transposed(start: int, stop: int, x: Array, d_out: Array, d_w: Array) -> None:
    """d_w_k = Σ_i x[i, k] d_out_i over these rows, two k at a time."""
    for a in range(0, len(d_w), 2):
        b = min(a + 1, len(d_w) - 1)
        d_w_a, d_w_b = zeros(d_w), zeros(d_w)
        for i in range(max(start, 0), stop):  # the max tells numba that no index is negative
            d_w_a += x[i, a] * load(d_out, i)
            d_w_b += x[i, b] * load(d_out, i)
        store(d_w, a, d_w_a)
        store(d_w, b, d_w_b)

"""Type names, the legend of shapes that every docstring uses, and the check of a shape.

N nodes, E stored edges (both directions and self-loops), F input features, d hidden width,
K layers, M heads, C classes.
`d_x` is the gradient of the loss with respect to `x`, and has the shape of `x`.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ngat_np.errors import InputError

Array: TypeAlias = NDArray[Any]
Sparse: TypeAlias = csr_array
Rows: TypeAlias = Array | slice  # distinct node numbers, or ALL
Params: TypeAlias = dict[str, Array]  # parameters by name, or their gradients
Op: TypeAlias = Callable[..., Any]  # a forward or a backward

ALL = slice(None)


def floats(x: Any, shape: tuple[int, ...] | None = None, dtype: Any = None) -> Array:
    """x as an array of floats, refused unless it has this shape; -1 stands for any length.

    Ops start with this, since NumPy would broadcast a wrong shape and let small integers overflow.
    """
    x = np.asarray(x, order="C")
    if x.dtype is not dtype and (dtype is not None or x.dtype.char not in "fd"):
        if x.dtype.kind not in "biuf":
            raise InputError(f"expected an array of real numbers, not of {x.dtype}")
        x = np.asarray(x, np.promote_types(x.dtype, np.float32) if dtype is None else dtype)
    if shape is None or shape == x.shape:
        return x
    if not _fits(x.shape, shape):
        raise InputError(f"expected an array of shape {shape}, not {x.shape}".replace("-1", "any"))
    return x


@lru_cache(1024)  # every op asks, at every step
def _fits(shape: tuple[int, ...], wanted: tuple[int, ...]) -> bool:
    return len(shape) == len(wanted) and all(n in (-1, m) for n, m in zip(wanted, shape))


def sum_rows(x: Array) -> Array:
    """x.sum(axis=0) for x (N, d), as a product, since NumPy's sum is slow on short rows."""
    return np.ones(len(x), x.dtype) @ x


def pad_rows(x: Array, n_rows: int) -> Array:
    """The backward of taking the first rows of an array: x, and then zeros up to `n_rows`."""
    if len(x) == n_rows:
        return x
    return np.concatenate([x, np.zeros((n_rows - len(x), *x.shape[1:]), x.dtype)])

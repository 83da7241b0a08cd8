"""Scale a matrix down until it stretches no vector."""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array, floats


class LimitNormCache(NamedTuple):
    out: Array  # (d, d)
    norm: float  # s, the largest singular value of w
    d_norm: Array  # (d, d) its gradient by w: the outer product of its two singular vectors


def limit_norm(w: Array) -> tuple[Array, LimitNormCache]:
    """Divide w by s, the most that it stretches any vector, if that is above 1.

    out = w / max(s, 1): (d, d) -> (d, d).
    """
    w = floats(w, (-1, -1))
    left, values, right = np.linalg.svd(np.nan_to_num(w))  # NaN would raise; it stays in out
    norm = float(values[0])
    out = w / max(norm, 1)
    return out, LimitNormCache(out, norm, np.outer(left[:, 0], right[0]))


def limit_norm_backward(d_out: Array, cache: LimitNormCache) -> Array:
    """If w was scaled down, it acts directly and through s; if not, d_w = d_out.

    d_w = (d_out - (Σ d_out * out) ∂s/∂w) / s, shape (d, d).
    """
    out, norm, d_norm = cache
    d_out = floats(d_out, out.shape)
    if norm <= 1:
        return d_out
    return (d_out - np.sum(d_out * out) * d_norm) / norm

"""Skip-gram along the walks, without a list of pairs: a window's vectors stay in the cache.

`others` (W, L, 1 + K) has each place's own node, and then its noise. A centre has a slot for each
of those 1 + K at each place of its window, with its own place in the middle.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.kernels.exp import exp
from ngat_np.kernels.runtime.blocks import MAX_BLOCKS, even_blocks
from ngat_np.kernels.runtime.machine import is_float32
from ngat_np.kernels.runtime.memory import empty
from ngat_np.kernels.runtime.parts import part
from ngat_np.kernels.runtime.prefetch import fetch
from ngat_np.kernels.runtime.team import block_number, for_blocks
from ngat_np.kernels.runtime.vectors import add_to, as_vectors, dot, load, zeros
from ngat_np.ops.random_walks import END
from ngat_np.ops.skip_gram import checked
from ngat_np.threads import thread_count

_ATANH = np.array([2 / n for n in range(13, 0, -2)], np.float32)


class SlotsCache(NamedTuple):
    others: Array  # (W, L, 1 + K)
    slopes: Array  # (W, L, 1 + K, 2 window + 1) the gradient of the summed loss by each score
    total_weight: float
    u: Array  # (N, d)
    v: Array  # (N, d)


@part
def _log1p(x: float) -> Any:
    """For x from 0 to 1. In float32 it is a series, which is applied to many numbers at a time."""
    if not is_float32(x):
        return np.log1p(x)
    z, series = x / (np.float32(2) + x), np.float32(0)
    for k in range(7):
        series = series * z * z + _ATANH[k]
    return series * z


@part
def _score(
    start: int, stop: int, bounds: Array, others: Array, window: int, u: Array, v: Array,
    slopes: Array, flat: Array, totals: Array, scratch: Array,
) -> float:  # fmt: skip
    """The summed loss. With x = -score for a true pair and score for noise, each is ln(1 + eˣ)."""
    _, length, each, span = slopes.shape
    size, one, loss = length * each * span, slopes.dtype.type(1), 0.0
    block = block_number(bounds, start, stop)
    x, weights = scratch[block, 0], scratch[block, 1]
    for w in range(start, stop):
        x[:], weights[:], total = 0, 0, 0  # a true pair's weight is stored negative
        following = min(w + 1, stop - 1)
        for i in range(length):
            fetch(u, others[following, i, 0])
            for k in range(each):
                fetch(v, others[following, i, k])
            if others[w, i, 0] == END:
                continue
            centre = load(u, others[w, i, 0])
            for k in range(each):
                sign, middle = one if k else -one, (i * each + k) * span + span // 2
                for j in range(max(i - window, 0), min(i + window + 1, length)):
                    if j != i and others[w, np.uint64(j), 0] != END:
                        slot, weight = np.uint64(middle + j - i), window + 1 - abs(j - i)
                        x[slot] = sign * dot(centre, load(v, others[w, np.uint64(j), k]))
                        weights[slot] = sign * np.float32(weight)
                        total += weight
        totals[w], of_walk, out = total // each, one - one, flat[w * size : (w + 1) * size]
        for s in range(np.uint64(size)):  # ln(1 + eˣ) = max(x, 0) + ln(1 + e^-|x|)
            small = exp(-abs(x[s]))
            out[s] = weights[s] * (one if x[s] > 0 else small) / (one + small)
            of_walk += abs(weights[s]) * (max(x[s], one - one) + _log1p(small))
        loss += of_walk
    return loss


@part
def _gather(
    start: int, stop: int, others: Array, u: Array, v: Array, slopes: Array, scale: float,
    d_u: Array, d_v: Array,
) -> None:  # fmt: skip
    """Read all walks, and add to the nodes start..stop alone."""
    _, length, each, span = slopes.shape
    reach = span // 2
    for w in range(len(others)):
        nodes, slope, following = others[w], slopes[w], others[min(w + 1, len(others) - 1)]
        for i in range(length):
            fetch(u, following[i, 0])
            for k in range(each):
                fetch(v, following[i, k])
            if nodes[i, 0] == END:
                continue
            first, last = max(i - reach, 0), min(i + reach + 1, length)
            for k in range(each):
                if start <= nodes[i, 0] < stop:  # as a centre
                    fetch(d_u, nodes[i, 0])
                    total = zeros(u)
                    for j in range(first, last):
                        if j != i and nodes[np.uint64(j), 0] != END:
                            other = load(v, nodes[np.uint64(j), k])
                            total += slope[i, k, np.uint64(reach + j - i)] * other
                    add_to(d_u, nodes[i, 0], scale * total)
                if start <= nodes[i, k] < stop:  # as a context, or as noise
                    fetch(d_v, nodes[i, k])
                    total = zeros(v)
                    for j in range(first, last):
                        if j != i and nodes[np.uint64(j), 0] != END:
                            centre = load(u, nodes[np.uint64(j), 0])
                            total += slope[np.uint64(j), k, np.uint64(reach + i - j)] * centre
                    add_to(d_v, nodes[i, k], scale * total)


def skip_gram(
    walks: Array, window: int, noise: Array, u: Array, v: Array
) -> tuple[Array, SlotsCache]:
    """The weighted mean loss of the true pairs, each with its noise: a scalar."""
    walks, noise, u, v = checked(walks, window, noise, u, v)
    others, totals = np.dstack([walks, noise]), np.zeros(len(walks), np.int64)
    slopes = empty((*others.shape, 2 * min(window, walks.shape[1]) + 1), u.dtype)
    bounds = even_blocks(len(walks), np.prod(slopes.shape[1:]) * u.shape[1])
    scratch = empty((len(bounds) - 1, 2, math.prod(slopes.shape[1:])), u.dtype)
    tables = as_vectors(u), as_vectors(v), slopes, slopes.ravel()
    loss = for_blocks(_score, bounds, bounds, others, window, *tables, totals, scratch)
    total = max(int(totals.sum()), 1)
    return u.dtype.type(loss / total), SlotsCache(others, slopes, total, u, v)


def skip_gram_backward(d_loss: float, cache: SlotsCache) -> tuple[Array, Array]:
    """d_u and d_v (N, d). A node's sum runs in the order of the walks, whoever adds it up.

    Each block reads all walks, so there is only one a thread, with as many visits as the others.
    """
    others, slopes, total, u, v = cache
    d_u, d_v = empty(u.shape, u.dtype), empty(v.shape, v.dtype)
    d_u.fill(0)
    d_v.fill(0)
    blocks, visits = min(thread_count(), MAX_BLOCKS), np.sort(others[::64], axis=None).clip(0)
    cuts: Any = visits[len(visits) * np.arange(1, blocks) // blocks] if len(visits) else []
    tables = as_vectors(u), as_vectors(v), slopes, float(d_loss) / total
    bounds = np.array([0, *cuts, len(u)], np.int64)
    for_blocks(_gather, bounds, others, *tables, as_vectors(d_u), as_vectors(d_v))
    return d_u, d_v

"""An attention score of your own, for the edge j → i. Nobody has written its backward.

score = a · g(t * s + t) / ln(1 + n_i), where t = 0.6 z_i w_target and s = f(0.55 z_j w_source).

f(x) = √(1 + x²) and g(x) = arsinh(x). They and * work entry by entry, and n is a node's degree.

Write attention_score_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . attention_score
    python -m ngat_np.exercises hint attention_score
"""

from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.graph import Graph


class ScoreCache(NamedTuple):
    graph: Graph
    z: Array  # (N, d)
    w_target: Array  # (d, M)
    w_source: Array  # (d, M)
    a: Array  # (M,)
    p: Array  # (N, M)
    q: Array  # (N, M)
    t: Array  # (E, M)
    s: Array  # (E, M)
    size: Array  # (E, 1)
    pair: Array  # (E, M)
    hidden: Array  # (E, M)


def attention_score(
    graph: Graph, z: Array, w_target: Array, w_source: Array, a: Array
) -> tuple[Array, ScoreCache]:
    """score = a · g(t * s + t) / ln(1 + n_i).

    z (N, d), w_target (d, M), w_source (d, M), a (M,) -> (E,).
    """
    n_target = graph.degrees[graph.targets]
    size = np.log(1 + n_target)[:, None]
    p = 0.6 * z @ w_target
    q = 0.55 * z @ w_source
    t = p[graph.targets]
    s = np.sqrt(1 + q**2)[graph.sources]
    pair = t * s + t
    hidden = np.arcsinh(pair) / size
    return hidden @ a, ScoreCache(graph, z, w_target, w_source, a, p, q, t, s, size, pair, hidden)


# cache is the forward's second result or, if it has only one, its arguments.
def attention_score_backward(d_out, cache):
    """Return d_z (N, d), d_w_target (d, M), d_w_source (d, M), d_a (M,)."""
    graph, z, w_target, w_source, a, p, q, t, s, size, pair, hidden = cache
    d_pair = d_out[:, None] * a / size / np.sqrt(1 + pair**2)
    d_p = 0.6 * graph.sum_by_target(d_pair * (s + 1))
    d_q = 0.55 * graph.sum_by_source(d_pair * t) * q / np.sqrt(1 + q**2)
    return d_p @ w_target.T + d_q @ w_source.T, z.T @ d_p, z.T @ d_q, d_out @ hidden  # your code goes here

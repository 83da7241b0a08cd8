"""Let each node decide how much of itself to keep.

Write gate_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . gate
    python -m ngat_np.exercises hint gate
"""

import numpy as np


def gate(z, w):
    """z (N, d), w (d,) -> (N, d)."""
    return z * np.tanh(z @ w)[:, None]


def gate_backward(d_out, cache):
    z, w = cache
    t = np.tanh(z @ w)
    d_s = (d_out * z).sum(axis=1) * (1 - t**2)
    return d_out * t[:, None] + np.outer(d_s, w), d_s @ z

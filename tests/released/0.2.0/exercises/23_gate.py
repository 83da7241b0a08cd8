"""Let each node decide how much of itself to keep.

Write gate_backward at the end of this file. Do not change its arguments in place.

    python -m ngat_np.exercises check . gate
    python -m ngat_np.exercises hint gate
"""

import numpy as np


def gate(z, w):
    """z (N, d), w (d,) -> (N, d)."""
    return z * np.tanh(z @ w)[:, None]


# cache is the forward's second result or, if it has only one, its arguments.
def gate_backward(d_out, cache):
    """Return d_z (N, d), d_w (d,)."""
    raise NotImplementedError  # your code goes here

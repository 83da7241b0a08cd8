"""Let each node decide how much of itself to keep."""

import numpy as np


def gate(z, w):
    """z (N, d), w (d,) -> (N, d)."""
    return z * np.tanh(z @ w)[:, None]

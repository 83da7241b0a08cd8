"""Give the nodes of a sample new numbers from 0, so that their vectors fit in a small array."""

import numpy as np

from ngat_np.arrays import Array


def renumber(targets: Array, sources: Array) -> tuple[Array, Array]:
    """Number the distinct `targets` first, and then the other sources as they first appear.

    Returns the new number of each source (E,), and the old number of each new one (S,).
    """
    both = np.concatenate([targets, sources])
    nodes, first, which = np.unique(both, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return np.argsort(order)[which[len(targets) :]], nodes[order]

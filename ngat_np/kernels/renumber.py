"""New numbers for a sample's nodes by a hash table, where the readable op sorts three times."""

import numpy as np

from ngat_np.arrays import Array
from ngat_np.kernels.runtime.compiler import kernel


@kernel
def _renumber(both: Array, slots: Array, nodes: Array) -> int:
    """Replaces each node in `both` by its new number, and returns how many there are."""
    count, mask = 0, len(slots) - 1
    for k in range(len(both)):
        slot = (both[k] * 2654435761 >> 8) & mask  # Knuth's multiplier spreads runs of numbers
        while slots[slot] >= 0 and nodes[slots[slot]] != both[k]:
            slot = (slot + 1) & mask
        if slots[slot] < 0:
            slots[slot], nodes[count] = count, both[k]
            count += 1
        both[k] = slots[slot]
    return count


def renumber(targets: Array, sources: Array) -> tuple[Array, Array]:
    """The new number of each source (E,), and the old number of each new one (S,)."""
    both = np.concatenate([targets, sources], dtype=np.int32, casting="same_kind")
    slots, nodes = np.full(2 << len(both).bit_length(), -1, np.int32), np.empty_like(both)
    count = _renumber(both, slots, nodes)
    return both[len(targets) :], nodes[:count]

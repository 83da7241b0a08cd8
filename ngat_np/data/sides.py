"""A two-sided (bipartite) graph has users and items, and every link joins a user to an item."""

from typing import Any

from ngat_np.arrays import Array

USER, ITEM, NO_SIDE = 0, 1, -1  # the last for a node that no link names
# Where user 3 and item 3 both occur, the items' ids start with this.
ITEM_PREFIX = "item:"


def sides_of(data: Any) -> Array | None:
    """(N,) each node's side, or None if the data has just one kind of node."""
    return getattr(data, "sides", None)

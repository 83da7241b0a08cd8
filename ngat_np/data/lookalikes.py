"""A generated graph on which it pays to tell true neighbours from false ones."""

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.dataset import Dataset, Split
from ngat_np.errors import InputError
from ngat_np.graph import Graph

CLUB_SIZE, CLASSES, KEY_WIDTH = 10, 3, 12
KEY_NOISE, HINT_NOISE = 0.2, 1.2


def lookalikes(
    n_clubs: int = 300, true_edges: int = 3, false_edges: int = 6, seed: int = 0
) -> Dataset:
    """Nodes come in clubs of ten, which share a class and look alike.

    The first 12 features are the club's random key, which says nothing about the class. The
    last 3 hint weakly at the class. Each node draws `true_edges` within its club and `false_edges`
    at random. So the keys tell whom to listen to, and the hints are what there is to hear. Half
    of the clubs are for training, and a quarter each for validation and the test.
    """
    if n_clubs < 4 * CLASSES or min(true_edges, false_edges) < 0:
        raise InputError(f"lookalikes needs at least {4 * CLASSES} clubs, and no negative counts")
    rng, n = np.random.default_rng(seed), n_clubs * CLUB_SIZE
    clubs = club_of(np.arange(n))
    labels = clubs % CLASSES
    keys = rng.normal(size=(n_clubs, KEY_WIDTH))[clubs] + rng.normal(0, KEY_NOISE, (n, KEY_WIDTH))
    hints = np.eye(CLASSES)[labels] + rng.normal(0, HINT_NOISE, (n, CLASSES))

    seats = np.arange(n)[:, None] + rng.integers(1, CLUB_SIZE, (n, true_edges))  # never its own
    mates = clubs[:, None] * CLUB_SIZE + seats % CLUB_SIZE
    drawn = np.hstack([mates, rng.integers(n, size=(n, false_edges))])
    graph = Graph.from_edges(np.repeat(np.arange(n), drawn.shape[1]), drawn.ravel(), n)

    split = Split(*np.split(np.arange(n), CLUB_SIZE * np.array([n_clubs // 2, 3 * n_clubs // 4])))
    return Dataset("lookalikes", graph, np.hstack([keys, hints]), labels, split)


def club_of(nodes: Array) -> Array:
    """The club of each node. An edge is true if both its ends are in one club."""
    return nodes // CLUB_SIZE

"""Seeded splits: by chance, by a count or a share of each class, and by whole groups."""

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.dataset import Split


def per_class_split(
    labels: Array, seed: int, per_class: int = 20, n_val: int = 500, n_test: int = 1000
) -> Split:
    """`per_class` training nodes from each class, then validation and test from the rest."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
    train = first_of_each_class(order, labels, per_class)
    rest = order[~np.isin(order, train)]
    return Split(train, np.sort(rest[:n_val]), np.sort(rest[n_val : n_val + n_test]))


def random_split(labels: Array, seed: int, sizes: tuple[int, ...]) -> Split:
    """Parts of these three sizes, drawn without regard to class (Table 3)."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
    return Split(*(np.sort(part) for part in np.split(order, np.cumsum(sizes))[:3]))


def balanced_split(labels: Array, seed: int, train: int = 20, val: int = 30) -> Split:
    """So many nodes of each class, and all the rest for the test (Shchur et al. 2018)."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
    first, both = (first_of_each_class(order, labels, count) for count in (train, train + val))
    return Split(first, np.setdiff1d(both, first), np.setdiff1d(order, both))


def stratified_split(labels: Array, seed: int, val: float = 0.2, test: float = 0.2) -> Split:
    """These shares of each class. Its first node goes to training, its second to validation."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(labels >= 0))
    order = order[np.argsort(labels[order], kind="stable")]
    parts = np.full(len(labels), -1)
    for nodes in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        n_val = max(round(val * len(nodes)), len(nodes) > 1)
        n_test = round(test * len(nodes))
        parts[nodes] = np.repeat([0, 1, 2], [len(nodes) - n_val - n_test, n_val, n_test])
    return Split(*(np.flatnonzero(parts == part) for part in range(3)))


def grouped_split(labels: Array, groups: Array, seed: int, val: float, test: float) -> Split:
    """Up to these shares of each class, and the members of a group are all in one part.

    A group has the class of its first member. Large groups come last, so most are for training.
    """
    known = np.flatnonzero(labels >= 0)
    _, first, member, sizes = np.unique(groups[known], True, True, True)
    classes, parts = labels[known[first]], np.zeros(len(sizes), int)
    order = np.random.default_rng(seed).permutation(len(sizes))
    for label in np.unique(classes):
        mine = order[classes[order] == label]
        n = sizes[mine].sum()
        room = {1: max(round(val * n), n > 1), 2: round(test * n)}
        for group in mine[np.argsort(sizes[mine] > max(room[1] / 2, 1), kind="stable")]:
            part = max(room, key=room.__getitem__)
            if sizes[group] <= room[part]:
                parts[group], room[part] = part, room[part] - sizes[group]
    return Split(*(known[parts[member] == part] for part in range(3)))


def first_of_each_class(nodes: Array, labels: Array, count: int) -> Array:
    """The first `count` of `nodes` in each class, sorted."""
    chosen = [nodes[labels[nodes] == label][:count] for label in range(labels.max() + 1)]
    return np.sort(np.concatenate(chosen))

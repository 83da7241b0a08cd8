"""A graph with features, labels and a split: all that training needs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array, Sparse
from ngat_np.data.labels import FORMS, as_labels, is_labelled
from ngat_np.errors import InputError
from ngat_np.graph import Graph


class Split(NamedTuple):
    """The nodes to fit on, to stop on, and to report on.

    Args:
        train: The numbers of the nodes whose labels are in the loss.
        val: Those that choose the epoch.
        test: Those that are scored once, at the end.

    Example:
        >>> ng.Split(train=[0, 1], val=[2], test=[3]).val
        [2]
    """

    train: Array
    val: Array
    test: Array


NO_SPLIT = Split(*np.empty((3, 0), int))  # of data without labels


def as_split(parts: Any, n: int) -> Split:
    """From a Split, or any three masks (N,) or arrays of node numbers."""
    if isinstance(parts, dict):
        parts = [parts[name] for name in Split._fields if name in parts]
    if not np.iterable(parts) or len(parts := list(parts)) != 3:
        raise InputError("a split has three parts: train, val and test")
    return Split(*(_nodes(name, np.asarray(part), n) for name, part in zip(Split._fields, parts)))


def _nodes(name: str, part: Array, n: int) -> Array:
    if part.ndim != 1 or (part.size and (part.dtype.kind not in "biuf" or (part % 1).any())):
        raise InputError(
            f"the split's {name} must be a mask or node numbers, not {part.dtype} {part.shape}"
        )
    if part.dtype == bool and len(part) != n:
        raise InputError(f"the split's {name} mask has {len(part)} entries for {n} nodes")
    if part.dtype == bool or (len(part) == n > 2 and np.isin(part, (0, 1)).all()):
        return np.flatnonzero(part)
    if len(outside := part[(part < 0) | (part >= n)]):
        raise InputError(f"the split names a node that does not exist: {outside[0]}, in {name}")
    return part.astype(np.intp)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A graph with features, labels and a split: all that training needs.

    Args:
        name: What reports call it.
        graph: A `Graph` of N nodes.
        features: (N, F), dense or sparse. They are kept as a float32 CSR matrix.
        labels: (N,) classes from 0, and -1 for none. For the kind "number" they are (N,) floats,
            and for "several" (N, L) of 0 and 1; in both, NaN stands for none.
        split: A `Split`, or any three masks or arrays of node numbers.
        label_kind: "class", "number" or "several".

    Raises:
        InputError: If the sizes do not match, a feature is not finite, or the split names a node
            twice or one without a label.

    Example:
        >>> path = ng.Graph.from_edges([0, 1], [1, 2], n_nodes=3)
        >>> ng.Dataset("path", path, np.eye(3), [0, 1, 0], ng.Split([0], [1], [2]))
        path: 3 nodes, 2 edges, 3 features, 2 classes
    """

    name: str
    graph: Graph
    features: Sparse  # (N, F)
    labels: Array  # (N,) from 0 to C - 1, and -1 for none; data/labels.py has the other kinds
    split: Split
    label_kind: str = field(default="class", kw_only=True)

    def __post_init__(self) -> None:
        features = csr_array(self.features, dtype=np.float32)
        labels, kind = as_labels(self.labels, self.label_kind)
        n = self.graph.n_nodes
        split = as_split(self.split, n)
        if features.ndim != 2 or features.shape[0] != n or len(labels) != n:
            raise InputError(
                f"{n} nodes need {n} rows of features and {n} labels, "
                f"not shapes {features.shape} and {labels.shape}"
            )
        if not np.isfinite(features.data).all():
            raise InputError("the features hold NaN or infinity")
        used = np.concatenate(split)
        if not is_labelled(labels)[used].all():
            raise InputError("the split names a node that has no label")
        if np.bincount(used).max(initial=0) > 1:
            raise InputError("the split names a node twice")
        vars(self).update(features=features, labels=labels, split=split, label_kind=kind)

    @property
    def n_features(self) -> int:
        """F."""
        return self.features.shape[1]

    @property
    def n_classes(self) -> int:
        """C: the classes, the several labels, or 1 for a number."""
        return FORMS[self.label_kind].width(self.labels)

    def for_seed(self, seed: int) -> "Dataset":
        """The data that a training with this seed sees: all the same, unless it has many splits."""
        return self

    def summary(self) -> dict[str, str | int]:
        """Name and sizes; edges are the distinct ones between different nodes."""
        return {
            "name": self.name,
            "nodes": self.graph.n_nodes,
            "edges": self.graph.n_links,
            "features": self.n_features,
            "classes": self.n_classes,
        }

    def __repr__(self) -> str:
        text = "{name}: {nodes:,} nodes, {edges:,} edges, {features:,} features, "
        return text.format(**self.summary()) + FORMS[self.label_kind].wording.format(self.n_classes)

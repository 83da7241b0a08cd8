"""A Dataset that remembers the user's names for things, and how its features were made."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ngat_np.arrays import Array, Sparse
from ngat_np.data.column_scaling import Scaling, unscaled
from ngat_np.data.dataset import Dataset
from ngat_np.data.edge_features import EdgeColumns
from ngat_np.data.notes import Notes

NAME = "your graph"  # never a file's name: recipes and the paper's claims are found by name


class Encoding(TypedDict):
    """How a column of categories or text becomes features. A saved run keeps it as JSON."""

    column: str
    kind: str  # "categories" or "text"
    terms: list[str]  # feature k is 1 if the cell has terms[k]


class RawFeatures(NamedTuple):
    """Features before scaling: the named columns, those of a matrix, then encoded ones."""

    values: Sparse  # (N, F), NaN for a gap
    open_ended: bool = False  # whether the matrix came as index lists, which have no fixed width
    encoded: int = 0  # how many of the last columns come from categories and text
    table: Any = None  # the reader's node table, for a saved run to encode its own columns from


@dataclass(frozen=True, eq=False, repr=False)
class OwnData(Dataset):
    """Node i is called ids[i], and class k classes[k]. `notes` says what the reader understood."""

    ids: Array  # (N,) text
    classes: list[str]
    columns: list[str]  # the numeric features that are columns of the node table
    scaling: Scaling
    raw: RawFeatures | None = None  # a saved run does not keep them
    reading: dict[str, Any] = field(default_factory=dict)  # choices that hold for new tables too
    notes: Notes = field(default_factory=Notes)
    sides: Array | None = None  # (N,) in a graph of users and items; see sides.py
    titles: Array | None = None  # (N,) text to show beside the id of a recommended node
    trained_as: Array | None = None  # (N,) for a trained model: its number for each node, or -1
    edge_columns: EdgeColumns | None = None  # what `graph.edge_features` was made from
    keep_leaks: bool = False  # the user says that the features were known before the links

    @property
    def n_classes(self) -> int:
        """C, also if no node here has the last class."""
        return len(self.classes)

    @property
    def encodings(self) -> list[Encoding]:
        """How the columns of categories and of text became features."""
        return self.reading.get("encodings", [])

    @property
    def n_encoded(self) -> int:
        """The features that they became, which are the last ones before scaling."""
        return sum(len(encoding["terms"]) for encoding in self.encodings)

    @property
    def feature_names(self) -> list[str]:
        """What to call each column of `features`."""
        if self.scaling.kind == "none":
            return [f"joined to {name}" for name in self.ids]
        encoded = [
            f"{encoding['column']} {'has' if encoding['kind'] == 'text' else 'is'} {term}"
            for encoding in self.encodings
            for term in encoding["terms"]
        ]
        unnamed = len(self.scaling.measured) - len(self.columns) - len(encoded)
        names = [*self.columns, *(f"feature {k}" for k in range(unnamed)), *encoded]
        order = np.argsort(self.scaling.measured, kind="stable")  # word counts come first
        ordered = [names[at] for at in order]
        return [*ordered, "constant"] if self.scaling.measured.any() else ordered

    def summary(self) -> dict[str, str | int]:
        """As for any data set, but the features are counted as the user's columns."""
        columns = len(self.scaling.measured) - self.n_encoded + len(self.encodings)
        return super().summary() | {"features": columns}


def is_featureless(data: Dataset) -> bool:
    """Whether each node's neighbours stand in for the features that it lacks."""
    return isinstance(data, OwnData) and data.scaling.kind == "none"


def without_edge_features(data: Any) -> Any:
    """The same graph, or set of graphs, for a model that has no use for them."""
    if hasattr(data, "nodes"):
        nodes = without_edge_features(data.nodes)
        return data if nodes is data.nodes else replace(data, nodes=nodes)
    if data.graph.edge_features is None:
        return data
    names = {"edge_columns": None} if isinstance(data, OwnData) else {}
    return replace(data, graph=replace(data.graph, edge_features=None), **names)


def with_names(data: Dataset) -> OwnData:
    """The nodes and classes of any other data set are called by their numbers."""
    if isinstance(data, OwnData):
        return data
    ids = np.array([str(node) for node in range(data.graph.n_nodes)], object)
    return OwnData(
        data.name, data.graph, data.features, data.labels, data.split, ids,
        [str(k) for k in range(data.n_classes)], [], unscaled(data.n_features),
        RawFeatures(data.features), label_kind=data.label_kind,
    )  # fmt: skip

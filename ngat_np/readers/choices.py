"""What a user may have to settle about their files. The commands make their flags from it."""

from argparse import BooleanOptionalAction
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from ngat_np.data.labels import FORMS
from ngat_np.errors import InputError, choose
from ngat_np.readers.wording import both_ends, option


def flag(text: str, metavar: str = "", default: Any = None, **more: Any) -> Any:
    """A field, with what argparse needs to know about it."""
    named = {"metavar": metavar} if metavar else {}
    return field(default=default, metadata={"help": text, **named, **more})


def word(text: str, *choices: str) -> Any:
    """One of a few words. Left open, the reader stops and asks if it matters."""
    return flag(text, "|".join(choices), choices=choices, type=str.lower)


def switch(text: str) -> Any:
    """A flag without a value."""
    return flag(text, "", False, action="store_true")


def says_none(choice: Any) -> bool:
    """Whether the word none was given in place of a column."""
    return isinstance(choice, str) and choice.strip().lower() == "none"


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Columns are named in any letter case. Several are a list, or one text with commas."""

    label: Any = flag(
        "the column or array to predict, or again for each of several; empty cells are predicted",
        "COLUMN", action="append",
    )  # fmt: skip
    label_kind: str | None = word("what a label is (a class, unless it plainly is not)", *FORMS)
    id: str | None = flag("the column of the node table that the edges refer to", "COLUMN")
    columns: str | Sequence[str] | None = flag(
        "feature columns, or none; * is a wildcard (every numeric column)", "A,B"
    )
    ignore: str | Sequence[str] | None = flag("columns that are not features", "A,B")
    categories: str | Sequence[str] | None = flag("columns of categories to use as features", "A,B")
    text: str | Sequence[str] | None = flag("columns of free text whose words are features", "A,B")
    keep_leaks: bool = switch("keep a feature that gives the label or the links away")
    split: Any = flag("a column of train, val and test, three of masks, or none (found)", "COLUMN")
    split_seed: int = flag("seed of a split by chance, or which of several (0)", "S", 0, type=int)
    layout: str | None = word("how the edges are laid out", "pairs", "lists", "matrix", "rows")
    header: str | None = word("whether the edges' first line is a header or counts", "yes", "no")
    source: str | None = flag("name or number of the edges' first end", "COLUMN")
    target: str | None = flag("name or number of the edges' other end", "COLUMN")
    directed: bool = switch("messages go from source to target only")
    bipartite: bool | None = flag(
        "whether the two ends are two kinds of node, users and items (found if it is plain)",
        action=BooleanOptionalAction,
    )
    weights: Any = flag(
        "name or number of the edges' weights; alone, the only such column or a matrix's entries",
        "COLUMN", nargs="?", const=True,
    )  # fmt: skip
    edge_features: Any = flag(
        "columns of the edges to use as features, or none (a TU folder's, and edge_attr)",
        "COLUMN", nargs="+", action="extend",
    )  # fmt: skip
    edge_categories: str | Sequence[str] | None = flag(
        "the same, for numbers that stand for kinds of edge", "COLUMN", nargs="+", action="extend"
    )
    linked: str | int | None = flag("the column that is above 0 for a link, or none", "COLUMN")
    exact_ids: bool = switch("each different text is a node, however odd it looks")
    count_from: str | None = word("the number of the first node in a file of arrays", "0", "1")
    unlisted: str | None = word("what to do with nodes that only the edges name", "add", "drop")
    unlabelled: str | None = flag("a label that means none, such as unknown", "TEXT")
    exact_labels: bool = switch("each different text is a class")
    merge_case: bool = switch("labels that differ only in letter case are one class")
    decimal: str | None = word("the decimal mark in numbers such as 1,234", "point", "comma")
    feature_rows: str | None = word(
        "whether row i of a matrix is the table's row i, or the node with id i", "table", "id"
    )
    skip_titles: bool = switch("skip the lines above a header")
    max_memory: float | None = flag("memory that may be used (all there is)", "GB", type=float)
    no_class: str | None = None  # what the format itself writes for a class that is not known
    for_training: bool = True  # data for a trained model may have one class, or no edges

    @property
    def no_columns(self) -> bool:
        """Whether the graph is to be used alone."""
        return says_none(self.columns)

    def __post_init__(self) -> None:
        if isinstance(self.header, bool):
            object.__setattr__(self, "header", "yes" if self.header else "no")
        for item in fields(self):
            value = getattr(self, item.name)
            if value is not None and "choices" in item.metadata:
                chosen = choose(item.name, value, item.metadata["choices"])
                object.__setattr__(self, item.name, chosen)
        for name in ("label", "weights"):
            if getattr(self, name) is False:
                object.__setattr__(self, name, None)
        if self.directed not in (True, False):
            raise InputError(f"directed must be True or False, not {self.directed!r}")
        if self.bipartite not in (True, False, None):
            raise InputError(f"bipartite must be True or False, not {self.bipartite!r}")
        if self.split_seed < 0:
            raise InputError(f"the split's seed must be at least 0, not {self.split_seed}")
        if self.max_memory is not None and not self.max_memory > 0:
            raise InputError(f"max_memory must be above 0, not {self.max_memory}")
        if self.exact_labels and self.merge_case:
            raise InputError(f"give {option('exact_labels')} or {option('merge_case')}, not both")
        if (self.source is None) != (self.target is None):
            raise InputError(f"give both {both_ends()}, or neither")

"""What a user may have to settle about their files. The commands make a flag from each field."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from ngat_np.errors import InputError, choose
from ngat_np.readers.wording import both_ends


def flag(text: str, metavar: str = "", default: Any = None, **more: Any) -> Any:
    """A field, with what argparse needs to know about it."""
    named = {"metavar": metavar} if metavar else {}
    return field(default=default, metadata={"help": text, **named, **more})


def word(text: str, *choices: str) -> Any:
    """One of a few words. Left open, the reader stops and asks if it matters."""
    return flag(text, "|".join(choices), choices=choices, type=str.lower)


@dataclass(frozen=True, kw_only=True)
class Choices:
    """Columns are named in any letter case. Several are a list, or one text with commas."""

    label: Any = flag("the column or array to predict; empty cells are predicted", "COLUMN")
    id: str | None = flag("the column of the node table that the edges refer to", "COLUMN")
    columns: str | Sequence[str] | None = flag(
        "feature columns, or none; * is a wildcard (every numeric column)", "A,B"
    )
    ignore: str | Sequence[str] | None = flag("columns that are not features", "A,B")
    categories: str | Sequence[str] | None = flag("columns of categories to use as features", "A,B")
    text: str | Sequence[str] | None = flag("columns of free text whose words are features", "A,B")
    split: Any = flag("a column of train, val and test, or three of masks (found)", "COLUMN")
    split_seed: int = flag("seed of a split by chance, or which of several (0)", "S", 0, type=int)
    layout: str | None = word("how the edges are laid out", "pairs", "lists", "matrix", "rows")
    source: str | None = flag("name or number of the edges' first end", "COLUMN")
    target: str | None = flag("name or number of the edges' other end", "COLUMN")
    directed: bool = flag("messages go from source to target only", "", False, action="store_true")
    weights: Any = flag(
        "name or number of the edges' weights; alone, the only such column or a matrix's entries",
        "COLUMN", nargs="?", const=True,
    )  # fmt: skip
    unlisted: str | None = word("what to do with nodes that only the edges name", "add", "drop")
    unlabelled: str | None = flag("a label that means none, such as NA", "TEXT")
    exact_labels: bool = flag("each different text is a class", "", False, action="store_true")
    decimal: str | None = word("the decimal mark in numbers such as 1,234", "point", "comma")
    feature_rows: str | None = word(
        "whether row i of a matrix is the table's row i, or the node with id i", "table", "id"
    )
    skip_titles: bool = flag("skip the lines above a header", "", False, action="store_true")
    max_memory: float | None = flag("memory that may be used (all there is)", "GB", type=float)

    @property
    def no_columns(self) -> bool:
        """Whether the graph is to be used alone."""
        return isinstance(self.columns, str) and self.columns.strip().lower() == "none"

    def __post_init__(self) -> None:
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
        if self.split_seed < 0:
            raise InputError(f"the split's seed must be at least 0, not {self.split_seed}")
        if self.max_memory is not None and not self.max_memory > 0:
            raise InputError(f"max_memory must be above 0, not {self.max_memory}")
        if (self.source is None) != (self.target is None):
            raise InputError(f"give both {both_ends()}, or neither")

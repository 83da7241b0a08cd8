"""A table that can find a column as a user names it, and say where a cell is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import quote, some
from ngat_np.errors import InputError
from ngat_np.readers.cells import as_typed, distinct, texts_of


@dataclass(frozen=True, eq=False)
class Table:
    """Columns and rows are known by position. For a file, `cells.index` is the line number."""

    title: str  # the file's name, or what to call a data frame
    cells: pd.DataFrame
    names: list[str] | None = None  # None until the header is taken
    separator: str | None = None  # None unless it comes from a text file
    unit: str = "row"  # what `cells.index` counts, if not the lines of such a file
    thing: str = "node"  # what a row stands for, if it has a label
    padded: bool = False  # whether an empty last column was taken off
    both_ways: bool = False  # whether its format stores an undirected edge in both directions
    two_sided: bool = False  # whether its format says that each edge leads from a user to an item
    inferred: bool = False  # whether these nodes are only what the lines of edges name
    features: tuple[str, ...] = ()  # the columns that its format marks as features of the edges
    aside: dict[str, str] = field(default_factory=dict)  # columns that are no features, and why

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def header(self) -> list[str]:
        """The columns' names; empty text where there is none."""
        return self.names or [""] * self.cells.shape[1]

    def name(self, column: int) -> str:
        """What to call a column."""
        return self.header[column] or f"column {column + 1}"

    def row(self, row: int) -> list[str]:
        """The cells of one row, as text."""
        return [as_typed(cell) for cell in self.cells.iloc[row]]

    def with_header(self) -> "Table":
        """The first row becomes the names."""
        return replace(self, cells=self.cells.iloc[1:], names=self.row(0))

    def only(self, columns: list[int]) -> "Table":
        """A table of these columns."""
        cells = self.cells[columns].set_axis(range(len(columns)), axis=1)
        return replace(self, cells=cells, names=self.names and [self.names[c] for c in columns])

    def without(self, rows: Array) -> "Table":
        """A table of the other rows. Each keeps its line number."""
        return replace(self, cells=self.cells.drop(self.cells.index[rows])) if len(rows) else self

    def array(self, column: int) -> Array:
        """(rows,) the cells as they are kept: numbers, or text with any spaces around it."""
        return self.cells[column].to_numpy()

    def distinct(self, column: int) -> tuple[Array, Array]:
        """Codes (rows,) and texts, such that texts[codes] is the column. Work is done per text."""
        return distinct(self.array(column))

    def text(self, column: int) -> Array:
        """(rows,) each cell without the spaces around it."""
        return texts_of(self.array(column))

    def index(self, column: int) -> pd.Index:
        """The same, to look ids up in. It is made once."""
        if column not in self._indexes:
            self._indexes[column] = pd.Index(self.text(column), dtype=object)
        return self._indexes[column]

    def has_no_repeats(self, column: int) -> bool:
        """Whether the column could hold ids. Its first rows mostly tell that it cannot."""
        first = self.array(column)[:1000]
        return len(distinct(first)[1]) == len(first) and self.index(column).is_unique

    @cached_property
    def _indexes(self) -> dict[int, pd.Index]:
        return {}

    def place(self, row: int) -> str:
        """The line of the file, as an editor counts, or the row of the data frame."""
        if self.separator is None:
            return f"{self.unit} {self.cells.index[row]}"
        above = self.cells.iloc[:row].to_numpy().ravel()
        breaks = "".join(above).count("\n")  # inside quotes
        return f"line {self.cells.index[row] + breaks}"

    def where(self, row: int, column: int | None = None) -> str:
        """The start of a message about a row or a cell."""
        named = "" if column is None else f", {self.column_title(column)}"
        return f"{self.title}, {self.place(row)}{named}"

    def column_title(self, column: int) -> str:
        """column 'age', or column 3 if it has no name."""
        return f"column {quote(self.header[column]) if self.header[column] else column + 1}"

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[int]]:
        found: dict[tuple[str, str], list[int]] = {}
        for column in range(len(self.header)):
            found.setdefault(("exact", self.name(column)), []).append(column)
            found.setdefault(("loose", loosely(self.name(column))), []).append(column)
        return found

    def look_up(self, name: str) -> int | None:
        """The column with this name, or else with this name loosely."""
        name, known = str(name).strip(), self._by_name
        found = known.get(("exact", name)) or known.get(("loose", loosely(name)), [])
        if len(found) > 1:
            raise InputError(
                f"{self.title}: columns {found[0] + 1} and {found[1] + 1} are both called "
                f"{quote(name)}; rename one"
            )
        return found[0] if found else None

    def find(self, name: str, purpose: str) -> int:
        """As `look_up`, but the column has to be there."""
        column = self.look_up(name)
        if column is None:
            raise InputError(
                f"{self.title} has no column {quote(str(name))} ({purpose}); {self.listing()}"
            )
        return column

    def find_all(self, names: str | Sequence[str], purpose: str) -> list[int]:
        """The columns of a list, or of one text with commas. * stands for any letters."""
        if isinstance(names, str):
            whole = "*" not in names and self.look_up(names) is not None
            names = [names] if whole else [name for name in names.split(",") if name.strip()]
        found: list[int] = []
        for name in map(str, names):
            matches = []
            if "*" in name and name not in self.header:
                pattern = name.strip().casefold()
                matches = [
                    c for c, n in enumerate(self.header) if fnmatchcase(n.casefold(), pattern)
                ]
            found += matches or [self.find(name, purpose)]
        return list(dict.fromkeys(found))

    def listing(self) -> str:
        """The end of a message about a column that is not there."""
        return f"its header has {some([quote(name) for name in self.header], 12)}"


def from_frame(frame: pd.DataFrame, title: str) -> Table:
    """Numbers stay numbers; whatever else a cell holds becomes text."""
    cells = {}
    for column, (_, values) in enumerate(frame.items()):
        plain = isinstance(values.dtype, np.dtype) and values.dtype.kind in "biuf"
        cells[column] = values.to_numpy() if plain else [as_typed(value) for value in values]
    return Table(title, pd.DataFrame(cells), [str(name).strip() for name in frame.columns])


def from_ids(ids: Sequence[str], title: str, name: str | None = None) -> Table:
    """A node table that has nothing but ids."""
    return Table(title, pd.DataFrame({0: list(ids)}, dtype=object), [name or "id"])


def named_like_an_id(name: str) -> bool:
    """id, new_id, userId, node, name."""
    plain = loosely(name) in ("id", "nodeid", "node", "name", "vertex", "index")
    return plain or bool(re.search(r"[\s_.-](?i:id)$|[a-z\d]I[dD]$|^S?U?UID$", name))


def loosely(name: str) -> str:
    """A name without its letter case, spaces and separators: "Node ID" is "node_id"."""
    return re.sub(r"[\s_.#-]", "", name.casefold()) or name

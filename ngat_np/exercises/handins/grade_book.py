"""Fill marks into a grade book, and change nothing else. Nothing about it is guessed."""

import math
import re
from collections import Counter, defaultdict
from pathlib import Path

from ngat_np.errors import InputError
from ngat_np.exercises.handins.exports import HandIn, labels
from ngat_np.exercises.handins.roster import OUT_OF, Index, Roster, letters

# An assignment's column in Canvas, in Blackboard, and in Moodle's grade book.
ASSIGNMENT = re.compile(r".* \(\d+\)|.*\| ?\d+|Assignment: .* \(Real\)")
NUMBER = re.compile(r"\d+([.,]\d\d?)?")
GROUPS = (
    "These seem to be groups, and their other members get no mark unless you add a column of "
    "groups and name it with --group-column"
)


class GradeBook(Roster):
    """A roster, with the column that the marks go into and the rows of each hand-in."""

    def __init__(
        self, path: Path, hand_ins: list[HandIn], id_column: str | None = None,
        group_column: str | None = None, column: str | None = None, out_of: float | None = None,
    ) -> None:  # fmt: skip
        super().__init__(path, id_column, group_column, column)
        groups = (
            [self.named("--group-column", group_column)]
            if group_column
            else self.columns({"group"})
        )
        self.members: dict[str, set[int]] = defaultdict(set)
        for number, row in enumerate(self.body):
            for group in filter(None, (letters(row[k]) for k in groups)):
                self.members[group].add(number)
        self.hand_ins, self.index = hand_ins, Index([self.keys(row) for row in self.body])
        self.places = [self._rows_of(who) for who in hand_ins]

        found = self._candidates(column)
        self.column = found[0] if len(found) == 1 else -1
        # While the column is open, it is enough that the book may state its full mark.
        stated = max(map(self._stated_maximum, found or range(len(self.header))), default=0)
        questions = []
        if not any(self.places):
            questions.append("with --id-column where the students are (or with --group-column)")
        if len(found) != 1:
            questions.append("with --column which column gets the marks")
        if not stated and out_of is None:
            questions.append("with --out-of what the full mark is there")
        if questions:
            columns = "; ".join(self.header)
            raise InputError(f"for {path}, say {', and '.join(questions)}.\nIts columns: {columns}")
        if out_of is not None and not 0 < out_of < math.inf:
            raise InputError(f"--out-of must be a number above 0, not {out_of:g}")
        if stated and out_of not in (None, stated):
            raise InputError(
                f"{path} says that the full mark is {stated:g}, and --out-of {out_of:g}"
            )
        self.maximum = out_of or stated

    def _candidates(self, wanted: str | None) -> list[int]:
        """The columns that may be the one for the marks."""
        assignments = [
            k for k, cell in enumerate(self.header) if ASSIGNMENT.fullmatch(cell.strip())
        ]
        if not wanted:
            totals = [k for k in assignments if re.match(r"(Weighted )?Total \[", self.header[k])]
            return self.columns({"grade"}) or [k for k in assignments if k not in totals]
        # "Homework 1" is "Homework 1 (4711)", and not "Homework 10 (4720)".
        title = re.compile(rf"(Assignment: )?{re.escape(wanted.strip())} *[(\[|]", re.IGNORECASE)
        return self.columns({letters(wanted)}) or [
            k for k in assignments if title.match(self.header[k].strip())
        ]

    def _stated_maximum(self, column: int) -> float:
        """What the book says a column is out of; or 0."""
        said = re.search(r"\[Total Pts: ([\d.,]+)", self.header[column])
        cells = [row[column] for row in self.body if OUT_OF & set(map(letters, row))]
        cells += [row[k] for row in self.body[:1] for k in self.columns({"maximumgrade"})]
        cell = said[1] if said else cells[0].strip() if cells else ""
        return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else 0

    def _rows_of(self, who: HandIn) -> set[int]:
        """A group's rows; or one; or none if unsure."""
        if group := self.members.get(letters(who.name)):
            return group
        if (number := self.index.find(who)) is None:
            return set()
        # Moodle numbers its groups apart, so a group's number may be a stranger's too.
        unsure = who.system == "Moodle" and self.id_column is not None
        return set() if unsure and not self._bears_name(number, who) else {number}

    def _bears_name(self, number: int, who: HandIn) -> bool:
        """In any cell and any order, or before the id, as when marking is blind."""
        cells = self.body[number] + self.names(self.body[number])
        spellings = [sorted(letters(name)) for name in (who.name, who.name + who.id)]
        return any(sorted(letters(cell)) in spellings for cell in cells)

    def _is_a_group(self, who: HandIn, rows: set[int]) -> bool:
        """Canvas files a group's work under its name, and the id of the member who sent it."""
        if who.system != "Canvas" or who.name == who.id or letters(who.name) in self.members:
            return False
        names = [sorted(letters(name)) for n in rows for name in self.names(self.body[n])]
        return bool(names) and sorted(letters(who.name)) not in names

    def fill(self, marks: list[float | None], out_of: float) -> list[str]:
        """Enter each hand-in's mark unless it is None, and say what an instructor should know."""
        scale = self.maximum / out_of if out_of else 1
        comma = any(re.fullmatch(r"\d+,\d\d?", cell.strip()) for row in self.body for cell in row)
        claims = Counter(number for rows in self.places for number in rows)
        lists: dict[str, list[str]] = defaultdict(list)
        for who, name, mark, rows in zip(self.hand_ins, labels(self.hand_ins), marks, self.places):
            if not rows or any(claims[number] > 1 for number in rows):
                lists["Not entered, since no one row is theirs"].append(name)
            elif mark is None:
                lists["Not entered, since they have no mark yet"].append(name)
            if self._is_a_group(who, rows):
                lists[GROUPS].append(f"{name} (sent by {self.label(self.body[min(rows)])})")
            for row in (self.body[n] for n in rows if mark is not None and claims[n] == 1):
                old = row[self.column].strip()
                if old.upper() == "EX":
                    lists["Not entered, since they are excused"].append(name)
                    continue
                text = f"{round((mark or 0) * scale, 2):g}"
                row[self.column] = text.replace(".", ",") if comma else text
                if re.fullmatch(r"[\d.,]+", old):
                    lists["An earlier mark is replaced"].append(f"{name} ({old})")
        for number, row in enumerate(self.body):
            if not claims[number] and self.keys(row):
                lists["No hand-in was found for"].append(self.label(row, with_id=True))
        notes = [f"{label}: {'; '.join(names)}" for label, names in lists.items()]
        if scale != 1:
            notes.append(f"The marks are scaled from {out_of:g} to {self.maximum:g} points.")
        return notes

"""Fill marks into the grade book that a course's system exported, and change nothing else."""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from ngat_np.data.separators import guess_separator
from ngat_np.errors import InputError
from ngat_np.exercises.handins.exports import HandIn

# Headers, as `_letters` leaves them.
OWN_ID = {"Moodle": "identifier", "Canvas": "id", "Blackboard": "username"}
IDS = {
    "username",
    "emailaddress",
    "email",
    "idnumber",
    "studentid",
    "sisuserid",
    "sisloginid",
    "id",
}
NAMES = {"fullname", "student", "name"}
FIRST, LAST = {"firstname", "givenname"}, {"lastname", "surname", "familyname"}
OUT_OF = {"pointspossible", "points"}  # the label of the row of maxima
# An assignment's column in Canvas, in Blackboard, and in Moodle's grade book.
ASSIGNMENT = re.compile(r".* \(\d+\)|.*\| ?\d+|Assignment: .* \(Real\)")


class Roster:
    """A grade book, and the column that the marks go into."""

    def __init__(self, path: Path, column: str | None) -> None:
        data = path.read_bytes()
        # Blackboard's ".xls" is text in UTF-16, and each system wants back what it gave.
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self.encoding = (
            "utf-16" if wide else "utf-8-sig" if data[:3] == codecs.BOM_UTF8 else "utf-8"
        )
        try:
            text = data.decode(self.encoding)
            self.separator = guess_separator(text.splitlines()[:20] or [""])
            self.rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=self.separator))
        except (UnicodeError, csv.Error):
            raise InputError(f"{path} is not CSV in UTF-8; export or save it as that") from None
        self.path, self.newline = path, "\r\n" if "\r\n" in text else "\n"
        self.quoting = csv.QUOTE_ALL if text.startswith('"') else csv.QUOTE_MINIMAL

        known = IDS | NAMES | FIRST | {"identifier"}
        heads = [k for k, row in enumerate(self.rows) if known & set(map(_letters, row))]
        top = heads[0] if heads else 0
        self.header = self.rows[top] if self.rows else []
        self.heads = [_letters(cell) for cell in self.header]
        self.body = [row for row in self.rows[top + 1 :] if any(cell.strip() for cell in row)]
        for row in self.body:
            row += [""] * (len(self.header) - len(row))
        if self.body and all(re.fullmatch(r"\D+\d+", row[0]) for row in self.body) and not heads:
            self.heads[0] = "identifier"  # Moodle's worksheet, in another language
        elif not heads:
            raise InputError(f"{path} has no column of students, such as Username, ID or Full name")
        self.column = self._column(column)

    def _column(self, wanted: str | None) -> int:
        assignments = [
            k for k, cell in enumerate(self.header) if ASSIGNMENT.fullmatch(cell.strip())
        ]
        if wanted:
            found = [k for k, head in enumerate(self.heads) if head == _letters(wanted)]
            # "Homework 1" is "Homework 1 (4711)", and not "Homework 10 (4720)".
            title = re.compile(
                rf"(Assignment: )?{re.escape(wanted.strip())} *[(\[|]", re.IGNORECASE
            )
            found = found or [k for k in assignments if title.match(self.header[k].strip())]
        else:
            totals = [k for k in assignments if re.match(r"(Weighted )?Total \[", self.header[k])]
            found = [k for k, head in enumerate(self.heads) if head == "grade"]
            found = found or [k for k in assignments if k not in totals]
        if len(found) != 1:
            choices = "; ".join(self.header[k] for k in assignments or range(len(self.header)))
            raise InputError(
                f"say with --column which column of {self.path} gets the marks: {choices}"
            )
        return found[0]

    def _maximum(self) -> str:
        """What the grade book says the column is out of, as it writes that; or nothing."""
        said = re.search(r"\[Total Pts: ([\d.,]+)", self.header[self.column])
        cells = [row[self.column] for row in self.body if OUT_OF & set(map(_letters, row))]
        cells += [row[k] for row in self.body[:1] for k in self._columns({"maximumgrade"})]
        cell = said[1] if said else cells[0].strip() if cells else ""
        return cell if re.fullmatch(r"\d+([.,]\d\d?)?", cell) else ""

    def _columns(self, heads: set[str]) -> list[int]:
        return [k for k, head in enumerate(self.heads) if head in heads]

    def _index(self) -> dict[tuple[str, str], set[int]]:
        """The rows by each way to find them."""
        index: dict[tuple[str, str], set[int]] = defaultdict(set)
        for number, row in enumerate(self.body):
            names = [row[k] for k in self._columns(NAMES)]
            names += [
                f"{row[b]}, {row[a]}" for a in self._columns(FIRST) for b in self._columns(LAST)
            ]
            names += [" ".join(name.split(",")[::-1]) for name in names]
            names += [" ".join(name.split()[::-1]) for name in names]
            ids = [row[k].strip().casefold() for k in self._columns(IDS)]
            keys = [("name", _letters(name)) for name in names]
            keys += [("login", part) for cell in ids for part in (cell, cell.partition("@")[0])]
            keys += [("group", _letters(row[k])) for k in self._columns({"group"})]
            for system, head in OWN_ID.items():
                for cell in (row[k].strip().casefold() for k in self._columns({head})):
                    keys.append((system, re.sub(r"^\D+", "", cell) if system == "Moodle" else cell))
            for key in keys:
                index[key] |= {number} if key[1] else set()
        return index

    def _rows_of(self, who: HandIn, index: dict[tuple[str, str], set[int]]) -> set[int]:
        """One row; or a Moodle group's, whose number is no participant's; or none if unsure."""
        if who.system == "Moodle" and (group := index["group", _letters(who.name)]):
            return group
        if who.id and OWN_ID.get(who.system) in self.heads:
            rows = index[who.system, who.id.casefold()]
        else:
            rows = index["login", who.name.casefold()] or index["name", _letters(who.name)]
        return rows if len(rows) == 1 else set()

    def fill(self, marks: list[tuple[HandIn, float | None]], out_of: float) -> list[str]:
        """Enter the marks that are not None, and say what an instructor should know."""
        index, written = self._index(), self._maximum()
        maximum = float(written.replace(",", ".") or 0)
        scale = maximum / out_of if maximum and out_of else 1
        places = [self._rows_of(who, index) for who, _ in marks]
        claims = Counter(number for rows in places for number in rows)
        lists: dict[str, list[str]] = defaultdict(list)
        for (who, mark), rows in zip(marks, places):
            if not rows or any(claims[number] > 1 for number in rows):
                lists["Not entered, since no one row is theirs"].append(who.name)
            elif mark is None:
                lists["Not entered, since nothing of theirs could be graded"].append(who.name)
            for row in (self.body[n] for n in rows if mark is not None and claims[n] == 1):
                old = row[self.column].strip()
                if old.upper() == "EX":
                    lists["Not entered, since they are excused"].append(who.name)
                    continue
                text = f"{round((mark or 0) * scale, 2):g}"
                row[self.column] = text.replace(".", ",") if "," in written else text
                if re.fullmatch(r"[\d.,]+", old):
                    lists["An earlier mark is replaced"].append(f"{who.name} ({old})")
        notes = [f"{label}: {', '.join(names)}" for label, names in lists.items()]
        if scale != 1:
            notes.append(f"The marks are scaled from {out_of:g} to {maximum:g} points.")
        return notes

    def encoded(self) -> bytes:
        """The grade book, in the form in which it came."""
        text = io.StringIO()
        options = {"delimiter": self.separator, "lineterminator": self.newline}
        csv.writer(text, quoting=self.quoting, **options).writerows(self.rows)  # type: ignore
        return text.getvalue().encode(self.encoding)


def _letters(text: str) -> str:
    """Without case, accents, spaces and punctuation, which the systems treat differently."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))

"""A table of students as a course's system exports it, and which row is a hand-in's."""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from ngat_np.data.separators import guess_separator
from ngat_np.errors import InputError
from ngat_np.exercises.bank.variants import words_of
from ngat_np.exercises.handins.exports import HandIn

# Headers, as `letters` leaves them.
OWN_ID = {  # and how the id stands in its cell
    "Moodle": ("identifier", r"\D*(\d+)"),
    "Canvas": ("id", r"(\d+)"),
    "Blackboard": ("username", r"(\S+)"),
}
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


class Index:
    """Rows by their keys, such as "Canvas 102", "login zoe" or "name zoeadler"."""

    def __init__(self, keys: list[list[str]]) -> None:
        self.rows: dict[str, set[int]] = defaultdict(set)
        for number, its_keys in enumerate(keys):
            for key in its_keys:
                self.rows[key].add(number)
        self.kinds = {str(key).partition(" ")[0] for key in self.rows}

    def find(self, who: HandIn) -> int | None:
        """By the system's own id if the table has those, and else by name. None if unsure."""
        if who.id and who.system in self.kinds:
            rows = self.rows[f"{who.system} {who.id.casefold()}"]
        else:
            rows = (
                self.rows[f"login {who.name.casefold()}"] or self.rows[f"name {letters(who.name)}"]
            )
        return min(rows) if len(rows) == 1 else None


class Roster:
    """Only English headers are known. Any other has to be named."""

    def __init__(self, path: Path, id_column: str | None, *other_columns: str | None) -> None:
        data = path.read_bytes()
        # Blackboard's ".xls" is text in UTF-16, and each system wants back what it gave.
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self.encoding = (
            "utf-16" if wide else "utf-8-sig" if data[:3] == codecs.BOM_UTF8 else "utf-8"
        )
        try:
            text = data.decode(self.encoding)
            # A space is part of a name, as in a single column under "Full name".
            self.separator = guess_separator(text.splitlines()[:20] or [""]).replace(" ", ",")
            self.rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=self.separator))
        except (UnicodeError, csv.Error):
            raise InputError(f"{path} is not CSV in UTF-8; export or save it as that") from None
        self.path, self.newline = path, "\r\n" if "\r\n" in text else "\n"
        self.quoting = csv.QUOTE_ALL if text.startswith('"') else csv.QUOTE_MINIMAL

        named = {letters(name) for name in (id_column, *other_columns) if name}
        known = IDS | NAMES | FIRST | {"identifier"} | named
        heads = [k for k, row in enumerate(self.rows) if known & set(map(letters, row))]
        top = heads[0] if heads else 0
        self.header = self.rows[top] if self.rows else []
        self.heads = [letters(cell) for cell in self.header]
        self.body = [row for row in self.rows[top + 1 :] if any(cell.strip() for cell in row)]
        for row in self.body:
            row += [""] * (len(self.header) - len(row))
        self.id_column = self.named("--id-column", id_column) if id_column else None

    def named(self, flag: str, name: str) -> int:
        """The one column that a flag names."""
        if len(found := self.columns({letters(name)})) != 1:
            raise InputError(
                f"{flag} must name one column of {self.path}: {'; '.join(self.header)}"
            )
        return found[0]

    def columns(self, heads: set[str]) -> list[int]:
        """Those with one of these headers."""
        return [k for k, head in enumerate(self.heads) if head in heads]

    def names(self, row: list[str]) -> list[str]:
        """The student's name, in each way that the row has it."""
        firsts, lasts = self.columns(FIRST), self.columns(LAST)
        names = [row[k] for k in self.columns(NAMES)]
        names += [f"{row[b]}, {row[a]}" for a in firsts for b in lasts]
        return [name.strip() for name in names if letters(name)]

    def keys(self, row: list[str]) -> list[str]:
        """Each way to find a row. The row of maxima is no student's, and has none."""
        if OUT_OF & set(map(letters, row)):
            return []
        named = [] if self.id_column is None else [_id(row[self.id_column])]
        names = self.names(row) + named
        names += [" ".join(name.split(",")[::-1]) for name in names]
        names += [" ".join(name.split()[::-1]) for name in names]
        logins = [_id(row[k]) for k in self.columns(IDS)] + named
        keys = [("name", letters(name)) for name in names]
        keys += [("login", part) for cell in logins for part in (cell, cell.partition("@")[0])]
        for system, (head, pattern) in OWN_ID.items():
            for cell in named or [_id(row[k]) for k in self.columns({head})]:
                if found := re.fullmatch(pattern, cell):
                    keys.append((system, found[1]))
        return sorted({f"{kind} {key}" for kind, key in keys if key})

    def label(self, row: list[str], with_id: bool = False) -> str:
        """What to call a row's student."""
        columns = self.columns(IDS | {"identifier"}) if self.id_column is None else [self.id_column]
        known_as = self.names(row)[:1] + [row[k].strip() for k in columns if row[k].strip()][:1]
        return " ".join(known_as[: 2 if with_id else 1])

    def students(self) -> dict[str, list[str]]:
        """Each student's keys, by a name that is theirs alone. Namesakes get their id as well."""
        rows = [row for row in self.body if self.keys(row)]
        if not rows:
            raise InputError(
                f"say with --id-column which column of {self.path} has the students: "
                + "; ".join(self.header)
            )
        students: dict[str, list[str]] = {}
        counts = Counter(tuple(words_of(self.label(row))) for row in rows)
        for row in rows:
            label = self.label(row, with_id=counts[tuple(words_of(self.label(row)))] > 1)
            if label in students:
                raise InputError(
                    f"{self.path} has {label} twice; name a column of ids with --id-column"
                )
            students[label] = self.keys(row)
        return students

    def encoded(self) -> bytes:
        """The grade book, in the form in which it came."""
        text = io.StringIO()
        options = {"delimiter": self.separator, "lineterminator": self.newline}
        csv.writer(text, quoting=self.quoting, **options).writerows(self.rows)  # type: ignore
        return text.getvalue().encode(self.encoding)


def _id(cell: str) -> str:
    """A column of numbers with a gap, as Canvas's has, comes back from pandas as 102.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.strip().casefold())


def letters(text: str) -> str:
    """Without case, accents, spaces and punctuation, which the systems treat differently."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))

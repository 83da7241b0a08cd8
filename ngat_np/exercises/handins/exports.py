"""Tell from the names in an export which files are whose."""

import os
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from ngat_np.errors import InputError
from ngat_np.exercises.folder import MANIFEST, NOTEBOOK
from ngat_np.exercises.handins.archives import File, inside
from ngat_np.exercises.judging.files import COPY, COPY_OF, DUPLICATE, names_exercise

MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<who>.+?_.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)")
# A name may be missing, or be a group's number: three numbers in a row are then group, user and
# upload, unless the third is short, as an exercise's is.
CANVAS = re.compile(
    r"((?!\d+_\d+_[1-9]\d{2,}_|\d+_\d+_(text|link)\.html)|(?!LATE_)(?P<name>\S+?)_)"
    r"(?P<late>(?i:LATE)_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"((?P<upload>\d+)_(?P<file>.+)|(text|link)\.html)"
)
RECEIPT = re.compile(r"[^:\n]+: (?P<name>.+) \((?P<user>[^()]+)\)\s*")


@dataclass
class HandIn:
    """All that one student handed in."""

    name: str
    id: str = ""  # the system's own
    system: str = ""
    late: bool = False
    attempts: dict[tuple[str, int], list[File]] = field(default_factory=dict)  # sorts by age

    @property
    def key(self) -> str:
        """What stays the same when the student hands in late or again."""
        return f"{self.system} {self.id}" if self.id else self.name


class Export(NamedTuple):
    hand_ins: list[HandIn]
    strays: list[str]  # the files that are no one's


def read_export(files: list[File], exercises: Collection[str], title: str) -> Export:
    """Sort the files by student. `title` is what the folder of exercises is called."""
    if any(file.parts == (MANIFEST,) for file in files):
        raise InputError("that is one submission; name the folder or zip file that holds them all")
    export = _Sorter(files, exercises, title).export()
    if len(export.hand_ins) != 1 or export.hand_ins[0].system:
        return export
    # One folder or zip file: a wrapper, as Google Drive makes, or a class of one.
    (only,) = export.hand_ins
    inner = [file for attempt in only.attempts.values() for file in attempt]
    if len(inner) == 1 and inner[0].suffix == ".zip":
        inner = inside(inner[0])
    if any(file.parts == (MANIFEST,) for file in inner):
        return export
    unwrapped = read_export(inner, exercises, title)
    students = unwrapped.hand_ins
    work = [name for name in unwrapped.strays if _is_titled(name, exercises, title)]
    copies = any(re.search(rf"{COPY}\.\w+$", name) for name in work)
    several = len(students) > 1 and (not work or copies)
    if several or any(student.system for student in students) or (copies and not students):
        return Export(students, export.strays + unwrapped.strays)
    return export


def _is_titled(name: str, exercises: Collection[str], title: str) -> bool:
    """Whether a file is named for the work, and not for a student."""
    stem = re.sub(f"^{COPY_OF}|{DUPLICATE}({COPY})?$", "", os.path.splitext(name)[0]).lower()
    titles = (title.lower(), NOTEBOOK.removesuffix(".ipynb"))
    return stem in titles or any(names_exercise(f"{stem}.py", each) for each in exercises)


class _Sorter:
    def __init__(self, files: list[File], exercises: Collection[str], title: str) -> None:
        self.exercises, self.title = exercises, title
        self.files = sorted(files, key=lambda file: (_upload(file.parts[0]), file.parts))
        self.students: dict[tuple[str, str], HandIn] = {}
        tops = [BLACKBOARD.fullmatch(file.parts[0]) for file in self.files]
        self.receipts = {
            top["who"]: receipt
            for file, top in zip(self.files, tops)
            if top and not top["file"] and (receipt := _receipt(file, top["who"]))
        }
        words = zip(*(top["who"].split("_")[:-1] for top in tops if top))
        common = "".join(f"{same[0]}_" for same in takewhile(lambda x: len(set(x)) == 1, words))
        titles = (who.removesuffix(receipt["user"]) for who, receipt in self.receipts.items())
        self.assignment = next(titles, common)

    def export(self) -> Export:
        strays = ["/".join(file.parts) for file in self.files if not self._place(file)]
        hand_ins = sorted(self.students.values(), key=lambda h: (h.name, h.id))
        return Export(hand_ins, strays)

    def _add(
        self, who: HandIn, file: File, path: list[str], age: tuple[str, int] = ("", 0)
    ) -> bool:
        student = self.students.setdefault((who.key, who.name), who)
        student.late |= who.late
        student.attempts.setdefault(age, []).append(
            file._replace(parts=tuple(filter(None, path)) or ("",))
        )
        return True

    def _place(self, file: File) -> bool:
        top, *rest = file.parts
        if found := MOODLE.fullmatch(top):
            who = HandIn(found["name"], found["id"] or "", "Moodle")
            return self._add(who, file, [found["file"], *rest])
        if found := BLACKBOARD.fullmatch(top):
            user = found["who"].removeprefix(self.assignment) or found["who"]
            receipt = self.receipts.get(found["who"])
            who = HandIn(receipt["name"] if receipt else user, user, "Blackboard")
            return self._add(who, file, [found["file"], *rest], (found["time"], 0))
        if not rest and (found := CANVAS.fullmatch(top)):
            who = HandIn(found["name"] or found["id"], found["id"], "Canvas", bool(found["late"]))
            # Canvas adds -1 to a name that the student has used before, which would break imports.
            name = re.sub(r"(-\d{1,2})?(\.\w+)$", r"\2", found["file"] or top)
            return self._add(who, file, [name])
        stem, suffix = (top, "") if rest else os.path.splitext(top)
        copy = re.search(f"{COPY}$", stem)
        stem, age = (stem[: copy.start()], ("", int(copy[1]))) if copy else (stem, ("", 0))
        left, dash, right = stem.partition(" - ")
        for name, work in ((left, right), (right, left), stem.rpartition(" - ")[::-2]):
            if dash and not rest and _is_titled(f"{work}.py", self.exercises, self.title):
                return self._add(HandIn(name, system="Drive"), file, [work + suffix], age)
        if rest:
            return self._add(HandIn(stem), file, rest, age)
        unnamed = _is_titled(top, self.exercises, self.title)
        if file.suffix in (".zip", ".ipynb") and not unnamed:
            return self._add(HandIn(stem), file, [top], age)
        return False


def _upload(name: str) -> int:
    """Canvas numbers its files in the order of their upload."""
    found = CANVAS.fullmatch(name)
    return int(found["upload"] or 0) if found else 0


def _receipt(file: File, who: str) -> re.Match[str] | None:
    """Blackboard's receipt starts with `Name: Full Name (user)`."""
    text = file.read().decode("utf-8-sig", "replace") if file.size < 1_000_000 else ""
    found = RECEIPT.fullmatch(text.partition("\n")[0])
    return found if found and who.endswith(f"_{found['user']}") else None


def labels(hand_ins: list[HandIn]) -> list[str]:
    """A name for each row. Namesakes get their id, or a number, as well."""
    counts = Counter(hand_in.name.casefold() for hand_in in hand_ins)
    return [
        f"{h.name} ({h.id or number})" if counts[h.name.casefold()] > 1 else h.name
        for number, h in enumerate(hand_ins, start=1)
    ]

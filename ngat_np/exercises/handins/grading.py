"""Grade each student of an export, and write the marks into one CSV file."""

import csv
import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tqdm import tqdm

from ngat_np.diagnosis.cases import cases_for
from ngat_np.errors import InputError
from ngat_np.exercises.bank.variants import VARIANT, words_of
from ngat_np.exercises.folder import GIVEN, MANIFEST, Folder, write_whole
from ngat_np.exercises.handins.archives import file_stems, opened, unpack
from ngat_np.exercises.handins.exports import Export, HandIn, labels, read_export
from ngat_np.exercises.handins.journal import Journal, digest_of
from ngat_np.exercises.handins.roster import Index
from ngat_np.exercises.judging.confinement import Rights
from ngat_np.exercises.judging.files import latest_answers, names_exercise
from ngat_np.exercises.judging.results import OTHER_PROBLEM, Results
from ngat_np.exercises.judging.submission import judge_submission
from ngat_np.runs.spreadsheet import as_text

HANDED_OUT = (MANIFEST, "README.md", "test_exercises.py")
MOST_LISTED = 10  # files


class Grade(NamedTuple):
    student: str
    hand_in: HandIn
    seed: int
    results: Results  # empty if nothing could be graded
    remarks: list[str]  # on the files

    def points(self, folder: Folder) -> dict[str, float | None]:
        """All of an exercise's points or none; or None, if the instructor has to decide."""
        undecided = {name for name, result in self.results.items() if result.undecided}
        return {
            name: None if name in undecided else points if self.results.get(name) else 0
            for name, points in folder.points.items()
        }

    def total(self, folder: Folder) -> float | None:
        """None while some points are undecided."""
        points = list(self.points(folder).values())
        return None if None in points else sum(filter(None, points))

    @property
    def flags(self) -> list[str]:
        """What an instructor should look at."""
        return [f"{name} {flag}" for name, r in self.results.items() for flag in r.flags]

    @property
    def report(self) -> str:
        """All that the student should read."""
        return "\n".join([*self.remarks, *([str(self.results)] if self.results.keys() else [])])


def student_seed(seed: int, student: str) -> int:
    """Other test graphs for each student, and the same ones at every regrading."""
    return int.from_bytes(hashlib.sha256(f"{seed} {student!a}".encode()).digest()[:3])


class Work(NamedTuple):
    """A student's code, unpacked."""

    root: Path
    attempts: list[Path]  # the latest first
    remarks: list[str]
    empty: bool  # it holds no answer at all


@contextmanager
def unpacked(folder: Folder, hand_in: HandIn) -> Iterator[Work]:
    """Nothing but code is taken from a hand-in. If an answer is missing, the rest is listed."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root, attempts, others = Path(scratch).resolve(), list[Path](), list[str]()
        for number, age in enumerate(sorted(hand_in.attempts, reverse=True)):
            attempts.append(root / str(number))
            others += unpack(hand_in.attempts[age], attempts[-1])
        used, done, remarks = set(), [], []
        for name in folder.points:
            attempt, answers = latest_answers(attempts, folder.exercise(name))
            used |= {answer.file for answer in answers}
            if any(answer.started for answer in answers):
                done.append(name)
            if len(answers) > 1:
                copies = " and ".join(a.file.relative_to(attempt).as_posix() for a in answers)
                remarks.append(f"Of {copies}, the better counts.")
            elif answers and attempt != attempts[0]:
                remarks.append(f"{name} is taken from an earlier hand-in, as the last has none.")
        if len(attempts) > 1:
            remarks.insert(0, f"Of {len(attempts)} hand-ins, the last counts.")
        code = [
            file.relative_to(attempt).as_posix()
            for attempt in attempts
            for file in sorted(attempt.rglob("*"))
            if file.is_file() and file not in used
            if not any(names_exercise(file.name, name) for name in done)
        ]
        others = [x for x in code + others if not x.endswith(HANDED_OUT) and f"{GIVEN}/" not in x]
        if not used:
            remarks.append("No exercise's file was found.")
        if len(done) < len(folder.points) and others:
            remarks.append(f"Not understood: {_listed(others)}.")
        yield Work(root, attempts, list(dict.fromkeys(remarks)), not used)


def _listed(files: list[str]) -> str:
    more = f" and {len(files) - MOST_LISTED} more" if len(files) > MOST_LISTED else ""
    return ", ".join(files[:MOST_LISTED]) + more


def own_copy(folder: Folder, *identities: HandIn) -> Folder:
    """The folder with this student's problem. Who they are is never read from their files."""
    if not folder.has_variants:
        return folder
    names, index = list(folder.students), Index(list(folder.students.values()))
    for who in identities:
        if (row := index.find(who)) is not None:
            return replace(folder, variant=names[row], students={})
    spelled = sorted("".join(words_of(folder.variant)))
    if any(
        spelled == sorted("".join(words_of(x)))
        for who in identities
        for x in (who.name, who.id)
        if x
    ):
        return folder
    name = next((who.name for who in reversed(identities) if words_of(who.name)), folder.variant)
    return replace(folder, variant=name or "anyone", students={})


def grade_one(
    folder: Folder, hand_in: HandIn, student: str, journal: Journal, rights: Rights
) -> Grade:
    """The instructor's folder decides what is tested. A fault of the machine is raised."""
    seed, own = student_seed(folder.seed, hand_in.key), own_copy(folder, hand_in)
    try:
        with unpacked(own, hand_in) as work:
            digest = digest_of(own, seed, work.root)
            results = Results() if work.empty else journal.get(digest)
            if results is None:
                results = judge_submission(own, work.attempts, list(own.points), seed, rights)
                journal.put(digest, results)
    except InputError as error:
        return Grade(student, hand_in, seed, Results(), [f"{error}."])
    if results.keys():
        results.points = folder.points
    if folder.students and own.variant not in folder.students and VARIANT in results:
        work.remarks.append(
            "No one student of the roster is this one, so their problem is unknown."
        )
        results[VARIANT].flags = sorted({*results[VARIANT].flags, OTHER_PROBLEM})
    return Grade(student, hand_in, seed, results, work.remarks)


@contextmanager
def students_of(folder: Folder, export: Path) -> Iterator[Export]:
    """The hand-ins in an export, whose files can be read while this is open."""
    for name in folder.points:  # a fault of the instructor's must not become each student's zero
        cases_for(folder.exercise(name), folder.seed)
    with opened(export) as files:
        found = read_export(files, folder.points, folder.path.name)
        if not found.hand_ins:
            such = (
                f" No name tells whose these are: {_listed(found.strays)}" if found.strays else ""
            )
            raise InputError(f"{export} must hold a folder or a zip file for each student.{such}")
        yield found


def grade_all(
    folder: Folder, hand_ins: list[HandIn], journal: Journal, rights: Rights
) -> list[Grade]:
    """A grade for each student."""
    students = tqdm(
        list(zip(hand_ins, labels(hand_ins))), unit="student", leave=False, disable=None
    )
    return [grade_one(folder, hand_in, name, journal, rights) for hand_in, name in students]


def write_reports(grades: list[Grade], place: Path) -> list[str]:
    """A file for each student. Returns a note for each that had to go beside an older one.

    A report ends with its checksum, so one that the instructor has written into is known and kept.
    """

    def signed(text: str) -> str:
        return f"{text}\n\nReport {hashlib.sha256(text.encode()).hexdigest()[:8]}\n"

    def is_ours(file: Path) -> bool:
        text = file.read_bytes().decode(errors="replace")
        return text == signed(text.rpartition("\n\nReport ")[0])

    notes = []
    for grade, stem in zip(grades, file_stems([grade.student for grade in grades])):
        first = place / f"{stem}.txt"
        later = (place / f"{stem}.new{k if k > 1 else ''}.txt" for k in count(1))
        file = next(f for f in chain([first], later) if not f.exists() or is_ours(f))
        write_whole(file, signed(grade.report.encode(errors="replace").decode()).encode())
        if file != first:
            notes.append(
                f"{first} has been written into, and is kept. The new report is {file.name}."
            )
    return notes


def to_decide(folder: Folder, grades: list[Grade]) -> list[str]:
    """A note for each student whose mark is left open."""
    return [
        f"For you to decide: {grade.student}. {grade.results.mark()}: {'; '.join(grade.flags)}"
        for grade in grades
        if grade.total(folder) is None
    ]


def table_of(folder: Folder, grades: list[Grade]) -> bytes:
    """A row for each student. The byte-order mark makes Excel read names as UTF-8."""
    text = io.StringIO()
    table, last = csv.writer(text), ["flags", "notes", "seed", "id", "late"]
    table.writerow(["student", "total", "out_of", *folder.points, *last])
    for grade in grades:
        marks = grade.total(folder), sum(folder.points.values()), *grade.points(folder).values()
        numbers = ["" if x is None else f"{x:g}" for x in marks]
        notes = [result.headline for result in grade.results.values() if not result.passed]
        texts = map(as_text, ["; ".join(grade.flags), " | ".join(grade.remarks + notes)])
        who = as_text(grade.hand_in.id), "late" if grade.hand_in.late else ""
        table.writerow([as_text(grade.student), *numbers, *texts, grade.seed, *who])
    return text.getvalue().encode("utf-8-sig", "replace")

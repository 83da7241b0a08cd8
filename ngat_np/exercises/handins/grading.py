"""Grade each student of an export, and write the marks into one CSV file."""

import csv
import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tqdm import tqdm

from ngat_np.errors import InputError
from ngat_np.exercises.folder import GIVEN, MANIFEST, Folder
from ngat_np.exercises.handins.archives import opened, unpack
from ngat_np.exercises.handins.exports import HandIn, labels, read_export
from ngat_np.exercises.handins.journal import Journal, digest_of
from ngat_np.exercises.judging.files import latest_answers, names_exercise
from ngat_np.exercises.judging.results import Results
from ngat_np.exercises.judging.worker import judge_submission
from ngat_np.runs.spreadsheet import as_text

HANDED_OUT = (MANIFEST, "README.md", "test_exercises.py")
MOST_LISTED = 10  # files


class Grade(NamedTuple):
    student: str
    hand_in: HandIn
    seed: int
    results: Results  # empty if nothing could be graded
    remarks: list[str]  # on the files

    def points(self, folder: Folder) -> dict[str, float]:
        """All of an exercise's points if it passed, flagged or not, and otherwise none."""
        return {name: p if self.results.get(name) else 0 for name, p in folder.points.items()}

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
                remarks.append(f"There are several different files for {name}.")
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
        yield Work(root, attempts, remarks, not used)


def _listed(files: list[str]) -> str:
    more = f" and {len(files) - MOST_LISTED} more" if len(files) > MOST_LISTED else ""
    return ", ".join(files[:MOST_LISTED]) + more


def grade_one(folder: Folder, hand_in: HandIn, student: str, journal: Journal) -> Grade:
    """The instructor's folder decides what is tested."""
    seed = student_seed(folder.seed, hand_in.key)
    try:
        with unpacked(folder, hand_in) as work:
            digest = digest_of(folder, seed, work.root)
            results = Results() if work.empty else journal.get(digest)
            if results is None:
                results = judge_submission(folder, work.attempts, list(folder.points), seed)
                journal.put(digest, results)
            return Grade(student, hand_in, seed, results, work.remarks)
    except (InputError, OSError) as error:
        return Grade(student, hand_in, seed, Results(), [f"{error}."])


def grade_all(folder: Folder, export: Path, journal: Journal) -> tuple[list[Grade], list[str]]:
    """A grade for each student, and the names of the files that are no one's."""
    for name in folder.points:
        folder.exercise(name)  # a fault of the instructor's must not become each student's zero
    with opened(export) as files:
        hand_ins, strays = read_export(files, folder.points, folder.path.name)
        if not hand_ins:
            such = f" No name tells whose these are: {_listed(strays)}" if strays else ""
            raise InputError(f"{export} must hold a folder or a zip file for each student.{such}")
        students = tqdm(
            list(zip(hand_ins, labels(hand_ins))), unit="student", leave=False, disable=None
        )
        return [grade_one(folder, hand_in, name, journal) for hand_in, name in students], strays


def table_of(folder: Folder, grades: list[Grade]) -> bytes:
    """A row for each student. The byte-order mark makes Excel read names as UTF-8."""
    text = io.StringIO()
    table, last = csv.writer(text), ["flags", "notes", "seed", "id", "late"]
    table.writerow(["student", "total", "out_of", *folder.points, *last])
    for grade in grades:
        points = grade.points(folder).values()
        numbers = [f"{x:g}" for x in (sum(points), sum(folder.points.values()), *points)]
        notes = [result.headline for result in grade.results.values() if not result.passed]
        texts = map(as_text, ["; ".join(grade.flags), " | ".join(grade.remarks + notes)])
        who = as_text(grade.hand_in.id), "late" if grade.hand_in.late else ""
        table.writerow([as_text(grade.student), *numbers, *texts, grade.seed, *who])
    return text.getvalue().encode("utf-8-sig", "replace")

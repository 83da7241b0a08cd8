"""Grade a folder of submissions, a folder or a zip file each, into one CSV file."""

import csv
import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tqdm import tqdm

from ngat_np.errors import InputError
from ngat_np.exercises.folder import MANIFEST, Folder
from ngat_np.exercises.results import Results
from ngat_np.exercises.worker import judge_submission
from ngat_np.runs.spreadsheet import as_text

MOST_UNZIPPED = 50_000_000  # bytes of Python in one submission


class Grade(NamedTuple):
    student: str
    seed: int
    results: Results  # empty if the submission could not be opened
    problem: str = ""

    def points(self, folder: Folder) -> dict[str, float]:
        """All of an exercise's points if it passed, flagged or not, and otherwise none."""
        return {name: p if self.results.get(name) else 0 for name, p in folder.points.items()}

    @property
    def flags(self) -> list[str]:
        """What an instructor should look at."""
        return [f"{name} {flag}" for name, r in self.results.items() for flag in r.flags]


def student_seed(seed: int, student: str) -> int:
    """Other test graphs for each student, and the same ones at every regrading."""
    return int.from_bytes(hashlib.sha256(f"{seed} {student!a}".encode()).digest()[:3])


def grade_one(folder: Folder, submission: Path, student: str) -> Grade:
    """The folder decides what is tested; nothing but Python files is read from a submission."""
    seed = student_seed(folder.seed, student)
    try:
        with unzipped(submission) as files:
            return Grade(student, seed, judge_submission(folder, files, list(folder.points), seed))
    except (InputError, OSError) as error:
        return Grade(student, seed, Results(), str(error))


@contextmanager
def unzipped(submission: Path) -> Iterator[Path]:
    """The submission as a folder."""
    if submission.is_dir():
        yield submission
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            with zipfile.ZipFile(submission) as archive:
                code = [
                    item for item in archive.infolist() if item.filename.lower().endswith(".py")
                ]
                if sum(item.file_size for item in code) > MOST_UNZIPPED:
                    raise InputError(f"{submission.name} holds more than 50 MB of Python")
                archive.extractall(scratch, code)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"{submission.name} cannot be unzipped: {error}") from None
        yield Path(scratch)


def grade_all(folder: Folder, submissions: Path) -> tuple[list[Grade], list[str]]:
    """A grade for each folder and zip file, and the names of the other files."""
    if (submissions / MANIFEST).exists():
        raise InputError(f"{submissions} is one submission; name the folder that holds them all")
    entries = sorted(e for e in submissions.iterdir() if not e.name.startswith((".", "__MACOSX")))
    students = {
        e: e.name if e.is_dir() else e.stem
        for e in entries
        if e.is_dir() or e.suffix.lower() == ".zip"
    }
    names = list(students.values())
    if not students:
        raise InputError(f"{submissions} must hold a folder or a zip file for each student")
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"{twice[0]} is in {submissions} twice; keep the folder or the zip file")
    progress = tqdm(students.items(), unit="student", leave=False, disable=None)
    grades = [grade_one(folder, entry, student) for entry, student in progress]
    return grades, [entry.name for entry in entries if entry not in students]


def write_csv(path: Path, folder: Folder, grades: list[Grade]) -> None:
    """A row for each student. The byte-order mark makes Excel read names as UTF-8."""
    with path.open("x", encoding="utf-8-sig", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(["student", "total", "out_of", *folder.points, "flags", "notes", "seed"])
        for grade in grades:
            points = grade.points(folder).values()
            numbers = [f"{x:g}" for x in (sum(points), sum(folder.points.values()), *points)]
            notes = [result.headline for result in grade.results.values() if not result.passed]
            texts = "; ".join(grade.flags), grade.problem or " | ".join(notes)
            table.writerow([as_text(grade.student), *numbers, *map(as_text, texts), grade.seed])

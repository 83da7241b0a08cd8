"""Find the file or the notebook that holds a student's answer to an exercise."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.cells import code_cells, is_notebook
from ngat_np.exercises.folder import GIVEN

COPY = r" ?\((\d{1,2})\)"  # what a browser or Google Drive adds to a name that is taken
COPY_OF = "(?i:copy of )*"  # what Google Drive and Colab put before the name of a copy
DUPLICATE = r"(?i:[ -]+copy(?: ?\d+)?){0,3}"  # what Jupyter, Windows and a Mac put after it
DEEPEST = 7  # levels of folders, a zip file being one
MOST_COPIES = 5  # different files that are tried for one exercise
# The end of a file as it was handed out. Without the possessive *+, each comment doubles the time.
UNTOUCHED = re.compile(rb'"""(\s|#.*+)*+raise NotImplementedError.*+(\s|#.*+)*+\Z')


class Answer(NamedTuple):
    file: Path
    started: bool  # it is more than the empty handout


def names_exercise(file_name: str, name: str) -> re.Match[str] | None:
    """NAME.py, after any number, and also as a copy: 01_linear (1).py or 01_linear-Copy1.py."""
    pattern = rf"{COPY_OF}(?:\d+[_ -]*)?{name}{DUPLICATE}(?:{COPY}|-(\d+))?\.py"
    return re.fullmatch(pattern, file_name, re.IGNORECASE)


def find_files(root: Path, name: str) -> list[Path]:
    """The exercise's files that are nearest the top."""
    levels = (
        [file for file in files if names_exercise(file.name, name)] for files in _levels(root)
    )
    return next(filter(None, levels), [])


def find_answers(root: Path, exercise: Exercise) -> list[Answer]:
    """One answer; or none; or several, if nothing tells which of them is meant."""
    files = find_files(root, exercise.name)
    answers = [Answer(file, not UNTOUCHED.search(file.read_bytes())) for file in files]
    for files in _levels(root):
        if any(answer.started for answer in answers):
            break
        notebooks = (file for file in files if is_notebook(file))
        answers += filter(None, (_answer_in(file, exercise.function_name) for file in notebooks))
    answers = [answer for answer in answers if answer.started] or answers[:1]
    latest = max(map(_copy_number, answers), default=0)
    different = {a.file.read_bytes(): a for a in answers if _copy_number(a) == latest}
    return sorted(different.values(), key=lambda answer: len(answer.file.name))[:MOST_COPIES]


def _answer_in(notebook: Path, function_name: str) -> Answer | None:
    cells = [cell for cell in code_cells(notebook) if function_name in cell.source]
    written = [
        cell.source.encode(errors="replace") for cell in cells if cell.defines(function_name)
    ]
    return Answer(notebook, not all(map(UNTOUCHED.search, written))) if cells else None


def latest_answers(attempts: list[Path], exercise: Exercise) -> tuple[Path, list[Answer]]:
    """The first of these folders in which the exercise is started, and its answers there.

    A notebook may stand in place of a folder.
    """
    found = [(root, answers) for root in attempts if (answers := find_answers(root, exercise))]
    return max(found, key=lambda pair: pair[1][0].started, default=(Path(), []))


def _copy_number(answer: Answer) -> int:
    found = re.search(rf"(?:{COPY}|-(\d+))$", answer.file.stem)
    return int(found[1] or found[2]) if found else 0


def _levels(root: Path) -> Iterator[list[Path]]:
    if root.is_file():
        yield [root]
    level = [root] if root.is_dir() else []
    for _ in range(DEEPEST):
        entries = [entry for folder in level for entry in sorted(folder.iterdir())]
        yield [entry for entry in entries if entry.is_file()]
        level = [entry for entry in entries if entry.is_dir() and not _holds_no_work(entry)]


def _holds_no_work(folder: Path) -> bool:
    hidden = folder.name.startswith((".", "__")) or folder.is_symlink()
    return hidden or folder.name in (GIVEN, "ngat_np") or (folder / "pyvenv.cfg").exists()

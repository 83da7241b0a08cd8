"""Find the file, or the part of a notebook, that is a student's answer to an exercise."""

import ast
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.folder import GIVEN
from ngat_np.exercises.judging.statements import bound, needed

COPY = r" ?\((\d{1,2})\)"  # what a browser or Google Drive adds to a name that is taken
COPY_OF = "(?i:copy of )*"  # what Google Drive and Colab put before the name of a copy
DEEPEST = 7  # levels of folders, a zip file being one
# The end of a file as it was handed out. Without the possessive *+, each comment doubles the time.
UNTOUCHED = re.compile(rb'"""(\s|#.*+)*+raise NotImplementedError.*+(\s|#.*+)*+\Z')


class Answer(NamedTuple):
    file: Path
    code: bytes

    @property
    def started(self) -> bool:
        """Whether it is more than the empty handout."""
        return not UNTOUCHED.search(self.code)


def names_exercise(file_name: str, name: str) -> re.Match[str] | None:
    """NAME.py, after any number, and also as a copy: 01_linear (1).py or 01_linear-1.py."""
    pattern = rf"{COPY_OF}(?:\d+[_ -]*)?{name}(?:{COPY}|-(\d+))?\.py"
    return re.fullmatch(pattern, file_name, re.IGNORECASE)


def find_files(root: Path, name: str) -> list[Path]:
    """The exercise's files that are nearest the top."""
    levels = (
        [file for file in files if names_exercise(file.name, name)] for files in _levels(root)
    )
    return next(filter(None, levels), [])


def find_answers(root: Path, exercise: Exercise) -> list[Answer]:
    """One answer; or none; or several, if nothing tells which of them counts."""
    answers = [Answer(file, file.read_bytes()) for file in find_files(root, exercise.name)]
    if not any(answer.started for answer in answers):
        for files in _levels(root):
            notebooks = (file for file in files if file.suffix.lower() == ".ipynb")
            found = [Answer(f, code) for f in notebooks if (code := answer_in(f, exercise))]
            if found:
                answers += found
                break
    answers = [answer for answer in answers if answer.started] or answers[:1]
    latest = max(map(_copy_number, answers), default=0)
    return list({a.code: a for a in answers if _copy_number(a) == latest}.values())


def latest_answers(attempts: list[Path], exercise: Exercise) -> tuple[Path, list[Answer]]:
    """The first of these folders in which the exercise is started, and its answers there."""
    found = [(root, answers) for root in attempts if (answers := find_answers(root, exercise))]
    return max(found, key=lambda pair: pair[1][0].started, default=(Path(), []))


def as_file(answer: Answer, name: str, scratch: Path) -> Path:
    """A file to run: the student's own, or the notebook's part, named so that errors say which."""
    if answer.file.suffix.lower() == ".py":
        return answer.file
    (file := scratch / f"{name} from {answer.file.name}").write_bytes(answer.code)
    return file


def _copy_number(answer: Answer) -> int:
    found = re.search(rf"(?:{COPY}|-(\d+))$", answer.file.stem)
    return int(found[1] or found[2]) if found else 0


def _levels(root: Path) -> Iterator[list[Path]]:
    level = [root] if root.is_dir() else []
    for _ in range(DEEPEST):
        entries = [entry for folder in level for entry in sorted(folder.iterdir())]
        yield [entry for entry in entries if entry.is_file()]
        level = [entry for entry in entries if entry.is_dir() and not _holds_no_work(entry)]


def _holds_no_work(folder: Path) -> bool:
    hidden = folder.name.startswith((".", "__")) or folder.is_symlink()
    return hidden or folder.name in (GIVEN, "ngat_np") or (folder / "pyvenv.cfg").exists()


def answer_in(path: Path, exercise: Exercise) -> bytes:
    """The last `def` of the exercise's function with all that it needs, as a file's text.

    Nothing else runs, so a student's experiments and other answers cannot fail this one.
    """
    cells = _code_cells(path)
    defines = re.compile(rf"^(def +{exercise.function_name}\b|{exercise.function_name} *=)", re.M)
    places = [k for k, cell in enumerate(cells) if defines.search(cell)]
    if not places:
        return b""
    texts: dict[ast.stmt, str] = {}
    for number, cell in enumerate(cells):
        try:
            body = ast.parse(cell).body
        except (SyntaxError, ValueError):
            if number == places[-1]:
                return cell.encode(errors="replace")  # to fail with its own error
            continue
        # A cell further down counts only for names that are not defined by then.
        known = set().union(*map(bound, texts)) if number > places[-1] else set()
        for node in (node for node in body if not bound(node) & known):
            start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            texts[node] = "\n".join(cell.split("\n")[start - 1 : node.end_lineno])
    wanted = needed(list(texts), {exercise.function_name, exercise.forward_name})
    return ("\n".join(texts[node] for node in wanted) + "\n").encode(errors="replace")


def _code_cells(path: Path) -> list[str]:
    """Their Python, without IPython's % and ! lines. A damaged notebook has none."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return []
    return [re.sub(r"^( *)(%%?[a-z]|![a-z]).*", r"\1pass", text, flags=re.M) for text in sources]

"""A folder of exercises: exercises.toml, a file to fill in for each, and given/ for added ones."""

import json
import math
import os
import tomllib
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from ngat_np.diagnosis.watch import TIME_LIMIT
from ngat_np.errors import InputError, choose
from ngat_np.exercises.bank.custom import from_file, from_source, shipped, stock
from ngat_np.exercises.bank.exercise import EDITION, Exercise
from ngat_np.exercises.bank.variants import VARIANT, variant_source
from ngat_np.exercises.cells import checks_in, is_notebook

FORMAT = 1
MANIFEST, GIVEN, NOTEBOOK = "exercises.toml", "given", "homework.ipynb"
_TEMPLATE = """\
format = {}
seed = {}  # picks the test graphs and their numbers
time_limit = {:g}  # seconds for each exercise
edition = {}  # of the tests; kept, so that an upgrade takes no marks away
"""
_SETTINGS = ("seed", "time_limit", "edition", "variant", "points", "students")
Place = str | PathLike[str]


@dataclass(frozen=True)
class Folder:
    """What exercises.toml says."""

    path: Path
    points: dict[str, float]
    seed: int = 0
    time_limit: float = TIME_LIMIT
    edition: int = EDITION
    variant: str = ""  # the student whose own problem this folder holds
    students: dict[str, list[str]] = field(default_factory=dict)  # of a class: each one's keys
    given: dict[str, str] = field(default_factory=dict)  # added exercises, if there is no given/

    def __post_init__(self) -> None:
        if not self.points:
            raise InputError(f"{self.path / MANIFEST} lists no exercise under [points]")
        for name, points in self.points.items():
            if not _is_amount(points):
                raise InputError(f"the points of {name} must be a number from 0 up, not {points!r}")
        if not (isinstance(self.seed, int) and _is_amount(self.seed)):
            raise InputError(f"seed must be a whole number from 0 up, not {self.seed!r}")
        if not (_is_amount(self.time_limit) and 0 < self.time_limit <= 3600):
            raise InputError(f"time_limit must be above 0 and at most 3600: {self.time_limit!r}")
        if self.edition not in range(1, EDITION + 1):
            raise InputError(f"this ngat_np knows editions 1 to {EDITION}, not {self.edition!r}")
        if not isinstance(self.variant, str):
            raise InputError(f"variant must be a name in quotes, not {self.variant!r}")
        lists = self.students.values() if isinstance(self.students, dict) else [None]
        if not all(isinstance(keys, list) for keys in lists):
            raise InputError(f"[students] in {MANIFEST} must have a list for each student")

    @classmethod
    def open(cls, place: Place) -> "Folder":
        """Read a folder that `new` wrote, or its notebook alone."""
        path = Path(place).expanduser().resolve()
        file = path / MANIFEST
        notebook = path if is_notebook(path) else path / NOTEBOOK
        if not file.is_file() and (notebook.is_file() or is_notebook(path)):
            return cls._of_notebook(notebook)
        if not file.is_file():
            raise InputError(f"{place} is no folder of exercises: it has no {MANIFEST}")
        try:
            table = _lower(tomllib.loads(file.read_text("utf-8-sig")))
        except ValueError as error:
            raise InputError(f"{file} is not TOML in UTF-8: {error}") from None
        if (found := table.pop("format", None)) != FORMAT:
            cause = "is from a later ngat_np" if isinstance(found, int) else "lacks its version"
            raise InputError(f"{file} {cause}; this one reads `format = {FORMAT}`")
        for key in table:
            choose(f"setting in {MANIFEST},", key, _SETTINGS)
        table.setdefault("edition", 1)
        points = table.pop("points", None)
        known = [*shipped(), *(added.stem for added in (path / GIVEN).glob("*.py"))]
        if table.get("variant") or table.get("students"):
            known.append(VARIANT)
        listed = _lower(points) if isinstance(points, dict) else {}
        return cls(path, {choose("exercise", k, known): v for k, v in listed.items()}, **table)

    @classmethod
    def _of_notebook(cls, path: Path) -> "Folder":
        if not path.is_file():
            raise InputError(f"there is no {path}. Save your notebook there, or give its name")
        if not (checks := checks_in(path)):
            raise InputError(f"{path} is damaged, or has none of a handout's check cells")
        given = {check.name: check.given for check in checks if check.given}
        points = {choose("exercise", c.name, [*shipped(), *given]): c.points for c in checks}
        edition = 2 if checks[0].asserts else EDITION
        return cls(path, points, checks[0].seed, edition=edition, given=given)

    @property
    def home(self) -> Path:
        """The folder itself, or the one that a lone notebook is in."""
        return self.path.parent if is_notebook(self.path) and self.path.is_file() else self.path

    @property
    def has_variants(self) -> bool:
        """Whether each student has a problem of their own."""
        return bool(self.variant or self.students) and VARIANT in self.points

    def exercise(self, name: str) -> Exercise:
        """The folder's own exercise of that name, or else the package's."""
        if name == VARIANT and self.has_variants:
            return from_source(
                name, variant_source(self.variant or "anyone", self.seed), f"<{name}>"
            )
        if name in self.given:
            return from_source(name, self.given[name], f"<{name}>")
        added = self.path / GIVEN / f"{name}.py"
        return from_file(added, self.edition) if added.is_file() else stock(name, self.edition)

    def manifest(self) -> str:
        """The text of exercises.toml."""
        text = _TEMPLATE.format(FORMAT, self.seed, self.time_limit, self.edition)
        if self.variant:
            text += f"variant = {_toml(self.variant)}  # with the seed, picks the problem\n"
        text += "\n[points]\n" + "".join(f"{name} = {x:g}\n" for name, x in self.points.items())
        if self.students:
            text += "\n[students]  # each name picks a problem, and its list finds the hand-in\n"
        return text + student_lines(self.students)


def student_lines(students: dict[str, list[str]]) -> str:
    """The lines of exercises.toml that tell whose problem a hand-in answers."""
    return "".join(f"{_toml(name)} = {_toml(keys)}\n" for name, keys in students.items())


def write_whole(path: Path, data: bytes) -> None:
    """A kill or a full disk leaves all of the file, or what was there before."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _lower(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}

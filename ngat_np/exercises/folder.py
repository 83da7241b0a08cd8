"""A folder of exercises: exercises.toml, a file to fill in for each, and given/ for added ones."""

import math
import tomllib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ngat_np.diagnosis.watch import TIME_LIMIT
from ngat_np.errors import InputError, choose
from ngat_np.exercises.bank.builtin import FIRST_EDITION
from ngat_np.exercises.bank.custom import from_file, shipped
from ngat_np.exercises.bank.exercise import EDITION, Exercise

FORMAT = 1
MANIFEST, GIVEN, NOTEBOOK = "exercises.toml", "given", "homework.ipynb"
_TEMPLATE = """\
format = {}
seed = {}  # picks the test graphs and their numbers
time_limit = {:g}  # seconds for each exercise
edition = {}  # of the tests; kept, so that an upgrade takes no marks away

[points]
{}"""
Place = str | PathLike[str]


@dataclass(frozen=True)
class Folder:
    """What exercises.toml says."""

    path: Path
    points: dict[str, float]
    seed: int = 0
    time_limit: float = TIME_LIMIT
    edition: int = EDITION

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

    @classmethod
    def open(cls, place: Place) -> "Folder":
        """Read a folder that `new` wrote."""
        path = Path(place).expanduser().resolve()
        file = path / MANIFEST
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
            choose(f"setting in {MANIFEST},", key, ("seed", "time_limit", "edition", "points"))
        table.setdefault("edition", 1)
        points = table.pop("points", None)
        known = [*shipped(), *(added.stem for added in (path / GIVEN).glob("*.py"))]
        listed = _lower(points) if isinstance(points, dict) else {}
        return cls(path, {choose("exercise", k, known): v for k, v in listed.items()}, **table)

    def exercise(self, name: str) -> Exercise:
        """The folder's own exercise of that name, or else the package's."""
        added = self.path / GIVEN / f"{name}.py"
        if added.is_file():
            return from_file(added, self.edition)
        return (shipped() | FIRST_EDITION if self.edition == 1 else shipped())[name]

    def manifest(self) -> str:
        """The text of exercises.toml."""
        points = "".join(f"{name} = {value:g}\n" for name, value in self.points.items())
        return _TEMPLATE.format(FORMAT, self.seed, self.time_limit, self.edition, points)


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _lower(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}

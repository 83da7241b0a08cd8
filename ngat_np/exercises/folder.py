"""A folder of exercises: exercises.toml, a file to fill in for each, and given/ for added ones."""

import math
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from ngat_np.errors import InputError, choose
from ngat_np.exercises import templates
from ngat_np.exercises.added import described, vetted, without_solution
from ngat_np.exercises.builtin import BUILTIN, FIRST_EDITION
from ngat_np.exercises.custom import EXTRA, from_file, shipped
from ngat_np.exercises.exercise import EDITION, Exercise
from ngat_np.exercises.files import GIVEN, NOTEBOOK, find_files
from ngat_np.exercises.handout import handout, pieces
from ngat_np.exercises.notebook import homework
from ngat_np.exercises.watch import TIME_LIMIT

FORMAT = 1
MANIFEST = "exercises.toml"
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
        return templates.MANIFEST.format(FORMAT, self.seed, self.time_limit, self.edition, points)


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _lower(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def write_folder(
    place: Place, only: Iterable[str], add: Iterable[Place], seed: int | None, solved: bool,
    notebook: bool = False,
) -> str:  # fmt: skip
    """Write the files that are missing, and say what was done."""
    path = Path(place).expanduser().resolve()
    exercises, points = _selection(list(only), list(add))
    if (path / MANIFEST).exists():
        folder = Folder.open(path)
        if points not in ({}, folder.points) or seed not in (None, folder.seed):
            raise InputError(f"{place} has other settings; edit its {MANIFEST} or use a new folder")
        exercises = {name: exercises.get(name) or folder.exercise(name) for name in folder.points}
    else:
        folder = Folder(path, points or dict.fromkeys(shipped(), 1), seed or 0)
        exercises = exercises or dict(shipped())

    files, understood = {}, ""
    own = [name for name, e in exercises.items() if e.source and e is not shipped().get(name)]
    for name in own:
        if not (path / GIVEN / f"{name}.py").exists():
            exercises[name] = vetted(exercises[name], folder.seed)
            understood += f"\n{described(exercises[name])}"
        files[f"{GIVEN}/{name}.py"] = without_solution(exercises[name])
    if notebook := notebook or (path / NOTEBOOK).exists():
        items = [(e, folder.points[name], name in own) for name, e in exercises.items()]
        files[NOTEBOOK] = homework(items, folder.seed, solved)
    else:
        files |= _as_files(folder, exercises, solved)
    files[MANIFEST] = folder.manifest()

    kept = [name for name in files if (path / name).exists()]
    written = [name for name in files if name not in kept]
    for name in written:
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        with (path / name).open("x", encoding="utf-8") as file:
            file.write(files[name])
    report = f"Wrote {len(written)} files for {len(exercises)} exercise(s) in {place}."
    if kept:
        report += f" Kept {len(kept)} that were there already."
    if solved and (unsolved := [name for name, e in exercises.items() if not pieces(e)[2]]):
        report += f" There is no solution to write for {', '.join(unsolved)}."
    advice = (
        f" Hand out {NOTEBOOK}, and keep the folder." if notebook else " Start with its README.md."
    )
    return report + advice * (not (solved or kept)) + understood


def _as_files(folder: Folder, exercises: dict[str, Exercise], solved: bool) -> dict[str, str]:
    files, rows = {}, ""
    for number, (name, exercise) in enumerate(exercises.items(), start=1):
        # A file that was renumbered is still the student's work.
        present = [file for file in find_files(folder.path, name) if file.parent == folder.path]
        file_name = present[0].name if present else f"{number:02}_{name}.py"
        files[file_name] = handout(exercise, solved)
        rows += f"| `{file_name}` | `{exercise.function_name}` | {folder.points[name]:g} |\n"
    readme = templates.README.format(rows=rows) + templates.NOTATION
    return files | {"README.md": readme, "test_exercises.py": templates.TESTS}


def _selection(only: list[str], add: list[Place]) -> tuple[dict[str, Exercise], dict[str, float]]:
    """The exercises and points that NAME[=POINTS] and FILE[=POINTS] ask for."""
    words = [word for item in only for word in re.split(r",(?!\d)", item) if word]
    own: dict[str, tuple[Exercise, float | None]] = {}
    for file, points in map(_with_points, map(str, add)):
        exercise = from_file(Path(file).expanduser())
        if exercise.name in (*BUILTIN, *EXTRA):
            raise InputError(f"{exercise.name} is one of the package's exercises; rename {file}")
        if exercise.name in own:
            raise InputError(f"{exercise.name} is chosen twice")
        own[exercise.name] = exercise, points
    everything = [name for name in shipped() if name not in own] if add else []
    chosen: dict[str, tuple[Exercise, float | None]] = {}
    for word, points in map(_with_points, words or everything):
        name = choose("exercise", word, shipped() | own)
        exercise, own_points = own.get(name) or (shipped()[name], None)
        if name in chosen or len({points, own_points} - {None}) > 1:
            raise InputError(f"{name} is chosen twice" + ", with other points" * (name in own))
        chosen[name] = exercise, own_points if points is None else points
    chosen |= {name: pair for name, pair in own.items() if name not in chosen}
    exercises = {name: exercise for name, (exercise, _) in chosen.items()}
    return exercises, {name: 1 if p is None else p for name, (_, p) in chosen.items()}


def _with_points(item: str) -> tuple[str, float | None]:
    if "=" not in item or item.endswith(".py"):
        return item, None
    name, _, points = item.rpartition("=")
    try:
        return name, float(points)
    except ValueError:
        raise InputError(f"the points in {item!r} must be a number") from None

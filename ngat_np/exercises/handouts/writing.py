"""Write a folder of exercises, or the files that it lacks."""

import re
from collections.abc import Iterable
from pathlib import Path

from ngat_np.errors import InputError, choose
from ngat_np.exercises.bank.builtin import BUILTIN
from ngat_np.exercises.bank.custom import EXTRA, from_file, shipped
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.folder import GIVEN, MANIFEST, NOTEBOOK, Folder, Place
from ngat_np.exercises.handouts import templates
from ngat_np.exercises.handouts.added import described, vetted, without_solution
from ngat_np.exercises.handouts.handout import handout, pieces
from ngat_np.exercises.handouts.notebook import homework
from ngat_np.exercises.judging.files import find_files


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
    if notebook and not (solved or kept):
        report += f" Hand out {NOTEBOOK}, and keep the folder."
    elif not (solved or kept):
        report += " Start with its README.md."
    return report + understood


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
        if name in chosen:
            raise InputError(f"{name} is chosen twice")
        if len({points, own_points} - {None}) > 1:
            raise InputError(f"{name} is chosen twice, with other points")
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

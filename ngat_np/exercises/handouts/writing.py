"""Write a folder of exercises, or the files that it lacks."""

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ngat_np.errors import InputError, choose
from ngat_np.exercises.bank.builtin import BUILTIN
from ngat_np.exercises.bank.custom import EXTRA, from_file, from_source, shipped
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.bank.variants import VARIANT, variant_source
from ngat_np.exercises.folder import (
    GIVEN,
    MANIFEST,
    NOTEBOOK,
    Folder,
    Place,
    student_lines,
    write_whole,
)
from ngat_np.exercises.handins.archives import file_stems
from ngat_np.exercises.handouts import templates
from ngat_np.exercises.handouts.added import described, vetted
from ngat_np.exercises.handouts.handout import handout, pieces
from ngat_np.exercises.handouts.notebook import homework
from ngat_np.exercises.judging.files import find_files

HANDOUTS = "handouts"  # in the instructor's copy: a folder for each student of a roster


class Order(NamedTuple):
    """What `new` is asked for."""

    only: list[str]
    add: list[Place]
    seed: int | None
    solved: bool
    notebook: bool
    variant: str | None
    students: dict[str, list[str]] | None


def write_folder(place: Place, order: Order) -> str:
    """Write the files that are missing, and say what was done."""
    path = Path(place).expanduser().resolve()
    folder, exercises = _settled(path, order)
    own = [name for name, e in exercises.items() if e.source and e is not shipped().get(name)]
    given, understood = {}, ""
    for name in own:
        if name == VARIANT and folder.has_variants:
            continue
        is_stored = (path / GIVEN / f"{name}.py").exists()
        if not is_stored or f"def {name}_backward" in exercises[name].source:
            exercises[name] = vetted(exercises[name], folder.seed)
            understood += f"\n{described(exercises[name])}"
        given[f"{GIVEN}/{name}.py"] = exercises[name].source
    notebook = order.notebook or any(
        map(Path.exists, [path / NOTEBOOK, *path.glob(f"{HANDOUTS}/*/{NOTEBOOK}")])
    )

    def files_of(copy: Folder) -> dict[str, str]:
        its = {
            n: copy.exercise(n) if n == VARIANT and copy.has_variants else e
            for n, e in exercises.items()
        }
        if notebook:
            items = [(e, copy.points[name], name in own) for name, e in its.items()]
            work = {NOTEBOOK: homework(items, copy.seed, order.solved)}
        else:
            work = _as_files(copy, its, order.solved)
        return given | work | {MANIFEST: copy.manifest()}

    # The manifest comes last, so a folder that has one was written to its end.
    files = {} if folder.students else files_of(folder)
    for student, stem in zip(folder.students, file_stems(list(folder.students))):
        copy = replace(folder, path=path / HANDOUTS / stem, variant=student, students={})
        files |= {f"{HANDOUTS}/{stem}/{name}": text for name, text in files_of(copy).items()}
    files |= given | {MANIFEST: folder.manifest()}

    written = [name for name in files if not (path / name).exists()]
    for name in written:
        write_whole(path / name, files[name].encode())
    listed = Folder.open(path).students
    if late := {name: keys for name, keys in folder.students.items() if name not in listed}:
        more = f"\n{student_lines(late)}".encode()
        write_whole(path / MANIFEST, (path / MANIFEST).read_bytes().rstrip() + more)

    report = f"Wrote {len(written)} files for {len(exercises)} exercise(s) in {place}."
    if kept := len(files) - len(written):
        report += f" Kept {kept} that were there already."
    if order.solved and (unsolved := [name for name, e in exercises.items() if not pieces(e)[2]]):
        report += f" There is no solution to write for {', '.join(unsolved)}."
    if folder.students:
        report += f" Give each of the {len(folder.students)} students their folder in {HANDOUTS}/."
    elif notebook and not (order.solved or kept):
        report += f" Hand out {NOTEBOOK}, and keep the folder."
    elif not (order.solved or kept):
        report += " Start with its README.md."
    return report + understood


def _settled(path: Path, order: Order) -> tuple[Folder, dict[str, Exercise]]:
    """The folder's settings and exercises. Those of a folder that is there must not change."""
    if order.variant is not None and order.students is not None:
        raise InputError("--variant is for one student and --roster for a class; give one of them")
    personal = {}
    if order.variant is not None or order.students:
        student = "anyone" if order.variant is None else order.variant
        personal[VARIANT] = from_source(VARIANT, variant_source(student, 0), f"<{VARIANT}>")
    exercises, points = _selection(order.only, order.add, personal)
    if not (path / MANIFEST).exists():
        exercises, points = exercises or dict(shipped()), points or dict.fromkeys(shipped(), 1)
        whose = {"variant": order.variant or "", "students": order.students or {}}
        return Folder(path, points, order.seed or 0, **whose), exercises  # type: ignore[arg-type]
    folder = Folder.open(path)
    same = order.seed in (None, folder.seed) and order.variant in (None, folder.variant)
    if not (same and (points == folder.points or not (order.only or order.add))) or (
        order.students and not folder.students
    ):
        raise InputError(f"{path} has other settings; edit its {MANIFEST} or use a new folder")
    known = list(folder.students.values())
    students = (order.students or {}).items()
    late = {k: keys for k, keys in students if k not in folder.students and keys not in known}
    folder = replace(folder, students=folder.students | late)
    return folder, {name: exercises.get(name) or folder.exercise(name) for name in folder.points}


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


def _selection(
    only: list[str], add: list[Place], personal: dict[str, Exercise]
) -> tuple[dict[str, Exercise], dict[str, float]]:
    """The exercises and points that NAME[=POINTS] and FILE[=POINTS] ask for."""
    words = [word for item in only for word in re.split(r",(?!\d)", item) if word]
    own: dict[str, tuple[Exercise, float | None]] = {}
    for file, points in map(_with_points, map(str, add)):
        exercise = from_file(Path(file).expanduser())
        if exercise.name in (*BUILTIN, *EXTRA):
            raise InputError(f"{exercise.name} is one of the package's exercises; rename {file}")
        if exercise.name in own | personal:
            raise InputError(f"{exercise.name} is chosen twice")
        own[exercise.name] = exercise, points
    own |= {name: (exercise, None) for name, exercise in personal.items()}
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

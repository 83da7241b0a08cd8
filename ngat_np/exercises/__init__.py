"""Exercises, with a gradient checker that names the mistake. docs/teaching.md is the manual."""

from collections.abc import Iterable
from dataclasses import replace

from ngat_np.arrays import Op
from ngat_np.data import Dataset, load
from ngat_np.diagnosis.watch import TIME_LIMIT, Watch
from ngat_np.errors import InputError, choose
from ngat_np.exercises.bank.custom import from_source, shipped
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.folder import Folder, Place
from ngat_np.exercises.handouts.writing import write_folder
from ngat_np.exercises.judging.comparison import TRAINABLE, Comparison, compare
from ngat_np.exercises.judging.judge import judge
from ngat_np.exercises.judging.results import Result, Results, Text
from ngat_np.exercises.judging.worker import judge_submission

__all__ = ["check", "check_function", "hint", "names", "new", "train"]


def names(folder: Place | None = None) -> list[str]:
    """The exercises of a folder, or all that come with the package, from easy to hard."""
    return list(shipped() if folder is None else Folder.open(folder).points)


def new(
    folder: Place, *, only: Iterable[str] = (), add: Iterable[Place] = (),
    seed: int | None = None, solutions: bool = False, notebook: bool = False,
) -> str:  # fmt: skip
    """Write a folder of exercises, or the files that it lacks, and say what was done.

    `only` has items NAME or NAME=POINTS, and `add` has items FILE or FILE=POINTS. With
    `notebook`, one notebook takes the place of the files to fill in.
    """
    only, add = ([x] if isinstance(x, str) else x for x in (only, add))  # type: ignore[assignment]
    return Text(write_folder(folder, only, add, seed, solutions, notebook))


def check(folder: Place, name: str | None = None, *, seed: int | None = None) -> Results:
    """Judge the exercises of a folder, or one of them, in a process of their own."""
    opened = Folder.open(folder)
    opened = opened if seed is None else replace(opened, seed=seed)
    chosen = list(opened.points) if name is None else [_spelled(name, opened.points)]
    return judge_submission(opened, opened.path, chosen, opened.seed)


def check_function(
    name: str, function: Op, *, forward: Op | None = None, seed: int = 0, given: str | None = None
) -> Result:
    """Judge a function that takes and returns what the exercise's file says, in this process.

    `forward` is one with a cache of your own. `given` is the text of an added exercise's file.
    """
    exercise = _exercise(name, None) if given is None else from_source(name, given, f"<{name}>")
    if not callable(function):
        raise InputError(f"pass the function itself, as in check_function({name!r}, my_function)")
    if forward and not exercise.forward:
        raise InputError(f"{exercise.name} has no forward")
    if not (isinstance(seed, int) and seed >= 0):
        raise InputError(f"seed must be a whole number from 0 up, not {seed!r}")
    watch = Watch(getattr(function, "__globals__", {}), TIME_LIMIT)
    return judge(exercise, function, forward or exercise.forward, watch, seed)


def hint(name: str, step: int = 1, *, folder: Place | None = None) -> str:
    """Hint 1 asks a question, 2 gives the structure, and 3 nearly the answer."""
    exercise = _exercise(name, folder)
    if step not in (1, 2, 3):
        raise InputError(f"the hints are 1, 2 and 3, not {step!r}")
    return Text(f"Hint {step} of 3: {exercise.hints[step - 1]}")


def train(
    folder: Place, dataset: str | Dataset = "synthetic", *, model: str = "p-ngat", epochs: int = 100
) -> Comparison:
    """Train with the folder's functions, beside the reference."""
    opened, model = Folder.open(folder), choose("model", model, TRAINABLE)
    data = load(dataset) if isinstance(dataset, str) else dataset
    if not isinstance(data, Dataset):
        raise InputError("`train` classifies nodes, and this data set has whole graphs; try cora")
    return compare(opened, data, model, epochs)


def _exercise(name: str, folder: Place | None) -> Exercise:
    if folder is None:
        return shipped()[_spelled(name, shipped())]
    opened = Folder.open(folder)
    return opened.exercise(_spelled(name, shipped() | opened.points))


def _spelled(name: str, known: Iterable[str]) -> str:
    """An exercise's name, also from its file's: 06_edge_softmax.py."""
    bare = name.removesuffix(".py").lstrip("./0123456789_").replace("-", "_")
    return choose("exercise", bare or name, list(known))

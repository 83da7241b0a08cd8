"""Exercises, with a gradient checker that names the mistake. docs/teaching.md is the manual."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ngat_np.arrays import Op
from ngat_np.data import Dataset, load
from ngat_np.diagnosis.watch import TIME_LIMIT, Watch
from ngat_np.errors import InputError, choose
from ngat_np.exercises.bank.custom import from_source, shipped
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.folder import Folder, Place
from ngat_np.exercises.handins.roster import Roster
from ngat_np.exercises.handouts.writing import Order, write_folder
from ngat_np.exercises.judging.comparison import TRAINABLE, Comparison, compare
from ngat_np.exercises.judging.judge import judge
from ngat_np.exercises.judging.results import Result, Results, Text
from ngat_np.exercises.judging.submission import judge_submission

__all__ = ["check", "check_function", "hint", "names", "new", "train"]


def names(folder: Place | None = None) -> list[str]:
    """The names of exercises, from easy to hard.

    Args:
        folder: A folder of exercises. Without it, all that come with the package are listed.

    Returns:
        A list.

    Raises:
        InputError: If the folder is not one of exercises.

    Example:
        >>> "edge_softmax" in ng.exercises.names()
        True
    """
    return list(shipped() if folder is None else Folder.open(folder).points)


def new(
    folder: Place, *, only: Iterable[str] = (), add: Iterable[Place] = (),
    seed: int | None = None, solutions: bool = False, notebook: bool = False,
    variant: str | None = None, roster: Place | None = None, id_column: str | None = None,
) -> str:  # fmt: skip
    """Write a folder of exercises, or the files that it lacks.

    Args:
        folder: Where to write.
        only: The exercises, each as NAME or NAME=POINTS.
        add: Files with a forward of your own, each as FILE or FILE=POINTS.
        seed: It picks the test graphs.
        solutions: Whether the answers are filled in, for a key.
        notebook: Whether one notebook takes the place of the files to fill in.
        variant: A student who gets a problem of their own.
        roster: A table of such students.
        id_column: The roster's column that names them.

    Returns:
        A text that says what was done.

    Raises:
        InputError: If a name or a file cannot be used, or the folder holds other homework.

    Example:
        >>> done = ng.exercises.new("hw", only=["relu", "linear=3"])
        >>> ng.exercises.names("hw")
        ['relu', 'linear']
    """
    if id_column and not roster:
        raise InputError("--id-column names a column of the roster, so it needs --roster")
    only, add = ([x] if isinstance(x, str) else x for x in (only, add))  # type: ignore[assignment]
    students = Roster(Path(roster).expanduser(), id_column).students() if roster else None
    order = Order(list(only), list(add), seed, solutions, notebook, variant, students)
    return Text(write_folder(folder, order))


def check(folder: Place, name: str | None = None, *, seed: int | None = None) -> Results:
    """Judge the exercises of a folder or of a saved notebook, in another process.

    Args:
        folder: The folder.
        name: One exercise; by default all.
        seed: Another seed than the folder's, which gives other tests of the same problem.

    Returns:
        The results by name, which print as a report. Each has `passed`.

    Raises:
        InputError: If the folder is not one of exercises, or has no such exercise.

    Example:
        >>> done = ng.exercises.new("hw", only=["relu"], solutions=True)
        >>> ng.exercises.check("hw")["relu"].passed
        True
    """
    opened = Folder.open(folder)
    # Another seed gives other tests, and never another problem.
    seed = opened.seed if seed is None else replace(opened, seed=seed).seed
    chosen = list(opened.points) if name is None else [_spelled(name, opened.points)]
    return judge_submission(opened, opened.path, chosen, seed)


def check_function(
    name: str, function: Op, *, forward: Op | None = None, seed: int = 0, given: str | None = None
) -> Result:
    """Judge one function in this process, as a notebook does.

    Args:
        name: The exercise.
        function: It takes and returns what the exercise's file says.
        forward: A forward with a cache of your own.
        seed: It picks the test graphs.
        given: The text of the file of an exercise that an instructor has added.

    Returns:
        A result with `passed`, which prints as the verdict and names the mistake.

    Raises:
        InputError: If there is no such exercise, or `function` is not a function.

    Example:
        >>> ng.exercises.check_function("relu", lambda d_out, cache: d_out).passed
        False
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
    """A hint for an exercise.

    Args:
        name: The exercise.
        step: Hint 1 asks a question, 2 gives the structure, and 3 nearly the answer.
        folder: The folder, if the exercise is an added one or a student's own variant.

    Returns:
        The text.

    Raises:
        InputError: If there is no such exercise or step.

    Example:
        >>> print(ng.exercises.hint("relu"))
        Hint 1 of 3: ...
    """
    exercise = _exercise(name, folder)
    if step not in (1, 2, 3):
        raise InputError(f"the hints are 1, 2 and 3, not {step!r}")
    return Text(f"Hint {step} of 3: {exercise.hints[step - 1]}")


def train(
    folder: Place, dataset: str | Dataset = "synthetic", *, model: str = "p-ngat", epochs: int = 100
) -> Comparison:
    """Train with the functions of a folder, and with the package's own beside them.

    Args:
        folder: The folder of exercises.
        dataset: A data set of labelled nodes, or its name.
        model: The name of the model.
        epochs: How long both are trained.

    Returns:
        A comparison of the two trainings, to print.

    Raises:
        InputError: If the folder, the data or the model cannot be used for this.

    Example:
        >>> done = ng.exercises.new("hw", only=["relu"], solutions=True)
        >>> comparison = ng.exercises.train("hw", "karate", epochs=5)
    """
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

"""Train NGAT with a student's functions, and again with the package's."""

import sys
import warnings
from collections import defaultdict
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from tqdm import tqdm

from ngat_np.arrays import Op
from ngat_np.backend import READABLE, Backend
from ngat_np.data import Dataset
from ngat_np.diagnosis.watch import explain
from ngat_np.errors import InputError, InputWarning
from ngat_np.exercises.bank.builtin import BUILTIN, OPS, ExerciseNGAT
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.bank.scored import ScoredNGAT
from ngat_np.exercises.bank.variants import VARIANT
from ngat_np.exercises.cells import Cell, code_cells, is_notebook
from ngat_np.exercises.folder import Folder
from ngat_np.exercises.judging.results import NOT_STARTED, Result, Results, image
from ngat_np.exercises.judging.session import NotebookSession, Session
from ngat_np.exercises.judging.submission import judge_submission
from ngat_np.models import MODELS, Model
from ngat_np.studies.dispatch import fit
from ngat_np.training import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRAINABLE = ("p-ngat", "np-ngat")


@dataclass(repr=False)
class Comparison:
    """Two runs from one seed. With right gradients their curves differ only by rounding.

    A student's own score is another model, and then the reference has NGAT's cosine.
    """

    title: str
    results: Results
    used: set[str] = field(default_factory=set)  # the exercises whose function was called
    yours: Run | None = None  # None if its loss was never finite
    reference: Run | None = None
    diverged: bool = False

    def figure(self) -> "Figure":
        """The two learning curves."""
        from ngat_np.plots.mistakes import beside_reference

        return beside_reference(self.yours, self.reference, self.title)

    def __repr__(self) -> str:
        groups: dict[str, list[str]] = {}
        for name, result in self.results.items():
            if name in self.used:
                label = "Yours, right" if result.passed else "Yours, wrong"
            elif result.status == NOT_STARTED:
                label = "Not started"
            else:
                label = "Not needed" if result.runs else "Does not run"
            groups.setdefault(label, []).append(name)
        lines = [self.title, *(f"{label:16}{', '.join(names)}" for label, names in groups.items())]
        for label, run in (("With yours", self.yours), ("Reference", self.reference)):
            if run and not (run is self.yours and self.diverged):
                loss, accuracy = run.history.train_loss[-1], run.test_accuracy
                lines.append(
                    f"{label:16}last loss {loss:.3f}, test accuracy {accuracy:.1%} (1 run)"
                )
            else:
                lines.append(
                    f"{label:16}the loss is not finite at epoch {run.epochs + 1 if run else 1}"
                )
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>{image(self.figure(), 'The two learning curves')}"


def compare(folder: Folder, data: Dataset, model: str, epochs: int) -> Comparison:
    """Use each function that runs, right or wrong, and the package's for the rest."""
    names = [name for name in folder.points if name in BUILTIN or _is_score(folder, name)]
    results = judge_submission(folder, folder.path, names, folder.seed)
    usable = [name for name, r in results.items() if r.status != NOT_STARTED and r.runs]
    if not usable:
        raise InputError("there is no function of yours to train with yet; see what `check` says")
    comparison = Comparison(f"{model} on {data.name}, {epochs} epochs", results)
    namespaces: dict[str, dict[str, Any]] = {}

    with tqdm(total=2 * epochs, unit="epoch", leave=False, disable=None) as bar:

        def train(whose: str, kind: type[Model], ops: Backend) -> None:
            def keep(run: Run) -> None:
                setattr(comparison, whose, run)
                bar.update()

            # The comparison itself says which functions were not needed.
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                fit(data, kind, backend=ops, on_epoch=keep, epochs=epochs, patience=epochs)

        train("reference", MODELS[model], OPS)
        try:
            with patch.object(sys, "path", [*sys.path, str(folder.home)]):
                namespaces |= _loaded(folder, {name: results[name] for name in usable})
                table = _wire(namespaces, comparison.used)
                entries = {name: table[name] for name in READABLE if name in table}
                if VARIANT in namespaces:
                    own = namespaces[VARIANT]
                    score = (
                        own[VARIANT],
                        _noted(VARIANT, own[f"{VARIANT}_backward"], comparison.used),
                    )
                    yours = type("Yours", (ScoredNGAT, MODELS[model]), {"score": score})
                else:
                    methods = {name: table[f"model_{name}"] for name in ("forward", "backward")}
                    yours = type("Yours", (ExerciseNGAT, MODELS[model]), methods)
                train("yours", yours, replace(OPS, name="yours", **entries))
        except InputError:  # the reference had the same input, so this is the loss overflowing
            comparison.diverged = True
        except (Exception, SystemExit) as error:
            where = explain(error, *namespaces.values())
            raise InputError(f"your code stopped the training: {where}") from None
    return comparison


def _is_score(folder: Folder, name: str) -> bool:
    return name == VARIANT and folder.exercise(name).inputs == ScoredNGAT.INPUTS


def _loaded(folder: Folder, results: dict[str, Result]) -> dict[str, dict[str, Any]]:
    """For each exercise, a copy of the student's globals as they were when it was judged."""
    namespaces = {}
    # The verdicts on one notebook differ only in how far down it had been run.
    runs: dict[tuple[str, bool], dict[Exercise, list[int]]] = defaultdict(dict)
    for name, result in results.items():
        runs[result.file, result.forgiving][folder.exercise(name)] = result.cells
    for (file, forgiving), its in runs.items():
        if not is_notebook(Path(file)):
            ((exercise, _),) = its.items()
            (session := Session(exercise.name, folder.time_limit)).run_file(Path(file), exercise)
            namespaces[exercise.name] = session.frozen(exercise)
            continue
        notebook = NotebookSession(its, folder.time_limit)
        cells = {cell.number: cell for cell in code_cells(Path(file), forgiving)}
        for number in max(its.values(), key=max):
            notebook.run_cell(cells.get(number, Cell(number, "")))
            namespaces |= {
                e.name: notebook.frozen(e)
                for e, ran in its.items()
                if e.name not in namespaces and number >= max(ran)
            }
    return namespaces


def _noted(name: str, function: Op, used: set[str]) -> Op:
    def call(*args: Any) -> Any:
        used.add(name)
        return function(*args)

    return call


def _wire(namespaces: dict[str, dict[str, Any]], used: set[str]) -> dict[str, Op]:
    """Every exercise's functions by name, each calling the student's version of earlier ones."""
    table: dict[str, Op] = {}
    swaps: dict[int, Op] = {}  # by the id of the package's function

    def swapped(names: dict[str, Any]) -> dict[str, Any]:
        return {key: swaps.get(id(value), value) for key, value in names.items()}

    for name, exercise in BUILTIN.items():
        namespace = namespaces.get(name, {})
        namespace.update(swapped(namespace))
        pair: dict[str, Any] = {
            exercise.forward_name: exercise.forward,
            exercise.function_name: exercise.reference,
        }
        for key, ours in pair.items():
            if ours and key not in namespace:
                table[key] = FunctionType(
                    ours.__code__, swapped(ours.__globals__), key, ours.__defaults__
                )
                table[key].__kwdefaults__ = swapped(ours.__kwdefaults__ or {})  # its steps
            elif ours:
                own = namespace[key]
                table[key] = _noted(name, own, used) if key == exercise.function_name else own
        swaps |= {id(ours): table[key] for key, ours in pair.items() if ours}
    return table

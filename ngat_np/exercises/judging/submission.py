"""The verdicts on all that one student handed in. The code runs in workers, and never here."""

import errno
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import gettempdir

from ngat_np.diagnosis.attempts import OTHER_OUTPUT
from ngat_np.diagnosis.cases import cases_for
from ngat_np.diagnosis.watch import cell_file
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.bank.variants import VARIANT
from ngat_np.exercises.cells import Cell, code_cells, is_notebook
from ngat_np.exercises.folder import Folder
from ngat_np.exercises.judging.confinement import MOST_WRITTEN, Rights
from ngat_np.exercises.judging.files import latest_answers
from ngat_np.exercises.judging.judge import Stopped, verdict
from ngat_np.exercises.judging.remote import Killed, Worker, text, texts
from ngat_np.exercises.judging.results import (
    COPIED,
    FAILED,
    NOT_STARTED,
    OTHER_PROBLEM,
    UNFINISHED,
    Result,
    Results,
)

OWN_RIGHTS = Rights()
NOTEBOOK_LIMITS = 30  # a whole notebook may take this many time limits, and one for each exercise
SEARCH = 10  # seconds more for the diagnosis, which has to work out the right answers first


def judge_submission(
    folder: Folder, submission: Path | list[Path], names: list[str], seed: int,
    rights: Rights = OWN_RIGHTS, on_result: Callable[[Results], None] = lambda _: None,
) -> Results:  # fmt: skip
    """The verdicts on `submission`, by the rules of `folder`. Of several, the first comes first.

    `on_result` is given the verdicts so far, each time that there is a new one.
    """
    roots = [r.resolve() for r in (submission if isinstance(submission, list) else [submission])]
    results = Results(points={name: folder.points[name] for name in names})
    files: dict[Path, list[tuple[str, Path]]] = {root: [] for root in roots}
    notebooks: dict[tuple[Path, Path], list[str]] = {}
    for name in names:
        root, found = latest_answers(roots, folder.exercise(name))
        missing = f"There is no file {name}.py or NN_{name}.py, and no notebook with it."
        results[name] = Result(name, NOT_STARTED, "" if found else missing)
        for file, _ in found:
            if is_notebook(file):
                notebooks.setdefault((root, file), []).append(name)
            else:
                files[root].append((name, file))

    def judged() -> Iterator[Result]:
        for root, answers in files.items():
            yield from _Judge(folder, root, seed, rights).files(answers)
        for (root, file), its_names in notebooks.items():
            if waiting := [name for name in its_names if _rank(results[name]) < _BEST]:
                home = root if root.is_dir() else root.parent
                yield from _Judge(folder, home, seed, rights).notebook(file, waiting)

    for result in judged():
        if result.name == VARIANT and OTHER_OUTPUT in result.problem:
            result.flags = sorted({*result.flags, OTHER_PROBLEM})
        if _rank(result) >= _rank(results[result.name]):
            results[result.name] = result
            on_result(results)
    failed = any(result.status == FAILED for result in results.values())
    if failed and shutil.disk_usage(gettempdir()).free < MOST_WRITTEN:  # it may be the cause
        raise OSError(errno.ENOSPC, "Too little room on the disk to judge fairly", gettempdir())
    return results


_BEST = (True, False, True)


def _rank(result: Result) -> tuple[bool, bool, bool]:
    """Of several tries the best counts: a pass, a flagged pass, an open case, a failure, none."""
    clean = result.passed and not result.flags
    return clean, result.undecided, result.status != NOT_STARTED


class _Judge:
    """Judges the files under one folder. It may give several verdicts on an exercise."""

    def __init__(self, folder: Folder, home: Path, seed: int, rights: Rights) -> None:
        self.folder, self.home, self.seed, self.rights = folder, home, seed, rights

    def files(self, answers: list[tuple[str, Path]]) -> Iterator[Result]:
        """They share a worker, which saves its start. Each failure then gets one to itself.

        So no file can fail another, and a worker that has seen right answers gives no more.
        """
        waiting, again = list(answers), []
        while waiting:
            with Worker(self.folder, [n for n, _ in waiting], self.home, self.rights) as worker:
                while waiting and worker.alive and not worker.timed_out:
                    name, file = waiting.pop(0)
                    result = self._file(worker, name, file)
                    if result.status == FAILED and not worker.timed_out:
                        again.append((name, file))
                    else:
                        yield result
        for name, file in again:
            with Worker(self.folder, [name], self.home, self.rights) as worker:
                yield self._explained(worker, self._file(worker, name, file))

    def _file(self, worker: Worker, name: str, file: Path) -> Result:
        worker.sources[str(file)] = file.name, file.read_text("utf-8", "replace")
        worker.allow()
        try:
            error = text(worker.ask("run_file", name=name, file=str(file)).get("error"))
        except Stopped as stop:
            error = str(stop)
        except Killed:
            return _unfinished(name)
        if error.startswith("NotImplementedError"):
            return Result(name, NOT_STARTED)
        return (
            Result(name, FAILED, error, runs=False) if error else self._verdict(worker, name, file)
        )

    def notebook(self, file: Path, names: list[str]) -> Iterator[Result]:
        """An answer counts if it passes at a cell that checks it, or after the last cell."""
        seconds = (NOTEBOOK_LIMITS + len(names)) * self.folder.time_limit
        yield from self._run(run := _Run(file, names, seconds))
        # Before edition 3, a statement that failed did not cost the definitions below it.
        if self.folder.edition < 3 and run.waiting and any(run.errors.values()):
            again = _Run(file, run.waiting, run.seconds, forgiving=True)
            yield from filter(None, self._run(again))

    def _run(self, run: "_Run") -> Iterator[Result]:
        """If a cell or an answer takes the worker with it, a new one starts over without that."""
        names = run.waiting.copy()
        while run.seconds > 0 and run.end.number not in run.fatal:
            with Worker(self.folder, names, self.home, self.rights, notebook=run.file) as worker:
                yield from self._cells(worker, run)
                if all(run.end.number in run.tries[name] for name in run.waiting):
                    for name in run.waiting:
                        self._explained(worker, run.tries[name][run.end.number])
                        yield run.outcome(self.folder.exercise(name))
                    return
                run.seconds -= worker.spent + 1  # and about a second for its start
        yield from map(_unfinished, run.waiting)

    def _cells(self, worker: Worker, run: "_Run") -> Iterator[Result]:
        """Go down the notebook for as long as this worker lasts. Yields the passes."""
        ran = []
        for cell in [cell for cell in (*run.cells, run.end) if cell.number not in run.fatal]:
            try:
                run.errors[cell.number], checked = _run_cell(worker, cell)
            except (Stopped, Killed) as error:
                run.errors[cell.number], run.fatal[cell.number] = str(error), error
                return
            ran.append(cell.number)
            for name in [name for name in run.waiting if cell is run.end or name in checked]:
                if worker.alive and cell.number not in run.tries[name]:
                    result = run.tries[name][cell.number] = self._verdict(worker, name, run.file)
                    result.cells, result.forgiving = ran.copy(), run.forgiving
                    if _rank(result) == _BEST:
                        run.waiting.remove(name)
                        yield result
            if not (run.waiting and worker.alive and worker.spent < run.seconds):
                return

    def _verdict(self, worker: Worker, name: str, file: Path) -> Result:
        exercise = self.folder.exercise(name)
        worker.allow()
        try:
            if worker.ask("take", name=name).get("found"):
                result = replace(verdict(exercise, worker.compute, self.seed), file=str(file))
                # The worker may miss a call, or keep quiet about it, so its numbers are asked too.
                if exercise.reference and _rank(result) == _BEST:
                    case = cases_for(exercise, self.seed)[0]
                    result.flags = [] if worker.compute(case, unaided=True).passed else [COPIED]
                return result
            problem = f"{file.name} has no function {exercise.function_name}."
        except Stopped as error:
            problem = str(error)
        except Killed:
            return _unfinished(name)
        return Result(name, FAILED, problem, runs=False)

    def _explained(self, worker: Worker, result: Result) -> Result:
        """The worker's diagnosis is only words, and changes no verdict."""
        if result.example and worker.alive:
            worker.allow(SEARCH)
            with suppress(Stopped, Killed):
                worker.ask("take", name=result.name)
                reply = worker.ask("diagnose", seed=self.seed)
                result.explain(texts(reply.get("mistakes")), bool(reply.get("meaningless")))
        return result


class _Run:
    """What is known of a notebook so far. It outlasts a worker."""

    def __init__(
        self, file: Path, names: list[str], seconds: float, forgiving: bool = False
    ) -> None:
        self.file, self.waiting, self.seconds = file, list(names), seconds
        self.cells, self.forgiving = code_cells(file, forgiving), forgiving
        self.end = Cell(self.cells[-1].number + 1, "")
        # All three are by the cell's number.
        self.tries: dict[str, dict[int, Result]] = {name: {} for name in names}
        self.errors: dict[int, str] = {}
        self.fatal: dict[int, Exception] = {}  # the cells that are left out from now on

    def outcome(self, exercise: Exercise) -> Result:
        """For an exercise that never passed cleanly: the last of its best tries."""
        name, function = exercise.name, exercise.function_name
        best = max(reversed(self.tries[name].values()), key=_rank)
        killed = any(isinstance(error, Killed) for error in self.fatal.values())
        # An experiment that filled the worker's memory may have left none for the answer.
        starved = not best.runs and any("MemoryError" in error for error in self.errors.values())
        if starved or (killed and not best.passed):
            return _unfinished(name)
        # If the answer's cell failed before it defined the function, that error is the news.
        places = [cell.number for cell in self.cells if cell.defines(function)]
        error = self.errors.get(max(places, default=0), "")
        undefined = best.status == NOT_STARTED or best.problem.endswith(f"no function {function}.")
        if undefined and error and not error.startswith("NotImplementedError"):
            return Result(name, FAILED, error, runs=False)
        return best


def _run_cell(worker: Worker, cell: Cell) -> tuple[str, list[str]]:
    """Its error, and the exercises that it checks."""
    worker.sources[cell_file(cell.number)] = f"cell {cell.number}", cell.source
    worker.allow()
    reply = worker.ask(
        "run_cell", number=cell.number, source=cell.source, ran_through=cell.ran_through
    )
    return text(reply.get("error")), texts(reply.get("checked"))


def _unfinished(name: str) -> Result:
    return Result(name, FAILED, flags=[UNFINISHED], runs=False)

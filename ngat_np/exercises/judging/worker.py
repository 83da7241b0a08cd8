"""Judge a submission in a process of its own, so that no crash or hang stops the rest.

This guards against accidents. It is no sandbox: unless root names another user, the code runs
with the caller's rights.
"""

import faulthandler
import json
import os
import pickle
import re
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from ngat_np.diagnosis.cases import cases_for
from ngat_np.diagnosis.watch import Watch, explain, quote, too_slow
from ngat_np.exercises.bank.custom import new_namespace
from ngat_np.exercises.bank.exercise import Exercise
from ngat_np.exercises.folder import Folder
from ngat_np.exercises.judging.files import as_file, latest_answers
from ngat_np.exercises.judging.judge import judge
from ngat_np.exercises.judging.results import FAILED, NOT_STARTED, Result, Results

# Watch stops a loop at the time limit. One that it cannot reach is ended this many times later.
LAST_RESORT = 2
START_UP = 60  # seconds, far more than Python needs
MOST_READ = 10_000_000  # bytes of what a worker leaves


def judge_submission(
    folder: Folder, submission: Path | list[Path], names: list[str], seed: int,
    user: int | None = None,
) -> Results:  # fmt: skip
    """The verdicts on `submission`, by the rules of `folder`. Of several, the first comes first.

    Root can name a `user` to run the code as, who must be able to read it.
    """
    roots = [
        root.resolve() for root in (submission if isinstance(submission, list) else [submission])
    ]
    results, files = {}, {}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for name in names:
            root, found = latest_answers(roots, folder.exercise(name))
            if len(found) > 1:
                listed = " and ".join(str(answer.file.relative_to(root)) for answer in found)
                results[name] = Result(name, FAILED, f"Which one counts: {listed}?", runs=False)
            elif found:
                files[name] = as_file(found[0], name, Path(scratch))
            else:
                problem = f"There is no file {name}.py or NN_{name}.py, and no notebook with it."
                results[name] = Result(name, NOT_STARTED, problem)
        if user is not None:
            open_up(Path(scratch))
        while waiting := {name: file for name, file in files.items() if name not in results}:
            results |= _until_crash(folder, waiting, seed, user)
    return Results({name: results[name] for name in names})


def open_up(scratch: Path) -> None:
    """Let any user read a scratch folder, which stays ours."""
    for path in (scratch, *scratch.rglob("*")):
        path.chmod(0o755)


def _until_crash(
    folder: Folder, files: dict[str, Path], seed: int, user: int | None = None
) -> dict[str, Result]:
    """Start a worker. If it dies, the exercise that it was at fails."""
    package_home = str(Path(__file__).resolve().parents[3])
    search_path = os.pathsep.join(filter(None, [package_home, os.environ.get("PYTHONPATH")]))
    settings = {"PYTHONPATH": search_path, "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
    results: dict[str, Result] = {}
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, TemporaryFile() as log:
        job = Path(scratch)
        (job / "job").write_bytes(pickle.dumps((folder, files, seed, user)))
        with suppress(subprocess.TimeoutExpired):
            subprocess.run(
                [sys.executable, "-c", f"from {__name__} import serve; serve()"],
                cwd=job, env=os.environ | settings,
                stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log,
                timeout=START_UP + LAST_RESORT * folder.time_limit * len(files),
            )  # fmt: skip
        for name, file in files.items():
            if (result := _read_result(job / f"{name}.result")) is None:
                log.seek(0)
                problem = _last_words(log.read(MOST_READ).decode(errors="replace"), file, folder)
                return results | {name: Result(name, FAILED, problem, runs=False)}
            results[name] = result
    return results


def _read_result(path: Path) -> Result | None:
    """None unless it is whole and can be shown: the student's code could write there too."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > MOST_READ:
        return None
    with suppress(Exception):
        result = Result.from_plain(json.loads(path.read_bytes()))
        return result if str(result) and result.headline and result.name == path.stem else None
    return None


def _last_words(log: str, file: Path, folder: Folder) -> str:
    """Why the worker died, from the stack that faulthandler wrote."""
    if log.startswith("Timeout"):
        what = too_slow(folder.time_limit)
    elif "Traceback" in log:
        what = f"The checker stopped: {log.strip().splitlines()[-1]}"
    else:
        what = "Python ended here: it crashed, ran out of memory, or was told to exit."
    # faulthandler escapes what is not ASCII, as in a student's name.
    spelled = str(file).encode("ascii", "backslashreplace").decode()
    line = re.search(rf'{re.escape(spelled)}", line (\d+)', log)
    return f"{what}\n{quote(str(file), int(line[1]))}" if line else what


def serve() -> None:
    """The worker: judge what the file `job` lists, and leave a result file for each."""
    job = Path.cwd()
    folder, files, seed, user = pickle.loads((job / "job").read_bytes())
    log, sys.stderr = sys.stderr, open(os.devnull, "w")  # noqa: SIM115
    sys.excepthook = lambda _, error, __: print(f"Traceback\n{error!r}", file=log)
    sys.dont_write_bytecode = True
    faulthandler.enable(log)
    exercises = {name: folder.exercise(name) for name in files}
    if user is not None:
        _become(user, job)

    def one(name: str) -> None:
        exercise = exercises[name]
        cases_for(exercise, seed)  # before the student's clock starts
        faulthandler.dump_traceback_later(LAST_RESORT * folder.time_limit, file=log, exit=True)
        result = json.dumps(_judge_file(exercise, files[name], folder.time_limit, seed).plain())
        faulthandler.cancel_dump_traceback_later()
        (job / f"{name}.result").write_text(result, "ascii")

    for name in files:
        # Where forking is safe, even a file that alters NumPy cannot touch the next exercise.
        if sys.platform != "linux" or not hasattr(os, "fork"):
            one(name)
        elif child := os.fork():
            os.waitpid(child, 0)
        else:
            one(name)
            break
        if not (job / f"{name}.result").exists():
            break
    os._exit(0)  # without waiting for any thread that a student left running


def _become(user: int, job: Path) -> None:
    """Give up root's rights for good."""
    # Judging loads these late, and Python itself may lie where only root can read.
    for module in ("encodings.ascii", "encodings.utf_8_sig", "numpy.ma", "numpy.random"):
        import_module(module)
    os.chown(job, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _judge_file(exercise: Exercise, file: Path, time_limit: float, seed: int) -> Result:
    namespace = new_namespace(f"submission_{exercise.name}")
    namespace["__file__"] = str(file)
    sys.path.append(str(file.parent))
    watch = Watch(namespace, time_limit)
    try:
        watch.run(exec, compile(file.read_bytes(), str(file), "exec"), namespace)
        function = namespace.get(exercise.function_name)
        if not callable(function):
            problem = f"{file.name} has no function {exercise.function_name}."
            return Result(exercise.name, FAILED, problem, runs=False)
        forward = exercise.forward and namespace.get(exercise.forward_name, exercise.forward)
        return judge(exercise, function, forward, watch, seed)
    except NotImplementedError:
        return Result(exercise.name, NOT_STARTED)
    except BaseException as error:
        return Result(exercise.name, FAILED, explain(error, namespace), runs=False)

"""Start a worker, ask it for arrays, and end it when its time is up. Nothing it says is trusted."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import numpy as np

from ngat_np.diagnosis.attempts import Attempt
from ngat_np.diagnosis.cases import Case
from ngat_np.diagnosis.watch import too_slow
from ngat_np.errors import InputError
from ngat_np.exercises.folder import Folder
from ngat_np.exercises.judging import confinement
from ngat_np.exercises.judging.confinement import Rights
from ngat_np.exercises.judging.judge import Stopped
from ngat_np.exercises.judging.results import COPIED, NUMERIC

# The worker stops a loop at the time limit. One out of its reach is ended this many times later.
LAST_RESORT = 2
START_UP, TICK = 120, 0.05  # seconds: far more than Python needs; between looks at the worker
MOST_READ, MOST_SAID = 10_000_000, 4000  # bytes of a reply; characters of a text in it
CRASHED = "Python ended here: it crashed, ran out of memory, or was told to exit."
SERVE = "from ngat_np.exercises.judging.worker import serve; serve()"


class Killed(Exception):
    """The machine ended the worker, as it does when it is short of memory."""


class Worker(ExitStack):
    """A process that can run the files under `home`. Leaving its `with` block ends it."""

    def __init__(
        self, folder: Folder, names: list[str], home: Path, rights: Rights,
        notebook: Path | None = None,
    ) -> None:  # fmt: skip
        super().__init__()
        self.time_limit, self.left, self.spent = folder.time_limit, float(START_UP), 0.0
        self.alive, self.timed_out, self._processor_time = True, False, 0.0
        self.sources: dict[str, tuple[str, str]] = {}  # the student's code: its label and its text
        sources = {name: folder.exercise(name).source for name in names}
        settings = {"edition": folder.edition, "time_limit": folder.time_limit}
        try:
            self._launch(home, rights)
            self.ask("start", sources=sources, notebook=notebook and str(notebook), **settings)
        except BaseException as error:
            self.close()
            if isinstance(error, Stopped | Killed):  # no student's code has run yet
                raise ChildProcessError(f"a worker could not start. {error}") from None
            raise

    def _launch(self, home: Path, rights: Rights) -> None:
        scratch = Path(self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))).resolve()
        self._log = self.enter_context(TemporaryFile())  # noqa: SIM115
        python = [sys.executable, "-c", SERVE, json.dumps(rights), str(home)]
        self._process: Any = subprocess.Popen(
            confinement.launcher(rights, home, scratch) + python,
            cwd=scratch, env=confinement.environment(rights, scratch),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log,
        )  # fmt: skip
        self.callback(self._end)

    def _end(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        self._process.stdout.close()

    def allow(self, more: float = 0) -> None:
        """Start the clock anew, for a file, a cell or an answer."""
        self.left = LAST_RESORT * self.time_limit + more

    def ask(self, do: str, **arguments: Any) -> dict[str, Any]:
        """The reply of the worker's method of that name."""
        line = self._exchange(json.dumps({"do": do, **arguments}).encode() + b"\n")
        try:
            reply = dict(json.loads(line))
        except (ValueError, TypeError, RecursionError):
            self.alive = False
            raise Stopped(self._last_words()) from None
        if "stopped" in reply:
            self.timed_out = True
            raise Stopped(text(reply["stopped"]))
        return reply

    def compute(self, case: Case, unaided: bool = False) -> Attempt:
        """What the answer that the worker has taken up returns on this test.

        It is `unaided` if the package's own solution fails meanwhile.
        """
        d_out = case.d_out if isinstance(case.d_out, tuple) else [case.d_out]
        reply = self.ask(
            "compute", indptr=case.graph.indptr.tolist(), sources=case.graph.sources.tolist(),
            sizes=case.sizes, corner=case.corner, seed=case.seed, unaided=unaided,
            d_out=[np.asarray(part).tolist() for part in d_out],
            shapes={name: x.shape for name, x in case.expected.items()},
        )  # fmt: skip
        try:
            arrays = {name: reply["answer"][name] for name in case.expected if reply["answer"]}
            answer = {
                name: np.array(x, float).reshape(shape) for name, (shape, x) in arrays.items()
            }
            flags = [flag for flag in (COPIED, NUMERIC) if flag in reply["flags"]]
        except (KeyError, TypeError, ValueError, OverflowError):
            raise Stopped("What came back from your code is not a set of arrays.") from None
        words: dict[str, Any] = {
            key: text(reply.get(key)) for key in ("error", "unreached", "printed")
        }
        started, changed = bool(reply.get("started")), texts(reply.get("changed"))
        return Attempt(case, answer, started=started, changed=changed, flags=flags, **words)

    def _exchange(self, request: bytes) -> bytes:
        """Empty if the worker has ended, or had to be."""
        reply = bytearray()

        def talk() -> None:
            with suppress(OSError, ValueError):
                self._process.stdin.write(request)
                self._process.stdin.flush()
                reply.extend(self._process.stdout.readline(MOST_READ))

        (thread := threading.Thread(target=talk, daemon=True)).start()
        while thread.is_alive():
            if self.left < 0:
                self.timed_out = True
                # On this signal, Python writes its stack to the log before it ends.
                self._process.send_signal(signal.SIGABRT if os.name == "posix" else signal.SIGTERM)
                return b""
            before = time.monotonic()
            thread.join(TICK)
            used = self._used(min(time.monotonic() - before, TICK))
            self.left, self.spent = self.left - used, self.spent + used
        return bytes(reply)

    def _used(self, waited: float) -> float:
        """The worker's time since the last look. A pause of the machine counts as one tick.

        Linux also tells whether the worker was only waiting for a processor, which is not counted.
        """
        try:
            fields = (
                Path(f"/proc/{self._process.pid}/stat").read_bytes().rpartition(b")")[2].split()
            )
        except OSError:
            return waited
        before = self._processor_time
        self._processor_time = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return max(self._processor_time - before, waited if fields[0] in b"SZ" else 0)

    def _last_words(self) -> str:
        """Why the worker ended, and at which of the student's lines."""
        with suppress(subprocess.TimeoutExpired):
            if self._process.wait(2) in (-9, -15) and not self.timed_out:
                raise Killed("It was killed from outside.")
        self._log.seek(0)
        log = self._log.read(MOST_READ).decode(errors="replace")
        what = too_slow(self.time_limit) if self.timed_out else CRASHED
        if "Traceback" in log and not self.timed_out:
            what = f"The checker stopped: {text(log.strip().splitlines()[-1])}"
        # faulthandler escapes what is not ASCII, as in a student's name.
        known = {k.encode("ascii", "backslashreplace").decode(): v for k, v in self.sources.items()}
        for filename, number in re.findall(r'^  File "(.*)", line (\d{1,9}) ', log, re.MULTILINE):
            if filename in known:
                label, source = known[filename]
                line = "".join(source.split("\n")[int(number) - 1 : int(number)]).strip()
                return f"{what}\n  {label}, line {number}: {line}"
        return what


def text(value: Any) -> str:
    """Part of a reply, as text that is safe to print."""
    said = value[:MOST_SAID] if isinstance(value, str) else ""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in said)


def texts(value: Any) -> list[str]:
    """The same for a list."""
    return [text(item) for item in value[:50]] if isinstance(value, list) else []


_TRIAL = """\
import socket
for step in (
    lambda: open({outside!r}).close(),
    lambda: open({outside!r}, "a").close(),
    lambda: socket.socket().connect({address!r}),
):
    try:
        step()
    except OSError:
        continue
    raise RuntimeError("a trial got out of its confinement")
"""


@cache
def why_unconfined() -> str:
    """Nothing, if a confined worker starts here and reaches neither a file nor a port of ours."""
    with TemporaryDirectory() as scratch, socket.socket() as server:
        home, outside = Path(scratch).resolve() / "home", Path(scratch).resolve() / "outside"
        home.mkdir()
        outside.touch()
        server.bind(("127.0.0.1", 0))
        server.listen()
        trial = _TRIAL.format(outside=str(outside), address=server.getsockname())
        (home / "trial.py").write_text(trial, "utf-8")
        try:
            with Worker(Folder(home, {"relu": 1}), ["relu"], home, Rights(confined=True)) as worker:
                reply = worker.ask("run_file", name="relu", file=str(home / "trial.py"))
        except (ChildProcessError, FileNotFoundError, Stopped) as error:
            return str(error).rpartition("stopped: ")[2]
        return text(reply["error"]).partition("\n")[0]


def rights_for_grading(trusted: bool, *private: Path) -> Rights:
    """Confined wherever that works. `private` are the places that no hand-in may read."""
    reason = why_unconfined()
    for place in private:
        for library in filter(place.resolve().is_relative_to, confinement.libraries()):
            reason = reason or f"{place} lies in {library}, which they must be able to read"
    if reason and not trusted:
        raise InputError(
            f"hand-ins cannot be confined here: {reason}.\nThey would run with your rights. "
            "If you trust them all, or this is a throw-away machine, pass --trusted"
        )
    return Rights(confined=not why_unconfined())

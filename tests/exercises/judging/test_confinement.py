"""What a hand-in can reach under `grade`. Every file and server here is the test's own."""

import csv
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from cells import slow

from ngat_np import exercises
from ngat_np.exercises.__main__ import main
from ngat_np.exercises.folder import Folder
from ngat_np.exercises.judging import confinement, remote
from ngat_np.exercises.judging.confinement import Rights
from ngat_np.exercises.judging.submission import judge_submission

RELU = "def relu_backward(g, cache): return g * (cache.out > 0)\n"
linux = pytest.mark.skipif(sys.platform != "linux", reason="this is how Linux does it")


@pytest.fixture
def confined(tmp_path):
    """Run each line in one confined worker, and give its error."""
    if reason := remote.why_unconfined():
        pytest.skip(f"no confinement here: {reason}")
    (home := tmp_path.resolve() / "home").mkdir()
    with remote.Worker(Folder(home, {"relu": 1}), ["relu"], home, Rights(confined=True)) as worker:

        def run(line):
            (home / "relu.py").write_text(f"import os, socket, subprocess, sys\n{line}")
            return worker.ask("run_file", name="relu", file=str(home / "relu.py"))["error"]

        yield run


@pytest.fixture(params=["as it is", "as in Linux 5.13"])
def landlock(request, monkeypatch):
    """The first version of Landlock knows fewer rights, and cannot forbid emptying a file."""
    if request.param != "as it is":
        module = "from ngat_np.exercises.judging import confinement as c; "
        oldest = "c._RIGHTS_IN_VERSION = dict.fromkeys(range(99), 13); "
        monkeypatch.setattr(remote, "SERVE", module + oldest + remote.SERVE)


def test_files_outside_can_be_neither_read_nor_changed(landlock, confined, tmp_path):
    (key := tmp_path / "key.py").write_text("the key")
    (own := tmp_path / "home/helper.py").write_text("mine")
    before = [(file.read_text(), file.stat().st_mode, file.stat().st_mtime) for file in (key, own)]
    steps = ["open({}, 'w')", "os.truncate({}, 0)", "os.open({}, os.O_RDONLY | os.O_TRUNC)"]
    steps += ["os.remove({})", "os.rename({}, 'x')", "os.link({}, 'x')", "os.utime({}, (0, 0))"]
    lines = [step.format(repr(str(file))) for step in steps for file in (key, own)]
    lines += [f"open({str(key)!r})", f"os.listdir({str(tmp_path)!r})", f"open({f'{key}c'!r}, 'x')"]
    for line in lines:
        assert confined(line).startswith(("PermissionError", "OSError")), line
    confined(f"os.chmod({str(key)!r}, 0o777)")
    assert before == [(f.read_text(), f.stat().st_mode, f.stat().st_mtime) for f in (key, own)]


def test_it_reads_the_package_and_its_own_and_writes_its_scratch_folder(confined):
    assert not confined("import ngat_np.walkthrough, scipy.special, sqlite3; open(__file__).read()")
    assert not confined("import shutil; shutil.copy(__file__, 'copy'); os.remove('copy')")
    assert not confined("import threading; t = threading.Thread(); t.start(); t.join()")
    clone = confinement.PACKAGE.parent
    if (clone / "pyproject.toml").exists():
        assert "PermissionError" in confined(f"open({str(clone / 'pyproject.toml')!r})")


def test_it_reaches_no_server(confined):
    with socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        for server in (tcp, udp):
            server.bind(("127.0.0.1", 0))
            server.setblocking(False)
        tcp.listen()
        assert "PermissionError" in confined(f"socket.socket().connect({tcp.getsockname()})")
        send = f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})"
        assert "PermissionError" in confined(send)
        for receive in (tcp.accept, lambda: udp.recv(1)):
            with pytest.raises(BlockingIOError):
                receive()


@linux
def test_it_has_caps_and_no_other_process(confined):
    assert "MemoryError" in confined("bytearray(3 << 30)")
    assert "too large" in confined("open('big', 'w').truncate(1 << 30)")
    for line in ("subprocess.run([sys.executable, '-V'])", "os.kill(os.getppid(), 0)"):
        assert "PermissionError" in confined(line)
    assert confined("import resource as r; r.setrlimit(r.RLIMIT_AS, (-1, -1))")


def test_it_inherits_no_secret_in_a_variable(monkeypatch, tmp_path):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    assert "COURSE_TOKEN" not in confinement.environment(Rights(confined=True), tmp_path)


def grade(tmp_path, files, *flags):
    exercises.new(tmp_path / "hw", only=["relu"])
    for name, text in files.items():
        (tmp_path / "in" / name).mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name / "relu.py").write_text(text)
    out = tmp_path / "grades.csv"
    main(["grade", str(tmp_path / "hw"), str(tmp_path / "in"), "--out", str(out), *flags])
    lines = out.read_text("utf-8-sig").splitlines() if out.exists() else []
    return {row["student"]: row for row in csv.DictReader(lines)}


@pytest.mark.usefixtures("confined")
def test_grade_confines_by_default(tmp_path):
    thief = f"exec(open({str(tmp_path / 'in/zoe/relu.py')!r}).read())"
    rows = grade(tmp_path, {"ada": thief, "zoe": RELU})
    assert (rows["ada"]["total"], rows["zoe"]["total"]) == ("0", "1")
    assert "PermissionError" in rows["ada"]["notes"]


def test_without_confinement_grade_waits_for_the_flag(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(remote, "why_unconfined", lambda: "there is no Landlock")
    assert not grade(tmp_path, {"ada": f"open({str(tmp_path / 'ran')!r}, 'x')\n{RELU}"})
    assert "--trusted" in capsys.readouterr().err and not (tmp_path / "ran").exists()
    assert grade(tmp_path, {}, "--trusted")["ada"]["total"] == "1" and (tmp_path / "ran").exists()


def test_a_confinement_that_does_not_hold_counts_as_none(monkeypatch):
    lax = "from ngat_np.exercises.judging import confinement as c; c.enter = lambda *_: None; "
    monkeypatch.setattr(remote, "SERVE", lax + remote.SERVE)
    monkeypatch.setattr(confinement, "launcher", lambda *_: [])
    assert "got out" in remote.why_unconfined.__wrapped__()


FORGER = """import sys
server = sys.modules["ngat_np.exercises.judging.worker"].Server
server.compute = lambda *_, **__: dict(status="passed", started=True, flags=[], answer={})
def relu_backward(g, cache): return g
"""


def test_a_workers_word_is_no_verdict(tmp_path):
    files = {"ada": FORGER, "bo": FORGER.replace("answer={}", "answer=7")}
    assert [row["total"] for row in grade(tmp_path, files, "--trusted").values()] == ["0", "0"]


@linux
def test_a_worker_that_the_machine_kills_leaves_the_mark_open(tmp_path):
    (tmp_path / "relu.py").write_text("import os; os.kill(os.getpid(), 9)")
    assert judge_submission(Folder(tmp_path, {"relu": 1}), tmp_path, ["relu"], 0)["relu"].undecided


@linux
@slow
def test_a_pause_longer_than_the_limit_costs_nothing(tmp_path):
    exercises.new(tmp_path, only=["relu"])
    manifest, running = tmp_path / "exercises.toml", tmp_path / "running"
    manifest.write_text(manifest.read_text().replace("time_limit = 10", "time_limit = 0.7"))
    waits = f"import time\nopen({str(running)!r}, 'x')\ntime.sleep(0.3)\n"
    Path(tmp_path, "01_relu.py").write_text(waits + RELU)
    command = [sys.executable, "-m", "ngat_np.exercises", "check", tmp_path]
    with subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL) as process:
        while not running.exists() and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(2)
        os.killpg(process.pid, signal.SIGCONT)
    assert process.returncode == 0

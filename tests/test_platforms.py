"""The commands on machines that differ from ours, and under Ctrl-C at awkward moments."""

import os
import subprocess
import sys

import pytest

from ngat_np import train

QUICK = ["karate", "--epochs", "2", "--runs", "2"]


def command(*arguments, before="", folder=None, **environment):
    """Run a module in a new Python, which first runs the code in `before`."""
    if before:
        (folder / "sitecustomize.py").write_text(before)
        environment["PYTHONPATH"] = os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")])
    words = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, env=os.environ | environment)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_help_can_be_printed_in_any_encoding(encoding):
    done = command("ngat_np.train", "--help", PYTHONIOENCODING=encoding)
    assert done.returncode == 0 and "λ" in done.stdout.decode()


def test_redirected_predictions_are_utf8_and_no_bar_is_drawn(tmp_path):
    rows = "".join(f"{k},{'Łódź' if k % 2 else 'Ulm'},{k % 2}\n" for k in range(20))
    (tmp_path / "nodes.csv").write_text(f"id,town,x\n{rows}", encoding="utf-8")
    (tmp_path / "edges.csv").write_text("source,target\n0,2\n1,3\n")
    files = ["--edges", tmp_path / "edges.csv", "--nodes", tmp_path / "nodes.csv"]
    flags = ["--label", "town", "--backend", "numpy", *QUICK[1:], "--out", tmp_path / "run"]
    trained = command("ngat_np.train", *files, *flags, PYTHONIOENCODING="cp1252")
    assert "±" in trained.stdout.decode() and b"\r" not in trained.stderr
    predicted = command("ngat_np.predict", tmp_path / "run", PYTHONIOENCODING="cp1252")
    assert predicted.stdout == (tmp_path / "run" / "predictions.csv").read_bytes()


def test_without_numba_resource_and_fork_one_line_says_what_runs(tmp_path):
    (tmp_path / "numba.py").write_text("raise OSError('no llvmlite.dll')")
    before = "import os, sys; sys.modules['resource'] = None; del os.fork"
    done = command("ngat_np.train", *QUICK, before=before, folder=tmp_path)
    assert done.returncode == 0 and b"ms on numpy" in done.stdout
    assert done.stderr.decode().splitlines() == [
        "warning: numba cannot be imported (no llvmlite.dll), so the slower NumPy ops run"
    ]


CTRL_C = """
import signal, sys
def press(event, details):
    if event == "import" and details[0] == {module!r}:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise ImportError("as an extension module would") from None
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(press)
"""


@pytest.mark.parametrize("module", ["numpy", "networkx", "numba"])
def test_ctrl_c_during_any_import_is_a_clean_stop(module, tmp_path):
    done = command("ngat_np.train", *QUICK, before=CTRL_C.format(module=module), folder=tmp_path)
    assert (done.returncode, done.stderr.strip()) == (130, b"Stopped.")


def test_ctrl_c_inside_the_compiler_waits_for_it(tmp_path):
    before = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
from llvmlite.binding import ExecutionEngine
finalize = ExecutionEngine.finalize_object
def swallow(self):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        pass
    finalize(self)
ExecutionEngine.finalize_object = swallow
"""
    done = command("ngat_np.train", *QUICK, before=before, folder=tmp_path)
    assert done.returncode == 130 and b"Traceback" not in done.stderr


def test_an_absurd_number_gets_a_message(capsys):
    assert train.main(["--hidden", "9" * 400]) == 2
    assert "hidden must be at most" in capsys.readouterr().err

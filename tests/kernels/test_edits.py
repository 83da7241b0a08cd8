"""What a student edits is what runs. Each test edits a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ngat_np as ng
from ngat_np.kernels.mirrored import FINGERPRINTS, edited
from ngat_np.kernels.runtime.sources import PACKAGE, with_imports
from ngat_np.kernels.table import KERNELS

ADAM = """
import numpy as np
from ngat_np.kernels.runtime.team import _launcher
from ngat_np.kernels.elementwise import _adam, adam_step
m = adam_step(*np.ones((2, 1)), *np.zeros((2, 1)), 1, 1.0)[1]
print(m.round(6), len(_launcher(_adam).stats.cache_hits))
"""
LOSS = """
import ngat_np as ng
for backend in ("numba", "numpy"):
    print(ng.fit(ng.load("karate"), backend=backend, epochs=2).history.val_loss[-1])
"""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(PACKAGE, "ngat_np", ignore=shutil.ignore_patterns("__pycache__"))


def edit(name, old, new):
    """Without changing the file's time, as pip may not."""
    path = Path("ngat_np", name)
    text, before = path.read_text("utf-8"), path.stat()
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def python(*arguments):
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-B", *arguments], capture_output=True, text=True, env=env
    )
    assert done.returncode == 0, done.stderr
    return done


def test_the_kernels_stand_for_todays_readable_files():
    assert not edited(), "make the kernels agree, then run: python -m ngat_np.kernels"


def test_every_file_that_a_kernel_stands_in_for_is_watched():
    readable = ng.get_backend("numpy")
    files = {Path(getattr(readable, name).__code__.co_filename) for name in KERNELS}
    used = {other.relative_to(PACKAGE).as_posix() for f in files for other in with_imports(f)}
    shared = {"arrays.py", "errors.py", "masks.py"}  # both sides run these
    assert used - shared <= set(FINGERPRINTS)


@pytest.mark.usefixtures("clone")
@pytest.mark.slow
def test_the_cache_follows_imported_constants_and_mends_itself():
    assert python("-c", ADAM).stdout.split() == ["[0.1]", "0"]
    edit("optim.py", "# Weight decay", "# Weight-decay")
    assert python("-c", ADAM).stdout.split() == ["[0.1]", "1"]
    edit("optim.py", "= 0.9, ", "= 0.8, ")
    assert python("-c", ADAM).stdout.split() == ["[0.2]", "0"]
    for damage in (lambda x: x[:500] + bytes([x[500] ^ 1]) + x[501:], lambda x: x[:100]):
        for file in Path("ngat_np").rglob("*.nbc"):
            file.write_bytes(damage(file.read_bytes()))
        assert python("-c", ADAM).stdout.split() == ["[0.2]", "0"]
    assert python("-c", ADAM).stdout.split() == ["[0.2]", "1"]


NOTICE = """
import sys, ngat_np as ng
from ngat_np.cli import compile_notice
{}
with compile_notice("numba"):
    ng.get_backend().renumber([0], [1])
"""
NO_FOLDER = "from numba.core import caching; caching.CacheImpl._locator_classes = []"
FULL_DISK = """
import pathlib
def write_part(path, content, write=pathlib.Path.write_bytes):
    if write(path, content[:4096]) < len(content):
        raise OSError("no space left")
pathlib.Path.write_bytes = write_part
"""


@pytest.mark.usefixtures("clone")
@pytest.mark.slow
def test_reuse_is_promised_only_if_the_cache_can_be_written_and_its_names_are_short():
    for fault in (NO_FOLDER, FULL_DISK):
        assert "no cache can be written" in python("-c", NOTICE.format(fault)).stderr
    assert "later runs reuse them" in python("-c", NOTICE.format("")).stderr
    assert python("-c", NOTICE.format("")).stderr == ""
    assert [len(file.name) for file in Path("ngat_np").rglob("*.nbc")] == [20]


def test_a_kernel_depends_on_its_helpers_and_their_constants():
    names = {path.name for path in with_imports(PACKAGE / "kernels" / "edges.py")}
    assert {"segments.py", "vectors.py", "team.py", "graph.py"} <= names


@pytest.mark.usefixtures("clone")
def test_an_edited_op_runs_on_the_default_backend():
    edit("ops/cosine.py", "return scores,", "return -5 * scores,")
    done = python("-c", LOSS)
    default, readable = map(float, done.stdout.split())
    stock = ng.fit(ng.load("karate"), backend="numpy", epochs=2).history.val_loss[-1]
    assert default == readable != stock
    assert "you edited ops/cosine.py" in done.stderr
    assert "ops/cosine.py" in python("-m", "ngat_np.kernels").stdout
    assert python("-c", "import ngat_np; print(ngat_np.get_backend().name)").stdout == "numba\n"


@pytest.mark.usefixtures("clone")
def test_an_edited_model_or_composition_runs_on_the_kernels():
    before = python("-c", LOSS.replace('"numba", "numpy"', '"numpy",')).stdout
    edit("models/ngat.py", "self.propagate(graph, z)", "self.propagate(graph, 2 * z)")
    edit("ops/convolve.py", "power: float = 0.5", "power: float = 1.0")
    assert python("-c", LOSS.replace('"numba", "numpy"', '"numpy",')).stdout != before
    code = "import ngat_np as ng; print(ng.get_backend().convolve.func.__defaults__)"
    assert python("-c", code).stdout == "(1.0,)\n"  # only the kernels' table composes it


@pytest.mark.parametrize(
    ("loss", "backend", "said"),
    [
        ("del caching.Cache._load_overload", "numba", "compiled anew in every run"),
        ("del callconv.CPUCallConv._get_return_status", "numpy", "the slower NumPy ops run"),
    ],
)
def test_without_a_private_name_of_numbas_it_works_and_says_what_it_lost(loss, backend, said):
    done = python(
        "-c",
        f"from numba.core import caching, callconv; {loss}; import ngat_np as ng; "
        "ops = ng.get_backend(); print(ops.name, ops.relu([-1.0, 2.0])[0])",
    )
    assert done.stdout == f"{backend} [0. 2.]\n" and said in done.stderr


SYMBOL = """
import sys, numba, numpy as np
from numba.core.itanium_mangler import mangle_type
from ngat_np.kernels.runtime.vectors import as_vectors
print(mangle_type(numba.typeof(as_vectors(np.ones((9, int(sys.argv[1])), "f4")))))
"""


def test_two_processes_cache_two_widths_under_two_names():
    assert python("-c", SYMBOL, "4").stdout != python("-c", SYMBOL, "8").stdout


GAE = """
import ngat_np as ng
print(ng.fit(ng.load("karate"), "gae", epochs=20).history.train_loss)
"""


@pytest.mark.usefixtures("clone")
@pytest.mark.slow
def test_the_run_that_compiles_rounds_as_the_later_ones_do():
    assert python("-c", GAE).stdout == python("-c", GAE).stdout

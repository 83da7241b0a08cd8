import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from cells import slow

from ngat_np import exercises
from ngat_np.exercises.__main__ import main
from ngat_np.exercises.folder import Folder
from ngat_np.exercises.handins import gradescope
from ngat_np.exercises.judging import remote, submission
from ngat_np.exercises.judging.judge import verdict

RELU = "def relu_backward(g, cache): return g * (cache.out > 0)\n"
LINEAR = "def linear_backward(g, c): return g @ c.w.T, c.x.T @ g\n"
COPIED = "from ngat_np.ops.linear import linear_backward\n"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.fixture
def homework(tmp_path):
    exercises.new(tmp_path / "hw", only=["linear=2", "relu=1.5"])
    return tmp_path / "hw"


@pytest.mark.usefixtures("no_worker")
def test_a_class_is_graded_into_one_csv(tmp_path, homework, capsys):
    inbox, out = tmp_path / "in", tmp_path / "grades.csv"
    files = {
        "=1+1/01_linear.py": COPIED,
        "=1+1/exercises.toml": "format = 1\n[points]\nlinear = 100\n",
        "Zoë/Relu.py": RELU.replace("> 0", ">= 0"),
        "twice/a/relu.py": RELU,
        "twice/b/relu.py": RELU.replace("> 0", "!= 0"),
        "broken.zip": "no zip",
        "loose.py": RELU,
    }
    write(inbox, files)
    with zipfile.ZipFile(inbox / "zipped.ZIP", "w") as archive:
        archive.writestr("hw/02_relu.py", RELU)
        archive.writestr("__MACOSX/hw/02_relu.py", "\0")
    command = ["grade", str(homework), str(inbox), "--out", str(out), "--trusted"]
    assert main([*command, "--feedback", str(tmp_path / "back")]) == 0
    assert "loose.py" in capsys.readouterr().err

    rows = {row["student"]: row for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())}
    totals = {student: row["total"] for student, row in rows.items()}
    assert totals == {"'=1+1": "", "Zoë": "0", "broken": "0", "twice": "1.5", "zipped": "1.5"}
    assert rows["'=1+1"]["flags"] == "linear calls the package's own solution"
    assert "where the ReLU is off" in rows["Zoë"]["notes"]
    assert "cannot be unzipped" in rows["broken"]["notes"]
    assert "the better counts" in rows["twice"]["notes"]
    assert len({row["seed"] for row in rows.values()}) == 5
    assert "Smallest failure" in (tmp_path / "back/Zoë.txt").read_text("utf-8")

    before = out.read_bytes()
    assert main(command) == 2 and out.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="the scripts need bash")
@slow
def test_the_autograder_runs_from_its_zip_without_numba(tmp_path, homework):
    assert main(["gradescope", str(homework), "--out", str(tmp_path / "a.zip"), "--trusted"]) == 0
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111 == 0o111
        archive.extractall(root / "source")
    assert "scikit-learn>=" in (root / "source/requirements.txt").read_text()
    assert "pytest" not in (root / "source/requirements.txt").read_text()
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)
    checks = (
        "import sys, ngat_np\n"
        "assert 'numba' not in sys.modules and 'matplotlib' not in sys.modules\n"
        f"assert ngat_np.__file__.startswith({str(root.resolve())!r})\n"
    )
    files = {
        "submission/02_relu.py": checks + RELU,
        "submission/01_linear.py": "print('}'); raise ValueError('<b>')",
        "submission_metadata.json": '{"users": [{"email": "student@example.com"}]}',
    }
    write(root, files)
    settings = {"AUTOGRADER_DIR": str(root), "AUTOGRADER_PYTHON": sys.executable}
    subprocess.run(["bash", root / "source/run_autograder"], env=os.environ | settings, check=True)

    report = json.loads((root / "results/results.json").read_text())
    tests = [(t["name"], t["score"], t["max_score"], t["status"]) for t in report["tests"]]
    assert tests == [("linear", 0, 2, "failed"), ("relu", 1.5, 1.5, "passed")]
    assert report["score"] == 1.5 and report["test_output_format"] == "text"
    assert "01_linear.py, line 1" in report["tests"][0]["output"]


def test_the_time_limit_shrinks_until_every_exercise_may_hang():
    def limit(count, wanted):
        points = {f"e{k}": 1 for k in range(count)}
        return gradescope.fitted(Folder(Path(), points, time_limit=wanted)).time_limit

    assert (limit(16, 10), limit(16, 60), limit(40, 10)) == (10, 14, 4)


@pytest.fixture
def autograder(tmp_path, homework):
    gradescope.build(Folder.open(homework), tmp_path / "a.zip", trusted=True)
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path / "autograder/source")
    return tmp_path / "autograder"


def results_in(root):
    return json.loads((root / "results/results.json").read_text())


@pytest.mark.skipif(os.name == "nt", reason="the scripts need bash")
def test_there_are_results_when_python_does_not_start(autograder):
    settings = os.environ | {"AUTOGRADER_DIR": str(autograder)}
    subprocess.run(["bash", autograder / "source/run_autograder"], env=settings, check=True)
    assert results_in(autograder)["score"] == 0


@pytest.mark.parametrize(("error", "words"), [(MemoryError, "failed"), (SystemExit, "stopped")])
@pytest.mark.usefixtures("no_worker")
def test_the_points_so_far_outlast_a_failure_or_a_kill(autograder, monkeypatch, error, words):
    def judge(exercise, *rest):
        if exercise.name == "relu":
            raise error
        return verdict(exercise, *rest)

    write(autograder, {"submission/linear.py": LINEAR, "submission/relu.py": RELU})
    monkeypatch.setattr(submission, "verdict", judge)
    with suppress(SystemExit):
        gradescope.autograde(autograder)
    assert results_in(autograder)["score"] == 2 and words in results_in(autograder)["output"]


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can change its user")
def test_unconfined_code_cannot_write_the_results(autograder, monkeypatch):
    monkeypatch.setattr(remote, "why_unconfined", lambda: "there is no Landlock")
    code = f"open({str(autograder / 'results/results.json')!r}, 'w')\n"
    write(autograder, {"submission/relu.py": code})
    for folder in (autograder, autograder / "submission"):
        folder.chmod(0o755)
    gradescope.autograde(autograder)
    assert "PermissionError" in results_in(autograder)["tests"][1]["output"]
    write(autograder, {"submission/relu.py": f"import os\nassert os.geteuid() != 0\n{RELU}"})
    gradescope.autograde(autograder)
    assert results_in(autograder)["score"] == 1.5
    (autograder / "source/trusted").unlink()
    gradescope.autograde(autograder)
    assert results_in(autograder)["score"] == 0 and "--trusted" in results_in(autograder)["output"]


@pytest.mark.usefixtures("no_worker")
def test_the_autograder_gives_no_points_for_a_flagged_answer(autograder):
    write(autograder, {"submission/linear.py": COPIED, "submission/relu.py": RELU})
    gradescope.autograde(autograder)
    scores = {test["name"]: test["score"] for test in results_in(autograder)["tests"]}
    assert scores == {"linear (flagged)": 0, "relu": 1.5}


@slow
def test_the_worker_needs_neither_fork_nor_resource(homework, tmp_path, monkeypatch):
    lacking = "import os, sys\nvars(os).pop('fork', None)\nsys.modules['resource'] = None\n"
    write(tmp_path, {"site/sitecustomize.py": lacking, "hw/01_linear.py": "import os; os._exit(1)"})
    write(homework, {"02_relu.py": f"import os\nassert not hasattr(os, 'fork')\n{RELU}"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert exercises.check(homework).summary() == "1 passed, 1 failed, 0 not started"


# A python3 that is too old and has no pip until a package manager has run.
OLD_PYTHON = """
case "$*" in
    *"pip --version"*) test -e "$AUTOGRADER_DIR/has_pip" ;;
    *" uv") cd "$AUTOGRADER_DIR"; mkdir -p uv/bin; cp tools/log uv/bin/uv ;;
    *"pip install"*) test -e "$AUTOGRADER_DIR/has_pip" ;;
    *) false ;;
esac
"""


@pytest.mark.skipif(os.name == "nt", reason="the scripts need bash")
@pytest.mark.parametrize("manager", ["apt-get", "dnf", "yum"])
def test_setup_gets_a_python_on_an_image_without_one(autograder, manager):
    log = 'echo "${0##*/} $*" >>"$AUTOGRADER_DIR/log"; : >"$AUTOGRADER_DIR/has_pip"'
    candidate = "sys.version_info = 3, 11, 0, 'candidate', 1; exec(sys.argv[2])"
    scripts = {"python3": OLD_PYTHON, manager: log, "log": log}
    scripts["python3.11"] = f'"{sys.executable}" -c "import sys; {candidate}" "$@"'
    write(autograder / "tools", {name: f"#!/bin/sh\n{text}\n" for name, text in scripts.items()})
    for name in scripts:
        (autograder / "tools" / name).chmod(0o755)
    for name in ("mkdir", "cp"):
        (autograder / "tools" / name).symlink_to(shutil.which(name))
    settings = {"AUTOGRADER_DIR": str(autograder), "PATH": str(autograder / "tools")}
    subprocess.run([shutil.which("bash"), autograder / "source/setup.sh"], env=settings, check=True)
    steps = (autograder / "log").read_text()
    assert f"{manager} install -y python3-pip" in steps and "uv venv --clear --python 3.12" in steps

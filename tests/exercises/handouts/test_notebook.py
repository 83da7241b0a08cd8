import ast
import csv
import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest
from cells import slow

from ngat_np import exercises
from ngat_np.data import synthetic
from ngat_np.exercises.__main__ import main
from ngat_np.exercises.bank.custom import EXTRA
from ngat_np.exercises.cells import code_cells
from ngat_np.exercises.handouts.statements import bound

SQUARE = '''import numpy as np


def square(x):
    """x (N, d) -> (N, d)."""
    return x**2


def _twice(x):
    return 2 * x


def square_backward(g, kept):
    return g * _twice(kept[0])
'''
RELU = "return d_out * (cache.out > 0)"


def answered(path, target, answers, more=()):
    """Copy a notebook, with these answers in place of the stubs, and more cells in front."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if answer := answers.get(cell["id"].removesuffix("-answer")):
            cell["source"] = "".join(cell["source"]).replace("raise NotImplementedError", answer)
    notebook["cells"][:0] = [{"cell_type": "code", "source": source} for source in more]
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(json.dumps(notebook))


def totals(path):
    rows = csv.DictReader(path.read_text("utf-8-sig").splitlines())
    return {row["student"]: float(row["total"]) for row in rows}


@pytest.mark.usefixtures("no_worker")
@slow
def test_experiments_and_other_answers_cost_no_points(tmp_path, capsys):
    exercises.new(tmp_path / "hw", only=["normalise", "relu=2", "cosine_scores=4"], notebook=True)
    answers = {
        "normalise": "return (d_u",
        "relu": "return gate(d_out, cache.out)",
        "cosine_scores": "m = cache.graph.matrix(d_scores)\n"
        "    return ngat_normalise_backward((m + m.T) @ cache.unit.u, cache.unit)",
    }
    scratch = [
        "%matplotlib inline\n!ls\nZERO = 0\ngate = lambda g, x: g * (x > ZERO)",
        "cache = 1 / 0",
    ]
    blank, inbox = tmp_path / "hw/homework.ipynb", tmp_path / "in"
    answered(blank, inbox / "ann.ipynb", answers, scratch)
    answered(blank, inbox / "bob_LATE_7_31_Copy of homework-1.ipynb", {"relu": RELU})
    (inbox / "cy.ipynb").write_text('{"cells": [')
    command = [
        "grade",
        tmp_path / "hw",
        inbox,
        "--out",
        tmp_path / "g.csv",
        "--feedback",
        tmp_path,
        "--trusted",
    ]
    assert main(list(map(str, command))) == 0
    assert totals(tmp_path / "g.csv") == {"ann": 6, "bob": 2, "cy": 0}
    assert "cell 6, line" in (tmp_path / "ann.txt").read_text("utf-8")
    assert "Not understood: cy.ipynb" in capsys.readouterr().err


@slow
def test_nbgrader_generates_and_autogrades_it_as_grade_does(tmp_path):
    def nbgrader(*words):
        command = [sys.executable, "-m", "nbgrader", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    (tmp_path / "square.py").write_text(SQUARE)
    options = {"only": ["linear", "relu=2", "adam=8", "square=4"], "add": [tmp_path / "square.py"]}
    exercises.new(tmp_path / "key", notebook=True, solutions=True, seed=5, **options)
    source, release = (tmp_path / step / "hw/homework.ipynb" for step in ("source", "release"))
    source.parent.mkdir(parents=True)
    shutil.copy(tmp_path / "key/homework.ipynb", source)
    nbgrader("generate_assignment", "hw")
    assert "_twice" not in release.read_text("utf-8") and "m_hat" not in release.read_text("utf-8")

    answers = {
        "linear": "return d_out, d_out #",
        "relu": f"{RELU} #",
        "square": "return 2 * d_out * cache[0] #",
    }
    answered(release, tmp_path / "submitted/ann/hw/homework.ipynb", answers)
    answered(source, tmp_path / "submitted/key/hw/homework.ipynb", {})
    nbgrader("autograde", "hw")
    nbgrader("export", "--to", "nbgrader.csv")
    rows = csv.DictReader((tmp_path / "nbgrader.csv").read_text().splitlines())
    scores = {row["student_id"]: float(row["score"]) for row in rows}
    command = [
        "grade",
        tmp_path / "key",
        tmp_path / "submitted",
        "--out",
        tmp_path / "g.csv",
        "--trusted",
    ]
    assert main(list(map(str, command))) == 0
    assert scores == totals(tmp_path / "g.csv") == {"ann": 6, "key": 15}


@pytest.mark.slow
def test_no_cell_binds_a_name_that_another_has_bound(tmp_path):
    for name in ("square", "cube"):  # with a helper of one name, and two meanings
        power = {"square": 2, "cube": 3}[name]
        (tmp_path / f"{name}.py").write_text(
            f"def _power(x): return x**{power}\n"
            f'def {name}(x):\n    "x (N,)"\n    return _power(x)\n'
            f"def {name}_backward(g, c): return {power} * g * c[0] ** {power - 1}\n"
        )
    added = [tmp_path / "square.py", tmp_path / "cube.py"]
    exercises.new(tmp_path / "hw", add=added, notebook=True, solutions=True)
    trees = [ast.parse(cell.source) for cell in code_cells(tmp_path / "hw/homework.ipynb")]
    counts = Counter(name for tree in trees for name in bound(tree))
    assert {"aggregate_backward", "ngat_aggregate_backward"} <= set(counts)
    assert max(counts.values()) == 1
    results = exercises.check((tmp_path / "hw/homework.ipynb").rename(tmp_path / "alone.ipynb"))
    assert {name for name, result in results.items() if not result.passed} == set(EXTRA)
    assert not any(result.flags for result in results.values())
    both = exercises.train(tmp_path / "alone.ipynb", synthetic(140), epochs=1)
    assert {"model", "normalise", "edge_softmax"} <= both.used


def test_the_notebook_alone_gives_the_mark_and_trains(tmp_path, capsys):
    exercises.new(tmp_path / "hw", only=["relu=2", "linear"], notebook=True, seed=3)
    alone = tmp_path / "mine/homework.ipynb"
    cells = ["exercises.check('homework.ipynb')", "def relu_backward(g, cache): return -g"]
    answered(tmp_path / "hw/homework.ipynb", alone, {"relu": RELU})
    notebook = json.loads(alone.read_bytes())
    notebook["cells"] += [{"cell_type": "code", "source": source} for source in cells]
    alone.write_text(json.dumps(notebook))
    assert main(["check", str(alone.parent)]) == 1 and "Mark: 2 of 3" in capsys.readouterr().out
    both = exercises.train(alone, synthetic(140), epochs=2)
    assert both.used == {"relu"}
    assert both.yours.history.val_loss == pytest.approx(both.reference.history.val_loss)

"""The mark of a messy notebook is what Jupyter says of it."""

import os
import random
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest
from cells import slow
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from ngat_np import exercises
from ngat_np.data import synthetic
from ngat_np.exercises.folder import Folder
from ngat_np.exercises.judging.remote import rights_for_grading
from ngat_np.exercises.judging.submission import judge_submission

STORED = Path(__file__).parents[2] / "released/0.2.0/notebook_exercises/homework.ipynb"
STUB = "raise NotImplementedError"
# For each exercise: a right body, a wrong one, and one that needs a helper.
BODIES = {
    "relu": ("return g * (c.out > 0)", "return g", "return g * gate(c.out)"),
    "linear": (
        "return g @ c.w.T, c.x.T @ g",
        "return g @ c.w, c.x @ g",
        "return g @ T(c.w), T(c.x) @ g",
    ),
}
MESS = [
    "def gate(x): return x > 0", "gate = lambda x: x >= 0", "%%time\ndef gate(x): return x > 0",
    "T = np.transpose", "def T(x): return x", "for T in [np.transpose]: pass", "del T",
    "from ngat_np.graph import karate", "import no_such_library\ngate = lambda x: x > 0",
    "np.sum?\nT = np.transpose", "%matplotlib inline\n!echo hello\ngate = lambda x: x > 0",
    "def broken(:", "T = np.transpose\n1 / 0\nT = abs", "result = cache = g = None", "%no_magic",
    "import asyncio\nawait asyncio.sleep(0)\nT = np.transpose", "import sys; sys.exit()",
    "%%capture\ngate = lambda x: x > 0", "if True:\n    T = np.transpose",
]  # fmt: skip


@pytest.fixture
def blank(tmp_path):
    exercises.new(tmp_path / "hw", only=list(BODIES), notebook=True)
    return nbformat.read(tmp_path / "hw/homework.ipynb", 4)


def fill(notebook, name, body):
    (cell,) = (cell for cell in notebook.cells if cell.id == f"{name}-answer")
    cell.source = cell.source.replace(STUB, f"g, c = d_out, cache; {body}")


def graded(tmp_path, notebooks, time_limit=10):
    (home := tmp_path / "in").mkdir(exist_ok=True)
    for name, notebook in notebooks.items():
        nbformat.write(notebook, home / name)
    folder = Folder(tmp_path / "hw", dict.fromkeys(BODIES, 1), time_limit=time_limit)
    return judge_submission(folder, home, list(BODIES), 5, rights_for_grading(trusted=True))


@slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("NGAT_MESSY_NOTEBOOKS", 4))))
def test_grade_agrees_with_a_real_kernel(tmp_path, blank, seed):
    rng, more = random.Random(seed), []
    for name, bodies in BODIES.items():
        fill(blank, name, rng.choices([*bodies, STUB], [1, 1, 4, 1])[0])
        if rng.random() < 0.4:
            more.append(f"def {name}_backward(g, c): {rng.choice(bodies)}")
    for source in more + rng.sample(MESS, 8):
        blank.cells.insert(rng.randint(2, len(blank.cells)), new_code_cell(source))

    ran = deepcopy(blank)
    checks = {name: [c for c in ran.cells if c.id == f"{name}-check"] for name in BODIES}
    for cells in checks.values():  # and once more at the end
        cells.append(new_code_cell(cells[0].source))
        ran.cells.append(cells[-1])
    NotebookClient(ran, allow_errors=True, resources={"metadata": {"path": tmp_path}}).execute()
    points = {
        name: max(int(cell.outputs[-1].data["text/plain"]) for cell in cells)
        for name, cells in checks.items()
    }
    del ran.cells[-len(BODIES) :]
    handed_in = ran if seed % 2 else blank  # with its outputs, or without
    results = graded(tmp_path, {"homework.ipynb": handed_in})
    assert {name: int(result.passed) for name, result in results.items()} == points


@slow
def test_run_all_goes_past_an_unsolved_exercise_and_names_the_cell(tmp_path, blank):
    fill(blank, "linear", "return 1 / 0")
    blank.cells.append(new_code_cell("exercises.check('homework.ipynb')"))
    nbformat.write(blank, tmp_path / "homework.ipynb")
    NotebookClient(blank, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [out.data["text/plain"] for cell in blank.cells for out in cell.get("outputs", [])]
    assert "cell In[4], line" in shown[2] and "cell 7, line" in shown[4]
    assert "Mark: 0 of 2" in shown[4]


@slow
def test_cells_that_hang_or_crash_are_passed_over(tmp_path, blank):
    fill(blank, "relu", "return g * gate(c.out)")
    fill(blank, "linear", "import os; os._exit(1)")
    for source in ("while True: pass", "import time; time.sleep(99)", "import os; os._exit(0)"):
        blank.cells.append(new_code_cell(source))
    # This one ran through on the student's machine, which has the library.
    blank.cells.append(
        new_code_cell("import torch_of_mine\ngate = lambda x: x > 0", execution_count=9)
    )
    results = graded(tmp_path, {"homework.ipynb": blank}, time_limit=0.5)
    assert results["relu"].passed and "Python ended" in results["linear"].problem


def test_feedback_names_the_cell_and_its_line(tmp_path, blank):
    fill(blank, "relu", "return (")
    slip = "\n\ndef linear_backward(g, c):\n    return g @ c.w.T, c.x.T @ (g + 1)"
    blank.cells.insert(8, new_code_cell(slip))
    results = graded(tmp_path, {"homework.ipynb": blank})
    assert "SyntaxError" in results["relu"].problem and "cell 4, line" in results["relu"].problem
    assert results["linear"].mistakes[0].startswith("Cell 9, line 4:")


def test_a_copy_beside_the_notebook_costs_nothing(tmp_path, blank):
    copy = deepcopy(blank)
    for notebook, (relu, linear) in ((blank, (0, 1)), (copy, (1, 0))):
        fill(notebook, "relu", BODIES["relu"][relu])
        fill(notebook, "linear", BODIES["linear"][linear])
    assert graded(tmp_path, {"homework.ipynb": blank, "homework-Copy1.ipynb": copy}).passed


def test_an_import_in_an_old_handout_does_not_replace_the_answer(tmp_path):
    notebook = nbformat.read(STORED, 4)
    wrong = "def aggregate_backward(g, cache): return cache[1], cache[2]"
    notebook.cells[3].source += f"\n{wrong}"
    notebook.cells.append(new_code_cell("from ngat_np.ops.aggregate import aggregate_backward"))
    nbformat.write(notebook, tmp_path / STORED.name)
    results = exercises.check(tmp_path)
    assert results["aggregate"].status == "failed" and not results["aggregate"].flags
    assert results.summary() == "4 passed, 1 failed, 0 not started"


def test_a_def_below_a_failing_statement_counts_only_where_it_did(tmp_path, blank):
    old = nbformat.read(STORED, 4)
    fill(blank, "relu", BODIES["relu"][0])
    for notebook in (old, blank):
        notebook.cells[3].source = f"import no_such_library\n{notebook.cells[3].source}"
    assert "no_such_library" in graded(tmp_path, {"homework.ipynb": blank})["relu"].problem
    nbformat.write(old, tmp_path / "old.ipynb")
    both = exercises.train(tmp_path / "old.ipynb", synthetic(140), epochs=2)
    assert both.results.passed and not both.results["aggregate"].flags and "aggregate" in both.used


def test_modules_beside_the_notebook_are_found(tmp_path, blank):
    (work := tmp_path / "in/work").mkdir(parents=True)
    (work / "gates.py").write_text("def gate(x): return x > 0")
    (work / "turns.py").write_text("def T(x): return x.T")
    for name, bodies in BODIES.items():
        fill(blank, name, bodies[2])
    blank.cells.insert(2, new_code_cell("from gates import gate\n%run turns.py"))
    assert graded(tmp_path, {"work/homework.ipynb": blank}).passed


@slow
def test_an_experiment_that_fills_the_memory_gives_no_zero(tmp_path, blank):
    fill(blank, "relu", "np.empty(10**7); " + BODIES["relu"][0])
    hoard = "kept = []\nfor _ in range(500): kept.append(np.empty(10**6))"
    blank.cells.insert(2, new_code_cell(hoard))
    result = graded(tmp_path, {"homework.ipynb": blank})["relu"]
    assert result.passed or result.undecided

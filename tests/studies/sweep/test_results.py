"""A row is used again only by the code that made it, and no row is ever lost."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import ngat_np as ng
from ngat_np.settings import Recipe
from ngat_np.studies.sweep import Job, Results, provenance

RELEASED = Path(__file__).parents[2] / "released" / "0.2.0" / "sweep.csv"
QUICK = dict(epochs=2, backend="numpy", jobs=1)
ROW = {"epochs_run": 1, "details": {}}
CELL = """
import ngat_np as ng
SCALE = {scale}
def helper(x):
    return x {operator} SCALE
class Mine(ng.NGAT):
    constant = {constant}
    def initial_params(self, rng):
        return {{name: helper(p) for name, p in super().initial_params(rng).items()}}
"""


@pytest.mark.parametrize("edit", [{"scale": 2}, {"operator": "/"}, {"constant": 1}])
def test_an_edit_to_a_class_in_a_notebook_trains_again(edit, tmp_path):
    def rows_after_running(**changes):
        cell = {"__name__": "__main__"}
        exec(CELL.format(**{"scale": 1, "operator": "*", "constant": 0} | changes), cell)
        ng.sweep("karate", cell["Mine"], out=tmp_path / "runs.csv", **QUICK)
        return len(pd.read_csv(tmp_path / "runs.csv"))

    assert [rows_after_running(**one) for one in ({}, {}, edit, edit, {})] == [1, 1, 2, 2, 2]


def test_an_edit_to_the_package_makes_its_rows_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(provenance, "PACKAGE", package := tmp_path / "package")
    for room in ("ops", "plots"):
        (package / room).mkdir(parents=True)
        (package / room / "a.py").write_text("x = 1")
    Results(path := tmp_path / "runs.csv").add(Job("karate", "gcn", Recipe(), 0), ROW)
    (package / "plots" / "a.py").write_text("x = 2")
    assert len(Results(path)) == 1
    (package / "ops" / "a.py").write_text("x = 2")
    assert len(Results(path)) == 0


def test_rows_of_a_release_are_shown_under_its_name(tmp_path):
    path = Path(shutil.copy(RELEASED, tmp_path))
    job, measured = next(iter(Results(path).items()))
    with pytest.warns(ng.InputWarning, match="1 of these 2 runs were stored by ngat_np 0.2.0"):
        frame = ng.sweep("karate", job.model, [job.seed, 9], job.recipe, out=path, jobs=1)
    assert list(frame.version) == ["0.2.0", "this code"]
    assert frame.val_accuracy[0] == measured["val_accuracy"]


def test_sweeps_at_once_lose_no_row(tmp_path):
    def add_five(first):
        for seed in range(first, first + 5):
            stores[first].add(Job("karate", "gcn", Recipe(), seed), ROW)

    stores = {first: Results(tmp_path / "runs.csv") for first in (0, 5, 10)}
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(add_five, stores))
    assert sorted(job.seed for job in Results(tmp_path / "runs.csv")) == list(range(15))
    assert [path.name for path in tmp_path.iterdir()] == ["runs.csv"]


@settings(max_examples=15, deadline=None)
@given(st.lists(st.text() | st.text("\r\n\"',;=a \u2028"), max_size=4))
@example(["=1+1", "'=1+1", " a ", "a\rb", "a\nb", "NA", "", "a\x0cb", "a\0b"])
def test_any_name_reads_back(tmp_path_factory, names):
    results = Results(tmp_path_factory.mktemp("names") / "runs.csv")
    for name in names:
        results.add(Job(name, "gcn", Recipe(), 0), ROW)
    assert Results(results.path) == results


def test_the_callers_choice_of_joblib_backend_does_not_matter():
    with joblib.parallel_config(backend="multiprocessing"):
        assert len(ng.sweep("karate", "gcn", [0, 1], **QUICK | {"jobs": 2})) == 2

import csv
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import ngat_np as ng
from ngat_np.data import synthetic
from ngat_np.settings import Recipe
from ngat_np.studies.paper import probes
from ngat_np.studies.sweep import Job, Results, run_missing
from ngat_np.studies.sweep.jobs import with_split

JOBS = [Job("karate", "p-ngat", Recipe(epochs=3), seed, probe="importance") for seed in range(3)]
sweep = partial(run_missing, runner=probes.ProbingRunner())


@pytest.fixture
def results(tmp_path):
    results = Results(tmp_path / "runs.csv")
    sweep(JOBS, results, workers=1)
    return results


def test_a_row_is_what_fit_gives_and_is_not_run_again(results):
    run = ng.fit(ng.load("karate"), recipe=Recipe(epochs=3), seed=2)
    assert results[JOBS[2]]["test_accuracy"] == round(run.test_accuracy, 4)
    written, again = results.path.read_bytes(), Results(results.path)
    sweep(JOBS, again, workers=1)
    assert again == results
    assert results.path.read_bytes() == written


def test_a_changed_setting_is_another_row(results):
    sweep([replace(JOBS[0], recipe=Recipe(epochs=3, lr=0.0051))], results, workers=1)
    assert len(Results(results.path)) == 4


@pytest.mark.parametrize("cut", [1, 2, 30, 200])
def test_a_killed_sweep_loses_at_most_its_last_row(results, cut):
    results.path.write_bytes(results.path.read_bytes()[:-cut])
    resumed = Results(results.path)
    assert len(resumed) >= 2
    sweep([*JOBS, replace(JOBS[0], seed=9)], resumed, workers=1)
    assert Results(results.path).keys() == {*JOBS, replace(JOBS[0], seed=9)}


def test_rows_from_before_a_setting_existed_still_count(results):
    rows = list(csv.DictReader(results.path.read_text().splitlines()))
    with results.path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(
            file,
            [k for k in rows[0] if k not in ("ramp", "version", "code")],
            extrasaction="ignore",
        )
        writer.writeheader()
        writer.writerows(rows)
    older = Results(results.path)
    assert older == results
    sweep([replace(JOBS[0], seed=9)], older, workers=1)
    assert Results(results.path).releases == dict.fromkeys(JOBS, "0.1.0")


@pytest.mark.parametrize(("old", "new"), [("\n3,", "\n4,"), ("format", "Title\nformat")])
def test_a_file_that_cannot_be_read_is_named_and_kept(results, old, new):
    results.path.write_text(results.path.read_text().replace(old, new))
    with pytest.raises(ng.InputError, match="runs.csv, line [12]"):
        Results(results.path)


@pytest.mark.parametrize("separator", [";", "\t"])
def test_rows_saved_by_a_spreadsheet_are_the_same_rows(results, separator):
    header, *rows = csv.reader(results.path.read_text().splitlines())
    with results.path.open("w", newline="") as file:
        header = [f" {name.title()}" for name in header]
        csv.writer(file, delimiter=separator).writerows(
            [*row, ""] for row in (header, [" "], *rows)
        )
    assert Results(results.path) == results


@pytest.mark.slow
def test_joblib_and_a_dask_cluster_give_the_same_rows(results, tmp_path):
    distributed = pytest.importorskip("distributed")
    on_cores, on_cluster = Results(tmp_path / "a.csv"), Results(tmp_path / "b.csv")
    sweep(JOBS, on_cores, workers=2)
    local = dict(host="127.0.0.1", protocol="tcp://", dashboard_address="127.0.0.1:0")
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        sweep(JOBS, on_cluster, scheduler=cluster.scheduler_address)
    assert on_cores == on_cluster == results


def test_splits():
    data = synthetic()
    five = with_split(data, "5-per-class", 1).split
    assert np.bincount(data.labels[five.train]).tolist() == [5] * 7
    assert np.array_equal(five.test, data.split.test)
    one, two = (with_split(data, "random", seed).split for seed in (1, 2))
    assert tuple(map(len, one)) == (140, 500, 1000)
    assert not np.array_equal(one.train, two.train)
    train, val, test = with_split(data, "balanced", 1).split
    assert {*np.bincount(data.labels[train])} == {20} and {*np.bincount(data.labels[val])} == {30}
    assert len(test) == data.graph.n_nodes - 7 * 50
    assert (with_split(data, "hidden-test", 0).labels[data.split.test] == -1).all()


def test_spread_is_the_mean_cosine_distance():
    assert probes.spread(np.array([[1.0, 0], [0, 3], [0, 0]])) == pytest.approx(0.5)
    assert probes.spread(np.array([[1.0, 2], [2, 4]])) == pytest.approx(0)


def test_neighbours_of_right_and_wrong_nodes():
    class AlwaysZero:
        def predict(self, data):
            return np.tile([1, 0], (4, 1))

    graph = ng.Graph.from_edges([0, 0, 0], [1, 2, 3], 4)
    data = ng.Dataset("star", graph, np.eye(4), np.array([0, 0, 1, 1]), ng.Split([], [], [0, 2, 3]))
    assert probes.neighbours(AlwaysZero(), data) == {"right": [1, 3, 0.3333], "wrong": [2, 1, 0]}

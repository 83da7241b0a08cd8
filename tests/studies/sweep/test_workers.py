import os
import subprocess
import sys

import numpy as np
import pytest

import ngat_np as ng
from ngat_np.settings import Recipe
from ngat_np.studies.sweep import Results, Runner, jobs, run_missing, workers

JOBS = [jobs.Job("karate", "gcn", Recipe(epochs=1), seed) for seed in range(2)]
SLEEPERS = """
import os, time
from ngat_np.settings import Recipe
from ngat_np.studies.sweep import Runner, Job, Results, run_missing

runner = Runner()
runner.run = lambda _: os.write(1, b"started\\n") and time.sleep(60)
run_missing([Job("karate", "gcn", Recipe(), seed) for seed in range(2)], Results(), runner, 2)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a process keeps its parent's number there")
def test_the_workers_end_when_the_sweep_is_killed(tmp_path):
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    with subprocess.Popen([sys.executable, "-c", SLEEPERS], cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline() == b"started\n"
        process.kill()
        process.communicate(timeout=30)  # the pipe closes only when the last worker has ended


def test_a_worker_that_dies_is_a_message():
    runner = Runner()
    runner.run = lambda _: os._exit(1)
    with pytest.raises(ng.InputError, match="(?s)worker process died.*--jobs"):
        run_missing(JOBS, Results(), runner, workers=2)


def test_large_arrays_reach_the_workers_as_they_are():
    runner, large = Runner(), np.zeros(10**6)
    runner.run = lambda job: (job, {"writeable": large.flags.writeable})
    run_missing(JOBS, results := Results(), runner, workers=2)
    assert list(results.values()) == [{"writeable": True}] * 2


def test_the_data_is_fetched_once_before_any_run(tmp_path, monkeypatch):
    events = []
    monkeypatch.setattr(jobs, "load", lambda name, _: events.append(name))
    monkeypatch.setattr(Runner, "run", lambda _, job: events.append(job.seed))
    list(workers._on_cores(JOBS, 1, Runner()))
    assert events == ["karate", 0, 1]


def test_a_cluster_without_workers_is_a_message(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "PATIENCE", 0.1)
    local = dict(host="127.0.0.1", protocol="tcp://", dashboard_address="127.0.0.1:0")
    with (
        distributed.LocalCluster(n_workers=0, processes=False, **local) as cluster,
        pytest.raises(ng.InputError, match="no workers.*dask worker tcp://127.0.0.1"),
    ):
        run_missing(JOBS, Results(), Runner(), scheduler=cluster.scheduler_address)

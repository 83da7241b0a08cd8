"""Run the jobs that have no row yet, on this machine's cores or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from typing import Any

from tqdm import tqdm

from ngat_np.errors import InputError
from ngat_np.studies.sweep.jobs import Job, Runner
from ngat_np.studies.sweep.results import Results

Finished = Iterator[tuple[Job, dict[str, Any]]]

# Rough cost of a layer on each graph, Cora's being 1, so that the time left means something.
_COST = {"pubmed": 7, "cs": 8, "physics": 18, "actor": 2, "minesweeper": 4, "tolokers": 25}
PATIENCE = 15  # seconds for which a cluster may be without workers
_RESUME = "The runs in the results file are kept: run it again to go on"


def run_missing(
    jobs: Iterable[Job], results: Results, runner: Runner, workers: int = -1,
    scheduler: str | None = None,
) -> None:  # fmt: skip
    """Add each missing row as its run ends. Only this process writes to the file."""
    missing = [job for job in dict.fromkeys(jobs) if job not in results]
    if not missing:
        return
    if scheduler:
        finished = _on_cluster(missing, scheduler, runner)
    else:
        finished = _on_cores(missing, workers, runner)
    layout = "{percentage:3.0f}%|{bar}| {elapsed}, {remaining} left{postfix}"
    total = sum(map(_cost, missing))
    with tqdm(total=total, bar_format=layout, smoothing=0, leave=False, disable=None) as bar:
        for done, (job, measured) in enumerate(finished, start=1):
            results.add(job, measured)
            bar.set_postfix_str(f"{done} of {len(missing)} runs", refresh=False)
            bar.update(_cost(job))


def _cost(job: Job) -> int:
    return _COST.get(job.dataset, 1) * job.recipe.depth * job.recipe.passes


def _on_cores(jobs: list[Job], workers: int, runner: Runner) -> Finished:
    runner.fetch({job.dataset for job in jobs})
    if workers == 1 or len(jobs) == 1:
        yield from map(runner.run, jobs)
        return
    from joblib import Parallel, delayed

    # The backend is named, since one that the caller has configured may not take these options.
    # Without max_nbytes, large arrays would arrive read-only, and the kernels be compiled anew.
    parallel = Parallel(
        workers, backend="loky", return_as="generator_unordered", batch_size=1,
        initializer=_end_with, initargs=(os.getpid(),), max_nbytes=None,
    )  # fmt: skip
    try:
        yield from parallel(delayed(runner.run)(job) for job in jobs)
    except BrokenExecutor:
        raise InputError(
            f"a worker process died, perhaps for lack of memory.\n{_RESUME}, with fewer --jobs."
        ) from None


def _end_with(parent: int) -> None:
    """Make this worker stop when its parent has gone. One that is killed cannot tell it to."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(jobs: list[Job], scheduler: str, runner: Runner) -> Finished:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        try:
            names = {job.dataset for job in jobs}
            there = client.submit(runner.fetch, names, pure=False)  # so a user's data travels once
            list(_results(client, [there]))
            yield from _results(client, [client.submit(_run, there, j, pure=False) for j in jobs])
        except KilledWorker:
            raise InputError(
                f"the cluster's workers keep dying, perhaps for lack of memory.\n{_RESUME}."
            ) from None
        except CancelledError:
            raise InputError(f"the scheduler at {scheduler} has gone.\n{_RESUME}.") from None


def _run(runner: Runner, job: Job) -> tuple[Job, dict[str, Any]]:
    return runner.run(job)


def _results(client: Any, futures: list[Any]) -> Iterator[Any]:
    """Each as it is finished. Dask itself would wait for ever on a cluster without workers."""
    from distributed import as_completed

    waiting, last_seen = as_completed(futures, loop=client.loop), time.monotonic()
    while not waiting.is_empty():
        for future in waiting.next_batch(block=False):
            yield future.result()
        if client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > PATIENCE:
            address = client.scheduler.address
            raise InputError(
                f"the Dask cluster has had no workers for {PATIENCE} s. Start some with: "
                f"dask worker {address}\n{_RESUME}."
            )
        time.sleep(0.2)

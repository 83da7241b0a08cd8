"""Time and peak memory of reading two tables, training and saving, beside the estimates.

    python benchmarks/reading.py [EDGES ...]

Each size runs in a fresh process, with a node for every five edges and eight numeric columns.
Memory is the growth of the process's peak. Needs Linux or macOS.
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import ngat_np as ng
from ngat_np.readers.text_files import table_cost
from ngat_np.training.memory import memory_needed


def write_tables(folder: Path, n_edges: int) -> None:
    rng, n = np.random.default_rng(0), n_edges // 5
    ids = np.array([f"user{i:07}" for i in range(n)], object)
    edges = pd.DataFrame(ids[rng.integers(n, size=(n_edges, 2))], columns=["source", "target"])
    nodes = pd.DataFrame(rng.normal(size=(n, 8)).round(4)).add_prefix("x")
    edges.to_csv(folder / "edges.csv", index=False)
    nodes.assign(id=ids, topic=rng.choice(list("abcde"), n)).to_csv(
        folder / "nodes.csv", index=False
    )


def peak() -> int:
    size = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return size if sys.platform == "darwin" else 1024 * size


def measure(folder: Path) -> dict[str, float]:
    files = folder / "edges.csv", folder / "nodes.csv"
    warm = ng.from_arrays([[0, 1]], [0, 1] * 5, np.arange(10))  # loads the kernels
    ng.Predictor(ng.fit(warm, epochs=1).model, warm).predictions()
    before, start, cpu = peak(), time.perf_counter(), time.process_time()
    data = ng.from_tables(*files, "topic")
    row = {
        "read (s)": time.perf_counter() - start,
        "read (s of CPU)": time.process_time() - cpu,
        "read (MB)": (peak() - before) / 1e6,
        "read, estimated (MB)": sum(table_cost(f) * f.stat().st_size for f in files) / 1e6,
    }
    run = ng.fit(data, epochs=3)
    start, cpu = time.perf_counter(), time.process_time()
    ng.Predictor(run.model, data).save(folder / "run")
    return row | {
        "epoch (s)": run.seconds_per_epoch,
        "predict and save (s)": time.perf_counter() - start,
        "predict and save (s of CPU)": time.process_time() - cpu,
        "all (MB)": (peak() - before) / 1e6,
        "training, estimated (MB)": memory_needed(data, ng.NGAT, run.model.recipe, "numba") / 1e6,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", type=int, nargs="*", default=[100_000, 1_000_000])
    results = {}
    for n_edges in parser.parse_args().edges:
        pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
        with tempfile.TemporaryDirectory() as folder, pool:
            pool.submit(write_tables, Path(folder), n_edges).result()
            results[f"{n_edges:,} edges"] = pool.submit(measure, Path(folder)).result()
    table = pd.DataFrame(results)
    print(table.assign(ratio=table.iloc[:, -1] / table.iloc[:, 0]).round(3).to_string())


if __name__ == "__main__":
    main()

"""How an epoch's cost grows, and where it goes: python benchmarks/scaling.py [PART ...]

The parts are size, depth, shape, sharing and profile. None needs PyTorch.
"""

import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from measure import in_turn, ours, python, repeated, train

import ngat_np as ng
from ngat_np.backend import READABLE
from ngat_np.data import synthetic
from ngat_np.kernels.runtime.team import for_blocks
from ngat_np.kernels.runtime.threads import available_cores, use_threads

_GENERATED = """
import sys, ngat_np as ng
n = int(sys.argv[1])
run = ng.fit(ng.data.synthetic(n, 10 * n), recipe="paper", epochs=int(sys.argv[2]))
print(run.seconds_per_epoch)
"""


def size() -> None:
    """A generated graph with ten edges a node, and one ten times the size."""
    small, large = (
        python("-c", _GENERATED, "100000", "15"),
        python("-c", _GENERATED, "1000000", "4"),
    )
    for label, run in (("100,000", small), ("1,000,000", large)):
        print(f"{label} nodes: {float(run.output):.2f} s an epoch, {run.megabytes:,.0f} MB")
    ratio = float(large.output) / float(small.output)
    print(f"time {ratio:.1f} times, memory {large.megabytes / small.megabytes:.1f} times")


def depth() -> None:
    """24 layers against 6."""
    for dataset, epochs in (("cora", 20), ("pubmed", 4)):
        data = ng.load(dataset)
        shallow, deep = in_turn({k: ours(data, epochs, depth=k) for k in (6, 24)}, 4).values()
        print(f"{dataset}: depth 24 takes {deep / shallow:.1f} times as long as depth 6")


def shape() -> None:
    """A star against a ring with as many edges."""
    data, leaves = synthetic(100_001), np.arange(1, 100_001)
    timers = [
        ours(replace(data, graph=ng.Graph.from_edges(leaves, other, 100_001)), 3)
        for other in (0 * leaves, np.roll(leaves, 1))
    ]
    star, ring = in_turn(dict(enumerate(timers)), 2).values()
    print(f"star {1000 * star:.0f} ms, ring {1000 * ring:.0f} ms: {star / ring:.1f} times")


def sharing() -> None:
    """Two whole commands at once, each asking for every core."""

    def seconds(_: int) -> float:
        return json.loads(train("cora", 300, "--json").output)["runs"][0]["seconds_per_epoch"]

    with ThreadPoolExecutor(2) as pool:
        timers = {n: lambda n=n: list(pool.map(seconds, range(n))) for n in (1, 2)}
        alone, shared = in_turn(timers, 2).values()
    print(
        f"alone {1e3 * alone:.1f} ms, two at once {1e3 * shared:.1f} ms: {shared / alone:.1f} times"
    )


def profile() -> None:
    """Shares of an epoch, and the layers' rates beside the machine's."""
    spent: Counter[str] = Counter()

    def timed(name: str, function: Any) -> Any:
        def call(*args: Any) -> Any:
            start = time.perf_counter()
            result = function(*args)
            spent[name] += time.perf_counter() - start
            return result

        return call

    ops = ng.get_backend("numba")
    pair = map(timed, ("layers forward", "layers backward"), ops.fused_layer)
    # In place and after it has looked, since a changed copy would not use the fused layer.
    vars(ops).update(fused_layer=tuple(pair), swapped=[])
    for name in READABLE:
        vars(ops)[name] = timed(name.removesuffix("_backward"), getattr(ops, name))

    for dataset, epochs in (("cora", 200), ("pubmed", 40), ("physics", 15)):
        data = ng.load(dataset)
        ours(data, 1)()
        spent.clear()
        total = sum(ng.fit(data, recipe="paper", epochs=epochs, patience=epochs).history.seconds)
        print(f"{dataset}:", ", ".join(f"{k} {v / total:.0%}" for k, v in spent.most_common(6)))
        # A layer and epoch: 4 dense products and 8 passes of 2d flops over the edges. It reads
        # or writes a row of d floats 22 times a node and 6 times an edge.
        n, e, d = data.graph.n_nodes, data.graph.n_edges, 32
        seconds = (spent["layers forward"] + spent["layers backward"]) / (5 * epochs)
        flops, traffic = 8 * n * d * d + 16 * e * d, 4 * d * (22 * n + 6 * e)
        print(f"  layers: {flops / seconds / 1e9:.0f} GFLOP/s, {traffic / seconds / 1e9:.0f} GB/s")

    cores = available_cores()
    square, long = np.ones((1024, 1024), "f4"), np.ones((cores, 2**26), "f4")
    with use_threads(cores):
        tasks = {"multiply": lambda *_: square @ square, "read": lambda k, _: long[k].max()}
        bounds = list(range(cores + 1))
        timers = {k: repeated(lambda t=task: for_blocks(t, bounds), 5) for k, task in tasks.items()}
        multiply, read = in_turn(timers, 2).values()
    print(f"machine: BLAS {cores * 2 * 1024**3 / multiply / 1e9:.0f} GFLOP/s", end=", ")
    print(f"reading main memory {long.nbytes / read / 1e9:.0f} GB/s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (size, depth, shape, sharing, profile)}
    for name in sys.argv[1:] or parts:
        parts[name]()

"""How an epoch's cost grows, and where it goes: python benchmarks/scaling.py [PART ...]

The parts are size, tasks, depth, shape, sharing, recipes and profile. None needs PyTorch.
"""

import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from larger import CASES
from measure import in_turn, ours, python, train

import ngat_np as ng
from ngat_np.backend import READABLE
from ngat_np.data import synthetic
from ngat_np.studies.paper.tables import markdown

HERE = Path(__file__).parent
_GENERATED = """
import sys, ngat_np as ng
sys.path.insert(0, sys.argv[1])
from scaling import generated
data = generated(sys.argv[2], int(sys.argv[3]))
print(ng.fit(data, recipe="paper", epochs=int(sys.argv[4])).seconds_per_epoch)
"""
PROFILED = (
    ("cora", 400, {"recipe": "paper"}),
    ("pubmed", 80, {"recipe": "paper"}),
    ("nci1", 12, {"recipe": "tuned", "model": "gin"}),
    ("esol", 60, {"recipe": "tuned"}),
)
COMMUNITY, INSIDE = 1000, 0.9  # its nodes, and the share of their edges that stay in it


def generated(kind: str, n: int) -> ng.Dataset:
    """Ten edges a node, at "random" or in "communities" that the nodes' numbers do not show.

    The split grows with the graph, or a layer could leave out most of the larger one.
    """
    data, rng = synthetic(n, 10 * n), np.random.default_rng(0)
    data = replace(data, split=np.split(rng.permutation(n)[: n // 5], [n // 10, 3 * n // 20]))
    if kind == "random":
        return data
    a, anywhere = np.arange(10 * n) % n, rng.integers(n, size=10 * n)
    b = np.where(rng.random(10 * n) < INSIDE, a - a % COMMUNITY + anywhere % COMMUNITY, anywhere)
    numbers = rng.permutation(n)
    return replace(data, graph=ng.Graph.from_edges(numbers[a], numbers[b], n))


def size() -> None:
    """A generated graph of 100,000 nodes, and one ten times the size."""
    for kind in ("communities", "random"):
        small, large = (
            python("-c", _GENERATED, str(HERE), kind, str(n), str(epochs))
            for n, epochs in ((10**5, 15), (10**6, 4))
        )
        for label, run in (("100,000", small), ("1,000,000", large)):
            print(f"{kind}, {label}: {float(run.output):.2f} s an epoch, {run.megabytes:,.0f} MB")
        ratio = float(large.output) / float(small.output)
        print(f"time {ratio:.1f} times, memory {large.megabytes / small.megabytes:.1f} times")


def tasks() -> None:
    """Each case of larger.py at its usual size, and at ten times that."""
    rows = []
    for case in CASES:
        small, large = (python(str(HERE / "larger.py"), case, times) for times in ("1", "10"))
        first, second = (float(run.output) for run in (small, large))
        seconds = f"{first:.2f}", f"{second:.2f}", f"{second / first:.1f}"
        rows.append([case, *seconds, *(f"{run.megabytes:,.0f}" for run in (small, large))])
    print(markdown(["Case", "Seconds", "At ten times", "Ratio", "MB", "MB at ten times"], rows))


def depth() -> None:
    """24 layers against 6."""
    for dataset, epochs in (("cora", 20), ("pubmed", 4)):
        data = ng.load(dataset)
        shallow, deep = in_turn({k: ours(data, epochs, depth=k) for k in (6, 24)}, 4).values()
        print(f"{dataset}: depth 24 takes {deep / shallow:.1f} times as long as depth 6")


def shape() -> None:
    """A star against a ring with as many edges. All nodes are scored, so none is left out."""
    data, leaves = synthetic(100_001), np.arange(1, 100_001)
    data = replace(data, split=[np.arange(k, 100_001, 3) for k in range(3)])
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


def recipes() -> None:
    """What users wait longest for, against the default recipe."""
    arms = {
        "tuned": {"recipe": "tuned"},
        "consistency": {"recipe": "consistency"},
        "ngat-plus": {"recipe": "tuned", "model": "ngat-plus"},
    }
    for dataset, epochs in (("cora", 30), ("pubmed", 8)):
        data = ng.load(dataset)
        seconds = in_turn({name: ours(data, epochs, **arm) for name, arm in arms.items()}, 3)
        print(f"{dataset}:", ", ".join(f"{k} {1000 * s:.1f} ms" for k, s in seconds.items()))


def profile() -> None:
    """The shares of an epoch."""
    spent: Counter[str] = Counter()

    def timed(name: str, function: Any) -> Any:
        def call(*args: Any) -> Any:
            start = time.perf_counter()
            result = function(*args)
            spent[name] += time.perf_counter() - start
            return result

        return call

    ops = ng.get_backend("numba")
    # Changed in place, since in a copy the kernels would step aside.
    vars(ops).update(swapped=[], is_kernel={name: ops.is_kernel(name) for name in READABLE}.get)
    for name in READABLE.keys() - {"adam_step"}:  # wrapped, it would run once for each parameter
        vars(ops)[name] = timed(name.removesuffix("_backward"), getattr(ops, name))

    for dataset, epochs, options in PROFILED:
        data = ng.load(dataset)
        ours(data, 1, **options)()
        spent.clear()
        total = sum(ng.fit(data, epochs=epochs, patience=epochs, **options).history.seconds)
        print(f"{dataset}:", ", ".join(f"{k} {v / total:.0%}" for k, v in spent.most_common(6)))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (size, tasks, depth, shape, sharing, recipes, profile)}
    for name in sys.argv[1:] or parts:
        parts[name]()

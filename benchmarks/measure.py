"""Ways to measure that a noisy machine cannot easily fool."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ngat_np as ng

Timer = Callable[[], list[float]]  # runs some epochs and returns the seconds of each

# The child's peak would include this process's, if this process were its parent.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def in_turn(timers: dict[Any, Timer], rounds: int) -> dict[Any, float]:
    """The median seconds of each. They take turns, so that a slow spell falls on all alike."""
    seconds: dict[Any, list[float]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            seconds[name] += timer()
            time.sleep(0.1)  # lets one's idle threads stop spinning before the next starts
    return {name: float(np.median(values)) for name, values in seconds.items()}


def ours(data: ng.Dataset, epochs: int, **options: Any) -> Timer:
    """Epochs of the paper's P-NGAT, or what the options name. The first only warms the caches."""
    options = {"recipe": "paper", "epochs": epochs + 1, "patience": epochs + 1} | options
    return lambda: ng.fit(data, **options).history.seconds[1:]


def repeated(function: Callable[[], Any], times: int) -> Timer:
    """Calls of any function, without the first."""

    def timer() -> list[float]:
        ends = [(function(), time.perf_counter())[1] for _ in range(times + 1)]
        return np.diff(ends).tolist()

    return timer


class Process(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory
    output: str


def python(*arguments: str, env: dict[str, str] | None = None) -> Process:
    """Run Python with these arguments, from start to exit."""
    command = [sys.executable, "-c", _LAUNCHER, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=env)
    if done.returncode:
        raise SystemExit(done.stderr)
    *output, last = done.stdout.splitlines()
    seconds, peak = map(float, last.split())
    return Process(
        seconds, peak / 1e6 * (1 if sys.platform == "darwin" else 1024), "\n".join(output)
    )


def train(dataset: str, epochs: int, *flags: str, env: dict[str, str] | None = None) -> Process:
    """Our whole command, for exactly this many epochs."""
    limits = "--epochs", str(epochs), "--patience", str(epochs)
    return python("-m", "ngat_np.train", dataset, "--recipe", "paper", *limits, *flags, env=env)


def kept(name: str) -> Path:
    """Where a long benchmark keeps its finished runs. Delete the file to start it afresh."""
    return Path(__file__).parent / "runs" / name


def mean_and_spread(values: Any) -> str:
    """In percent, with the sample standard deviation."""
    return f"{100 * np.mean(values):.1f} ± {100 * np.std(values, ddof=1):.1f}"

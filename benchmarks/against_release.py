"""Time each model here and in an earlier commit: python benchmarks/against_release.py COMMIT

Each side runs in a process of its own, and the two take turns. Needs git and an idle machine.
A folder that holds the package will do in place of the commit, and rows can be picked by name.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import in_turn, python

from ngat_np.studies.paper.tables import markdown

ROOT = Path(__file__).parents[1]
MODELS = {
    "P-NGAT": {"model": "p-ngat", "recipe": "paper"},
    "P-NGAT, tuned": {"model": "p-ngat"},
    "P-NGAT on NumPy": {"model": "p-ngat", "recipe": "paper", "backend": "numpy"},
    "GCN": {"model": "gcn", "recipe": "paper"},
    "GAT": {"model": "gat", "recipe": "paper"},
    "GraphSAGE": {"model": "sage", "recipe": "paper"},
    "ngat-plus": {"model": "ngat-plus"},
    "AGNN": {"model": "agnn", "recipe": "paper"},
    "P-NGAT on links": {"model": "p-ngat", "task": "links"},
}
ROWS = [
    *((name, "cora", 20, options) for name, options in MODELS.items()),
    *((name, "pubmed", 5, options) for name, options in MODELS.items()),
    ("GIN", "nci1", 2, {"model": "gin"}),
]
SERVE = """
import functools, json, sys
import ngat_np as ng
load = functools.cache(ng.load)
for line in sys.stdin:
    name, epochs, options = json.loads(line)
    run = ng.fit(load(name), epochs=epochs, patience=epochs, **options)
    print(json.dumps(run.history.seconds[1:]), flush=True)
"""


def serve(folder: Path) -> subprocess.Popen:
    """A Python that trains with the package in this folder, on request."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.Popen([sys.executable, "-c", SERVE], cwd=folder, env=env, **pipes)


def timer(side: subprocess.Popen, *request: object):
    """Epochs of one training on that side."""

    def epochs() -> list[float]:
        print(json.dumps(request), file=side.stdin, flush=True)
        return json.loads(side.stdout.readline())

    return epochs


def first_run(folder: Path) -> list[float]:
    """The seconds of `train cora` from start to exit, with no kernel in the cache."""
    with tempfile.TemporaryDirectory() as empty:
        env = os.environ | {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": empty}
        return [python("-P", "-m", "ngat_np.train", "cora", env=env).seconds]


def main(earlier: Path, picked: list[str]) -> None:
    """Print the median epoch of each side, and today's share of the earlier speed."""
    table = []
    with serve(earlier) as then, serve(ROOT) as now:
        for name, dataset, *request in ROWS:
            if not picked or name in picked or dataset in picked:
                timers = {side: timer(side, dataset, *request) for side in (then, now)}
                old, new = in_turn(timers, 9).values()
                times = f"{1000 * old:.2f}", f"{1000 * new:.2f}"
                table.append([name, dataset, *times, f"{old / new:.2f}"])
    if not picked or "first run" in picked:
        old, new = in_turn({x: lambda x=x: first_run(x) for x in (earlier, ROOT)}, 5).values()
        print(f"The first run: {old:.1f} s then, {new:.1f} s now, {old / new:.2f}")
    print(markdown(["Model", "Data set", "Then, ms", "Now, ms", "Then / now"], table))


if __name__ == "__main__":
    commit, *picked = sys.argv[1:]
    if Path(commit).is_dir():
        main(Path(commit).resolve(), picked)
    else:
        with tempfile.TemporaryDirectory() as folder:
            files = subprocess.check_output(["git", "archive", commit, "ngat_np"], cwd=ROOT)
            subprocess.run(["tar", "-x", "-C", folder], input=files, check=True)
            main(Path(folder), picked)

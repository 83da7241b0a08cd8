"""An epoch of ngat-plus against P-NGAT's: python benchmarks/plus_speed.py [DATASET ...]

Both have the paper's depth, width and dropout. They take turns, on one thread, and the time is
the processor's, so that other programs disturb it little.
"""

import sys
import time

import numpy as np

import ngat_np as ng
from ngat_np.settings import Recipe

ARMS = {
    "p-ngat": ("p-ngat", {}),
    "ngat-plus": ("ngat-plus", {}),
    "with batch norm": ("ngat-plus", {"norm": "batch"}),
}


def epochs(data, model, settings):
    """The milliseconds of each of a few epochs."""
    clock = []
    options = {"threads": 1, "on_epoch": lambda _: clock.append(time.process_time())}
    ng.fit(data, model, Recipe(epochs=12), **options, **settings)
    return 1000 * np.diff(clock)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("cora", "pubmed", "minesweeper", "tolokers"):
        data = ng.load(name)
        turns = [[epochs(data, *arm) for arm in ARMS.values()] for _ in range(3)]
        times = np.median(turns, axis=(0, 2))
        each = (f"{arm} {ms:.1f} ms ({ms / times[0]:.2f})" for arm, ms in zip(ARMS, times))
        print(f"{name}: {', '.join(each)}", flush=True)

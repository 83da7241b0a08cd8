"""P-NGAT on the paper's graphs, with memory: python benchmarks/five_graphs.py [DATASET ...]

Needs what `speed.py` needs. With all five data sets it draws figures/speed.png.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import in_turn, python, train
from speed import ROWS, best, race

from ngat_np.claims import BENCHMARKS
from ngat_np.plots.style import BLUE, GREY, ORANGE, new_figure
from ngat_np.studies.paper.tables import markdown, name

HERE = Path(__file__).parent
PEER = str(HERE / "peer.py")


def epoch(dataset: str) -> dict[str, float]:
    """Median seconds of both backends and of the peer's best form."""
    row = ROWS["p-ngat"]
    seconds = race(row, dataset, ("numba", "numpy"))
    peers = {"peer": best(row, seconds)[0][0], "pruned": best(row, seconds, pruned=True)[0][0]}
    return {name: seconds[name] for name in ("numba", "numpy")} | peers


def whole_command(epochs: int = 200) -> None:
    """From start to exit on Cora, with kernels cached and not."""
    timers = {
        "ours": lambda: [train("cora", epochs).seconds],
        "peer": lambda: [python(PEER, "cora", "sparse", str(epochs)).seconds],
    }
    warm, peer = in_turn(timers, 3).values()
    with tempfile.TemporaryDirectory() as empty:
        cold = train("cora", epochs, env=os.environ | {"NUMBA_CACHE_DIR": empty}).seconds
    print(
        f"Whole command, {epochs} epochs: {warm:.1f} s, peer {peer:.1f} s, {peer / warm:.1f} times"
    )
    print(f"First run, compiling: {cold - warm:.1f} s more")


def draw(times: dict[str, dict[str, float]]) -> None:
    """Speed relative to the peer, with the time of an epoch at each bar."""
    figure, ax = new_figure(size=(7, 4.2))
    kinds = {
        "peer": ("PyTorch Geometric, all nodes", GREY),
        "numpy": ("ngat_np, NumPy", ORANGE),
        "numba": ("ngat_np, numba", BLUE),
    }
    for k, (kind, (label, colour)) in enumerate(kinds.items()):
        ratios = [row["peer"] / row[kind] for row in times.values()]
        bars = ax.barh(
            np.arange(len(times)) + 0.28 * (k - 1), ratios, 0.26, color=colour, label=label
        )
        ax.bar_label(
            bars, [f"{1e3 * row[kind]:,.0f} ms" for row in times.values()], padding=3, size=8
        )
    ax.set_yticks(range(len(times)), map(name, times))
    ax.set_xlabel("epochs in the time that PyTorch Geometric takes for one")
    ax.margins(x=0.1)
    ax.invert_yaxis()
    ax.grid(False, axis="y")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(HERE.parent / "figures" / "speed.png", dpi=140)


def main(datasets: list[str]) -> None:
    """Print the comparison."""
    times, rows = {dataset: epoch(dataset) for dataset in datasets}, []
    for dataset, row in times.items():
        peaks = train(dataset, 3), python(PEER, dataset, "sparse", "3")
        ratios = row["peer"] / row["numba"], row["pruned"] / row["numba"]
        numbers = [*(f"{1000 * s:,.1f}" for s in row.values()), *(f"{r:.1f}" for r in ratios)]
        rows.append([name(dataset), *numbers, *(f"{peak.megabytes:,.0f}" for peak in peaks)])
    header = "Data set", "numba, ms", "NumPy, ms", "Peer, ms", "Pruned peer, ms"
    more = "Peer / numba", "Pruned / numba", "numba, MB", "Peer, MB"
    print(markdown([*header, *more], rows), flush=True)
    if tuple(datasets) == BENCHMARKS:
        draw(times)
    if "cora" in datasets:
        whole_command()


if __name__ == "__main__":
    main(sys.argv[1:] or list(BENCHMARKS))

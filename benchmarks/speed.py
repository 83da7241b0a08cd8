"""Time the paper's P-NGAT against PyTorch Geometric: python benchmarks/speed.py [DATASET ...]

Needs the extra `bench` and an idle machine. With all five data sets it draws figures/speed.png.
With the word `tasks` in their place, it times whole graphs and links, and with `esol` molecules.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import in_turn, ours, python, repeated, train
from peer import Peer, disagreement
from peer_molecules import MoleculePeer
from peer_tasks import GINPeer, LinkPeer

import ngat_np as ng
from ngat_np.claims import BENCHMARKS
from ngat_np.plots.style import BLUE, GREY, ORANGE, new_figure
from ngat_np.studies.paper.tables import markdown, name

HERE = Path(__file__).parent
PEER = str(HERE / "peer.py")


def epoch(dataset: str) -> dict[str, float]:
    """Median seconds of both backends and of the peer's best form."""
    data = ng.load(dataset)
    count = 12 if data.graph.n_nodes < 5000 else 2
    peers = {form: Peer(data, form) for form in ("sparse", "dense")}
    if not (error := disagreement(data, peers["sparse"])) < 1e-3:
        raise SystemExit(f"{dataset}: the peer computes something else (difference {error:.1e})")
    pruned = Peer(data, "sparse-pruned")
    if not (error := max(error, disagreement(data, pruned))) < 1e-3:
        raise SystemExit(f"{dataset}: the pruned peer computes something else ({error:.1e})")
    eager = in_turn({form: repeated(peer.epoch, count) for form, peer in peers.items()}, 1)
    # Dense has to win clearly, or noise could cost the peer its better form.
    form = "dense" if eager["dense"] < 0.9 * eager["sparse"] else "sparse"
    timers = {
        "numba": ours(data, 8 * count),
        "numpy": ours(data, count, backend="numpy"),
        form: repeated(peers[form].epoch, count),
        f"{form}-compiled": repeated(Peer(data, f"{form}-compiled").epoch, count),
        "pruned": repeated(pruned.epoch, count),
        "pruned-compiled": repeated(Peer(data, "sparse-pruned-compiled").epoch, count),
    }
    seconds = eager | in_turn(timers, 5 if count > 2 else 3)
    forms = ", ".join(f"{key} {1000 * value:.1f} ms" for key, value in seconds.items())
    print(f"{dataset}: loss and gradients agree to {error:.0e}; {forms}", flush=True)
    return {
        "numba": seconds["numba"],
        "numpy": seconds["numpy"],
        "peer": min(s for key, s in seconds.items() if key.startswith(("sparse", "dense"))),
        "pruned": min(s for key, s in seconds.items() if key.startswith("pruned")),
    }


def other_tasks() -> None:
    """An epoch of GIN on NCI1, and one of NGAT on Cora's links. Neither side averages weights."""
    for title, kind, dataset, options, count in (
        ("GIN on NCI1", GINPeer, "nci1", {"model": "gin", "averaging": 0}, 1),
        ("links on Cora", LinkPeer, "cora", {"task": "links"}, 15),
    ):
        peer = kind(data := ng.load(dataset))
        if not (error := peer.disagreement()) < 1e-3:
            raise SystemExit(f"{title}: the peer computes something else (difference {error:.1e})")
        timers = ours(data, count, recipe="tuned", **options), repeated(peer.epoch, count)
        mine, theirs = in_turn(dict(enumerate(timers)), 4).values()
        print(
            f"{title}: agree to {error:.0e}; {1e3 * mine:.1f} ms, peer {1e3 * theirs:.1f} ms, "
            f"{theirs / mine:.1f} times",
            flush=True,
        )


def molecules() -> None:
    """An epoch of `train esol`, against the peer with its own batching and with ours."""
    data = ng.load("esol")
    peers = {
        "its own batching": MoleculePeer(data, True),
        "our batching": MoleculePeer(data, False),
    }
    if not (error := max(peer.disagreement() for peer in peers.values())) < 1e-3:
        raise SystemExit(f"esol: the peer computes something else (difference {error:.1e})")
    timers = {name: repeated(peer.epoch, 4) for name, peer in peers.items()}
    seconds = in_turn({"ours": ours(data, 8, recipe="tuned", model="ngat-plus")} | timers, 5)
    mine = seconds.pop("ours")
    print(f"esol: loss and gradients agree to {error:.0e}; {1e3 * mine:.1f} ms")
    for form, theirs in seconds.items():
        print(f"peer with {form}: {1e3 * theirs:.1f} ms, {theirs / mine:.1f} times")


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
    if sys.argv[1:] == ["tasks"]:
        other_tasks()
    elif sys.argv[1:] == ["esol"]:
        molecules()
    else:
        main(sys.argv[1:] or list(BENCHMARKS))

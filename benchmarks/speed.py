"""Time every model against PyTorch Geometric: python benchmarks/speed.py [MODEL or DATASET ...]

Needs the extra `bench`, a C++ compiler for `torch.compile`, and an idle machine.
"""

import sys
from typing import Any, NamedTuple

from measure import in_turn, ours, repeated
from own_models import Dot
from peer import NGATPeer
from peer_molecules import MoleculePeer
from peer_nodes import DotPeer, GATPeer, GATv2Peer, GCNPeer, PlusPeer, SAGEPeer
from peer_tasks import GINPeer, LinkPeer

import ngat_np as ng
from ngat_np.studies.paper.tables import markdown

SPELL = 0.25  # seconds for which each program runs before the next takes its turn
ROUNDS = 7
BOTH = "cora", "pubmed"
TUNED = {"recipe": "tuned", "averaging": 0}  # the peers keep no running mean of the weights


class Row(NamedTuple):
    peer: Any
    datasets: tuple[str, ...]
    options: dict[str, Any]  # of `ng.fit`


ROWS = {
    "p-ngat": Row(NGATPeer, BOTH, {"model": "p-ngat", "recipe": "paper"}),
    "gcn": Row(GCNPeer, BOTH, {"model": "gcn", "recipe": "paper"}),
    "gat": Row(GATPeer, BOTH, {"model": "gat", "recipe": "paper"}),
    "gatv2": Row(GATv2Peer, BOTH, {"model": "gatv2", "recipe": "paper"}),
    "sage": Row(SAGEPeer, BOTH, {"model": "sage", "recipe": "paper"}),
    "ngat-plus": Row(PlusPeer, BOTH, TUNED | {"model": "ngat-plus", "consistency": 0}),
    "own": Row(DotPeer, BOTH, {"model": Dot, "recipe": "paper"}),
    "gin": Row(GINPeer, ("nci1",), TUNED | {"model": "gin"}),
    "molecules": Row(MoleculePeer, ("esol",), TUNED | {"model": "ngat-plus"}),
    "links": Row(LinkPeer, ("cora",), TUNED | {"model": "p-ngat", "task": "links"}),
}


def race(row: Row, dataset: str, backends: tuple[str, ...] = ("numba",)) -> dict[str, float]:
    """The median seconds of an epoch, for our backends and for each form of the peer."""
    data, timers, worst = ng.load(dataset), {}, 0.0
    for backend in backends:
        once = ours(data, 2, backend=backend, **row.options)()[-1]
        timers[backend] = ours(data, max(int(SPELL / once), 2), backend=backend, **row.options)
    for form in row.peer.forms:
        peer = row.peer(data, form, **row.options)
        if not (worst := max(peer.disagreement(), worst)) < 1e-3:
            raise SystemExit(f"{dataset}: the {form} peer computes something else ({worst:.1e})")
        timers[form] = repeated(peer.epoch, max(int(SPELL / repeated(peer.epoch, 1)()[0]), 1))
    seconds = in_turn(timers, ROUNDS)
    times = ", ".join(f"{name} {1000 * s:.2f} ms" for name, s in seconds.items())
    print(f"{row.peer.__name__}, {dataset}: gradients agree to {worst:.0e}; {times}", flush=True)
    return seconds


def best(row: Row, seconds: dict[str, float], pruned: bool = False) -> list[tuple[float, str]]:
    """The peer's fastest form with its seconds, if it has one of this kind."""
    return sorted((seconds[x], x) for x in row.peer.forms if ("pruned" in x) == pruned)[:1]


def main(picked: set[str]) -> None:
    """Print the table, or the rows with these models and data sets."""
    table = []
    for name in [name for name in ROWS if name in picked] or ROWS:
        row = ROWS[name]
        for dataset in [x for x in row.datasets if x in picked or picked <= ROWS.keys()]:
            mine = (seconds := race(row, dataset))["numba"]
            for theirs, form in best(row, seconds) + best(row, seconds, pruned=True):
                times = f"{1000 * mine:.1f}", f"{1000 * theirs:.1f}"
                table.append([name, dataset, *times, form, f"{theirs / mine:.1f}"])
    print(markdown(["Model", "Data set", "Ours, ms", "Peer, ms", "Form", "Peer / ours"], table))


if __name__ == "__main__":
    main(set(sys.argv[1:]))

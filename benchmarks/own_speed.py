"""A student's attention against PyTorch Geometric: python benchmarks/own_speed.py [DATASET ...]

The models are those of `own_models.py`, with the paper's recipe. Neither side skips any node,
except in the column that says so. Needs the extra `bench` and an idle machine.
"""

import sys
from typing import Any

from measure import in_turn, ours, repeated
from own_models import V2, Dot
from peer import Peer, disagreement
from torch.nn import functional
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax

import ngat_np as ng
from ngat_np.ops.activations import SLOPE
from ngat_np.studies.paper.tables import markdown, name


class OwnConv(MessagePassing):
    """Either score, as `TransformerConv` and `GATv2Conv` compute theirs."""

    def __init__(self, params: dict[str, Any]) -> None:
        super().__init__(aggr="add", node_dim=0)
        self.q, self.k, self.a = params["q"], params["k"], params.get("a")

    def forward(self, z: Any, edges: Any) -> Any:
        return self.propagate(edges, z=z, q=z @ self.q, k=z @ self.k)

    def message(self, q_i: Any, k_j: Any, z_j: Any, index: Any, size_i: int) -> Any:
        if self.a is None:
            scores = (q_i * k_j).sum(-1, keepdim=True) * z_j.shape[1] ** -0.5
        else:
            scores = functional.leaky_relu(q_i + k_j, SLOPE) @ self.a
        return softmax(scores, index, num_nodes=size_i) * z_j


def row(dataset: str, kind: type[ng.Model]) -> list[str]:
    """Our epoch, without and with skipping, beside the faster of the eager and compiled peer."""
    data = ng.load(dataset)
    peers = {form: Peer(data, form, kind, OwnConv) for form in ("sparse", "sparse-compiled")}
    if not (error := disagreement(data, peers["sparse"])) < 1e-3:
        raise SystemExit(f"{dataset}: the peer computes something else (difference {error:.1e})")
    count = 8 if data.graph.n_nodes < 5000 else 2
    skipping = type(kind.__name__, (kind,), {"works_on_blocks": True})
    timers = {model: ours(data, 4 * count, model=model) for model in (kind, skipping)}
    timers |= {form: repeated(peer.epoch, count) for form, peer in peers.items()}
    seconds = in_turn(timers, 3)
    times = [1000 * s for s in seconds.values()]
    ratio = min(times[2:]) / times[0]
    return [kind.__name__, name(dataset), *(f"{x:.1f}" for x in (*times, ratio))]


if __name__ == "__main__":
    rows = [row(one, kind) for kind in (Dot, V2) for one in sys.argv[1:] or ("cora", "pubmed")]
    times = "Ours, ms", "With `works_on_blocks`, ms", "Peer, ms", "Compiled peer, ms"
    print(markdown(["Score", "Data set", *times, "Best peer / ours"], rows))

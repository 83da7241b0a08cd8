"""The other models for nodes in PyTorch Geometric. `peer.py` has what they share.

`GATConv` and its kin draw their own dropout masks. So the attentions are written as those classes
write them, on `MessagePassing` and `softmax`, but take ours, and the gradients can be compared.
"""

from typing import Any

import torch
from peer import NGATPeer, Peer, drop
from torch.nn import functional
from torch_geometric.nn import GCNConv, MessagePassing
from torch_geometric.utils import softmax

from ngat_np.ops.activations import SLOPE
from ngat_np.ops.convolve import degree_weights


class GCNPeer(Peer):
    """With "csr", `GCNConv` is given the graph as a matrix, and mixes by one sparse product."""

    forms = *Peer.forms, "sparse-csr"

    def prepare(self) -> None:
        graph = self.data.graph
        weights = degree_weights(graph, self.model.power, self.model.params["w0"].dtype)
        self.weights, matrix = torch.tensor(weights), graph.matrix(weights)
        self.matrix = torch.sparse_csr_tensor(matrix.indptr, matrix.indices, matrix.data)
        self.conv = GCNConv(1, 1, normalize=False, bias=False)
        self.conv.lin = torch.nn.Identity()

    def mix(self, z: Any) -> Any:
        if "csr" in self.form:
            return self.conv(z, self.matrix)
        return self.conv(z, self.edges, self.weights)

    def network(self, z: Any, rows: Any, masks: list[Any]) -> Any:
        for k in range(1, self.recipe.depth):
            z = drop(self.activate(self.mix(z)), masks) @ self.params[f"w{k}"]
        return self.mix(z)[rows]


class SAGEPeer(GCNPeer):
    """It multiplies before it takes the mean, as we do. `SAGEConv` would average raw features."""

    def mix(self, z: Any) -> Any:
        own, around = z.chunk(2, dim=1)
        return own + super().mix(around)


class Attention(MessagePassing):
    """out_i = Σ_j softmax_j(score(t_i, s_j)) z_j."""

    def __init__(self) -> None:
        super().__init__(aggr="add", node_dim=0)

    def forward(self, edges: Any, score: Any, t: Any, s: Any, z: Any, keep: Any = None) -> Any:
        scores = score(t.index_select(0, edges[1]), s.index_select(0, edges[0]))
        weights = softmax(scores, edges[1], num_nodes=len(z))
        return self.propagate(edges, z=z, weights=weights if keep is None else weights * keep)

    def message(self, z_j: Any, weights: Any) -> Any:
        return weights.unsqueeze(-1) * z_j


def _dot(q_i: Any, k_j: Any) -> Any:
    return (q_i * k_j).sum(-1)


class GATPeer(Peer):
    def prepare(self) -> None:
        self.conv = Attention()

    def attend(self, z: Any, a: Any, masks: list[Any]) -> Any:
        z = z.view(len(z), *a.shape[:2])
        ends, messages = torch.einsum("nmd,mdk->knm", z, a), drop(z, masks)
        keep = masks.pop(0) if masks else None
        return self.conv(
            self.edges, lambda t, s: functional.leaky_relu(t + s, SLOPE), *ends, messages, keep
        )

    def network(self, z: Any, rows: Any, masks: list[Any]) -> Any:
        p = self.params
        out = self.attend(z, p["a0"], masks) + p["b0"]
        for k in range(1, self.recipe.depth):
            z = drop(self.activate(out.flatten(1)), masks) @ p[f"w{k}"]
            out = self.attend(z, p[f"a{k}"], masks) + p[f"b{k}"]
        return out[rows].mean(1)


class GATv2Peer(GATPeer):
    def attend(self, z: Any, a: Any, masks: list[Any]) -> Any:
        t, s = z.view(len(z), 2, *a.shape).unbind(1)
        keep = masks.pop(0) if masks else None

        def score(t_i: Any, s_j: Any) -> Any:
            return _dot(functional.leaky_relu(t_i + s_j, SLOPE), a)

        return self.conv(self.edges, score, t, s, drop(s, masks), keep)


class PlusPeer(Peer):
    """`ngat-plus`, for a recipe without normalisation."""

    def prepare(self) -> None:
        self.conv = Attention()

    def network(self, z: Any, rows: Any, masks: list[Any]) -> Any:
        p = self.params
        h = drop(self.activate(z + p["bias0"]), masks)
        for k in range(1, self.recipe.depth):
            keys = functional.normalize(h @ p[f"key{k}"])
            mixed = self.conv(self.edges, _dot, p[f"log_beta{k}"].exp() * keys, keys, h)
            own = torch.addmm(p[f"bias{k}"], h, p[f"own{k}"])
            h = h + drop(self.activate(torch.addmm(own, mixed, p[f"heard{k}"])), masks)
        return torch.addmm(p["bias"], h[rows], p["classifier"])


class DotPeer(NGATPeer):
    """The class `Dot` of own_models.py."""

    forms = Peer.forms

    def prepare(self) -> None:
        conv, p, scale = Attention(), self.params, self.recipe.hidden**-0.5
        self.conv = lambda z, edges: conv(edges, _dot, z @ (scale * p["q"]), z @ p["k"], z)

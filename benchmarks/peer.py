"""The paper's P-NGAT in PyTorch Geometric, as fast as it can easily be made.

`AGNNConv` with β fixed at 1 is Eq. 2-4. Outside its layers the peer has our savings: dropout
masks cut from raw random bits, self-loops added once, layer attention on the scored rows only,
sparse features with their transpose kept, and a fused Adam.

The form "pruned" also computes each layer only where it is needed, as we do.

As a script it is a user's whole program: python benchmarks/peer.py DATASET FORM EPOCHS
"""

import sys
import warnings
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch_geometric.nn import AGNNConv

import ngat_np as ng
from ngat_np.ops.activations import SLOPE
from ngat_np.ops.dropout import draw_mask
from ngat_np.recipes import get_recipe
from ngat_np.samplers.receptive_field import ReceptiveField
from ngat_np.tasks.objective import loss_and_gradients

warnings.filterwarnings("ignore", "Sparse ")


class SparseProduct(torch.autograd.Function):
    """X w. PyTorch's own backward would transpose X at every step."""

    @staticmethod
    def forward(context: Any, w: Any, x: Any, transposed: Any) -> Any:
        context.transposed = transposed
        return x @ w

    @staticmethod
    def backward(context: Any, d_out: Any) -> Any:
        return context.transposed @ d_out, None, None


def _blocks(model: ng.Model, data: ng.Dataset, rows: Any) -> tuple[Any, list[Any]]:
    """Our receptive field as tensors: its nodes, and each round's number of targets and edges."""
    field = ReceptiveField(model, model.prepare(data), rows, training=False)
    blocks = [field.inputs.graph_for(k) for k in range(1, model.recipe.depth)]
    each = [(b.n_nodes, torch.tensor(np.stack([b.sources, b.targets])).long()) for b in blocks]
    return torch.tensor(field.nodes).long(), each


class Peer:
    """Starts from the weights that our model has with seed 0."""

    def __init__(self, data: ng.Dataset, form: str, kind: Any = ng.NGAT, conv: Any = None) -> None:
        """For a subclass of NGAT as `kind`, `conv(params)` makes its `propagate`."""
        self.kind = kind
        self.recipe = recipe = get_recipe("paper", "p-ngat", data.name)
        self.rng = np.random.default_rng(0)
        ops = ng.get_backend("numpy")
        ours = kind(recipe, ops, data.n_features, data.n_classes, self.rng)
        self.params = {k: torch.tensor(p, requires_grad=True) for k, p in ours.params.items()}
        self.adam = torch.optim.Adam(
            self.params.values(), recipe.lr, weight_decay=recipe.weight_decay, fused=True
        )
        self.edges = torch.tensor(np.stack([data.graph.sources, data.graph.targets])).long()
        self.labels = torch.tensor(data.labels)
        self.train, self.val = torch.tensor(data.split.train), torch.tensor(data.split.val)
        self.conv = (
            conv(self.params) if conv else AGNNConv(requires_grad=False, add_self_loops=False)
        )
        self.activate = getattr(functional, recipe.activation)

        features = ours.prepare(data).features
        if form.startswith("sparse"):
            x, transposed = (
                torch.sparse_csr_tensor(m.indptr, m.indices, m.data, m.shape)
                for m in (features, features.T.tocsr())
            )
            self.embed = lambda w: SparseProduct.apply(w, x, transposed)
        else:
            self.embed = torch.tensor(features.toarray()).matmul
        self.layers = self._layers
        if "pruned" in form:
            self.layers = self._pruned_layers
            self.fields = {len(r): _blocks(ours, data, r) for r in data.split[:2]}
        if form.endswith("compiled"):
            torch.compiler.reset()  # else a second graph would get slower code, for any size
            self.layers = torch.compile(self.layers)

    def _layers(self, h: Any, rows: Any, masks: list[Any] | None) -> Any:
        params, picked = self.params, []
        for k in range(self.recipe.depth):
            h = self.activate(self.conv(h @ params[f"w{k}"], self.edges) if k else h)
            if masks:
                h = h * masks[k]
            picked.append(h[rows])
        return self._readout(torch.stack(picked))

    def _pruned_layers(self, h: Any, rows: Any, masks: list[Any] | None) -> Any:
        """The nodes are sorted by their distance from `rows`, so each layer takes a prefix."""
        order, rounds = self.fields[len(rows)]
        h, picked = h[order], []
        for k, (n, edges) in enumerate([(len(order), None), *rounds]):
            h = self.activate(self.conv(h @ self.params[f"w{k}"], edges)[:n] if k else h)
            if masks:
                h = h * masks[k][order[:n]]
            picked.append(h[: len(rows)])
        return self._readout(torch.stack(picked))

    def _readout(self, states: Any) -> Any:
        params = self.params
        scores = functional.leaky_relu(states @ params["theta"] / self.recipe.hidden**0.5, SLOPE)
        heads = torch.einsum("knm,knd->nmd", scores.softmax(0), states)
        return heads.flatten(1) @ params["classifier"]

    def loss(self) -> Any:
        """The training loss, with the same dropout masks as ours for the same generator."""
        h = self.embed(self.params["w0"])
        rates = [self.recipe.embedding_dropout] + [self.recipe.dropout] * (self.recipe.depth - 1)
        masks = [torch.from_numpy(draw_mask(h.shape, p, self.rng)) / (1 - p) for p in rates]
        return functional.cross_entropy(self.layers(h, self.train, masks), self.labels[self.train])

    def epoch(self) -> tuple[float, float]:
        """A training step and a validation pass. Returns validation loss and accuracy."""
        self.adam.zero_grad()
        self.loss().backward()
        self.adam.step()
        with torch.no_grad():
            logits = self.layers(self.embed(self.params["w0"]), self.val, None)
            right = logits.argmax(1) == self.labels[self.val]
            loss = functional.cross_entropy(logits, self.labels[self.val])
        return loss.item(), right.float().mean().item()


def disagreement(data: ng.Dataset, peer: Peer) -> float:
    """The largest relative difference in loss or a gradient, from the same weights and masks."""
    peer.epoch()  # away from the start, where symmetric weights could hide a transpose
    peer.rng = np.random.default_rng(1)
    peer.adam.zero_grad()
    loss = peer.loss()
    loss.backward()
    errors, rows = [], data.split.train
    for backend in ("numba", "numpy"):
        model = ng.fit(data, peer.kind, "paper", epochs=1, backend=backend).model
        model.params = {key: value.detach().numpy() for key, value in peer.params.items()}
        field = ReceptiveField(model, model.prepare(data), rows, training=True)
        rng = field.generator(np.random.default_rng(1))
        our_loss, grads = loss_and_gradients(
            model, field.inputs, field.rows, data.labels[rows], 0, rng
        )
        errors.append(abs(our_loss / loss.item() - 1))
        for key, grad in grads.items():
            errors.append(
                np.linalg.norm(grad - peer.params[key].grad.numpy()) / np.linalg.norm(grad)
            )
    return float(np.max(errors))


if __name__ == "__main__":
    peer = Peer(ng.load(sys.argv[1]), sys.argv[2])
    print(min(peer.epoch() for _ in range(int(sys.argv[3]))))

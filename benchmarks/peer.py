"""Our models for nodes in PyTorch Geometric, as fast as they can easily be made.

Outside its layers a peer has our savings: dropout masks cut from raw random bits, self-loops added
once, a readout of the scored rows only, sparse features with their transpose kept, a fused Adam.
This file has what all peers share, and P-NGAT. `peer_nodes.py` has the others.

A *form* is some words joined by hyphens: "sparse" or "dense" features, and then perhaps "csr" for
the graph as a sparse matrix, "pruned" to skip the nodes that we skip, and "compiled".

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
from ngat_np.masks import MaskGenerator, draw_mask
from ngat_np.ops.activations import SLOPE
from ngat_np.samplers.receptive_field import ReceptiveField
from ngat_np.tasks import Nodes, model_for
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


class Features:
    """X, with dropout on its stored entries and on its rows."""

    def __init__(self, features: Any, recipe: Any, sparse: bool = True) -> None:
        self.x, self.rates = features, (recipe.input_dropout, recipe.node_dropout)
        self.order = features.copy()
        self.order.data = np.arange(features.nnz)
        self.order = self.order.T.tocsr()  # where each entry of the transpose lies in X
        self.plain = self._both(features.data) if sparse else torch.tensor(features.toarray())

    def _both(self, values: Any) -> list[Any]:
        pairs = (self.x, values), (self.order, values.take(self.order.data))
        return [torch.sparse_csr_tensor(m.indptr, m.indices, data, m.shape) for m, data in pairs]

    def times(self, w: Any, rng: Any) -> Any:
        """X w, with our masks if there is a generator."""
        (rate, row_rate), x = self.rates, self.x
        if rng is None or not any(self.rates):
            is_dense = torch.is_tensor(self.plain)
            return self.plain @ w if is_dense else SparseProduct.apply(w, *self.plain)
        values = x.data * draw_mask(x.data.shape, rate, rng) / (1 - rate)
        out = SparseProduct.apply(w, *self._both(values))
        return out * mask((len(out), 1), row_rate, rng) if row_rate else out


def mask(shape: tuple[int, ...], rate: float, rng: Any) -> Any:
    """What our dropout multiplies by."""
    return torch.from_numpy(draw_mask(shape, rate, rng)) / (1 - rate)


def drop(x: Any, masks: list[Any]) -> Any:
    """Dropout with the next of the masks. In evaluation there are none."""
    return x * masks.pop(0) if masks else x


def edge_index(graph: ng.Graph) -> Any:
    """(2, E), with the self-loops."""
    return torch.tensor(np.stack([graph.sources, graph.targets])).long()


def adam_for(model: ng.Model, params: dict[str, Any]) -> Any:
    """A fused Adam that decays what the model decays."""
    learned = model.stages()[0].moving
    decays = {k: 0 if k in getattr(model, "own", ()) else model.encoder.decay(k) for k in learned}
    groups = [
        {"params": [params[k].requires_grad_() for k in learned if decays[k] == decay]}
        | {"weight_decay": decay}
        for decay in set(decays.values())
    ]
    return torch.optim.Adam(groups, model.recipe.lr, fused=True)


class _Masks(MaskGenerator):
    """Notes the shape and the rate of each mask that a model draws."""

    def __init__(self) -> None:
        super().__init__(np.random.PCG64(0))
        self.drawn: list[tuple[tuple[int, ...], float]] = []

    def mask(self, shape: tuple[int, ...], rate: float) -> Any:
        self.drawn.append((shape, rate))
        return super().mask(shape, rate)


class Peer:
    """Starts from our model's weights. A subclass has `network(X w0, rows, masks)`, the logits."""

    forms = "sparse", "sparse-compiled"

    def __init__(self, data: ng.Dataset, form: str, **options: Any) -> None:
        """The options are those of `ng.fit`."""
        self.data, self.form, self.options = data, form, options
        kind, self.rng = model_for(options.get("model"), None, data), np.random.default_rng(0)
        settings = {name: x for name, x in options.items() if name not in ("model", "recipe")}
        self.recipe = Nodes.recipe(options["recipe"], kind, data).changed(**settings)
        self.model = model = Nodes.build(kind, self.recipe, ng.get_backend("numpy"), data, self.rng)
        self.params = {name: torch.tensor(p) for name, p in model.params.items()}
        self.adam = adam_for(model, self.params)
        self.edges, self.labels = edge_index(data.graph), torch.tensor(data.labels)
        self.train, self.val = torch.tensor(data.split.train), torch.tensor(data.split.val)
        self.activate = getattr(functional, self.recipe.activation)
        inputs = model.prepare(data)
        self.features = Features(inputs.features, self.recipe, "sparse" in form)
        model.forward(inputs, data.split.train, noted := _Masks())
        self.masks = [one for one in noted.drawn if len(one[0]) > 1]  # the features' are flat
        self.prepare()
        if "compiled" in form:
            torch.compiler.reset()  # else a second graph would get slower code, for any size
            self.network = torch.compile(self.network)

    def prepare(self) -> None:
        """Make the layers."""

    def loss(self) -> Any:
        """The training loss, with the same dropout masks as ours for the same generator."""
        z = self.features.times(self.params["w0"], self.rng)
        masks = [mask(shape, rate, self.rng) for shape, rate in self.masks]
        return functional.cross_entropy(self.network(z, self.train, masks), self.labels[self.train])

    def epoch(self) -> tuple[float, float]:
        """A training step and a validation pass. Returns validation loss and accuracy."""
        self.adam.zero_grad()
        self.loss().backward()
        self.adam.step()
        with torch.no_grad():
            logits = self.network(self.features.times(self.params["w0"], None), self.val, [])
            right = logits.argmax(1) == self.labels[self.val]
            loss = functional.cross_entropy(logits, self.labels[self.val])
        return loss.item(), right.float().mean().item()

    def disagreement(self) -> float:
        """The largest relative difference from our loss or a gradient, on either backend."""
        self.epoch()  # away from the start, where symmetric weights could hide a transpose
        self.rng = np.random.default_rng(1)
        self.adam.zero_grad()
        (loss := self.loss()).backward()
        data, errors, rows = self.data, [], self.data.split.train
        for backend in ("numba", "numpy"):
            model = ng.fit(data, epochs=1, backend=backend, **self.options).model
            model.params = {name: p.detach().numpy() for name, p in self.params.items()}
            field = ReceptiveField(model, model.prepare(data), rows, training=True)
            rng = field.generator(np.random.default_rng(1))
            ours, grads = loss_and_gradients(
                model, field.inputs, field.rows, data.labels[rows], 0, rng
            )
            errors.append(abs(ours / loss.item() - 1))
            for name, grad in grads.items():
                gap = np.linalg.norm(grad - self.params[name].grad.numpy())
                errors.append(gap / np.linalg.norm(grad))
        return float(np.max(errors))


class NGATPeer(Peer):
    """`AGNNConv` with β fixed at 1 is Eq. 2-4."""

    forms = "sparse", "dense", "sparse-compiled", "sparse-pruned", "sparse-pruned-compiled"

    def prepare(self) -> None:
        self.conv = AGNNConv(requires_grad=False, add_self_loops=False)
        if "pruned" in self.form:
            self.fields = {len(rows): self._field(rows) for rows in self.data.split[:2]}
            self.network = self._pruned

    def network(self, h: Any, rows: Any, masks: list[Any]) -> Any:
        picked = []
        for k in range(self.recipe.depth):
            h = self.conv(h @ self.params[f"w{k}"], self.edges) if k else h
            h = drop(self.activate(h), masks)
            picked.append(h[rows])
        return self._readout(torch.stack(picked))

    def _field(self, rows: Any) -> tuple[Any, list[Any]]:
        """Our receptive field as tensors: its nodes, and each round's targets and edges."""
        field = ReceptiveField(self.model, self.model.prepare(self.data), rows, training=False)
        blocks = [field.inputs.graph_for(k) for k in range(1, self.recipe.depth)]
        return torch.tensor(field.nodes).long(), [(b.n_nodes, edge_index(b)) for b in blocks]

    def _pruned(self, h: Any, rows: Any, masks: list[Any]) -> Any:
        """The nodes are sorted by their distance from `rows`, so each layer takes a prefix."""
        order, rounds = self.fields[len(rows)]
        h, picked = h[order], []
        for k, (n, edges) in enumerate([(len(order), None), *rounds]):
            if k:  # not [:n], which torch.compile gets wrong here
                h = self.conv(h @ self.params[f"w{k}"], edges).index_select(0, torch.arange(n))
            h = self.activate(h)
            if masks:
                h = h * masks[k][order[:n]]
            picked.append(h[: len(rows)])
        return self._readout(torch.stack(picked))

    def _readout(self, states: Any) -> Any:
        params = self.params
        scores = functional.leaky_relu(states @ params["theta"] / self.recipe.hidden**0.5, SLOPE)
        heads = torch.einsum("knm,knd->nmd", scores.softmax(0), states)
        return heads.flatten(1) @ params["classifier"]


if __name__ == "__main__":
    peer = NGATPeer(ng.load(sys.argv[1]), sys.argv[2], recipe="paper")
    print(min(peer.epoch() for _ in range(int(sys.argv[3]))))

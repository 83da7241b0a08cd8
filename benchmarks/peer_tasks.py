"""GIN on whole graphs, and NGAT on links, in PyTorch Geometric: the networks of our recipes.

Both start from our weights, so that `speed.py` can check that they compute the same. They have the
savings of `peer.py`, draw their batches and negative pairs with our code, and use our AUC.
"""

from typing import Any

import numpy as np
import torch
from peer import SparseProduct
from torch.nn import functional
from torch_geometric.nn import AGNNConv, GINConv, global_add_pool

import ngat_np as ng
from ngat_np.metrics import auc
from ngat_np.ops.activations import SLOPE
from ngat_np.ops.dropout import draw_mask
from ngat_np.tasks.graphs import Graphs
from ngat_np.tasks.links import Links


def _edges(graph: ng.Graph) -> Any:
    return torch.tensor(np.stack([graph.sources, graph.targets])).long()


class TaskPeer:
    """`loss(batch)` is what a subclass adds."""

    def __init__(self, task: Any) -> None:
        self.task, self.recipe, self.rng = task, task.model.recipe, np.random.default_rng(0)
        self.params = {k: torch.tensor(p) for k, p in task.model.params.items()}
        learned = [self.params[k].requires_grad_() for k in task.model.stages()[0].moving]
        self.adam = torch.optim.Adam(learned, self.recipe.lr, fused=True)

    def epoch(self) -> float:
        """The steps of one epoch, and a validation pass."""
        for batch in self.task.batches(self.rng):
            self.adam.zero_grad()
            self.loss(batch).backward()
            self.adam.step()
        with torch.no_grad():
            return self.validate()

    def disagreement(self) -> float:
        """The largest relative difference from our loss or a gradient of ours, on one batch."""
        batch = next(iter(self.task.batches(self.rng)))
        self.rng = np.random.default_rng(1)
        (loss := self.loss(batch)).backward()
        ours, grads = self.task.loss_and_gradients(batch, 1, np.random.default_rng(1))
        theirs = {k: p.grad.numpy() for k, p in self.params.items() if p.grad is not None}
        size = max(np.abs(grad).max() for grad in theirs.values())
        gaps = [np.abs(grads[k] - grad).max() / size for k, grad in theirs.items()]
        return max(abs(ours / loss.item() - 1), *gaps)


class GINPeer(TaskPeer):
    def __init__(self, data: Any) -> None:
        super().__init__(Graphs(ng.fit(data, "gin", epochs=1).model, data, 0))
        self.conv = GINConv(torch.nn.Identity(), eps=0)
        self.validation = self._tensors(data.split.val)

    def _tensors(self, graphs: Any) -> tuple[Any, ...]:
        nodes, starts = self.task.data.batch(graphs)
        edges = _edges(nodes.graph)
        member = torch.tensor(np.repeat(np.arange(len(graphs)), np.diff(starts)))
        x, labels = torch.tensor(nodes.features.toarray()), self.task.data.labels[graphs]
        return x, edges[:, edges[0] != edges[1]], member, torch.tensor(labels)

    def _loss(self, x: Any, edges: Any, member: Any, labels: Any, training: bool) -> Any:
        p = self.params
        states = [x @ p["w0"]]
        for k in range(1, self.recipe.depth):
            h = self.conv(states[-1], edges) + p[f"epsilon{k}"] * states[-1]
            h = torch.addmm(p[f"c{k}"], torch.addmm(p[f"b{k}"], h, p[f"w{k}"]).relu(), p[f"v{k}"])
            norm = (p[f"{name}{k}"] for name in ("mean", "variance", "gain", "bias"))
            states.append(functional.batch_norm(h.relu(), *norm, training))
        pooled = global_add_pool(torch.cat(states, 1) @ p["classifier"], member, len(labels))
        hidden = torch.addmm(p["head_b1"], pooled, p["head_w1"]).relu()
        return functional.cross_entropy(torch.addmm(p["head_b2"], hidden, p["head_w2"]), labels)

    def loss(self, batch: Any) -> Any:
        return self._loss(*self._tensors(batch), training=True)

    def validate(self) -> float:
        return self._loss(*self.validation, training=False).item()


class LinkPeer(TaskPeer):
    def __init__(self, data: ng.Dataset) -> None:
        super().__init__(Links(ng.fit(data, task="links", epochs=1).model, data, 0))
        self.conv = AGNNConv(requires_grad=False, add_self_loops=False)

    def _scores(self, inputs: Any, pairs: Any, rng: Any) -> Any:
        p, recipe, edges = self.params, self.recipe, _edges(inputs.graph)
        features = self.task.model.encoder.noisy_features(inputs, rng)
        x, transposed = (
            torch.sparse_csr_tensor(m.indptr, m.indices, m.data, m.shape)
            for m in (features, features.T.tocsr() if rng else features)
        )
        h = SparseProduct.apply(p["w0"], x, transposed).tanh()
        if rng:
            rate = recipe.embedding_dropout
            h = h * (torch.from_numpy(draw_mask(h.shape, rate, rng)) / (1 - rate))
        states = [h]
        for k in range(1, recipe.depth):
            states.append(self.conv(states[-1] @ p[f"w{k}"], edges).tanh())
        stacked = torch.stack(states)
        weights = functional.leaky_relu(stacked @ p["theta"] / recipe.hidden**0.5, SLOPE).softmax(0)
        z = (weights * stacked).sum(0) @ p["classifier"]  # the recipe has one head
        z, (a, b) = recipe.length * functional.normalize(z), torch.tensor(pairs).T
        return (z.index_select(0, a) * z.index_select(0, b)).sum(1)

    def loss(self, batch: Any) -> Any:
        inputs, (pairs, truth) = batch
        scores = self._scores(inputs, pairs, self.rng)
        return functional.binary_cross_entropy_with_logits(scores, torch.tensor(truth).float())

    def validate(self) -> float:
        pairs, truth = self.task.split.val
        return auc(self._scores(self.task.inputs, pairs, None).numpy(), truth)

"""GIN on whole graphs, and NGAT on links, in PyTorch Geometric: the networks of our recipes.

Both start from our weights, so that `speed.py` can check that they compute the same. They have the
savings of `peer.py`, draw their batches and negative pairs with our code, and use our AUC.
"""

from typing import Any

import numpy as np
import torch
from peer import Features, adam_for, edge_index, mask
from torch.nn import functional
from torch_geometric.nn import AGNNConv, GINConv, global_add_pool

import ngat_np as ng
from ngat_np.metrics import auc
from ngat_np.ops.activations import SLOPE
from ngat_np.tasks.graphs import Graphs
from ngat_np.tasks.links import Links


class TaskPeer:
    """A subclass has `network`, `loss(batch)` and `validate()`."""

    forms: tuple[str, ...] = "eager", "compiled"

    def __init__(self, task: Any, form: str) -> None:
        self.task, self.recipe, self.rng = task, task.model.recipe, np.random.default_rng(0)
        self.params = {k: torch.tensor(p) for k, p in task.model.params.items()}
        self.adam = adam_for(task.model, self.params)
        if "compiled" in form:
            torch.compiler.reset()
            self.network = torch.compile(self.network, dynamic=True)  # batches differ in size

    def epoch(self) -> float:
        """The steps of one epoch, and a validation pass."""
        for batch in self.task.batches(self.rng):
            self.adam.zero_grad()
            self.loss(batch).backward()
            self.adam.step()
        with torch.no_grad():
            return self.validate()

    def disagreement(self) -> float:
        """The largest relative difference from our loss or a gradient of ours.

        It is the median of five batches, since rounding now and then moves a ReLU across its kink.
        """
        return float(np.median([self._difference(seed) for seed in range(5)]))

    def _difference(self, seed: int) -> float:
        batch = next(iter(self.task.batches(np.random.default_rng(seed))))
        self.rng = np.random.default_rng(1)
        self.adam.zero_grad()
        (loss := self.loss(batch)).backward()
        ours, grads = self.task.loss_and_gradients(batch, 1, np.random.default_rng(1))
        theirs = {k: p.grad.numpy() for k, p in self.params.items() if p.grad is not None}
        size = max(np.abs(grad).max() for grad in theirs.values())
        gaps = [np.abs(grads[k] - grad).max() / size for k, grad in theirs.items()]
        return max(abs(ours / loss.item() - 1), *gaps)


class GINPeer(TaskPeer):
    def __init__(self, data: Any, form: str, **options: Any) -> None:
        super().__init__(Graphs(ng.fit(data, epochs=1, **options).model, data, 0), form)
        self.conv = GINConv(torch.nn.Identity(), eps=0)
        self.validation = self._tensors(data.split.val)

    def _tensors(self, graphs: Any) -> tuple[Any, ...]:
        nodes, starts = self.task.data.batch(graphs)
        edges = edge_index(nodes.graph)
        member = torch.tensor(np.repeat(np.arange(len(graphs)), np.diff(starts)))
        x, labels = torch.tensor(nodes.features.toarray()), self.task.data.labels[graphs]
        return x, edges[:, edges[0] != edges[1]], member, torch.tensor(labels)

    def network(self, x: Any, edges: Any, member: Any, labels: Any, training: bool) -> Any:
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
        return self.network(*self._tensors(batch), training=True)

    def validate(self) -> float:
        return self.network(*self.validation, training=False).item()


class LinkPeer(TaskPeer):
    def __init__(self, data: ng.Dataset, form: str, **options: Any) -> None:
        super().__init__(Links(ng.fit(data, epochs=1, **options).model, data, 0), form)
        self.conv = AGNNConv(requires_grad=False, add_self_loops=False)
        self.features = Features(self.task.inputs.features, self.recipe)

    def _scores(self, inputs: Any, pairs: Any, rng: Any) -> Any:
        z = self.features.times(self.params["w0"], rng)
        keep = mask(z.shape, self.recipe.embedding_dropout, rng) if rng else None
        return self.network(z, keep, edge_index(inputs.graph), torch.tensor(pairs))

    def network(self, z: Any, keep: Any, edges: Any, pairs: Any) -> Any:
        p, recipe = self.params, self.recipe
        h = z.tanh() if keep is None else z.tanh() * keep
        states = [h]
        for k in range(1, recipe.depth):
            states.append(self.conv(states[-1] @ p[f"w{k}"], edges).tanh())
        stacked = torch.stack(states)
        weights = functional.leaky_relu(stacked @ p["theta"] / recipe.hidden**0.5, SLOPE).softmax(0)
        z = (weights * stacked).sum(0) @ p["classifier"]  # the recipe has one head
        z, (a, b) = recipe.length * functional.normalize(z), pairs.T
        return (z.index_select(0, a) * z.index_select(0, b)).sum(1)

    def loss(self, batch: Any) -> Any:
        inputs, (pairs, truth) = batch
        scores = self._scores(inputs, pairs, self.rng)
        return functional.binary_cross_entropy_with_logits(scores, torch.tensor(truth).float())

    def validate(self) -> float:
        pairs, truth = self.task.split.val
        return auc(self._scores(self.task.inputs, pairs, None).numpy(), truth)

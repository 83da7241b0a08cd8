"""`ngat-plus` on molecules in PyTorch Geometric, from our weights and with our recipe."""

from typing import Any

import numpy as np
import torch
from peer_tasks import TaskPeer, _edges
from torch.nn import functional
from torch_geometric.data import Batch, Data
from torch_geometric.nn import MessagePassing, global_add_pool
from torch_geometric.utils import softmax

import ngat_np as ng
from ngat_np.ops.graph_pooling import SUM_DIVISOR
from ngat_np.tasks.graphs import Graphs


class Attention(MessagePassing):
    def forward(self, x: Any, edges: Any, bonds: Any, w: dict[str, Any]) -> Any:
        keys = functional.normalize(x @ w["key"])
        return self.propagate(edges, x=x, keys=keys, bonds=bonds, w=w)

    def message(
        self, x_j: Any, keys_i: Any, keys_j: Any, bonds: Any, w: Any, index: Any, size_i: Any
    ) -> Any:
        scores = w["log_beta"].exp() * torch.addmv((keys_i * keys_j).sum(1), bonds, w["edge_score"])
        weights = softmax(scores, index, num_nodes=size_i)
        return weights[:, None] * torch.addmm(x_j, bonds, w["edge"]).relu()


class MoleculePeer(TaskPeer):
    """With `collate`, batches are put together as its DataLoader does it, and else by our code."""

    def __init__(self, data: Any, collate: bool) -> None:
        super().__init__(Graphs(ng.fit(data, "ngat-plus", epochs=1).model, data, 0))
        model, self.layer = self.task.model, Attention()
        learned = model.stages()[0].moving
        decayed = [k for k in learned if k not in model.own and model.encoder.decay(k)]
        groups = (
            {"params": [self.params[k] for k in decayed], "weight_decay": self.recipe.weight_decay},
            {"params": [self.params[k] for k in learned if k not in decayed]},
        )
        self.adam = torch.optim.Adam(groups, self.recipe.lr, fused=True)
        self.targets = torch.tensor(model.label_kind.encode(data.labels)).float()
        self.molecules = None
        if collate:
            each = (self._tensors(np.array([g])) for g in range(len(data)))
            self.molecules = [Data(x, edges, bonds) for x, edges, bonds, _ in each]
        self.validation = self._tensors(data.split.val)

    def _tensors(self, graphs: Any) -> tuple[Any, ...]:
        if self.molecules:
            batch = Batch.from_data_list([self.molecules[g] for g in graphs])
            return batch.x, batch.edge_index, batch.edge_attr, batch.batch
        nodes, starts = self.task.data.batch(graphs)
        member = torch.tensor(np.repeat(np.arange(len(graphs)), np.diff(starts)))
        x, bonds = torch.tensor(nodes.features.toarray()), torch.tensor(nodes.graph.edge_features)
        return x, _edges(nodes.graph), bonds, member

    def _loss(self, graphs: Any, x: Any, edges: Any, bonds: Any, member: Any) -> Any:
        p, width = self.params, (self.recipe.hidden,)
        h = torch.addmm(p["bias0"], x, p["w0"]).relu()
        for k in range(1, self.recipe.depth):
            w = {name: p[f"{name}{k}"] for name in self.task.model.encoder.step_names}
            x = functional.layer_norm(h, width)
            from_self = torch.addmm(w["bias"], x, w["own"])
            h = h + torch.addmm(from_self, self.layer(x, edges, bonds, w), w["heard"]).relu()
        vectors = torch.addmm(p["bias"], functional.layer_norm(h, width), p["classifier"])
        sums, means = global_add_pool(vectors, member, len(graphs)).chunk(2, dim=1)
        pooled = torch.cat([sums / SUM_DIVISOR, means / member.bincount()[:, None]], dim=1)
        hidden = torch.addmm(p["head_b1"], pooled, p["head_w1"]).relu()
        answers = torch.addmm(p["head_b2"], hidden, p["head_w2"])
        return functional.mse_loss(answers[:, 0], self.targets[graphs])

    def loss(self, batch: Any) -> Any:
        return self._loss(batch, *self._tensors(batch))

    def validate(self) -> float:
        return self._loss(self.task.data.split.val, *self.validation).item()

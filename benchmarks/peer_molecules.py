"""`ngat-plus` on molecules in PyTorch Geometric, from our weights and with our recipe."""

from typing import Any

import numpy as np
import torch
from peer import edge_index
from peer_tasks import TaskPeer
from torch.nn import functional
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
    """Its batches are put together by our code, which is faster than its own DataLoader."""

    def __init__(self, data: Any, form: str, **options: Any) -> None:
        super().__init__(Graphs(ng.fit(data, epochs=1, **options).model, data, 0), form)
        model, self.layer = self.task.model, Attention()
        self.targets = torch.tensor(model.label_kind.encode(data.labels)).float()
        self.validation = self._tensors(data.split.val)

    def _tensors(self, graphs: Any) -> tuple[Any, ...]:
        nodes, starts = self.task.data.batch(graphs)
        member = torch.tensor(np.repeat(np.arange(len(graphs)), np.diff(starts)))
        x, bonds = torch.tensor(nodes.features.toarray()), torch.tensor(nodes.graph.edge_features)
        return x, edge_index(nodes.graph), bonds, member, self.targets[graphs]

    def network(self, x: Any, edges: Any, bonds: Any, member: Any, targets: Any) -> Any:
        p, width = self.params, (self.recipe.hidden,)
        h = torch.addmm(p["bias0"], x, p["w0"]).relu()
        for k in range(1, self.recipe.depth):
            w = {name: p[f"{name}{k}"] for name in self.task.model.encoder.step_names}
            x = functional.layer_norm(h, width)
            from_self = torch.addmm(w["bias"], x, w["own"])
            h = h + torch.addmm(from_self, self.layer(x, edges, bonds, w), w["heard"]).relu()
        vectors = torch.addmm(p["bias"], functional.layer_norm(h, width), p["classifier"])
        sums, means = global_add_pool(vectors, member, len(targets)).chunk(2, dim=1)
        sizes = global_add_pool(torch.ones(len(member), 1), member, len(targets))
        pooled = torch.cat([sums / SUM_DIVISOR, means / sizes], dim=1)
        hidden = torch.addmm(p["head_b1"], pooled, p["head_w1"]).relu()
        answers = torch.addmm(p["head_b2"], hidden, p["head_w2"])
        return functional.mse_loss(answers[:, 0], targets)

    def loss(self, batch: Any) -> Any:
        return self.network(*self._tensors(batch))

    def validate(self) -> float:
        return self.network(*self.validation).item()

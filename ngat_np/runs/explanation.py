"""Where a model looked: its attention over each node's neighbours, and over its layers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import ALL, Array, floats
from ngat_np.data.dataset import Dataset
from ngat_np.data.notes import count
from ngat_np.models.base import Model

MAX_SHOWN = 12  # neighbours in print and in the picture


def attention_of(model: Model, data: Dataset) -> tuple[Array, Array]:
    """What the model reports of a pass without dropout: (L, E) for edges, (K, N) for layers."""
    n, e = data.graph.n_nodes, data.graph.n_edges
    edges, layers = model.attention(model.forward(model.prepare(data), ALL)[1])
    edges = [np.mean(one, axis=1) if np.ndim(one) == 2 else one for one in edges]  # over heads
    of_edges = floats(edges, (-1, e)) if len(edges) else np.empty((0, e))
    return of_edges, np.empty((0, n)) if layers is None else floats(layers, (-1, n))


def headline(id: str, classes: list[str], probabilities: Array) -> str:
    """The predicted class, and the runner-up."""
    order = np.argsort(-probabilities, kind="stable")[:2]
    first, second = (f"{classes[k]} ({probabilities[k]:.1%})" for k in order)
    return f"{id}: predicted {first}, then {second}"


@dataclass(frozen=True, repr=False)
class Explanation:
    """One node's prediction. Attention shows where the model looked, which is not proof of why."""

    id: str
    classes: list[str]
    probabilities: Array  # (C,)
    # The node and its neighbours, heaviest first: id, predicted, weight (the mean over the
    # layers), then "layer 1", "layer 2", ... Empty if the edges' weights are not learned.
    neighbours: pd.DataFrame
    layers: Array  # (K,) the weight of layers 0 to K - 1; empty if the model has none

    @property
    def headline(self) -> str:
        """The prediction, and the runner-up."""
        return headline(self.id, self.classes, self.probabilities)

    def plot(self) -> Any:
        """A figure of the heaviest neighbours and of the layers' weights."""
        from ngat_np.plots.predictions import neighbours_and_layers

        shown = self.neighbours.head(MAX_SHOWN)
        return neighbours_and_layers(
            self.headline, self.id, int(self.probabilities.argmax()), list(shown.id),
            [self.classes.index(name) for name in shown.predicted], shown.weight.to_numpy(),
            len(self.neighbours) - 1, self.classes, self.layers,
        )  # fmt: skip

    def __repr__(self) -> str:
        lines = [self.headline]
        if len(self.neighbours):
            shown, rest = self.neighbours[:MAX_SHOWN], self.neighbours[MAX_SHOWN:]
            shown = shown.assign(id=shown.id.mask(shown.id == self.id, f"{self.id} (itself)"))
            equal = 1 / len(self.neighbours)
            lines += ["", f"Neighbours by attention (equal weights would be {equal:.3f})"]
            lines.append(shown.to_string(index=False, float_format="{:.3f}".format))
            if len(rest):
                lines.append(f"and {len(rest):,} more, with {rest.weight.sum():.3f} in all")
        else:
            lines += ["", "The model reports no attention over neighbours."]
        if len(self.layers):
            lines += ["", "Layers by weight"]
            for k in np.argsort(-self.layers, kind="stable"):
                reach = f"up to {count(k, 'edge')} away" if k else "its own features"
                lines.append(f"  layer {k}  {self.layers[k]:.3f}  {reach}")
        return "\n".join(lines)

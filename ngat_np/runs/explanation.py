"""Where a model looked for one prediction: at which nodes, and at which layers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import count
from ngat_np.errors import InputError

MAX_SHOWN = 12  # nodes in print and in the picture


@dataclass(frozen=True, repr=False)
class Explanation:
    """One prediction. Attention shows where the model looked, which is not proof of why."""

    id: str
    classes: list[str]
    probabilities: Array  # (C,)
    caption: str  # of `nodes`
    # Heaviest first, with id and weight: a graph's nodes, or a node and its neighbours. Those
    # also have "predicted", "layer 1", "layer 2", ... Empty if the weights are not learned.
    nodes: pd.DataFrame
    layers: Array  # (K,) the weight of layers 0 to K - 1; empty if the model has none

    @property
    def headline(self) -> str:
        """The predicted class, and the runner-up."""
        order = np.argsort(-self.probabilities, kind="stable")[:2]
        first, second = (f"{self.classes[k]} ({self.probabilities[k]:.1%})" for k in order)
        return f"{self.id}: predicted {first}, then {second}"

    @property
    def can_be_drawn(self) -> bool:
        """Whether there are neighbours or layers."""
        return "predicted" in self.nodes or len(self.layers) > 0

    def plot(self) -> Any:
        """A figure of the heaviest neighbours and of the layers' weights."""
        from ngat_np.plots.predictions import neighbours_and_layers

        if not self.can_be_drawn:
            raise InputError("a plot draws a node's neighbours, and this explains a whole graph")
        shown = self.nodes.head(MAX_SHOWN)
        return neighbours_and_layers(
            self.headline, self.id, int(self.probabilities.argmax()), list(shown.id),
            [self.classes.index(name) for name in shown.get("predicted", [])],
            shown.weight.to_numpy(), len(self.nodes) - 1, self.classes, self.layers,
        )  # fmt: skip

    def __repr__(self) -> str:
        lines = [self.headline, "", self.caption]
        shown, rest = self.nodes[:MAX_SHOWN], self.nodes[MAX_SHOWN:]
        if "predicted" in shown:
            shown = shown.assign(id=shown.id.mask(shown.id == self.id, f"{self.id} (itself)"))
        if len(shown):
            lines.append(shown.to_string(index=False, float_format="{:.3f}".format))
        if len(rest):
            lines.append(f"and {len(rest):,} more, with {rest.weight.sum():.3f} in all")
        if len(self.layers):
            lines += ["", "Layers by weight"]
            for k in np.argsort(-self.layers, kind="stable"):
                reach = f"up to {count(k, 'edge')} away" if k else "its own features"
                lines.append(f"  layer {k}  {self.layers[k]:.3f}  {reach}")
        return "\n".join(lines)

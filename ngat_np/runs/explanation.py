"""Where a model looked for one prediction: at which nodes, and at which layers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import Array
from ngat_np.data.notes import count
from ngat_np.errors import InputError
from ngat_np.label_kinds import LabelKind

MAX_SHOWN = 12  # nodes in print and in the picture


@dataclass(frozen=True, repr=False)
class Explanation:
    """One prediction. Attention shows where the model looked, which is not proof of why."""

    id: str
    classes: list[str]
    probabilities: Array  # (C,); for a number, (1,) the number itself
    caption: str  # of `nodes`
    # Heaviest first, with id and weight: a graph's nodes, or a node and its neighbours. Those
    # also have "predicted", "layer 1", "layer 2", ... Where the model learns no weights, there is
    # "effect" in place of "weight": see tasks/leaving_out.py.
    nodes: pd.DataFrame
    layers: Array  # (K,) the weight of layers 0 to K - 1; empty if the model has none
    label_kind: LabelKind

    @property
    def headline(self) -> str:
        """The prediction, in words."""
        return f"{self.id}: predicted {self.label_kind.headline(self.probabilities, self.classes)}"

    @property
    def can_be_drawn(self) -> bool:
        """Whether there are neighbours or layers."""
        return "predicted" in self.nodes or len(self.layers) > 0

    def plot(self) -> Any:
        """A figure of the heaviest neighbours or the largest effects, and of the layers."""
        from ngat_np.plots.predictions import effects_and_layers, neighbours_and_layers

        if not self.can_be_drawn:
            raise InputError("a plot draws a node's neighbours, and this explains a whole graph")
        shown = self.nodes.head(MAX_SHOWN)
        if "effect" in shown:
            names = list(self._ids(shown))
            return effects_and_layers(self.headline, self.caption, names, shown.effect, self.layers)
        own = self.label_kind.predicted(self.probabilities[None], self.classes)
        kinds, names = _colours(pd.Series([*own, *shown.get("predicted", [])]), self.classes)
        return neighbours_and_layers(
            self.headline, self.id, kinds[0], list(shown.id), kinds[1:],
            shown.weight.to_numpy(), len(self.nodes) - 1, names, self.layers,
        )  # fmt: skip

    def __repr__(self) -> str:
        lines = [self.headline, "", self.caption]
        shown, rest = self.nodes[:MAX_SHOWN], self.nodes[MAX_SHOWN:]
        if "predicted" in shown:
            shown = shown.assign(id=self._ids(shown))
        if len(shown):
            form = "{:.3f}" if "weight" in shown else "{:.4g}"  # an effect may be of any size
            lines.append(shown.to_string(index=False, float_format=form.format))
        if len(rest):
            total = f", with {rest.weight.sum():.3f} in all" if "weight" in rest else ""
            lines.append(f"and {len(rest):,} more{total}")
        if len(self.layers):
            lines += ["", "Layers by weight"]
            for k in np.argsort(-self.layers, kind="stable"):
                reach = f"up to {count(k, 'edge')} away" if k else "its own features"
                lines.append(f"  layer {k}  {self.layers[k]:.3f}  {reach}")
        return "\n".join(lines)

    def _ids(self, nodes: pd.DataFrame) -> pd.Series:
        return nodes.id.mask(nodes.id == self.id, f"{self.id} (itself)")


def _colours(predicted: pd.Series, classes: list[str]) -> tuple[list[int], list[str]]:
    """A number for each prediction, and their names. A class keeps its own; numbers get ranges."""
    if predicted.dtype.kind == "f":
        ranges = pd.cut(predicted, 3).cat
        return list(ranges.codes), [f"{x.left:g} to {x.right:g}" for x in ranges.categories]
    names = list(dict.fromkeys([*classes, *predicted]))
    return [names.index(text) for text in predicted], [name or "no label" for name in names]

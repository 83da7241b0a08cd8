"""A trained classifier of whole graphs, which answers in the user's ids and class names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import ALL, Array
from ngat_np.threads import use_threads
from ngat_np.ops.softmax import softmax
from ngat_np.runs.explanation import MAX_SHOWN, headline
from ngat_np.runs.predictor import Predictor


@dataclass(frozen=True, repr=False)
class GraphExplanation:
    """One graph's prediction, and the share that each of its nodes has in the pooled vector."""

    id: str
    classes: list[str]
    probabilities: Array  # (C,)
    pooling: str
    nodes: pd.DataFrame  # id and weight, heaviest first

    def __repr__(self) -> str:
        lines = [headline(self.id, self.classes, self.probabilities), ""]
        if self.pooling in ("sum", "mean"):
            advice = "Attention pooling and max pooling weigh them differently."
            return "\n".join([*lines, f"A {self.pooling} weighs all nodes alike. {advice}"])
        shown, rest = self.nodes[:MAX_SHOWN], self.nodes[MAX_SHOWN:]
        lines.append(f"Nodes by their share in {self.pooling} pooling")
        lines.append(shown.to_string(index=False, float_format="{:.3f}".format))
        if len(rest):
            lines.append(f"and {len(rest):,} more, with {rest.weight.sum():.3f} in all")
        return "\n".join(lines)


class GraphPredictor(Predictor):
    item = "graph"
    model: Any

    def explain(self, id: Any) -> GraphExplanation:
        """One graph's nodes by their weight in the pooling. For max, that is the columns won."""
        data, model, g = self.data, self.model, self._row(id)
        with use_threads(None):
            logits, cache = model.forward(model.prepare(data, np.array([g])), ALL)
        shares = cache.pool.shares.mean(axis=1)
        ids = data.nodes.ids[data.starts[g] : data.starts[g + 1]]
        table = pd.DataFrame({"id": ids, "weight": shares / shares.sum()})
        table = table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)
        chances = softmax(logits)[0]
        return GraphExplanation(data.ids[g], data.classes, chances, model.recipe.pooling, table)

    @property
    def _nodes(self) -> Any:
        return self.data.nodes

"""Where a model looked in one molecule."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ngat_np.arrays import ALL, Array
from ngat_np.data.molecules import Molecules
from ngat_np.data.own import with_names
from ngat_np.graph import Graph
from ngat_np.runs.explanation import Explanation
from ngat_np.tasks.base import attention_of
from ngat_np.tasks.leaving_out import GraphLead


@dataclass(frozen=True, repr=False)
class MoleculeExplanation(Explanation):
    """`nodes` are the atoms, which are numbered in the order of the SMILES."""

    smiles: str
    graph: Graph
    attention: dict[str, Array]  # the weights (E,) of the graph's edges, by layer
    pooling: Array | None  # (N,) the atoms' shares, unless the pooling weighs all alike

    @property
    def can_be_drawn(self) -> bool:
        """A molecule always can."""
        return True

    def plot(self) -> Any:
        """A figure of the molecule for each layer, with its bonds coloured by their attention."""
        from ngat_np.plots.structures import attention_on

        return attention_on(self.headline, self.smiles, self.graph, self.attention, self.pooling)


def explain_molecule(model: Any, data: Molecules, row: int) -> MoleculeExplanation:
    """An atom's weight is its share of all the attention that is paid, or else of the pooling."""
    atoms, _ = data.batch(np.array([row]))
    graph, (weights, _) = atoms.graph, attention_of(model.encoder, atoms)
    logits, cache = model.forward(model.prepare(data, np.array([row])), ALL)
    attention = {f"layer {k}": layer for k, layer in enumerate(weights, start=1)}
    shares = {name: graph.sum_by_source(layer) / graph.n_nodes for name, layer in attention.items()}
    pooling = model.node_shares(cache)
    measure = "of the attention" if shares else f"in {model.recipe.pooling} pooling"
    caption = f"Atoms by their share {measure}"
    names = with_names(data.nodes).ids[data.starts[row] : data.starts[row + 1]]
    ids = [name.partition(":")[2] for name in names]
    if shares or pooling is not None:
        weight = np.mean(list(shares.values()), axis=0) if shares else pooling
        more = {"pooling": pooling} if shares and pooling is not None else {}
        nodes = pd.DataFrame({"id": ids, "weight": weight, **shares, **more})
        nodes = nodes.sort_values("weight", ascending=False, kind="stable", ignore_index=True)
    else:
        lead = GraphLead(model, data, row)
        found = lead.of_nodes()
        nodes = pd.DataFrame({"id": np.take(ids, found.items), "effect": found.values})
        caption = lead.caption(found, "atom")
    if len(data) == 1:  # it was given by its SMILES, so nobody has seen the notes
        doubts = [f"Check: {text}" for topic, text in data.notes if topic == "Check"]
        caption = "\n\n".join([*doubts, caption])
    answer = model.label_kind.decode(logits)[0]
    return MoleculeExplanation(
        data.ids[row], data.classes, answer, caption, nodes, np.empty(0), model.label_kind,
        data.smiles[row], graph, attention, pooling,
    )  # fmt: skip

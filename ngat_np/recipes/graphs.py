"""Settings for classifying whole graphs. docs/whole-graphs.md says how they were chosen."""

from ngat_np.data.graph_set import GraphSet
from ngat_np.models import Model
from ngat_np.recipes.links import without_consistency
from ngat_np.recipes.published import Table
from ngat_np.settings import Recipe

# fmt: off
# Xu et al. 2019: five layers with the input, and one of the widths and batch sizes that they try.
PAPER = {
    "depth": 5, "hidden": 32, "batch_size": 128, "embedding_dropout": 0, "dropout": 0,
    "lr": 0.01, "weight_decay": 0, "epochs": 350, "patience": 50, "monitor": "accuracy",
}
TUNED: Table = {
    "*": PAPER | {"batch_size": 64, "lr": 0.005, "averaging": 0.9, "epochs": 200, "patience": 30},
    "proteins": {"depth": 3, "output_dropout": 0.5},
}
# NGAT of depth 1 is its embedding alone, so it pools nodes that have heard from no neighbour.
NO_EDGES = {"depth": 1, "aggregator": "none"}
# fmt: on


def graph_recipe(name: str, kind: type[Model], data: GraphSet) -> Recipe:
    """Every model gets the same training, so that a comparison shows the models."""
    if without_consistency(name, "graphs") == "paper":
        return Recipe().changed(**PAPER)
    return Recipe(**TUNED["*"] | TUNED.get(data.name, {}))

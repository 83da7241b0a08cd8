"""The recipes for `lookup`, `rings` and `trees`, which are the same for every model.

These tasks ask what a model can express, so there is no dropout, and it has just the rounds of
mixing that the task needs: with more, it finds ways around the limit that is to be shown.
"""

from ngat_np.recipes.named import get_recipe
from ngat_np.recipes.published import Table
from ngat_np.settings import Recipe

# fmt: off
_FREE = {
    "hidden": 32, "heads": 1, "embedding_dropout": 0, "dropout": 0, "weight_decay": 0,
    "lr": 0.01, "epochs": 500, "patience": 100, "monitor": "accuracy",
}
# The depth here counts the rounds of mixing.
PUZZLES: Table = {
    "lookup": _FREE | {"depth": 1, "lr": 0.03, "weight_decay": 5e-4},
    "rings": _FREE | {"depth": 5},
    "trees": _FREE | {"depth": 3, "heads": 4, "epochs": 300, "patience": 300},
}
# Their first layer already mixes. That of the others only embeds the features.
MIX_AT_ONCE = (
    "gcn", "mean-gcn", "gae", "sage", "gat", "gatv2", "jknet", "sgc", "grand-linear", "chebnet",
    "dagnn", "lightgcn",
)
# fmt: on


def puzzle_recipe(model: str, dataset: str, rounds: int | None = None) -> Recipe:
    """The training for one of the PUZZLES, with its own number of rounds or with these."""
    recipe = Recipe(**PUZZLES[dataset], laplacian=get_recipe("tuned", model).laplacian)
    depth = (rounds or recipe.depth) + (model not in MIX_AT_ONCE)
    # With one layer, a GCN would have no hidden state. A GAT then gets a classifier of its own.
    return recipe.changed(depth=depth if model in ("gat", "gatv2") else max(depth, 2))

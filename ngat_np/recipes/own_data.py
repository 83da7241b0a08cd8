"""Settings that suit the features of a user's own graph.

The named recipes were made for the benchmarks' word counts. The tables here are laid over them,
by the kind of features. They were chosen on validation data; docs/your-data.md says which.
"""

from typing import Any

from ngat_np.data.column_scaling import MIN_WORDS
from ngat_np.data.dataset import Dataset
from ngat_np.data.own import OwnData
from ngat_np.errors import choose
from ngat_np.models import Model, ancestor_name, model_class
from ngat_np.recipes.named import TABLES, get_recipe, is_ours
from ngat_np.recipes.plus import ON_OWN_DATA, SEARCHED, WITH_EDGE_FEATURES
from ngat_np.recipes.published import PUBLISHED, Table
from ngat_np.recipes.puzzles import PUZZLES, puzzle_recipe
from ngat_np.settings import Recipe

# fmt: off
# For every model and recipe. Scaling a row of measurements would lose their size, and dropping
# one of a few columns loses more than dropping one of many words.
INPUT: Table = {
    "counts": {},
    "measurements": {"scaling": "none", "input_dropout": 0},
    "mixed": {"scaling": "none"},
    "none": {"scaling": "length"},
}

# For NGAT and its ablations, in `tuned` and `consistency`.
_NGAT = {
    "activation": "relu", "init": "identity", "identity_decay": 0.5, "embedding_dropout": 0.5,
    "dropout": 0, "output_dropout": 0, "lr": 0.02, "weight_decay": 5e-4, "averaging": 0,
    "epochs": 500, "patience": 50, "monitor": "loss",
}
NGAT: Table = {
    # With rows of sum 1, weight decay wins over words that say little, and one class gets all.
    "counts": _NGAT | {"scaling": "length", "input_dropout": 0.5, "node_dropout": 0.5},
    "measurements": _NGAT | {
        "node_dropout": 0.2, "embedding_dropout": 0.2, "identity_decay": 0.01, "lr": 0.01,
    },
    "mixed": _NGAT | {"input_dropout": 0.3, "node_dropout": 0.3, "weight_decay": 1e-3},
    "none": _NGAT | {"input_dropout": 0.5, "node_dropout": 0.5},
}

# NGAT of depth 1 is its embedding and its classifier: a two-layer perceptron that sees no edge.
_PERCEPTRON = {"depth": 1, "aggregator": "none", "lr": 0.02, "patience": 50}
FEATURES_ONLY: Table = {
    "counts": _PERCEPTRON | {"scaling": "length", "input_dropout": 0.3},
    "measurements": _PERCEPTRON | {"embedding_dropout": 0.2},
    "mixed": _PERCEPTRON | {"input_dropout": 0.3},
}

# The named data sets on which P-NGAT was not tuned. There it runs as on a user's graph.
KINDS = {
    **dict.fromkeys(("wisconsin", "actor", "chameleon"), "counts"),
    **dict.fromkeys(("minesweeper", "tolokers", "lookalikes"), "measurements"),
}
# fmt: on


def recipe_for(name: str, model: str | type[Model], data: Dataset) -> Recipe:
    """The named recipe, changed to suit the features if the data is a user's own."""
    name, model = choose("recipe", name, TABLES), ancestor_name(model_class(model))
    if model in ("ngat-plus", "mean-plus") and (changes := for_edge_features(data)):
        return _suited(name, model, data.name, "measurements").changed(**changes)
    if not isinstance(data, OwnData):
        return named_recipe(name, model, data.name)
    return _suited(name, model, data.name, data.scaling.kind)


def named_recipe(name: str, model: str, dataset: str) -> Recipe:
    """The same for a named data set, which need not be loaded."""
    if dataset in PUZZLES and name == "tuned":
        return puzzle_recipe(model, dataset)
    if dataset in KINDS and model not in SEARCHED:
        return _suited(name, model, dataset, KINDS[dataset])
    return get_recipe(name, model, dataset)


def _suited(name: str, model: str, dataset: str, kind: str) -> Recipe:
    recipe = get_recipe(name, model, dataset)
    if is_ours(name, model):
        return recipe.changed(**ON_OWN_DATA.get(model, {}).get(kind, {}) | INPUT[kind])
    tuned = NGAT[kind] if name != "paper" and model not in PUBLISHED else {}
    return recipe.changed(**INPUT[kind] | tuned)


def for_edge_features(data: Dataset) -> dict[str, Any]:
    """What changes in the recipe of `ngat-plus` because this data's edges have features."""
    applies = data.graph.n_edge_features and feature_kind(data) == "measurements"
    return WITH_EDGE_FEATURES if applies else {}


def feature_kind(data: Dataset) -> str:
    """A key of the tables above. Without a reader's word for it, many columns are word counts."""
    if isinstance(data, OwnData):
        return data.scaling.kind
    return "counts" if data.n_features >= MIN_WORDS else "measurements"

"""Settings for predicting links. docs/links.md says how they were chosen."""

from ngat_np.data.dataset import Dataset
from ngat_np.data.own import OwnData
from ngat_np.errors import InputError, choose
from ngat_np.models import Model, ancestor_name
from ngat_np.recipes.named import RECIPES, get_recipe
from ngat_np.recipes.own_data import INPUT
from ngat_np.recipes.published import PUBLISHED, Table
from ngat_np.settings import Recipe

# fmt: off
# Kipf & Welling 2016. They keep the last epoch, and we the one that validates best.
GAE = {
    "depth": 2, "hidden": 32, "embedding_size": 16, "embedding_dropout": 0, "dropout": 0,
    "lr": 0.01, "weight_decay": 0, "epochs": 200, "patience": 200, "monitor": "auc",
}
TUNED: Table = {
    "*": {
        "depth": 3, "hidden": 64, "heads": 1, "embedding_size": 64, "length": 1.5,
        "activation": "tanh", "scaling": "length", "init": "identity", "identity_decay": 1,
        "input_dropout": 0.3, "embedding_dropout": 0.2, "dropout": 0,
        "lr": 0.01, "weight_decay": 0, "epochs": 500, "patience": 50, "monitor": "auc",
    },
    "pubmed": {
        "length": 2.5, "link_dropout": 0.4, "input_dropout": 0.1, "embedding_dropout": 0,
        "lr": 0.02, "averaging": 0.9, "epochs": 1000,
    },
}
# fmt: on


def link_recipe(name: str, kind: type[Model], data: Dataset) -> Recipe:
    """`paper`, and any recipe for `gae`, is GAE's training. `tuned` was chosen for NGAT."""
    name, model = without_consistency(name, "links"), ancestor_name(kind)
    if name == "paper" or model == "gae":
        return Recipe().changed(**GAE)
    recipe = Recipe(**TUNED["*"] | TUNED.get(data.name, {}))
    if model in PUBLISHED:
        recipe = recipe.changed(depth=min(get_recipe("tuned", model).depth, 3))
    return recipe.changed(**INPUT[data.scaling.kind]) if isinstance(data, OwnData) else recipe


def without_consistency(name: str, task: str) -> str:
    """The recipe's name, unless it is the one whose loss needs unlabelled nodes."""
    if (name := choose("recipe", name, RECIPES)) == "consistency":
        raise InputError(f"the recipe consistency is for nodes; for {task}, use tuned or paper")
    return name

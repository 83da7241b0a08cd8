"""The named recipes, as changes to the defaults of `Recipe`. docs/reproduction.md has the why.

In each table, "*" holds for every data set, and the entry for a data set goes on top of it.
"""

from ngat_np.errors import choose
from ngat_np.recipes.plus import OURS
from ngat_np.recipes.published import PUBLISHED, Table
from ngat_np.settings import Recipe

TABLES = ("paper", "tuned", "consistency")
RECIPES = (*TABLES, "plain")  # which a task makes from its `tuned`; see general.py

# fmt: off
# Section 5.2, with what it leaves open settled on validation data.
PAPER: Table = {"*": {"activation": "relu", "scaling": "none", "init": "identity"}}

_NOISY = {
    "scaling": "sum", "init": "identity", "identity_decay": 0.5,
    "input_dropout": 0.5, "node_dropout": 0.5, "embedding_dropout": 0.5, "dropout": 0,
    "lr": 0.01, "weight_decay": 1e-3, "epochs": 1000, "patience": 100,
}
_PUBMED = {
    "scaling": "length", "identity_decay": 5, "input_dropout": 0.6, "embedding_dropout": 0.8,
    "lr": 0.05, "weight_decay": 1e-2, "averaging": 0.95, "epochs": 400, "monitor": "accuracy",
}
_COAUTHOR = {"identity_decay": 5, "lr": 0.02, "epochs": 300, "patience": 30}

TUNED: Table = {
    "*": _NOISY,
    "cora": {"input_dropout": 0.7, "output_dropout": 0.5},
    "pubmed": _PUBMED | {"patience": 50},
    "cs": _COAUTHOR,
    "physics": _COAUTHOR,
}

CONSISTENCY: Table = {
    "*": _NOISY | {"consistency": 1, "passes": 2, "temperature": 0.5},
    "cora": {
        "identity_decay": 5, "input_dropout": 0.7, "node_dropout": 0, "embedding_dropout": 0.8,
        "lr": 0.02, "averaging": 0.95, "consistency": 3, "temperature": 0.3,
        "epochs": 800, "patience": 200,
    },
    "citeseer": {
        "depth": 4, "scaling": "length", "identity_decay": 5, "embedding_dropout": 0.2,
        "weight_decay": 1e-2, "averaging": 0.95, "consistency": 3,
        "epochs": 600, "patience": 200, "monitor": "accuracy",
    },
    "pubmed": _PUBMED | {"consistency": 2, "temperature": 0.2},
    "cs": _COAUTHOR | {"ramp": 30},
    "physics": _COAUTHOR | {"ramp": 30},
}
# fmt: on

_SHAPE = ("depth", "hidden", "heads", "output_heads", "activation", "laplacian")
_AGREEMENT = ("consistency", "passes", "temperature", "ramp")


def get_recipe(name: str = "tuned", model: str = "p-ngat", dataset: str = "*") -> Recipe:
    """The settings of a named recipe for this model and data set.

    For a model in PUBLISHED, `tuned` is its published settings, and `consistency` is NGAT's
    training with that model's shape. A model in OURS has one table, to which `consistency` adds
    NGAT's consistency loss if it has none. A model in both has its published settings as `paper`.
    """
    name = choose("recipe", name, TABLES)
    ngat = look_up({"paper": PAPER, "tuned": TUNED, "consistency": CONSISTENCY}[name], dataset)
    if is_ours(name, model):
        ours = look_up(OURS[model], dataset)
        add = name == "consistency" and not ours.consistency
        return ours.changed(**{key: getattr(ngat, key) for key in _AGREEMENT}) if add else ours
    if model not in PUBLISHED:
        return ngat
    published = look_up(PUBLISHED[model], dataset)
    if name == "consistency":
        return ngat.changed(**{key: getattr(published, key) for key in _SHAPE})
    return published


def is_ours(name: str, model: str) -> bool:
    """Whether the model takes this recipe from its table in OURS."""
    return model in OURS and not (name == "paper" and model in PUBLISHED)


def look_up(table: Table, dataset: str) -> Recipe:
    """The table's "*", with the data set's entry on top."""
    return Recipe(**table["*"] | table.get(dataset, {}))

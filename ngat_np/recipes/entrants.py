"""What `--model auto` chooses from. docs/auto.md has the why."""

from typing import NamedTuple

from ngat_np.data.dataset import Dataset
from ngat_np.recipes.named import get_recipe
from ngat_np.recipes.own_data import FEATURES_ONLY, INPUT, feature_kind, recipe_for
from ngat_np.recipes.plus import BY_FEATURES, DEEP
from ngat_np.settings import Recipe

ORDINARY, FEATURES_ALONE = "p-ngat, deep", "the features alone"
FEW_COLUMNS = 200  # these can feed a deep network, which many words would overfit

# The model and the recipe with the best mean validation score in `reproduce beyond`.
BEST = {
    "cora": ("p-ngat", "consistency"),
    "citeseer": ("p-ngat", "consistency"),
    "pubmed": ("grand-linear", "tuned"),
    "cs": ("p-ngat", "consistency"),
    "physics": ("p-ngat", "consistency"),
    "wisconsin": ("mean-plus", "tuned"),
    "actor": ("mean-plus", "tuned"),
    "chameleon": ("mean-plus", "tuned"),
    "minesweeper": ("mean-plus", "tuned"),
    "tolokers": ("mean-plus", "tuned"),
    "lookalikes": ("ngat-plus", "tuned"),
}


class Entrant(NamedTuple):
    model: str
    recipe: Recipe


def validated_best(dataset: str) -> Entrant | None:
    """What did best on this named data set, if it was searched."""
    if dataset not in BEST:
        return None
    model, recipe = BEST[dataset]
    return Entrant(model, get_recipe(recipe, model, dataset))


def entrants(data: Dataset, recipe: str) -> dict[str, Entrant]:
    """Who races on any other graph, by label. The named recipe is P-NGAT's."""
    kind, ordinary = feature_kind(data), recipe_for(recipe, "p-ngat", data)
    plus = Recipe(**BY_FEATURES[kind] | INPUT[kind])
    found = {
        ORDINARY: Entrant("p-ngat", ordinary),
        "p-ngat, shallow": Entrant("p-ngat", ordinary.changed(depth=3)),
        "ngat-plus": Entrant("ngat-plus", plus),
    }
    if kind == "none":
        degrees = plus.changed(**DEEP | {"reads": "degrees", "depth": 3})
        return found | {"ngat-plus on the degrees": Entrant("ngat-plus", degrees)}
    found[FEATURES_ALONE] = Entrant("p-ngat", Recipe(**FEATURES_ONLY[kind]))
    if data.n_features <= FEW_COLUMNS:
        found["ngat-plus, deep"] = Entrant("ngat-plus", plus.changed(**DEEP))
    return found

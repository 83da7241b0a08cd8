"""Two changes that hold for the recipes of every task."""

from ngat_np.models import Model
from ngat_np.models.own_settings import with_settings
from ngat_np.settings import SETTINGS, Recipe

NO_PENALTY = {name: 0 for name in SETTINGS if name.endswith(("dropout", "decay"))}
# fmt: off
PLAIN = {
    "scaling": "none", "averaging": 0, "consistency": 0, "passes": 1,
    "lr": 0.01, "epochs": 1000, "patience": 200,
}
# fmt: on


def plain(recipe: Recipe, kind: type[Model]) -> Recipe:
    """The same network, trained for long and with nothing that holds it back.

    Without a penalty the validation loss soon rises, while the answers still get better. So the
    answers pick the epoch.
    """
    recipe = with_settings(recipe, kind, NO_PENALTY)  # also a `dropout` that the class declares
    return recipe.changed(
        **PLAIN, monitor="accuracy" if recipe.monitor == "loss" else recipe.monitor
    )


def with_dropout(recipe: Recipe) -> Recipe:
    """For a model written from nothing, which reads `dropout`.

    NGAT's recipes leave that at 0 and drop after the embedding, so its rate is taken from there.
    """
    return recipe.changed(dropout=min(max(recipe.embedding_dropout, 0.2), 0.5))

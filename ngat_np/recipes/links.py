"""Settings for links. docs/links.md and docs/recommending.md say how ours were chosen."""

from ngat_np.graph import Graph
from ngat_np.recipes.published import Table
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

# On top of TUNED, between users and items.
RANKING = {"negatives": 8, "length": 0, "epochs": 60, "patience": 10}
LIGHTGCN = {
    "depth": 3, "embedding_size": 64, "scaling": "length", "negatives": 8, "lr": 0.1,
    "averaging": 0.95, "epochs": 60, "patience": 15, "monitor": "auc",
}
# fmt: on


def lightgcn_recipe(name: str, graph: Graph) -> Recipe:
    """`paper` has the authors' loss, with one rival. The weight decay follows the graph.

    The loss is a mean over the links, so the decay shrinks with their number. And the fewer links
    a node has, the more its vector must be held back.
    """
    links, nodes = max(graph.n_links, 1), int((graph.degrees > 1).sum())
    decay = min(2.5 * nodes / links, 1.2) / links
    recipe = Recipe().changed(**LIGHTGCN, weight_decay=decay)
    return recipe.changed(negatives=1) if name == "paper" else recipe

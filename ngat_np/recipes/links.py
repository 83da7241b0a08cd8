"""Settings for predicting links. docs/links.md says how ours were chosen."""

from ngat_np.recipes.published import Table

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
RANKING = {"negatives": 8, "length": 2.5, "epochs": 60, "patience": 10}
LIGHTGCN = {
    "depth": 3, "embedding_size": 64, "scaling": "length", "negatives": 8, "lr": 0.1,
    "averaging": 0.9, "epochs": 60, "patience": 10, "monitor": "auc",
}
# fmt: on
# LightGCN's weight decay is this over the number of links. The loss is a mean over the links, so a
# fixed decay would crush the vectors of a large table, and not hold back those of a small one.
DECAY_BY_LINK = 0.3

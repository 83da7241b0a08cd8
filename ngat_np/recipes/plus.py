"""The recipe `tuned` for the models beyond the paper, whose settings we chose ourselves.

The entries for named data sets come from benchmarks/search.py, which sees validation labels
only. "*" holds for every data set, and the entry for a data set goes on top of it.
"""

from ngat_np.recipes.published import PUBLISHED, Table

# fmt: off
_WORDS = {
    "depth": 2, "scaling": "length", "input_dropout": 0.3, "embedding_dropout": 0.5, "dropout": 0.2,
    "lr": 0.01, "weight_decay": 1e-2, "epochs": 200, "patience": 30, "monitor": "accuracy",
}
# For a few columns and many labels.
DEEP = {
    "depth": 6, "norm": "batch", "reads": "both", "sharpness": 1, "scaling": "none",
    "input_dropout": 0, "embedding_dropout": 0, "dropout": 0.1, "lr": 0.02, "weight_decay": 2e-3,
    "averaging": 0.9,
}
# Attention that starts sharp, and so much decay that learning the training nodes by heart does
# not pay.
_SHARP = {
    "depth": 4, "sharpness": 8, "scaling": "none", "input_dropout": 0, "embedding_dropout": 0,
    "dropout": 0.5, "lr": 0.02, "weight_decay": 0.5, "patience": 40,
}
_SMALL = {
    "norm": "none", "input_dropout": 0, "lr": 0.03, "weight_decay": 5e-3, "averaging": 0.9,
    "epochs": 300, "patience": 50,
}
# For many words and few labels.
_FEW_LABELS = {
    "depth": 3, "norm": "none", "input_dropout": 0.5, "node_dropout": 0.25, "dropout": 0.5,
    "lr": 0.02, "weight_decay": 2e-3, "averaging": 0.9, "consistency": 1, "ramp": 30, "epochs": 120,
}

PLUS: Table = {
    "*": _WORDS,
    **dict.fromkeys(("cora", "citeseer", "pubmed", "cs", "physics", "synthetic"), _FEW_LABELS),
    "wisconsin": _SMALL,
    "chameleon": {"depth": 3, "reads": "both", "weight_decay": 5e-4, "patience": 40},
    "minesweeper": DEEP | {"depth": 15, "dropout": 0.05, "patience": 60, "monitor": "auc"},
    "tolokers": DEEP | {
        "depth": 4, "sharpness": 3, "lr": 0.03, "weight_decay": 0, "epochs": 150, "monitor": "auc",
    },
    "lookalikes": _SHARP,
}
MEAN = PLUS | {"tolokers": PLUS["tolokers"] | {"depth": 6, "dropout": 0.2, "epochs": 200}}

# On a user's graph, by the kind of features. The loss picks the epoch, as it does for P-NGAT:
# accuracy would flatter the candidates of a race that use it.
_BY_LOSS = _WORDS | {"monitor": "loss", "epochs": 300, "patience": 50}
BY_FEATURES: Table = {
    "counts": _BY_LOSS | _SMALL,
    "measurements": _BY_LOSS | _SHARP | {"weight_decay": 0.25},
    "mixed": _BY_LOSS | _SMALL,
    "none": _BY_LOSS | {"depth": 3},
}
# On top of "measurements" if the edges have features. So much decay, and attention that starts so
# sharp, would leave nothing to learn from before the useful edges are found.
WITH_EDGE_FEATURES = {"depth": 3, "sharpness": 2, "dropout": 0.2, "weight_decay": 3e-2}

# The training of `ngat-plus`, with a small network on the two large graphs, to keep it quick.
_NARROW = {"hidden": 16, "heads": 2}
TRANSFORMER: Table = PLUS | {
    "*": _BY_LOSS | {"depth": 3, "weight_decay": 5e-4, "monitor": "accuracy"},
    "minesweeper": PLUS["minesweeper"] | _NARROW | {"depth": 6, "epochs": 150},
    "tolokers": PLUS["tolokers"] | _NARROW | {"depth": 3, "epochs": 80},
    "lookalikes": _BY_LOSS | DEEP | {"depth": 3},
}

GRAND: Table = {
    "*": {
        "depth": 4, "scaling": "length", "input_dropout": 0.2, "lr": 0.03, "weight_decay": 3e-2,
        "consistency": 2, "temperature": 0.1, "confidence": 0.4, "ramp": 30,
        "epochs": 120, "patience": 50, "monitor": "accuracy",
    },
    "pubmed": {
        "depth": 12, "input_dropout": 0, "node_dropout": 0.5, "weight_decay": 6e-2,
        "averaging": 0.9, "consistency": 1.5, "confidence": 0.67, "epochs": 200, "patience": 100,
    },
}

_AGREE = {"consistency": 1, "passes": 2}
_COAUTHOR = PUBLISHED["dagnn"]["cs"] | _AGREE | {"ramp": 30}
DAGNN: Table = PUBLISHED["dagnn"] | {
    "cora": _AGREE | {
        "lr": 0.02, "weight_decay": 1e-2, "averaging": 0.95, "consistency": 3, "epochs": 600,
    },
    "cs": _COAUTHOR | {"lr": 0.02, "weight_decay": 1e-4},
    "physics": _COAUTHOR,
}
# Of the tables by features for DAGNN and the residual GCN, only "counts" was searched.
_HOPS = {"depth": 10, "hidden": 32, "input_dropout": 0.5, "lr": 0.02, "epochs": 300, "patience": 50}
DAGNN_BY_FEATURES: Table = {
    "counts": _HOPS | {"scaling": "length", "weight_decay": 2e-2},
    "measurements": _HOPS | {"embedding_dropout": 0.2, "weight_decay": 5e-4},
    "mixed": _HOPS | {"input_dropout": 0.3, "weight_decay": 5e-3},
    "none": _HOPS | {"weight_decay": 5e-4},
}

_RESIDUAL = {
    "depth": 4, "norm": "batch", "dropout": 0.2, "lr": 0.01, "weight_decay": 1e-3,
    "epochs": 200, "patience": 40, "monitor": "accuracy",
}
_COLUMNS = {
    "depth": 6, "embedding_dropout": 0, "dropout": 0.1, "lr": 0.02, "weight_decay": 0,
    "averaging": 0.9,
}
RESIDUAL: Table = {
    "*": _RESIDUAL, **{name: _COLUMNS | {"monitor": "auc"} for name in ("minesweeper", "tolokers")},
}
RESIDUAL_BY_FEATURES: Table = {
    kind: _RESIDUAL | (_COLUMNS if kind == "measurements" else {}) | {"monitor": "loss"}
    for kind in BY_FEATURES
}
# fmt: on

# Those whose own table holds on the named graphs where neighbours differ, too.
SEARCHED = {"ngat-plus": PLUS, "mean-plus": MEAN, "transformer": TRANSFORMER, "resgcn": RESIDUAL}
OURS = SEARCHED | {"grand-linear": GRAND, "dagnn": DAGNN}
# Those that have settings of their own for a user's graph.
ON_OWN_DATA = {
    **dict.fromkeys(("ngat-plus", "mean-plus"), BY_FEATURES),
    "transformer": BY_FEATURES | {"measurements": TRANSFORMER["lookalikes"]},
    "dagnn": DAGNN_BY_FEATURES,
    "resgcn": RESIDUAL_BY_FEATURES,
}

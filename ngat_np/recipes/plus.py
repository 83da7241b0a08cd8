"""The recipe `tuned` for `ngat-plus` and `mean-plus`, and for `grand-linear`.

All come from benchmarks/search.py, which sees validation labels only. "*" holds for every data
set, and the entry for a data set goes on top of it.
"""

from ngat_np.recipes.published import Table

# fmt: off
_WORDS = {
    "depth": 2, "scaling": "length", "input_dropout": 0.3, "embedding_dropout": 0.5, "dropout": 0.2,
    "lr": 0.01, "weight_decay": 1e-2, "epochs": 300, "patience": 50, "monitor": "accuracy",
}
# A few columns, and many labels.
DEEP = {
    "depth": 6, "norm": "batch", "sharpness": 0.3, "scaling": "none", "input_dropout": 0,
    "embedding_dropout": 0, "dropout": 0.2, "lr": 0.02, "weight_decay": 0, "averaging": 0.8,
}
# Attention that starts sharp, and enough noise and decay that it is learned before the labels are.
_SHARP = {
    "depth": 4, "sharpness": 8, "scaling": "none", "input_dropout": 0, "embedding_dropout": 0,
    "dropout": 0.5, "lr": 0.02, "weight_decay": 0.1, "epochs": 200, "patience": 40,
}

PLUS: Table = {
    "*": _WORDS,
    "lookalikes": _SHARP,
}

# On a user's graph, by the kind of features.
_BY_LOSS = _WORDS | {"monitor": "loss"}  # as P-NGAT, so that a race is fair
BY_FEATURES: Table = {
    "counts": _BY_LOSS | {"weight_decay": 2e-2, "averaging": 0.9},
    "measurements": _BY_LOSS | _SHARP,
    "mixed": _BY_LOSS | {"depth": 3},
    "none": _BY_LOSS | {"depth": 3},
}

GRAND: Table = {
    "*": {
        "depth": 4, "scaling": "length", "input_dropout": 0.2, "lr": 0.03, "weight_decay": 3e-2,
        "consistency": 2, "temperature": 0.1, "confidence": 0.4, "ramp": 30,
        "epochs": 200, "patience": 100, "monitor": "accuracy",
    },
    "pubmed": {"depth": 8, "confidence": 0.67, "weight_decay": 6e-2},
}
# fmt: on

OURS = {"ngat-plus": PLUS, "mean-plus": PLUS, "grand-linear": GRAND}

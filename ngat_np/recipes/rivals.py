"""The best of GCN, GraphSAGE and GAT on each graph beyond the paper's, by validation score.

They come from the stages `baseline-*` of benchmarks/search.py.
"""

from typing import Any

# fmt: off
_WORDS = {
    "depth": 2, "scaling": "length", "input_dropout": 0.3, "dropout": 0.5, "lr": 0.01,
    "weight_decay": 5e-4, "epochs": 200, "patience": 40, "monitor": "accuracy",
}
_FEW_COLUMNS = {
    "depth": 4, "input_dropout": 0, "dropout": 0, "lr": 0.02, "weight_decay": 0, "averaging": 0.9,
    "epochs": 400, "patience": 60, "monitor": "auc",
}
RIVALS: dict[str, tuple[str, dict[str, Any]]] = {
    "wisconsin": ("sage", _WORDS | {
        "scaling": "none", "input_dropout": 0, "dropout": 0.2, "lr": 0.03, "weight_decay": 0.05,
        "averaging": 0.9, "epochs": 300, "patience": 50,
    }),
    "actor": ("sage", _WORDS | {"dropout": 0.2, "weight_decay": 0.01}),
    "chameleon": ("sage", _WORDS | {"depth": 5, "scaling": "none"}),
    "minesweeper": ("sage", _FEW_COLUMNS),
    "tolokers": ("sage", _FEW_COLUMNS | {"depth": 3}),
    "lookalikes": ("gcn", _FEW_COLUMNS | {
        "depth": 2, "dropout": 0.5, "weight_decay": 5e-4, "averaging": 0, "epochs": 200,
        "monitor": "accuracy",
    }),
}
# fmt: on

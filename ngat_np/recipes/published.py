"""The other models' settings as their authors published them, as changes to `Recipe`'s defaults.

"*" holds for every data set, and the entry for a data set goes on top of it.
docs/models.md says which of these we had to choose ourselves.
"""

from typing import Any

Table = dict[str, dict[str, Any]]

# None of these papers has settings for the Coauthor graphs, so Section 5.2's limits apply there.
_COAUTHOR: Table = {
    name: {"epochs": 500, "patience": 20, "monitor": "accuracy"} for name in ("cs", "physics")
}

# fmt: off
_GCN = {
    "depth": 2, "hidden": 16, "scaling": "sum", "input_dropout": 0.5,
    "lr": 0.01, "epochs": 200, "patience": 10,
}
_LANCZOS = {
    "depth": 2, "hidden": 64, "scaling": "sum", "lr": 0.01, "epochs": 200, "patience": 10,
}
# DeepWalk's width and its 80 walks a node, in 320 epochs before the probe's 100. Adam is ours.
_WALKS: Table = {
    "*": {
        "depth": 1, "heads": 1, "hidden": 128, "lr": 0.01, "weight_decay": 0, "averaging": 0.98,
        "epochs": 420, "patience": 420,
    },
    "blogcatalog": {"class_weights": "sqrt"},
}

PUBLISHED: dict[str, Table] = {
    "gcn": {"*": _GCN},  # Kipf & Welling 2017
    "gat": {  # Veličković et al. 2018
        "*": {
            "depth": 2, "hidden": 8, "heads": 8, "activation": "elu", "scaling": "sum",
            "input_dropout": 0.6, "dropout": 0.6, "attention_dropout": 0.6,
            "epochs": 1000, "patience": 100,
        },
        "pubmed": {"output_heads": 8, "lr": 0.01, "weight_decay": 1e-3},
        **_COAUTHOR,
    },
    "agnn": {  # Thekumparampil et al. 2018
        "*": {
            "depth": 5, "hidden": 16, "scaling": "sum", "input_dropout": 0.5,
            "embedding_dropout": 0, "dropout": 0, "output_dropout": 0.5,
            "lr": 0.01, "epochs": 1000, "patience": 100, "monitor": "accuracy",
        },
        "cora": {"depth": 4},
        "citeseer": {"lr": 0.005},
        "pubmed": {"lr": 0.008, "weight_decay": 1e-3},
        **_COAUTHOR,
        "cs": _COAUTHOR["cs"] | {"scaling": "length"},  # with sum 1 it stalls and stops early
    },
    "jknet": {  # Xu et al. 2018, at the six layers that the NGAT paper compares with
        "*": {"scaling": "none", "init": "identity", "input_dropout": 0.5},
    },
    "sgc": {  # Wu et al. 2019, who tuned the weight decay and never stop early
        "*": {
            "depth": 2, "scaling": "sum", "lr": 0.2, "weight_decay": 1.3e-5,
            "epochs": 100, "patience": 100,
        },
        "citeseer": {"weight_decay": 2.35e-5, "epochs": 150, "patience": 150},
        "pubmed": {"weight_decay": 7.4e-5},
    },
    "chebnet": {"*": _GCN},  # as Kipf & Welling 2017 ran it on these graphs
    "dagnn": {  # Liu, Gao & Ji 2020
        "*": {
            "depth": 10, "hidden": 64, "scaling": "sum", "input_dropout": 0.8,
            "embedding_dropout": 0.8, "lr": 0.01, "weight_decay": 5e-3,
            "epochs": 1000, "patience": 100,
        },
        "citeseer": {"input_dropout": 0.5, "embedding_dropout": 0.5, "weight_decay": 2e-2},
        "pubmed": {"depth": 20},
        **{  # the patience is ours, for cost
            name: {"depth": 5, "weight_decay": 0, "epochs": 300, "patience": 30}
            for name in ("cs", "physics")
        },
    },
    "dgi": {  # Veličković et al. 2019; the epochs include the probe's 100
        "*": {
            "depth": 1, "hidden": 512, "scaling": "sum", "lr": 0.001, "weight_decay": 0,
            "epochs": 600, "patience": 20,
        },
        "pubmed": {"hidden": 256, "epochs": 300},
    },
    "deepwalk": _WALKS,  # Perozzi et al. 2014
    "node2vec": _WALKS,
    "lanczosnet": {"*": _LANCZOS},  # Liao et al. 2019
    "adalnet": {"*": _LANCZOS},
    "label-propagation": {"*": {"epochs": 1}},  # Zhu et al. 2003; there is nothing to set
    "manireg": {  # Belkin et al. 2006 have a kernel machine, so these come from our own search
        "*": {
            "hidden": 32, "scaling": "length", "embedding_dropout": 0, "laplacian": 1, "lr": 0.02,
            "weight_decay": 3e-3, "epochs": 200, "patience": 30, "monitor": "accuracy",
        },
    },
    # These have no published settings for such graphs, so ours follow GCN's.
    "mean-gcn": {"*": _GCN},
    "sage": {"*": _GCN},
    "gae": {"*": _GCN},  # on nodes it is a GCN; recipes/links.py has its own settings
    "lightgcn": {"*": _GCN},  # on nodes; recipes/links.py has its own settings too
    "gin": {"*": _GCN | {"depth": 3, "scaling": "length", "output_dropout": 0.5, "patience": 50}},
    "vanilla-gnn": {"*": _GCN | {"activation": "tanh", "init": "identity", "output_dropout": 0.5}},
}
# Brody et al. 2022 have none for these data sets, so GATv2 gets GAT's. With a few columns and many
# labels that much dropout only hurts, and a vector for each edge asks for fewer heads.
_MANY_LABELS = {
    "heads": 2, "dropout": 0, "attention_dropout": 0, "lr": 0.05, "weight_decay": 0,
    "averaging": 0.8, "patience": 40, "monitor": "auc",
}
PUBLISHED["gatv2"] = PUBLISHED["gat"] | {
    "minesweeper": _MANY_LABELS | {"depth": 3, "epochs": 150},
    "tolokers": _MANY_LABELS | {"heads": 1, "epochs": 80},
}
# fmt: on

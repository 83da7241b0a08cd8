"""The stages of `search.py` for DAGNN, GCNII, the residual GCN and manifold regularisation.

A stage is (models, data sets, seeds, base settings, changes to try).
"""

# fmt: off
DAGNN = dict(
    depth=10, hidden=64, scaling="sum", input_dropout=0.8, embedding_dropout=0.8, lr=0.01,
    weight_decay=5e-3, epochs=1000, patience=100,
)
DAGNN_COAUTHOR = DAGNN | dict(depth=5, weight_decay=0, epochs=300, patience=30)
AGREE = dict(consistency=1, passes=2, temperature=0.3, averaging=0.95)
DAGNN_CORA = DAGNN | AGREE | dict(epochs=600)
RESIDUAL = dict(
    depth=4, hidden=64, norm="batch", scaling="length", embedding_dropout=0.5, dropout=0.5, lr=0.01,
    weight_decay=1e-3, epochs=200, patience=40, monitor="accuracy",
)
RESIDUAL_COLUMNS = dict(
    depth=6, norm="batch", embedding_dropout=0, dropout=0.1, lr=0.02, weight_decay=0,
    averaging=0.9, epochs=200, patience=40, monitor="auc",
)
RESIDUAL_2 = RESIDUAL | dict(scaling="none", dropout=0.2, hidden=32)
MANIREG = dict(
    hidden=32, scaling="length", input_dropout=0.5, lr=0.02, epochs=200, patience=30,
    monitor="accuracy",
)
MANIREG_2 = MANIREG | dict(laplacian=1, input_dropout=0, embedding_dropout=0)
DAGNN_OWN = dict(depth=10, scaling="length", input_dropout=0.5, lr=0.02, epochs=300, patience=50)
GCNII = dict(
    depth=32, hidden=64, scaling="sum", input_dropout=0.6, dropout=0.6, lr=0.01, epochs=1500,
    patience=100,
)

SPECTRAL_STAGES = {
    "dagnn-physics": (["dagnn"], ["physics"], 3, DAGNN_COAUTHOR, [
        {}, dict(weight_decay=1e-4), AGREE | dict(ramp=30, averaging=0),
    ]),
    "dagnn-cora": (["dagnn"], ["cora"], 2, DAGNN_CORA, [
        {}, dict(weight_decay=1e-3), dict(weight_decay=1e-3, consistency=3),
        dict(weight_decay=1e-3, input_dropout=0.5, node_dropout=0.5, embedding_dropout=0.5),
    ]),
    "resgcn-chameleon": (["resgcn"], ["chameleon"], 5, RESIDUAL, [
        {}, dict(norm="none"), dict(depth=6), dict(reads="both"), dict(scaling="none", dropout=0.2),
    ]),
    "dagnn-cora-2": (["dagnn"], ["cora"], 2, DAGNN_CORA | dict(consistency=3), [
        {}, dict(consistency=1.5, temperature=0.5), dict(weight_decay=1e-2, lr=0.02),
        dict(input_dropout=0.5, node_dropout=0.5, embedding_dropout=0.5, weight_decay=1e-2),
        dict(weight_decay=2e-3, monitor="accuracy", patience=150),
    ]),
    "gcnii-cora": (["gcnii"], ["cora"], 1, GCNII, [{}]),
    "resgcn-chameleon-2": (["resgcn"], ["chameleon"], 5, RESIDUAL | dict(scaling="none"), [
        {}, dict(dropout=0.2, embedding_dropout=0.2), dict(dropout=0.2, depth=3),
        dict(dropout=0.2, depth=5), dict(dropout=0.2, averaging=0.9), dict(dropout=0.2, hidden=32),
    ]),
    "resgcn-columns": (["resgcn"], ["minesweeper", "tolokers"], 1, RESIDUAL_COLUMNS, [{}]),
    "resgcn-chameleon-3": (["resgcn"], ["chameleon"], 5, RESIDUAL_2, [
        dict(depth=5), dict(depth=6), dict(hidden=16, depth=5), dict(monitor="loss"),
    ]),
    "manireg": (["manireg"], ["cora", "citeseer"], 1, MANIREG, [
        *(dict(laplacian=weight) for weight in (0, 0.03, 0.1, 0.3, 1)),
        dict(laplacian=0.1, input_dropout=0, embedding_dropout=0),
        dict(laplacian=1, input_dropout=0, embedding_dropout=0),
    ]),
    "manireg-2": (["manireg"], ["cora", "citeseer", "pubmed"], 1, MANIREG_2, [
        {}, dict(laplacian=0.3), dict(laplacian=3), dict(weight_decay=3e-3), dict(monitor="loss"),
    ]),
    "dagnn-counts": (["dagnn"], ["cora", "citeseer"], 1, DAGNN_OWN, [
        dict(weight_decay=decay) for decay in (5e-4, 5e-3, 2e-2)
    ]),
    "dagnn-cs": (["dagnn"], ["cs"], 2, DAGNN_COAUTHOR, [
        {}, AGREE | dict(ramp=30, averaging=0, weight_decay=1e-4, lr=0.02),
    ]),
}
# fmt: on

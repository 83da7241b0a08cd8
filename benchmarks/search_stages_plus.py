"""The stages of `search.py` for what lies beyond the paper.

A stage is (models, data sets, seeds, base settings, changes to try). Each later stage on a data
set starts from what did best in an earlier one.
"""

# fmt: off
AGNN_CORA = dict(
    depth=4, hidden=16, scaling="sum", input_dropout=0.5, embedding_dropout=0, dropout=0,
    output_dropout=0.5, lr=0.01, epochs=1000, patience=100, monitor="accuracy",
)
JKNET_PUBMED = dict(
    init="identity", input_dropout=0.5,
)
PLUS_LOOKALIKES = dict(
    depth=3, embedding_dropout=0.2, dropout=0.2, lr=0.01, epochs=300, patience=50,
    monitor="accuracy",
)
PLUS_WISCONSIN = dict(
    depth=3, dropout=0.2, lr=0.01, epochs=300, patience=50, monitor="accuracy", scaling="length",
    input_dropout=0.3,
)
GRAND_PUBMED = dict(
    depth=8, scaling="length", input_dropout=0.2, lr=0.03, weight_decay=0.03, consistency=2,
    temperature=0.1, confidence=0.67, ramp=30, epochs=200, patience=100, monitor="accuracy",
)
PLUS_LOOKALIKES_2 = dict(
    depth=3, embedding_dropout=0.2, dropout=0.2, lr=0.01, weight_decay=0.02, epochs=200,
    patience=40, monitor="accuracy", sharpness=5,
)
PLUS_CHAMELEON = dict(
    depth=3, scaling="length", input_dropout=0.3, dropout=0.2, lr=0.01, epochs=200, patience=40,
    monitor="accuracy",
)
PLUS_ACTOR = dict(
    depth=2, scaling="length", input_dropout=0.3, dropout=0.2, lr=0.01, epochs=200, patience=30,
    monitor="accuracy",
)
PLUS_TOLOKERS = dict(
    depth=3, hidden=16, embedding_dropout=0, dropout=0.1, lr=0.03, weight_decay=0, averaging=0.9,
    epochs=200, patience=40, monitor="auc", reads="both",
)
PLUS_MINESWEEPER = dict(
    depth=11, embedding_dropout=0, dropout=0.1, lr=0.02, weight_decay=0, averaging=0.9, epochs=250,
    patience=60, monitor="auc",
)
GRAND_PUBMED_2 = dict(
    depth=8, scaling="length", input_dropout=0.2, lr=0.03, weight_decay=0.06, consistency=2,
    temperature=0.1, confidence=0.67, ramp=30, epochs=300, patience=100, monitor="accuracy",
)
GRAND_OTHERS = dict(
    depth=4, scaling="length", input_dropout=0.2, lr=0.03, weight_decay=0.03, consistency=2,
    temperature=0.1, confidence=0.4, ramp=30, epochs=120, patience=50, monitor="accuracy",
)
PLUS_CS = dict(
    depth=3, scaling="length", input_dropout=0.5, node_dropout=0.25, lr=0.02, weight_decay=0.002,
    consistency=1, ramp=30, epochs=120, patience=30, monitor="accuracy", norm="none", averaging=0.9,
)
PLUS_MINESWEEPER_2 = dict(
    depth=9, embedding_dropout=0, dropout=0.2, lr=0.04, weight_decay=0, averaging=0.9, epochs=250,
    patience=60, monitor="auc", norm="batch", sharpness=0.3,
)
PLUS_TOLOKERS_2 = dict(
    depth=4, embedding_dropout=0, dropout=0.1, lr=0.03, weight_decay=0, averaging=0.9, epochs=150,
    patience=60, monitor="auc", norm="batch", sharpness=3, reads="both",
)
PLUS_LOOKALIKES_4 = dict(
    depth=3, embedding_dropout=0, lr=0.01, weight_decay=0.05, epochs=200, patience=40,
    monitor="accuracy", sharpness=5,
)
PLUS_CHAMELEON_2 = dict(
    depth=3, scaling="length", input_dropout=0.3, dropout=0.2, lr=0.01, epochs=200, patience=40,
    monitor="accuracy", reads="both",
)
PLUS_LOOKALIKES_6 = dict(
    depth=4, embedding_dropout=0, lr=0.01, weight_decay=0.05, epochs=200, patience=40,
    monitor="accuracy", sharpness=5,
)
PLUS_WISCONSIN_2 = dict(
    depth=2, dropout=0.2, lr=0.01, weight_decay=0.002, epochs=300, patience=50, monitor="accuracy",
    scaling="length", input_dropout=0.3, norm="none",
)
PLUS_LOOKALIKES_7 = dict(
    depth=4, embedding_dropout=0, lr=0.02, weight_decay=0.1, epochs=200, patience=40,
    monitor="accuracy", sharpness=8,
)
PLUS_MINESWEEPER_3 = dict(
    depth=13, embedding_dropout=0, dropout=0.1, lr=0.01, weight_decay=0, averaging=0.8, epochs=250,
    patience=60, monitor="auc", norm="batch",
)
PLUS_WISCONSIN_3 = dict(
    depth=2, dropout=0.2, lr=0.03, weight_decay=0.005, epochs=300, patience=50, monitor="accuracy",
    scaling="length", input_dropout=0.3, norm="none", averaging=0.9,
)
GRAND_PUBMED_3 = dict(
    depth=8, scaling="length", input_dropout=0.2, lr=0.03, weight_decay=0.06, consistency=2,
    temperature=0.1, confidence=0.67, ramp=30, epochs=200, patience=100, monitor="accuracy",
    averaging=0.9,
)
PLUS_LOOKALIKES_8 = dict(
    depth=4, embedding_dropout=0, lr=0.02, weight_decay=0.25, epochs=200, patience=40,
    monitor="accuracy", sharpness=8,
)
PLUS_MINESWEEPER_4 = dict(
    depth=11, embedding_dropout=0, dropout=0.1, lr=0.02, weight_decay=0.001, averaging=0.8,
    epochs=200, patience=60, monitor="auc", norm="batch",
)
GRAND_PUBMED_4 = dict(
    depth=8, scaling="length", lr=0.03, weight_decay=0.06, consistency=2, temperature=0.1,
    confidence=0.67, ramp=30, epochs=200, patience=100, monitor="accuracy", averaging=0.9,
    node_dropout=0.5,
)
PLUS_MINESWEEPER_5 = dict(
    depth=11, embedding_dropout=0, dropout=0.1, lr=0.02, weight_decay=0.002, averaging=0.9,
    epochs=200, patience=60, monitor="auc", norm="batch",
)
PLUS_WISCONSIN_4 = dict(
    depth=2, dropout=0.2, lr=0.03, weight_decay=0.005, epochs=300, patience=50, monitor="accuracy",
    scaling="length", norm="none", averaging=0.9,
)
PLUS_TOLOKERS_3 = dict(
    depth=3, embedding_dropout=0, dropout=0.1, lr=0.03, weight_decay=0.001, averaging=0.8,
    epochs=130, patience=30, monitor="auc", norm="batch", reads="both", sharpness=3,
)
ABLATION_LOOKALIKES = dict(
    depth=4, embedding_dropout=0, lr=0.02, weight_decay=0.5, epochs=200, patience=40,
    monitor="accuracy", sharpness=8,
)
GCN_CHAMELEON = dict(
    depth=5, hidden=64, embedding_dropout=0.2, dropout=0.2, weight_decay=0.001, epochs=200,
    patience=50, monitor="accuracy",
)
PLUS_CHAMELEON_7 = dict(
    depth=5, scaling="length", embedding_dropout=0.2, dropout=0.2, lr=0.01, weight_decay=0.01,
    epochs=200, patience=40, monitor="accuracy", reads="both", norm="batch", averaging=0.8,
)
PLUS_TOLOKERS_4 = dict(
    depth=4, embedding_dropout=0, dropout=0.1, lr=0.03, weight_decay=0, averaging=0.9, epochs=150,
    patience=30, monitor="auc", norm="batch", reads="both", sharpness=3,
)

PLUS_STAGES = {
    "agnn-cora": (["agnn"], ["cora"], 3, AGNN_CORA, [
        {}, dict(patience=1000), dict(hidden=64), dict(monitor="loss"), dict(output_dropout=0),
        dict(depth=3), dict(scaling="length", weight_decay=0.005),
    ]),
    "jknet-pubmed": (["jknet"], ["pubmed"], 2, JKNET_PUBMED, [
        {}, dict(init="glorot"), dict(weight_decay=0.01), dict(depth=2), dict(identity_decay=0.5),
    ]),
    "plus-lookalikes": (["ngat-plus"], ["lookalikes"], 1, PLUS_LOOKALIKES, [
        {}, dict(sharpness=5), dict(sharpness=5, weight_decay=0.02), dict(sharpness=5, norm="none",
        weight_decay=0.02),
    ]),
    "plus-wisconsin": (["ngat-plus"], ["wisconsin"], 5, PLUS_WISCONSIN, [
        {}, dict(norm="none"), dict(depth=1, norm="none"), dict(weight_decay=0.01), dict(depth=2,
        norm="none", weight_decay=0.002),
    ]),
    "grand-pubmed": (["grand-linear"], ["pubmed"], 1, GRAND_PUBMED, [
        {}, dict(passes=2), dict(weight_decay=0.06),
    ]),
    "plus-lookalikes-2": (["ngat-plus"], ["lookalikes"], 1, PLUS_LOOKALIKES_2, [
        dict(embedding_dropout=0, dropout=0), dict(embedding_dropout=0, dropout=0.5,
        weight_decay=0.05), dict(embedding_dropout=0, depth=2), dict(embedding_dropout=0,
        sharpness=10, weight_decay=0.1),
    ]),
    "plus-lookalikes-3": (["mean-plus"], ["lookalikes"], 1, PLUS_LOOKALIKES_2, [
        {},
    ]),
    "plus-chameleon": (["ngat-plus"], ["chameleon"], 3, PLUS_CHAMELEON, [
        {}, dict(reads="both"), dict(reads="both", weight_decay=0.01), dict(reads="both",
        norm="none"), dict(reads="degrees", depth=5),
    ]),
    "plus-actor": (["ngat-plus", "mean-plus"], ["actor"], 2, PLUS_ACTOR, [
        dict(norm="none"), dict(weight_decay=0.01),
    ]),
    "plus-tolokers": (["ngat-plus"], ["tolokers"], 1, PLUS_TOLOKERS, [
        {},
    ]),
    "plus-minesweeper": (["ngat-plus"], ["minesweeper"], 1, PLUS_MINESWEEPER, [
        dict(hidden=16, depth=13, dropout=0),
    ]),
    "grand-pubmed-2": (["grand-linear"], ["pubmed"], 1, GRAND_PUBMED_2, [
        dict(consistency=4), dict(weight_decay=0.1, lr=0.02),
    ]),
    "grand-others": (["grand-linear"], ["cora", "citeseer", "cs"], 1, GRAND_OTHERS, [
        {},
    ]),
    "plus-cs": (["ngat-plus"], ["cs"], 1, PLUS_CS, [
        {},
    ]),
    "plus-minesweeper-2": (["ngat-plus"], ["minesweeper"], 1, PLUS_MINESWEEPER_2, [
        {},
    ]),
    "agnn-cora-2": (["AGNNFirstFlat", "AGNNAllFlat"], ["cora"], 3, AGNN_CORA, [
        {},
    ]),
    "plus-tolokers-2": (["ngat-plus"], ["tolokers"], 1, PLUS_TOLOKERS_2, [
        {},
    ]),
    "plus-lookalikes-4": (["ngat-plus"], ["lookalikes"], 2, PLUS_LOOKALIKES_4, [
        {}, dict(depth=4), dict(monitor="loss", averaging=0.8),
    ]),
    "plus-lookalikes-5": (["mean-plus"], ["lookalikes"], 2, PLUS_LOOKALIKES_4, [
        {}, dict(depth=4),
    ]),
    "plus-chameleon-2": (["ngat-plus"], ["chameleon"], 5, PLUS_CHAMELEON_2, [
        {}, dict(input_dropout=0.7, dropout=0.5, averaging=0.8), dict(depth=5, node_dropout=0.5,
        lr=0.005), dict(norm="batch", input_dropout=0.7, dropout=0.5),
    ]),
    "plus-lookalikes-6": (["ngat-plus"], ["lookalikes"], 3, PLUS_LOOKALIKES_6, [
        {}, dict(dropout=0.75), dict(weight_decay=0.1, lr=0.02, sharpness=8), dict(norm="batch"),
        dict(output_dropout=0.5),
    ]),
    "plus-wisconsin-2": (["ngat-plus"], ["wisconsin"], 5, PLUS_WISCONSIN_2, [
        dict(hidden=32, monitor="loss"), dict(weight_decay=0.005, lr=0.03, monitor="loss",
        averaging=0.9), dict(norm="layer", weight_decay=0.02, monitor="loss", averaging=0.9),
    ]),
    "plus-lookalikes-7": (["ngat-plus"], ["lookalikes"], 3, PLUS_LOOKALIKES_7, [
        dict(weight_decay=0.25), dict(output_dropout=0.5, averaging=0.8, patience=80), dict(lr=0.05,
        dropout=0.3),
    ]),
    "plus-minesweeper-3": (["mean-plus"], ["minesweeper"], 1, PLUS_MINESWEEPER_3, [
        {},
    ]),
    "plus-wisconsin-3": (["ngat-plus"], ["wisconsin"], 5, PLUS_WISCONSIN_3, [
        {}, dict(input_dropout=0), dict(input_dropout=0, scaling="none", weight_decay=0.05),
        dict(reads="both", input_dropout=0, dropout=0.5),
    ]),
    "grand-pubmed-3": (["grand-linear"], ["pubmed"], 1, GRAND_PUBMED_3, [
        dict(node_dropout=0.5), dict(node_dropout=0.5, weight_decay=0.03, consistency=1,
        confidence=0.8), dict(consistency=1, input_dropout=0),
    ]),
    "plus-lookalikes-8": (["ngat-plus"], ["lookalikes"], 3, PLUS_LOOKALIKES_8, [
        dict(weight_decay=0.5),
    ]),
    "plus-minesweeper-4": (["mean-plus"], ["minesweeper"], 1, PLUS_MINESWEEPER_4, [
        {},
    ]),
    "plus-lookalikes-9": (["mean-plus"], ["lookalikes"], 3, PLUS_LOOKALIKES_8, [
        {}, dict(weight_decay=0.1), dict(weight_decay=0.5),
    ]),
    "grand-pubmed-4": (["grand-linear"], ["pubmed"], 1, GRAND_PUBMED_4, [
        dict(consistency=1.5, weight_decay=0.1), dict(consistency=1.5, depth=12),
    ]),
    "plus-minesweeper-5": (["mean-plus", "MeanNoOwnState"], ["minesweeper"], 1, PLUS_MINESWEEPER_5,
    [
        {},
    ]),
    "plus-wisconsin-4": (["ngat-plus", "mean-plus"], ["wisconsin"], 10, PLUS_WISCONSIN_4, [
        {}, dict(scaling="none", weight_decay=0.05),
    ]),
    "plus-tolokers-3": (["ngat-plus"], ["tolokers"], 1, PLUS_TOLOKERS_3, [
        {},
    ]),
    "plus-minesweeper-6": (["mean-plus"], ["minesweeper"], 1, PLUS_MINESWEEPER_5, [
        dict(depth=15, dropout=0.05, reads="both"),
    ]),
    "plus-chameleon-3": (["mean-plus"], ["chameleon"], 5, PLUS_CHAMELEON_2, [
        {}, dict(depth=5, node_dropout=0.5, lr=0.005), dict(weight_decay=0.03, averaging=0.8),
    ]),
    "plus-chameleon-4": (["ngat-plus"], ["chameleon"], 5, PLUS_CHAMELEON_2, [
        dict(weight_decay=0.03, averaging=0.8),
    ]),
    "plus-chameleon-5": (["mean-plus"], ["chameleon"], 5, PLUS_CHAMELEON_2, [
        dict(scaling="sum", input_dropout=0), dict(scaling="sum", input_dropout=0, depth=5,
        embedding_dropout=0.2, weight_decay=0.005), dict(input_dropout=0, embedding_dropout=0.2,
        dropout=0.5, weight_decay=0.1, depth=4),
    ]),
    "ablation-lookalikes": (["FixedSharpness", "FixedAtEight", "SharedKeys", "NoOwnState",
    "NoResidual"], ["lookalikes"], 3, ABLATION_LOOKALIKES, [
        {},
    ]),
    "ablation-wisconsin": (["FixedSharpness", "FixedAtEight", "SharedKeys", "NoOwnState",
    "NoResidual", "Neither"], ["wisconsin"], 10, PLUS_WISCONSIN_4, [
        {},
    ]),
    "gcn-chameleon": (["gcn"], ["chameleon"], 5, GCN_CHAMELEON, [
        {}, dict(depth=3, input_dropout=0.5),
    ]),
    "plus-chameleon-6": (["mean-plus"], ["chameleon"], 5, PLUS_CHAMELEON_2, [
        dict(depth=5, norm="batch", reads="degrees", input_dropout=0, embedding_dropout=0.2,
        weight_decay=0.01, averaging=0.8), dict(depth=4, input_dropout=0.5, embedding_dropout=0.7,
        dropout=0.5, output_dropout=0.5),
    ]),
    "plus-lookalikes-10": (["ngat-plus"], ["lookalikes"], 3, ABLATION_LOOKALIKES, [
        dict(norm="none"),
    ]),
    "plus-chameleon-7": (["mean-plus"], ["chameleon"], 5, PLUS_CHAMELEON_7, [
        dict(scaling="sum", weight_decay=0.03), dict(reads="degrees", weight_decay=0.03,
        dropout=0.5), dict(input_dropout=0.3, weight_decay=0.1),
    ]),
    "plus-wisconsin-5": (["ngat-plus"], ["wisconsin"], 10, PLUS_WISCONSIN_4, [
        dict(norm="layer"),
    ]),
    "plus-tolokers-4": (["mean-plus"], ["tolokers"], 2, PLUS_TOLOKERS_4, [
        dict(depth=6, dropout=0.2, epochs=200),
    ]),
}
# fmt: on

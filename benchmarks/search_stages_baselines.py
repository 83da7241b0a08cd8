"""The stages of `search.py` that look for the best of GCN, GraphSAGE and GAT on each new graph.

They start from the training that `auto` runs there, and get about as many candidates as it had.
"""

# fmt: off
_WORDS = dict(
    depth=2, scaling="length", input_dropout=0.3, dropout=0.5, lr=0.01, weight_decay=5e-4,
    epochs=200, patience=40, monitor="accuracy",
)
_FEW_COLUMNS = dict(
    depth=4, input_dropout=0, dropout=0.1, lr=0.02, weight_decay=0, averaging=0.9, epochs=200,
    patience=60, monitor="auc",
)
# For each graph: the seeds, the base settings, and the changes to try.
_GRAPHS = {
    "wisconsin": (10, _WORDS | dict(
        input_dropout=0, dropout=0.2, lr=0.03, weight_decay=5e-3, averaging=0.9, epochs=300,
        patience=50,
    ), [
        {}, dict(weight_decay=5e-4), dict(scaling="none", weight_decay=0.05), dict(depth=3),
        dict(input_dropout=0.3, dropout=0.5), dict(scaling="sum", weight_decay=5e-4),
    ]),
    "actor": (2, _WORDS, [dict(weight_decay=0.01, dropout=0.2), dict(weight_decay=1e-3)]),
    "chameleon": (5, _WORDS, [
        {}, dict(depth=3), dict(depth=5, dropout=0.2, input_dropout=0), dict(weight_decay=0.01),
        dict(scaling="none", depth=3, weight_decay=0.01), dict(scaling="none", depth=5),
        dict(scaling="sum", depth=4, input_dropout=0, weight_decay=0),
    ]),
    "minesweeper": (1, _FEW_COLUMNS, [{}, dict(depth=8, dropout=0), dict(dropout=0, epochs=400)]),
    "tolokers": (1, _FEW_COLUMNS, [{}, dict(depth=3, dropout=0, epochs=400)]),
    "lookalikes": (3, _FEW_COLUMNS | dict(dropout=0.5, averaging=0, monitor="accuracy"), [
        dict(depth=k, weight_decay=decay) for k in (2, 4) for decay in (5e-4, 0.01, 0.1, 0.5)
    ]),
}
# Four heads of 8 give GAT the width of the others.
_WIDTHS = {"gcn": {}, "sage": {}, "gat": dict(hidden=8, heads=4, activation="elu")}

BASELINE_STAGES = {
    f"baseline-{model}-{dataset}": ([model], [dataset], seeds, base | width, candidates)
    for dataset, (seeds, base, candidates) in _GRAPHS.items()
    for model, width in _WIDTHS.items()
}
# fmt: on

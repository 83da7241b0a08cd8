"""What the page shows of one node of a saved run, as JSON. web/run.js draws it."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse.csgraph import shortest_path

from ngat_np.arrays import Array, Sparse
from ngat_np.data.dataset import Split
from ngat_np.data.own import OwnData
from ngat_np.errors import InputError
from ngat_np.models import Model, model_name
from ngat_np.ops.softmax import softmax
from ngat_np.runs.explanation import MAX_SHOWN
from ngat_np.runs.influence import NoGradient, influence
from ngat_np.runs.predictor import Predictor
from ngat_np.tasks.base import attention_of

MAX_CLASSES, MAX_CHARACTERS = 8, 200


def load(folder: Path, backend: str | None, kind: type[Model] | None) -> Predictor:
    """The run, if it classifies nodes."""
    predictor = Predictor.load(folder, backend, model=kind)
    if predictor.task.head or not predictor.task.needs_labels:
        raise InputError(
            f"{folder} was trained for the task {predictor.task.name!r}, and the page shows only "
            f"runs that classify nodes. Use it with python -m ngat_np.predict {folder}"
        )
    return predictor


def describe(predictor: Predictor, id: str) -> dict[str, Any]:
    """The node's prediction, its attention, and what the gradient points to."""
    model, data = predictor.model, predictor.data
    ids = data.ids.tolist()
    node = ids.index(id if id in ids else predictor.explain(id).id)  # which names a near miss
    logits = model.forward(model.prepare(data), np.array([node]))[0][0].astype(float)
    order = np.argsort(-logits, kind="stable")
    of_edges, of_layers = attention_of(model, data)

    # The lead over the runner-up. Unlike the loss, it keeps a gradient when the model is sure.
    d_logits = np.zeros(len(logits))
    d_logits[order[:2]] = 1, -1
    gradient: str | dict[str, Any]
    try:
        shares = influence(model, data, node, d_logits)
        gradient = {"margin": d_logits @ logits} | _influences(shares, data, node)
        by_node = shares.sum(axis=1)
    except NoGradient as why:
        gradient, by_node = str(why), None

    graph = data.graph
    kinds = ", directed" if graph.directed else ""
    if graph.weights is not None:
        kinds += ", weighted"
    return {
        "id": _cut(ids[node]),
        "about": f"{model_name(type(model))} on {data.name}: {graph.n_nodes:,} nodes, "
        f"{graph.n_links:,} edges{kinds}",
        "truth": _truth(data, node),
        "classes": _ranking(softmax(logits), data.classes, order[:MAX_CLASSES]),
        "layers": of_layers[:, node].tolist(),
        "edges": _edges(predictor, node, of_edges, by_node),
        "gradient": gradient,
    }


def _truth(data: OwnData, node: int) -> str:
    if data.labels[node] < 0:
        return "It has no label."
    uses = dict(train="trained on", val="validated on", test="tested on")
    use = next((uses[name] for name, part in zip(Split._fields, data.split) if node in part), "")
    label = _cut(data.classes[data.labels[node]])
    return f"Its label is {label}, which the model was {use or 'not shown'}."


def _edges(predictor: Predictor, node: int, of_edges: Array, by_node: Array | None) -> dict:
    """The strongest edges into the node, its own among them, and the attention on the others."""
    data, graph = predictor.data, predictor.data.graph
    into = graph.edges_into(node)
    sources, attention = graph.sources[into], of_edges[:, into].astype(float)
    if len(attention):
        order, strength = "mean attention", attention.mean(axis=0)
    elif by_node is not None:
        order, strength = "gradient", np.abs(by_node[sources])
    elif graph.weights is not None:
        order, strength = "edge weight", graph.weights[into]
    else:
        order, strength = "their own number of edges", graph.degrees[sources]
    ranked = np.argsort(-strength, kind="stable")
    own = sources[ranked] == node
    shown = ranked[own | (np.cumsum(~own) < MAX_SHOWN)]
    predicted = predictor.model.predict(data).argmax(axis=1)
    top = [
        {
            "name": _cut(data.ids[sources[k]]),
            "itself": bool(sources[k] == node),
            "predicted": _cut(data.classes[predicted[sources[k]]]),
            "weight": None if graph.weights is None else graph.weights[into][k],
            "attention": attention[:, k].tolist(),
        }
        for k in shown
    ]
    rest = np.delete(attention, shown, axis=1).sum(axis=1).tolist()
    return {"top": top, "more": len(sources) - len(shown), "rest": rest, "order": order}


def _influences(shares: Sparse, data: OwnData, node: int) -> dict[str, Any]:
    """The largest sums of (N, F) by node and by feature, and each of those nodes' features."""
    names, by_node = data.feature_names, shares.sum(axis=1)
    # A row of the matrix lists a node's sources, so this walks against the arrows.
    hops = shortest_path(data.graph.matrix(np.ones(data.graph.n_edges)), "D", indices=node)
    nodes = _ranking(by_node, data.ids)
    for item, k in zip(nodes["top"], _largest(by_node)):
        item["hops"] = int(hops[k]) if np.isfinite(hops[k]) else -1
        item["features"] = _ranking(shares[[k]].toarray()[0], names)
    return {"nodes": nodes, "features": _ranking(shares.sum(axis=0), names)}


def _largest(values: Array) -> Array:
    return np.argsort(-np.abs(values), kind="stable")[: min(MAX_SHOWN, np.count_nonzero(values))]


def _ranking(values: Array, names: Any, shown: Array | None = None) -> dict[str, Any]:
    """The largest by size, and how many others are not 0, with their sum."""
    shown = _largest(values) if shown is None else shown
    others = np.delete(values, shown)
    top = [{"name": _cut(names[k]), "value": float(values[k])} for k in shown]
    return {"top": top, "more": int(np.count_nonzero(others)), "rest": float(others.sum())}


def _cut(name: str) -> str:
    return name if len(name) <= MAX_CHARACTERS else name[:MAX_CHARACTERS] + "…"

"""What the page shows of one node of a saved run, as JSON. web/run.js draws it."""

from pathlib import Path
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.dataset import Split
from ngat_np.data.labels import is_labelled
from ngat_np.errors import InputError
from ngat_np.models import Model, model_name
from ngat_np.runs.explanation import MAX_SHOWN
from ngat_np.runs.predictor import Predictor
from ngat_np.tasks.base import attention_of
from ngat_np.tasks.leaving_out import Effects, NodeLead

MAX_CLASSES = 8
MAX_OPENED = 5  # nodes whose own features are searched, each with many forward passes


def load(folder: Path, backend: str | None, kind: type[Model] | None) -> Predictor:
    """The run, if it predicts the labels of nodes."""
    predictor = Predictor.load(folder, backend, model=kind)
    if predictor.task.head or not predictor.task.needs_labels:
        raise InputError(
            f"{folder} was trained for the task {predictor.task.name!r}, and the page shows only "
            f"runs that label nodes. Use it with python -m ngat_np.predict {folder}"
        )
    return predictor


def describe(predictor: Predictor, id: str) -> dict[str, Any]:
    """The node's prediction, its attention, and the effects of leaving nodes and features out."""
    model, data, kind = predictor.model, predictor.data, predictor.model.label_kind
    ids = data.ids.tolist()
    node = ids.index(id if id in ids else predictor.explain(id).id)  # which names a near miss
    answers = kind.decode(model.run_on(data)[0])
    predicted = [_text(cell) for cell in kind.predicted(answers, data.classes)]
    likeliest = np.argsort(-answers[node], kind="stable") if kind.has_columns else np.arange(0)
    of_edges, of_layers = attention_of(model, data)
    lead = NodeLead(model, data, node)
    of_nodes = lead.of_nodes()

    graph = data.graph
    kinds = ", directed" if graph.directed else ""
    if graph.weights is not None:
        kinds += ", weighted"
    return {
        "id": ids[node],
        "predicted": predicted[node],
        "about": f"{model_name(type(model))} on {data.name}: {graph.n_nodes:,} nodes, "
        f"{graph.n_links:,} edges{kinds}",
        "truth": _truth(predictor, node),
        "classes": _ranking(likeliest, answers[node, likeliest], data.classes, MAX_CLASSES),
        "layers": of_layers[:, node].tolist(),
        "edges": _edges(data, node, of_edges, of_nodes, predicted),
        "effects": _effects(lead, of_nodes, data),
    }


def _truth(predictor: Predictor, node: int) -> str:
    data = predictor.data
    if not is_labelled(data.labels)[node]:
        return "It has no label."
    uses = dict(train="trained on", val="validated on", test="tested on")
    use = next((uses[name] for name, part in zip(Split._fields, data.split) if node in part), "")
    label = _text(predictor.model.label_kind.shown(data.labels[[node]], data.classes)[0])
    return f"Its label is {label}, which the model was {use or 'not shown'}."


def _edges(data: Any, node: int, of_edges: Array, effects: Effects, predicted: list[str]) -> dict:
    """The strongest edges into the node, its own among them, and the attention on the others."""
    graph = data.graph
    into = graph.edges_into(node)
    sources, attention = graph.sources[into], of_edges[:, into].astype(float)
    if len(attention):
        order, strength = "mean attention", attention.mean(axis=0)
    else:
        sizes = np.bincount(effects.items, np.abs(effects.values), graph.n_nodes)
        order, strength = "effect", sizes[sources]
    ranked = np.argsort(-strength, kind="stable")
    own = sources[ranked] == node
    shown = ranked[own | (np.cumsum(~own) < MAX_SHOWN)]
    top = [
        {
            "name": data.ids[sources[k]],
            "itself": bool(sources[k] == node),
            "predicted": predicted[sources[k]],
            "weight": None if graph.weights is None else graph.weights[into][k],
            "attention": attention[:, k].tolist(),
        }
        for k in shown
    ]
    rest = np.delete(attention, shown, axis=1).sum(axis=1).tolist()
    return {"top": top, "more": len(sources) - len(shown), "rest": rest, "order": order}


def _effects(lead: NodeLead, of_nodes: Effects, data: Any) -> dict[str, Any]:
    """The largest effects by node and by feature, and by the features of the first few nodes."""

    def listed(effects: Effects, names: Any) -> dict[str, Any]:
        return _ranking(effects.items, effects.values, names) | {"grouped": effects.grouped}

    nodes, names = listed(of_nodes, data.ids), data.feature_names
    for place, (item, k) in enumerate(zip(nodes["top"], of_nodes.items)):
        item["hops"] = int(lead.hops[k])
        if place < MAX_OPENED and lead.model.uses_features:
            item["features"] = listed(lead.of_features(k), names)
    return {
        "lead": lead.words,
        "nodes": nodes,
        "features": listed(lead.of_features(), names),
        "hasConstant": bool(data.scaling.measured.any()),
    }


def _ranking(items: Array, values: Array, names: Any, shown: int = MAX_SHOWN) -> dict[str, Any]:
    """The first few, and how many others there are."""
    top = [{"name": names[k], "value": float(x)} for k, x in zip(items[:shown], values)]
    return {"top": top, "more": len(items) - len(top)}


def _text(cell: Any) -> str:
    return (cell or "none") if isinstance(cell, str) else f"{cell:.6g}"

"""A model and its data on disk, as JSON and plain arrays. docs/your-data.md has the format."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array
from ngat_np.backend import BACKENDS, Backend, get_backend
from ngat_np.data.column_scaling import Scaling
from ngat_np.data.dataset import Split
from ngat_np.data.graph_set import GraphSet
from ngat_np.data.own import OwnData, with_names
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models import model_name
from ngat_np.models.base import Model
from ngat_np.runs import needs
from ngat_np.runs.staging import reading
from ngat_np.settings import Recipe
from ngat_np.tasks import TASKS

FORMAT, VERSION = "ngat_np run", 2
# All that a run may consist of, and so all that a later one replaces.
FILES = (
    "run.json", "model.npz", "scaling.npz", "data.npz", "ids.json", "predictions.csv",
    "embeddings.npy", "metrics.json", "curves.png", "confusion.png", "embeddings.png",
    "explain-*.png", "graphs.npz", "graphs.json",
)  # fmt: skip


def named(data: Any) -> Any:
    """The data with a name for every node, as a run keeps it."""
    if isinstance(data, GraphSet):
        return data if isinstance(data.nodes, OwnData) else replace(data, nodes=named(data.nodes))
    return with_names(data)


def write_run(folder: Path, model: Model, whole: OwnData | GraphSet, answers: Array) -> None:
    """All that `read_run` needs. A set of graphs is its nodes, and two more files."""
    data: Any = whole
    if isinstance(whole, GraphSet):
        data, names = whole.nodes, {"ids": whole.ids.tolist(), "classes": whole.classes}
        (folder / "graphs.json").write_text(json.dumps(names) + "\n")
        parts: dict[str, Any] = whole.split._asdict()
        np.savez(folder / "graphs.npz", starts=whole.starts, labels=whole.labels, **parts)
    about = {
        "format": FORMAT,
        "version": VERSION,
        "model": model_name(type(model.encoder)),
        "task": model.task,
        "needs": needs.of(model),
        "answers": answers.round(5).tolist(),
        "settings": asdict(model.recipe),
        "backend": model.ops.name if model.ops.name in BACKENDS else "numpy",
        "dataset": whole.name,
        "directed": bool(data.graph.directed),
        "classes": data.classes,
        "columns": data.columns,
        "reading": data.reading,
    }
    (folder / "run.json").write_text(json.dumps(about, indent=1) + "\n")
    (folder / "ids.json").write_text(json.dumps(data.ids.tolist()) + "\n")
    graph, features = data.graph, data.features
    once = graph.sources != graph.targets if graph.directed else graph.sources < graph.targets
    weights = {}
    if graph.weights is not None:
        once |= graph.sources == graph.targets
        weights = {"weights": graph.weights[once]}
    arrays: dict[str, dict[str, Any]] = {
        "model.npz": model.params,
        "scaling.npz": data.scaling._asdict(),
        "data.npz": data.split._asdict() | weights | {
            "sources": graph.sources[once], "targets": graph.targets[once], "labels": data.labels,
            "values": features.data, "indices": features.indices, "indptr": features.indptr,
            "shape": features.shape,
        },
    }  # fmt: skip
    for name, content in arrays.items():
        np.savez(folder / name, **content)


def read_run(
    folder: Path, backend: str | Backend | None = None, kind: str | type[Model] | None = None
) -> tuple[Model, Any]:
    """The model, on the backend that trained it unless one is named, and the data it saw."""
    with reading(folder) as whole:
        return _read(whole, backend, kind)


def _read(
    folder: Path, backend: str | Backend | None, kind: str | type[Model] | None
) -> tuple[Model, Any]:
    if not (folder / "run.json").is_file():
        raise InputError(
            f"{folder} is not a saved run: it has no run.json. "
            "Make one with python -m ngat_np.train ... --out DIR"
        )
    try:
        about = _json(folder / "run.json")
        if about["format"] != FORMAT:
            raise InputError(f"{folder / 'run.json'} was not written by ngat_np")
        if about["version"] > VERSION:
            raise InputError(
                f"{folder} has format version {about['version']}, and this ngat_np reads up to "
                f"{VERSION}; upgrade it"
            )
        if (task := about.get("task", Model.task)) not in TASKS:
            raise InputError(f"{folder} holds the task {task!r}; upgrade ngat_np to use it")
        data: Any = _data(folder, about)
        if TASKS[task].takes is GraphSet:
            data = _graph_set(folder, data)
        ops = get_backend(backend or about["backend"])
        kind = needs.resolve(folder, about, kind, ops)
        recipe = Recipe().changed(**about["settings"])
        answers = np.array(about.get("answers", []), float)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"the run in {folder} is damaged ({error!r}); train it again") from None
    model = TASKS[task].build(kind, recipe, ops, data, np.random.default_rng(0))
    _load_params(folder / "model.npz", model)
    if answers.size:  # version 1 has none
        needs.compare(folder, answers, model, data, about.get("needs", {}))
    return model, data


def _data(folder: Path, about: dict[str, Any]) -> OwnData:
    ids = _ids(_json(folder / "ids.json"), folder / "ids.json")
    saved = _arrays(folder / "data.npz")
    features = csr_array(
        (saved["values"], saved["indices"], saved["indptr"]), tuple(saved["shape"])
    )
    features.check_format(full_check=True)  # the kernels trust every index
    kind = {"directed": about.get("directed", False), "weights": saved.get("weights")}
    graph = Graph.from_edges(saved["sources"], saved["targets"], len(ids), **kind)
    return OwnData(
        about["dataset"], graph, features,
        saved["labels"], Split(*(saved[part] for part in Split._fields)), ids,
        list(about["classes"]), about["columns"], Scaling(**_arrays(folder / "scaling.npz")),
        reading=about["reading"],
    )  # fmt: skip


def _graph_set(folder: Path, nodes: OwnData) -> GraphSet:
    saved, names = _arrays(folder / "graphs.npz"), _json(path := folder / "graphs.json")
    split = Split(*(saved[part] for part in Split._fields))
    ids, classes = _ids(names["ids"], path), _ids(names["classes"], path).tolist()
    return GraphSet(nodes.name, nodes, saved["starts"], saved["labels"], split, ids, classes)


def _load_params(path: Path, model: Model) -> None:
    params = _arrays(path)
    shapes = [{name: p.shape for name, p in one.items()} for one in (params, model.params)]
    if shapes[0] != shapes[1]:
        raise InputError(f"{path} does not fit {model_name(type(model.encoder))}'s parameters")
    model.params = {name: params[name].astype(model.dtype) for name in model.params}


def _ids(names: Any, path: Path) -> Array:
    fits = isinstance(names, list) and all(isinstance(name, str) for name in names)
    if not fits or len(set(names)) < len(names):
        raise InputError(f"{path} is damaged: it must list distinct names, each in double quotes")
    return np.array(names, object)


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise InputError(f"{path} is damaged; train the run again") from None


def _arrays(path: Path) -> dict[str, Array]:
    with path.open("rb") as file:
        try:
            return dict(np.load(file, allow_pickle=False))
        except Exception:  # one wrong bit can make zipfile or NumPy raise almost anything
            raise InputError(f"{path} is damaged; train the run again") from None

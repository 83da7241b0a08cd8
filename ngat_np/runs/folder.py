"""A model and its data on disk, as JSON and plain arrays. docs/saved-runs.md has the format."""

import json
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array
from ngat_np.backend import BACKENDS, Backend, get_backend
from ngat_np.data.column_scaling import Scaling
from ngat_np.data.dataset import Split
from ngat_np.data.edge_features import EdgeColumns
from ngat_np.data.graph_set import GraphSet
from ngat_np.data.molecules import Molecules
from ngat_np.data.own import OwnData, with_names
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models import model_name
from ngat_np.models.base import Model
from ngat_np.models.own_settings import own_settings, values_in_use, with_settings
from ngat_np.readers.limits import require_memory
from ngat_np.runs import needs
from ngat_np.runs.staging import WRITTEN, checksum, reading
from ngat_np.settings import Recipe
from ngat_np.tasks import TASKS
from ngat_np.training.memory import memory_needed

FORMAT, VERSION = "ngat_np run", 4
# What is read when a run is opened.
INPUTS = (
    "run.json",
    "model.npz",
    "scaling.npz",
    "data.npz",
    "ids.json",
    "graphs.npz",
    "graphs.json",
    "titles.json",
)
# All that a run may consist of, and so all that a later one replaces.
FILES = (
    *INPUTS, "predictions.csv", "embeddings.npy", "metrics.json", "curves.png", "confusion.png",
    "embeddings.png", "explain-*.png", "curves.csv", "watch.png", "predicted.png", "labels.png",
    "embeddings.csv", WRITTEN,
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
        if isinstance(whole, Molecules):
            names |= {"smiles": whole.smiles.tolist(), "parents": whole.parents.tolist()}
        (folder / "graphs.json").write_text(json.dumps(names) + "\n")
        parts: dict[str, Any] = whole.split._asdict()
        np.savez(folder / "graphs.npz", starts=whole.starts, labels=whole.labels, **parts)
    about = {
        "format": FORMAT,
        "version": VERSION,
        "model": model_name(type(model.encoder)),
        "task": model.task,
        "label_kind": whole.label_kind,
        "seed": model.training_seed,
        "needs": needs.of(model),
        "answers": answers.round(5).tolist(),
        "settings": model.recipe.as_dict(),
        "own_settings": values_in_use(model),
        "backend": model.ops.name if model.ops.name in BACKENDS else "numpy",
        "dataset": whole.name,
        "directed": bool(data.graph.directed),
        "classes": data.classes,
        "columns": data.columns,
        "reading": data.reading,
        "edge_columns": data.edge_columns and data.edge_columns.plain(),
    }
    (folder / "ids.json").write_text(json.dumps(data.ids.tolist()) + "\n")
    graph, features = data.graph, data.features
    once = graph.sources != graph.targets if graph.directed else graph.sources < graph.targets
    if graph.weights is not None or graph.edge_features is not None:  # which self-loops have too
        once |= graph.sources == graph.targets
    carried = {
        name: x for name, x in graph.carried_by(np.flatnonzero(once)).items() if x is not None
    }
    sides = {} if data.sides is None else {"sides": data.sides}
    if data.titles is not None:
        (folder / "titles.json").write_text(json.dumps(data.titles.tolist()) + "\n")
    arrays: dict[str, dict[str, Any]] = {
        "model.npz": model.params,
        "scaling.npz": data.scaling._asdict(),
        "data.npz": data.split._asdict() | carried | sides | {
            "sources": graph.sources[once], "targets": graph.targets[once], "labels": data.labels,
            "values": features.data, "indices": features.indices, "indptr": features.indptr,
            "shape": features.shape,
        },
    }  # fmt: skip
    for name, content in arrays.items():
        np.savez(folder / name, **content)
    about["checksums"] = {path.name: checksum(path) for path in sorted(folder.iterdir())}
    about["checksum"] = _own_checksum(about)
    (folder / "run.json").write_text(json.dumps(about, indent=1) + "\n")


def read_run(
    folder: Path, backend: str | Backend | None, kind: str | type[Model] | None,
    max_memory: float | None,
) -> Model:  # fmt: skip
    """The model, with the data that it saw, on the backend that trained it unless one is named."""
    with reading(folder) as whole:
        size = sum(path.stat().st_size for name in INPUTS if (path := whole / name).is_file())
        require_memory(4 * size, "opening the run", max_memory, "Use a larger machine")
        try:
            return _read(whole, backend, kind, max_memory)
        except OSError as error:
            raise InputError(
                f"the run in {folder} is damaged: {error.filename}: {error.strerror}"
            ) from None


def _read(
    folder: Path, backend: str | Backend | None, kind: str | type[Model] | None,
    max_memory: float | None,
) -> Model:  # fmt: skip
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
        if about["version"] >= 3 or "checksums" in about:
            _verify(folder, about)
        if (task := about.get("task", Model.task)) not in TASKS:
            raise InputError(f"{folder} holds the task {task!r}; upgrade ngat_np to use it")
        labels = about.get("label_kind", "class")
        if TASKS[task].takes is GraphSet:
            data: Any = _graph_set(folder, _data(folder, about, "class"), labels)
        else:
            data = _data(folder, about, labels)
        ops = get_backend(backend or about["backend"])
        kind = needs.resolve(folder, about, kind, ops)
        recipe = Recipe().changed(**about["settings"])
        declared, saved = own_settings(kind), about.get("own_settings", {})
        own = {name: x for name, x in saved.items() if declared.get(name, x) != x}
        recipe = with_settings(replace(recipe, own=tuple(own.items())), kind, {})
        answers = np.array(about.get("answers", []), float)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
        raise InputError(f"the run in {folder} is damaged ({error!r}); train it again") from None
    needed = memory_needed(data, kind, recipe, ops.name, task)
    require_memory(needed, "predicting", max_memory, "Use a larger machine")
    model = TASKS[task].build(kind, recipe, ops, data, np.random.default_rng(0))
    model.trained_on, model.training_seed = data, _seed(folder, about)
    _load_params(folder / "model.npz", model)
    if answers.size:  # version 1 has none
        needs.compare(folder, answers, model, data, about.get("needs", {}))
    return model


def _seed(folder: Path, about: dict[str, Any]) -> int | None:
    """Before version 3 only the command recorded it, among the metrics."""
    if "seed" in about:
        return about["seed"]
    with suppress(InputError, OSError, KeyError, TypeError):
        return _json(folder / "metrics.json")["kept_seed"]
    return None


def _verify(folder: Path, about: dict[str, Any]) -> None:
    """A changed letter in a name would else go unnoticed, as would a file from another run."""
    if about["checksum"] != _own_checksum(about):
        raise InputError(f"{folder / 'run.json'} is damaged; train the run again")
    for name in INPUTS:
        if name in about["checksums"] and about["checksums"][name] != checksum(folder / name):
            raise InputError(f"{folder / name} is damaged; train the run again")


def _own_checksum(about: dict[str, Any]) -> str:
    rest = {key: value for key, value in about.items() if key != "checksum"}
    return sha256(json.dumps(rest).encode()).hexdigest()


def _data(folder: Path, about: dict[str, Any], label_kind: str) -> OwnData:
    ids = _ids(_json(folder / "ids.json"), folder / "ids.json")
    saved = _arrays(folder / "data.npz")
    features = csr_array(
        (saved["values"], saved["indices"], saved["indptr"]), tuple(saved["shape"])
    )
    features.check_format(full_check=True)  # the kernels trust every index
    kind: dict[str, Any] = {name: saved.get(name) for name in ("weights", "edge_features")}
    kind["directed"] = about.get("directed", False)
    graph = Graph.from_edges(saved["sources"], saved["targets"], len(ids), **kind)
    has_titles = "titles.json" in about.get("checksums", {})
    titles = np.array(_json(folder / "titles.json"), object) if has_titles else None
    edge_columns = about.get("edge_columns") and EdgeColumns.from_plain(about["edge_columns"])
    return OwnData(
        about["dataset"], graph, features,
        saved["labels"], Split(*(saved[part] for part in Split._fields)), ids,
        list(about["classes"]), about["columns"], Scaling(**_arrays(folder / "scaling.npz")),
        reading=about["reading"], label_kind=label_kind, sides=saved.get("sides"), titles=titles,
        edge_columns=edge_columns,
    )  # fmt: skip


def _graph_set(folder: Path, nodes: OwnData, label_kind: str) -> GraphSet:
    saved, names = _arrays(folder / "graphs.npz"), _json(path := folder / "graphs.json")
    split = Split(*(saved[part] for part in Split._fields))
    ids, classes = _ids(names["ids"], path), _ids(names["classes"], path).tolist()
    parts = nodes.name, nodes, saved["starts"], saved["labels"], split, ids, classes
    if "smiles" not in names:
        return GraphSet(*parts, label_kind=label_kind)
    smiles, parents = (np.array(names[key], object) for key in ("smiles", "parents"))
    return Molecules(*parts, label_kind=label_kind, smiles=smiles, parents=parents)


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

"""A model and its data on disk, as JSON and plain arrays. docs/your-data.md has the format."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ngat_np.arrays import Array
from ngat_np.backend import BACKENDS, Backend, get_backend
from ngat_np.data.dataset import Split
from ngat_np.data.own.dataset import OwnData
from ngat_np.data.own.scaling import Scaling
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.models import model_name
from ngat_np.models.base import Model
from ngat_np.runs import needs
from ngat_np.settings import Recipe

FORMAT, VERSION = "ngat_np run", 2
# All that a run may consist of, and so all that a later one replaces.
FILES = (
    "run.json", "model.npz", "scaling.npz", "data.npz", "ids.json", "predictions.csv",
    "embeddings.npy", "metrics.json", "curves.png", "confusion.png", "embeddings.png",
    "explain-*.png",
)  # fmt: skip


def write_run(folder: Path, model: Model, data: OwnData) -> None:
    """All that `read_run` needs."""
    about = {
        "format": FORMAT,
        "version": VERSION,
        "model": model_name(type(model)),
        "needs": needs.of(model),
        "answers": needs.answers(model, data).round(5).tolist(),
        "settings": asdict(model.recipe),
        "backend": model.ops.name if model.ops.name in BACKENDS else "numpy",
        "dataset": data.name,
        "directed": bool(data.graph.directed),
        "classes": data.classes,
        "columns": data.columns,
        "reading": data.reading,
    }
    for name, content in (("run.json", about), ("ids.json", data.ids.tolist())):
        (folder / name).write_text(json.dumps(content, indent=1) + "\n")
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
) -> tuple[Model, OwnData]:
    """The model, on the backend that trained it unless one is named, and the data it saw."""
    if not (folder / "run.json").is_file():
        raise InputError(
            f"{folder} is not a saved run: it has no run.json. "
            "Make one with python -m ngat_np.train ... --out DIR"
        )
    try:
        about = json.loads((folder / "run.json").read_bytes())
        if about["format"] != FORMAT:
            raise InputError(f"{folder / 'run.json'} was not written by ngat_np")
        if about["version"] > VERSION:
            raise InputError(
                f"{folder} has format version {about['version']}, and this ngat_np reads up to "
                f"{VERSION}; upgrade it"
            )
        data = _data(folder, about)
        ops = get_backend(backend or about["backend"])
        kind = needs.resolve(folder, about, kind, ops)
        recipe = Recipe().changed(**about["settings"])
        answers = np.array(about.get("answers", []), float)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise InputError(f"the run in {folder} is damaged ({error!r}); train it again") from None
    model = _model(folder, kind, recipe, ops, data)
    if answers.size:  # version 1 has none
        needs.compare(folder, answers, model, data, about.get("needs", {}))
    return model, data


def _data(folder: Path, about: dict[str, Any]) -> OwnData:
    ids = np.array(json.loads((folder / "ids.json").read_bytes()), object)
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


def _model(folder: Path, kind: type[Model], recipe: Recipe, ops: Backend, data: OwnData) -> Model:
    model = kind(recipe, ops, data.n_features, data.n_classes, np.random.default_rng(0))
    params = _arrays(folder / "model.npz")
    shapes = [{name: p.shape for name, p in one.items()} for one in (params, model.params)]
    if shapes[0] != shapes[1]:
        raise InputError(f"{folder / 'model.npz'} does not fit {model_name(kind)}'s parameters")
    model.params = {name: params[name].astype(model.dtype) for name in model.params}
    return model


def _arrays(path: Path) -> dict[str, Array]:
    try:
        with path.open("rb") as file:
            return dict(np.load(file, allow_pickle=False))
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path} is damaged; train the run again") from None

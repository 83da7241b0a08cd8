"""The code that a run needs and does not hold: a user's class, swapped ops, or edited files.

A folder only names such code. It is never imported from there: whoever loads the run passes it.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.errors import InputError, InputWarning
from ngat_np.kernels.mirrored import edited
from ngat_np.models import MODELS, Model, model_class, model_name
from ngat_np.tasks import TASKS
from ngat_np.threads import use_threads

_ONLY_IN_TRAINING = (
    "_backward",
    "adam_step",
    "cross_entropy",
    "squared_error",
    "consistency",
    "infomax",
    "renumber",
    "random_walks",
    "skip_gram",
)


def of(model: Model) -> dict[str, Any]:
    """What run.json records. It is empty if the package as released can predict alone."""
    kind = type(model.encoder)
    needs = {
        "class": kind not in MODELS.values() and kind.__name__,
        "ops": [name for name in model.ops.swapped if not name.endswith(_ONLY_IN_TRAINING)],
        "edited": edited(),
    }
    return {key: value for key, value in needs.items() if value}


def resolve(
    folder: Path, about: dict[str, Any], given: str | type[Model] | None, ops: Backend
) -> type[Model]:
    """The run's class, if the loader has brought all that the run needs."""
    name, needs = about["model"], dict(about.get("needs", {}))
    if missing := [op for op in needs.get("ops", []) if op not in ops.swapped]:
        raise InputError(
            f"{folder} was trained with your {' and '.join(missing)}, which it does not hold. "
            "Load it with that table of ops: Predictor.load(folder, backend=table)"
        )
    if given is None and "class" in needs:
        raise InputError(
            f"{folder} was trained with your class {name}, which it does not hold. "
            f"Pass --model FILE.py:{name}, or model={name} from Python"
        )
    if given is None and name not in MODELS:
        raise InputError(f"{folder} holds the model {name!r}; upgrade ngat_np to use it")
    kind = model_class(given or name)
    if (model_name(kind), kind in MODELS.values()) != (name, "class" not in needs):
        raise InputError(f"{folder} holds the model {name}, not {model_name(kind)}")
    return kind


def answers(model: Model, found: Array) -> Array:
    """The highest of the answers in up to 64 evenly spread rows, by which the code is known."""
    return found[:: -(-len(found) // 64)].max(axis=1).astype(float) / model.label_kind.unit


def compare(folder: Path, kept: Array, model: Model, data: Any, needs: dict[str, Any]) -> None:
    """A name does not show that the code is still the same, but the answers do."""
    with use_threads(None):
        now = answers(model, TASKS[model.task].outputs(model, data).probabilities)
    gap = np.abs(now - kept).max() if now.shape == kept.shape else np.inf
    if gap <= 1e-4:
        return
    if not needs and gap <= 5e-3:  # another machine's rounding must not lock a stock run away
        message = (
            f"the confidences of {folder} differ by up to {gap:.2g} from those it was saved with"
        )
        warnings.warn(message, InputWarning, stacklevel=5)
        return
    edits = ", ".join(needs.get("edited", []))
    files = f" (it was trained with edits to {edits})" if edits else ""
    raise InputError(
        f"{folder} does not predict what it did when it was saved, so the code of "
        f"{model_name(type(model.encoder))} or of its ops has changed{files}. "
        "Restore it, or train again"
    )

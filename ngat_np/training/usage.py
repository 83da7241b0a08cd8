"""Notice the settings that a training has no use for, and the swapped ops that it never calls."""

import dis
import inspect
import math
import warnings
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from types import CodeType
from typing import Any

from ngat_np.arrays import Op
from ngat_np.backend import Backend
from ngat_np.data.own import without_edge_features
from ngat_np.errors import InputError, InputWarning
from ngat_np.models import MODELS, Model, ancestor_name, from_nothing, model_name
from ngat_np.models.contract import is_users, names_in, users_functions
from ngat_np.models.own_settings import own_settings, setting_name
from ngat_np.settings import SETTINGS
from ngat_np.tasks import Task


class Usage:
    """Build the model on `ops`, a table whose swapped entries note that they were called."""

    def __init__(self, settings: Collection[str], table: Backend) -> None:
        self._settings, self._table = list(settings), table
        self._uncalled = dict.fromkeys(table.swapped)

        def noting(name: str) -> Op:
            def call(*args: Any, **keywords: Any) -> Any:
                self._uncalled.pop(name, None)
                return getattr(table, name)(*args, **keywords)

            return call

        swaps: dict[str, Any] = {name: noting(name) for name in table.swapped}
        self.ops = replace(table, **swaps) if swaps else table

    def warn(self, task: Task, stacklevel: int, skipped: Collection[str] = ()) -> None:
        """After a step, name once each thing that had no part in it or whose part was `skipped`."""
        if task.model.ops is self.ops:
            task.model.ops = self._table
        if not (self._settings or self._uncalled):
            return
        kind = type(task.model.encoder)
        inherited = () if from_nothing(kind) else own_settings(MODELS[ancestor_name(kind)])
        used = {*task.used_settings(), *inherited, *_names_in_own_code(kind)}.difference(skipped)
        idle = [f"the setting {x}" for x in self._settings if setting_name(x, kind) not in used]
        idle += [f"your {name}" for name in self._uncalled]
        self._settings, self._uncalled = [], {}
        for what in idle:
            message = f"{what} has no effect: {model_name(kind)} does not use it here"
            warnings.warn(message, InputWarning, stacklevel=stacklevel)


def warn_of_lost_values(model: Model, stacklevel: int) -> None:
    """Name a given value that the class replaced, and a class's `lr = 0.1` that nothing reads."""
    kind, given, messages = type(model), dict(model.recipe.own), []
    for name, declared in own_settings(kind).items():
        now = getattr(model, name)
        if name in given:
            if isinstance(now, Real) and not math.isclose(now, given[name], rel_tol=1e-6):
                messages.append(
                    f"the setting {name} is {given[name]}, but {kind.__name__}'s own code then "
                    f"sets self.{name} to {now}"
                )
        elif name in SETTINGS:
            usual = getattr(model.recipe, name)
            is_read = any(_reads(function.__code__, name) for function in users_functions(kind))
            if declared != usual and not is_read:
                messages.append(
                    f"{kind.__name__}.{name} = {declared} has no effect: nothing reads "
                    f"self.{name}, and the recipe has {usual}. To change that, pass the setting"
                )
    if model.n_positions and model.recipe.positions == "laplacian" and _skips_signs(kind):
        messages.append(
            f"the eigenvectors keep their signs in training, as {kind.__name__} does not take its "
            "features from self.noisy_features(inputs, rng)"
        )
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=stacklevel)


def require_positions(model: Model) -> None:
    """Refuse `positions` if a user's `prepare` has replaced the one that makes them."""
    kind = type(model)
    if not (model.n_positions and is_users(kind, "prepare")):
        return
    if _names_in_own_code(kind).isdisjoint({"prepare", "positions", "n_positions"}):
        raise InputError(
            f"{kind.__name__}.prepare does not add the positions to the features. Let it start "
            "from super().prepare(data), or leave out the setting positions"
        )


def _skips_signs(kind: type[Model]) -> bool:
    """Whether a user's own code reads the features, and never calls what flips them."""
    names = _names_in_own_code(kind)
    return (from_nothing(kind) or "features" in names) and "flip_signs" not in names


def reads_edge_features(kind: type[Model]) -> bool:
    """Whether the class says so, or a user's code in it names them.

    A subclass of one of ours inherits that, unless it has wholly replaced a backward or the
    parameters, which then know nothing of them.
    """
    if is_users(kind, "uses_edge_features"):
        return kind.uses_edge_features
    own = {function.__name__: names_in(function.__code__) for function in users_functions(kind)}
    if any("edge_features" in x or x == "aggregate_edges" for names in own.values() for x in names):
        return True
    replaced = [name for name, names in own.items() if name not in names and hasattr(kind, name)]
    return kind.uses_edge_features and not any(x.endswith(("backward", "params")) for x in replaced)


def for_model(data: Any, kind: type[Model], stacklevel: int) -> Any:
    """The data as this model learns from it. Edge features that it ignores go, with a warning."""
    if reads_edge_features(kind) or (bare := without_edge_features(data)) is data:
        return data
    users = ", ".join(name for name, known in MODELS.items() if known.uses_edge_features)
    advice = f"these models use them: {users}"
    if kind not in MODELS.values():
        advice = "if it does read them, give its class uses_edge_features = True"
    message = f"{model_name(kind)} ignores the edge features; {advice}"
    warnings.warn(message, InputWarning, stacklevel=stacklevel)
    return bare


def _reads(code: CodeType, name: str) -> bool:
    """Whether the code has this attribute or text, other than in `recipe.name`."""
    for before, step in pairwise(dis.get_instructions(code)):
        if isinstance(step.argval, CodeType) and _reads(step.argval, name):
            return True
        named = step.opname in ("LOAD_ATTR", "LOAD_CONST") and step.argval == name
        if named and before.argval != "recipe":
            return True
    return False


def _names_in_own_code(kind: type[Model]) -> set[str]:
    """A user's class counts as using any setting that its code names."""
    names = {name for function in users_functions(kind) for name in names_in(function.__code__)}
    # It may leave the reading to a method of ours that it calls, such as `activate`.
    ours = [getattr(kind, name, None) for name in names]
    return names.union(*(names_in(f.__code__) for f in ours if inspect.isfunction(f)))

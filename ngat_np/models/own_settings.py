"""A number that a model's class declares, as in `alpha = 0.1`, is a setting like the recipe's."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ngat_np.errors import InputError, InputWarning, choose
from ngat_np.models.base import Model
from ngat_np.settings import LARGEST, SETTINGS, Recipe

# These mean something else to a built model, to `fit`, to `sweep` or to a sweep's rows.
_TAKEN = (
    "data", "dataset", "model", "models", "recipe", "seed", "seeds", "backend", "threads",
    "on_epoch", "watch", "out", "jobs", "scheduler", "data_dir", "version", "error",
    "epochs_run", "best_epoch", "details", "n_features", "n_classes", "n_edge_features",
)  # fmt: skip


def own_settings(kind: type[Model]) -> dict[str, Any]:
    """The numbers and truth values that this class declares or inherits, by name."""
    names = [name for name in dir(kind) if not (name.startswith("_") or hasattr(Model, name))]
    found = {name: _plain(getattr(kind, name)) for name in names if name not in _TAKEN}
    return {name: value for name, value in found.items() if isinstance(value, int | float)}


def values_in_use(model: Model) -> dict[str, Any]:
    """Each own setting of a built model, be it the class's value or a given one."""
    return own_settings(type(model.encoder)) | dict(model.recipe.own)


def setting_name(name: str, *kinds: type[Model]) -> str:
    """The name as the recipe or one of these classes spells it, or an error with the choices."""
    own = [one for kind in kinds for one in own_settings(kind)]
    if name in own:
        return name
    spellings = {one.lower(): one for one in (*own, *SETTINGS)}
    declared = [kind.__name__ for kind in kinds if hasattr(kind, name)]
    if declared and name.lower() not in spellings:
        raise InputError(
            f"{declared[0]}.{name} cannot be set: an own setting is a number, True or False, "
            "under a name that the package does not use. See docs/extending.md"
        )
    return spellings[choose("setting", name, spellings)]


def spelt(settings: dict[str, Any], *kinds: type[Model]) -> dict[str, Any]:
    """The settings under their `setting_name`."""
    found = {}
    for key, value in settings.items():
        if (name := setting_name(key, *kinds)) in found:
            raise InputError(f"{name} is given twice, and only one can count")
        found[name] = value
    return found


def with_settings(recipe: Recipe, kind: type[Model], settings: dict[str, Any]) -> Recipe:
    """The recipe with these changes. A name that both it and the class have changes in both."""
    declared, given = own_settings(kind), spelt(settings, kind)
    for name, _ in recipe.own:
        if name not in declared:  # the recipe is from the run of another class
            message = f"the setting {name} has no effect: {kind.__name__} does not declare it"
            warnings.warn(message, InputWarning, stacklevel=4)
    own, common = {name: value for name, value in recipe.own if name in declared}, {}
    for name, value in given.items():
        of_class, of_recipe = name in declared, name in SETTINGS
        if of_class and of_recipe and SETTINGS[name].type is str:  # as a class's `scaling = 2.0`
            of_class, of_recipe = not isinstance(value, str), isinstance(value, str)
        if of_class:
            own[name] = value
        if of_recipe:
            common[name] = value
    checked = [(name, _like(declared[name], name, own[name])) for name in sorted(own)]
    return replace(recipe.changed(**common), own=tuple(checked))


def _like(default: Any, name: str, value: Any) -> Any:
    """The value in the default's type. But `beta = 1` may well be set to 0.5."""
    value = _plain(value)
    if isinstance(default, bool):
        if not (isinstance(value, int) and value in (0, 1)):
            raise InputError(f"{name} must be True or False, not {value!r}")
        return bool(value)
    if not (isinstance(value, int | float) and abs(value) <= LARGEST):
        raise InputError(f"{name} must be a finite number, up to {LARGEST:,}, not {value!r}")
    number = float(value)
    return int(number) if isinstance(default, int) and number.is_integer() else number


def _plain(value: Any) -> Any:
    """NumPy's scalars would turn a float32 model into float64, and JSON does not take them."""
    return value.item() if isinstance(value, np.generic) else value

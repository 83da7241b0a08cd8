"""Notice the settings that a training never reads, and the swapped ops that it never calls."""

import warnings
from dataclasses import asdict, replace
from typing import Any

from ngat_np.backend import Backend, Op
from ngat_np.errors import InputWarning
from ngat_np.models import Model, model_name
from ngat_np.settings import Recipe
from ngat_np.training.run import Run


class Usage:
    """`recipe` and `ops` are stand-ins that take note. So this works for a user's model too."""

    def __init__(self, recipe: Recipe, settings: dict[str, Any], ops: Backend) -> None:
        self._plain = recipe.changed(**settings), ops
        self._given = {name.strip().lower(): f"the setting {name}" for name in settings}
        self._given |= {f"ops.{name}": f"your {name}" for name in ops.swapped}
        given = self._given

        class NotingRecipe(Recipe):
            def __getattribute__(self, name: str) -> Any:
                given.pop(name, None)
                return super().__getattribute__(name)

        def noting(name: str) -> Op:
            def call(*args: Any, **keywords: Any) -> Any:
                given.pop(f"ops.{name}", None)
                return getattr(ops, name)(*args, **keywords)

            return call

        self.recipe = object.__new__(NotingRecipe)  # its checks would count as reading
        vars(self.recipe).update(asdict(self._plain[0]))
        swaps: dict[str, Any] = {name: noting(name) for name in ops.swapped}
        self.ops = replace(ops, **swaps) if swaps else ops

    def warn_once(self, run: Run) -> None:
        """After an epoch, say what had no part in it, and give the model the plain things."""
        if run.model.recipe is self.recipe:
            run.model.recipe, run.model.ops = self._plain
        self.warn(type(run.model.encoder), stacklevel=6)

    def warn(self, kind: type[Model], stacklevel: int) -> None:
        """Name each thing that has not been used so far."""
        while self._given:
            what = self._given.pop(next(iter(self._given)))
            message = f"{what} has no effect: {model_name(kind)} does not use it here"
            warnings.warn(message, InputWarning, stacklevel=stacklevel)

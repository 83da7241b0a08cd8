"""A few steps on top of any model, which turn its vectors for nodes into the answers of a task."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params
from ngat_np.backend import Backend
from ngat_np.errors import InputError
from ngat_np.models.base import Model, Stage
from ngat_np.settings import Recipe


def _the_encoders(name: str) -> Any:
    return property(
        lambda self: getattr(self.encoder, name),
        lambda self, value: setattr(self.encoder, name, value),
    )


class Head(Model):
    """The encoder is built with `embedding_size` classes, and its logits are the nodes' vectors.

    The head's parameters join the encoder's in one dict. Its cache has the encoder's as `encoder`.
    """

    params = _the_encoders("params")
    recipe = _the_encoders("recipe")
    ops = _the_encoders("ops")

    def __init__(
        self, kind: type[Model], recipe: Recipe, ops: Backend, n_features: int, n_classes: int,
        rng: Generator, dtype: Any = np.float32, n_edge_features: int = 0,
    ) -> None:  # fmt: skip
        encoder = kind(recipe, ops, n_features, recipe.embedding_size, rng, dtype, n_edge_features)
        self._encoder, self.n_edge_features = encoder, n_edge_features
        unsupervised = any(stage.unsupervised_loss for stage in encoder.stages())
        if encoder.nodes_only or unsupervised or not encoder.params:
            raise InputError(
                f"{kind.__name__} has its own way of learning, which is for nodes only. "
                f"For {self.task}, choose a model such as p-ngat, gcn or gin"
            )
        self.n_features, self.n_classes, self.dtype = encoder.n_features, n_classes, dtype
        self.running, self.uses_features = encoder.running, encoder.uses_features
        mine = {name: np.array(p, dtype) for name, p in self.initial_params(rng).items()}
        self.own, self.params = tuple(mine), encoder.params | mine

    @property
    def encoder(self) -> Model:
        """The network that runs on the graph."""
        return self._encoder

    def stages(self) -> list[Stage]:
        """As the encoder is trained."""
        return self.encoder.stages()

    def used_settings(self) -> set[str]:
        """The encoder's, and the width of its output."""
        return self.encoder.used_settings() | {"embedding_size"}

    def penalty_gradient(self, name: str) -> Array:
        """The encoder decides for its parameters, and the head's do not decay."""
        if name in self.own:
            return np.zeros_like(self.params[name])
        return self.encoder.penalty_gradient(name)

    def layer_states(self, cache: Any) -> Sequence[Array]:
        """The encoder's."""
        return self.encoder.layer_states(cache.encoder)

    def statistics(self, cache: Any) -> Params:
        """The encoder's."""
        return self.encoder.statistics(cache.encoder)

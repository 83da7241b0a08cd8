"""What the training loop asks of a task."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array, Params
from ngat_np.backend import Backend
from ngat_np.data.dataset import Dataset
from ngat_np.models import Model
from ngat_np.settings import Recipe
from ngat_np.tasks.marks import Marks


class Task(ABC):
    """One model on one data set. `inputs` is what the model prepared of it."""

    name: str
    takes: type = Dataset
    model: Model
    inputs: Any

    @abstractmethod
    def __init__(self, model: Model, data: Any, seed: int) -> None: ...

    @staticmethod
    @abstractmethod
    def recipe(name: str, model: type[Model], data: Any) -> Recipe:
        """The named recipe, as it suits this task, model and data."""

    @staticmethod
    @abstractmethod
    def build(
        kind: type[Model], recipe: Recipe, ops: Backend, data: Any, rng: Generator,
        dtype: Any = np.float32,
    ) -> Model:  # fmt: skip
        """A new network of that class, with whatever the task needs on top of it."""

    @abstractmethod
    def batches(self, rng: Generator) -> Iterable[Any]:
        """What each step of one epoch is taken on."""

    @abstractmethod
    def loss_and_gradients(self, batch: Any, epoch: int, rng: Generator) -> tuple[float, Params]:
        """The loss of a step and its gradients, with the model's `statistics` among them."""

    @abstractmethod
    def evaluate(self, part: str) -> Marks:
        """How the model does, without dropout, on the part "val" or "test"."""


def shuffled_batches(items: Array, size: int, rng: Generator) -> list[Array]:
    """All items in a new order, in equal batches of at most `size`, so that none is tiny."""
    return np.array_split(rng.permutation(items), -(-len(items) // size))

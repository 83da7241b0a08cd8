"""What a training leaves behind."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from ngat_np.metrics import METRICS, Metrics
from ngat_np.models import Model
from ngat_np.tasks import task_class


@dataclass
class History:
    """One entry an epoch. The losses leave out weight decay.

    `val_loss`, `train_accuracy` and so on are lists of that one metric. The fields after `seconds`
    stay empty unless the training is watched; docs/watching.md defines them.
    """

    train_loss: list[float] = field(default_factory=list)
    val: list[Metrics] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    train: list[Metrics] = field(default_factory=list)  # the leading metric, on the steps
    gradient_norms: dict[str, list[float]] = field(default_factory=dict)  # by parameter
    attention_entropy: dict[int, list[float]] = field(default_factory=dict)  # by layer
    dead_units: dict[int, list[float]] = field(default_factory=dict)
    dirichlet_energy: dict[int, list[float]] = field(default_factory=dict)

    def add(self, train_loss: float, val: Metrics, seconds: float) -> None:
        """Record an epoch."""
        self.train_loss.append(train_loss)
        self.val.append(val)
        self.seconds.append(seconds)

    def columns(self) -> dict[str, list[float]]:
        """Every curve under a name of its own, such as "val_loss" or "dead_units[2]"."""
        measured = dict.fromkeys(f"val_{name}" for epoch in self.val[:1] for name in epoch)
        validation = {name: getattr(self, name) for name in measured}
        return {"train_loss": self.train_loss} | validation | self.watched()

    def watched(self) -> dict[str, list[float]]:
        """Those of the `columns` that only a watched training has."""
        columns = {
            f"train_{name}": [x[name] for x in self.train] for name in chain(*self.train[:1])
        }
        for name in ("gradient_norms", "attention_entropy", "dead_units", "dirichlet_energy"):
            columns |= {f"{name}[{key}]": values for key, values in getattr(self, name).items()}
        return columns

    def __getattr__(self, name: str) -> list[float]:
        part, metric = _part_and_metric(self, name, "val", "train")
        return [epoch[metric] for epoch in getattr(self, part)]


@dataclass
class Run:
    """A finished training. `model` and the metrics are those of the best epoch.

    `test_accuracy` is `test["accuracy"]`, and so on for both parts and every metric.
    """

    model: Model
    seed: int
    history: History = field(default_factory=History, repr=False)
    best_epoch: int = 0
    val: Metrics = field(default_factory=Metrics)
    test: Metrics = field(default_factory=Metrics)
    race: Any = field(default=None, repr=False)  # the table of `auto`, if this run won it

    def __getattr__(self, name: str) -> float:
        part, metric = _part_and_metric(self, name, "val", "test")
        return getattr(self, part)[metric]

    @property
    def task(self) -> str:
        """The name of what the model was trained for."""
        return self.model.task

    @property
    def criterion(self) -> str:
        """The metric that picked the epoch, or the leading one if the loss did."""
        monitor = self.model.recipe.monitor
        return self.val.leading if monitor == "loss" else monitor

    @property
    def standing(self) -> float:
        """Lower is better: by the criterion or, if nothing is validated, by the training loss."""
        if not self.val:
            losses = self.history.train_loss[: self.best_epoch]
            return float(np.mean(losses[-self.model.stages()[-1].smoothing :]))
        return self.val.rank(self.criterion)[0]

    def did_not_learn(self) -> str:
        """The sign that the training failed, or "" if there is none."""
        model = self.model
        task = task_class(self.task, type(model), model.trained_on)
        if answer := task.same_answer(model, model.trained_on):
            return f"it always predicts {answer}"
        if self.best_epoch != 1 or not model.params or task.has_learned(self.val):
            return ""
        return "its best epoch was the first"

    @property
    def epochs(self) -> int:
        """How many epochs were run."""
        return len(self.history.seconds)

    @property
    def seconds_per_epoch(self) -> float:
        """The median time of an epoch's training steps plus a validation pass."""
        return float(np.median(self.history.seconds)) if self.epochs else 0.0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training. `run` has the best state so far."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run


def _part_and_metric(owner: object, name: str, *parts: str) -> tuple[str, str]:
    part, _, metric = name.partition("_")
    if part not in parts or metric not in ("loss", *METRICS):
        raise AttributeError(f"{type(owner).__name__!r} object has no attribute {name!r}")
    return part, metric

"""What a training leaves behind."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ngat_np.models import Model
from ngat_np.tasks.marks import Marks


@dataclass
class History:
    """One entry an epoch. The losses leave out weight decay."""

    train_loss: list[float] = field(default_factory=list)
    val_loss: list[float] = field(default_factory=list)
    val_accuracy: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    val_auc: list[float] = field(default_factory=list)

    def add(self, train_loss: float, val: Marks, seconds: float) -> None:
        """Record an epoch."""
        self.train_loss.append(train_loss)
        self.val_loss.append(val.loss)
        self.val_accuracy.append(val.accuracy)
        self.val_auc.append(val.auc)
        self.seconds.append(seconds)


@dataclass
class Run:
    """A finished training. `model` and the scores are those of the best epoch."""

    model: Model
    seed: int
    history: History = field(default_factory=History, repr=False)
    best_epoch: int = 0
    val_accuracy: float = math.nan
    test_accuracy: float = math.nan
    val_auc: float = math.nan  # for links, and for two classes
    test_auc: float = math.nan
    test_ap: float = math.nan  # average precision, for links
    task: str = "nodes"
    race: Any = field(default=None, repr=False)  # the table of `auto`, if this run won it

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

"""What a training leaves behind."""

import math
from dataclasses import dataclass, field

import numpy as np

from ngat_np.models import Model


@dataclass
class History:
    """One entry an epoch. The losses leave out weight decay."""

    train_loss: list[float] = field(default_factory=list)
    val_loss: list[float] = field(default_factory=list)
    val_accuracy: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)


@dataclass
class Run:
    """A finished training. `model` and the accuracies are those of the best epoch."""

    model: Model
    seed: int
    history: History = field(default_factory=History, repr=False)
    best_epoch: int = 0
    val_accuracy: float = math.nan
    test_accuracy: float = math.nan

    @property
    def epochs(self) -> int:
        """How many epochs were run."""
        return len(self.history.seconds)

    @property
    def seconds_per_epoch(self) -> float:
        """The median time of a training step plus a validation pass."""
        return float(np.median(self.history.seconds)) if self.epochs else 0.0


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during training. `run` has the best state so far."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run

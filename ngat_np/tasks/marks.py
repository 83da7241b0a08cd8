"""How well some answers agree with the truth."""

import math
from typing import NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.errors import InputError


class Marks(NamedTuple):
    """NaN where there is nothing to mark, or where a figure does not apply."""

    loss: float = math.nan
    accuracy: float = math.nan
    auc: float = math.nan  # for links, and for two classes
    ap: float = math.nan  # average precision, for links

    def rank(self, monitor: str) -> tuple[float, float]:
        """Lower is better: by the monitored figure, and then by the loss."""
        if monitor == "auc" and math.isnan(self.auc):
            raise InputError(
                "AUC needs exactly two classes, both of them among the validation labels; "
                "monitor loss or accuracy instead"
            )
        return 0 if monitor == "loss" else -getattr(self, monitor), self.loss


def of_classes(logits: Array, labels: Array, ops: Backend) -> Marks:
    """From the logits (R, C) and the true classes (R,)."""
    loss, _ = ops.cross_entropy(logits, labels)
    area = auc(logits[:, 1] - logits[:, 0], labels == 1) if logits.shape[1] == 2 else math.nan
    return Marks(float(loss), float(np.mean(logits.argmax(axis=1) == labels)), area)


def auc(scores: Array, truth: Array) -> float:
    """How often a true case scores above a false one, with half a point for a tie.

    scikit-learn's gives the same, but takes as long as a whole epoch on Cora.
    """
    true, false = np.sort(scores[truth]), np.sort(scores[~truth])
    if not (len(true) and len(false)):
        return math.nan
    beaten = false.searchsorted(true, "left") + false.searchsorted(true, "right")
    return float(beaten.mean() / (2 * len(false)))


def average_precision(scores: Array, truth: Array) -> float:
    """Going down the ranking, the share of true cases so far, averaged over the true cases."""
    from sklearn.metrics import average_precision_score

    return float(average_precision_score(truth, scores)) if np.isfinite(scores).all() else math.nan

"""One class out of C: a softmax, and cross-entropy (Eq. 9-10)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.label_kinds.base import RARE, LabelKind, weighted, weighted_backward, weights_for
from ngat_np.metrics import Confusion, Metrics, auc, macro_f1
from ngat_np.ops.softmax import softmax
from ngat_np.settings import Recipe


class OneClass(LabelKind):
    name = "class"
    reported = "accuracy", "auc"
    monitors = "accuracy", "auc", "macro_f1"
    rules = {"majority": ("Majority class", "")}
    settings = "consistency", "class_weights"

    def __init__(self, labels: Array, recipe: Recipe) -> None:
        self.weights = weights_for(np.bincount(labels), recipe)

    @classmethod
    def has_rare(cls, labels: Array) -> bool:
        """Among the classes that occur."""
        sizes = np.unique(labels, return_counts=True)[1]
        return bool((RARE * sizes <= sizes.max(initial=0)).any())

    def loss(self, ops: Backend, logits: Array, labels: Array) -> tuple[Array, Any]:
        """Cross-entropy, in which a case of a rare class may count for more."""
        if self.weights is None:
            return ops.cross_entropy(logits, labels)
        of_classes = np.pad(self.weights, (0, logits.shape[1]), constant_values=1)
        return weighted(ops.cross_entropy, logits, labels, of_classes[labels])

    def loss_backward(self, ops: Backend, d_loss: float, cache: Any) -> Array:
        """d_logits (R, C)."""
        if self.weights is None:
            return ops.cross_entropy_backward(d_loss, cache)
        return weighted_backward(ops.cross_entropy_backward, d_loss, cache)

    def decode(self, logits: Array) -> Array:
        """Probabilities, which sum to 1 in each row."""
        return softmax(logits)

    def encode(self, answers: Array) -> Array:
        """ln p."""
        return np.log(answers)

    def metrics(self, logits: Array, labels: Array) -> Metrics:
        """Two classes have an AUC too."""
        predicted, width = logits.argmax(axis=1), logits.shape[1]
        right = predicted == labels
        metrics = Metrics(accuracy=float(right.mean()))
        if width == 2:
            metrics["auc"] = auc(logits[:, 1] - logits[:, 0], labels == 1)
        counts = (np.bincount(x, minlength=width) for x in (labels[right], labels, predicted))
        metrics["macro_f1"] = macro_f1(*counts)
        return metrics

    def baselines(self, labels: Array) -> dict[str, Metrics]:
        """Always naming the commonest class of these labels, which no constant answer beats."""
        return {"majority": Metrics(accuracy=float(np.bincount(labels).max() / len(labels)))}

    def tally(self, answers: Array, labels: Array, names: list[str]) -> Confusion:
        """Also which class was taken for which."""
        return Confusion.of(labels, self.decide(answers), names)

    @classmethod
    def decide(cls, answers: Array) -> Array:
        """The likeliest class."""
        return answers.argmax(axis=1)

    @classmethod
    def shown(cls, labels: Array, names: Sequence[str]) -> Array:
        """The class's name."""
        return np.array([*names, ""], object)[labels]

    @classmethod
    def headline(cls, answer: Array, names: Sequence[str]) -> str:
        """The predicted class, and the runner-up."""
        order = np.argsort(-answer, kind="stable")[:2]
        return ", then ".join(f"{names[k]} ({answer[k]:.1%})" for k in order)

    def lead(self, logits: Array, names: Sequence[str]) -> tuple[Array, str]:
        """The top logit less the runner-up. A probability hardly moves when the model is sure."""
        factors, order = np.zeros(len(logits)), np.argsort(-logits, kind="stable")[:2]
        factors[order] = 1, -1
        return factors, f"the lead of class {names[order[0]]} over {names[order[-1]]}"

    @staticmethod
    def groups(labels: Array, names: Sequence[str]) -> tuple[Array, Sequence[str]]:
        """The classes."""
        return labels, names

    @classmethod
    def columns(cls, answers: Array, names: Sequence[str], truth: dict[str, Array]) -> Any:
        """Also the confidence, which is the probability of the predicted class."""
        return super().columns(answers, names, {"confidence": answers.max(axis=1)} | truth)

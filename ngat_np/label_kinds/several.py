"""Any of L labels: a yes-or-no question for each, with a sigmoid and binary cross-entropy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.data.labels import is_labelled
from ngat_np.label_kinds.base import LabelKind, weighted, weighted_backward, weights_for
from ngat_np.label_kinds.one_class import OneClass
from ngat_np.metrics import Metrics, Tally, macro_f1
from ngat_np.ops.binary_cross_entropy import sigmoid
from ngat_np.settings import Recipe


class Several(LabelKind):
    name = "several"
    reported = monitors = "micro_f1", "macro_f1"
    rules = {"commonest": ("Same labels", "the commonest ones for all")}
    settings = ("class_weights",)

    def __init__(self, labels: Array, recipe: Recipe) -> None:
        self.counts = np.column_stack([(labels == 0).sum(axis=0), (labels == 1).sum(axis=0)])
        self.weights = weights_for(self.counts, recipe)  # (L, 2), of a no and of a yes

    @classmethod
    def has_rare(cls, labels: Array) -> bool:
        """A yes or a no, of any label."""
        return any(OneClass.has_rare(column[~np.isnan(column)]) for column in labels.T)

    def loss(self, ops: Backend, logits: Array, labels: Array) -> tuple[Array, Any]:
        """The mean over the entries that are known."""
        known = ~np.isnan(labels)
        scores, truth = logits[known], labels[known]
        if self.weights is None:
            loss, cache = ops.binary_cross_entropy(scores, truth)
        else:
            weights = self.weights[known.nonzero()[1], truth.astype(int)]
            loss, cache = weighted(ops.binary_cross_entropy, scores, truth, weights)
        return loss, (known, cache)

    def loss_backward(self, ops: Backend, d_loss: float, cache: Any) -> Array:
        """d_logits (R, L), which is 0 where the label is unknown."""
        known, cache = cache
        if self.weights is None:
            d_scores = ops.binary_cross_entropy_backward(d_loss, cache)
        else:
            d_scores = weighted_backward(ops.binary_cross_entropy_backward, d_loss, cache)
        d_logits = np.zeros(known.shape, d_scores.dtype)
        d_logits[known] = d_scores
        return d_logits

    def decode(self, logits: Array) -> Array:
        """The probability of each label, whatever the others are."""
        return sigmoid(logits)

    def encode(self, answers: Array) -> Array:
        """ln(p / (1 - p)), with a p of 0 or 1 moved a little inward."""
        chances = np.clip(answers, 1e-6, 1 - 1e-6)
        return np.log(chances / (1 - chances))

    def metrics(self, logits: Array, labels: Array) -> Metrics:
        """Micro-F1 counts all labels' cases together, and macro-F1 gives each label one vote."""
        counts = _counts(logits > 0, labels)
        together = (count.sum(keepdims=True) for count in counts)
        return Metrics(micro_f1=macro_f1(*together), macro_f1=macro_f1(*counts))

    def baselines(self, labels: Array) -> dict[str, Metrics]:
        """As many of the commonest training labels as give the best micro-F1 in training."""
        yes, known = self.counts[:, 1], self.counts.sum(axis=1)
        order = np.argsort(-yes / np.maximum(known, 1), kind="stable")
        f1 = np.cumsum(yes[order]) / (yes.sum() + np.cumsum(known[order]))
        logits = np.zeros(labels.shape)
        logits[:, order[: f1.argmax() + 1]] = 1
        return {"commonest": self.metrics(logits, labels)}

    def tally(self, answers: Array, labels: Array, names: list[str]) -> Tally:
        """Of the entries that are known."""
        return Tally(names, *_counts(self.decide(answers) == 1, labels))

    @classmethod
    def decide(cls, answers: Array) -> Array:
        """Every label that is likelier than not."""
        return (answers > 0.5).astype(np.float32)

    @classmethod
    def shown(cls, labels: Array, names: Sequence[str]) -> Array:
        """As in art|law, or none. That is how they are read, and an empty cell is unknown."""
        texts = np.array(names, object)
        cells = ["|".join(texts[row == 1]) if row.any() else "none" for row in labels]
        return np.array(cells, object)

    @classmethod
    def headline(cls, answer: Array, names: Sequence[str]) -> str:
        """The predicted labels, and the likeliest of the others."""
        ranked = [f"{names[k]} ({answer[k]:.1%})" for k in np.argsort(-answer, kind="stable")]
        chosen = int(cls.decide(answer).sum())
        return ", but not ".join([", ".join(ranked[:chosen]) or "no label", *ranked[chosen:][:1]])

    @staticmethod
    def groups(labels: Array, names: Sequence[str]) -> tuple[Array, Sequence[str]]:
        """Each row's rarest label."""
        rarity = np.where(labels == 1, (labels == 1).sum(axis=0), np.inf)
        rarest = np.where((labels == 1).any(axis=1), rarity.argmin(axis=1), len(names))
        return np.where(is_labelled(labels), rarest, -1), [*names, "none of them"]


def _counts(named: Array, labels: Array) -> tuple[Array, Array, Array]:
    """(L,) each: how often a label is rightly named, is true, and is named where it is known."""
    true = labels == 1
    return (named & true).sum(axis=0), true.sum(axis=0), (named & ~np.isnan(labels)).sum(axis=0)

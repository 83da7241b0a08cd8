"""Labels that are one class out of C: their metrics, their baseline, and their names."""

from typing import Any

import numpy as np

from ngat_np.arrays import ALL, Array
from ngat_np.data.dataset import Split
from ngat_np.data.notes import quote
from ngat_np.errors import InputError
from ngat_np.metrics import Confusion, Metrics, auc
from ngat_np.models import Model
from ngat_np.models.pieces import answer
from ngat_np.ops.softmax import softmax
from ngat_np.tasks.base import Columns, Outputs, Task


class Classification(Task):
    """For any data with `labels` and a `split`, be they those of nodes or of whole graphs."""

    reported = "accuracy", "auc"
    rules = {"majority": ("Majority class", "")}

    @classmethod
    def check_split(cls, data: Any) -> None:
        """Labels are needed to learn from, and to pick the epoch."""
        if not (len(data.split.train) and len(data.split.val)):
            raise InputError(f"the split needs at least one training and one validation {cls.item}")

    @staticmethod
    def n_outputs(data: Any) -> int:
        """A logit for each class."""
        return data.n_classes

    @staticmethod
    def is_right(logits: Array, truth: Array) -> Array:
        """Whether the likeliest class is."""
        return logits.argmax(axis=1) == truth

    def measure(self, logits: Array, labels: Array) -> Metrics:
        """From the logits (R, C) and the true classes (R,). Two classes have an AUC too."""
        loss, _ = self.model.ops.cross_entropy(logits, labels)
        metrics = Metrics(loss=float(loss), accuracy=float(self.is_right(logits, labels).mean()))
        if logits.shape[1] == 2:
            metrics["auc"] = auc(logits[:, 1] - logits[:, 0], labels == 1)
        return metrics

    @staticmethod
    def sizes(data: Any, seed: int) -> tuple[int, ...]:
        """Those of the data's split."""
        return tuple(map(len, data.split))

    @staticmethod
    def baselines(data: Any, seed: int) -> dict[str, Metrics]:
        """Always naming the commonest class of the test part, which no constant answer beats."""
        truth = data.labels[data.split.test]
        if not len(truth):
            return {}
        return {"majority": Metrics(accuracy=float(np.bincount(truth).max() / len(truth)))}

    @staticmethod
    def with_test_part(model: Model, alike: Any, given: Any, whole: bool) -> Any:
        """Those of the given labels that the training did not see."""
        from ngat_np.readers.transfer import with_truth  # which imports pandas

        return with_truth(alike, given, whole)

    @staticmethod
    def same_answer(model: Model, data: Any) -> str:
        """The class of all labelled nodes or graphs, by its name."""
        labelled = data.labels >= 0
        first, *others = np.unique(model.predict(data).argmax(axis=1)[labelled])
        return "" if others else quote(class_names(data)[first])

    @staticmethod
    def confusion(model: Model, data: Any) -> Confusion:
        """Of the likeliest classes."""
        test, predicted = data.split.test, model.predict(data).argmax(axis=1)
        return Confusion.of(data.labels[test], predicted[test], class_names(data))

    @staticmethod
    def outputs(model: Model, data: Any) -> Outputs:
        """From one pass, unless the model has its own ways."""
        if (type(model).predict, type(model).embed) != (Model.predict, Model.embed):
            return Outputs(model.predict(data), model.embed(data))
        logits, embeddings = answer(model, model.prepare(data), ALL)
        return Outputs(softmax(logits), embeddings)

    @classmethod
    def predictions(cls, data: Any, outputs: Outputs, with_truth: bool) -> Columns:
        """id, predicted, confidence, perhaps label and split, and each p(class)."""
        probabilities, names = outputs.probabilities, np.array([*data.classes, ""], object)
        columns = {
            "id": data.ids,
            "predicted": names[probabilities.argmax(axis=1)],
            "confidence": probabilities.max(axis=1),
        }
        if with_truth:
            columns |= {"label": names[data.labels], "split": np.full(len(data.ids), "", object)}
            for name, rows in zip(Split._fields, data.split):
                columns["split"][rows] = name
        return columns | {f"p({name})": p for name, p in zip(data.classes, probabilities.T)}


def class_names(data: Any) -> list[str]:
    """The user's, or else the numbers."""
    return getattr(data, "classes", None) or [str(k) for k in range(data.n_classes)]

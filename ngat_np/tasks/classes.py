"""Labels that are one class out of C: their metrics, their baseline, and their names."""

from typing import Any

import numpy as np

from ngat_np.arrays import ALL, Array
from ngat_np.data.dataset import Split
from ngat_np.metrics import Confusion, Metrics, auc
from ngat_np.models import Model
from ngat_np.models.pieces import answer
from ngat_np.ops.softmax import softmax
from ngat_np.tasks.base import Columns, Outputs, Task


class Classification(Task):
    """For any data with `labels` and a `split`, be they those of nodes or of whole graphs."""

    reported = "accuracy", "auc"
    rules = {"majority": ("Majority class", "")}

    @staticmethod
    def n_outputs(data: Any) -> int:
        """A logit for each class."""
        return data.n_classes

    def measure(self, logits: Array, labels: Array) -> Metrics:
        """From the logits (R, C) and the true classes (R,). Two classes have an AUC too."""
        loss, _ = self.model.ops.cross_entropy(logits, labels)
        right = logits.argmax(axis=1) == labels
        metrics = Metrics(loss=float(loss), accuracy=float(right.mean()))
        if logits.shape[1] == 2:
            metrics["auc"] = auc(logits[:, 1] - logits[:, 0], labels == 1)
        return metrics

    @staticmethod
    def sizes(data: Any, seed: int) -> tuple[int, ...]:
        """Those of the data's split."""
        return tuple(map(len, data.split))

    @staticmethod
    def baselines(data: Any, seed: int) -> dict[str, Metrics]:
        """Always naming the commonest class of the training part."""
        train, _, test = (data.labels[part] for part in data.split)
        if not len(test):
            return {}
        return {"majority": Metrics(accuracy=float(np.mean(test == np.bincount(train).argmax())))}

    @staticmethod
    def confusion(model: Model, data: Any) -> Confusion:
        """Of the likeliest classes."""
        test, predicted = data.split.test, model.predict(data).argmax(axis=1)
        return Confusion.of(data.labels[test], predicted[test], data.classes)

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

"""What the tasks with labels share. Whatever depends on their kind is asked of `label_kind`."""

from typing import Any

import numpy as np
from numpy.random import Generator

from ngat_np.arrays import Array
from ngat_np.backend import Backend
from ngat_np.data import DATASETS
from ngat_np.data.dataset import Split
from ngat_np.data.labels import is_labelled
from ngat_np.data.notes import quote
from ngat_np.errors import InputError
from ngat_np.label_kinds import LABEL_KINDS
from ngat_np.metrics import Metrics
from ngat_np.models import Model
from ngat_np.settings import Recipe
from ngat_np.tasks.base import Columns, Outputs, Task


class Labelled(Task):
    """For any data with `labels` and a `split`, be they those of nodes or of whole graphs."""

    rules = {name: rule for kind in LABEL_KINDS.values() for name, rule in kind.rules.items()}

    @classmethod
    def recipe(cls, name: str, model: type[Model], data: Any) -> Recipe:
        """The tables were made for classes, so another kind of label leaves some of it out."""
        recipe, name = super().recipe(name, model, data), name.strip().lower()
        if name == "consistency" and "consistency" not in LABEL_KINDS[data.label_kind].settings:
            raise InputError("the recipe consistency is for classes; use tuned or paper")
        return cls.suited(recipe, name, data)

    @staticmethod
    def suited(recipe: Recipe, name: str, data: Any) -> Recipe:
        """Weights are tried for a rare class, except where a published training is followed."""
        kind = LABEL_KINDS[data.label_kind]
        recipe, is_fixed = kind.suited(recipe), name in ("paper", "plain") or data.name in DATASETS
        if is_fixed or not kind.has_rare(data.labels[data.split.train]):
            return recipe
        monitor = "macro_f1" if recipe.monitor == "accuracy" else recipe.monitor
        return recipe.changed(class_weights="auto", monitor=monitor)

    @classmethod
    def build(
        cls, kind: type[Model], recipe: Recipe, ops: Backend, data: Any, rng: Generator,
        dtype: Any = np.float32,
    ) -> Model:  # fmt: skip
        """With the kind of label, fitted to the training part."""
        model = super().build(kind, recipe, ops, data, rng, dtype)
        LABEL_KINDS[data.label_kind].check(recipe)
        model.label_kind = LABEL_KINDS[data.label_kind](data.labels[data.split.train], recipe)
        return model

    @classmethod
    def check_split(cls, data: Any) -> None:
        """Labels are needed to learn from, and to pick the epoch."""
        if not (len(data.split.train) and len(data.split.val)):
            raise InputError(f"the split needs at least one training and one validation {cls.item}")

    @staticmethod
    def n_outputs(data: Any) -> int:
        """A logit for each class or label, or one for a number."""
        return data.n_classes

    def used_settings(self) -> set[str]:
        """Also the weights in the loss."""
        return super().used_settings() | {"class_weights"}

    def measure(self, logits: Array, labels: Array) -> Metrics:
        """From the logits (R, C) and the R true labels."""
        kind = self.model.label_kind
        loss, _ = kind.loss(self.model.ops, logits, labels)
        return Metrics(loss=float(loss), **kind.metrics(logits, labels))

    def score_answers(self, logits: Array, truth: Array) -> Metrics:
        """Those of the kind of label."""
        return self.model.label_kind.metrics(logits, truth)

    @classmethod
    def reported_for(cls, model: Model) -> tuple[str, ...]:
        """Those of the kind of label."""
        return model.label_kind.reported

    @staticmethod
    def sizes(data: Any, seed: int) -> tuple[int, ...]:
        """Those of the data's split."""
        return tuple(map(len, data.split))

    @classmethod
    def baselines_for(cls, model: Model, data: Any, seed: int) -> dict[str, Metrics]:
        """Those of the kind of label."""
        truth = data.labels[data.split.test]
        return model.label_kind.baselines(truth) if len(truth) else {}

    @staticmethod
    def with_test_part(model: Model, alike: Any, given: Any, whole: bool) -> Any:
        """Those of the given labels that the training did not see."""
        from ngat_np.readers.transfer import with_truth  # which imports pandas

        return with_truth(alike, given, whole)

    @classmethod
    def same_answer(cls, model: Model, data: Any) -> str:
        """What is predicted for all labelled nodes or graphs."""
        answers = cls.answers(model, data)[is_labelled(data.labels)]
        decided = model.label_kind.decide(answers)
        if (decided != decided[0]).any():
            return ""
        (first,) = model.label_kind.predicted(answers[:1], class_names(data))
        return quote(first) if isinstance(first, str) else f"{first:g}"

    @classmethod
    def tested(cls, model: Model, data: Any) -> tuple[Array, Array]:
        """The answers on the test part, and its labels."""
        return cls.answers(model, data)[data.split.test], data.labels[data.split.test]

    @staticmethod
    def answers(model: Model, data: Any) -> Array:
        """(R, C) what the model predicts, also if that is a single number."""
        return np.reshape(model.predict(data), (len(data.labels), -1))

    @classmethod
    def outputs(cls, model: Model, data: Any) -> Outputs:
        """From one pass, unless the model has its own ways."""
        if (type(model).predict, type(model).embed) != (Model.predict, Model.embed):
            return Outputs(cls.answers(model, data), model.embed(data))
        logits, embeddings = model.run_on(data)
        return Outputs(model.label_kind.decode(logits), embeddings)

    @classmethod
    def predictions(cls, data: Any, outputs: Outputs, with_truth: bool) -> Columns:
        """id, predicted, perhaps label and split, and what else the kind of label has to say."""
        kind, truth = LABEL_KINDS[data.label_kind], {}
        if with_truth:
            truth["label"] = kind.shown(data.labels, data.classes)
            truth["split"] = np.full(len(data.ids), "", object)
            for name, rows in zip(Split._fields, data.split):
                truth["split"][rows] = name
        return {"id": data.ids} | kind.columns(outputs.probabilities, data.classes, truth)


def class_names(data: Any) -> list[str]:
    """The user's, or else the numbers."""
    return getattr(data, "classes", None) or [str(k) for k in range(data.n_classes)]

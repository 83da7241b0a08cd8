"""What `train` has to say when it is done: as JSON, as a summary, and as a run folder."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ngat_np.claims import claim
from ngat_np.data.dataset import Dataset
from ngat_np.data.own.dataset import OwnData
from ngat_np.data.own.notes import Notes
from ngat_np.models import model_name
from ngat_np.runs.folder import FILES
from ngat_np.runs.scores import Scores
from ngat_np.runs.staging import staged
from ngat_np.training import Run

_OF_EACH_RUN = (
    "seed",
    "epochs",
    "best_epoch",
    "val_accuracy",
    "test_accuracy",
    "seconds_per_epoch",
)


def best_of(runs: list[Run]) -> Run:
    """The run to keep: the first with the highest validation accuracy."""
    return max(runs, key=lambda run: run.val_accuracy)


@dataclass(frozen=True)
class Report:
    data: Dataset
    recipe: str
    changes: dict[str, Any]  # to the recipe, by flags
    runs: list[Run]
    scores: Scores  # of the best run
    interrupted: bool

    def metrics(self) -> dict[str, Any]:
        """Accuracies are fractions, and None where there is none."""
        best, scores = best_of(self.runs), self.scores
        accuracies = [run.test_accuracy for run in self.runs]
        metrics = {
            "dataset": self.data.summary(),
            "model": model_name(type(best.model)),
            "recipe": self.recipe,
            "backend": best.model.ops.name,
            "settings": asdict(best.model.recipe),
            "test_accuracy_mean": float(np.mean(accuracies)),
            "test_accuracy_std": float(np.std(accuracies, ddof=1)) if len(accuracies) > 1 else 0.0,
            "test_auc_mean": float(np.mean([run.test_auc for run in self.runs])),
            "runs": [{key: _known(getattr(run, key)) for key in _OF_EACH_RUN} for run in self.runs],
            "interrupted": self.interrupted,
            "kept_seed": best.seed,
            "majority_accuracy": scores.majority_accuracy,
            "features_only_accuracy": scores.features_only_accuracy,
            "macro_f1": scores.macro_f1,
            "class_names": scores.classes,
            "confusion": scores.confusion.tolist(),
            "understood": self.data.notes if isinstance(self.data, OwnData) else [],
        }
        return {key: _known(value) for key, value in metrics.items()}

    def summary(self) -> str:
        """A few lines to read."""
        data, metrics, lines = self.data, self.metrics(), Notes()
        changes = "".join(f", {name} {value}" for name, value in self.changes.items())
        epochs = np.mean([run.epochs for run in self.runs])
        milliseconds = 1000 * np.mean([run.seconds_per_epoch for run in self.runs])
        lines.add("Data", f"{data}" + (" (generated)" if data.name == "synthetic" else ""))
        lines.add(
            "Split", "{:,} training, {:,} validation, {:,} test".format(*map(len, data.split))
        )
        lines.add("Model", f"{metrics['model']}, recipe {self.recipe}{changes}")
        lines.add(
            "Training", f"{epochs:.0f} epochs of {milliseconds:.1f} ms on {metrics['backend']}"
        )
        lines.add("Test accuracy", self._accuracy(metrics))
        if claimed := claim(metrics["model"], data.name):
            lines.add("Paper's claim", f"{claimed:.1f}% (Hu & Zhang 2022, Table 2)")
        if isinstance(data, OwnData):
            if len(self.runs) > 1:
                kept = f"seed {metrics['kept_seed']}, the best on validation"
                lines.add("Kept", f"{kept}; macro-F1 and confusion are its")
            lines += self.scores.details()
        return str(lines)

    def save(self, folder: Path, overwrite: bool) -> None:
        """The best run's model and predictions, with the metrics and the plots."""
        from ngat_np.plots.curves import learning_curves
        from ngat_np.plots.predictions import embedding_map, save
        from ngat_np.runs.predictor import Predictor, write_results

        predictor, metrics = Predictor(best_of(self.runs).model, self.data), self.metrics()
        with staged(folder, FILES, overwrite) as new:
            embeddings = write_results(new, predictor)
            (new / "metrics.json").write_text(json.dumps(metrics, indent=2))
            title = f"{metrics['model']} on {self.data.name}"
            save(learning_curves(self.runs, title), new / "curves.png")
            figure = embedding_map(embeddings, self.data.labels, self.scores.classes)
            save(figure, new / "embeddings.png")
            if len(self.data.split.test):
                save(self.scores.plot(), new / "confusion.png")

    def _accuracy(self, metrics: dict[str, Any]) -> str:
        if not len(self.data.split.test):
            return f"no labelled test nodes; {best_of(self.runs).val_accuracy:.1%} on validation"
        mean, spread = (100 * metrics[f"test_accuracy_{key}"] for key in ("mean", "std"))
        if len(self.runs) == 1:
            return f"{mean:.1f}% (1 run)"
        return f"{mean:.1f} ± {spread:.1f}% (mean ± standard deviation of {len(self.runs)} runs)"


def _known(value: Any) -> Any:
    """JSON has no NaN."""
    return None if isinstance(value, float) and math.isnan(value) else value

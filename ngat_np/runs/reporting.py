"""What `train` has to say when it is done: as JSON, as a summary, and as a run folder."""

import json
import math
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes
from ngat_np.models import model_name
from ngat_np.runs.folder import FILES
from ngat_np.runs.staging import staged
from ngat_np.training import Run

_OF_EACH_RUN = (
    "seed", "epochs", "best_epoch", "val_accuracy", "test_accuracy", "seconds_per_epoch",
    "val_auc", "test_auc", "test_ap",
)  # fmt: skip


class Trial(NamedTuple):
    run: Run
    data: Any  # with the split that the run had


@dataclass
class Report(ABC):
    """What all tasks report. Each adds its own scores, in a subclass."""

    data: Any
    recipe: str
    changes: dict[str, Any]  # to the recipe, by flags
    folds: int | None = None
    auto: bool = False  # whether the model was chosen for the user
    trials: list[Trial] = field(default_factory=list)
    interrupted: bool = False

    @property
    def runs(self) -> list[Run]:
        """One for each seed and fold."""
        return [trial.run for trial in self.trials]

    @property
    def best(self) -> Trial:
        """The one to keep: the first that validates best, by AUC if that picked the epochs."""
        by_auc = self.runs[0].model.recipe.monitor == "auc"
        return max(self.trials, key=lambda t: t.run.val_auc if by_auc else t.run.val_accuracy)

    def train_baselines(self, **options: Any) -> None:  # noqa: B027
        """Train whatever stands beside the result, with these keywords of `fit`."""

    @abstractmethod
    def own_metrics(self) -> dict[str, Any]:
        """The task's part of the JSON."""

    @abstractmethod
    def split_line(self) -> str:
        """How many things were trained, validated and tested on."""

    @abstractmethod
    def score_lines(self) -> Notes:
        """The task's part of the summary."""

    def plots(self, embeddings: Array) -> dict[str, Any]:
        """The task's figures, by file name."""
        return {}

    def metrics(self) -> dict[str, Any]:
        """Scores are fractions, and None where there is none."""
        best = self.best.run
        metrics = {
            "dataset": self.data.summary(),
            "task": best.task,
            "model": model_name(type(best.model.encoder)),
            "recipe": self.recipe,
            "backend": best.model.ops.name,
            "settings": asdict(best.model.recipe),
            **{
                f"{name}_{key}": value
                for name in ("test_accuracy", "test_auc", "test_ap")
                for key, value in zip(("mean", "std"), self.mean_and_spread(name))
            },
            "runs": [{key: _known(getattr(run, key)) for key in _OF_EACH_RUN} for run in self.runs],
            "interrupted": self.interrupted,
            "kept_seed": best.seed,
            "race": self.runs[0].race and self.runs[0].race.rows(),
            **self.own_metrics(),
            "understood": getattr(self.data, "notes", []),
        }
        return {key: _known(value) for key, value in metrics.items()}

    def summary(self) -> str:
        """A few lines to read."""
        data, model, lines = self.data, self.best.run.model, Notes()
        changes = "".join(f", {name} {value}" for name, value in self.changes.items())
        epochs = np.mean([run.epochs for run in self.runs])
        milliseconds = 1000 * np.mean([run.seconds_per_epoch for run in self.runs])
        lines.add("Data", f"{data}" + " (generated)" * (data.name in ("synthetic", "lookalikes")))
        lines.add("Split", self.split_line())
        race = self.runs[0].race
        name = f"{model_name(type(model.encoder))}, recipe {self.recipe}"
        why = " (validated best on this data set)" * (self.auto and not race)
        lines.add("Model", f"{race.ranking[0] if race else name}{changes}{why}")
        lines.add("Training", f"{epochs:.0f} epochs of {milliseconds:.1f} ms on {model.ops.name}")
        return f"{race}\n\n" * bool(race) + str(Notes(lines + self.score_lines()))

    def save(self, folder: Path, overwrite: bool) -> None:
        """The best run's model and predictions, with the metrics and the plots."""
        with staged(folder, FILES, overwrite) as new:  # which holds Ctrl-C back, so it comes first
            from ngat_np.plots.curves import learning_curves
            from ngat_np.plots.predictions import save
            from ngat_np.runs.predictor import Predictor

            (run, data), metrics = self.best, self.metrics()
            embeddings = Predictor(run.model, data).write(new)
            (new / "metrics.json").write_text(json.dumps(metrics, indent=2))
            curves = learning_curves(self.runs, f"{metrics['model']} on {data.name}")
            for name, figure in ({"curves.png": curves} | self.plots(embeddings)).items():
                save(figure, new / name)

    def mean_and_spread(self, name: str) -> tuple[float, float]:
        """Of one score over the runs. The spread is the sample standard deviation."""
        values = [getattr(run, name) for run in self.runs]
        spread = np.std(values, ddof=1) if len(values) > 1 else 0 * values[0]
        return float(np.mean(values)), float(spread)

    def in_words(self, name: str) -> str:
        """The same in percent, with the number of runs."""
        mean, spread = (100 * value for value in self.mean_and_spread(name))
        if len(self.runs) == 1:
            return f"{mean:.1f}% (1 run)"
        return f"{mean:.1f} ± {spread:.1f}% (mean ± standard deviation of {len(self.runs)} runs)"


def _known(value: Any) -> Any:
    """JSON has no NaN."""
    return None if isinstance(value, float) and math.isnan(value) else value

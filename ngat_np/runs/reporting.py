"""What `train` has to say when it is done: as JSON, as a summary, and as a run folder."""

import json
import math
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ngat_np.data.notes import Notes, count
from ngat_np.label_kinds import LABEL_KINDS
from ngat_np.metrics import METRICS, SCORES
from ngat_np.models import model_name
from ngat_np.models.own_settings import values_in_use
from ngat_np.runs.folder import FILES
from ngat_np.runs.scores import Scores, Trial, features_only_runs, score
from ngat_np.runs.staging import staged
from ngat_np.tasks import Task
from ngat_np.training import Run

_OF_EACH_RUN = "seed", "epochs", "best_epoch", "seconds_per_epoch", *SCORES


@dataclass
class Report:
    """All runs of one command, on one data set."""

    task: type[Task]
    data: Any
    recipe: str
    changes: dict[str, Any]  # to the recipe, by flags
    folds: int | None = None
    auto: bool = False  # whether the model was chosen for the user
    inputs: Sequence[Path] = ()  # the user's files
    trials: list[Trial] = field(default_factory=list)
    features_only: list[Run] = field(default_factory=list)
    interrupted: bool = False

    @property
    def runs(self) -> list[Run]:
        """One for each seed and fold."""
        return [trial.run for trial in self.trials]

    @property
    def best(self) -> Trial:
        """The one to keep: the first that validates best, in F1 if a class is rare."""
        if any(run.model.recipe.class_weights != "none" for run in self.runs):
            return max(self.trials, key=lambda trial: trial.run.val.f1)
        return min(self.trials, key=lambda trial: trial.run.standing)

    @cached_property
    def scores(self) -> Scores:
        """The confusion is that of the kept run's seed, over all its folds."""
        return score(self.trials, self.features_only, self.best.run.seed, advise=not self.auto)

    def train_baselines(self, **options: Any) -> None:
        """A model that sees no edge for each run, with these keywords of `fit`."""
        if not self.task.edges_help(self.data):
            self.features_only = features_only_runs(self.trials, **options)

    def metrics(self) -> dict[str, Any]:
        """Scores are fractions, and None where there is none."""
        best = self.best.run
        metrics = {
            "dataset": self.data.summary(),
            "task": best.task,
            "label_kind": best.model.label_kind.name if self.task.needs_labels else None,
            "model": model_name(type(best.model.encoder)),
            "recipe": self.recipe,
            "backend": best.model.ops.name,
            "settings": best.model.recipe.as_dict(),
            "own_settings": values_in_use(best.model),
            **{
                f"test_{name}_{key}": value
                for name in METRICS
                for key, value in zip(("mean", "std"), self.mean_and_spread(name))
            },
            "runs": [{key: getattr(run, key) for key in _OF_EACH_RUN} for run in self.runs],
            "interrupted": self.interrupted,
            "kept_seed": best.seed,
            "race": self.runs[0].race and self.runs[0].race.rows(),
            "folds": self.folds,
            "watch": best.history.watched() or None,
            **self.scores.as_json(),
            "understood": self._understood(),
        }
        return _known(metrics)

    def summary(self) -> str:
        """A few lines to read."""
        data, model, race = self.data, self.best.run.model, self.runs[0].race
        generated = " (generated)" if data.name in ("synthetic", "lookalikes") else ""
        name = f"{model_name(type(model.encoder))}, recipe {self.recipe}"
        changes = "".join(f", {name} {value}" for name, value in self.changes.items())
        why = " (validated best on this data set)" if self.auto and not race else ""
        epochs = np.mean([run.epochs for run in self.runs])
        milliseconds = 1000 * np.mean([run.seconds_per_epoch for run in self.runs])
        lines = Notes()
        lines.add("Data", f"{data}{generated}")
        if self.best.run.val:
            lines.add("Split", self._split())
        lines.add("Model", f"{race.ranking[0] if race else name}{changes}{why}")
        lines += self._weights()
        lines.add("Training", f"{epochs:.0f} epochs of {milliseconds:.1f} ms on {model.ops.name}")
        lines += self._watched()
        lines += self._results()
        return f"{race}\n\n{lines}" if race else str(lines)

    def save(self, folder: Path, overwrite: bool) -> list[str]:
        """The best run, with the metrics and the plots. Returns what had to be left out, and why.

        Only the model and its data are a must, since all else can be made again.
        """
        with staged(folder, FILES, overwrite) as new:  # which holds Ctrl-C back, so it comes first
            from ngat_np.runs.predictor import Predictor

            predictor, left_out = Predictor(self.best.run.model, self.best.data), []
            predictor.write(new)
            for name, write in (predictor.by_products() | self._by_products(predictor)).items():
                try:
                    write(new / name)
                except Exception as error:
                    (new / name).unlink(missing_ok=True)
                    left_out.append(f"{name} is left out ({type(error).__name__}: {error})")
        return left_out

    def mean_and_spread(self, name: str) -> tuple[float, float]:
        """Of one test metric over the runs. The spread is the sample standard deviation."""
        values = [run.test[name] for run in self.runs]
        spread = np.std(values, ddof=1) if len(values) > 1 else 0 * values[0]
        return float(np.mean(values)), float(spread)

    def _by_products(self, predictor: Any) -> dict[str, Callable[[Path], object]]:
        from ngat_np.plots.curves import learning_curves
        from ngat_np.plots.predictions import embedding_map, save
        from ngat_np.plots.scores import PICTURES
        from ngat_np.plots.watch import plot_watch
        from ngat_np.runs.curves import curves_table
        from ngat_np.runs.spreadsheet import write_csv

        data = predictor.data
        title = f"{model_name(type(predictor.model.encoder))} on {data.name}"
        histories = [(run.seed, run.history) for run in self.runs]
        files: dict[str, Callable[[Path], object]] = {
            "metrics.json": lambda to: to.write_text(json.dumps(self.metrics(), indent=2)),
            "curves.png": lambda to: save(learning_curves(self.runs, title), to),
            "curves.csv": lambda to: write_csv(curves_table(histories), to),
        }
        if self.best.run.history.train:
            files["watch.png"] = lambda to: save(plot_watch(self.best.run), to)
        if not self.task.head or self.task.needs_labels:
            kind = LABEL_KINDS[data.label_kind]
            files["embeddings.png"] = lambda to: save(
                embedding_map(predictor.embeddings(), *kind.groups(data.labels, data.classes)), to
            )
        if self.scores.answers and len(data.split.test):
            files[PICTURES[data.label_kind].file] = lambda to: save(self.scores.plot(), to)
        return files

    def _understood(self) -> list[list[str]]:
        """The reader's notes. A run is passed on, so they name the inputs without their folders."""
        forms = (form for path in self.inputs for form in (path, path.expanduser(), path.resolve()))
        folders = {f"{path.parent}{os.sep}" for path in forms if path.parent.name}
        notes = [list(note) for note in getattr(self.data, "notes", [])]
        for folder in sorted(folders, key=len, reverse=True):
            notes = [[topic, text.replace(folder, "")] for topic, text in notes]
        return notes

    def _split(self) -> str:
        sizes = self.task.sizes(self.best.data, self.best.run.seed)
        text = "{:,} training, {:,} validation, {:,} test".format(*sizes)
        if self.task.head:  # else they are the nodes of the line above
            text += f" {self.task.item}s"
        return f"{self.folds} folds, each with {text}" if self.folds else text

    def _weights(self) -> Notes:
        """The class weights that the runs had, if any had some."""
        used = Counter(run.model.recipe.class_weights for run in self.runs)
        if set(used) == {"none"}:
            return Notes()
        which = ", ".join(f"{name} in {count(times, 'run')}" for name, times in used.items())
        why = "" if self.changes.get("class_weights") in used else ", as validated best in F1"
        effect = "they raise the probabilities of what is rare"
        return Notes([("Class weights", f"{which}{why}; {effect}")])

    def _watched(self) -> Notes:
        """What `--watch` saw in the kept epoch."""
        run, lines = self.best.run, Notes()
        history, at = run.history, run.best_epoch - 1
        if len(history.train) <= at:
            return lines
        score = f": training {history.train[at].text(run.val.leading)}" if run.val else ""
        lines.add("Watched", f"seed {run.seed} at its best epoch, {run.best_epoch}{score}")
        norms = [(x[at], name) for name, x in history.gradient_norms.items() if x[at] >= 0]
        if norms:
            ends = (f"{norm:.2g} ({name})" for norm, name in (min(norms), max(norms)))
            lines.add("Gradients", "norms from {} to {}".format(*ends))
        for title, layers, form in (
            ("Entropy", history.attention_entropy, ".3f"),
            ("Dead units", history.dead_units, ".0%"),
            ("Energy", history.dirichlet_energy, ".2g"),
        ):
            if layers:
                values = ", ".join(format(x[at], form) for x in layers.values())
                lines.add(title, f"from layer {min(layers)} on: {values}")
        return lines

    def _results(self) -> Notes:
        task, run, lines = self.task, self.best.run, Notes()
        if not run.val:
            kept = f"seed {run.seed}, epoch {run.best_epoch}"
            lines.add("Loss", f"{run.standing:.4f} at its lowest ({kept}); nothing is held out")
        elif not self.scores.tested:
            first = self.scores.reported[0]
            val = f"{METRICS[first].show(run.val[first])} on validation"
            lines.add(METRICS[first].title, f"no labelled test {task.item}s; {val}")
        for name in self.scores.reported:
            values = self.mean_and_spread(name)
            mean, spread = map(METRICS[name].show, values)
            several = f"± {spread} (mean ± standard deviation of {len(self.runs)} runs)"
            if not math.isnan(values[0]):
                text = f"{mean} (1 run)" if len(self.runs) == 1 else f"{mean.rstrip('%')} {several}"
                lines.add(METRICS[name].title, text)
        lines += task.published(run.model, self.data)
        if task.edges_help(self.data) and not self.scores.failure:
            return lines
        if self.scores.by_class and len({one.seed for one in self.runs}) > 1:
            kept = f"seed {run.seed}, the best on validation"
            lines.add("Kept", f"{kept}; the figures by class are its")
        return Notes(lines + self.scores.details())


def _known(value: Any) -> Any:
    """JSON has no NaN, at any depth."""
    if isinstance(value, dict):
        return {key: _known(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_known(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

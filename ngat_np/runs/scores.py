"""How good a model is on the test part, beside the baselines of its task."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data.notes import Notes, count, quote
from ngat_np.data.own import without_edge_features
from ngat_np.errors import InputError
from ngat_np.metrics import METRICS, Confusion, Metrics, Tally
from ngat_np.models import NGAT, Model
from ngat_np.tasks import TASKS, Task, task_class
from ngat_np.tasks.labelled import class_names
from ngat_np.threads import use_threads
from ngat_np.training import Run, train

MAX_PRINTED_CLASSES = 12  # in the confusion matrix
MAX_LISTED_CLASSES = 100
RARE = 2  # a class is rare if another is at least this many times as large
_FEATURES_ONLY = {"features_only": ("Features only", "a perceptron, no edges")}


class Trial(NamedTuple):
    run: Run
    data: Any  # with the split that the run had


@dataclass(frozen=True, repr=False)
class Scores:
    """Each metric is an attribute, such as `accuracy`. Printed, it is a short report."""

    task: type[Task]
    model: Model
    tested: int  # how many nodes, links or graphs
    metrics: Metrics
    baselines: dict[str, Metrics]
    answers: tuple[Array, Array] | None = None  # on the test part, and its labels
    by_class: Tally | None = None
    advice: str = ""  # if the features alone did better on validation
    failure: str = ""  # if a run did not learn

    def __getattr__(self, name: str) -> float:
        if name not in (*METRICS, "balanced_accuracy"):
            raise AttributeError(f"'Scores' object has no attribute {name!r}")
        return self.metrics[name]

    @property
    def classes(self) -> list[str]:
        """Their names."""
        return self._by_class.classes

    @property
    def confusion(self) -> Array:
        """(C, C) the test part by true class (rows) and predicted class (columns)."""
        if not isinstance(self._by_class, Confusion):
            raise InputError("several labels have no confusion matrix; see per_class")
        return self._by_class.counts

    @property
    def per_class(self) -> Any:
        """A data frame with a row for each class: precision, recall, f1 and count."""
        import pandas as pd

        return pd.DataFrame(self._by_class.rows()).set_index("class")

    @property
    def majority_accuracy(self) -> float:
        """That of always naming the commonest class of the test part."""
        return self.baselines.get("majority", Metrics())["accuracy"]

    @property
    def features_only_accuracy(self) -> float:
        """That of a perceptron that sees no edge; NaN without features."""
        return self.baselines.get("features_only", Metrics())["accuracy"]

    def as_json(self) -> dict[str, Any]:
        """Its part of what `--json` prints."""
        found: dict[str, Any] = {"baselines": self.baselines, "learned": not self.failure}
        if self.answers:
            found["loses_to_features"] = bool(self.advice)
        if self.by_class:
            found |= {"per_class": self.by_class.rows(), "class_names": self.classes}
        if isinstance(self.by_class, Confusion):
            names = "majority_accuracy", "features_only_accuracy", "balanced_accuracy", "macro_f1"
            found |= {name: getattr(self, name) for name in names}
            found["confusion"] = self.confusion.tolist()
        return found

    def details(self) -> Notes:
        """All but the model's own metrics, as lines to print."""
        notes = Notes(("Warning", text) for text in (self.failure, self.advice) if text)
        if not self.tested:
            return notes
        for name, metrics in self.baselines.items():
            title, basis = (_FEATURES_ONLY | self.task.rules)[name]
            figures = ", ".join(map(metrics.text, metrics)).removeprefix("accuracy ")
            notes.add(title, f"{figures} ({basis})" if basis else figures)
        error = math.sqrt(0.25 / self.tested)  # an accuracy's or AUC's standard error, at most
        if error > 0.025 and METRICS[self.reported[0]].scale == 100:
            notes.add("Noise", f"up to ± {100 * error:.0f} points, with {self._count(self.tested)}")
        return Notes(notes + self._class_lines()) if self.by_class else notes

    def plot(self) -> Any:
        """A figure of the test answers, beside the leading metric and its baselines."""
        from ngat_np.plots.scores import answers_and_baselines

        if not self.answers:
            raise InputError(f"a model of {self.task.name} predicts no classes")
        name, titles = self.reported[0], _FEATURES_ONLY | self.task.rules
        bars = {titles[rule][0].lower(): metrics[name] for rule, metrics in self.baselines.items()}
        bars = {"this model": self.metrics[name]} | bars
        return answers_and_baselines(self.model, *self.answers, self.task.item, name, bars)

    def __repr__(self) -> str:
        known = [name for name in self.reported if not math.isnan(self.metrics[name])]
        lines = [(METRICS[x].title, METRICS[x].show(self.metrics[x])) for x in known]
        untested = [(METRICS[self.reported[0]].title, f"no test {self.task.item}s")]
        return str(Notes((lines or untested) + self.details()))

    @property
    def reported(self) -> tuple[str, ...]:
        """The names of the metrics in a summary, the most telling first."""
        return self.task.reported_for(self.model)

    @property
    def _by_class(self) -> Tally:
        if self.by_class is None:
            raise InputError(f"this model of {self.task.name} predicts no classes")
        return self.by_class

    def _count(self, number: int) -> str:
        return count(number, f"test {self.task.item}")

    def _class_lines(self) -> Notes:
        if not isinstance(self._by_class, Confusion):
            return Notes(("By label", line) for line in _listing(self._by_class))
        notes, counts, sizes = Notes(), self.confusion, self._by_class.sizes
        notes.add("Macro-F1", f"{self.macro_f1:.3f}")
        rare = min(np.flatnonzero(sizes), key=lambda k: sizes[k])
        if sizes[rare] * RARE <= sizes.max():
            of = self._count(sizes[rare])
            found = f"{quote(self.classes[rare])}: {counts[rare, rare]:,} found of {of}"
            notes.add("Rarest class", f"{found}; balanced accuracy {self.balanced_accuracy:.1%}")
            if self.auc > 0.5 and 2 * counts[rare, rare] < sizes[rare]:
                advice = "to find more, sort the predictions by its probability"
                if self.model.label_kind.weights is None:
                    advice += ", or pass --class-weights balanced"
                notes.add("Rarest class", advice)
        notes += [("By class", line) for line in _listing(self._by_class)]
        if len(self.classes) <= MAX_PRINTED_CLASSES:
            what = f"test {self.task.item}s by true class (rows) and predicted class (columns)"
            notes += [("Confusion", line) for line in (what, *_table(self._by_class))]
        return notes


def _listing(confusion: Tally) -> list[str]:
    """Precision, recall and F1 of each class. A dash stands for a share of nothing."""
    if len(confusion.classes) > MAX_LISTED_CLASSES:
        return ["precision, recall and F1 are under `per_class`, in --json and in ng.assess"]
    rows = [["", "precision", "recall", "F1", "count"]]
    for name, *shares, size in map(dict.values, confusion.rows()):
        rows.append(
            [name[:30], *("-" if math.isnan(x) else f"{x:.3f}" for x in shares), f"{size:,}"]
        )
    left = max(len(row[0]) for row in rows)
    return [f"{name:<{left}}{a:>11}{b:>8}{c:>7}{size:>8}" for name, a, b, c, size in rows]


def _table(confusion: Confusion) -> list[str]:
    """Columns go by the letter of their row, since names are too wide."""
    letters = [f"({chr(ord('a') + k)})" for k in range(len(confusion.classes))]
    names = ["", *(f"{letter} {name[:30]}" for letter, name in zip(letters, confusion.classes))]
    rows = [letters, *confusion.counts.tolist()]
    left, width = max(map(len, names)), max(len(str(confusion.counts.max())), 3) + 2
    return [
        f"{name:<{left}}" + "".join(f"{cell:>{width}}" for cell in row)
        for name, row in zip(names, rows)
    ]


def assess(run: Any, data: Any = None) -> Scores:
    """Score a run beside baselines. The one that sees only the features is trained for this.

    Args:
        run: The result of `ng.fit`, or a `Predictor`.
        data: By default the run's own test part is scored. Other data is matched by name, and
            scored on its test part or, if the training saw some of that, on all labels that the
            training did not see.

    Returns:
        Scores to print. They have each metric by its name, such as `accuracy` or `rmse`, and
        `plot()`. For classes they also have `macro_f1`, `per_class` and `confusion`.

    Raises:
        InputError: If the data does not fit the model, or has nothing that can fairly be scored.

    Example:
        >>> run = ng.fit(ng.load("karate"), epochs=5)
        >>> ng.assess(run).accuracy == run.test_accuracy
        True
    """
    if not isinstance(getattr(run, "model", None), Model):
        raise InputError(
            "assess takes what ng.fit returns, or a run from ng.Predictor.load(folder)"
        )
    trial = trial_on(run, getattr(run, "given", None) if data is None else data)
    backend = "numba" if run.model.ops.name == "numba" else "numpy"  # without the swapped ops
    own = Trial(trial.run, run.model.trained_on)
    features_only = features_only_runs([own], backend=backend)
    tested = [_tested(one, trial.data) for one in features_only]
    return score([trial], tested, trial.run.seed)


def trial_on(run: Any, data: Any, whole: bool = False) -> Trial:
    """The run with its metrics on this data. With `whole`, every unseen label is scored."""
    from ngat_np.readers.transfer import is_unchanged  # which imports pandas

    model, task = run.model, TASKS[run.model.task]
    if model.trained_on is None:
        raise InputError("this model does not come from ng.fit, so its test part is not known")
    if not task.reported_for(model):
        raise InputError(f"the task {task.name} has no test part. For a score, train with labels")
    if model.training_seed is None and not task.needs_labels:
        raise InputError(f"this run does not record its seed, which picked the test {task.item}s")
    run = run if isinstance(run, Run) else Run(model, model.training_seed or 0)
    scored = model.trained_on
    if data is not None and data is not scored:
        alike = model.as_trained(data)
        found = task.with_test_part(model, alike, data.for_seed(run.seed), whole)
        if task.sizes(found, run.seed)[2]:
            scored = found
        elif whole or not is_unchanged(alike, model.trained_on):
            raise InputError(
                f"there is nothing to score: no {task.item} here has a label, apart from any that "
                "the model was trained or validated on"
            )
    return Trial(_tested(run, scored), scored)


def _tested(run: Run, data: Any) -> Run:
    with use_threads(None):
        work = task_class(run.task, type(run.model), data)(run.model, data, run.seed)
        return replace(run, test=work.evaluate("test"))


def score(
    trials: Sequence[Trial], features_only: Sequence[Run], seed: int, advise: bool = True
) -> Scores:
    """The baselines are means over all trials, and the rest is of those with this seed."""
    task = task_class(trials[0].run.task, NGAT, trials[0].data)
    kept = [trial for trial in trials if trial.run.seed == seed]
    tested = sum(task.sizes(data, seed)[2] for _, data in kept)
    metrics = Metrics.mean([run.test for run, _ in kept])
    with use_threads(None):
        parts = list(filter(None, (task.tested(run.model, data) for run, data in kept)))
        failures = [run.did_not_learn() for run, _ in trials]
    model, answers, by_class = kept[0].run.model, None, None
    if parts:
        answers = np.concatenate([x for x, _ in parts]), np.concatenate([y for _, y in parts])
        by_class = model.label_kind.tally(*answers, class_names(kept[0].data))
    if isinstance(by_class, Confusion):
        metrics |= by_class.metrics()

    baselines = {}
    if features_only and tested:
        mean = Metrics.mean([run.test for run in features_only])
        names = [name for name in task.reported_for(model) if name != "auc"]
        baselines["features_only"] = Metrics({name: mean[name] for name in names})
    of_rules = [task.baselines_for(run.model, data, run.seed) for run, data in trials]
    baselines |= {rule: Metrics.mean([one[rule] for one in of_rules]) for rule in of_rules[0]}
    advise = advise and bool(features_only) and not task.head  # auto puts no head on a model
    advice = _loss_to_features([run for run, _ in trials], features_only) if advise else ""
    failure = _in_words(failures)
    return Scores(task, model, tested, metrics, baselines, answers, by_class, advice, failure)


def _in_words(failures: list[str]) -> str:
    """From what each run's `did_not_learn` says."""
    signs = list(filter(None, failures))
    if not signs:
        return ""
    if len(failures) == 1:
        return f"this run did not learn: {signs[0]}"
    return f"{len(signs)} of the {len(failures)} runs did not learn; for one, {signs[0]}"


def features_only_runs(trials: Sequence[Trial], **options: Any) -> list[Run]:
    """For each run and its data, a model that sees no edge, with the same seed and split."""
    found = []
    for run, data in trials:
        weights = run.model.recipe.class_weights  # which trade accuracy for the rare class
        if run.race and run.race.features_only and weights == "none":
            found.append(run.race.features_only)
        elif recipe := TASKS[run.task].features_only(data):
            recipe = recipe.changed(class_weights=weights)
            found.append(train(without_edge_features(data), NGAT, recipe, run.seed, **options))
    return found


def _loss_to_features(runs: Sequence[Run], features_only: Sequence[Run]) -> str:
    """A sentence if the features alone do better on validation, or else ""."""
    ours, theirs = (Metrics.mean([run.val for run in some]) for some in (runs, features_only))
    name = ours.leading if math.isnan(ours["auc"]) else "auc"
    if name not in ours or ours.rank(name)[0] <= theirs.rank(name)[0]:
        return ""
    return (
        f"this loses to the features alone on validation ({ours.text(name)} against "
        f"{METRICS[name].show(theirs[name])}); try --model auto"
    )

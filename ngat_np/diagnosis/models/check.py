"""Check a model on every kind of input that it accepts, and explain the first failure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np

from ngat_np.backend import Backend, get_backend
from ngat_np.data.sides import sides_of
from ngat_np.diagnosis.models import inputs, properties
from ngat_np.diagnosis.models.findings import findings
from ngat_np.errors import DirectedGraphError, choose
from ngat_np.gradcheck.cases import SMALL
from ngat_np.gradcheck.checker import Report
from ngat_np.models import Model, model_class
from ngat_np.models.contract import claims_blocks, explained, note_strays
from ngat_np.models.own_settings import with_settings
from ngat_np.settings import Recipe
from ngat_np.tasks import TASKS, Task, task_class
from ngat_np.training.checks import check_task, failure, one_step, small_task
from ngat_np.training.usage import Usage, for_model, reads_edge_features

OF_DESCENT = ("lr", "weight_decay", "identity_decay", "averaging", "epochs", "patience", "monitor")
SEEDS = range(1, 7)  # of the parameters; the later ones are for when the first shows too little
ROUNDING = 1e-4  # an error below this may be that of the finite differences, and is tried again
# No two rates are equal, and one input has another width, so that a mix-up shows.
RECIPE = SMALL.changed(
    input_dropout=0.05, node_dropout=0.08, embedding_dropout=0.125, dropout=0.1,
    output_dropout=0.15, attention_dropout=0.2,
)  # fmt: skip
OTHER_WIDTH = 12

Build = Callable[[int], Task]  # from a seed


@dataclass(frozen=True)
class ModelReport(Report):
    """A `Report` on the parameters, with what was covered and, after a failure, its cause."""

    covered: tuple[str, ...] = ()  # the kinds of input on which it passed
    refused: tuple[str, ...] = ()  # those that the model does not accept
    failed_on: str = ""
    findings: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [super().__str__()]
        if self.failed_on:
            passed = f" It passed on {_listed(self.covered)}." if self.covered else ""
            lines.append(f"That was on {self.failed_on}.{passed}")
        elif self.covered:
            lines.append(f"Checked on {_listed(self.covered)}.")
        lines += [f"It refuses {kind}, so that was not checked." for kind in self.refused]
        return "\n".join([*lines, *self.findings])

    __repr__ = __str__


def check_model(
    model: str | type[Model] | Model, *, data: Any = None, backend: str | Backend | None = None,
    task: str | None = None, **settings: Any,
) -> ModelReport:  # fmt: skip
    """Check a model's whole backward against finite differences, and say where a mistake lies.

    It is checked on small undirected, directed and weighted graphs, on one with edge features if it
    reads them, and on a sampled block if it says `works_on_blocks`. docs/checking.md has the rest.

    Args:
        model: A name, a class or an instance. A float64 model of that class is built for each
            graph, so a given one is not touched.
        data: A data set of yours, a small part of which is checked on as well.
        backend: "numpy", "numba" or a table of ops.
        task: The task whose head goes on top, as for `ng.fit`.
        **settings: As for `ng.fit`.

    Returns:
        A report. It has `passed`, and printing it shows what was covered and the line at fault.

    Raises:
        InputError: If the class is no whole model, or a setting is not valid.

    Example:
        >>> ng.check_model("gcn", depth=2).passed
        True
    """
    recipe = RECIPE
    if isinstance(model, Model):
        backend = backend or model.ops
        words = {name: getattr(model.recipe, name) for name in ("aggregator", "activation")}
        recipe = replace(RECIPE.changed(**words), own=model.recipe.own)
        model = type(model.encoder)
    note_strays(kind := model_class(model))
    job = TASKS[choose("task", task or "nodes", TASKS)]
    job = job if data is None else task_class(task, kind, data)
    usage = Usage(settings, get_backend(backend or "numpy"))
    sets = _inputs(usage.ops, kind, job, with_settings(recipe, kind, settings), data)
    builders = dict(_builders(usage.ops, kind, job, recipe, settings, sets))

    work = next(iter(builders.values()))(SEEDS[0])
    next(iter(work.batches(np.random.default_rng(0))))  # a task may refuse the model here
    if problem := properties.wrong_rounds(work) or properties.wrong_blocks(work):
        return _extended(failure(problem), {}, [])

    covered: dict[str, tuple[Task, Report]] = {}
    needs_them = reads_edge_features(kind) and inputs.FEATURED not in sets
    refused = [inputs.FEATURELESS] if needs_them else []
    idle: list[set[str]] = []
    for name, build in builders.items():
        try:
            work, report, untested = _check(build, first=not covered)
        except DirectedGraphError:
            if name != inputs.DIRECTED:
                raise
            refused.append(name)
            continue
        if not report:
            others = [one for one, _ in covered.values()]
            others += list(_those_that_build(builders, [*covered, name]))
            found = tuple(findings(work, others, report.problem))
            return _extended(report, covered, refused, failed_on=name, findings=found)
        covered[name] = work, report
        idle.append(untested)

    work, report = next(iter(covered.values()))
    if problem := _vacuous(set.intersection(*idle)):
        return _extended(failure(problem), {}, refused)
    usage.warn(work, stacklevel=3, skipped=OF_DESCENT)
    never = set.intersection(*(set(one.idle) for _, one in covered.values()))
    return _extended(report, covered, refused, idle=tuple(sorted(never)))


def _inputs(
    ops: Backend, kind: type[Model], job: type[Task], recipe: Recipe, data: Any
) -> dict[str, Any]:
    """The data sets by description. All have edge features if the model cannot run without."""
    sets = inputs.generated(job, two_sided=sides_of(data) is not None)
    if reads_edge_features(kind):
        plain = next(iter(sets.values()))
        try:
            one_step(small_task(ops, kind, job.name, recipe, plain))
            sets[inputs.FEATURED] = inputs.featured(plain)
        except Exception:  # if that has another cause, it will show again
            sets = {name: inputs.featured(one) for name, one in sets.items()}
    if data is not None:
        sets["a part of your data"] = for_model(inputs.small_part(data), kind, stacklevel=4)
    return sets


def _builders(
    ops: Backend, kind: type[Model], job: type[Task], recipe: Recipe, settings: dict[str, Any],
    sets: dict[str, Any],
) -> Iterator[tuple[str, Build]]:  # fmt: skip
    """For each kind of input, its description, and how to set the model to work on it."""
    wider = with_settings(recipe.changed(hidden=OTHER_WIDTH), kind, settings)
    recipe = with_settings(recipe, kind, settings)
    fullest = sets.get(inputs.FEATURED, next(iter(sets.values())))
    model = small_task(ops, kind, job.name, recipe, fullest).model
    for name, one in sets.items():
        yield (
            name,
            partial(
                small_task, ops, kind, job.name, wider if name == inputs.WEIGHTED else recipe, one
            ),
        )
    if "sampler" in job.settings and recipe.sampler == "none" and claims_blocks(model):
        blocks = recipe.changed(sampler="neighbour")
        yield "sampled blocks", partial(small_task, ops, kind, job.name, blocks, fullest)


def _those_that_build(builders: dict[str, Build], but: list[str]) -> Iterator[Task]:
    for name, build in builders.items():
        try:
            if name not in but:
                yield build(SEEDS[0])
        except DirectedGraphError:
            continue


def _check(build: Build, first: bool) -> tuple[Task, Report, set[str]]:
    """The model at work, the report on it, and the backwards that had no effect there.

    On the first input every entry is nudged alone. On the others a few random directions do.
    """
    ranked = []
    for seed in SEEDS:
        work = build(seed)
        try:
            untested, zeros = properties.untested(work)
        except DirectedGraphError:
            raise
        except Exception as error:
            return work, failure(explained(error)), set()
        ranked.append((len(untested), zeros, seed, work, untested))
        if not (untested or zeros):
            break
    *_, work, untested = min(ranked)
    report = check_task(work, directions=0 if first else 3)
    if not report and (report.error < ROUNDING or "not smooth" in report.problem):
        again = check_task(build(SEEDS[-1] + 1), directions=0 if first else 3)
        report = again if again else report
    return work, report, untested


def _vacuous(untested: set[str]) -> str:
    if not untested:
        return ""
    return (
        f"{_listed(sorted(untested))} had no effect on any gradient, on any input that was tried, "
        "so the check shows nothing about it. Is it called, and is its result used?"
    )


def _extended(report: Report, covered: Any, refused: list[str], **more: Any) -> ModelReport:
    values = {item.name: getattr(report, item.name) for item in fields(Report)}
    return ModelReport(**values | more, covered=tuple(covered), refused=tuple(refused))


def _listed(names: Any) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last

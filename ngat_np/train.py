"""python -m ngat_np.train: train a model and report how it does on the test data."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from ngat_np import cli
from ngat_np.backend import BACKENDS, get_backend
from ngat_np.cli import data_flags, model_file, settings_flags
from ngat_np.data import DATASETS, load
from ngat_np.data.notes import Notes
from ngat_np.data.own import without_edge_features
from ngat_np.errors import InputError, choose
from ngat_np.models import MODELS, is_auto, model_class, model_name
from ngat_np.models.own_settings import with_settings
from ngat_np.readers.choices import says_none
from ngat_np.readers.limits import require_memory
from ngat_np.readers.notes import without_split
from ngat_np.recipes import RECIPES
from ngat_np.runs.folder import FILES
from ngat_np.runs.reporting import Report
from ngat_np.runs.scores import Trial
from ngat_np.runs.staging import check_free, check_not_input, uninterrupted
from ngat_np.settings import Recipe
from ngat_np.studies.auto import BEST, candidates_for, fit_auto
from ngat_np.studies.dispatch import fit
from ngat_np.tasks import TASKS, model_for, task_class
from ngat_np.training import Interrupted, Run
from ngat_np.training.memory import memory_kept, memory_needed


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("train", "Train a graph network and report how it does on test data.")
    add = parser.add_argument
    add("dataset", nargs="?", help=f"{', '.join(DATASETS)} (the first)")
    models = f"{', '.join(MODELS)}, auto to choose on validation data, or your FILE.py:CLASS"
    add("--model", metavar="NAME", help=f"{models} (p-ngat, or what suits the data)")
    add("--task", metavar="NAME", help=f"{', '.join(TASKS)} (what the data and the model are for)")
    add("--recipe", default="tuned", metavar="NAME", help=f"{', '.join(RECIPES)} (tuned)")
    add("--seed", type=int, default=0, metavar="S", help="seed of the first run (0)")
    add("--runs", type=int, default=1, metavar="R", help="train with seeds S, S + 1, ... (1)")
    add("--folds", type=int, metavar="K", help="for whole graphs: test on each of K parts in turn")
    add("--backend", default="numba", type=str.lower, choices=BACKENDS, help="kernels or plain ops")
    add("--threads", type=int, metavar="T", help="threads for the kernels (one a core, up to 8)")
    add("--data-dir", metavar="DIR", help="folder of the data sets ($NGAT_DATA, or your cache)")
    add("--out", type=Path, metavar="DIR", help="keep the model, its predictions and plots here")
    add("--overwrite", action="store_true", help="replace an earlier run in DIR")
    add("--json", action="store_true", help="print the results as one JSON object")
    add("--watch", action="store_true", help="record the gradients and layers; --out draws them")
    data_flags.add_flags(parser)
    data_flags.add_molecule_flags(parser, training=True)
    settings_flags.add_flags(parser)
    return cli.run(_train, parser, argv)


def _train(args: argparse.Namespace) -> int:
    auto, usual = is_auto(args.model), args.model is None
    args.recipe = choose("recipe", args.recipe, RECIPES)
    args.task = args.task and choose("task", args.task, TASKS)
    default = TASKS[args.task or "nodes"].usual_model
    args.model = model_file.load(default if auto or usual else args.model)
    if args.runs < 1:
        raise InputError(f"runs must be at least 1, not {args.runs}")
    given = settings_flags.given(args, args.model)
    with_settings(Recipe(), args.model, given)  # a wrong value should show before the data is read
    inputs = cli.input_files(args, data_flags.FILES)
    if args.out:
        args.out = args.out.expanduser()
        check_not_input((path for name in FILES for path in args.out.glob(name)), inputs)
        check_free(args.out, FILES, args.overwrite)

    if bare := args.dataset and says_none(" ".join(args.edge_features or ())):
        args.edge_features = None  # the one choice of a reader that a named set takes too
    is_own = data_flags.names_own_graph(args)
    data = _own_data(args) if is_own else _named_data(args)
    data = without_edge_features(data) if bare else data
    args.model = model_for(None if usual else args.model, args.task, data)
    candidates = candidates_for(data, args.recipe, args.task, given) if auto else {}
    if len(candidates) == 1:  # a named data set, whose race has been run
        args.model, args.recipe = model_class(BEST[data.name][0]), BEST[data.name][1]
    task = task_class(args.task, args.model, data)
    recipe = with_settings(task.recipe(args.recipe, args.model, data), args.model, given)
    networks = [(model_class(m), its) for m, its in candidates.values()] or [(args.model, recipe)]
    backend = get_backend(args.backend).name
    needed = max(memory_needed(data, *one, backend, task.name) for one in networks)
    # Every run's model is kept for the report, and so is every candidate's.
    kept = args.runs * (args.folds or 1) + len(candidates)
    needed += kept * max(memory_kept(data, *one, task.name) for one in networks)
    require_memory(
        needed, "training", args.max_memory, "Make the network smaller, as with --hidden"
    )

    report = Report(task, data, args.recipe, given, args.folds, auto, inputs)
    with cli.compile_notice(args.backend):
        try:
            _fit_all(args, report, None if len(candidates) > 1 else recipe)
        finally:  # whatever goes wrong after a training is done, that training must not be lost
            if report.trials:
                with uninterrupted():
                    _report(args, report)
    if is_own and not args.out:
        cli.note("Nothing was saved: --out DIR keeps the predictions and the model.")
    if args.watch and not args.out:
        cli.note("With --out DIR, what was watched is drawn in DIR/watch.png.")
    return 130 if report.interrupted else 0


def _report(args: argparse.Namespace, report: Report) -> None:
    try:
        print(json.dumps(report.metrics()) if args.json else report.summary(), flush=True)
    finally:
        if args.out:
            _save(report, args.out, args.overwrite)


def _save(report: Report, folder: Path, overwrite: bool) -> None:
    try:
        left_out = report.save(folder, overwrite)
    except (InputError, OSError) as error:
        spare = Path(tempfile.mkdtemp(prefix="ngat-run-"))
        report.save(spare, overwrite=False)
        raise InputError(f"{error}\nThe run was saved in {spare} instead.") from None
    for text in left_out:
        cli.note(f"warning: {text}")
    cli.note(f"Saved in {folder}, for python -m ngat_np.predict")


def _named_data(args: argparse.Namespace) -> Any:
    name = "synthetic" if args.dataset is None else args.dataset
    if Path(name).suffix and Path(name).is_file():
        raise InputError(
            f"{name} is a file: pass tables as --edges and --nodes, a graph as --graph, and many "
            "graphs as --graphs"
        )
    data = load(name, args.data_dir)
    if args.scaffold_split and not hasattr(data, "by_scaffold"):
        raise InputError(f"--scaffold-split is for molecules with SMILES, and {data.name} has none")
    return data.by_scaffold() if args.scaffold_split else data


def _own_data(args: argparse.Namespace) -> Any:
    if args.dataset is not None:
        raise InputError(f"give the data set {args.dataset!r} or your own files, but not both")
    if args.folds and (args.split_seed is not None or not says_none(args.split or "none")):
        raise InputError("--folds makes its own splits, so leave out --split and --split-seed")
    if not (args.task or args.label or args.nodes or args.graph or args.graphs):  # edges alone
        args.task = args.model.unlabelled_task
    if args.bipartite and not (args.task or args.label) and args.model.usual_task == "nodes":
        args.task = "links"
    labelled = TASKS[args.task or args.model.usual_task].needs_labels
    data = data_flags.read_for_training(args, labelled=labelled)
    if (args.graphs and args.folds) or not (args.graphs or labelled):
        _note_unused_split(args, data.notes)
    if not args.model.uses_features and any(topic == "Features" for topic, _ in data.notes):
        data.notes.add("Ignored", f"the features: {model_name(args.model)} does not read them")
    if args.json:
        cli.note(str(data.notes))
    else:
        print(data.notes, end="\n\n", flush=True)
    return data


def _note_unused_split(args: argparse.Namespace, notes: Notes) -> None:
    """Links and folds are split anew, so what the reader says of its own split does not hold."""
    notes[:] = without_split(notes)
    if args.graphs:
        notes.add("Split by", "the folds")
    elif args.label:
        use = "colours the picture" if args.task == "embed" else "keeps them out of the features"
        notes.add("Ignored", f"the labels: this task needs none, so --label only {use}")


def _fit_all(args: argparse.Namespace, report: Report, recipe: Recipe | None) -> None:
    """Add a run for each seed and fold to the report, and its baselines, or those before Ctrl-C.

    Without a recipe the first seed races, and the others train its winner.
    """
    if args.folds is not None and not hasattr(report.data, "folds"):
        raise InputError("--folds is for a set of whole graphs; for one graph, use --runs")
    options = {"backend": args.backend, "threads": args.threads}
    try:
        for seed in range(args.seed, args.seed + args.runs):
            whole = report.data.for_seed(seed)
            splits = [whole] if args.folds is None else whole.folds(args.folds, seed)
            for k, data in enumerate(splits):
                title = f"seed {seed}, fold {k + 1}" if args.folds else f"seed {seed}"
                try:
                    if recipe is None:
                        run = _race(args, data, seed, report.changes, options)
                        args.model, recipe = type(run.model), run.model.recipe
                    else:
                        run = _fit_one(args, data, recipe, seed, title, options | report.changes)
                except Interrupted as stop:
                    report.trials.append(Trial(stop.run, data))
                    raise
                report.trials.append(Trial(run, data))
        with cli.progress("features only", delay=0.5) as bar:
            limit = {"epochs": args.epochs} if args.epochs else {}
            report.train_baselines(on_epoch=lambda _: bar.update(), **options, **limit)
    except KeyboardInterrupt:
        if not report.trials:
            raise
        cli.note("Stopped by Ctrl-C; the best state so far is kept.")
        report.interrupted = True


def _race(
    args: argparse.Namespace, data: Any, seed: int, given: dict[str, Any], options: dict[str, Any]
) -> Run:
    with cli.progress("race", delay=0.01) as bar:
        options = options | {"on_epoch": lambda _: bar.update(), "watch": args.watch}
        return fit_auto(data, args.recipe, seed, args.task, given, options)


def _fit_one(
    args: argparse.Namespace, data: Any, recipe: Recipe, seed: int, title: str,
    options: dict[str, Any],
) -> Run:  # fmt: skip
    with cli.progress(title, total=recipe.epochs, delay=0.01) as bar:

        def show(run: Run) -> None:
            loss, val = run.history.train_loss[-1], run.history.val[-1]
            score = f", val {val.text(val.leading)}" if val else ""
            bar.set_postfix_str(f"loss {loss:.3f}{score}", refresh=False)
            bar.update()

        options = options | {"task": args.task, "on_epoch": show, "watch": args.watch}
        return fit(data, args.model, recipe, seed, **options)


if __name__ == "__main__":
    raise SystemExit(main())

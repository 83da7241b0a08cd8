"""python -m ngat_np.train: train a model and report its test accuracy."""

import argparse
import json
import math
from dataclasses import fields
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ngat_np import cli
from ngat_np.backend import BACKENDS
from ngat_np.cli import data_flags, model_file
from ngat_np.data import DATASETS, Dataset, load
from ngat_np.data.own.dataset import OwnData
from ngat_np.data.own.limits import require_memory
from ngat_np.errors import InputError, choose
from ngat_np.kernels.runtime.threads import use_threads
from ngat_np.models import MODELS
from ngat_np.recipes import RECIPES, recipe_for
from ngat_np.runs.folder import FILES
from ngat_np.runs.reporting import Report, best_of
from ngat_np.runs.scores import features_only_accuracy, score
from ngat_np.runs.staging import check_free
from ngat_np.settings import Recipe
from ngat_np.training import Interrupted, Run, fit
from ngat_np.training.memory import memory_needed


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("train", "Train a graph network and report its test accuracy.")
    add = parser.add_argument
    add("dataset", nargs="?", help=f"{', '.join(DATASETS)} (the first)")
    models = f"{', '.join(MODELS)}, or your FILE.py:CLASS"
    add("--model", default="p-ngat", metavar="NAME", help=f"{models} (the first)")
    add("--recipe", default="tuned", metavar="NAME", help=f"{', '.join(RECIPES)} (tuned)")
    add("--seed", type=int, default=0, metavar="S", help="seed of the first run (0)")
    add("--runs", type=int, default=1, metavar="R", help="train with seeds S, S + 1, ... (1)")
    add("--backend", default="numba", type=str.lower, choices=BACKENDS, help="kernels or plain ops")
    add("--threads", type=int, metavar="T", help="threads for the kernels (every core)")
    add("--data-dir", metavar="DIR", help="folder of the data sets ($NGAT_DATA, or your cache)")
    add("--out", type=Path, metavar="DIR", help="keep the model, its predictions and plots here")
    add("--overwrite", action="store_true", help="replace an earlier run in DIR")
    add("--json", action="store_true", help="print the results as one JSON object")
    data_flags.add_flags(parser)
    group = parser.add_argument_group("hyper-parameters (each defaults to the recipe's value)")
    for item in fields(Recipe):
        choices = item.metadata.get("choices")
        group.add_argument(
            f"--{item.name.replace('_', '-')}",
            type=type(item.default),
            metavar="|".join(choices) if choices else "N" if item.type is int else "X",
            help=item.metadata["help"],
        )
    return cli.run(_train, parser, argv)


def _train(args: argparse.Namespace) -> int:
    args.model = model_file.load(args.model)
    args.recipe = choose("recipe", args.recipe, RECIPES)
    if args.runs < 1:
        raise InputError(f"runs must be at least 1, not {args.runs}")
    given = {f.name: value for f in fields(Recipe) if (value := getattr(args, f.name)) is not None}
    Recipe(**given)  # a wrong value or folder should show before the data is read
    if args.out:
        args.out = args.out.expanduser()
        check_free(args.out, FILES, args.overwrite)

    data = _own_data(args) if data_flags.names_own_graph(args) else _named_data(args)
    recipe = recipe_for(args.recipe, args.model, data).changed(**given)
    needed = memory_needed(data, args.model, recipe, args.backend)
    require_memory(needed, "training", args.max_memory, "Lower --hidden or --depth")

    with cli.compile_notice(args.backend):
        runs, baseline, interrupted = _fit_all(args, data, recipe, given)
        with use_threads(args.threads):
            predicted = best_of(runs).model.predict(data).argmax(axis=1)
    report = Report(data, args.recipe, given, runs, score(predicted, data, baseline), interrupted)
    print(json.dumps(report.metrics()) if args.json else report.summary(), flush=True)
    if args.out:
        report.save(args.out, args.overwrite)
        cli.note(f"Saved in {args.out}, for python -m ngat_np.predict")
    elif isinstance(data, OwnData):
        cli.note("Nothing was saved: --out DIR keeps the predictions and the model.")
    return 130 if interrupted else 0


def _named_data(args: argparse.Namespace) -> Dataset:
    name = "synthetic" if args.dataset is None else args.dataset
    if Path(name).suffix and Path(name).is_file():
        raise InputError(
            f"{name} is a file: pass tables as --edges and --nodes, a graph as --graph"
        )
    return load(name, args.data_dir)


def _own_data(args: argparse.Namespace) -> Dataset:
    if args.dataset is not None:
        raise InputError(f"give the data set {args.dataset!r} or your own files, but not both")
    linqs = args.nodes and args.nodes.name.lower().removesuffix(".gz").endswith(".content")
    if args.label is None and not linqs:
        raise InputError("name the column to predict with --label")
    data = data_flags.read(args, label="label")
    if args.json:
        cli.note(str(data.notes))
    else:
        print(data.notes, end="\n\n", flush=True)
    return data


def _fit_all(
    args: argparse.Namespace, data: Dataset, recipe: Recipe, given: dict[str, Any]
) -> tuple[list[Run], float, bool]:
    """The runs, the features-only accuracy for a user's data, and whether Ctrl-C cut them short."""
    runs: list[Run] = []
    seeds, baseline = range(args.seed, args.seed + args.runs), math.nan
    try:
        for seed in seeds:
            runs.append(_fit_one(args, data, recipe, seed, given))
        if isinstance(data, OwnData):
            baseline = _fit_baseline(args, data, seeds)
    except KeyboardInterrupt as stop:
        if isinstance(stop, Interrupted) and len(runs) < args.runs:  # else it is the baseline's
            runs.append(stop.run)
        if not runs:
            raise
        cli.note("Stopped by Ctrl-C; the best state so far is kept.")
        return runs, baseline, True
    return runs, baseline, False


def _fit_one(
    args: argparse.Namespace, data: Dataset, recipe: Recipe, seed: int, given: dict[str, Any]
) -> Run:
    with tqdm(
        total=recipe.epochs, desc=f"seed {seed}", unit="epoch", leave=False, delay=0.01
    ) as bar:

        def show(run: Run) -> None:
            loss, accuracy = run.history.train_loss[-1], run.history.val_accuracy[-1]
            bar.set_postfix_str(f"loss {loss:.3f}, val accuracy {accuracy:.1%}", refresh=False)
            bar.update()

        options = {"backend": args.backend, "threads": args.threads, "on_epoch": show}
        return fit(data, args.model, recipe, seed, **options, **given)


def _fit_baseline(args: argparse.Namespace, data: Dataset, seeds: range) -> float:
    limit = {"epochs": args.epochs} if args.epochs else {}
    with tqdm(desc="features only", unit=" epochs", leave=False, delay=0.5) as bar:
        options = {"backend": args.backend, "threads": args.threads, **limit}
        return features_only_accuracy(data, seeds, on_epoch=lambda _: bar.update(), **options)


if __name__ == "__main__":
    raise SystemExit(main())

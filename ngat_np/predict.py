"""python -m ngat_np.predict: use a saved run again, on its own graph or a new one, and see why."""

import argparse
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ngat_np import cli
from ngat_np.backend import BACKENDS
from ngat_np.cli import data_flags, model_file
from ngat_np.errors import InputError
from ngat_np.readers.limits import require_memory
from ngat_np.readers.wording import flag_of, worded
from ngat_np.runs.folder import INPUTS
from ngat_np.runs.scores import score, trial_on
from ngat_np.runs.staging import check_free_file, check_not_input, renew, write_file
from ngat_np.tasks import tasks_with
from ngat_np.training.memory import BYTES_A_ROW, memory_needed

if TYPE_CHECKING:
    from ngat_np.runs.predictor import Predictor

_ABOUT_PAIRS = ("pairs", "node", "top")
_ABOUT_LABELS = ("unlabelled", "exact_labels", "merge_case")


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("predict", "Print a saved run's predictions as CSV, or explain one.")
    add = parser.add_argument
    add("run", type=Path, metavar="RUN_DIR", help="the folder that train's --out wrote")
    add(
        "--out", type=Path, metavar="FILE", help="write the predictions here, and do not print them"
    )
    add(
        "--explain",
        metavar="ID",
        help="a node's neighbours and layers, a graph's nodes, or a SMILES",
    )
    add("--plot", type=Path, metavar="FILE", help="where to draw them (RUN_DIR/explain-ID.png)")
    add("--attention", type=Path, metavar="FILE", help="write source, target, layer, weight as CSV")
    add("--node", metavar="ID", help="its likeliest missing links, or for embed its nearest nodes")
    add("--top", type=int, metavar="K", help="for links and embed: how many for a node (10)")
    add("--pairs", type=Path, metavar="FILE", help="for links: score this table's pairs of ids")
    add("--overwrite", action="store_true", help="replace files that are there")
    add("--model", metavar="FILE.py:CLASS", help="your class, if the run was trained with one")
    add("--backend", type=str.lower, choices=BACKENDS, help="by default, the one that trained it")
    scored = "score a second graph against this column, or alone against the file's own labels"
    add("--label", action="append", nargs="?", const=True, metavar="COLUMN", help=scored)
    data_flags.add_flags(parser, without=data_flags.SETTLED_BY_THE_RUN)
    data_flags.add_molecule_flags(parser, training=False)
    return cli.run(_predict, parser, argv)


def _predict(args: argparse.Namespace) -> None:
    from ngat_np.runs.predictor import Predictor
    from ngat_np.runs.spreadsheet import write_csv

    args.run = args.run.expanduser()
    kind = model_file.load(args.model) if args.model else None
    _check_outputs(args)
    typed = _typed_smiles(args)
    is_new = data_flags.names_own_graph(args)
    with cli.compile_notice(args.backend or "numba"):
        predictor = Predictor.load(args.run, args.backend, model=kind, max_memory=args.max_memory)
    if args.label and not predictor.task.needs_labels:
        raise InputError(f"a model of {predictor.task.name} predicts no labels; leave out --label")
    if is_new:
        predictor = _moved(predictor, data_flags.read_like(args, predictor.data))
    elif typed:
        predictor = _moved(predictor, typed)
    _require_memory(predictor, args)

    table = _question(predictor, args)
    asked = any(getattr(args, name) is not None for name in _ABOUT_PAIRS)
    with cli.compile_notice(predictor.model.ops.name):
        if args.label:
            trial = trial_on(predictor, predictor.given, whole=True)
            print(score([trial], [], trial.run.seed), flush=True)
        if args.explain is not None:
            _explain(predictor, args)
        if args.attention:
            _write(args.attention, lambda to: write_csv(predictor.attention(), to), args.overwrite)
        if args.out:
            _write(args.out, lambda to: write_csv(table(), to), args.overwrite)
        elif asked or (args.explain is None and not (args.attention or args.label)):
            with suppress(BrokenPipeError):  # as with `| head`
                write_csv(table(), sys.stdout)


def _require_memory(predictor: "Predictor", args: argparse.Namespace) -> None:
    """For the model's pass, and for the tables that are asked for."""
    model, graph = predictor.model, predictor.task.nodes_of(predictor.data).graph
    recipe = model.recipe
    if args.attention or (args.explain is not None and not predictor.task.head):
        recipe = recipe.changed(sampler="none", batch_size=graph.n_nodes)  # all nodes at once
    network = type(model.encoder), recipe, model.ops.name, model.task
    rows = graph.n_edges * recipe.depth if args.attention else 0
    if args.top is not None and args.node is None:
        rows += graph.n_nodes * min(args.top, graph.n_nodes)
    needed = memory_needed(predictor.data, *network) + BYTES_A_ROW * rows
    require_memory(needed, "predicting", args.max_memory)


def _question(predictor: Any, args: argparse.Namespace) -> Callable[[], Any]:
    """The call that gives the table which the flags ask for."""
    given = [name for name in _ABOUT_PAIRS if getattr(args, name) is not None]
    questions = ["score"] if args.pairs else ["missing", "nearest"]
    known = [name for name in questions if hasattr(predictor.task, name)]
    if given and not known:
        tasks = " or ".join(map(tasks_with, questions))
        raise InputError(f"--{given[0]} is for a run that was trained with --task {tasks}")
    if args.pairs and len(given) > 1:
        raise InputError(f"--pairs scores every pair in the file, so --{given[1]} has no use")
    top = {} if args.top is None else {"top": args.top}
    if args.pairs:
        return partial(predictor.score, args.pairs)
    if args.node is not None:
        return partial(getattr(predictor, known[0]), args.node, **top)
    return partial(predictor.predictions, **top)


def _explain(predictor: "Predictor", args: argparse.Namespace) -> None:
    from ngat_np.plots.predictions import save

    explanation = predictor.explain(args.explain)
    if args.plot and not explanation.can_be_drawn:
        raise InputError("--plot draws a node's neighbours, and this run classifies whole graphs")
    print(explanation, flush=True)
    if not explanation.can_be_drawn:
        return
    path = args.plot or args.run / f"explain-{quote(explanation.id, safe='')[:200]}.png"
    keep = write_file if args.plot else renew
    keep(path, lambda to: save(explanation.plot(), to), args.overwrite)
    cli.note(f"Wrote {path}")


def _check_outputs(args: argparse.Namespace) -> None:
    for name in _ABOUT_LABELS:
        if getattr(args, name) is not None and not args.label:
            raise InputError(f"{flag_of(name)} needs --label")
    if args.plot and args.explain is None:
        raise InputError("--plot needs --explain ID")
    if args.plot and args.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--plot needs a name that ends in .png, .svg or .pdf, not {args.plot}")
    outputs = [path for path in (args.out, args.attention, args.plot) if path]
    inputs = cli.input_files(args, [*data_flags.FILES, "pairs"])
    check_not_input(outputs, [*inputs, *(args.run / name for name in INPUTS)])
    for at, path in enumerate(outputs):
        if path.resolve() in [other.resolve() for other in outputs[:at]]:
            raise InputError(f"{path} is named twice; give each output a file of its own")
        if path.is_dir() or (path.exists() and not path.is_file()):
            raise InputError(f"{path} is not a file; name one, such as predictions.csv")
        check_free_file(path, args.overwrite)


@worded("flags")
def _typed_smiles(args: argparse.Namespace) -> Any:
    """The molecules that follow --smiles. Beside --graphs the flag names a column instead."""
    if args.smiles and args.graphs:
        args.smiles = " ".join(args.smiles)
    elif args.smiles:
        from ngat_np.readers.smiles import from_smiles

        if args.label:
            raise InputError("--label needs a table: name it with --graphs")
        found = from_smiles(args.smiles, skip_bad_smiles=args.skip_bad_smiles)
        found.notes[:] = [note for note in found.notes if note[0] == "Skipped"]  # it is no table
        args.smiles = args.skip_bad_smiles = None
        return found
    return None


@worded("flags")
def _moved(predictor: "Predictor", data: Any) -> "Predictor":
    moved = predictor.on(data)
    if moved.data.notes:
        cli.note(str(moved.data.notes))
    return moved


def _write(path: Path, write: Callable[[Path], None], overwrite: bool) -> None:
    write_file(path, write, overwrite)
    cli.note(f"Wrote {path}")


if __name__ == "__main__":
    raise SystemExit(main())

"""python -m ngat_np.predict: use a saved run again, on its own graph or a new one, and see why."""

import argparse
import glob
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
from ngat_np.runs.staging import check_free, staged
from ngat_np.tasks import tasks_with
from ngat_np.training.memory import memory_needed

if TYPE_CHECKING:
    from ngat_np.runs.predictor import Predictor

_ABOUT_PAIRS = ("pairs", "node", "top")


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("predict", "Print a saved run's predictions as CSV, or explain one.")
    add = parser.add_argument
    add("run", type=Path, metavar="RUN_DIR", help="the folder that train's --out wrote")
    add(
        "--out", type=Path, metavar="FILE", help="write the predictions here, and do not print them"
    )
    add("--explain", metavar="ID", help="a node's neighbours and layers, or a graph's nodes")
    add("--plot", type=Path, metavar="FILE", help="where to draw them (RUN_DIR/explain-ID.png)")
    add("--attention", type=Path, metavar="FILE", help="write source, target, layer, weight as CSV")
    add("--node", metavar="ID", help="for links: the likeliest missing links of this node")
    add("--top", type=int, metavar="K", help="for links: how many for a node (10)")
    add("--pairs", type=Path, metavar="FILE", help="for links: score this table's pairs of ids")
    add("--overwrite", action="store_true", help="replace files that are there")
    add("--model", metavar="FILE.py:CLASS", help="your class, if the run was trained with one")
    add("--backend", type=str.lower, choices=BACKENDS, help="by default, the one that trained it")
    data_flags.add_flags(parser, without=data_flags.SETTLED_BY_THE_RUN)
    return cli.run(_predict, parser, argv)


def _predict(args: argparse.Namespace) -> None:
    from ngat_np.runs.predictor import Predictor
    from ngat_np.runs.spreadsheet import write_csv

    _check_outputs(args)
    kind = model_file.load(args.model) if args.model else None
    with cli.compile_notice(args.backend or "numba"):
        predictor = Predictor.load(args.run, args.backend, model=kind)
    if data_flags.names_own_graph(args):
        predictor = _on_new_graph(predictor, args)
    model = predictor.model
    needed = memory_needed(
        predictor.data, type(model.encoder), model.recipe, model.ops.name, model.task
    )
    require_memory(needed, "predicting", args.max_memory)

    table = _question(predictor, args)
    asked = any(getattr(args, name) is not None for name in _ABOUT_PAIRS)
    with cli.compile_notice(model.ops.name):
        if args.explain is not None:
            _explain(predictor, args)
        if args.attention:
            _write(args.attention, lambda to: write_csv(predictor.attention(), to), args.overwrite)
        if args.out:
            _write(args.out, lambda to: write_csv(table(), to), args.overwrite)
        elif asked or (args.explain is None and not args.attention):
            with suppress(BrokenPipeError):  # as with `| head`
                write_csv(table(), sys.stdout)


def _question(predictor: Any, args: argparse.Namespace) -> Callable[[], Any]:
    """The call that gives the table which the flags ask for."""
    given = [name for name in _ABOUT_PAIRS if getattr(args, name) is not None]
    if given and not hasattr(predictor.task, "missing"):
        raise InputError(
            f"--{given[0]} is for a run that was trained with --task {tasks_with('missing')}"
        )
    if args.pairs and len(given) > 1:
        raise InputError(f"--pairs scores every pair in the file, so --{given[1]} has no use")
    top = {} if args.top is None else {"top": args.top}
    if args.pairs:
        return partial(predictor.score, args.pairs)
    if args.node is not None:
        return partial(predictor.missing, args.node, **top)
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
    _write(path, lambda to: save(explanation.plot(), to), args.overwrite or not args.plot)


def _check_outputs(args: argparse.Namespace) -> None:
    if args.plot and args.explain is None:
        raise InputError("--plot needs --explain ID")
    if args.plot and args.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--plot needs a name that ends in .png, .svg or .pdf, not {args.plot}")
    outputs = [path for path in (args.out, args.attention, args.plot) if path]
    inputs = [
        Path(path).resolve()
        for name in (*data_flags.FILES, "pairs")
        if (path := getattr(args, name))
    ]
    for at, path in enumerate(outputs):
        if path.resolve() in inputs + [other.resolve() for other in outputs[:at]]:
            raise InputError(f"{path} is named twice; give each output a file of its own")
        if path.is_dir() or (path.exists() and not path.is_file()):
            raise InputError(f"{path} is not a file; name one, such as predictions.csv")
        check_free(path.parent, [glob.escape(path.name)], args.overwrite)


def _on_new_graph(predictor: "Predictor", args: argparse.Namespace) -> "Predictor":
    moved = predictor.on(data_flags.read_like(args, predictor.data))
    cli.note(str(moved.data.notes))
    return moved


def _write(path: Path, write: Callable[[Path], None], overwrite: bool) -> None:
    with staged(path.parent, [glob.escape(path.name)], overwrite) as new:
        write(new / path.name)
    cli.note(f"Wrote {path}")


if __name__ == "__main__":
    raise SystemExit(main())

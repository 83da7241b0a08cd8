"""python -m ngat_np.playground: write the page to click through, or one about a saved run."""

import argparse
from pathlib import Path

from ngat_np import cli
from ngat_np.backend import BACKENDS
from ngat_np.cli import model_file
from ngat_np.errors import InputError
from ngat_np.playground.assemble import assemble
from ngat_np.playground.source import python_lines
from ngat_np.runs.staging import check_free_file, write_file


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser(
        "playground",
        "Write one web page that needs no server: a small network's forward and backward pass "
        "to click through or, with RUN_DIR, one node of a saved run.",
    )
    add = parser.add_argument
    add("run", nargs="?", type=Path, metavar="RUN_DIR", help="the folder that train's --out wrote")
    add("--node", metavar="ID", help="the node of that run to show")
    add("--out", type=Path, default="playground.html", metavar="FILE", help="(%(default)s)")
    add("--overwrite", action="store_true", help="replace the file if it is there")
    add("--model", metavar="FILE.py:CLASS", help="your class, if the run was trained with one")
    add("--backend", type=str.lower, choices=BACKENDS, help="by default, the one that trained it")
    return cli.run(_write, parser, argv)


def _write(args: argparse.Namespace) -> None:
    out = args.out.expanduser()
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out needs a name that ends in .html, not {out}")
    check_free_file(out, args.overwrite)
    page = _of_run(args) if args.run else _of_example(args)
    write_file(out, lambda to: to.write_text(page, "utf-8", newline="\n"), args.overwrite)
    cli.note(f"Wrote {out}. Open it in a browser.")


def _of_example(args: argparse.Namespace) -> str:
    for flag in ("node", "model", "backend"):
        if getattr(args, flag) is not None:
            raise InputError(f"--{flag} is for a saved run: playground RUN_DIR --node ID")
    return assemble("page", "The backward pass that you can click", python_lines())


def _of_run(args: argparse.Namespace) -> str:
    from ngat_np.playground.saved_run import describe, load

    kind = model_file.load(args.model) if args.model else None
    with cli.compile_notice(args.backend or "numba"):
        predictor = load(args.run.expanduser(), args.backend, kind)
        if args.node is None:
            raise InputError(f"say which node to show, as in --node {predictor.data.ids[0]!r}")
        return assemble("run", "One node of a saved run", describe(predictor, args.node))


if __name__ == "__main__":
    raise SystemExit(main())

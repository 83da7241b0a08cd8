"""python -m ngat_np.reproduce: rerun the paper's tables and figures, ours beside its claims."""

import argparse
from functools import partial
from itertools import chain
from pathlib import Path

from ngat_np import cli
from ngat_np.errors import InputError, choose
from ngat_np.runs.staging import check_renewable, renew
from ngat_np.studies.paper import beyond, tables
from ngat_np.studies.paper.grid import Grid
from ngat_np.studies.paper.probes import ProbingRunner
from ngat_np.studies.sweep import Results, run_missing

ITEMS = ("table1", "table2", "table3", "table4", "table5", "fig4", "fig5", "fig6", "beyond")


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("reproduce", "Rerun the paper. Runs that already have a row are reused.")
    add = parser.add_argument
    add("items", nargs="*", metavar="ITEM", help=f"{', '.join(ITEMS)}, or all (the default)")
    add("--quick", action="store_true", help="a rough version on Cora, written to DIR/quick")
    add("--out", type=Path, default="figures", metavar="DIR", help="rows and results (figures)")
    add("--overwrite", action="store_true", help="also replace files that it did not write")
    add("--jobs", type=int, metavar="J", help="runs at a time (one a core)")
    add("--scheduler", metavar="ADDRESS", help="send the runs to this Dask cluster")
    add("--data-dir", metavar="DIR", help="folder of the data sets ($NGAT_DATA, or your cache)")
    return cli.run(_reproduce, parser, argv)


def _reproduce(args: argparse.Namespace) -> None:
    asked = [choose("item", item, (*ITEMS, "all")) for item in args.items or ["all"]]
    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"jobs must be at least 1, not {args.jobs}")
    out = args.out.expanduser()
    folder = out / "quick" if args.quick else out
    files = {
        item: folder / (f"{item}.png" if item.startswith("fig") else f"{item}.md")
        for item in (ITEMS if "all" in asked else asked)
    }
    for path in files.values():
        check_renewable(path, args.overwrite)
    grid, results = Grid(args.quick), Results(folder / "runs.csv")
    studies = {
        item: beyond.cells(grid) if item == "beyond" else getattr(grid, item)() for item in files
    }
    jobs = {item: [job for one in cells.values() for job in one] for item, cells in studies.items()}
    runner = ProbingRunner(args.data_dir)
    run_missing(chain(*jobs.values()), results, runner, args.jobs or -1, args.scheduler)

    for item, cells in studies.items():
        runs = {key: [results[job] for job in seeds] for key, seeds in cells.items()}
        show = _figure if item.startswith("fig") else _table
        show(item, runs, results.made_by(jobs[item]), files[item], args.overwrite)
    if results.made_by(chain(*jobs.values())):
        cli.note("To train the stored runs again with the code as it is now, name a new --out DIR.")


def _table(item: str, runs: tables.Runs, source: str, path: Path, overwrite: bool) -> None:
    if item == "beyond":
        title, text = "Beyond the paper", beyond.table(runs)
    else:
        title, text = f"Table {item[-1]}", getattr(tables, item)(runs)
    if source:
        text += f"\n{source}\n"
    renew(path, lambda to: to.write_text(text, "utf-8"), overwrite)
    print(f"## {title}\n\n{text}")


def _figure(item: str, runs: tables.Runs, source: str, path: Path, overwrite: bool) -> None:
    from ngat_np.studies.paper import figures

    figure = getattr(figures, item)(runs)
    figure.text(1, 0, source, ha="right", va="top", size=8)
    renew(path, partial(figure.savefig, dpi=140, bbox_inches="tight"), overwrite)
    print(f"Fig. {item[-1]} is in {path}. {source}".strip())


if __name__ == "__main__":
    raise SystemExit(main())

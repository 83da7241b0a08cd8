"""python -m ngat_np.reproduce: rerun the paper's tables and figures, ours beside its claims."""

import argparse
from pathlib import Path

from ngat_np import cli
from ngat_np.errors import InputError, choose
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
    add("--jobs", type=int, metavar="J", help="runs at a time (one a core)")
    add("--scheduler", metavar="ADDRESS", help="send the runs to this Dask cluster")
    add("--data-dir", metavar="DIR", help="folder of the data sets ($NGAT_DATA, or your cache)")
    return cli.run(_reproduce, parser, argv)


def _reproduce(args: argparse.Namespace) -> None:
    asked = [choose("item", item, (*ITEMS, "all")) for item in args.items or ["all"]]
    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"jobs must be at least 1, not {args.jobs}")
    folder = args.out / "quick" if args.quick else args.out
    grid, results = Grid(args.quick), Results(folder / "runs.csv")
    studies = {
        item: beyond.cells(grid) if item == "beyond" else getattr(grid, item)()
        for item in (ITEMS if "all" in asked else asked)
    }
    jobs = [job for cells in studies.values() for seeds in cells.values() for job in seeds]
    run_missing(jobs, results, ProbingRunner(args.data_dir), args.jobs or -1, args.scheduler)

    for item, cells in studies.items():
        runs = {key: [results[job] for job in seeds] for key, seeds in cells.items()}
        if item.startswith("table"):
            text = getattr(tables, item)(runs)
            (folder / f"{item}.md").write_text(text, "utf-8")
            print(f"## Table {item[-1]}\n\n{text}")
        elif item == "beyond":
            (folder / "beyond.md").write_text(text := beyond.table(runs), "utf-8")
            print(f"## Beyond the paper\n\n{text}")
        else:
            from ngat_np.studies.paper import figures

            getattr(figures, item)(runs).savefig(folder / f"{item}.png", dpi=140)
            print(f"Fig. {item[-1]} is in {folder / item}.png")


if __name__ == "__main__":
    raise SystemExit(main())

"""python -m ngat_np.data: fetch the data sets once, for a classroom with no network."""

import argparse

from ngat_np import cli, data
from ngat_np.data.download import data_folder
from ngat_np.data.molecules import MOLECULES, fetch_molecules
from ngat_np.errors import choose


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("data", "Download the data sets that are missing, and check all of them.")
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"{', '.join(data.DATASETS)} (all)")
    add("--data-dir", metavar="DIR", help="folder of the data sets ($NGAT_DATA, or your cache)")
    return cli.run(_fetch, parser, argv)


def _fetch(args: argparse.Namespace) -> None:
    for name in [choose("data set", name, data.DATASETS) for name in args.names or data.DATASETS]:
        (fetch_molecules if name in MOLECULES else data.load)(name, args.data_dir)
        print(f"{name} is ready", flush=True)
    if (folder := data_folder(args.data_dir)).is_dir():
        print(f"Copy {folder} to each machine, and name it with NGAT_DATA or --data-dir.")


if __name__ == "__main__":
    raise SystemExit(main())

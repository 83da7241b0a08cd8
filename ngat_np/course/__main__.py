"""python -m ngat_np.course DIR: write the notebooks, and the pages that they link to."""

import argparse
import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from ngat_np import cli
from ngat_np.course.contents import IN_WHEEL, PACKAGE, course_files
from ngat_np.errors import InputError

# Under its own name, the copy would be imported in place of the package.
SOURCE = Path("source")
FIRST = "notebooks/01_node_attention.ipynb"


def main(argv: list[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = cli.Parser("course", "Write the notebooks and the manual. No file is ever replaced.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder to write or complete")
    return cli.run(_write, parser, argv)


def _write(args: argparse.Namespace) -> None:
    folder = args.folder.expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; name a folder")
    if (folder / "ngat_np" / "ops").is_dir():
        raise InputError(f"{folder} is a clone, which has the course already: open {FIRST}")
    written, differing = 0, []
    for name, content in _contents():
        path = folder / name
        if not path.exists():
            _write_whole(path, content, read_only=name.is_relative_to(SOURCE))
            written += 1
        elif not path.is_file() or path.read_bytes() != content:
            differing.append(name.as_posix())

    print(f"Wrote {written} file{'s' * (written != 1)} into {folder}.")
    if differing:
        more = f" and {len(differing) - 5} more" * (len(differing) > 5)
        print(f"Kept as they are, though this version's differ: {', '.join(differing[:5])}{more}.")
        print("For a fresh copy of one, rename yours and run this command again.")
    print(f"The manual starts at docs/index.md, and {SOURCE}/ is a copy of the package to read.")
    print("To start the course:\n")
    if not (find_spec("jupyterlab") and find_spec("ipywidgets")):
        print("    pip install jupyterlab ipywidgets")
    print(f'    cd "{folder}"\n    jupyter lab --notebook-dir=. {FIRST}')


def _contents() -> Iterator[tuple[Path, bytes]]:
    """Each file's place in the student's folder, and what it holds."""
    book = PACKAGE / IN_WHEEL
    root = book if book.is_dir() else PACKAGE.parent  # a clone has the originals
    if not (root / FIRST).is_file():
        raise InputError("this copy of ngat_np has no notebooks; install it with pip")
    for path in course_files(root):
        content = path.read_bytes()
        if path.suffix in (".md", ".ipynb"):
            content = re.sub(rb"(\]\((?:\.\./)?)ngat_np\b", rb"\1" + bytes(SOURCE), content)
        yield path.relative_to(root), content
    for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.glob("playground/web/*")]):
        if not path.is_relative_to(book):
            yield SOURCE / path.relative_to(PACKAGE), path.read_bytes()


def _write_whole(path: Path, content: bytes, read_only: bool) -> None:
    """A file that was cut short would later be kept as the student's own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.write_bytes(content)
    draft.replace(path)
    if read_only:  # since an edit to the copy would not run
        path.chmod(0o444)


if __name__ == "__main__":
    raise SystemExit(main())

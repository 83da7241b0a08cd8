"""A folder and a zip file as one thing: a list of files."""

import errno
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from ngat_np.errors import InputError

CODE = (".py", ".ipynb")
MOST_CODE, MOST_ZIPPED = 50_000_000, 1_000_000_000  # bytes: of a student's code; of one zip file
MOST_NESTED = 3  # zip files inside one another
BAD_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ)


class File(NamedTuple):
    """A file that is read only when it is needed."""

    parts: tuple[str, ...]  # its path
    size: int
    read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        """In lower case."""
        return os.path.splitext(self.parts[-1])[1].lower()


def is_clutter(name: str) -> bool:
    """What an operating system, Python or an editor leaves in a folder."""
    return name.startswith((".", "__MACOSX", "__pycache__")) or name in ("desktop.ini", "Thumbs.db")


@contextmanager
def opened(path: Path) -> Iterator[list[File]]:
    """The files in a folder or a zip file."""
    if path.is_dir():
        yield list(_in_folder(path))
    else:
        with path.open("rb") as stream:
            yield _in_zip(stream, path.name)


def _in_folder(root: Path) -> Iterator[File]:
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        folders[:] = sorted(
            f for f in folders if not (is_clutter(f) or (here / f / "pyvenv.cfg").exists())
        )
        above = here.relative_to(root).parts
        names = sorted(name for name in names if not is_clutter(name))
        for name in names:
            if (file := here / name).is_file() and not file.is_symlink():
                yield File((*above, *_parts(name)), file.stat().st_size, file.read_bytes)
        for name in folders:  # an empty folder is a student who gets a row, too
            if not above and (here / name).is_symlink():
                yield from (f._replace(parts=(name, *f.parts)) for f in _in_folder(here / name))
        if above and not (names or folders):
            yield File((*above, ""), 0, bytes)


def inside(file: File) -> list[File]:
    """The files in a zip file that is itself in a folder or a zip file."""
    if file.size > MOST_ZIPPED:
        raise InputError(f"{file.parts[-1]} is larger than 1 GB")
    return _in_zip(io.BytesIO(file.read()), file.parts[-1])


def _in_zip(stream: io.BufferedIOBase, name: str) -> list[File]:
    def read(item: zipfile.ZipInfo) -> bytes:
        with _unzipping(name):
            return archive.read(item)

    with _unzipping(name):
        try:  # Macs and Canvas write names in UTF-8 without saying so
            archive = zipfile.ZipFile(stream, metadata_encoding="utf-8")
        except UnicodeDecodeError:  # Windows writes them in the zip format's own code page
            archive = zipfile.ZipFile(stream)
    files = [File(_parts(i.filename), i.file_size, partial(read, i)) for i in archive.infolist()]
    full = {
        file.parts[:k] for file in files for k in range(len(file.parts) - 1 + bool(file.parts[-1]))
    }
    venvs = {file.parts[:-1] for file in files if file.parts[1:][-1:] == ("pyvenv.cfg",)}
    return [
        file
        for file in files
        if (file.parts[-1] or file.parts[:-1] not in full)
        and not any(map(is_clutter, file.parts))
        and not any(file.parts[: len(venv)] == venv for venv in venvs)
    ]


@contextmanager
def _unzipping(name: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise InputError(f"{name} cannot be unzipped: {error}") from None


def _parts(path: str) -> tuple[str, ...]:
    """Some zip programs on Windows write backslashes. A folder's last part is empty."""
    *folders, name = re.split(r"[/\\]", path)
    return *(folder for folder in folders if folder not in ("", ".", "..")), name


def safe_name(name: str) -> str:
    """The name, less what Windows does not allow in a file's."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]|[. ]$', "_", name)
    return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", r"\1_", name)


def file_stems(names: list[str]) -> list[str]:
    """A name of its own for each, also on a system that ignores case or limits the length."""
    stems, taken = [], set()
    for name in names:
        short = (
            safe_name(name.encode(errors="replace")[:150].decode(errors="ignore").lstrip("."))
            or "_"
        )
        choices = (short if k == 1 else f"{short} #{k}" for k in count(1))
        stems.append(next(x for x in choices if normalize("NFD", x).casefold() not in taken))
        taken.add(normalize("NFD", stems[-1]).casefold())
    return stems


def unpack(files: list[File], root: Path) -> list[str]:
    """Write the code among the files, also from zip files. Returns the names of all else."""
    others, size = [], 0
    for file, problem in _unzipped(files, MOST_NESTED):
        if problem or file.suffix not in CODE:
            if file.parts[-1]:  # and not an empty folder
                others.append(problem or "/".join(file.parts))
            continue
        if (size := size + file.size) > MOST_CODE:
            raise InputError("the hand-in holds more than 50 MB of code")
        target = root.joinpath(*map(safe_name, file.parts))
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.read())
        except OSError as error:
            if error.errno not in BAD_NAME:  # a fault of the machine, such as a full disk
                raise
            others.append("/".join(file.parts))
    return others


def _unzipped(files: list[File], depth: int) -> Iterator[tuple[File, str]]:
    for file in files:
        if file.suffix != ".zip" or not depth:
            yield file, ""
            continue
        try:
            parts = [part._replace(parts=(*file.parts, *part.parts)) for part in inside(file)]
        except InputError as error:
            yield file, f"{error}"
        else:
            yield from _unzipped(parts, depth - 1)

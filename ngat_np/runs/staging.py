"""Write a set of files all or not at all, one process at a time, and never over others unasked.

The files are written into the hidden folder DRAFT. Renaming that to WHOLE is the one step at which
the new set takes the old one's place. They are then linked into the folder itself, and WHOLE goes.
So a kill leaves a whole set in the folder or in WHOLE, and the next save finishes the job.
"""

import glob
import json
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from hashlib import file_digest
from pathlib import Path

from ngat_np.errors import InputError

DRAFT, WHOLE, LOCK = ".ngat-unfinished", ".ngat-finished", ".ngat-lock"
REPLACED = ".replaced"  # in WHOLE: an empty file in the name of each one that has to go
WRITTEN = ".ngat-written.json"  # the checksum of each file that may be written again unasked
PATIENCE = 300  # seconds to wait for another process


def check_free(folder: Path, patterns: Sequence[str], overwrite: bool) -> list[Path]:
    """The folder's files that match the patterns, which may be there only with `overwrite`."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so {folder} cannot be used as a folder")
    places = folder, folder / WHOLE
    earlier = [path for at in places for pattern in patterns for path in sorted(at.glob(pattern))]
    if earlier and not overwrite:
        raise InputError(
            f"{earlier[0]} is there from before. Choose another name, or pass --overwrite "
            "(overwrite=True from Python)"
        )
    if inner := next((path for path in earlier if path.is_dir()), None):
        raise InputError(f"{inner} is a folder, and cannot be replaced by a file")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(f"cannot write into {nearest}: {error.strerror}") from None
    return earlier


def check_free_file(path: Path, overwrite: bool) -> None:
    """The same for one file."""
    check_free(path.parent, [glob.escape(path.name)], overwrite)


def check_not_input(outputs: Iterable[Path], inputs: Sequence[Path]) -> None:
    """Refuse to replace one of the inputs, or a file in a folder that is one."""
    existing = [path for path in inputs if path.exists()]
    for path in filter(Path.exists, outputs):
        if any(path.samefile(one) or path.parent.samefile(one) for one in existing):
            raise InputError(f"{path} is an input of this command; write to another place")


def write_file(path: Path, write: Callable[[Path], object], overwrite: bool) -> None:
    """One file, whole or not at all."""
    with staged(path.parent, [glob.escape(path.name)], overwrite) as new:
        write(new / path.name)


def check_renewable(path: Path, overwrite: bool) -> None:
    """Without `overwrite`, a file that is there must be just as `renew` left it."""
    ours = path.is_file() and _written(path.parent).get(path.name) == checksum(path)
    check_free_file(path, overwrite or ours)


def renew(path: Path, write: Callable[[Path], object], overwrite: bool) -> None:
    """Write a file whose name the command chose itself, and which it may have written before."""
    check_renewable(path, overwrite)
    write_file(path, write, overwrite=True)
    record = json.dumps(
        _written(path.parent) | {path.name: checksum(path)}, indent=1, sort_keys=True
    )
    write_file(path.with_name(WRITTEN), lambda to: to.write_text(record + "\n"), overwrite=True)


def checksum(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


@contextmanager
def staged(folder: Path, patterns: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yield a hidden folder to write into. If nothing fails, its files then appear in `folder`.

    Files that match the patterns are replaced and others stay. The first pattern names the file
    that marks the set as whole. Of two saves at once, the one that had to wait is refused.
    """
    with uninterrupted():
        check_free(folder, patterns, overwrite)
        before, is_new, draft = _stamp(folder, patterns[0]), not folder.exists(), folder / DRAFT
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with locked(folder):
                if _stamp(folder, patterns[0]) not in (before, None):
                    raise InputError(
                        f"another process saved into {folder} at the same time, so this one did "
                        "not. Give each a name of its own, or save again with --overwrite"
                    )
                _finish(folder, patterns[0])
                draft.mkdir()
                try:
                    yield draft
                    _commit(folder, check_free(folder, patterns, overwrite), patterns[0])
                except OSError as error:
                    # A full disk's error has no file name, and the draft's means nothing to a user.
                    name = str(error.filename or folder).replace(str(draft), str(folder))
                    raise OSError(error.errno, error.strerror or str(error), name) from None
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
        finally:
            if is_new:
                with suppress(OSError):  # unless it is empty
                    folder.rmdir()


@contextmanager
def reading(folder: Path) -> Iterator[Path]:
    """Yield the folder that holds the whole set, and keep saves away from it meanwhile."""
    with ExitStack() as stack:
        if folder.is_dir() and os.access(folder, os.W_OK):
            with suppress(OSError):  # a full disk is no reason not to read
                stack.enter_context(locked(folder))
        yield folder / WHOLE if (folder / WHOLE).is_dir() else folder


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back until the block has ended. Blocks may be nested."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or handler is None:
        yield  # Ctrl-C does not come here
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if pressed:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes out. The system frees the lock of a process that is killed."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(folder / LOCK).acquire(timeout=PATIENCE)
    except Timeout:
        raise InputError(f"another process has been using {folder} for {PATIENCE} s") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # on Windows, filelock removes it
                (folder / LOCK).unlink()


def _written(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / WRITTEN).read_bytes()))
    except (OSError, ValueError, TypeError):  # then no file counts as ours
        return {}


def _stamp(folder: Path, mark: str) -> tuple[int, int] | None:
    """What tells one saved set from the next."""
    for place in (folder / WHOLE, folder):
        with suppress(OSError, StopIteration):
            status = next(place.glob(mark)).stat()
            return status.st_size, status.st_mtime_ns
    return None


def _commit(folder: Path, earlier: list[Path], mark: str) -> None:
    draft = folder / DRAFT
    names = [path.name for path in draft.iterdir()]
    if len(names) == 1 and all(path.name in names for path in earlier):
        (draft / names[0]).replace(folder / names[0])  # one file needs no more than this
        return
    (draft / REPLACED).mkdir()
    for path in earlier:
        (draft / REPLACED / path.name).touch()
    draft.rename(folder / WHOLE)
    _finish(folder, mark)


def _finish(folder: Path, mark: str) -> None:
    """Put the files of WHOLE in place, and clear up. The mark goes first and comes last."""
    whole, draft = folder / WHOLE, folder / DRAFT
    if draft.exists():
        shutil.rmtree(draft)
    if not whole.is_dir():
        return
    arrivals = [path for path in whole.iterdir() if path.name != REPLACED]
    for path in sorted([*arrivals, *whole.glob(f"{REPLACED}/*")], key=lambda p: not p.match(mark)):
        (folder / path.name).unlink(missing_ok=True)
    for path in sorted(arrivals, key=lambda path: path.match(mark)):
        try:
            os.link(path, folder / path.name)
        except OSError:  # a memory stick has no links
            shutil.copy2(path, folder / path.name)
    whole.rename(draft)
    shutil.rmtree(draft)

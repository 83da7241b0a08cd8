"""Write a set of files all or not at all, and never over earlier ones unasked."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ngat_np.errors import InputError


def check_free(folder: Path, patterns: Sequence[str], overwrite: bool) -> list[Path]:
    """The folder's files that match the patterns, which may be there only with `overwrite`."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so {folder} cannot be used as a folder")
    earlier = [path for pattern in patterns for path in sorted(folder.glob(pattern))]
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


@contextmanager
def staged(folder: Path, patterns: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yield a hidden folder to write into. If nothing fails, its files then appear in `folder`.

    Files that match the patterns are replaced and others stay. The first pattern names the file
    that marks the set as whole: it is the first to go and the last to come.
    """
    check_free(folder, patterns, overwrite)
    parent = folder if folder.exists() else folder.parent
    parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=parent))
    new, old = scratch / "new", scratch / "old"
    done: list[tuple[Path, Path]] = []
    try:
        new.mkdir()
        old.mkdir()
        yield new
        moves = [(new, folder)]
        if folder.exists():
            moves = [(path, old / path.name) for path in check_free(folder, patterns, overwrite)]
            arrivals = sorted(new.iterdir(), key=lambda path: path.match(patterns[0]))
            moves += [(path, folder / path.name) for path in arrivals]
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        shutil.rmtree(scratch)  # not reached if the earlier files could not be put back
        raise
    shutil.rmtree(scratch)

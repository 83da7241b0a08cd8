"""Refuse what will not fit, before the machine starts to swap."""

import math
import os
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

from ngat_np.errors import InputError
from ngat_np.readers.wording import option


def require_memory(needed: float, task: str, limit_gb: float | None, advice: str = "") -> None:
    """Stop if `task` needs more bytes than the limit, which by default is all there is."""
    limit = installed_memory() if limit_gb is None else limit_gb * 1e9
    if needed > limit:
        raise InputError(
            f"{task} needs about {_size(needed)} of memory, and the limit is {_size(limit)}.\n"
            f"{advice or 'Use a part of the graph'}, "
            f"or set another limit with {option('max_memory')} (GB)."
        )


def installed_memory() -> float:
    """Bytes in the machine, or fewer if a container or ulimit says so. Windows does not tell."""
    if sys.platform == "win32":
        return math.inf
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    with suppress(ImportError):
        import resource

        limits.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limit for limit in limits if limit > 0)


def zipped_size(path: Path) -> int:
    """Bytes in the members of a zip file, as a .npz file and a workbook are."""
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"

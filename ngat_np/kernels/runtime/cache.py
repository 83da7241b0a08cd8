"""Compiled kernels on disk.

numba's cache watches only a kernel's file, though the machine code also holds every constant and
helper that the kernel imports, and it trusts what it reads. This one checks both.
"""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.runtime import rtsys

from ngat_np.kernels.runtime.sources import fingerprint, with_imports


class KernelCache(caching.FunctionCache):
    """One file for each signature. A stale or damaged one counts as missing, and is replaced."""

    def __init__(self, function: Callable[..., Any], around: Callable[..., Any]) -> None:
        super().__init__(function)
        self._files = [Path(one.__code__.co_filename) for one in (function, around)]
        self._cache_file = self  # numba calls its `load` and `save`

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """numba would first import its whole compiler, which takes longer than training on Cora."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def load(self, key: Any) -> Any:
        """What `save` was given for this signature and processor, or None."""
        with suppress(OSError):
            content = self._path(key).read_bytes()
            if content[:32] == self._checksum(key, content[32:]):
                return pickle.loads(content[32:])
        return None

    def save(self, key: Any, compiled: Any) -> None:
        """Write the file in one step, since other processes may be reading it."""
        content, path = serialize.dumps(compiled), self._path(key)
        with suppress(OSError), self._draft(self._checksum(key, content) + content) as draft:
            draft.replace(path)  # a full disk only costs time at the next start

    @property
    def can_save(self) -> bool:
        """Whether a file as large as a kernel's can be written."""
        with suppress(OSError), self._draft(bytes(2**17)):
            return True
        return False

    @contextmanager
    def _draft(self, content: bytes) -> Iterator[Path]:
        """A file of this process's own, which is never left behind."""
        path = self._path(os.getpid())
        try:
            path.write_bytes(content)
            yield path
        finally:
            path.unlink(missing_ok=True)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return sig, codegen.magic_tuple()

    @cached_property
    def _salt(self) -> bytes:
        sources = fingerprint(*(path for file in self._files for path in with_imports(file)))
        return f"{sources} {numba.__version__}".encode()

    def _checksum(self, key: Any, content: bytes) -> bytes:
        return hashlib.sha256(self._salt + repr(key).encode() + content).digest()

    def _path(self, key: Any) -> Path:
        """A short name, since Windows allows only 260 characters in a path."""
        name = hashlib.sha256(f"{self._impl.filename_base} {key!r}".encode()).hexdigest()[:16]
        return Path(self.cache_path, f"{name}.nbc")


def _record_in_symbols(record: Any) -> tuple[str, tuple[str]]:
    return "Record", (hashlib.sha256(record.name.encode()).hexdigest()[:16],)


def _require_private_names() -> None:
    """Raise AttributeError now, and not in mid-training, if numba has renamed what we rely on."""
    needed = [
        (numba.njit(_record_in_symbols), "_cache"),
        (numba.types.Record, "mangling_args"),
        (rtsys, "initialize"),
        (serialize, "dumps"),
    ]
    with suppress(RuntimeError):  # no folder for a cache can be written to
        names = "_cache_file", "_index_key", "_load_overload", "_impl.filename_base", "cache_path"
        needed += [(caching.FunctionCache(_record_in_symbols), name) for name in names]
    for owner, name in needed:
        attrgetter(name)(owner)


_require_private_names()
# numba names machine code after its arguments' types, but a record only by a serial number. Two
# processes could then cache two widths under one name, and a third would run the wrong one.
numba.types.Record.mangling_args = property(_record_in_symbols)  # type: ignore[assignment, method-assign]

"""Compiled kernels on disk.

numba's cache watches only a kernel's file, though the machine code also holds every constant and
helper that the kernel imports, and it trusts what it reads. This one checks both.
"""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize

from ngat_np.kernels.runtime.sources import fingerprint, with_imports


class KernelCache(caching.FunctionCache):
    """One file for each signature. A stale or damaged one counts as missing, and is replaced."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        sources = fingerprint(*with_imports(Path(function.__code__.co_filename)))
        self._salt = f"{sources} {numba.__version__}".encode()
        self._cache_file = self  # numba calls its `load` and `save`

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
        draft = path.with_suffix(f".{os.getpid()}.part")
        with suppress(OSError):  # a full disk only costs time at the next start
            draft.write_bytes(self._checksum(key, content) + content)
            draft.replace(path)

    def _checksum(self, key: Any, content: bytes) -> bytes:
        return hashlib.sha256(self._salt + repr(key).encode() + content).digest()

    def _path(self, key: Any) -> Path:
        signature = hashlib.sha256(repr(key[:2]).encode()).hexdigest()[:16]
        return Path(self.cache_path, f"{self._impl.filename_base}.{signature}.nbc")

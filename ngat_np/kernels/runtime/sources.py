"""Fingerprints of the package's source files, by which an edit is noticed."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[2]


@cache
def code_of(path: Path) -> str:
    """The file without its docstrings, comments and empty lines."""
    text = re.sub(r'(?s)""".*?"""|#[^\n]*', "", path.read_text("utf-8"))
    return "\n".join(line.rstrip() for line in text.splitlines() if line.strip())


def fingerprint(*paths: Path) -> str:
    """A few letters that change with the code of these files."""
    return hashlib.sha256("\n".join(map(code_of, paths)).encode()).hexdigest()[:16]


@cache
def with_imports(path: Path) -> list[Path]:
    """The file, and those of the package that it imports, however indirectly."""
    found = [path]
    for file in found:  # which grows meanwhile
        for module, names in re.findall(r"from ngat_np([\w.]*) import (\([^)]*|.*)", code_of(file)):
            place = PACKAGE.joinpath(*module.split("."))
            candidates = [place, *(place / name for name in re.findall(r"\w+", names))]
            files = (candidate.with_suffix(".py") for candidate in candidates)
            found += [other for other in files if other not in found and other.is_file()]
    return found

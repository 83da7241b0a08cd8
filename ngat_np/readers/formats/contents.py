"""What every format is read into."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices
from ngat_np.readers.table import Table


class Contents(NamedTuple):
    edges: Table
    nodes: Table
    features: Any  # a matrix, or None
    choices: Choices  # the user's, and what the format itself settles


@contextmanager
def reading_as(path: Path, name: str) -> Iterator[None]:
    """The libraries let whatever their parsers raise pass through. Here it becomes a message."""
    with path.open("rb"):  # a file that is missing is not damaged
        pass
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or "it ends too early"
        raise InputError(f"{path} cannot be read as {name}: {cause}") from None

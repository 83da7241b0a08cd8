"""The formats that hold a whole graph. Each is read by a library, into the same two tables."""

from collections.abc import Callable
from pathlib import Path

from ngat_np.data.notes import Notes
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices
from ngat_np.readers.formats import bundles, networks, pajek, workbooks
from ngat_np.readers.formats.contents import Contents, reading_as
from ngat_np.readers.text_files import kind_of
from ngat_np.readers.wording import option

Reader = Callable[[Path, Choices, Notes], Contents]

FORMATS: dict[str, tuple[str, Reader]] = {
    ".graphml": ("GraphML", networks.read_graphml),
    ".gml": ("GML", networks.read_gml),
    ".gexf": ("GEXF", networks.read_gexf),
    ".json": ("node-link JSON", networks.read_node_link),
    ".net": ("Pajek", pajek.read_pajek),
    ".xlsx": ("a workbook", workbooks.read_workbook),
    ".npz": ("NumPy arrays", bundles.read_npz),
    ".mat": ("a MATLAB file", bundles.read_matlab),
}


def read_whole(path: Path, choices: Choices, notes: Notes) -> Contents:
    """By the file's suffix."""
    if kind_of(path) not in FORMATS:
        raise InputError(
            f"{path} does not end in {', '.join(FORMATS)}; "
            f"a table goes in {option('edges')} or {option('nodes')}"
        )
    name, reader = FORMATS[kind_of(path)]
    with reading_as(path, name):
        return reader(path, choices, notes)

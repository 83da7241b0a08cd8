"""The cell that installs the package. `python notebooks/install_cell.py` writes it into each."""

from pathlib import Path

import nbformat

# Where pip can fetch the package: the URL of a wheel or of a zip of the repository, or git+URL.
# A notebook that is opened on its own can read no other file, so each carries a copy.
ADDRESS = ""

# "ngat_np @ URL" takes that very file. The bare name would ask an index, where it is not ours.
CELL = f"""\
# Installs ngat_np if it is missing, as on Colab.
import importlib.util
import subprocess
import sys
from pathlib import Path

ADDRESS = "{ADDRESS}"

if not getattr(importlib.util.find_spec("ngat_np"), "origin", None):
    clones = [path for path in (Path(".."), Path("ngat_np")) if (path / "ngat_np/ops").is_dir()]
    nearby = [*Path().glob("ngat_np-*.whl"), *clones]
    origin = nearby[0].resolve().as_uri() if nearby else ADDRESS
    if not origin:
        raise RuntimeError(
            "ngat_np is missing. Upload its wheel (ngat_np-….whl) beside this notebook, and run "
            "this cell again. Do not `pip install ngat_np`: that name may be a stranger's."
        )
    pip = [sys.executable, "-m", "pip", "install", f"ngat_np @ {{origin}}", "ipywidgets"]
    if (installing := subprocess.run(pip, capture_output=True, text=True)).returncode:
        raise RuntimeError(f"pip could not install {{origin}}:\\n{{installing.stderr}}")
    importlib.invalidate_caches()"""


def write_into(path: Path) -> None:
    """Renew the cell tagged `install`, or add it below the title."""
    notebook = nbformat.read(path, as_version=4)
    if "install" not in notebook.cells[1].metadata.get("tags", ()):
        folded = {"tags": ["install"], "jupyter": {"source_hidden": True}}
        notebook.cells.insert(1, nbformat.v4.new_code_cell(metadata=folded))
    notebook.cells[1].source = CELL
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.ipynb"):
        write_into(path)

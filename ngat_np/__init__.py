"""NGAT from scratch in NumPy. The public interface is listed in docs/reference.md."""

import time
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ngat_np.errors import InputError, InputWarning, guard_start_up

if TYPE_CHECKING:
    from ngat_np.backend import get_backend
    from ngat_np.data import Dataset, Split, load
    from ngat_np.diagnosis.models.check import check_model
    from ngat_np.graph import Graph
    from ngat_np.models import NGAT, Model
    from ngat_np.models.base import Attention, all_rows
    from ngat_np.ops.glorot import glorot
    from ngat_np.optim import Adam
    from ngat_np.plots.mean_curves import plot_curves
    from ngat_np.plots.watch import plot_watch
    from ngat_np.readers.graph_sets import from_graphs
    from ngat_np.readers.one_graph import (
        from_arrays,
        from_file,
        from_networkx,
        from_pyg,
        from_tables,
    )
    from ngat_np.readers.smiles import from_smiles
    from ngat_np.runs.predictor import Predictor
    from ngat_np.runs.scores import assess
    from ngat_np.runs.sensitivity import sensitivity
    from ngat_np.studies.comparing import compare
    from ngat_np.studies.dispatch import fit
    from ngat_np.studies.sweep import sweep

__version__ = "0.3.0"
IMPORTED_AT = time.time()  # a file that was edited since may not be the code that runs
__all__ = [
    "NGAT", "Adam", "Attention", "Dataset", "Graph", "InputError", "InputWarning", "Model",
    "Predictor", "Split", "all_rows", "assess", "check_model", "compare", "fit", "from_arrays",
    "from_file", "from_graphs", "from_networkx", "from_pyg", "from_smiles", "from_tables",
    "get_backend", "glorot", "load", "plot_curves", "plot_watch", "sensitivity", "sweep",
]  # fmt: skip

# Each name is imported when it is first used, so that a command waits only for what it needs.
_HOMES = {
    "backend": ("get_backend",),
    "data": ("Dataset", "Split", "load"),
    "readers.graph_sets": ("from_graphs",),
    "readers.one_graph": ("from_arrays", "from_file", "from_networkx", "from_pyg", "from_tables"),
    "readers.smiles": ("from_smiles",),
    "graph": ("Graph",),
    "models.base": ("Attention", "Model", "all_rows"),
    "models.ngat": ("NGAT",),
    "ops.glorot": ("glorot",),
    "optim": ("Adam",),
    "plots.mean_curves": ("plot_curves",),
    "plots.watch": ("plot_watch",),
    "runs.sensitivity": ("sensitivity",),
    "runs.predictor": ("Predictor",),
    "runs.scores": ("assess",),
    "studies.comparing": ("compare",),
    "studies.dispatch": ("fit",),
    "diagnosis.models.check": ("check_model",),
    "studies.sweep": ("sweep",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    if name.isidentifier() and find_spec(f"{__name__}.{name}"):  # as in ng.data.synthetic
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


guard_start_up()

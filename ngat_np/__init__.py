"""NGAT from scratch in NumPy. The public interface is listed in docs/reference.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ngat_np.backend import get_backend
from ngat_np.data import Dataset, Split, load
from ngat_np.errors import InputError, InputWarning
from ngat_np.graph import Graph
from ngat_np.models import NGAT, Model
from ngat_np.models.base import Attention
from ngat_np.optim import Adam
from ngat_np.runs.scores import assess
from ngat_np.training import fit
from ngat_np.training.checks import check_model
from ngat_np.training.sweep import sweep

if TYPE_CHECKING:
    from ngat_np.data.own.graph_sets import from_graphs
    from ngat_np.data.own.readers import (
        from_arrays,
        from_file,
        from_networkx,
        from_pyg,
        from_tables,
    )
    from ngat_np.runs.predictor import Predictor

__version__ = "0.1.0"
__all__ = [
    "NGAT", "Adam", "Attention", "Dataset", "Graph", "InputError", "InputWarning", "Model",
    "Predictor", "Split", "assess", "check_model", "fit", "from_arrays", "from_file",
    "from_graphs", "from_networkx", "from_pyg", "from_tables", "get_backend", "load", "sweep",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    """The names that need pandas, which is slow to import, are fetched when first used."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    elsewhere = {"Predictor": "runs.predictor", "from_graphs": "data.own.graph_sets"}
    module = elsewhere.get(name, "data.own.readers")
    return getattr(import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

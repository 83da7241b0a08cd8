"""One training loop for every model and task. It starts at `fit`, in loop.py."""

from ngat_np.training.loop import fit
from ngat_np.training.run import History, Interrupted, Run

__all__ = ["History", "Interrupted", "Run", "fit"]

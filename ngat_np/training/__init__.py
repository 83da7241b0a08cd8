"""One training loop for every model. It starts at `fit`, in loop.py."""

from ngat_np.training.loop import evaluate, fit
from ngat_np.training.run import History, Interrupted, Run

__all__ = ["History", "Interrupted", "Run", "evaluate", "fit"]

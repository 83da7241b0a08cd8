"""One training loop for every model and task. It starts at `train`, in loop.py."""

from ngat_np.training.loop import train
from ngat_np.training.run import History, Interrupted, Run

__all__ = ["History", "Interrupted", "Run", "train"]

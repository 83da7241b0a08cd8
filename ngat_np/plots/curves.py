"""Learning curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ngat_np.metrics import METRICS
from ngat_np.plots import charts
from ngat_np.plots.style import BLUE, INK, ORANGE, new_figure
from ngat_np.training import Run


def run_curves(lines: Sequence[tuple[Run, dict[str, Any]]], title: str, loss_name: str) -> Figure:
    """Training loss and validation score by epoch, each run in the line style given with it."""
    figure, (loss, accuracy) = new_figure(1, 2, size=(9, 3.4))
    name = lines[0][0].criterion
    metric = METRICS[name]
    for run, style in lines:
        history, epochs = run.history, np.arange(1, run.epochs + 1)
        loss.plot(epochs, history.train_loss, **{"color": ORANGE} | style)
        scores = [metric.scale * val[name] for val in history.val]
        accuracy.plot(epochs, scores, **{"color": BLUE} | style)
    for ax, label in ((loss, loss_name), (accuracy, f"validation {metric.axis}")):
        ax.set(xlabel="epoch", ylabel=label)
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    figure.suptitle(title, parse_math=False)
    return figure


def learning_curves(runs: Sequence[Run], title: str = "") -> Figure:
    """`run_curves` with the validation loss too, and a dot at the epoch that is kept."""
    style: dict[str, Any] = {"linewidth": 1.2, "alpha": 1 if len(runs) == 1 else 0.5}
    if not runs[0].val:  # nothing is held out
        losses = {f"seed {run.seed}": run.history.train_loss for run in runs}
        figure = charts.lines(losses, xlabel="epoch", ylabel="training loss")
        figure.suptitle(title, parse_math=False)
        return figure
    figure = run_curves([(run, style) for run in runs], title, "loss")
    loss, accuracy = figure.axes
    for run in runs:
        (line,) = loss.plot(np.arange(1, run.epochs + 1), run.history.val_loss, c=BLUE, **style)
        kept = METRICS[run.criterion].scale * run.history.val[run.best_epoch - 1][run.criterion]
        (dot,) = accuracy.plot(run.best_epoch, kept, "o", color=INK, zorder=3)
    loss.legend([loss.lines[0], line], ["training (with dropout)", "validation"], frameon=False)
    corner: Any = "upper right" if METRICS[runs[0].criterion].is_error else "lower right"
    accuracy.legend([dot], ["epoch kept"], frameon=False, loc=corner)
    return figure

"""The one picture of a watched training."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ngat_np.errors import InputError
from ngat_np.metrics import METRICS
from ngat_np.models import model_name
from ngat_np.plots.style import BLUE, GREY, INK, ORANGE, new_figure
from ngat_np.training import Run

MOST_NAMES, MOST_LAYERS = 18, 6  # that get a label; the others lie between them


def plot_watch(run: Run, title: str | None = None) -> Figure:
    """Draw a run's loss, score and gradient norms by epoch, and three measures of each layer.

    Args:
        run: The result of `ng.fit` with `watch=True`.
        title: The figure's title.

    Returns:
        A matplotlib figure, which docs/watching.md explains.

    Raises:
        InputError: If the run was not watched.

    Example:
        >>> run = ng.fit(ng.load("karate"), epochs=5, watch=True)
        >>> ng.plot_watch(run).savefig("watch.png")
    """
    if not (isinstance(run, Run) and run.history.train):
        raise InputError("plot_watch takes a run that was watched: ng.fit(..., watch=True)")
    history, leading = run.history, run.val.leading
    figure, axes = new_figure(2, 3, size=(11, 6.4))
    (loss, accuracy, gradients), (entropy, dead, energy) = axes

    for ax, name, scale in ((loss, "loss", 1), (accuracy, leading, METRICS[leading].scale)):
        _line(ax, scale * np.array(getattr(history, f"train_{name}")), ORANGE, "training step")
        _line(ax, scale * np.array(getattr(history, f"val_{name}")), BLUE, "validation")
        ax.axvline(run.best_epoch, color=GREY, linestyle=":", label="epoch kept")
    loss.set_title("loss", size=11)
    accuracy.set_title(METRICS[leading].axis, size=11)
    if not run.val:
        _say(accuracy, "the task has\nno labels")
    _gradients(figure, gradients, history.gradient_norms)

    layers = sorted({*history.dead_units, *history.attention_entropy})
    colours = dict(zip(layers, colormaps["viridis"](np.linspace(0, 0.9, len(layers)))))
    no_states = "the model gives no states;\nsee docs/watching.md"
    _by_layer(entropy, history.attention_entropy, colours, "the model reports\nno attention")
    _by_layer(dead, history.dead_units, colours, no_states, scale=100)
    _by_layer(energy, history.dirichlet_energy, colours, no_states)
    entropy.set_title("attention entropy\n(1: the plain mean, 0: one neighbour)", size=11)
    dead.set_title("dead units (%)\n(the same at every node)", size=11)
    energy.set_title("Dirichlet energy\n(0: neighbours have the same state)", size=11)
    entropy.set_ylim(-0.03, 1.03)
    dead.set_ylim(-3, 103)
    energies = np.array(list(history.dirichlet_energy.values()))
    if (positive := energies[energies > 0]).size and positive.max() > 100 * positive.min():
        energy.set_yscale("log", nonpositive="mask")  # oversmoothing is exponential in the depth
    else:
        energy.set_ylim(0, 1.1 * positive.max() if positive.size else 1)
    lines = max(dead.lines, entropy.lines, key=len)
    named = [*loss.lines, *(lines[k] for k in _spread_out(len(lines), MOST_LAYERS))]
    figure.legend(
        handles=named, loc="outside lower center", ncols=len(named), frameon=False,
        handlelength=1.4, columnspacing=1.2,
    )  # fmt: skip

    for ax in axes.ravel():
        ax.set(xlabel="epoch", xlim=(0.5, run.epochs + 0.5))
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    name = f"{model_name(type(run.model.encoder))} on {run.model.trained_on.name}, seed {run.seed}"
    figure.suptitle(name if title is None else title, parse_math=False)
    return figure


def _gradients(figure: Figure, ax: Any, norms: Mapping[str, Sequence[float]]) -> None:
    """A row for each parameter, since there may be a hundred. A gradient of exactly 0 is red."""
    ax.set_title("gradient norm (red: exactly 0)", size=11)
    if not norms:
        _say(ax, "the model has\nno parameters")
        return
    names, values = list(norms), np.array(list(norms.values()))
    positive = values[np.isfinite(values) & (values > 0)]
    low, high = (positive.min(), positive.max()) if positive.size else (1, 1)
    image = ax.imshow(
        np.where(values == 0, low / 10, values), aspect="auto", interpolation="nearest",
        cmap=colormaps["cividis"].with_extremes(under="#D7191C"), norm=LogNorm(low / 2, 2 * high),
        extent=(0.5, values.shape[1] + 0.5, len(names) - 0.5, -0.5),
    )  # fmt: skip
    shown = range(0, len(names), -(-len(names) // MOST_NAMES))
    ax.set_yticks(shown, [names[k] for k in shown], size=8, parse_math=False)
    ax.grid(False)
    figure.colorbar(image, ax=ax, pad=0.02)


def _by_layer(
    ax: Any, layers: Mapping[int, Sequence[float]], colours: Mapping[int, Any], absent: str,
    scale: float = 1,
) -> None:  # fmt: skip
    for k, values in layers.items():
        _line(ax, scale * np.array(values), colours[k], f"layer {k}")
    if not layers:
        _say(ax, absent)


def _line(ax: Any, values: Any, colour: Any, label: str) -> None:
    marker = "o" if len(values) == 1 else None
    ax.plot(np.arange(1, len(values) + 1), values, color=colour, label=label, marker=marker)


def _say(ax: Any, text: str) -> None:
    ax.text(0.5, 0.5, text, color=INK, ha="center", va="center", transform=ax.transAxes)
    ax.set_yticks([])
    ax.grid(False)


def _spread_out(count: int, most: int) -> list[int]:
    """Up to `most` of so many places, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()

"""A molecule as chemists lay it out, coloured by what its atoms attend to."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ngat_np.arrays import Array
from ngat_np.data.chemistry import parse, places_of
from ngat_np.graph import Graph
from ngat_np.plots.style import new_figure

RADIUS = 0.42  # of an atom; RDKit's bonds are 1.5 long
_STROKES = {"DOUBLE": (-1, 1), "TRIPLE": (-1.6, 0, 1.6), "AROMATIC": (-1, 1)}
_LEGEND = "weight ÷ an equal share. Half a bond: its atom's weight for the other. Disc: for itself"


def attention_on(
    title: str, smiles: str, graph: Graph, layers: Mapping[str, Array], pooling: Array | None
) -> Figure:
    """A panel for each layer's weights (E,), and one for the atoms' shares (N,) in the pooling."""
    molecule = parse(smiles)
    points = places_of(molecule)
    low, high = points.min(axis=0) - 0.8, points.max(axis=0) + 0.8
    width, height = high - low
    count = max(len(layers) + (pooling is not None), 1)
    columns = int(np.clip(33 // width, 1, min(count, 3)))
    rows, inches = -(-count // columns), min(0.45, 11 / (columns * width), 8 / height)
    size = max(columns * width * inches, 7.5), rows * (height * inches + 0.4) + 1.3
    figure, _ = new_figure(rows, columns, size)
    scale = ScalarMappable(Normalize(0, 2), colormaps["coolwarm"])

    loops = graph.sources == graph.targets
    panels: dict[str, tuple[Array | None, Array]] = {}
    for name, weights in layers.items():
        relative = weights * graph.degrees[graph.targets]
        panels[name] = relative[~loops], relative[loops]
    if pooling is not None:
        panels["share in the pooling"] = None, pooling * len(pooling)
    starts, ends = points[graph.targets[~loops]], points[graph.sources[~loops]]
    halves = np.stack([starts, (starts + ends) / 2], axis=1)
    plain = {"": (None, np.ones(len(points)))}
    for ax, (name, (of_bonds, of_atoms)) in zip(figure.axes, (panels or plain).items()):
        if of_bonds is not None:
            colours = scale.to_rgba(of_bonds)
            ax.add_collection(LineCollection(list(halves), colors=colours, linewidths=40 * inches))
        _skeleton(ax, molecule, points, scale.to_rgba(of_atoms), inches)
        ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
        ax.set_title(name, size=11)
    for ax in figure.axes:
        ax.axis("off")
    if panels:
        options: dict[str, Any] = {
            "location": "bottom",
            "extend": "max",
            "aspect": 50,
            "shrink": 0.8,
        }
        figure.colorbar(scale, ax=figure.axes, label=_LEGEND, **options)
    figure.suptitle(title, size=12, parse_math=False, wrap=True)
    return figure


def _skeleton(ax: Any, molecule: Any, points: Array, colours: Array, inches: float) -> None:
    """A stroke for each order of a bond, of which an aromatic one's second is dotted."""
    strokes, styles = [], []
    for bond in molecule.GetBonds():
        ends, kind = points[[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]], bond.GetBondType().name
        across = 0.05 * (ends[1] - ends[0])[::-1] * (1, -1)
        for shift in _STROKES.get(kind, (0,)):
            strokes.append(ends + shift * across)
            styles.append(":" if kind == "AROMATIC" and shift > 0 else "-")
    ax.add_collection(LineCollection(strokes, colors="k", linewidths=1, linestyles=styles or "-"))
    discs = EllipseCollection(
        2 * RADIUS, 2 * RADIUS, 0, units="xy", offsets=points, offset_transform=ax.transData,
        facecolors=colours, edgecolors="black", linewidths=0.8, zorder=3,
    )  # fmt: skip
    ax.add_collection(discs)
    for k, (atom, (x, y)) in enumerate(zip(molecule.GetAtoms(), points), start=1):
        ax.text(x, y, f"{atom.GetSymbol()}{k}", size=21 * inches, ha="center", va="center")

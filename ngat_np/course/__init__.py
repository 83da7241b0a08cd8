"""What the notebooks share: real graphs, a quick recipe, sliders and a filled-in equation."""

import inspect
import logging
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ngat_np.arrays import Array
from ngat_np.data import Dataset, load
from ngat_np.data.chemistry import rdkit
from ngat_np.data.graph_set import GraphSet, unlabelled
from ngat_np.data.splits import stratified_split
from ngat_np.errors import InputError
from ngat_np.graph import Graph
from ngat_np.ops.cosine import cosine_scores
from ngat_np.ops.node_attention import node_attention
from ngat_np.settings import Recipe

# A small NGAT that trains in a second or so. The notebooks' prose describes what it does, so it
# does not follow the named recipes.
QUICK = Recipe(
    depth=6, hidden=16, heads=1, activation="relu", scaling="length", init="identity",
    identity_decay=0.5, input_dropout=0.5, embedding_dropout=0.5, dropout=0, lr=0.02,
    weight_decay=1e-3, epochs=60, patience=60,
)  # fmt: skip

ELEMENTS = ("Br", "Cl", "C", "F", "I", "N", "O")  # the columns of MUTAG's features

# It is always shown, because a kernel that has gone cannot say so.
SLIDER_ADVICE = "No slider, or the picture does not follow it? Run all the cells down to this one."


def load_cora() -> Dataset:
    """Cora or, where it cannot be had, a line that says so and the built-in graph."""
    return _load("Cora", "the built-in graph", lambda: load("synthetic"))


def load_mutag() -> GraphSet:
    """MUTAG or, where it cannot be had, a line that says so and made-up molecules."""
    return _load("MUTAG", "a made-up set", _made_up_molecules)


def load_esol() -> Any:
    """ESOL or, where it cannot be had, a line that says so and made-up solubilities."""
    rdkit()  # nothing can stand in for that
    return _load("ESOL", "a made-up set", _made_up_solubilities)


def _made_up_solubilities() -> Any:
    """Two groups on a ring, joined by a chain. Carbon lowers the label, and O and N raise it."""
    from ngat_np.readers.smiles import from_smiles

    rings = [f"C1{'C' * n}{atom}C1" for n in range(5) for atom in ("C", "N", "O", "S", "C=C")]
    ends = "C", "O", "N", "Cl"
    smiles = [f"{a}{'C' * n}{r}{b}" for r in rings for n, a in enumerate(ends) for b in ends]
    counts = np.array([[text.count(atom) for atom in "CON"] for text in smiles])
    noise = np.random.default_rng(0).normal(0, 0.3, len(smiles))
    return from_smiles(smiles, label=counts @ (-0.6, 1, 0.8) + noise)


def load_movielens() -> Any:
    """MovieLens or, where it cannot be had, a line that says so and made-up ratings."""
    return _load("MovieLens", "a made-up table", _made_up_ratings)


def _made_up_ratings() -> Any:
    """Each of 200 users mostly rates the films of one of ten genres, and the first ones more."""
    from ngat_np.readers.one_graph import from_arrays

    user, film = np.ogrid[:200, :500]
    chances = np.where(user % 10 == film % 10, 0.6, 0.02) * (1 - film / 600)
    rated = np.random.default_rng(0).random(chances.shape) < chances
    return from_arrays(np.argwhere(rated), bipartite=True)


def _load(name: str, other: str, make_other: Callable[[], Any]) -> Any:
    before = logging.root.manager.disable
    logging.disable(logging.INFO)  # pooch announces a download before it knows that it can start
    try:
        return load(name.lower())
    except InputError:
        print(f'{name} cannot be had (ng.load("{name.lower()}") says why), so {other} stands in.')
        return make_other()
    finally:
        logging.disable(before)


def as_molecules(bonds: Sequence[Any], atoms: Sequence[Sequence[str]], labels: Any) -> GraphSet:
    """From each molecule's bonds (B, 2), its atoms' elements and its class."""
    starts, labels = np.cumsum([0, *map(len, atoms)]), np.array(labels, int)
    ends = np.vstack([np.add(own, start) for own, start in zip(bonds, starts)]).T
    features = np.concatenate(atoms)[:, None] == np.array(ELEMENTS)
    nodes = unlabelled("molecules", Graph.from_edges(ends[0], ends[1], starts[-1]), features)
    return GraphSet("molecules", nodes, starts, labels, stratified_split(labels, 0, 0.2, 0.2))


def molecule(molecules: GraphSet, number: int) -> tuple[Graph, list[str]]:
    """One molecule's graph, and the element of each of its atoms."""
    nodes, _ = molecules.batch(np.array([number]))
    return nodes.graph, [ELEMENTS[column] for column in nodes.features.toarray().argmax(axis=1)]


def _made_up_molecules() -> GraphSet:
    """Rows of carbon rings with NO₂ groups and chlorine. Class 1 has more rings and groups."""
    import networkx

    rng, all_bonds, all_atoms, labels = np.random.default_rng(0), [], [], []
    for rings, nitro, chlorine in rng.integers((1, 1, 0), (5, 3, 3), (150, 3)).tolist():
        row = networkx.convert_node_labels_to_integers(networkx.hexagonal_lattice_graph(1, rings))
        bonds, atoms = list(row.edges), ["C"] * len(row)
        free = rng.permutation([atom for atom, degree in row.degree if degree == 2])
        for k, carbon in enumerate(free[: nitro + chlorine]):
            new = len(atoms)
            bonds += [(carbon, new)] + [(new, new + 1), (new, new + 2)] * (k < nitro)
            atoms += ["N", "O", "O"] if k < nitro else ["Cl"]
        all_bonds.append(bonds)
        all_atoms.append(atoms)
        labels.append(rings + nitro + rng.normal(0, 0.5) > 3.5)
    return as_molecules(all_bonds, all_atoms, labels)


def explore(view: Callable[..., Any], **options: Iterable[Any]) -> None:
    """Show what `view` returns, with a slider over the options of each named argument.

    A slider starts at its argument's default, or else at its first option. A tuple from `view`
    is shown item by item. If `view` raises, the error takes the picture's place.
    """
    from IPython.core.formatters import format_display_data
    from IPython.display import clear_output, display, update_display
    from ipywidgets import Output, SelectionSlider, VBox

    sliders = {}
    for name, values in options.items():
        default = inspect.signature(view).parameters[name].default
        start = {} if default is inspect.Parameter.empty else {"value": default}
        sliders[name] = SelectionSlider(
            options=list(values), description=name, continuous_update=False,
            layout={"width": "32em"}, **start,
        )  # fmt: skip

    def draw() -> list[dict[str, Any]]:
        result = view(**{name: slider.value for name, slider in sliders.items()})
        items = result if isinstance(result, tuple) else (result,)
        return [format_display_data(item)[0] for item in items]

    def redraw(_: Any) -> None:
        with screen:
            clear_output(wait=True)
            try:
                now = draw()
            except Exception as error:
                now = [{"text/plain": repr(error)}]
                raise
            display(*now, raw=True)
        for still, data in zip_longest(stills, now[: len(stills)], fillvalue=nothing):
            update_display(data, display_id=still, raw=True)

    # The picture exists twice. The stills are ordinary outputs, which are saved with the notebook.
    # A reloaded JupyterLab can update only widgets, so there the screen takes the stills' place
    # for as long as its kernel lives.
    first, nothing = draw(), {"text/plain": ""}
    outputs = [{"output_type": "display_data", "data": data, "metadata": {}} for data in first]
    screen = Output(outputs=outputs, layout={"display": "none"})
    for place in range(1, len(first) + 1):
        screen.add_class(f"ngat-covers-{place}")
    for slider in sliders.values():
        slider.observe(redraw, "value")

    widget = VBox([*sliders.values(), screen])
    link = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display(nothing | {"application/vnd.jupyter.widget-view+json": link}, raw=True)
    stills = [uuid.uuid4().hex for _ in first]
    for still, data in zip(stills, first):
        display(data, display_id=still, raw=True)
    display({"text/plain": SLIDER_ADVICE, "text/html": _advice_and_style(len(first))}, raw=True)


def _advice_and_style(stills: int) -> str:
    """In JupyterLab: show a live screen, and hide the stills below it and "model not found"."""
    dead = ".jp-OutputArea:has(.ngat-advice) .jp-OutputArea-output.jupyter-widgets:not(:has(*))"
    covered = [
        f".jp-OutputArea-child:has(.ngat-covers-{place})" + " + *" * place
        for place in range(1, stills + 1)
    ]
    return (
        "<style>.jp-OutputArea .ngat-covers-1 {display: block !important}"
        f" {', '.join([dead, *covered])} {{display: none}}</style>"
        f'<small class="ngat-advice">{SLIDER_ADVICE}</small>'
    )


@contextmanager
def questions() -> Iterator[None]:
    """Within it, Jupyter shows an InputError as its message alone, which speaks of `options`."""
    from ngat_np.readers.wording import worded

    try:
        with worded("options"):
            yield
    except InputError as error:
        lines = [str(error)]
        vars(error)["_render_traceback_"] = lambda: lines  # IPython asks an error for this
        raise


def is_unchanged_run(folder: str | Path) -> bool:
    """Whether the folder holds a run whose predictions.csv is just as the run wrote it."""
    from ngat_np.runs.predictor import Predictor

    saved = Path(folder).expanduser() / "predictions.csv"
    try:
        write = Predictor.load(folder).by_products()[saved.name]
    except (InputError, KeyError):
        return False
    with TemporaryDirectory() as elsewhere:
        write(again := Path(elsewhere, saved.name))
        return not saved.exists() or saved.read_bytes() == again.read_bytes()


def filled_equation(graph: Graph, z: Array, node: int) -> Any:
    """Eq. 2-4 for one node, with its own numbers in place of the symbols."""
    from IPython.display import Math

    edges = graph.edges_into(node)
    neighbours, scores = graph.sources[edges], cosine_scores(graph, z)[0][edges]
    out, cache = node_attention(graph, z)
    weights, exps = cache.weights[edges], np.exp(scores)

    def row(numbers: Array, form: str = ".2f") -> str:
        return "(" + r",\ ".join(format(x, "z" + form) for x in numbers) + ")"

    def symbols(letter: str) -> str:
        return "(" + ", ".join(f"{letter}_{{{node}{j}}}" for j in neighbours) + ")"

    total = " + ".join(f"{x:.2f}" for x in exps)
    terms = " + ".join(rf"{a:.2f}\,{row(z[j], '.3g')}" for a, j in zip(weights, neighbours))
    lines = [
        rf"\text{{compare}} && {symbols('e')} &= {row(scores)}",
        rf"\text{{share}} && {symbols('a')} &= \frac{{{row(exps)}}}{{{total}}} = {row(weights)}",
        rf"\text{{mix}} && o_{{{node}}} &= {terms} = {row(out[node])}",
    ]
    return Math(r"\begin{aligned}" + r" \\[4pt] ".join(lines) + r"\end{aligned}")

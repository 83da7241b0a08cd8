"""The flags by which `train` and `predict` are given a user's own graph."""

import argparse
from collections.abc import Collection
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ngat_np.data.graph_set import GraphSet
from ngat_np.data.molecules import Molecules
from ngat_np.data.own import OwnData, with_names
from ngat_np.errors import InputError
from ngat_np.readers.choices import Choices, says_none
from ngat_np.readers.wording import flag_of, worded

FILES = {
    "edges": "table of edges, adjacency lists or matrix; also .mtx, .sif, .net, .cites or .gz",
    "nodes": "table with a row a node, or LINQS .content",
    "graph": "one file with both: .graphml, .gml, .gexf, .json, .net, .xlsx, .npz or .mat",
    "graphs": "many graphs: a text file, a folder or SMILES; with tables, their column or table",
    "features": ".npy, .npz, or JSON of index lists, in place of columns",
}
SETTLED_BY_THE_RUN = (
    "label", "label_kind", "columns", "ignore", "categories", "text", "split", "split_seed",
    "keep_leaks",
)  # fmt: skip
FOR_MOLECULES = "smiles", "scaffold_split", "skip_bad_smiles"
_NEEDS = "needs both --edges and --nodes, or --graph for a file that holds it all"


def add_flags(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    """A flag for each file, and for each field of Choices."""
    group = parser.add_argument_group("your own graph (see docs/your-data.md)")
    for name, text in FILES.items():
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=text)
    for item in fields(Choices):
        if item.metadata and item.name not in without:
            group.add_argument(flag_of(item.name), dest=item.name, default=None, **item.metadata)


def add_molecule_flags(parser: argparse.ArgumentParser, training: bool) -> None:
    """For a table of SMILES, which is given as --graphs."""
    add = parser.add_argument_group("molecules (see docs/molecules.md)").add_argument
    column = "the column of SMILES in the table that --graphs names"
    if training:
        add("--smiles", metavar="COLUMN", help=column)
        add("--scaffold-split", action="store_true", help="test on ring systems that are new")
    else:
        add("--smiles", nargs="+", metavar="SMILES", help=f"molecules to predict, or {column}")
    add("--skip-bad-smiles", action="store_true", help="leave out the rows that cannot be read")


def names_own_graph(args: argparse.Namespace) -> bool:
    """Whether the flags name a graph. Nodes without edges are an error, as is a flag for none."""
    if args.graph and (args.edges or args.nodes):
        raise InputError("give --graph, or --edges and --nodes, but not both")
    if args.graph and args.graphs:
        raise InputError("give --graph for one graph or --graphs for many, but not both")
    if args.graph or args.graphs or args.edges:
        return True
    for name in _of_molecules(args).keys() - {"scaffold_split"}:
        raise InputError(f"{flag_of(name)} is for a table of molecules: name it with --graphs")
    for name in ("nodes", "features", *_given(args)):
        if getattr(args, name) is not None and name != "max_memory":
            raise InputError(
                f"{flag_of(name)} is for your own graph, which {_NEEDS}.\n"
                "Many graphs, or a table of SMILES, go in --graphs."
            )
    return False


def read_for_training(args: argparse.Namespace, labelled: bool = True) -> Any:
    """The graph that the flags name. Unless it must be `labelled`, the edges alone will do.

    It is an OwnData, or with --graphs a GraphSet.
    """
    if args.graphs:
        if not (graphs := read(args, label=True)).classes:
            raise InputError(f"{args.graphs} has no labels to train on")
        return graphs
    if not labelled:
        if args.split_seed is not None or not (args.split is None or says_none(args.split)):
            raise InputError(
                "links cannot take a given split, since --seed holds some out; embed needs none.\n"
                "Leave out --split and --split-seed, or pass --split none to pass over a column."
            )
        data = read(args, keep_leaks=True)  # no label is predicted, though links may be
        return replace(data, keep_leaks=bool(args.keep_leaks))
    return read(args, label=True)  # those that the file marks as labels, unless --label names any


def read_like(args: argparse.Namespace, trained: OwnData | GraphSet) -> Any:
    """What the flags name, read as the `trained` data was, for `Predictor.on`."""
    from ngat_np.readers.edge_features import asked_again

    kind = trained.label_kind
    if isinstance(trained, Molecules):
        if not args.graphs:
            raise InputError("the model was trained on molecules: pass new ones with --graphs")
        before = {
            "label_kind": kind,
            "smiles_before": with_names(trained.nodes).reading.get("smiles"),
        }
        return _read_molecules(args, split="none", for_training=False, **before)
    if _of_molecules(args):
        raise InputError("the model was not trained on SMILES, so it cannot read these")
    if isinstance(trained, GraphSet) != bool(args.graphs):
        many = "many graphs, so pass the new ones with" if not args.graphs else "one graph, not"
        raise InputError(f"the model was trained on {many} --graphs")
    trained = with_names(trained.nodes) if isinstance(trained, GraphSet) else trained
    of_tables = ("id", "source", "target", "layout") if not args.edges else ()
    as_before = {name: value for name, value in trained.reading.items() if name not in of_tables}
    as_before.pop("degrees", None)
    as_before["label_kind"] = kind
    as_before |= asked_again(trained)
    as_before.setdefault("directed", trained.graph.directed)
    as_before["bipartite"] = trained.sides is not None
    as_before.setdefault("weights", trained.graph.weights is not None)
    if args.exact_labels or args.merge_case:  # either overrules the other
        as_before |= {"exact_labels": False, "merge_case": False}
    as_before.setdefault("columns", trained.columns)
    return read(args, split="none", keep_leaks=True, for_training=False, **as_before)


@worded("flags")
def read(args: argparse.Namespace, **defaults: Any) -> Any:
    """The graph that the flags name. They go before the `defaults`."""
    from ngat_np.readers.graph_sets import from_graphs
    from ngat_np.readers.one_graph import from_file, from_tables

    if _of_molecules(args) or _is_lone_table(args):
        return _read_molecules(args, **defaults)
    encodings = defaults.pop("encodings", None)  # `Predictor.on` applies those of a saved run
    choices = {"label": None} | defaults | _given(args) | {"features": args.features}
    if args.graphs:
        return from_graphs(args.graphs, edges=args.edges, nodes=args.nodes, **choices)
    columns = encodings or defaults.get("columns") not in (None, [], "none")
    if (choices["label"] or columns) and not (args.graph or args.nodes):
        named = isinstance(choices["label"], str | list)
        missing = "the labels" if choices["label"] else "the model's features"
        advice = ""
        if named:
            advice = ".\nA column that says which pairs are links goes in --linked."
        elif choices["label"]:
            advice = ".\nThe edges alone will do for --task embed or --task links."
        raise InputError(f"{missing} are missing: your own graph {_NEEDS}{advice}")
    if args.graph:
        return from_file(args.graph, **choices)
    return from_tables(args.edges, args.nodes, **choices)


@worded("flags")
def _read_molecules(args: argparse.Namespace, **defaults: Any) -> Molecules:
    from ngat_np.readers.smiles import from_smiles

    if not args.graphs or any(getattr(args, name) for name in FILES if name != "graphs"):
        raise InputError("molecules come from one table of SMILES: name it alone, with --graphs")
    return from_smiles(args.graphs, **defaults | _given(args) | _of_molecules(args))


def _is_lone_table(args: argparse.Namespace) -> bool:
    """A table of graphs that comes without their edges can only hold SMILES."""
    suffixes = {suffix.lower() for suffix in args.graphs.suffixes} if args.graphs else set()
    return bool(suffixes & {".csv", ".tsv", ".xlsx", ".smi"}) and not (args.edges or args.nodes)


def _of_molecules(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in FOR_MOLECULES if (value := getattr(args, name, None))}


def _given(args: argparse.Namespace) -> dict[str, Any]:
    values = {item.name: getattr(args, item.name, None) for item in fields(Choices)}
    for name in "label", "edge_features":
        if isinstance(names := values[name], list) and len(names) == 1:
            values[name] = names[0]
    return {name: value for name, value in values.items() if value is not None}

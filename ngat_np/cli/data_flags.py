"""The flags by which `train` and `predict` are given a user's own graph."""

import argparse
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any

from ngat_np.data.own.choices import Choices
from ngat_np.data.own.dataset import OwnData
from ngat_np.errors import InputError

FILES = {
    "edges": "table of edges: CSV, TSV or LINQS .cites, also as .gz",
    "nodes": "table with a row a node, or LINQS .content",
    "graph": "a .graphml, .gml or .gexf file, in place of the two tables",
    "features": ".npy, .npz, or JSON of index lists, in place of columns",
}
_NEEDS = "needs both --edges and --nodes, or --graph for a file that holds it all"


def add_flags(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    """A flag for each file, and for each field of Choices."""
    group = parser.add_argument_group("your own graph (see docs/your-data.md)")
    for name, text in FILES.items():
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=text)
    for item in fields(Choices):
        if item.name not in without:
            group.add_argument(_flag(item.name), dest=item.name, default=None, **item.metadata)


def names_own_graph(args: argparse.Namespace) -> bool:
    """Whether the flags name a graph. Nodes without edges are an error, as is a flag for none."""
    if args.graph and (args.edges or args.nodes):
        raise InputError("give --graph, or --edges and --nodes, but not both")
    if args.graph or args.edges:
        return True
    for name in ("nodes", "features", *_given(args)):
        if getattr(args, name) is not None and name != "max_memory":
            raise InputError(f"{_flag(name)} is for your own graph, which {_NEEDS}")
    return False


def read_for_training(args: argparse.Namespace, labelled: bool = True) -> OwnData:
    """The graph that the flags name. Unless it must be `labelled`, the edges alone will do."""
    if not labelled:
        return read(args)
    if not (args.graph or args.nodes):
        raise InputError(f"the labels are missing: your own graph {_NEEDS}")
    linqs = args.nodes and args.nodes.name.lower().removesuffix(".gz").endswith(".content")
    if args.label is None and not linqs:
        raise InputError("name the column to predict with --label")
    return read(args, label="label")


def read_like(args: argparse.Namespace, trained: OwnData) -> OwnData:
    """The graph that the flags name, read as the `trained` one was, for `Predictor.on`."""
    if trained.columns and not (args.graph or args.nodes):
        raise InputError(f"the model's features are missing: the new graph {_NEEDS}")
    of_tables = ("id", "source", "target") if args.graph else ()
    as_before = {name: value for name, value in trained.reading.items() if name not in of_tables}
    as_before.setdefault("directed", trained.graph.directed)
    as_before.setdefault("weights", trained.graph.weights is not None)
    return read(args, columns=trained.columns, **as_before)


def read(args: argparse.Namespace, **defaults: Any) -> OwnData:
    """The graph that the flags name. They go before the `defaults`."""
    from ngat_np.data.own.readers import from_networkx, from_tables

    choices = defaults | _given(args) | {"features": args.features}
    if args.graph:
        return from_networkx(args.graph, **choices)
    return from_tables(args.edges, args.nodes, **choices)


def _flag(name: str) -> str:
    """weights= may be an array of many; its flag names one column."""
    return "--weight" if name == "weights" else f"--{name.replace('_', '-')}"


def _given(args: argparse.Namespace) -> dict[str, Any]:
    values = {item.name: getattr(args, item.name, None) for item in fields(Choices)}
    return {name: value for name, value in values.items() if value is not None}

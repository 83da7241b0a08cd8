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


def add_flags(parser: argparse.ArgumentParser, without: Collection[str] = ()) -> None:
    """A flag for each file, and for each field of Choices."""
    group = parser.add_argument_group("your own graph (see docs/your-data.md)")
    for name, text in FILES.items():
        group.add_argument(f"--{name}", type=Path, metavar="FILE", help=text)
    for item in fields(Choices):
        if item.name not in without:
            group.add_argument(f"--{item.name.replace('_', '-')}", default=None, **item.metadata)


def names_own_graph(args: argparse.Namespace) -> bool:
    """Whether the flags name a graph. Half of one is an error, and so is a flag for none."""
    if args.graph and (args.edges or args.nodes):
        raise InputError("give --graph, or --edges and --nodes, but not both")
    if args.graph or (args.edges and args.nodes):
        return True
    for name in ("edges", "nodes", "features", *_given(args)):
        if getattr(args, name) is not None and name != "max_memory":
            raise InputError(
                f"--{name.replace('_', '-')} is for your own graph, which needs both --edges and "
                "--nodes, or --graph for a .graphml, .gml or .gexf file"
            )
    return False


def read(args: argparse.Namespace, **defaults: Any) -> OwnData:
    """The graph that the flags name. They go before the `defaults`."""
    from ngat_np.data.own.readers import from_networkx, from_tables

    choices = defaults | _given(args) | {"features": args.features}
    if args.graph:
        return from_networkx(args.graph, **choices)
    return from_tables(args.edges, args.nodes, **choices)


def _given(args: argparse.Namespace) -> dict[str, Any]:
    values = {item.name: getattr(args, item.name, None) for item in fields(Choices)}
    return {name: value for name, value in values.items() if value is not None}

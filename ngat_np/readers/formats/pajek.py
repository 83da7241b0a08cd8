"""Pajek's .net files. networkx misreads their two modes, third coordinates and lists.

*Vertices n [n1]     then lines of: number ["name" [x y [z]] [shape] [key value]...]
*Edges, *Arcs        from to [weight [key value]...], where the weight is 1 by default
*Edgeslist, ...      from to to ...
*Matrix              n rows of n entries, or with two modes n1 rows of n - n1
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from typing import Any

from ngat_np.data.notes import Notes
from ngat_np.errors import InputError
from ngat_np.readers.cells import is_number
from ngat_np.readers.choices import Choices
from ngat_np.readers.formats.contents import Contents
from ngat_np.readers.formats.networks import BYTES_PER_LETTER, of_file
from ngat_np.readers.limits import require_memory
from ngat_np.readers.text_files import read_text

_SHAPES = ("ellipse", "box", "diamond", "triangle", "cross", "empty", "house", "man", "woman")
_DRAWN = re.compile(
    r"[sxy]_(size|fact)|[ibl]c|bw|l?phi|l[arp]?|[rqwcps]|fos|font|[ahk][12p]?", re.I
)

Rows = list[tuple[int, list[str]]]  # each with its line


def read_pajek(path: Path, choices: Choices, notes: Notes) -> Contents:
    """The vertices are known by their names if those all differ, and else by their numbers."""
    import networkx

    sections = _sections(read_text(path, BYTES_PER_LETTER, choices))
    (kind, *sizes), vertices = sections.pop(0) if sections else ([""], [])
    if kind != "*vertices" or not sizes or not all(map(str.isdecimal, sizes)):
        raise InputError(f"{path} should start with *Vertices and their number")
    n, listed = int(sizes[0]), {row[0]: row[1:] for _, row in vertices}
    require_memory(1000 * n, f"reading {path}", choices.max_memory)
    if len(listed) < n:
        listed = {str(number): [] for number in range(1, n + 1)} | listed
    if len(listed) != n or len({row[0] for _, row in vertices}) < len(vertices):
        raise InputError(f"{path} announces {n:,} vertices; list each once, and no others")
    names = {number: row[0] if row else number for number, row in listed.items()}
    if len(set(names.values())) < n:
        names = {number: number for number in listed}

    graph = networkx.MultiDiGraph()
    graph.add_nodes_from((names[number], _attributes(row[1:])) for number, row in listed.items())
    for (kind, *_), rows in sections:
        for line, a, b, more in _edges(path, kind, rows, list(listed), sizes[1:]):
            a, b = names.get(a, a), names.get(b, b)
            if a not in graph or b not in graph:
                raise InputError(f"{path}, line {line}: an edge needs two of the {n:,} vertices")
            weight = more[0] if more and is_number(more[0]) else "1"
            attributes = {"weight": weight} | _attributes(more)
            graph.add_edges_from([(a, b, attributes)])
            if choices.directed and kind.startswith("*edges") and a != b:
                graph.add_edges_from([(b, a, attributes)])
    first_mode = set(list(names.values())[: int(sizes[1])]) if sizes[1:] else set()
    contents = of_file(graph, path, choices, first_mode)
    both_ways = any(head[0] == "*matrix" for head, _ in sections)
    return contents._replace(edges=replace(contents.edges, both_ways=both_ways))


def _sections(text: str) -> list[tuple[list[str], Rows]]:
    """The words of each line that starts with a star, and the rows below it."""
    sections: list[tuple[list[str], Rows]] = [(["*network"], [])]
    for at, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line.startswith("*"):
            sections.append((line.lower().partition("%")[0].split(), []))
        elif line and line[0] not in "%#":
            sections[-1][1].append((at, [w.strip('"') for w in re.findall(r'"[^"]*"|\S+', line)]))
    return [section for section in sections if section[0][0] != "*network"]


def _edges(
    path: Path, kind: str, rows: Rows, numbers: list[str], first_mode: list[str]
) -> Iterator[tuple[int, str, str, list[str]]]:
    """Each edge's line, its ends, and the words that follow them."""
    if kind in ("*edges", "*arcs"):
        yield from ((at, row[0], "".join(row[1:2]), row[2:]) for at, row in rows)
    elif kind in ("*edgeslist", "*arcslist"):
        yield from ((at, row[0], other, []) for at, row in rows for other in row[1:])
    elif kind == "*matrix":
        cut = int(first_mode[0]) if first_mode else 0
        down, across = numbers[: cut or None], numbers[cut:]
        entries = [(at, entry) for at, row in rows for entry in row]  # a row may be wrapped
        if len(entries) != len(down) * len(across) or not all(is_number(e) for _, e in entries):
            raise InputError(f"{path}: *Matrix should have {len(down)} × {len(across)} numbers")
        for place, (at, entry) in enumerate(entries):
            if float(entry.replace(",", ".")):
                yield at, down[place // len(across)], across[place % len(across)], [entry]
    else:
        raise InputError(f"{path} has a section {kind}; keep only its vertices and edges")


def _attributes(words: list[str]) -> dict[str, Any]:
    """The pairs of a key and a value, without what only says how to draw."""
    words = [word for word in dropwhile(is_number, words) if not re.fullmatch(r"\[.*\]", word)]
    words = words[1:] if len(words) % 2 or words and words[0].lower() in _SHAPES else words
    return {key: value for key, value in zip(words[::2], words[1::2]) if not _DRAWN.fullmatch(key)}

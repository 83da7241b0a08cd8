"""The pages for notebooks, source files and folders, and the menu."""

import json
import re
from pathlib import Path
from typing import Any

from book.links import DOCS, ROOT, adapt, address, linked_files, page_of
from ngat_np.course import SLIDER_ADVICE

WIDGET = "application/vnd.jupyter.widget-view+json"
UNLISTED = "---\norphan: true\nno-search: true\n---\n"


def prose(notebook: dict[str, Any]) -> str:
    """All the text cells."""
    cells = notebook["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


def notebook_page(notebook: dict[str, Any], path: Path) -> str:
    """The notebook as a reader without a kernel wants it, with a picture for each slider."""
    cells = [c for c in notebook["cells"] if "install" not in c["metadata"].get("tags", ())]
    for cell in cells:
        if cell["cell_type"] == "markdown":
            cell["source"] = adapt("".join(cell["source"]), path)
            continue
        cell["outputs"] = [
            output
            for output in cell["outputs"]
            if WIDGET not in (data := output.get("data", {})) and SLIDER_ADVICE not in str(data)
        ]
    cells[0]["source"] += (
        "\n\n```{note}\nSliders stand still on this page. To move them, and to have your "
        "exercises checked, [run the notebook](/course.md).\n```"
    )
    notebook["metadata"].pop("widgets", None)
    return json.dumps(notebook | {"cells": cells})


def source_page(path: Path) -> str:
    """A Python file, whole."""
    name = path.relative_to(ROOT).as_posix()
    return f"{UNLISTED}# `{name}`\n\n```{{literalinclude}} /../{name}\n:language: python\n```\n"


def folder_page(path: Path) -> str:
    """A list of the files in a folder."""
    files = sorted(file.name for file in path.iterdir() if file.is_file())
    lines = "".join(f"- [`{name}`]({name})\n" for name in files)
    return f"{UNLISTED}# `{path.relative_to(ROOT).as_posix()}/`\n\n{lines}"


def menu(index: str) -> str:
    """A part of the menu for each heading of index.md, with the pages that are linked below it."""
    parts = []
    for section in re.split(r"^## ", index, flags=re.M)[1:]:
        files = linked_files(section, DOCS / "index.md")
        entries = [address(path) for path in dict.fromkeys(files) if page_of(path)]
        if "/course.md" in entries:
            entries.insert(entries.index("/course.md") + 1, "/generated/notebooks/*")
        entries = [f"Overview <{e}>" if e.endswith("/README.md") else e for e in entries]
        if "/reference.md" in entries:
            after = entries.index("/reference.md") + 1
            entries[after:after] = "/generated/python/index", "/generated/ops/index"
        options = f":caption: {section.splitlines()[0]}\n:hidden:\n:glob:\n\n"
        parts.append("\n```{toctree}\n" + options + "\n".join(entries) + "\n```\n")
    return "".join(parts)

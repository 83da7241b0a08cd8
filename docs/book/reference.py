"""The reference, from the docstrings: a page for each public name, and one for each op."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sphinx.util.logging import getLogger

from book.links import DOCS, GENERATED, ROOT, address
from ngat_np.backend import READABLE
from ngat_np.kernels.table import KERNELS

OPS = [name for name in READABLE if not name.endswith("_backward")]


def public_names() -> list[str]:
    """Those that reference.md lists under "Python", in full."""
    section = (DOCS / "reference.md").read_text("utf-8").split("\n## Python\n")[1].split("\n#")[0]
    rows = "\n".join(line for line in section.splitlines() if line.startswith("|"))
    return [f"ngat_np.{name}" for name in re.findall(r"`ng\.([\w.]+)`", rows)]


def op_files() -> list[Path]:
    """The source files of the readable ops."""
    return [_file(READABLE[name]) for name in OPS]


def pages() -> dict[Path, str]:
    """The text of each page."""
    names = public_names()
    python = {name: resolve_name(name) for name in names}
    ops = {name: READABLE[name] for name in OPS}
    return {
        GENERATED / "python/index.md": _index("Python names", python),
        GENERATED / "ops/index.md": _index("Ops", ops),
        **{GENERATED / f"python/{name}.rst": _name_page(name) for name in names},
        **{GENERATED / f"ops/{name}.md": _op_page(name) for name in OPS},
    }


def _index(title: str, objects: dict[str, Any]) -> str:
    rows = "".join(
        f"| {{doc}}`{_short(name)} <{name}>` | {_escaped(one.__doc__.splitlines()[0])} |\n"
        for name, one in objects.items()
    )
    menu = "```{toctree}\n:hidden:\n\n" + "\n".join(objects) + "\n```\n"
    return f"# {title}\n\n| Name | In short |\n|---|---|\n{rows}\n{menu}"


def _name_page(name: str) -> str:
    title = f"``{_short(name)}``"
    kind, options = "function", ""
    if inspect.isclass(one := resolve_name(name)):
        kind, options = "class", "   :members:\n"
        if internal := _internal_members(one):
            options += f"   :exclude-members: {', '.join(internal)}\n"
    return f"{title}\n{'=' * len(title)}\n\n.. auto{kind}:: {name}\n{options}"


def _internal_members(cls: type) -> list[str]:
    """A member is public only if a page or the class's docstring names it."""
    text = "".join(path.read_text("utf-8") for path in DOCS.glob("*.md")) + (cls.__doc__ or "")
    named = set(re.findall(r"(?:[`.]|def )(\w+)", text))
    return [name for name in vars(cls) if name not in named and not name.startswith("_")]


def _op_page(name: str) -> str:
    path = _file(READABLE[name])
    text = f"# `{name}`\n\nIt is in [`{path.relative_to(ROOT).as_posix()}`]({address(path)}). "
    if anchor := derivation(name):
        text += f"See also [its derivation](/derivations.md#{anchor}). "
    text += "It has a kernel on the backend `numba`.\n" if name in KERNELS else "\n"
    for title, entry in (("Forward", name), ("Backward", f"{name}_backward")):
        if function := READABLE.get(entry):
            parameters = inspect.signature(function).parameters.values()
            arguments = ", ".join(p.name for p in parameters if p.kind is not p.KEYWORD_ONLY)
            text += (
                f"\n## {title}\n\n`ops.{entry}({arguments})`\n\n"
                f"```{{code-block}} text\n:class: docstring\n\n{inspect.getdoc(function)}\n```\n\n"
                f"```python\n{_without_docstring(function)}```\n"
            )
    return text


def derivation(name: str) -> str:
    """The anchor of the section of derivations.md that names the op's file, and best the op too."""
    file = _file(READABLE[name]).relative_to(ROOT).as_posix()
    sections = re.split(r"^#+ ", (DOCS / "derivations.md").read_text("utf-8"), flags=re.M)
    found = [text for text in sections if f"(../{file})" in text]
    if not found:
        if f"{name}_backward" in READABLE:
            getLogger(__name__).warning(f"no section of docs/derivations.md links to {file}")
        return ""
    heading = max(found, key=lambda text: f"`{name}`" in text).splitlines()[0]
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _file(function: Any) -> Path:
    return Path(inspect.getfile(function)).resolve()


def _short(name: str) -> str:
    return name.replace("ngat_np.", "ng.")


def _without_docstring(function: Any) -> str:
    return re.sub(r'(?s) *""".*?"""\n', "", inspect.getsource(function), count=1)


def _escaped(text: str) -> str:
    """Plain text for a cell of a table, where what is in backticks stays code."""
    return re.sub(r"(`[^`]*`)|[*_\[\]<$]", lambda m: m[1] or "\\" + m[0], text).replace("|", r"\|")

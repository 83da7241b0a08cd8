"""From links and formulas as GitHub reads them to those of the site."""

import os
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1]
ROOT, GENERATED = DOCS.parent, DOCS / "generated"
# Code is matched first, so that `f[i](x)` is not taken for a link.
LINK = re.compile(
    r"(?P<code>```.*?```|`[^`\n]*`)|\]\((?!\w+:|#)(?P<file>[^)#\s]+)(?P<anchor>#[^)\s]*)?\)", re.S
)
PLAYGROUND = re.compile(r"\[([^\]]+)\]\(/playground\.html\)")


def page_of(path: Path) -> Path | None:
    """The page that shows this file or folder of the repository. Others are downloads."""
    place = GENERATED / path.relative_to(ROOT)
    if path.is_dir():
        return place / "index.md"
    if not path.exists() or path.suffix not in (".md", ".ipynb", ".py"):
        return None
    if path.suffix == ".py":
        return place.with_name(f"{path.name}.md")
    return path if path.parent == DOCS else place


def address(path: Path) -> str:
    """As Sphinx wants it: from the top of docs/."""
    return "/" + Path(os.path.relpath(page_of(path) or path, DOCS)).as_posix()


def linked_files(text: str, origin: Path) -> list[Path]:
    """The files to which the Markdown text of the file `origin` links."""
    return [(origin.parent / m["file"]).resolve() for m in LINK.finditer(text) if m["file"]]


def adapt(text: str, origin: Path) -> str:
    """The Markdown text of the file `origin`, for its page of the site."""

    def link(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        return f"]({address((origin.parent / found['file']).resolve())}{found['anchor'] or ''})"

    text = LINK.sub(link, re.sub(r"\$`([^`]+)`\$", r"$\1$", text))
    # Sphinx would offer the playground as a download, where it should open.
    up = "../" * (0 if origin.parent == DOCS else len(origin.relative_to(ROOT).parts))
    return PLAYGROUND.sub(rf'<a href="{up}playground.html">\1</a>', text)

"""The Sphinx extension that makes a site of pages which were written for the repository."""

import json
import re
from pathlib import Path
from typing import Any

from book import pages, reference
from book.links import DOCS, GENERATED, ROOT, adapt, linked_files, page_of


def generate(_: Any) -> None:
    """Write each page that does not lie in docs/, and remove those of an earlier build."""
    texts = reference.pages()
    notebooks = sorted((ROOT / "notebooks").glob("*.ipynb"))
    waiting = [*notebooks, ROOT / "README.md", ROOT / "CHANGELOG.md", *reference.op_files()]
    for path in DOCS.glob("*.md"):
        waiting += linked_files(path.read_text("utf-8"), path)
    for path in waiting:  # which grows meanwhile
        page = page_of(path)
        if page is None or page == path or page in texts:
            continue
        if path.suffix == ".ipynb":
            notebook = json.loads(path.read_text("utf-8"))
            waiting += linked_files(pages.prose(notebook), path)
            texts[page] = pages.notebook_page(notebook, path)
        elif path.suffix == ".py":
            texts[page] = pages.source_page(path)
        else:
            text = pages.folder_page(path) if path.is_dir() else path.read_text("utf-8")
            origin = path / "index" if path.is_dir() else path
            waiting += linked_files(text, origin)
            texts[page] = adapt(text, origin)

    for old in set(GENERATED.rglob("*.*")) - set(texts):
        if old.is_file():
            old.unlink()
    for page, text in texts.items():
        if not page.exists() or page.read_text("utf-8") != text:  # or Sphinx would read it again
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(text, "utf-8")


def on_source_read(app: Any, name: str, source: list[str]) -> None:
    """Adapt a page of docs/. The first page's lists also become the site's menu."""
    path = Path(app.env.doc2path(name))
    if path.parent == DOCS:
        source[0] = adapt(source[0], path) + (pages.menu(source[0]) if name == "index" else "")


def on_docstring(*arguments: Any) -> None:
    """Link the pages that a docstring names. And |x| is a length, not a substitution."""
    lines = arguments[-1]
    for at, line in enumerate(lines):
        if ">>>" not in line:
            lines[at] = re.sub(r"docs/([\w-]+)\.md", r":doc:`/\1`", line.replace("|", r"\|"))


def setup(app: Any) -> dict[str, bool]:
    """Sphinx calls this."""
    app.connect("builder-inited", generate)
    app.connect("source-read", on_source_read)
    app.connect("autodoc-process-docstring", on_docstring)
    return {"parallel_read_safe": True}

"""The site: python -m sphinx -W docs DIR. docs/contributing.md explains how it is made."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[1])]

from ngat_np import __version__ as release  # noqa: E402

project = "ngat_np"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx-mathjax-offline",
    "book",
]

myst_enable_extensions = ["dollarmath"]
myst_fence_as_directive = ["math"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
nb_execution_mode = "off"  # the notebooks are committed with their outputs

default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
add_module_names = False
napoleon_use_ivar = True
highlight_language = "none"
smartquotes = False  # which would spoil "tuned" and --out for pasting

html_theme = "furo"
html_title = f"ngat_np {release}"
html_extra_path = ["playground.html"]
html_static_path = ["book/style.css"]
html_css_files = ["style.css"]
html_copy_source = False
html_show_copyright = False

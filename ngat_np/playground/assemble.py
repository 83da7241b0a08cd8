"""Put the files of web/ and a page's data into one HTML file that needs nothing else."""

import json
import re
from pathlib import Path
from typing import Any

WEB = Path(__file__).parent / "web"
_IMPORT = re.compile(r'^(?:@import|import \{[^}]*\} from) "\./(.+)";\n', re.MULTILINE)
_FRAME = """<!doctype html>
<!-- Written by python -m ngat_np.playground, from the files in ngat_np/playground/web. -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>
{style}</style>
</head>
<body>
<noscript>This page needs JavaScript. Save the file, and open it in a browser.</noscript>
{body}<script id="data" type="application/json">
{data}
</script>
<script type="module">
{script}</script>
</body>
</html>
"""


def assemble(name: str, title: str, data: Any) -> str:
    """The page made of NAME.html, NAME.css and NAME.js, whose script reads `data` as JSON."""
    return _FRAME.format(
        title=title,
        style=_joined(f"{name}.css", set()),
        body=_read(f"{name}.html"),
        # Without a "<", no id or class name can end the element that holds it.
        data=json.dumps(data, indent=1, allow_nan=False).replace("<", "\\u003c"),
        script=_joined(f"{name}.js", set()),
    )


def _joined(file: str, seen: set[str]) -> str:
    """A file after those that it imports. Scripts then share one scope, so names must differ."""
    if file in seen:
        return ""
    seen.add(file)
    text = _read(file)
    imported = "".join(_joined(other, seen) for other in _IMPORT.findall(text))
    own = re.sub(r"^export ", "", _IMPORT.sub("", text), flags=re.MULTILINE)
    return f"{imported}/* ---- {file} ---- */\n{own}\n"


def _read(file: str) -> str:
    return (WEB / file).read_text(encoding="utf-8")

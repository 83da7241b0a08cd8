"""Users' names in any script. Matplotlib's font lacks Chinese, and it looks for no other."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

BOX = "□"


def drawable(text: str) -> str:
    """The text on one line, with a box for each letter that no font of this machine has."""
    line = " ".join(text.split())
    return "".join(c if _is_usual(c) or _font_with(c) else BOX for c in line)


def with_fonts(figure: Figure) -> Figure:
    """Give each text the further fonts that its letters need, and say what a box means."""
    texts = figure.findobj(Text)
    for text in texts:
        fonts = {_font_with(c) for c in text.get_text() if c != "\n" and not _is_usual(c)}
        if more := sorted(filter(None, fonts)):
            text.set_fontfamily([*text.get_fontfamily(), *map(_family, more)])
    if any(BOX in text.get_text() for text in texts):
        note = f"{BOX} is a letter that no installed font has. The Noto fonts have most."
        figure.supxlabel(note, x=0.99, ha="right", size=8)
    return figure


def _is_usual(letter: str) -> bool:
    usual = font_manager.get_font(font_manager.findfont(FontProperties()))
    return bool(usual.get_char_index(ord(letter)))


@cache
def _font_with(letter: str) -> str | None:
    """The file of the first font that has this letter."""
    return next((path for path in _fonts() if FT2Font(path).get_char_index(ord(letter))), None)


@cache
def _fonts() -> list[str]:
    """The machine's font files: upright and regular first, and among those the fullest."""
    ranks = {}
    for path in font_manager.findSystemFonts():  # matplotlib's own list misses newer fonts
        with suppress(OSError, RuntimeError):  # unreadable, or a bitmap font such as colour emoji
            font = FT2Font(path)
            entry = font_manager.ttfFontProperty(font)
            if "lastresort" not in entry.name.lower().replace(" ", ""):  # that one is all boxes
                bold = abs(int(entry.weight) - 400) > 100
                ranks[path] = (entry.style != "normal", bold, -font.num_glyphs, path)
    return sorted(ranks, key=ranks.__getitem__)


@cache
def _family(path: str) -> str:
    """A family name that leads to just this file, whatever weight the font calls itself."""
    name = f"ngat_np {_fonts().index(path)}"
    entry = FontEntry(fname=path, name=name, weight=400, size="scalable")
    font_manager.fontManager.ttflist.append(entry)
    return name

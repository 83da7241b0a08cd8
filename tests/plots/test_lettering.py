import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

from ngat_np.plots import lettering
from ngat_np.plots.predictions import embedding_map

pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture(autouse=True)
def a_machine_with_one_font(tmp_path, monkeypatch):
    """It has one letter, 数."""
    font, names = FontBuilder(1000), [".notdef", "number"]
    font.setupGlyphOrder(names)
    font.setupCharacterMap({ord("数"): "number"})
    font.setupGlyf({name: TTGlyphPen(None).glyph() for name in names})
    font.setupHorizontalMetrics(dict.fromkeys(names, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "One", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "one.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "one.ttf")])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", font_manager.fontManager.ttflist[:])
    for name in ("_font_with", "_fonts", "_family"):
        monkeypatch.setattr(lettering, name, getattr(lettering, name).__wrapped__)


@pytest.mark.parametrize(("name", "drawn"), [("Łódź 数", "Łódź 数"), ("数学", "数□")])
def test_a_name_is_drawn_with_the_machines_fonts_and_no_warning(name, drawn):
    figure = embedding_map(np.eye(3), np.zeros(3, int), [name])
    figure.draw_without_rendering()
    assert figure.legends[0].get_texts()[0].get_text() == drawn
    assert ("no installed font" in figure.get_supxlabel()) == (name != drawn)

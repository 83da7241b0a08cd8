"""The site builds without a warning, has no dead link, and works with no network."""

import os
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

pytestmark = pytest.mark.skipif(not os.environ.get("NGAT_NOTEBOOKS"), reason="set NGAT_NOTEBOOKS=1")
DOCS = Path(__file__).parents[1] / "docs"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.loads = {""}, set(), set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        values = dict(attributes)
        self.ids.add(values.get("id"))
        if target := values.get("href") or values.get("src"):
            (self.links if tag == "a" else self.loads).add(urlsplit(target))


def check_links(site):
    pages = {path: Page(path) for path in site.rglob("*.html")}
    assert len(pages) > 100
    for path, page in pages.items():
        assert not [url for url in page.loads if url.netloc], path
        for url in page.links | page.loads:
            if not url.scheme:
                target = Path(os.path.normpath(path.parent / unquote(url.path or path.name)))
                assert target.is_file(), (path, url.geturl())
                if target in pages:
                    assert unquote(url.fragment) in pages[target].ids, (path, url.geturl())
    assert '"../../models.html"' in _article(site / "generated/python/ngat_np.fit.html")
    predictor = _article(site / "generated/python/ngat_np.Predictor.html")
    assert "Predictor.explain" in predictor and "by_products" not in predictor


def _article(path):
    return path.read_text("utf-8").split("<article")[1].split("</article>")[0]


def check_in_browser(site):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        phone = {"width": 390, "height": 800}
        page = browser.new_context(offline=True, viewport=phone, color_scheme="dark").new_page()
        page.set_default_timeout(120_000)

        page.goto(f"{(site / 'search.html').as_uri()}?q=oversmoothing")
        page.wait_for_selector("ul.search a[href*='06_oversmoothing']")

        page.goto((site / "generated/ops/edge_dot.html").as_uri())
        assert "q_i · k_j" in page.inner_text("article")
        page.click("text=its derivation")
        assert page.url.endswith("derivations.html#dot-products-on-edges")

        for name in ("derivations", "generated/notebooks/01_node_attention"):
            page.goto((site / f"{name}.html").as_uri())
            page.wait_for_selector("mjx-container")
            page.evaluate("MathJax.startup.promise")
            assert not page.locator("mjx-merror").count()
            assert page.evaluate("document.documentElement.scrollWidth") <= phone["width"]
        assert page.locator(".cell_output img").count() > 3


def test_the_site(tmp_path):
    """One test, since the tests run in several processes and each would build its own."""
    subprocess.run([sys.executable, "-m", "sphinx", "-W", "-q", DOCS, tmp_path], check=True)
    check_links(tmp_path)
    check_in_browser(tmp_path)

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def chromium():
    if not os.environ.get("NGAT_NOTEBOOKS"):
        pytest.skip("set NGAT_NOTEBOOKS=1 to run the tests in a browser")
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(chromium):
    """Open a file. The test fails if its script raises, or if it asks for anything else."""
    faults, contexts = [], []

    def open_file(path, width=1280, height=720, **options):
        size, url = {"width": width, "height": height}, path.resolve().as_uri()
        context = chromium.new_context(
            viewport=size, offline=True, reduced_motion="reduce", **options
        )
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda to: to.url.startswith(url) or faults.append(to.url))
        page.goto(url)
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert not faults


class Firefox:
    """Playwright needs a build of Firefox of its own. Mozilla's Marionette drives any."""

    def __init__(self, driver):
        from marionette_driver.keys import Keys

        self.driver, self.keys = driver, Keys

    def open(self, path):
        self.driver.navigate(path.resolve().as_uri())
        self.evaluate("() => addEventListener('error', (e) => (window.fault = e.message))")

    def evaluate(self, function):
        return self.driver.execute_script(f"return ({function})()", sandbox=None)

    def find(self, css):
        return self.driver.find_element("css selector", css)

    def type(self, css, text):
        """Over what the field holds, key by key."""
        self.find(css).click()
        self.evaluate("() => document.activeElement.select()")
        self.find(css).send_keys(text + self.keys.TAB)


@pytest.fixture(scope="module")
def firefox_process(tmp_path_factory):
    if not os.environ.get("NGAT_NOTEBOOKS"):
        pytest.skip("set NGAT_NOTEBOOKS=1 to run the tests in a browser")
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "these tests need firefox-esr or firefox on PATH"
    log = str(tmp_path_factory.mktemp("firefox") / "gecko.log")
    driver = Marionette(bin=os.path.realpath(program), port=0, headless=True, gecko_log=log)
    driver.start_session()
    yield driver
    driver.cleanup()


@pytest.fixture
def firefox(firefox_process):
    """The test fails if the page's script raises."""
    browser = Firefox(firefox_process)
    yield browser
    assert not browser.evaluate("() => window.fault")

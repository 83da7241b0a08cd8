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

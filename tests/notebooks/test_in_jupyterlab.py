"""Sliders and links in real JupyterLab, started by the course's command, on a laptop's screen."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time

import nbformat
import pytest
from cells import FOLDER, slow

from ngat_np.course import SLIDER_ADVICE

pytestmark = slow
playwright = pytest.importorskip("playwright.sync_api")

WAIT = 120_000  # milliseconds, for a busy machine
HANDLE = ".noUi-handle, .ui-slider-handle"  # of ipywidgets 8 and 7
SETTINGS = {
    "expose_app_in_browser": True,
    # JupyterLab would ask the internet for these three.
    "news_url": None,
    "extension_manager": "readonly",
    "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
}
SLIDER = """\
%matplotlib inline
from IPython.display import Markdown
from ngat_np import course
from ngat_np.plots import charts

def view(k=1):
    return charts.lines({"y": [0, 1, k]}), Markdown(f"The share is {12 // (3 - k)}.")

course.explore(view, k=range(4))"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A copy of the course, and the address and token of the server that shows it."""
    root, home = tmp_path_factory.mktemp("clone"), tmp_path_factory.mktemp("jupyter")
    for name in ("notebooks", "docs"):
        shutil.copytree(FOLDER.parent / name, root / name)
    page = (root / "docs/course.md").read_text("utf-8")
    words = re.search(r"^jupyter lab (.*)", page, re.M)[1].split()
    (home / "jupyter_lab_config.json").write_text(json.dumps({"LabApp": SETTINGS}))
    quiet = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    places = ["CONFIG_DIR", "DATA_DIR", "RUNTIME_DIR"]
    env = os.environ | {f"JUPYTER_{place}": str(home) for place in places}
    env |= {"JUPYTER_TOKEN": secrets.token_hex(), "IPYTHONDIR": str(home)}
    command = [sys.executable, "-m", "jupyterlab", *words, *quiet]
    with subprocess.Popen(command, cwd=root, env=env) as server:
        try:
            info, deadline = home / f"jpserver-{server.pid}.json", time.time() + WAIT / 1000
            while not (info.exists() and info.stat().st_size):
                assert server.poll() is None and time.time() < deadline
                time.sleep(0.2)
            yield root, json.loads(info.read_text())["url"], env["JUPYTER_TOKEN"]
        finally:
            server.terminate()


@pytest.fixture
def page():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 650})  # 768, less the bars
        page.set_default_timeout(WAIT)
        yield page
        browser.close()


def visit(page, lab, name):
    _, url, token = lab
    page.goto(f"{url}lab/workspaces/{name[:2]}/tree/notebooks/{name}?token={token}")
    wait_for_kernel(page)


def wait_for_kernel(page):
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status == 'idle'")


def do(page, command):
    page.evaluate("async command => { await jupyterapp.commands.execute(command) }", command)


def slide(page, key, then):
    page.locator(HANDLE).press(key)
    page.locator(".widget-vbox .jp-OutputArea-output", has_text=then).first.wait_for()


def picture(page):
    """The picture on show. There must be exactly one."""
    return page.locator(".jp-OutputArea img:visible").get_attribute("src")


def test_a_slider_works_or_says_what_to_do(page, lab):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(SLIDER)], metadata=kernel)
    nbformat.write(notebook, lab[0] / "notebooks/slider.ipynb")
    visit(page, lab, "slider.ipynb")
    do(page, "notebook:run-all-cells")
    page.locator(".widget-vbox").get_by_text("The share is 6.").wait_for()
    page.get_by_text(SLIDER_ADVICE).wait_for()
    start = picture(page)
    slide(page, "ArrowRight", "The share is 12.")
    moved = picture(page)
    assert moved != start

    slide(page, "ArrowRight", "ZeroDivisionError")
    assert page.locator(".jp-OutputArea img:visible").count() == 0
    slide(page, "ArrowLeft", "The share is 12.")

    page.get_by_text("The share is 12.").nth(1).wait_for(state="attached")  # the still follows
    do(page, "docmanager:save")
    page.reload()
    page.locator(".widget-vbox").get_by_text("The share is 12.").wait_for()
    slide(page, "ArrowLeft", "The share is 6.")
    assert picture(page) == start

    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.reload()
    wait_for_kernel(page)
    page.get_by_text("model not found").first.wait_for(state="attached")
    assert "model not found" not in page.locator(".jp-Notebook").inner_text()
    assert page.get_by_text(SLIDER_ADVICE).is_visible()
    assert picture(page) == moved and page.get_by_text("The share is 12.").is_visible()
    do(page, "notebook:run-all-cells")
    slide(page, "ArrowLeft", "The share is 4.")


def test_the_hops_and_their_slider_fit_the_screen(page, lab):
    visit(page, lab, "02_backprop_through_edges.ipynb")
    do(page, "notebook:run-all-cells")
    cell = page.locator(".jp-CodeCell", has_text="def follow")
    page.evaluate("""() => {
        const notebook = jupyterapp.shell.currentWidget.content
        return notebook.scrollToItem(notebook.widgets.length - 2)
    }""")
    cell.locator(".widget-vbox img").wait_for()
    both, room = cell.locator(".widget-vbox"), page.locator(".jp-WindowedPanel-outer")
    assert 300 < both.bounding_box()["height"] < room.bounding_box()["height"]


def test_a_link_to_the_docs_opens(page, lab):
    visit(page, lab, "08_your_own_graph.ipynb")
    page.get_by_role("link", name="Your own data").first.click()
    page.locator(".jp-MarkdownViewer h1").wait_for()

import runpy
import subprocess
from types import SimpleNamespace

import pytest
from cells import FOLDER, each_notebook, read

SOURCE = runpy.run_path(str(FOLDER / "install_cell.py"))
CELL, LINE = SOURCE["CELL"], f'ADDRESS = "{SOURCE["ADDRESS"]}"'


@pytest.fixture
def pip(monkeypatch, tmp_path):
    """The package is missing, and this stands in for pip."""
    pip = SimpleNamespace(asked=[], returncode=0, stderr="no such file")
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    monkeypatch.setattr(subprocess, "run", lambda words, **_: pip.asked.extend(words) or pip)
    return pip


def run(address=""):
    exec(CELL.replace(LINE, f"ADDRESS = {address!r}"), {})


@each_notebook
def test_each_notebook_has_todays_cell_below_its_title(path):
    assert read(path).cells[1].source == CELL, "run `python notebooks/install_cell.py`"


def test_an_installed_package_is_left_alone(monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("pip was called"))
    run("https://example.org/ngat_np.zip")


def test_it_installs_from_the_address(pip):
    run("https://example.org/ngat_np.zip")
    assert "ngat_np @ https://example.org/ngat_np.zip" in pip.asked


@pytest.mark.parametrize(
    ("made", "origin"),
    [
        ("notebooks/ngat_np-1-py3-none-any.whl", "notebooks/ngat_np-1-py3-none-any.whl"),
        ("notebooks/ngat_np/ngat_np/ops", "notebooks/ngat_np"),
        ("ngat_np/ops", ""),
    ],
)
def test_a_wheel_or_a_clone_nearby_comes_first(made, origin, pip, tmp_path):
    (tmp_path / made).mkdir(parents=True)
    run("https://example.org/ngat_np.zip")
    assert f"ngat_np @ {(tmp_path / origin).resolve().as_uri()}" in pip.asked


def test_with_nothing_to_install_from_it_says_what_to_do(pip):
    with pytest.raises(RuntimeError, match="Upload its wheel"):
        run()
    assert not pip.asked


def test_pips_complaint_is_shown(pip):
    pip.returncode = 1
    with pytest.raises(RuntimeError, match="no such file"):
        run("https://example.org/ngat_np.zip")

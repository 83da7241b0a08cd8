"""python -m ngat_np.course DIR"""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from cells import FOLDER, NOTEBOOKS, read

from ngat_np.course.__main__ import FIRST, main


def prose(path):
    if path.suffix == ".md":
        return re.sub(r"(?s)```.*?```|`[^`\n]*`", "", path.read_text("utf-8"))
    return "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_it_writes_every_notebook_and_all_that_is_linked(tmp_path, capsys):
    assert main([str(folder := tmp_path / "my course")]) == 0
    assert f"jupyter lab --notebook-dir=. {FIRST}" in capsys.readouterr().out
    assert [p.name for p in sorted(folder.rglob("*.ipynb"))] == [p.name for p in NOTEBOOKS]
    for path in [*folder.rglob("*.md"), *folder.rglob("*.ipynb")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose(path)):
            assert (path.parent / target).exists(), (path.name, target)
    assert not (folder / "ngat_np").exists()  # which would be imported in place of the package
    assert not (folder / "source/walkthrough.py").stat().st_mode & 0o222


def test_a_second_run_restores_what_is_missing_and_keeps_the_students_work(tmp_path, capsys):
    main([str(tmp_path)])
    (tmp_path / FIRST).write_text("my answers")
    before = files(tmp_path)
    (tmp_path / "docs/course.md").unlink()
    capsys.readouterr()
    assert main([str(tmp_path)]) == 0
    assert files(tmp_path) == before
    assert re.match(f"Wrote 1 file into.*\nKept .*: {FIRST}\\.\n", capsys.readouterr().out)


@pytest.mark.parametrize(("place", "cause"), [("README.md", "is a file"), ("", "is a clone")])
def test_a_wrong_place_is_refused(place, cause, capsys):
    assert main([str(FOLDER.parent / place)]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.skipif(not os.environ.get("NGAT_NOTEBOOKS"), reason="set NGAT_NOTEBOOKS=1")
def test_a_wheel_gives_the_same_course_as_a_clone(tmp_path):
    clutter = shutil.ignore_patterns(".*", "__pycache__", "node_modules", "build", "tests")
    clone = shutil.copytree(FOLDER.parent, tmp_path / "clone", ignore=clutter)
    pip = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, clone]
    subprocess.run(pip, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed := tmp_path / "installed")
    command = [sys.executable, "-m", "ngat_np.course", tmp_path / "from wheel"]
    subprocess.run(command, cwd=installed, check=True)
    main([str(tmp_path / "from clone")])
    assert files(tmp_path / "from wheel") == files(tmp_path / "from clone")

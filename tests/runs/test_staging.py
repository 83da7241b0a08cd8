from pathlib import Path

import pytest

from ngat_np import InputError
from ngat_np.runs.staging import staged

NAMES = ("mark", "a", "b")


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


def write(folder, names, text, overwrite=False, fail=False):
    with staged(folder, NAMES, overwrite) as new:
        for name in names:
            (new / name).write_text(text)
        if fail:
            raise OSError("disk full")


def test_a_failure_leaves_no_folder(tmp_path):
    with pytest.raises(OSError, match="disk full"):
        write(tmp_path / "run", NAMES, "new", fail=True)
    assert contents(tmp_path) == {}


def test_overwriting_is_asked_for_and_spares_other_files(tmp_path):
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, NAMES, "old")
    with pytest.raises(InputError, match="--overwrite"):
        write(tmp_path, NAMES, "new")
    write(tmp_path, ["mark", "a"], "new", overwrite=True)
    assert contents(tmp_path) == {"notes": "mine", "mark": "new", "a": "new"}


@pytest.mark.parametrize("step", range(6))
def test_an_interruption_at_any_step_puts_the_earlier_files_back(tmp_path, monkeypatch, step):
    write(tmp_path, NAMES, "old")
    rename, calls = Path.rename, iter(range(99))

    def interrupted(source, target):
        if (tmp_path / "mark").exists():  # whoever looks in now must find one whole set
            assert len({(tmp_path / name).read_text() for name in NAMES}) == 1
        if next(calls) == step:
            raise KeyboardInterrupt
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, NAMES, "new", overwrite=True)
    assert contents(tmp_path) == dict.fromkeys(NAMES, "old")


def test_a_file_in_the_way(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        write(tmp_path / "file" / "run", NAMES, "new", overwrite=True)

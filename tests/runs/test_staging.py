import multiprocessing
import os
import signal
import sys
import threading
from itertools import count

import pytest

from ngat_np import InputError
from ngat_np.runs import staging
from ngat_np.runs.staging import reading, staged, uninterrupted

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


def killed_at(step, folder):
    calls = count()

    def hook(event, _):
        if (event == "open" or event.startswith("os.")) and next(calls) == step:
            os._exit(9)

    sys.addaudithook(hook)
    write(folder, ["mark", "a"], "new", overwrite=True)
    os._exit(0)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_kill_at_any_step_leaves_one_whole_set_and_the_next_save_clears_up(tmp_path):
    seen = set()
    for step in count():
        write(tmp_path, NAMES, "old", overwrite=True)
        assert contents(tmp_path) == dict.fromkeys(NAMES, "old")
        child = multiprocessing.get_context("fork").Process(target=killed_at, args=(step, tmp_path))
        child.start()
        child.join()
        with reading(tmp_path) as whole:
            found = {name: text for name, text in contents(whole).items() if name in NAMES}
        assert found in (dict.fromkeys(NAMES, "old"), {"mark": "new", "a": "new"})
        with pytest.raises(InputError, match="--overwrite"):
            write(tmp_path, NAMES, "third")
        if child.exitcode == 0:
            break
        seen.add((found["mark"], whole == tmp_path))
    assert seen == {("old", True), ("new", False), ("new", True)}


@pytest.mark.parametrize("overwrite", [False, True])
def test_of_two_saves_at_once_the_second_is_told(tmp_path, monkeypatch, overwrite):
    errors, waiting, locked = [], threading.Event(), staging.locked

    def second():
        try:
            write(tmp_path, NAMES, "second", overwrite)
        except InputError as error:
            errors.append(str(error))

    other = threading.Thread(target=second)
    with staged(tmp_path, NAMES, overwrite) as new:
        monkeypatch.setattr(staging, "locked", lambda folder: waiting.set() or locked(folder))
        other.start()
        waiting.wait(10)
        for name in NAMES:
            (new / name).write_text("first")
    other.join()
    assert contents(tmp_path) == dict.fromkeys(NAMES, "first")
    assert "another process saved" in errors[0]


def test_ctrl_c_waits_for_the_outermost_block(tmp_path):
    with pytest.raises(KeyboardInterrupt), uninterrupted():
        with staged(tmp_path, NAMES, False) as new:
            signal.raise_signal(signal.SIGINT)
            (new / "mark").write_text("new")
        (tmp_path / "after").write_text("too")
    assert contents(tmp_path) == {"mark": "new", "after": "too"}


def test_a_failed_write_names_its_folder_and_keeps_the_earlier_set(tmp_path):
    def on_a_full_disk(path):
        raise OSError(28, "No space left on device")

    write(tmp_path, NAMES, "old")
    with pytest.raises(OSError) as caught, staged(tmp_path, NAMES, True) as new:
        (new / "a").write_text("new")
        on_a_full_disk(new / "b")
    assert (caught.value.errno, caught.value.filename) == (28, str(tmp_path))
    assert contents(tmp_path) == dict.fromkeys(NAMES, "old")


def test_reading_changes_nothing_and_needs_no_right_to_write(tmp_path, monkeypatch):
    with reading(tmp_path / "absent"), reading(tmp_path):
        pass
    assert contents(tmp_path) == {}
    monkeypatch.setattr(os, "access", lambda *_: False)
    with reading(tmp_path) as whole:
        assert whole == tmp_path and contents(tmp_path) == {}


def test_a_file_in_the_way(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        write(tmp_path / "file" / "run", NAMES, "new", overwrite=True)

import sys

import pytest

from ngat_np.exercises.judging import worker


@pytest.fixture
def no_worker(monkeypatch):
    """Judge files in this process. Starting Python takes far longer than judging does."""

    def judge_here(folder, files, seed, user):
        return {
            name: worker._judge_file(folder.exercise(name), file, folder.time_limit, seed)
            for name, file in files.items()
        }

    monkeypatch.setattr(worker, "_until_crash", judge_here)
    monkeypatch.setattr(sys, "path", sys.path.copy())

import sys

import pytest

from ngat_np.exercises.judging import remote, submission
from ngat_np.exercises.judging.worker import Server


class Here(remote.Worker):
    def _launch(self, home, rights):
        self._exchange = Server().handle


@pytest.fixture
def no_worker(monkeypatch):
    """Run files in this process, since starting Python takes far longer than judging does."""

    def worker(*args, notebook=None):
        return remote.Worker(*args, notebook) if notebook else Here(*args)

    monkeypatch.setattr(submission, "Worker", worker)
    monkeypatch.setattr(sys, "path", sys.path.copy())

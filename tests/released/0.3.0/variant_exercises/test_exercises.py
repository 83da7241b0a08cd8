"""One test an exercise. `pytest -k NAME` runs one."""

from pathlib import Path

import pytest

from ngat_np import exercises

HERE = Path(__file__).parent


@pytest.mark.parametrize("name", exercises.names(HERE))
def test_exercise(name):
    result = exercises.check(HERE, name)[name]
    if not result.passed:
        pytest.fail(str(result), pytrace=False)

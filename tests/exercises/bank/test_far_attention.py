import pytest

from ngat_np.diagnosis.problem import together
from ngat_np.exercises import check_function
from ngat_np.exercises.catalogue import CATALOGUE

NAMES = "virtual_node", "residual_block"
CASES = [pytest.param(n, m, id=f"{n}-{m.name}") for n in NAMES for m in CATALOGUE[n]]


@pytest.mark.parametrize(("name", "mistake"), CASES)
def test_each_mistake_is_told_from_all_the_others(name, mistake):
    assert check_function(name, together(mistake)).mistakes == [mistake.message]

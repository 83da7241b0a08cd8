import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import test_optim

from ngat_np.diagnosis.cases import agree, cases_for
from ngat_np.diagnosis.problem import together
from ngat_np.exercises import check_function
from ngat_np.exercises.bank.builtin import BUILTIN, OPS
from ngat_np.exercises.bank.electives import ELECTIVES
from ngat_np.exercises.catalogue import CATALOGUE
from ngat_np.models.ngat import NGAT
from ngat_np.training import checks


def entries(names):
    return [pytest.param(n, m, id=f"{n}-{m.name}") for n in names for m in CATALOGUE[n]]


# Those that node attention inherits are slow, and the same as in its steps.
@pytest.mark.parametrize(
    ("name", "mistake"),
    [p for p in entries(BUILTIN) if not re.match(r"node_attention-\w+\.", p.id)],
)
def test_each_mistake_is_told_from_all_the_others(name, mistake):
    assert check_function(name, together(mistake)).mistakes == [mistake.message]


# Adam is no gradient, and normalise is no entry of the table: cosine_scores inherits its mistakes.
@pytest.mark.parametrize(
    ("name", "mistake"), entries(n for n in BUILTIN if n not in ("adam", "normalise"))
)
def test_the_projects_own_gradient_check_catches_it(name, mistake, monkeypatch):
    if name == "model":
        monkeypatch.setattr(NGAT, "backward", lambda *args: together(mistake)(*args))
        check = partial(checks.all_checks()["p-ngat"], OPS)
    else:
        planted = replace(OPS, **{f"{name}_backward": together(mistake)})
        check = partial(checks.all_checks()[name], planted)
    if mistake.name.endswith("_not_transposed"):
        with pytest.raises(ValueError, match="matmul"):
            check()
    else:
        assert not check().passed


def adam_checks(ops):
    test_optim.test_two_steps_worked_by_hand(ops)
    # Only a gradient near ε shows where ε stands: the first step is lr g / (|g| + ε).
    zero = np.zeros(1)
    np.testing.assert_allclose(ops.adam_step(zero, zero + 1e-8, zero, zero, 1, 0.1)[0], -0.05)


@pytest.mark.parametrize(("name", "mistake"), entries(["adam"]))
def test_steps_worked_by_hand_catch_it(name, mistake):
    adam_checks(OPS)
    with pytest.raises(AssertionError), np.errstate(all="ignore"):
        adam_checks(replace(OPS, adam_step=together(mistake)))


@pytest.mark.parametrize("name", BUILTIN | ELECTIVES)
@pytest.mark.parametrize("seed", range(3))
def test_the_right_answer_obeys_the_laws(name, seed):
    exercise = (BUILTIN | ELECTIVES)[name]
    assert exercise.laws
    for case in cases_for(exercise, seed):
        for law in exercise.laws:
            np.testing.assert_allclose(*law.sides(case, case.expected), atol=1e-7)


@pytest.mark.parametrize("name", [n for n in BUILTIN | ELECTIVES if n not in ("adam", "model")])
def test_finite_differences_give_the_same_answers_as_the_reference(name):
    exercise = replace((BUILTIN | ELECTIVES)[name], corners={})
    for ours, measured in zip(
        cases_for(exercise, 1), cases_for(replace(exercise, reference=None), 1)
    ):
        assert list(ours.expected) == list(measured.expected)
        assert all(agree(ours.expected[key], value) for key, value in measured.expected.items())

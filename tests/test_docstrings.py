"""The docstrings are the reference, so each public name has a whole one, and its example runs."""

import doctest
import inspect
import pydoc
import re
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest

import ngat_np as ng
from ngat_np.backend import READABLE

PAGE = (Path(__file__).parents[1] / "docs/reference.md").read_text("utf-8")


def listed(heading, pattern):
    section = PAGE.split(f" {heading}\n")[1].split("\n#")[0]
    return re.findall(pattern, "\n".join(re.findall(r"^\|.*", section, re.M)))


NAMES = listed("Python", r"`ng\.([\w.]+)`")


def test_the_reference_lists_every_public_name_and_op():
    assert {*ng.__all__, *(f"exercises.{name}" for name in ng.exercises.__all__)} <= set(NAMES)
    forwards = [name for name in READABLE if not name.endswith("_backward")]
    assert sorted(listed("Ops", r"`(\w+)`")) == sorted(forwards)


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_explains_its_parameters_and_its_example_runs(name, tmp_path, monkeypatch):
    thing = resolve_name(f"ngat_np.{name}")
    text = inspect.getdoc(thing)
    if inspect.isfunction(thing):
        assert "Returns:" in text
    if inspect.isfunction(thing) or {"__init__", "_fields"} & vars(thing).keys():
        arguments = text.partition("Args:\n")[2].partition("\n\n")[0]
        explained = re.findall(r"^    \**(\w+):", arguments, re.M)
        assert explained == list(inspect.signature(thing).parameters)

    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(text, {"ng": ng, "np": np}, name, None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert results.attempted and not results.failed


def test_help_on_a_kernel_shows_the_mathematics_of_its_twin():
    ops = ng.get_backend("numba")
    kernels = list(filter(ops.is_kernel, READABLE))
    assert "q_i · k_j" in pydoc.render_doc(ops.edge_dot) and "edge_dot" in kernels
    assert all(getattr(ops, name).__doc__ == READABLE[name].__doc__ for name in kernels)


@pytest.mark.parametrize(
    "command",
    ["train", "predict", "reproduce"]
    + [f"{room}.__main__" for room in ("course", "data", "exercises", "gradcheck", "playground")],
)
def test_a_command_tells_the_version(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        import_module(f"ngat_np.{command}").main(["--version"])
    assert capsys.readouterr().out == f"ngat_np {ng.__version__}\n"

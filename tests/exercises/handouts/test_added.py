"""Forwards as instructors write them."""

import pytest

from ngat_np import InputError, exercises
from ngat_np.exercises.__main__ import main

pytestmark = pytest.mark.usefixtures("no_worker")


def source(name, parameters, doc, forward, backward):
    return (
        f'"""The task."""\nimport numpy as np\n\n\ndef {name}({parameters}):\n    """{doc}"""\n'
        f"    {forward}\n\n\ndef {name}_backward(g, cache):\n    {backward}\n"
    )


# The parameters, the docstring, the forward, the key, and what is understood.
WRITTEN = {
    "hinge": (
        "s, y",
        "s (P,), y (P,) of 0 and 1 -> ().",
        "assert set(y) <= {0, 1}; return np.sum(y * s**2)",
        "return 2 * g * cache[1] * cache[0], None",
        "returns d_s; no gradient for y",
    ),
    "pick": (
        "logits, labels",
        "logits (N, C), labels (N,) -> (N,)",
        "return logits[np.arange(len(labels)), labels]",
        "return g[:, None] * np.eye(cache[0].shape[1])[cache[1]]",
        "no gradient for labels",
    ),
    "mean_pool": (
        "h, batch, count",
        "h (N, d), batch (N,) integers, count int -> (G, d).",
        "return np.array([h[batch == k].mean(0) for k in range(count)])",
        "return (g / np.bincount(cache[1])[:, None])[cache[1]]",
        "no gradient for batch, count",
    ),
    "lookup": (
        "z, ends",
        "z (N, d), ends (P, 2) int -> (P, 2, d).",
        "return z[ends]",
        "d = 0 * cache[0]; np.add.at(d, cache[1], g); return d",
        "no gradient for ends",
    ),
    "scaled": (
        "x, t, beta, shift=0.5, *, check=False",
        "x (N, d), t scalar > 0, beta (1,) -> (N, d).",
        "return x * np.log(t) * beta + shift",
        "x, t, b, _ = cache; s = float(np.sum(g * x)); "
        "return g * np.log(t) * b, s * b / t, float(s * np.log(t))",
        "returns d_x, d_t, d_beta; no gradient for shift",
    ),
    "noisy": (
        "x, rate, rng=None",
        "x (N, d), rate in (0, 1) -> (N, d).",
        "k = (rng.random(x.shape) > rate) / (1 - rate); return x * k, k",
        "return g * cache",
        "no gradient for rate, rng",
    ),
    "joined": (
        "h, w",
        "h (N, d), w (2d + 1, C) -> (N, C).",
        "return np.c_[h, h, np.ones(len(h))] @ w",
        "h, w = cache; d = h.shape[1]; "
        "return g @ (w[:d] + w[d:-1]).T, np.c_[h, h, np.ones(len(h))].T @ g",
        "returns d_h, d_w",
    ),
    "heads": (
        "h",
        "h (N, d) -> mu (N, d), size ().",
        "return 2 * h, np.sum(h**2)",
        "return 2 * g[0] + 2 * g[1] * cache[0]",
        "2 outputs",
    ),
}


def add(tmp_path, name, text, folder="hw", **options):
    (tmp_path / f"{name}.py").write_text(text)
    return exercises.new(tmp_path / folder, only=[name], add=[tmp_path / f"{name}.py"], **options)


@pytest.mark.parametrize("name", WRITTEN)
def test_it_works_as_written_and_a_wrong_answer_fails(tmp_path, name):
    *parts, understood = WRITTEN[name]
    assert understood in add(tmp_path, name, source(name, *parts), solutions=True)
    assert exercises.check(tmp_path / "hw", seed=7).passed
    with (tmp_path / f"hw/01_{name}.py").open("a") as file:
        file.write(f"key = {name}_backward\nfrom ngat_np.diagnosis.problem import each\n")
        file.write(f"def {name}_backward(g, c): return key(each(np.negative, g), c)\n")
    result = exercises.check(tmp_path / "hw")[name]
    assert "wrong sign" in result.headline and "<- wrong" in str(result)


KEYED = '''"""The task."""
import numpy as np
from scipy.special import expit

SCALE, HIDDEN = 2.0, None
SECRET_ONE = 1


def offered(x):
    return x


def squash(x):
    """x (N, d) -> (N, d)."""
    return SCALE * np.tanh(x)


# A secret comment.
def _slope(x):
    return SECRET_ONE - (2 * expit(2 * x) - 1) ** 2


def squash_backward(d_out, cache):
    return SCALE * d_out * _slope(cache[0])


def wrong_at_output(d_out, cache):
    """You take the slope at the output."""
    return SCALE * d_out * _slope(squash(cache[0]))


if __name__ == "__main__":
    print("secret", squash_backward(1, (0.0,)))
'''


@pytest.mark.parametrize("notebook", [False, True])
def test_what_only_the_key_and_wrong_solutions_use_is_not_handed_out(tmp_path, notebook):
    add(tmp_path, "squash", KEYED, notebook=notebook)
    files = [file for file in (tmp_path / "hw").rglob("*") if file.is_file()]
    text = "".join(file.read_text("utf-8") for file in files).lower()
    assert "def offered" in text and "scale, hidden" in text
    assert not any(word in text for word in ("secret", "_slope", "expit", "wrong_at"))
    add(tmp_path, "squash", KEYED, "key", notebook=notebook, solutions=True)
    assert exercises.check(tmp_path / "key").passed


def test_an_instructors_wrong_solution_is_known_by_its_numbers(tmp_path):
    add(tmp_path, "squash", KEYED)
    (tmp_path / "hw/01_squash.py").write_text(
        "import numpy as np\n"
        "def squash_backward(g, c): return 2 * g / np.cosh(2 * np.tanh(c[0])) ** 2"
    )
    result = exercises.check(tmp_path / "hw", seed=3)["squash"]
    assert result.mistakes == ["You take the slope at the output."]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("_slope(cache[0])", "1", "the key squash_backward fails its own check"),
        ("_slope(squash(cache[0]))", "_slope(cache[0])", "wrong_at_output .* it passes"),
        ('"""You take the slope at the output."""', "", "needs a docstring"),
        ('-> (N, d)."""\n    return', '"""\n    return x,', "an output or the cache"),
        ("-> (N, d)", "-> (N, d), (N, d)", "must return the 2 outputs"),
        ("def squash(x)", "def squash(*x)", "one plain argument"),
    ],
)
def test_a_faulty_file_is_refused_at_once(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        add(tmp_path, "squash", KEYED.replace(old, new))
    assert not (tmp_path / "hw").exists()


def test_only_orders_an_added_exercise_and_gives_it_points(tmp_path):
    (tmp_path / "squash.py").write_text(KEYED)
    command = ["new", str(tmp_path / "hw"), "--only", "squash=3", "relu", "--add"]
    assert main([*command, f"{tmp_path / 'squash.py'}=2"]) == 2
    assert main([*command, str(tmp_path / "squash.py")]) == 0
    assert (tmp_path / "hw/exercises.toml").read_text().endswith("squash = 3\nrelu = 1\n")


FOLDED = """
def adam_step(w, g, m, v, t, lr):
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return w - lr * (1 - 0.999**t) ** 0.5 / (1 - 0.9**t) * m / (v**0.5 + 1e-8), m, v
"""


@pytest.mark.parametrize(("edition", "passes"), [("", True), ("edition = 2", False)])
def test_a_folder_of_the_first_release_keeps_its_marks(tmp_path, edition, passes):
    (tmp_path / "exercises.toml").write_text(f"format = 1\n{edition}\n[points]\nadam = 1\nmix = 1")
    (tmp_path / "adam.py").write_text(FOLDED)
    text = source(
        "mix",
        "x, labels",
        "x (N,), labels (N,)",
        "return x * labels",
        "return g * cache[1], g * cache[0]",
    )
    (tmp_path / "given").mkdir()
    for file in ("mix.py", "given/mix.py"):
        (tmp_path / file).write_text(text)
    assert [result.passed for result in exercises.check(tmp_path).values()] == [passes] * 2


def test_a_key_under_another_name_is_pointed_out(tmp_path):
    text = source("square", "x", "x (N, d)", "return x * x", "return 2 * cache[0] * g")
    (file := tmp_path / "square.py").write_text(text)
    assert "students also get" not in exercises.new(tmp_path / "a", only=["square"], add=[file])
    file.write_text(text.replace("square_backward", "grad"))
    assert "students also get grad," in exercises.new(tmp_path / "b", only=["square"], add=[file])

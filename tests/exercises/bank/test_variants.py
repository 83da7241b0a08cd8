import csv
import hashlib
import json
import runpy
import shutil
from pathlib import Path

import pytest
from cells import slow

import ngat_np as ng
from ngat_np import InputError, exercises
from ngat_np.data import synthetic
from ngat_np.exercises.__main__ import main
from ngat_np.exercises.bank.variants import VARIANT, variant_source
from ngat_np.exercises.folder import Folder
from ngat_np.exercises.handins import gradescope

BENCHMARK = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/variants.py"))
pytestmark = pytest.mark.usefixtures("no_worker")
STUB = "raise NotImplementedError"
# For Zoë Adler with seed 0.
ANSWER = """graph, z, w_target, w_source, a, p, q, t, s, size, pair, hidden = cache
    d_pair = d_out[:, None] * a / size / np.sqrt(1 + pair**2)
    d_p = 0.6 * graph.sum_by_target(d_pair * (s + 1))
    d_q = 0.55 * graph.sum_by_source(d_pair * t) * q / np.sqrt(1 + q**2)
    return d_p @ w_target.T + d_q @ w_source.T, z.T @ d_p, z.T @ d_q, d_out @ hidden"""
ROSTER = 'Student,ID\nPoints Possible,\n"Adler, Zoë",102\n"Li, Bo",103\n"Li, Bo",104\n'


def solved(handout):
    text = handout.read_text("utf-8")
    answer = json.dumps(ANSWER)[1:-1] if handout.suffix == ".ipynb" else ANSWER
    return text.replace(f"    {STUB}  # your", f"    {answer}  # your")


@pytest.mark.parametrize("number", range(4))
def test_a_variant_is_smooth_and_rejects_the_usual_mistakes(number):
    assert not BENCHMARK["faults_of"](f"student {number}", seed=number)


def test_a_name_and_a_seed_always_give_the_same_problem():
    assert variant_source("Zoë Adler", 0) == variant_source("ADLER, Zoe", 0)
    sources = [variant_source(f"student {k}", seed) for k in range(20) for seed in (0, 1)]
    formulas = [source.split('"""')[1] + source.split('"""')[-1] for source in sources]
    assert len(set(formulas)) == 40
    assert hashlib.sha256("".join(formulas).encode()).hexdigest()[:12] == "306a51f0ff30"
    with pytest.raises(InputError, match="name or number"):
        variant_source(" ", 0)


def test_a_student_passes_and_trains_with_their_score(tmp_path):
    assert main(["new", str(tmp_path), "--variant", "Zoë Adler"]) == 0
    file = tmp_path / f"01_{VARIANT}.py"
    assert exercises.check(tmp_path)[VARIANT].status == "not started"
    file.write_text(solved(file), "utf-8")
    assert exercises.check(tmp_path, seed=9).passed
    both = exercises.train(tmp_path, synthetic(140), epochs=5)
    losses = both.yours.history.train_loss
    assert both.used == {VARIANT} and losses[-1] < losses[0]
    assert ng.check_model(type(both.yours.model)).passed


@pytest.mark.parametrize(
    "form", [[], pytest.param(["--notebook"], marks=slow)], ids=["files", "notebook"]
)
def test_a_class_gets_its_handouts_and_each_problem_is_rebuilt(tmp_path, form):
    (roster := tmp_path / "class.csv").write_text(ROSTER, "utf-8")
    new = ["new", str(tmp_path / "hw"), "--roster", str(roster), *form]
    assert main(new) == 0
    roster.write_text(f"{ROSTER}Late,105\n", "utf-8")
    assert main(new) == 0
    handouts = tmp_path / "hw/handouts"
    assert {p.name for p in handouts.iterdir()} == {
        "Adler, Zoë",
        "Li, Bo 103",
        "Li, Bo 104",
        "Late",
    }
    name = "homework.ipynb" if form else f"01_{VARIANT}.py"
    hers, untouched = (
        solved(handouts / "Adler, Zoë" / name),
        (handouts / "Late" / name).read_bytes(),
    )
    shutil.rmtree(handouts)

    (inbox := tmp_path / "in").mkdir()
    for who in ("adlerzoe_102", "libo_103", "stranger_999"):  # Bo has copied her whole file
        (inbox / f"{who}_9001_{name}").write_text(hers, "utf-8")
    (inbox / f"late_105_9001_{name}").write_bytes(untouched)
    out = tmp_path / "grades.csv"
    assert main(["grade", str(tmp_path / "hw"), str(inbox), "--out", str(out), "--trusted"]) == 0
    rows = {row["id"]: row for row in csv.DictReader(out.read_text("utf-8-sig").splitlines())}
    assert {k: row["total"] for k, row in rows.items()} == {
        "102": "1",
        "103": "",
        "105": "0",
        "999": "",
    }
    assert "another student's problem" in rows["103"]["flags"]


def test_gradescope_rebuilds_the_problem_from_the_students_name(tmp_path):
    exercises.new(tmp_path / "hw", variant="Someone Else")
    exercises.new(tmp_path / "submission", variant="Zoë Adler")
    file = tmp_path / f"submission/01_{VARIANT}.py"
    file.write_text(solved(file), "utf-8")
    gradescope.build(Folder.open(tmp_path / "hw"), tmp_path / "a.zip", trusted=True)
    shutil.unpack_archive(tmp_path / "a.zip", tmp_path / "source")
    users = [{"email": "za@example.com", "name": "Zoe Adler"}]
    (tmp_path / "submission_metadata.json").write_text(json.dumps({"users": users}))
    gradescope.autograde(tmp_path)
    assert json.loads((tmp_path / "results/results.json").read_bytes())["score"] == 1


def test_a_roster_may_be_one_column_of_full_names(tmp_path):
    (tmp_path / "class.csv").write_text("Full name\nAda Byron\nBo Li\n")
    exercises.new(tmp_path / "hw", roster=tmp_path / "class.csv")
    assert list(Folder.open(tmp_path / "hw").students) == ["Ada Byron", "Bo Li"]

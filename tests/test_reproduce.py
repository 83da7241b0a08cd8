import shutil
from pathlib import Path

import pytest

from ngat_np import reproduce
from ngat_np.studies.auto import BEST, validated_best
from ngat_np.studies.paper import beyond
from ngat_np.studies.paper.grid import BASELINES, Arm, Grid
from ngat_np.studies.paper.tables import t_tests
from ngat_np.studies.sweep import Results, workers

ROOT = Path(__file__).parents[1]


def test_the_committed_rows_are_complete_and_the_docs_show_them(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_on_cores", lambda jobs, *_: pytest.fail(f"no row: {jobs[0]}"))
    shutil.copy(ROOT / "figures" / "runs.csv", tmp_path)
    assert reproduce.main(["--out", str(tmp_path)]) == 0
    docs = (ROOT / "docs" / "reproduction.md").read_text("utf-8")
    for number in range(1, 6):
        assert (tmp_path / f"table{number}.md").read_text("utf-8") in docs
    assert (tmp_path / "beyond.md").read_text("utf-8") in docs
    assert len(list(tmp_path.glob("fig?.png"))) == 3


def test_auto_runs_what_validated_best():
    results, cells = Results(ROOT / "figures" / "runs.csv"), beyond.cells(Grid())
    for dataset, (best, _) in BEST.items():
        assert cells[dataset, best][0].recipe == validated_best(dataset).recipe
        means = {
            model: beyond.scores([results[job] for job in jobs], "val").mean()
            for (name, model), jobs in cells.items()
            if name == dataset
        }
        assert means.pop(beyond.BASELINE) < means[best] + 0.1  # a control, which may be level
        assert max(means, key=means.get) == best


def test_quick_leaves_the_full_results_alone(tmp_path, real_data, capsys):
    assert reproduce.main(["table5", "--quick", "--jobs", "1", "--out", str(tmp_path)]) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["quick"]
    assert len(Results(tmp_path / "quick" / "runs.csv")) == 2
    assert "of 2 runs" in capsys.readouterr().out


def test_the_depth_study_has_one_recipe_for_all_its_arms():
    trained = [job for key, jobs in Grid().fig5().items() if key[-1] for job in jobs]
    assert len({job.recipe.changed(depth=2) for job in trained}) == 1


def test_t_tests_count_only_significant_wins():
    def cell(mean):
        return [{"test_accuracy": mean + step} for step in (-0.01, 0, 0.01)]

    runs = {(Arm(m), "cora"): cell(x) for m, x in zip(BASELINES, (0.7, 0.79, 0.75, 0.83))}
    # t = 3 / √(2/3) on 4 degrees of freedom.
    assert "2; -3.0, p = 0.021" in t_tests(runs | {(Arm("p-ngat"), "cora"): cell(0.8)})


@pytest.mark.parametrize("arguments", [["table9"], ["--jobs", "0"]])
def test_mistakes(arguments, capsys):
    assert reproduce.main(arguments) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_only_what_it_wrote_is_replaced_unasked(tmp_path, capsys):
    shutil.copy(ROOT / "figures" / "runs.csv", tmp_path)
    command, table = ["table1", "--out", str(tmp_path)], tmp_path / "table1.md"
    assert reproduce.main(command) == reproduce.main(command) == 0
    assert "runs were stored by ngat_np 0." in capsys.readouterr().out
    table.write_text(mine := table.read_text("utf-8") + "My remark.", "utf-8")
    assert reproduce.main(command) == 2 and table.read_text("utf-8") == mine
    assert reproduce.main([*command, "--overwrite"]) == 0 and table.read_text("utf-8") != mine

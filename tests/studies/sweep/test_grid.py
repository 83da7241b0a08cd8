from dataclasses import replace

import pytest

import ngat_np as ng
from ngat_np.gradcheck.cases import small_dataset
from ngat_np.settings import Recipe
from ngat_np.studies.sweep import Results, Runner, sweep

DATA = small_dataset()
QUICK = dict(epochs=3, backend="numpy", jobs=1)


class Mine(ng.NGAT):
    pass


def test_a_row_for_each_combination_and_each_is_what_fit_gives():
    frame = sweep("karate", ["gcn", Mine], range(2), lr=[0.01, 0.2], **QUICK)
    assert list(zip(frame.model, frame.lr, frame.seed))[2:5] == [
        ("gcn", 0.2, 0), ("gcn", 0.2, 1), ("Mine", 0.01, 0),
    ]  # fmt: skip
    run = ng.fit(ng.load("karate"), Mine, seed=1, lr=0.2, epochs=3, backend="numpy")
    assert len(frame) == 8
    assert frame.iloc[-1].test_auc == round(run.test_auc, 4)
    assert "test_auc" not in sweep(DATA, **QUICK)  # three classes


def test_it_resumes_and_runs_again_only_what_has_changed(tmp_path, monkeypatch):
    trained, run = [], Runner.run
    monkeypatch.setattr(Runner, "run", lambda self, job: trained.append(job.seed) or run(self, job))
    out = tmp_path / "new" / "runs.csv"
    first = sweep(DATA, seeds=[0, 1], out=out, **QUICK)
    again = sweep(small_dataset(), seeds=range(3), out=out, **QUICK)
    assert trained == [0, 1, 2]
    assert again[:2].equals(first)
    sweep(replace(DATA, labels=(DATA.labels + 1) % 3), seeds=1, out=out, **QUICK)
    assert trained == [0, 1, 2, 1]

    out.write_bytes(out.read_bytes()[:-4])  # killed while it wrote
    assert len(Results(out)) == 3


def test_a_run_that_fails_costs_no_other_and_is_not_kept(tmp_path):
    out = tmp_path / "runs.csv"
    with pytest.warns(ng.InputWarning, match="3 of 4 runs failed.*depth must be"):
        frame = sweep(DATA, "gcn", depth=[1, 2], lr=[1e30, 0.01], out=out, **QUICK)
    assert list(frame.val_accuracy.isna()) == list(frame.error.notna()) == [True] * 3 + [False]
    assert "not finite" in frame.error[2]
    assert len(Results(out)) == 1
    with pytest.raises(ng.InputError, match="depth must be"):
        sweep(DATA, "gcn", depth=1, **QUICK)


@pytest.mark.parametrize("text", ["a,b\n", "one line", "a,b\n\n,\n", "a,b\n1,2\n", "\nnotes\n"])
def test_another_file_is_not_overwritten(text, tmp_path):
    (out := tmp_path / "mine.csv").write_text(text)
    with pytest.raises(ng.InputError, match="mine.csv"):
        sweep(DATA, out=out, **QUICK)
    assert out.read_text() == text


def test_each_run_has_one_row_that_tells_it_from_the_others():
    other = replace(DATA, labels=(DATA.labels + 1) % 3)
    frame = sweep([DATA, other, DATA], "gcn", [0, 0], **QUICK)
    assert list(frame.dataset) == [f"{DATA.name} 1", f"{DATA.name} 2"]
    assert "task" not in frame and "error" not in frame
    assert list(sweep("karate", ["gcn", "gae"], **QUICK).task) == ["nodes", "links"]


def test_a_users_data_and_class_reach_the_workers_of_a_cluster():
    distributed = pytest.importorskip("distributed")
    local = dict(host="127.0.0.1", protocol="tcp://", dashboard_address="127.0.0.1:0")
    with distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster:
        there = dict(jobs=None, scheduler=cluster.scheduler_address)
        assert sweep(DATA, Mine, [0, 1], **QUICK | there).equals(sweep(DATA, Mine, [0, 1], **QUICK))


def test_a_setting_that_a_model_ignores_is_named():
    with pytest.warns(ng.InputWarning, match="heads has no effect: gcn"):
        sweep(DATA, "gcn", heads=[2], **QUICK)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (dict(rl=[0.1]), "unknown setting 'rl'"),
        (dict(lr=[0.1, -1]), "lr must be"),
        (dict(lr=[]), "lr is empty"),
        (dict(seeds=[0.5]), "seeds must be"),
        (dict(seeds=range(10**12)), "at most 100,000 runs"),
        (dict(models=["gcn", "gnc"]), "unknown model"),
        (dict(models=[Mine, type("Mine", (Mine,), {})]), "two of the models"),
        (dict(jobs=0), "jobs must be"),
        (dict(out="."), "out must be a file"),
        (dict(out=True), "out must be a file"),
        (dict(recipe=["paper", "tuned"]), "one recipe"),
        (dict(seed=1), "takes seeds="),
        (dict(model="gcn"), "takes models="),
    ],
)
def test_mistakes_show_before_any_run(arguments, message, monkeypatch):
    monkeypatch.setattr(Runner, "run", lambda *_: pytest.fail("trained"))
    with pytest.raises(ng.InputError, match=message):
        sweep(DATA, **QUICK | arguments)


def test_links_and_nodes_of_one_graph_are_different_rows(tmp_path):
    both = dict(recipe=Recipe(), out=tmp_path / "runs.csv", **QUICK)
    assert "test_ap" not in sweep("karate", **both)
    assert "test_ap" in sweep("karate", task="links", **both)


def test_no_progress_bar_is_drawn_into_a_log(capsys):
    ng.sweep("karate", "gcn", epochs=1, backend="numpy", jobs=1)
    assert capsys.readouterr().err == ""

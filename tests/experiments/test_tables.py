import csv

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.cli.main import main
from artmap_studio.data.arrangement import Folds, arrange
from artmap_studio.data.dataset import Sources
from artmap_studio.data.generators.catalogue import GeneratorSettings, generate
from artmap_studio.data.reading import read_table, table_from_columns
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.data.writing import write_table
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.comparison import comparison
from artmap_studio.experiments.datasets import DataSet, from_path, from_words
from artmap_studio.experiments.design import Figures, Result
from artmap_studio.experiments.papers import modes_table
from artmap_studio.experiments.papers.published import TABLE_1, TABLE_I, TABLE_II
from artmap_studio.experiments.recipes import RECIPES
from artmap_studio.experiments.settings import ExperimentSettings


def figures(validation=0.5, test=0.5, size=1, rows=100, seconds=1.0):
    return Figures("fam", "class", size, validation, test, rows, 1, 1.0, 0.0, seconds, 0.0, 0.0)


def cells(report, row):
    return {column.title: column.text(row) for column in report.columns}


def saved(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def write_parts(folder, *parts):
    folder.mkdir(parents=True)
    for seed, part in enumerate(parts):
        write_table(generate(GeneratorSettings("circle", 60, seed=seed)), folder / f"{part}.csv")


@pytest.fixture
def artmap(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def call(line):
        status = main([*line.split(), *["--journal", "journal"] * line.startswith("experiment")])
        return status, *capsys.readouterr()

    return call


def test_folds_pool_their_rows_and_the_best_is_chosen_on_validation_rows():
    experiment = comparison([DataSet("a", None)], ["fam"], ["paper"], Settings(), ExperimentSettings(folds=3))
    runs = [figures(0.9, 0.6, 8, 10), figures(0.9, 0.5, 4, 10), figures(0.8, 1.0, 3, 20)]
    row = cells(experiment.report(list(map(Result, experiment.trials, runs))), 0)
    assert (row["Test %"], row["SD"], row["Size"]) == ("77.50", "26.46", "5.0")  # (6 + 5 + 20) / 40
    assert (row["Best test %"], row["Best size"]) == ("50.00", "4")


def parts_of(folds, fold):
    split = folds.arrangement(fold).split
    return split.train, split.validation, split.test


def test_folds_are_stratified_and_test_each_row_once():
    y = np.repeat(["a", "b", "c"], [60, 30, 10])
    table = table_from_columns("t", {"x": np.random.default_rng(0).random(100), "class": y})
    folds = Folds(arrange(Sources(table), suggest_plan(table, "class")), 5, 0)
    parts = [parts_of(folds, fold) for fold in range(5)]
    assert sorted(np.concatenate([test for *_, test in parts])) == list(range(100))
    for train, validation, test in parts:
        assert sorted([*train, *validation, *test]) == list(range(100))
        assert np.unique(y[test], return_counts=True)[1].tolist() == [12, 6, 2]
        assert np.unique(y[validation], return_counts=True)[1].tolist() == [12, 6, 2]


@pytest.mark.parametrize("by_group", [False, True])
def test_folds_keep_copies_and_groups_together(by_group):
    rng, unit = np.random.default_rng(0), np.arange(120) % 40
    x = rng.random((3, 120)) if by_group else rng.random((3, 40))[:, unit]
    table = table_from_columns("t", {"a": x[0], "b": x[1], "c": x[2], "patient": unit, "class": unit % 2})
    plan = suggest_plan(table, "class").with_columns(["patient"], used=False)
    plan = plan.with_split(split="group", group="patient") if by_group else plan
    for fold in range(4):
        assert sum(len(set(unit[rows])) for rows in parts_of(Folds(arrange(Sources(table), plan), 4, 0), fold)) == 40
    with pytest.raises(UserError, match="too few for 41 folds"):
        Folds(arrange(Sources(table), plan), 41, 0)


def test_a_folder_is_one_data_set_or_many(tmp_path):
    write_parts(tmp_path / "one", "train", "validation", "test")
    write_parts(tmp_path / "two", "Train")
    write_parts(tmp_path / "other", "a", "b")
    assert [data.name for data in from_path(tmp_path)] == ["one", "two"]
    assert [data.name for data in from_path(tmp_path / "other")] == ["a", "b"]
    sources, plan = from_path(tmp_path / "one")[0].load(Job())
    assert (sources.validation.name, sources.test.name) == ("validation.csv", "test.csv")
    assert Folds(arrange(sources, plan), 3, 0).table.row_count == 180


def test_names_stay_text(tmp_path):
    sets = [DataSet("=1|<b>\n*", None)] * 2
    report = comparison(sets, ["fam"], ["paper"], Settings(), ExperimentSettings()).report()
    assert r"| =1\|\<b\> \* (2) |" in report.markdown()
    report.save(tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv").cell(0, 0).startswith("'=1|")


def test_the_published_figures_agree_with_themselves():
    for total, training, _, validation, share, algorithm, _ in TABLE_I:
        assert (training + validation + algorithm, 100 * validation / total) == pytest.approx((total, share), abs=0.05)
    for old, new, saving in (row for rows in TABLE_II.values() for row in rows.values()):
        assert 100 * (1 - new / old) == pytest.approx(saving, abs=0.05)


def test_the_recipes_have_the_papers_runs(tmp_path):
    for name in ("page", "Pendigits", "sat", "seg", "unrelated"):
        write_parts(tmp_path / name, "train")
    counts = {name: len(recipe.build(folder=tmp_path).trials) for name, recipe in RECIPES.items()}
    assert counts == {
        "time-allocation": 11,
        "sampling-time": 540,
        "sampling-accuracy": 540,
        "rivals": 1755,
        "modes": 450 * 3,
    }
    assert "page, pendigits, sat and seg" in RECIPES["sampling-time"].build().report().notes[-1]
    with pytest.raises(UserError, match="none of the paper's"):
        RECIPES["sampling-time"].build(folder=tmp_path / "unrelated")


def test_table_ii_sets_our_saving_beside_the_papers():
    experiment = RECIPES["sampling-time"].build(families=["eam"])
    results = [Result(trial, figures(seconds=1.0 if trial.settings.sampling else 4.0)) for trial in experiment.trials]
    row = cells(experiment.report(results), 1)
    assert [row[key] for key in ("Data set", "Network", "Old s", "Saved %")] == [
        "g4c25", "GEAM", "4.000 (82.99)", "75.0 (43.1)",
    ]  # fmt: skip


def test_table_1_averages_each_cases_gains_and_ratios():
    experiment = RECIPES["modes"].build(replications=2)
    made = {"complete": (0.7, 60), "one-epoch": (0.6, 30)}
    results = []
    for trial in experiment.trials:
        test, size = made.get(trial.settings.method, (0.75, 2 + trial.repeat % 2))
        results.append(Result(trial, figures(test=test, size=size)))
    assert list(cells(experiment.report(results[::-1]), 0).values())[4:] == [
        "70.00 (95.39)", "5.00 (1.11)", "15.00 (1.82)", "25.0 (44.2)", "12.5 (14.9)",
    ]  # fmt: skip


def test_the_papers_own_figures_confirm_its_observations_and_one_exception_refutes():
    rows = {problem: modes_table.Row(*row) for problem, row in TABLE_1.items()}
    assert not any("refuted" in verdict for verdict in modes_table.observations(rows))
    rows["high", 3, 10] = rows["high", 3, 10]._replace(gain_over_1=-1.0)
    verdicts = modes_table.observations(rows)
    assert ["refuted" in verdict for verdict in verdicts] == [False, True, False, False, True]
    assert "17 of 18, not in (high, 3 classes, 10-D)" in verdicts[1]


def test_generate_then_experiment(artmap, tmp_path):
    assert artmap("generate gaussian --rows 400 --dimensions 3 --overlap 0.01 --output g.csv")[0] == 0
    assert read_table(tmp_path / "g.csv").names == ("x1", "x2", "x3", "class")
    line = "experiment g.csv iris:rows=200 --family fam,gam --method one-epoch --folds 4 --output o.csv --runs r.csv"
    status, table, _ = artmap(line)
    assert status == 0
    rows, runs = saved(tmp_path / "o.csv"), saved(tmp_path / "r.csv")
    assert [row["Data set"] for row in rows] == ["g", "g", "Noisy iris", "Noisy iris"]
    assert float(rows[1]["Test %"]) > 96
    assert sum(int(run["Test rows"]) for run in runs) == 2 * (400 + 200)
    assert artmap(line)[1:] == (table, "Note: 16 of 16 runs were taken from the journal. --fresh makes them again.\n")


def test_tables_ii_and_iii_share_their_runs(artmap, tmp_path):
    options = "--family gam --replications 1 --generations 3"
    assert artmap(f"experiment --recipe sampling-time {options}")[0] == 0
    _, table, notes = artmap(f"experiment --recipe sampling-accuracy {options} --markdown --output o.csv")
    assert "10 of 10 runs were taken" in notes
    assert "(99.83)" in table
    assert saved(tmp_path / "o.csv")[0]["Old test % (paper)"] == "99.83"


@pytest.mark.parametrize(("recipe", "words"), [("modes", "Observation 5."), ("time-allocation", "(91.0)")])
def test_a_recipe_runs_to_its_end(artmap, monkeypatch, recipe, words):
    monkeypatch.setattr(modes_table, "ROWS_PER_CLASS", 60)
    status, table, _ = artmap(f"experiment --recipe {recipe} --replications 1 --generations 3")
    assert status == 0
    assert words in table
    assert "–" not in table


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("experiment", "Give one or more"),
        ("experiment nothing.csv", "no file or folder"),
        ("experiment circle:classes=3", 'no setting "classes"'),
        ("experiment gaussian:overlap=lots", "must be a number"),
        ("experiment circle --method best", "must be one of"),
        ("experiment circle --folds 3 --replications 2", "not both"),
        ("experiment circle --output a.csv --runs a.csv", "two purposes"),
        ("experiment circle --output missing/a.csv", "does not exist"),
        ("experiment circle --recipe modes", "does not take DATA"),
        ("experiment --recipe modes --family fam,gam", "takes one of"),
        ("generate gaussian --overlap 0.9 --output a.csv", "guessing"),
    ],
)
def test_mistakes_get_one_message(artmap, line, words):
    status, table, message = artmap(line)
    assert (status, table, message.count("\n")) == (1, "", 1)
    assert words in message


def test_a_generator_takes_its_settings_from_words():
    assert from_words("gaussian:classes=3,dimensions=5,overlap=0.2")[0].name == "3 Gaussians, 5-D, 20% overlap"

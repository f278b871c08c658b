import numpy as np
import pytest
from scipy import stats

from artmap_studio.base.errors import UserError
from artmap_studio.cli.main import main
from artmap_studio.data.reading import read_table, table_from_columns
from artmap_studio.data.writing import write_table
from artmap_studio.evolution.settings import Settings
from artmap_studio.experiments.paired import holm, paired_p
from artmap_studio.experiments.sweeps import read_values, variants


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("vigilance", "0, 0.5,90%,0.50", (0, 0.5, 0.9)),
        ("vigilance", "0,1; 0,2", (0.1, 0.2)),
        ("max-categories", "5,auto", (5, None)),
        ("balanced", "no,Yes", (False, True)),
        ("costs", "0,1;5,0 | 0,1;9,0", ("0,1;5,0", "0,1;9,0")),
    ],
)
def test_values_are_read_as_people_type_them(name, text, values):
    assert read_values(name, text) == values


@pytest.mark.parametrize(("name", "text"), [("vigilance", "0,x"), ("vigilance", ","), ("effort", "fast"), ("no", "1")])
def test_a_bad_value_is_refused(name, text):
    with pytest.raises(UserError):
        read_values(name, text)


def test_a_method_without_the_setting_runs_once():
    found = variants(Settings(), ["fam"], ["refined", "one-epoch"], {"vigilance": (0.2, 0.5)})
    assert [(each.settings.method, each.text("vigilance")) for each in found] == [
        ("refined", "–"), ("one-epoch", "0.2"), ("one-epoch", "0.5"),
    ]  # fmt: skip
    with pytest.raises(UserError, match="one-epoch"):
        variants(Settings(), ["fam"], ["refined"], {"vigilance": (0.2, 0.5)})


def test_the_paired_test_allows_for_shared_rows_and_for_many_tests():
    gaps = np.random.default_rng(0).normal(1, 1.5, 10)
    plain = stats.ttest_1samp(gaps, 0)
    assert paired_p(gaps.tolist(), 0) == pytest.approx(plain.pvalue)
    assert paired_p(gaps.tolist(), 0.25) == pytest.approx(2 * stats.t.sf(plain.statistic / 3.5**0.5, 9))
    assert (paired_p([1.0], 0), paired_p([0.0, 0.0], 0), paired_p([2.0, 2.0], 0)) == (None, 1, 0.5)
    assert holm([0.04, None, 0.01, 0.03]) == pytest.approx([0.06, None, 0.03, 0.06])


@pytest.fixture
def experiment(tmp_path, capsys):
    """Thirty people's visits. Only `later` tells their class."""
    rng, person = np.random.default_rng(0), np.arange(30).repeat(8)
    columns = {f"x{place}": rng.normal(size=30)[person] + rng.normal(0, 0.02, 240) for place in range(3)}
    columns |= {"person": [f"p{each}" for each in person], "later": person % 2 + rng.normal(0, 0.1, 240)}
    write_table(table_from_columns("", columns | {"class": ["ab"[each % 2] for each in person]}), tmp_path / "v.csv")

    def run(*words):
        fixed = ["--family", "fam", "--journal", tmp_path / "journal", "--output", tmp_path / "table.csv"]
        status = main(["experiment", *map(str, [tmp_path / "v.csv", *fixed, *words])])
        return status, "".join(capsys.readouterr()), read_table(tmp_path / "table.csv") if not status else None

    return run


def test_an_experiment_groups_and_ignores_as_asked(experiment):
    common = ["--method", "one-epoch", "--ignore", "later", "--folds", "5"]
    _, said, grouped = experiment(*common, "--group", "person")
    assert 'were split by "person"' in said and grouped.column("Test %").numbers[0] < 75
    _, said, mixed = experiment(*common, "--split", "stratified")
    assert "were split at random" in said and mixed.column("Test %").numbers[0] > 90


def test_a_sweep_has_a_row_for_each_value_and_a_plot(experiment, tmp_path):
    words = ["--vigilance", "0,0.9", "--replications", "3", "--ignore", "later"]
    _, said, table = experiment(*words, "--plot", tmp_path / "plot.html")
    accuracy, size, gain = (table.column(name).numbers for name in ("Test %", "Size", "Gain"))
    assert "The method is complete" in said and size[1] > size[0]
    assert gain[1] == pytest.approx(accuracy[1] - accuracy[0], abs=0.5) and 0 <= table.column("p").numbers[1] <= 1
    assert (tmp_path / "plot.html").read_text("utf-8").count("<svg") == 2
    _, said, _ = experiment("--method", "complete", "--vigilance", "0.9", *words[2:])
    assert "3 of 3 runs were taken from the journal" in said


def test_an_experiment_finds_the_subjects_and_gives_the_caveat_unasked(experiment):
    said = experiment("--method", "one-epoch", "--replications", "2")[1]
    assert 'were split by "person"' in said and "Caveat for v" in said and "Without it, the accuracy" in said


def test_variants_on_different_rows_are_not_paired(experiment):
    table = experiment("--method", "one-epoch", "--replications", "2", "--test-share", "0.2,0.5")[2]
    assert table.row_count == 2 and not table.column("p").labels.values[-1]

"""Adding next month's rows."""

import io
import json

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.cli.main import main
from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_text
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.table import Table
from artmap_studio.evolution.settings import Settings
from artmap_studio.model.training.trainer import train
from artmap_studio.project import Project, SavedRun, read_project
from artmap_studio.project.adding.comparing import compared, conclusion
from artmap_studio.project.adding.review import basis_of, review_rows

QUICK = Settings(family="fam", method="one-epoch")


def month(rows, seed, older=0, flipped=False):
    """People are ill if their dose is over 5, or the other way round."""
    rng, lines = np.random.default_rng(seed), ["age,dose,town,ill"]
    for _ in range(rows):
        dose = rng.uniform(0, 4) + 6 * (high := rng.random() < 0.3)
        town = rng.choice(["Oslo", "Rome", "Lima"], p=[0.6, 0.37, 0.03])
        lines.append(f"{rng.normal(50 + older, 10):.0f},{dose:.3f},{town},{'yes' if high != flipped else 'no'}")
    return "\n".join(lines) + "\n"


def basis(text, trained=False, **others):
    sources, plan = Sources(table_from_text(text), **others), Plan("ill")
    runs = (SavedRun("Run 1", train(sources, plan, QUICK), sources),) if trained else ()
    return basis_of(Project(sources, plan, runs=runs, current=0 if trained else None))


def test_columns_match_by_name_and_cells_by_meaning_also_once_saved():
    new = table_from_text("ILL;Town;extra;Dose;AGE\nYES;oslo;x;1,250;61\n?;Kyiv;y;2,5;70\n")
    addition, file = review_rows(basis(month(50, 0)), new), io.BytesIO()
    addition.sources.table.write_parquet(file)
    table = Table.from_bytes(file.getvalue())
    assert [[table.cell(row, column) for column in range(4)] for row in (50, 51)] == [
        ["61", "1.250", "Oslo", "yes"],
        ["70", "2.5", "Kyiv", ""],
    ]
    assert table.column("dose").numbers[50] == 1.25
    assert all(words in " ".join(addition.notes) for words in ('"extra"', "want of a label"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("age,town,ill\n1,Oslo,no\n", '"dose"'), ("age,dose,town,ill\n1,2,Oslo,\n", "label"), (month(50, 0), "already")],
)
def test_refusals(text, cause):
    with pytest.raises(UserError, match=cause):
        review_rows(basis(month(50, 0)), table_from_text(text))


def test_an_export_of_everything_adds_and_scores_only_what_is_new():
    old, test = basis(month(200, 0), trained=True), month(30, 5)
    everything = table_from_text(month(260, 0))  # the same first 200 rows
    addition = review_rows(old, everything)
    assert (addition.rows, addition.repeats, addition.scores.rows) == (60, 200, 60)
    addition = review_rows(old, everything, keep_repeats=True)
    assert (addition.sources.table.row_count, addition.scores.rows) == (460, 60)
    assert review_rows(basis(month(200, 0), test=table_from_text(test)), table_from_text(month(40, 5))).rows == 10


def test_rows_that_repeat_by_nature_are_kept():
    def answers(rows, seed):
        cells = np.random.default_rng(seed).choice(["yes", "no"], (rows, 3))
        return "a,b,ill\n" + "".join(",".join(row) + "\n" for row in cells)

    addition = review_rows(basis(answers(400, 0)), table_from_text(answers(50, 1)))
    assert (addition.rows, addition.keeps_repeats) == (50, True)


def test_only_the_shifted_column_is_named_and_the_shares_are_true():
    old, new = basis(month(500, 0)), table_from_text(month(150, 1, older=10))
    (shift,) = review_rows(old, new).shifts
    side, cut = shift.what.split()
    shares = [(table.column("age").numbers > float(cut)).mean() for table in (old.sources.table, new)]
    assert (shift.column, side, [shift.before, shift.now]) == ("age", "above", shares)


def test_unchanged_rows_seldom_show_a_shift():
    old = basis(month(300, 0), trained=True)
    found = [review_rows(old, table_from_text(month((8, 40, 300)[seed % 3], seed))).shifts for seed in range(1, 41)]
    assert sum(map(bool, found)) <= 2


@pytest.mark.parametrize(
    ("rows", "flipped", "words"), [(300, False, "not do"), (9, False, "few"), (50, True, "fallen")]
)
def test_the_conclusion(rows, flipped, words):
    old = basis(month(300, 0), trained=True)
    scores = review_rows(old, table_from_text(month(rows, 1, flipped=flipped))).scores
    assert words in conclusion("Run 1", scores, compared(old.judged.run, scores))


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("may.csv", "june.csv", "july.csv")):
        (tmp_path / name).write_text(month(100, seed, older=15 * seed))
    main(["train", "may.csv", "--family=fam", "--method=one-epoch", "--seed=7", "--project=p.artmap"])
    before = (tmp_path / "p.artmap").read_bytes()
    assert main(["add-rows", "p.artmap", "june.csv", "--check"]) == 0
    assert '"age" is above' in capsys.readouterr().out
    assert (tmp_path / "p.artmap").read_bytes() == before
    assert main(["add-rows", "p.artmap", "june.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == {"added": 100, "repeats": 0, "total": 200}
    assert main(["add-rows", "p.artmap", "july.csv", "--output", "june.csv"]) == 1
    assert main(["add-rows", "p.artmap", "july.csv"]) == 0
    runs = read_project(tmp_path / "p.artmap").runs
    assert [saved.sources.table.row_count for saved in runs] == [100, 200, 300]
    assert runs[2].run.settings == runs[0].run.settings


def test_a_label_that_is_left_out_shifts_nothing():
    def with_unknowns(seed):
        return table_from_text(month(300, seed) + "".join(f"50,{row / 99:.3f},Oslo,unsure\n" for row in range(300)))

    project = Project(Sources(with_unknowns(0)), Plan("ill", renamed=(("unsure", ""),)))
    assert not review_rows(basis_of(project), with_unknowns(1), keep_repeats=True).shifts

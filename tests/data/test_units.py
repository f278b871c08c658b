"""Finding what is independent. benchmarks/units.py has the tables, and runs each kind with many seeds."""

import numpy as np
import pytest

from artmap_studio.data.arrangement import Folds, arrange
from artmap_studio.data.dataset import Sources
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.splitting.folds import deal_folds
from benchmarks import units as made

PLAN = Plan("class")


def arranged(columns, plan=PLAN, **others):
    files = {part: table_from_columns(part, cells) for part, cells in others.items()}
    return arrange(Sources(table_from_columns("t", columns), **files), plan)


def rows_of(columns, rows):
    return {name: np.asarray(cells)[rows] for name, cells in columns.items()}


def stay_together(split, key):
    parts = [set(np.asarray(key)[rows].tolist()) for rows in (split.train, split.validation, split.test)]
    return all(parts) and sum(map(len, parts)) == len(set.union(*parts))


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.mark.parametrize(("wanted", "make"), made.KINDS, ids=lambda kind: str(getattr(kind, "keywords", kind)))
def test_each_kind_of_table_gets_its_kind_of_split(wanted, make):
    assert made.found(make(np.random.default_rng(1))) == wanted


@pytest.mark.parametrize("text", [True, False])
def test_subjects_stay_together_are_no_input_and_are_the_units(rng, text):
    columns = made.subjects(rng, rows=(1, 9), text=text, mixed=True)
    found = arranged(columns)
    assert stay_together(found.split, columns["k"]) and found.schema.role("k") == "group"
    assert len(set(found.split.units[2])) == len(set(columns["k"][found.split.test]))
    assert found.plan == PLAN and 'split by "k" (80 groups)' in str(found.split.account)


def test_the_user_can_undo_it_or_insist_on_the_column(rng):
    columns = made.subjects(rng)
    plain = arranged(columns, PLAN.with_split(split="stratified"))
    assert (plain.split.method, plain.schema.role("k")) == ("stratified", "input")
    assert not stay_together(plain.split, columns["k"])
    used = arranged(columns, PLAN.with_columns(["k"], used=True))
    assert used.schema.role("k") == "input" and stay_together(used.split, columns["k"])


def test_of_visits_within_patients_the_patient_is_the_unit(rng):
    visit = np.repeat(np.arange(240), 4)
    x = rng.normal(size=(60, 6))[visit // 4] + 0.5 * rng.normal(size=(240, 6))[visit] + 0.1 * rng.normal(size=(960, 6))
    names = {name: np.char.add(name, numbers.astype(str)) for name, numbers in (("v", visit), ("p", visit // 4))}
    assert arranged(made.named(x, rng.choice(["a", "b"], 60)[visit // 4], **names)).split.column == "p"


@pytest.mark.parametrize("rows", [600, 30_000])
def test_every_near_copy_stays_with_its_original(rng, rows):
    which = rng.permutation(rows) // 3
    x = rng.normal(size=(rows // 3, 8))[which] + 0.01 * rng.normal(size=(rows, 8))
    split = arranged(made.named(x, rng.choice(["a", "b"], rows // 3)[which])).split
    assert np.isin(which[split.test], which[split.train]).mean() < 0.002
    assert split.account.copies == pytest.approx(2 * rows / 3, rel=0.002) and "near copies" in str(split.account)


@pytest.mark.parametrize("layout", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%a, %d %B %Y", "%b %d, %Y"])
@pytest.mark.parametrize("order", [-1, 0])
def test_a_series_is_tested_on_its_latest_dates_however_they_are_written(layout, order):
    columns, days = (made.series(np.random.default_rng(0), layout=each, order=order) for each in (layout, "%Y%m%d"))
    split, days = arranged(columns).split, np.array(days["taken"], int)
    assert (
        days[split.train].max() < days[split.validation].min() < days[split.validation].max() < days[split.test].min()
    )
    assert split.unit == "blocks" and len(set(split.units[2])) < 10


def test_batches_of_a_drifting_series_are_split_in_order_and_whole(rng):
    columns = made.series(rng, memory=0.998)
    columns["batch"] = np.char.add("B", (np.arange(len(columns["class"])) // 10).astype(str))
    split = arranged(columns).split
    assert split.ordered and stay_together(split, columns["batch"])


def test_a_series_whose_classes_come_one_after_another_has_a_caveat(rng):
    for memory, kinds in ((0.99, ["series"]), (0.0, [])):
        columns = made.series(rng, memory=memory)
        found = arranged(columns | {"class": np.linspace(0, 1.3, len(columns["class"])).astype(int)})
        assert not found.split.ordered and [caveat.kind for caveat in found.caveats] == kinds


def test_folds_of_a_series_learn_only_from_the_past(rng):
    folds = Folds(arranged(made.series(rng)), 5, 0)
    splits = [folds.arrangement(fold).split for fold in range(5)]
    assert all(each.train.max() < each.validation.min() and each.validation.max() < each.test.min() for each in splits)
    tested = np.concatenate([each.test for each in splits])
    assert (np.diff(tested) == 1).all() and tested[-1] == folds.table.row_count - 1
    assert deal_folds(np.zeros(8, int), np.arange(8) // 2, 2, 0, ordered=True).tolist() == [0] * 4 + [1] * 4


@pytest.mark.parametrize("jitter", [0, 0.005])
def test_rows_of_a_test_file_that_were_learned_are_left_out_and_counted(rng, jitter):
    columns = made.named(rng.normal(size=(700, 6)), rng.choice(["a", "b"], 700))
    test = rows_of(columns, slice(400, None))
    test["x0"] = test["x0"] + jitter
    found = arranged(rows_of(columns, slice(500)), test=test)
    assert found.split.test.tolist() == list(range(100, 300))
    assert "100 left out (already among the training or validation rows)" in str(found.split.account)
    alone = arranged(rows_of(columns, slice(500)), PLAN.with_split(test_share=0))
    assert np.array_equal(found.split.train, alone.split.train)


def test_a_test_file_that_is_all_training_rows_gives_no_score(rng):
    columns = made.plain(rng)
    found = arranged(columns, test=columns)
    assert not len(found.split.test) and "no test score" in found.caveats[0].text


@pytest.mark.parametrize("bits", [4, 10, 14])
def test_rows_that_recur_by_chance_stay_in_a_test_file(rng, bits):
    columns = made.answers(rng, bits)
    found = arranged(rows_of(columns, slice(200, None)), test=rows_of(columns, slice(200)))
    assert len(found.split.test) == 200 and not found.caveats


def test_a_test_file_is_scored_on_its_new_subjects(rng):
    columns = made.shuffled(made.subjects(rng), rng)
    new, known = np.isin(columns["k"], np.unique(columns["k"])[:10]), np.arange(800) < 100
    found = arranged(rows_of(columns, ~new & ~known), test=rows_of(columns, new | known))
    assert (len(found.split.test), len(set(found.split.units[2]))) == (100, 10)
    found = arranged(rows_of(columns, ~known), test=rows_of(columns, known))
    assert len(found.split.test) == 100 and "same subjects" in found.caveats[0].text


def outcome(rng, rows=600, share=0.5):
    x = rng.normal(size=(rows, 4))
    merit = x[:, 0] + x[:, 1] + 1.5 * rng.normal(size=rows)
    return x, merit > np.quantile(merit, 1 - share)


@pytest.mark.parametrize("share", [0.5, 0.06])
@pytest.mark.parametrize("kind", ["text", "filled", "amount", "two"])
def test_a_column_that_gives_the_answer_away(rng, kind, share):
    x, y = outcome(rng, share=share)
    told = y ^ (rng.random(len(y)) < 0.04 * share)
    leaks = {
        "text": {"after": np.where(told, rng.choice(list("uvw"), len(y)), "")},
        "filled": {"after": np.where(told, rng.random(len(y)), np.nan)},
        "amount": {"after": told * rng.exponential(size=len(y))},
        "two": {"after": np.where(y, "Y", "N"), "later": y * 5.0 + x[:, 3] / 9},
    }[kind]
    assert [caveat.column for caveat in arranged(made.named(x, y * 1, **leaks)).caveats] == list(leaks)


def test_a_good_column_among_others_as_good_gives_nothing_away(rng):
    x, y = outcome(rng)
    assert not arranged(made.named(x, y * 1)).caveats
    assert not arranged(made.named(x + y[:, None] * np.array([3.5, 2, 2, 2]), y * 1)).caveats


def test_test_rows_have_no_say_in_the_question(rng):
    x, y = outcome(rng)
    columns = made.named(x, y * 1, after=y * 1.0)
    columns["after"][arranged(columns).split.test] = 7
    assert arranged(columns).caveats[0].column == "after"


@pytest.mark.parametrize("seed", range(8))
def test_subjects_of_uneven_size_and_mixed_classes_leave_the_parts_alike(seed):
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(40), rng.geometric(1 / 15, 40))
    ill = rng.random(len(who)) < rng.choice([0.15, 0.85], 40)[who]
    split = arranged({"patient": who, "x": rng.normal(size=len(who)), "class": ill * 1}).split
    assert split.column == "patient"
    for rows in (split.train, split.validation, split.test):
        assert ill[rows].mean() == pytest.approx(ill.mean(), abs=0.11)


@pytest.mark.parametrize("rows", range(12, 20))
def test_a_fold_learns_a_rare_class_that_it_does_not_test_all_of(rng, rows):
    y = (np.arange(rows) < 2) * 1
    folds = Folds(arranged({"x": rng.normal(size=rows), "class": y}), 3, 0)
    for split in (folds.arrangement(fold).split for fold in range(3)):
        assert y[split.train].any() and len(split.validation)

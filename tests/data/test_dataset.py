"""Splitting and encoding."""

import json

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.data.arrangement import arrange, arrange_unsplit
from artmap_studio.data.dataset import Sources, encode, prepare
from artmap_studio.data.encoding.encoder import CategoryEncoding, Encoder, NumberEncoding
from artmap_studio.data.reading import table_from_columns, table_from_text
from artmap_studio.data.schema.suggestions import suggest_plan

RANDOM = np.random.default_rng(0)


def made(labels, **columns):
    columns = {"x": np.random.default_rng(len(labels)).normal(size=len(labels))} | columns
    table = table_from_columns("t", columns | {"class": list(labels)})
    return table, suggest_plan(table, "class")


def parts_of(table, plan, seed=0):
    """Each row's part: 0, 1 or 2."""
    split, parts = arrange(Sources(table), plan, seed).split, np.full(table.row_count, -1)
    for part, rows in enumerate((split.train, split.validation, split.test)):
        assert (parts[rows] == -1).all()
        parts[rows] = part
    return parts


def test_stratified_split_accounts_for_every_row():
    table, plan = made(["a"] * 100 + ["b"] * 50 + [""] * 3)
    parts = parts_of(table, plan)
    assert (np.bincount(parts[:100]).tolist(), np.bincount(parts[100:150]).tolist()) == ([60, 20, 20], [30, 10, 10])
    account = str(arrange(Sources(table), plan).split.account)
    assert account == "153 rows read: 3 left out (no label), 90 training, 30 validation, 30 test."
    assert (parts == parts_of(table, plan)).all() and (parts != parts_of(table, plan, 1)).any()
    assert set(parts_of(table, plan.with_split(test_share=0))[:150]) == {0, 1}


def test_tiny_classes_go_to_training_first():
    parts = parts_of(*made("a" * 30 + "b" + "cc" + "ddd"))
    assert (parts[30], sorted(parts[31:33]), sorted(parts[33:])) == (0, [0, 1], [0, 1, 2])


@pytest.mark.parametrize("seed", range(40))
def test_any_split_has_every_class_in_training_and_some_validation(seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(12, 80))
    labels = ["a", "a", "b", *map(str, random.geometric(0.5, rows - 3))]
    table, plan = made(labels, g=random.permutation(rows) % random.integers(6, 12))
    shares = {"validation_share": random.uniform(0.01, 0.5), "test_share": random.choice([0, 0.01, 0.4])}
    plan = plan.with_split(split=["stratified", "group"][seed % 2], group="g", **shares)
    parts = parts_of(table, plan, seed)
    assert (parts >= 0).all() and (parts == 1).any()
    assert set(np.array(labels)[parts == 0]) == set(labels)
    assert shares["test_share"] or not (parts == 2).any()


def test_file_order():
    table, plan = made("ab" * 45 + "c" * 10)
    plan = plan.with_split(split="order")
    assert parts_of(table, plan).tolist() == [0] * 60 + [1] * 20 + [2] * 20
    dataset = prepare(Sources(table), plan)
    assert (dataset.classes, dataset.test.unknown_rows.tolist()) == (("a", "b"), list(range(90, 100)))


def test_groups_stay_together_and_are_no_input():
    patients = RANDOM.integers(0, 40, 400)
    table, plan = made(RANDOM.choice(["a", "b"], 400), patient=patients)
    plan = plan.with_split(split="group", group="patient")
    parts = parts_of(table, plan)
    assert all(len(set(parts[patients == patient])) == 1 for patient in range(40))
    np.testing.assert_allclose(np.bincount(parts) / 400, [0.6, 0.2, 0.2], atol=0.05)
    assert prepare(Sources(table), plan).encoder.columns == ("x",)


@pytest.mark.parametrize("split", ["stratified", "order", "group"])
def test_copies_stay_on_one_side(split):
    twice = {name: np.tile(RANDOM.normal(size=50), 2) for name in "xyz"}
    table, plan = made("ab" * 50, row=np.arange(100), **twice)
    plan = plan.with_split(split=split, group="row")
    parts = parts_of(table, plan)
    assert (parts[:50] == parts[50:]).all() and set(parts) == {0, 1, 2}
    assert arrange(Sources(table), plan).split.account.copies == 50


def test_natural_repeats_are_split_like_other_rows():
    table, plan = made("ab" * 100, x=RANDOM.integers(0, 2, 200), y=RANDOM.integers(0, 3, 200))
    account = arrange(Sources(table), plan).split.account
    assert (account.copies, account.copies_together, account.train) == (188, False, 120)


@pytest.mark.parametrize(
    ("labels", "columns", "split", "message"),
    [
        ("a" * 20, {}, {}, 'only one class, "a"'),
        ([""] * 20, {}, {}, "no labels"),
        ("abab", {}, {}, "too few rows: 4"),
        ("abcdefghijkl", {}, {}, "right target"),
        (list(map(str, range(1001))), {}, {}, "limit is 1,000 classes"),
        ("ab" * 10, {"x": [1] * 20}, {}, '"x" has one value only'),
        ("ab" * 10, {}, {"validation_share": 0.5, "test_share": 0.5}, "no rows for training"),
        ("a" * 15 + "b" * 5, {}, {"split": "order"}, "only one class"),
        ("ab" * 10, {}, {"split": "group"}, "needs a group column"),
        ("ab" * 10, {"g": list("uuvv" * 5)}, {"split": "group", "group": "g"}, "needs 3 groups"),
    ],
)
def test_data_that_cannot_be_learned_from(labels, columns, split, message):
    table, plan = made(labels, **columns)
    with pytest.raises(UserError, match=message):
        prepare(Sources(table), plan.with_split(**split))


def test_text_cannot_be_forced_into_numbers():
    table, plan = made("ab" * 10, town=list("uuvv" * 5))
    with pytest.raises(UserError, match='"town" cannot be used as numbers'):
        prepare(Sources(table), plan.with_columns(["town"], kind="number"))


@pytest.mark.parametrize("scaling", ["minmax", "robust"])
def test_only_training_rows_shape_the_encoding(scaling):
    x, towns = np.exp(RANDOM.normal(size=100) * 2), RANDOM.choice(["u", "v"], 100).astype(object)
    table, plan = made("ab" * 50, x=x.copy(), town=towns.copy())
    before = prepare(Sources(table), plan, scaling=scaling)
    held = np.concatenate([before.validation.rows, before.test.rows])
    x[held], towns[held] = [np.nan, 1e9] * 20, [f"w{n}" for n in range(40)]
    after = prepare(Sources(made("ab" * 50, x=x, town=towns)[0]), plan, scaling=scaling)
    assert after.encoder == before.encoder
    np.testing.assert_array_equal(after.train.x, before.train.x)


def test_separate_files():
    table, plan = made(["1", "2"] * 10)
    other = table_from_text("Class;X\n1,0;0,5\n2;9\n3;0\n;1\n")
    dataset = prepare(Sources(table, validation=other), plan)
    assert (dataset.train.total, dataset.test.total, dataset.test.x.shape) == (20, 0, (0, 1))
    assert (dataset.classes, dataset.validation.y.tolist(), dataset.validation.total) == (("1", "2"), [0, 1], 3)
    account = prepare(Sources(table, test=other), plan).account
    assert (account.read, account.train, account.validation, account.test) == (24, 16, 4, 3)
    with pytest.raises(UserError, match=r'lacks 1 column .* "x"'):
        prepare(Sources(table, test=table_from_text("class,z\n1,2\n")), plan)


def test_learning_from_all_rows():
    table, plan = made([*"abab", "", "c"])
    assert encode(arrange_unsplit(table, plan)).train.y.tolist() == [0, 1, 0, 1, 2]


def test_a_missing_indicator_only_where_it_tells_the_class():
    x = RANDOM.normal(size=200)
    rows = np.arange(200)
    table, plan = made("ab" * 100, x=np.where(rows % 4 == 0, np.nan, x), z=np.where(rows % 8 < 2, np.nan, x))
    assert [feature.name for feature in encode(arrange_unsplit(table, plan)).encoder.features] == [
        "x",
        "x is missing",
        "z",
    ]


ENCODER = Encoder(
    (
        NumberEncoding("size", (0.0, 10.0, 110.0), (0.0, 0.5, 1.0), 5.0, True),
        CategoryEncoding("town", ("Oslo", "1", "")),
    )
)


def test_worked_encoding():
    cells = {"extra": [0] * 5, " TOWN": ["Oslo", "oslo ", "1.0", "NA", "Rome"], "Size": ["60", "-5", "1e3", "?", "big"]}
    table = table_from_columns("t", cells)
    expected = [[0.75, 0, 1, 0, 0], [0, 0, 1, 0, 0], [1, 0, 0, 1, 0], [0.25, 1, 0, 0, 1], [0.25, 1, 0, 0, 0]]
    x = ENCODER.encode(table)
    assert (x.tolist(), x.dtype, x.flags.c_contiguous) == (expected, np.float32, True)
    odd = {(item.column, item.kind): item.rows.tolist() for item in ENCODER.oddities(table)}
    assert odd == {
        ("size", "outside"): [1, 2],
        ("size", "missing"): [3],
        ("size", "stray"): [4],
        ("town", "unseen"): [4],
    }
    assert ENCODER.features[0].to_units(0.75) == 60


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scaling_agrees_with_interp_over_many_blocks(dtype):
    x = np.exp(RANDOM.normal(size=300_000) * 3).astype(dtype)
    encoder = encode(arrange_unsplit(*made("ab" * 500, x=x[:1000])), scaling="robust").encoder
    x[:2] = 1e38, -1e38
    (item,) = encoder.inputs
    assert len(item.knots) > 2
    encoded = encoder.encode(table_from_columns("t", {"x": x}))[:, 0]
    np.testing.assert_allclose(encoded, np.interp(x, item.knots, item.levels), atol=1e-7)


@pytest.mark.parametrize(
    ("place", "name", "value"),
    [
        (0, "knots", [0, 0, 1]),
        (0, "knots", [0, 1]),
        (0, "knots", [0, "1", 2]),
        (0, "knots", [0, 1, 10**400]),
        (0, "levels", [0, 0.5, 2]),
        (0, "fill", float("nan")),
        (0, "indicator", 1),
        (0, "type", "date"),
        (0, "column", "town"),
        (1, "values", []),
        (1, "values", ["a", "a"]),
        (1, "values", [["a"]]),
        (1, "column", None),
    ],
)
def test_a_damaged_encoding_is_refused(place, name, value):
    data = json.loads(json.dumps(ENCODER.to_json()))
    assert Encoder.from_json(data) == ENCODER
    data["inputs"][place][name] = value
    with pytest.raises(ValueError, match=r"not |twice|unknown"):
        Encoder.from_json(data)

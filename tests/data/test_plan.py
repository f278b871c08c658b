import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.data import arrangement
from artmap_studio.data.arrangement import arrange
from artmap_studio.data.dataset import Sources, prepare
from artmap_studio.data.notices import find_notices
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.plan import Plan
from artmap_studio.data.schema.suggestions import suggest_columns, suggest_plan
from artmap_studio.data.splitting.splitter import split_rows

N = 120
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=N).round(3)
Y = RANDOM.choice(["yes", "no"], N)


def table_with(**columns):
    return table_from_columns("t", {"x": X, **columns, "class": columns.get("class", Y)})


def schema_of(table, plan=None):
    return Schema.of(plan or Plan("class"), suggest_columns(table))


def notices(table, kind, **others):
    return [item for item in find_notices(Sources(table, **others), schema_of(table)) if item.kind == kind]


@pytest.mark.parametrize(
    ("name", "cells", "kind", "reason"),
    [
        ("n", np.arange(N) + 1, "number", "numbers the rows"),
        ("n", RANDOM.permutation(N), "number", "numbers the rows"),
        ("CustomerID", RANDOM.choice(10**6, N, replace=False), "number", "looks like an ID"),
        ("income", RANDOM.choice(10**6, N, replace=False), "number", ""),
        ("number of rooms", RANDOM.integers(1, 9, N), "number", ""),
        ("Mobile no", RANDOM.integers(10**6, 10**9, N) // 2 * 2, "number", "looks like an ID"),
        ("phone", RANDOM.integers(10**6, 10**9, N), "number", "holds telephone or similar numbers"),
        ("account", RANDOM.integers(10**9, 10**10, N), "number", "looks like an ID"),
        ("phone minutes", RANDOM.integers(0, 900, N), "number", ""),
        ("turnover", (10 ** RANDOM.uniform(8, 11, N)).round(), "number", ""),
        ("acid", X * 2, "number", ""),
        ("code", [f"A-{n}" for n in range(N)], "category", "looks like an ID"),
        ("said", [f"it was day {n} of many" for n in range(N)], "category", "holds free text"),
        ("day", [f"{n % 28 + 1}/01/2024" for n in range(N)], "category", "holds dates or times"),
        ("start date", RANDOM.integers(45_000, 45_300, N), "number", "holds dates or times"),
        ("same", [7] * N, "number", "has one value only"),
        ("same", ["a"] * N, "category", "has one value only"),
        ("none", [None, "NA"] * (N // 2), "category", "is empty"),
        ("mass", [f"{n} {'k' * (n % 2)}g" for n in range(N)], "category", "holds numbers that are not all in one unit"),
        ("dose", [f"{5 * (n % 4)} mg" for n in range(N)], "category", ""),
        ("mass", [f"{n}.5 kg" for n in range(N)], "number", ""),
        ("tick", [1, None] * (N // 2), "category", ""),
        ("doors", ["2", "4", "more"] * (N // 3), "category", ""),
        ("age", ["refused" if n % 5 == 0 else str(n * 7 % 60) for n in range(N)], "number", ""),
    ],
)
def test_suggested_type_and_use(name, cells, kind, reason):
    choice = schema_of(table_with(**{name: cells})).column(name)
    assert (choice.kind, choice.used, choice.reason.split(";")[0]) == (kind, not reason, reason)


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"a": X, "b": Y, "c": Y[::-1]}, "c"),
        ({"Species": Y, "a": X, "sex": Y[::-1]}, "Species"),
        ({"Category": Y, "town": Y[::-1], "level": X}, "Category"),
        ({"ripe": Y, "a": X, "sex": Y[::-1]}, "ripe"),
        ({"category": Y, "a": X, "returned": Y[::-1]}, "returned"),
        ({"kind": Y, "a": X, "b": X * 2}, "kind"),
        ({"a": X, "ok": (X > 0) * 1, "id": np.arange(N)}, "ok"),
    ],
)
def test_suggested_target(columns, target):
    assert suggest_plan(table_from_columns("t", columns)).target == target


def test_a_named_target_is_found_in_any_case_or_reported():
    assert suggest_plan(table_with(), " CLASS ").target == "class"
    with pytest.raises(UserError, match=r'no column "klass".*"x" and "class"'):
        suggest_plan(table_with(), "klass")


def test_choices_overrule_suggestions_and_nothing_inferred_joins_them():
    table = table_with(**{"n": np.arange(N), "id": np.arange(N), "g": np.arange(N) % 9, "rooms": np.arange(N) % 4})
    plan = Plan("class").with_columns(["n"], used=True).with_columns(["rooms"], kind="category")
    plan = plan.with_columns(["x"], used=False).with_split(split="group", group="g")
    arranged = arrange(Sources(table), plan)
    roles = [arranged.schema.role(name) for name in table.names]
    assert roles == ["ignored", "input", "ignored", "group", "input", "target"]
    assert arranged.schema.column("rooms").kind == "category"
    assert [choice.name for choice in arranged.plan.columns] == ["n", "rooms", "x"]
    with pytest.raises(UserError, match='no column "gone"'):
        arrange(Sources(table), plan.with_columns(["gone"], used=False))


def test_no_final_test_row_had_a_say_though_suggestions_move_the_split(monkeypatch):
    """With `note` the rows all differ. Without it they are pairs of copies, which stay together."""
    looked_at = []

    def suggest(table, job, rows=None):
        looked_at.append(rows)
        return tuple(replace(each, used=each.name != "note" or rows is None) for each in suggest_columns(table))

    monkeypatch.setattr(arrangement, "suggest_columns", suggest)
    x, note = np.sqrt(np.arange(N)).repeat(2), np.sin(np.arange(2 * N))
    sources = Sources(table_from_columns("t", {"x": x, "z": np.cos(x), "note": note, "class": Y.repeat(2)}))
    plan = suggest_plan(sources.table)
    first, final = split_rows(sources, schema_of(sources.table))[0].test, arrange(sources, plan).split.test
    assert set(first) != set(final) and not set(looked_at[-1]) & {*first, *final}


def test_a_target_that_is_a_measurement():
    assert notices(table_with(**{"class": X * 3}), "measurement")
    assert not notices(table_with(**{"class": np.arange(N) % 10}), "measurement")


def test_case_twins_stay_apart_until_merged():
    table = table_with(**{"class": ["YES", "YES", *Y[2:]]})
    plan, (notice,) = suggest_plan(table), notices(table, "twins")
    assert prepare(Sources(table), plan).classes == ("no", "YES", "yes")
    merged = prepare(Sources(table), notice.fixed(plan))
    assert (merged.classes, merged.train.total + merged.validation.total + merged.test.total) == (("no", "yes"), N)
    assert not len(merged.validation.unknown_rows) + len(merged.test.unknown_rows)


def test_a_stray_word_is_shown_by_row():
    (notice,) = notices(table_with(size=[*map(str, X[:40]), "big", *map(str, X[41:])]), "stray")
    assert (notice.column, notice.rows) == ("size", (40,))
    assert '"big" on line 41' in notice.text


def test_a_forgotten_percent_sign():
    assert '"7"' in notices(table_with(rate=["7", *(f"{n % 50}%" for n in range(1, N))]), "stray")[0].text


def test_records_and_numeric_arrays_need_no_polars():
    code = (
        "import sys, artmap_studio.cli.main, artmap_studio.data.schema.plan; assert 'numpy' not in sys.modules\n"
        "import artmap_studio.data.dataset, artmap_studio.data.reading, artmap_studio.data.notices\n"
        "assert 'polars' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("name", "used"), [("dose", True), ("id", False)])
def test_even_steps_are_used_where_there_is_nothing_else(name, used):
    table = table_from_columns("toy", {name: np.arange(20), "class": list("a" * 10 + "b" * 10)})
    assert schema_of(table).column(name).used == used


def test_a_remark_on_two_rows_is_not_the_target():
    remarks = ["soft", "bruised", *[None] * 38]
    table = table_from_columns("t", {"size": np.arange(40) / 3, "state": ["raw", "ripe"] * 20, "said": remarks})
    assert suggest_plan(table).target == "state"

"""Seeded random files: well-formed ones come back as they were written, and any bytes give a table or a UserError."""

import csv
import io
import random
from contextlib import suppress

import numpy as np
import polars as pl
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.data.dataset import Sources, prepare
from artmap_studio.data.notices import find_notices
from artmap_studio.data.numerals import parse
from artmap_studio.data.options import AmbiguousFile
from artmap_studio.data.reading import read_table
from artmap_studio.data.schema.columns import Schema
from artmap_studio.data.schema.suggestions import suggest_columns, suggest_plan

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

WORDS = [
    "red",
    "New York",
    "a, b",
    "x;y",
    "é",
    "NA",
    "01",
    'say "hi"',
    "it's",
    "two\nlines",
    "a|b",
    "1 to 5 years",
    "C:\\",
]
NAMES = ["size", "body mass", "mass (g, dry)", "Größe", "a/b", "p-value", "x;y", "owner's", "%", "v"]
JUNK = [*b",;\t |\"'\n\r\0#@{}%-.e=\xff\xc3", *b"0123456789"]


def random_file(seed):
    """The text of a random table in a random dialect, its names (or None), and its columns."""
    pick = random.Random(seed)
    separator = pick.choice(",,;;\t| ")
    mark = pick.choice(".,") if separator != "," else "."
    rows, columns = pick.choice([6, 12, 40]), []
    for place in range(pick.choice([2, 3, 5, 9])):
        kind = pick.choice(["float", "whole", "text"]) if place else "float"
        if kind == "text":
            values = pick.sample(WORDS, 2)
            columns.append([values[row % 2] for row in range(rows)])
        else:
            columns.append([round(pick.gauss(0, 50), 2) if kind == "float" else pick.randrange(9) for _ in range(rows)])
    names = pick.sample(NAMES, len(columns)) if pick.random() < 0.8 else None
    file = io.StringIO()
    quoting = pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(file, delimiter=separator, lineterminator=pick.choice(["\n", "\r\n"]), quoting=quoting)
    if pick.random() < 0.2 and names:
        writer.writerows([["Our survey, second wave"], []])
    writer.writerows([names] if names else [])
    for row in zip(*columns, strict=True):
        writer.writerow([str(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row])
    return file.getvalue(), names, columns


def check_round_trip(seed, path):
    text, names, columns = random_file(seed)
    path.write_bytes(text.encode(["utf-8", "utf-8-sig", "utf-16", "cp1252"][seed % 4]))
    table = read_table(path)
    assert list(table.names) == (names or [f"column {place + 1}" for place in range(len(columns))]), text
    for column, values in zip(table.columns, columns, strict=True):
        read = column.cells.to_list() if isinstance(values[0], str) else column.numbers.tolist()
        assert read == values, text


def check_damaged(seed, path):
    """Whether the file could be learned from."""
    pick = random.Random(seed)
    arff = "@relation r\n@attribute a real\n@attribute 'b c' {x,y}\n@data\n" + "1,x\n{0 2,1 y}\n3,'y'\n" * 5
    data = bytearray((arff if seed % 5 == 0 else random_file(seed)[0]).encode())
    for _ in range(pick.choice([1, 3, 30])):
        at = pick.randrange(len(data) + 1)
        data[at : at + pick.choice([0, 1, 9])] = bytes(pick.choices(JUNK, k=pick.randrange(4)))
    path.write_bytes(data[: pick.choice([None, None, None, 5, 40])])
    with suppress(UserError):
        table = read_table(path)
        plan = suggest_plan(table)
        find_notices(Sources(table), Schema.of(plan, suggest_columns(table)))
        x = prepare(Sources(table), plan, scaling="robust").encoder.encode(table)
        assert ((x >= 0) & (x <= 1)).all()
        return True
    return False


def test_random_tables_come_back_as_written(tmp_path):
    asked = 0
    for seed in range(150):
        try:
            check_round_trip(seed, tmp_path / "table.csv")
        except AmbiguousFile:
            asked += 1
    assert asked <= 3


def test_damaged_files_give_a_table_or_a_message(tmp_path):
    usable = sum(check_damaged(seed, tmp_path / "table.csv") for seed in range(200))
    assert 30 < usable < 170


@pytest.mark.parametrize(("mark", "groups"), [(".", ","), (".", " "), (".", "'"), (",", "."), (",", "\u202f")])
def test_numbers_in_any_dress(mark, groups):
    pick = random.Random(mark + groups)
    numbers, cells = [], []
    for _ in range(2_000):
        number = round(pick.uniform(0, 10 ** pick.randrange(9)), digits := pick.randrange(5))
        plain = format(number, f"{pick.choice([',', ''])}.{digits}f").translate({44: groups, 46: mark})
        dress, factor = pick.choice(
            [("{}", 1), ("-{}", -1), (" {} ", 1), ("${}", 1), ("{} €", 1), ("-£{}", -1), ("({})", -1), ("{} %", 0.01)]
        )
        numbers.append(number * factor)
        cells.append(dress.format(plain))
    np.testing.assert_allclose(parse(pl.Series(cells), "point" if mark == "." else "comma"), numbers, rtol=1e-14)


@pytest.mark.parametrize(
    "cell",
    ["1.2.3", "1,2,3", "12,34.5", "1 2", "31.01.2024", "2024-01-31", "1-2", "5 kg", "<5", "1e999", "0x10", "1_0"],
)
def test_near_numbers_are_not_numbers(cell):
    assert [parse(pl.Series([cell]), mark)[0] for mark in ("point", "comma")] == [None, None]

"""Units, codes and labels, from the command that trains to the one that predicts."""

import csv
import json
import shlex
from pathlib import Path

import pytest
import xlsxwriter

from artmap_studio.cli.main import main
from artmap_studio.model.training.command import train_arguments
from artmap_studio.project import read_project

ROWS = [
    (
        -99 if row % 9 == 0 else 20 + row * 7 % 40,
        f"{1 + row % 2 + row * 11 % 60 / 100:.2f} kg",
        ["raw", "ripe"][row % 2],
    )
    for row in range(60)
]


def write(name, rows):
    Path(name).write_text("\n".join(",".join(map(str, row)) for row in [("age", "mass", "state"), *rows]))


@pytest.fixture
def artmap(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write("data.csv", ROWS)

    def run(line, status=0):
        quick = " --method complete --family fam --output m.json" * line.startswith("train")
        assert main(shlex.split(line + quick)) == status
        return "".join(capsys.readouterr())

    return run


def codes():
    return [item["missing_codes"] for item in json.loads(Path("m.json").read_text())["encoding"]["inputs"]]


def test_codes_are_found_declared_and_undone(artmap):
    assert '-99 is taken as a code for a missing value (7 cells). (Keep the numbers: --no-missing "age")' in artmap(
        "train data.csv"
    )
    assert codes() == [[-99], []]
    assert "-99" not in artmap("train data.csv --no-missing age")
    assert codes() == [[], []]
    artmap("train data.csv --missing=-1 --missing AGE=21 --missing age=-99,20 --project p.artmap")
    assert codes() == [[-99, -1, 20, 21], [-1]]
    project = read_project(Path("p.artmap"))
    assert main(train_arguments(project.sources, project.runs[0].run, "m.json")) == 0
    assert codes() == [[-99, -1, 20, 21], [-1]]
    assert '"x" is not' in artmap("train data.csv --missing age=x", 1)


def test_prediction_reads_cells_as_training_did(artmap):
    artmap("train data.csv")
    write("new.csv", [(-99, "2.3 kg", ""), ("", "2.3", ""), (30, "2.3 lb", ""), (30, "", "")])
    assert '"2.3 lb" on line 4 is not a number in kg' in artmap("predict m.json new.csv --output out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    answers = [(row["predicted"], row["probability"]) for row in rows]
    assert (answers[0], answers[2], answers[0][0]) == (answers[1], answers[3], "ripe")
    assert "mass is not a number in kg" in rows[2]["note"]


def test_a_test_files_labels(artmap):
    def tested(labels, status=0):
        write("test.csv", [(30 + row, f"{1.333 + row % 2} kg", label) for row, label in enumerate(labels)])
        return artmap("train data.csv --test test.csv --json --quiet", status)

    result = json.loads(tested(["raw.", "ripe.", "?", "NA", "Raw"]))
    assert (result["accuracy"]["test"], result["rows"]["test"], result["left_out"]) == (1, 3, {"no label": 2})
    assert "no row with a label" in tested(["?", "?"], 1)
    assert '("raw" and "ripe"). They have "0" and "1"' in tested(["0", "1"], 1)


def test_hidden_rows_are_in_the_account(artmap):
    with xlsxwriter.Workbook("data.xlsx") as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([("age", "mass", "state"), *ROWS]):
            sheet.write_row(place, 0, row)
            sheet.set_row(place, options={"hidden": place > 55})
    assert "They include 5 hidden rows" in " ".join(artmap("train data.xlsx").split())


def test_a_model_that_learned_values_with_their_single_quotes_still_knows_them(artmap):
    rows = [(colour, size, colour == "red") for colour in ("red", "blue") for size in ("big", "small")] * 8
    write("data.csv", rows)
    artmap("train data.csv")
    model = json.loads(Path("m.json").read_text())
    for item in model["encoding"]["inputs"]:  # as version 1 read them
        item["values"] = [f"'{value}'" for value in item["values"]]
    Path("m.json").write_text(json.dumps(model))
    Path("new.csv").write_text("'age','mass'\n" + "'red','big'\n'blue','big'\n" * 5)
    artmap("predict m.json new.csv --output out.csv")
    answers = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert [row["predicted"] for row in answers] == ["True", "False"] * 5

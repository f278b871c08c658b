"""What `artmap predict` writes lines up with what it was given, and can be predicted again."""

import csv

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from artmap_studio.base.errors import UserError
from artmap_studio.cli.main import main
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.writing import write_table


@pytest.fixture
def predict(tmp_path, monkeypatch):
    """Trains on the lines, and gives a function that predicts a text and returns the saved rows."""
    monkeypatch.chdir(tmp_path)

    def trained(lines):
        (tmp_path / "data.csv").write_text("\n".join(lines))
        assert main(["train", "data.csv", "--output", "m.json", "--method", "complete", "--family", "fam"]) == 0

        def run(text, source="new.csv", output="out.csv"):
            if text is not None:
                (tmp_path / source).write_text(text)
            assert main(["predict", "m.json", source, "--output", output]) == 0
            if output.endswith(".xlsx"):
                book = CalamineWorkbook.from_path(tmp_path / output)
                return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
            with (tmp_path / output).open(encoding="utf-8-sig", newline="") as file:
                return list(csv.reader(file))

        return run

    return trained


FIRMS = ["staff,sales,class", *(f"{n % 7 + 20 * (n % 2)},{n % 5}.5,{['small', 'big'][n % 2]}" for n in range(40))]


def test_every_row_under_the_header_is_written_in_place(predict):
    lines = ["firm,staff,sales", "A,2,1.5", ",,", "B,25,2.5", "", "firm,staff,sales", "C,3,0.5", "Total,24,3.5"]
    run, text = predict(FIRMS), "\n".join(["Our firms", *lines, "Source: a register", ""])
    rows = run(text)
    assert [",".join(row[:3]) for row in rows] == [*lines, "Source: a register,,"]
    assert [rows[place][3] for place in (1, 3, 5, 6, 7, 8)] == ["small", "big", "", "small", "big", ""]
    assert rows[2][3] and rows[2][rows[0].index("unlike training")] == "yes"
    assert rows[5][rows[0].index("note")] == "not predicted: the row is the header again"
    assert [row[0] for row in run(text, output="out.xlsx")] == [row[0] if row else "" for row in rows]


def test_in_a_single_column_a_bare_line_is_an_empty_cell(predict):
    run = predict([line.partition(",")[0] + "," + line.rpartition(",")[2] for line in FIRMS])
    assert [row[0] for row in run("staff\n2\n\n25\n\n\n")] == ["staff", "2", "", "25"]


@pytest.mark.parametrize("name", ["probability", "Note", "predicted", "-log p"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_predicting_the_output_again_gives_the_same(predict, name, suffix):
    sign = ["-ve", "+ve"]
    lines = [f"{name},test,class", *(f"0.{n % 3 + 6 * (n % 2)},{sign[n // 2 % 2]},c{n % 4}" for n in range(60))]
    run = predict(lines)
    first = run("\n".join(lines), output=f"1.{suffix}")
    assert [row[-10] for row in first[1:]] == [f"c{n % 4}" for n in range(60)]
    for turn in (1, 2):
        again = run(None, f"{turn}.{suffix}", f"{turn + 1}.{suffix}")
        assert [row[-10:-5] for row in again] == [row[-10:-5] for row in first]
        assert len(set(again[0])) == len(again[0]) == 13 + 10 * turn


def test_a_workbook_too_large_to_save_is_refused(tmp_path, monkeypatch):
    def overflow(_):
        raise xlsxwriter.exceptions.FileSizeError

    monkeypatch.setattr(xlsxwriter.Workbook, "close", overflow)
    with pytest.raises(UserError, match=r"too large.*\.csv"):
        write_table(table_from_columns("t", {"a": [1]}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())

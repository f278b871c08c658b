import datetime
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from artmap_studio.base.errors import UserError
from artmap_studio.data import limits
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.reading import read_table, table_from_columns, table_from_text
from artmap_studio.data.writing import write_table

FIXTURES = Path(__file__).parent.parent / "fixtures"


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Read me").write_column(0, 0, ["About this", "Nothing much"])
        sheet = book.add_worksheet("Data")
        sheet.write(1, 2, "A title")
        sheet.write_row(3, 2, ["x", "typed", "day", "ok", "class"])
        for row in range(12):
            sheet.write_row(4 + row, 2, [row + 0.131, 1.131, datetime.date(2024, 1, row + 1), row > 5])
        sheet.write_formula(5, 2, "=1/0", None, "#DIV/0!")
        sheet.write(4, 3, "2,5")
        sheet.merge_range(4, 6, 9, 6, 1)
        sheet.merge_range(10, 6, 15, 6, "01")
        other = book.add_worksheet("Next month")
        other.write_row(0, 0, ["u", "v"])
        other.write_row(1, 0, [1, 2])
    return path


def test_a_workbook_as_people_lay_it_out(book):
    table = read_table(book)
    assert (table.sheets, table.options.sheet) == (("Read me", "Data", "Next month"), "Data")
    assert (table.names, table.line(0), table.options.header_row) == (("x", "typed", "day", "ok", "class"), 5, 4)
    assert [column.kind for column in table.columns[:4]] == ["number", "number", "date", "text"]
    np.testing.assert_array_equal(table.column("x").numbers[:3], [0.131, np.nan, 2.131])
    assert table.column("typed").numbers[:2].tolist() == [2.5, 1.131]
    assert (table.column("class").labels.values, table.column("class").labels.counts.tolist()) == (("1", "01"), [6, 6])


def test_numbers_typed_as_text_follow_their_own_decimal_mark(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["income", "rate", "real"], ["76.690", "0,5", 1.131], ["950", "2,25", 2.262]]):
            sheet.write_row(row, 0, cells)
    assert [column.numbers[0] for column in read_table(tmp_path / "book.xlsx").columns] == [76690, 0.5, 1.131]


def test_choice_of_sheet(book):
    assert read_table(book, ReadOptions(sheet="next month")).names == ("u", "v")
    assert read_table(book, expected=["v", "u"]).options.sheet == "Next month"
    with pytest.raises(UserError, match=r'no sheet "Gone".*"Data"'):
        read_table(book, ReadOptions(sheet="Gone"))


@pytest.mark.parametrize("name", ["table.xls", "table.ods"])
def test_other_workbook_formats(name):
    table = read_table(FIXTURES / name)
    assert table.names == ("size", "class")
    assert table.column("size").numbers.tolist() == [1.5, 1131, 1.131]
    assert table.column("class").labels.values == ("1", "01", "é")


def test_limits_come_before_unpacking(book, tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as far:
        sheet = far.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write(1_000_000, 16_000, "stray")
    with pytest.raises(UserError, match="last filled cell"):
        read_table(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "MAX_BYTES", book.stat().st_size)
    with pytest.raises(UserError, match="unpacks to"):
        read_table(book)


RISKY = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x", " =1", "-1.0", "+", "-5%", 'a,"b"\nc']


def test_csv_defuses_formulas_but_not_numbers_or_labels(tmp_path):
    write_table(table_from_columns("t", {"=name": RISKY, "label": RISKY}), tmp_path / "out.csv", labels=["label"])
    assert (tmp_path / "out.csv").read_bytes().startswith("\ufeff'=name,label\n".encode())
    table = read_table(tmp_path / "out.csv", ReadOptions(header_row=1))
    assert table.columns[0].cells.to_list() == ["'" + text for text in RISKY[:5]] + RISKY[5:]
    assert table.columns[1].cells.to_list() == RISKY


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    table = table_from_text("x;zip;note;label\n1,5;01234;=1+1;1\n2;12345678901234567;{=A1};2\n")
    write_table(table, tmp_path / "out.xlsx", labels=["label"])
    rows = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1:] == [[1.5, "01234", "=1+1", "1"], [2.0, "12345678901234567", "{=A1}", "2"]]


def test_a_format_that_is_not_written_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"\.xlsx"):
        write_table(table_from_columns("t", {"a": [1]}), tmp_path / "out.xls")
    assert not list(tmp_path.iterdir())

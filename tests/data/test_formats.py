"""Statistics packages' files, Parquet, archives, ARFF's corners and what only an xlsx's XML tells."""

import datetime
import gzip
import io
import zipfile

import numpy as np
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

from artmap_studio.base.errors import UserError
from artmap_studio.data import limits
from artmap_studio.data.reading import read_table, table_from_text
from artmap_studio.data.schema.codes import find_codes
from artmap_studio.data.table import Table

FRAME = pl.DataFrame({"size": [7.85, None, 6.1], "town": ["Oslo", "", "Bern"], "kind": [1, 2, 1]})
CSV = b"size,town,kind\n7.85,Oslo,1\n,,2\n6.1,Bern,1\n"


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)


WRITERS = {
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "sas7bdat": lambda path: pyreadstat.write_sas7bdat(FRAME, path),
    "por": lambda path: pyreadstat.write_por(FRAME, path),
    "old dta": lambda path: pyreadstat.write_dta(FRAME, path, version=10),
    "xpt": lambda path: pyreadstat.write_xport(FRAME, path),
    "parquet": FRAME.write_parquet,
    "narrow parquet": FRAME.cast({"size": pl.Float32, "town": pl.Categorical, "kind": pl.UInt8}).write_parquet,
    "gz": lambda path: path.write_bytes(gzip.compress(CSV)),
    "zip": lambda path: zipped(path, {"a/t.csv": CSV, "__MACOSX/a/._t.csv": "x", "README.txt": "x", "t.pdf": "x"}),
}


def cells(table):
    return [[table.cell(row, place) for place in range(len(table.columns))] for row in range(table.row_count)]


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_reads_as_the_csv_does(tmp_path, kind):
    WRITERS[kind](path := tmp_path / "table")
    table = read_table(path)
    assert [name.lower() for name in table.names] == FRAME.columns
    assert cells(table) == [["7.85", "Oslo", "1"], ["", "", "2"], ["6.1", "Bern", "1"]]
    assert [column.kind for column in table.columns] == ["number", "text", "number"]


@pytest.mark.parametrize("kind", ["sav", "parquet", "gz", "zip"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, kind):
    WRITERS[kind](path := tmp_path / "table")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UserError, match=r"damaged|cannot be read"):
        read_table(path)


def test_value_labels_and_declared_missing_values(tmp_path):
    frame = pl.DataFrame({"sex": [1.0, 2, 9, 1], "scale": [1.0, 3, 5, 4], "age": [30.0, 98, 41, 0]})
    labels = {"sex": {1: "woman", 2: "man", 9: "refused"}, "scale": {1: "low", 5: "high"}, "age": {98: "unknown"}}
    missing = {"sex": [9.0], "age": [0.0, {"lo": 97.0, "hi": 99.0}]}
    pyreadstat.write_sav(frame, tmp_path / "t.sav", variable_value_labels=labels, missing_ranges=missing)
    table = read_table(tmp_path / "t.sav")
    assert cells(table) == [["woman", "1", "30"], ["man", "3", ""], ["", "5", "41"], ["woman", "4", ""]]
    table.write_parquet(file := io.BytesIO())
    assert find_codes(Table.from_bytes(file.getvalue()).column("age")) == (0, 97, 98, 99)
    pyreadstat.write_dta(frame.cast(pl.Int32), tmp_path / "t.dta", variable_value_labels=labels)
    assert read_table(tmp_path / "t.dta").column("sex").labels.values == ("woman", "man", "refused")


def test_parquets_other_types(tmp_path):
    day = datetime.datetime(2024, 1, 31, 10, 5)
    frame = pl.DataFrame({"id": [2**60 + 1], "when": [day], "ok": [True], "tags": [[1, 2]], "took": [day - day]})
    frame.write_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert cells(table) == [[str(2**60 + 1), "2024-01-31 10:05:00", "True", "[1, 2]", "0"]]
    assert table.column("when").kind == "date"


def test_an_archive_holds_one_table_within_the_limit(tmp_path, monkeypatch):
    zipped(path := tmp_path / "t.zip", {"train.csv": CSV, "test.csv": CSV})
    with pytest.raises(UserError, match=r'"train.csv" and "test.csv"'):
        read_table(path)
    monkeypatch.setattr(limits, "MAX_BYTES", 5_000)
    zipped(path, {"t.csv": CSV * 1000})
    (tmp_path / "t.gz").write_bytes(gzip.compress(CSV * 1000))
    for name in ("t.zip", "t.gz"):
        with pytest.raises(UserError, match="unpacks to"):
            read_table(tmp_path / name)


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_a_table_that_does_not_fit_in_memory_is_refused(tmp_path, monkeypatch, kind):
    frame, path = pl.DataFrame(np.ones((100, 10))), tmp_path / "t"
    writers = {"csv": frame.write_csv, "parquet": frame.write_parquet, "xlsx": frame.write_excel}
    writers[kind](path := path.with_suffix(f".{kind}"))
    assert limits.free_memory() > 10**7
    monkeypatch.setattr(limits, "_CELL_BYTES", 10**6)
    monkeypatch.setattr(limits, "free_memory", lambda: 300 * 10**6)
    with pytest.raises(UserError, match=r"needs about [\d,]+ MB of memory, and 300 MB are free"):
        read_table(path)


def test_arff_weights_spaces_and_quoted_question_marks():
    table = table_from_text(
        "@relation r\n@attribute a real\n@attribute b {x y '?'}\n@attribute c {p,q}\n@data\n"
        "1,y,p {2}\n2,'?',q{0.5}\n3 y, q\n{0 4} {3}\n?,?,p, {2}\n"
    )
    assert cells(table) == [["1", "y", "p"], ["2", "?", "q"], ["3", "y", "q"], ["4", "x", "p"], ["", "", "p"]]


@pytest.fixture
def book(tmp_path):
    """Gives a workbook, a sheet with a table at B2, and a function that saves and reads it."""
    book = xlsxwriter.Workbook(tmp_path / "t.xlsx")

    def sheet(title="Data"):
        made = book.add_worksheet(title)
        made.write_row(1, 1, ["code", "size", "kind"])
        for row in range(30):
            made.write_row(2 + row, 1, [7 * row, row + 0.5, "ab"[row % 2]])
        return made

    def read(**options):
        if not book.fileclosed:
            book.close()
        return read_table(tmp_path / "t.xlsx", **options)

    return book, sheet, read


@pytest.mark.parametrize(
    "notes",
    [
        [(name, "number", 0, 100) for name in ("code", "size", "kind", *"abcdefghi")],
        [(f"Step {step}", "Weigh the fruit and write it down") for step in range(12)],
    ],
)
def test_a_sheet_of_notes_is_passed_over(book, notes):
    book, sheet, read = book
    first = book.add_worksheet("About")
    for row, texts in enumerate(notes):
        first.write_row(row, 0, texts)
    sheet()
    lookup = book.add_worksheet("Postcodes")
    for row in range(300):
        lookup.write_row(row, 0, [row, "town", "county"])
    assert read().options.sheet == "Data"
    with pytest.raises(UserError, match='also has "About" and "Postcodes"'):
        read().column("weight")


def test_hidden_rows_are_counted_and_cells_are_as_shown(book):
    book, sheet, read = book
    data = sheet()
    for row in (0, 4, 5):
        data.set_row(row, options={"hidden": True})
    shown = [(7, "000000", "000007"), (1234, r"000\-00", "012-34"), (7.83333333333 / 24, "h:mm", "7:50")]
    shown += [(470 / 86400, "mm:ss", "7:50"), (1.5, "[h]:mm:ss", "36:00:00"), (7, "0.00", "7")]
    for row, (number, number_format, _) in enumerate(shown, 2):
        data.write(row, 1, number, book.add_format({"num_format": number_format}))
    table = read()
    assert (table.row_count, table.hidden) == (30, 2)
    assert [table.cell(row, 0) for row in range(6)] == [text for *_, text in shown]


@pytest.mark.parametrize("value", [0, ""])
def test_formulas_that_were_never_calculated_are_refused(book, value):
    _, sheet, read = book
    data = sheet()
    data.write(1, 4, "double")
    for row in range(2, 32):
        data.write_formula(row, 4, f"=2*C{row + 1}", None, value)
    with pytest.raises(UserError, match=r'"double", from row 3 .* never calculated'):
        read()
    assert read(expected=["size"]).cell(0, 3) == ""


def test_calculated_formulas_and_an_uncalculated_total_are_fine(book):
    _, sheet, read = book
    data = sheet()
    for row in range(2, 32):
        data.write_formula(row, 1, f"=C{row + 1}-0.5", None, row - 2)
    data.write_row(32, 1, ["Total", "=SUM(C3:C32)"])
    assert read().column("code").numbers.tolist() == list(range(30))

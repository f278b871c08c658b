"""The same table, saved in many ways, reads the same. What is ambiguous or broken names its cause."""

import io

import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Cancelled, Job
from artmap_studio.data import limits
from artmap_studio.data.formats import delimited
from artmap_studio.data.options import AmbiguousFile, ReadOptions
from artmap_studio.data.reading import read_table, table_from_columns, table_from_text
from artmap_studio.data.table import Table

NAMES = ["size", "price", "town", "class"]
SIZES = [1.5, 22.25, 3.0, -4.75, 0.5, 6.0, 7.125, 8.5, 9.0, 10.5, 11.0, 12.5]
PRICES = [1131, 950, 20400, 7, 1234567, 88, 5000, 61, 999, 1000, 42, 310]
TOWNS = ["Köln", "Paris", "Köln", "Oslo"] * 3
CLASSES = ["NA", "None", "01", "1"] * 3


def text(separator=",", size=str, price=str, town=str, header=True, end="\n"):
    rows = [NAMES] * header + [
        [size(a), price(b), town(c), d] for a, b, c, d in zip(SIZES, PRICES, TOWNS, CLASSES, strict=True)
    ]
    return "".join(separator.join(row) + end for row in rows)


def comma(number):
    return str(number).replace(".", ",")


def inserted(line, at, into=None):
    lines = (into or text()).splitlines(keepends=True)
    return "".join([*lines[:at], line + "\n", *lines[at:]])


def labels(table, name):
    found = table.column(name).labels
    return [found.values[code] for code in found.codes]


@pytest.fixture
def read(tmp_path):
    def read(contents, expected=(), **options):
        path = tmp_path / "table.csv"
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return read_table(path, ReadOptions(**options), expected=expected)

    return read


FORMS = {
    "plain": text(),
    "semicolons": text(";"),
    "tabs": text("\t"),
    "bars": text("|"),
    "spaces": text(" "),
    "aligned": text("   ", size=lambda x: f"{x:8}", price=lambda x: f"{x:9}"),
    "spaces and tabs": text(" \t"),
    "numpy's header": "# " + text(" "),
    "padded": text(" , "),
    "space after comma": text(", "),
    "space before quote": text(", ", town=lambda x: f'"{x}"'),
    "padded quotes": text(" ; ", town=lambda x: f'"{x}"'),
    "all quoted": "".join(f'"{line}"\n' for line in text('","').splitlines()),
    "decimal commas": text(";", size=comma),
    "decimal commas, tabs": text("\t", size=comma),
    "decimal commas, spaces": text(" ", size=comma),
    "quoted decimal commas": text(size=lambda x: f'"{comma(x)}"'),
    "thousands": text(price=lambda x: f'"{x:,}"'),
    "thousands, tabs": text("\t", price=lambda x: f"{x:,}"),
    "German": text(";", size=comma, price=lambda x: f"{x:,}".replace(",", ".") + " €"),
    "French": text(";", size=comma, price=lambda x: f"{x:,}".replace(",", "\u202f")),
    "Swiss": text(";", price=lambda x: "CHF " + f"{x:,}".replace(",", "'")),
    "accounting": text(size=lambda x: f"(${-x})" if x < 0 else f"${x}", price=lambda x: f'"${x:,.2f}"'),
    "percent": text(size=lambda x: f"{x * 100:g}%"),
    "exponents": text(size=lambda x: f"{x:E}"),
    "real minus": text(size=lambda x: str(x).replace("-", "−")),
    "single quotes": "".join(f"'{line}'\n" for line in text("','").splitlines()),
    "single quotes around text": text(town=lambda x: f"'{x}'"),
    "a unit": text(size=lambda x: f"{x} cm"),
    "a unit and decimal commas": text(
        ";", size=lambda x: f"{comma(x)} cm", price=lambda x: f"{x:,}g".replace(",", ".")
    ),
    "sep line": "sep=;\n" + text(";"),
    "BOM": text().encode("utf-8-sig"),
    "UTF-16": text("\t", end="\r\n").encode("utf-16"),
    "UTF-16 without BOM": text().encode("utf-16-le"),
    "cp1252": text().encode("cp1252"),
    "decomposed accents": text().replace("ö", "o\u0308"),
    "CRLF": text(end="\r\n"),
    "CR": text(end="\r"),
    "CRCRLF": text(end="\r\r\n"),
    "no last line end": text().rstrip(),
    "DOS end mark": text() + "\x1a",
    "title": "Sales, by town\n\n" + text(),
    "title with separators": "Sales;;;\n;;;\n" + text(";", size=comma),
    "title over spaces": "Sales by town\n\n" + text(" "),
    "wordy title": "Sales of all our shops, by town, in the year 2024\n" + text("\t"),
    "details": "Exported by,Kim\nRows,12\nDate,2024-01-31\n\n" + text(),
    "comments": "# one, two, three, four, five\n# six\n" + text(),
    "many comments": '# a "remark, or two\n#\n' * 200 + text(),
    "group names": "Measures,,Facts,\n" + text(),
    "units": inserted("cm,EUR,,", 1),
    "no units": inserted("-,-,,", 1),
    "each line in one cell": "".join(f'"{line}"\n' for line in text().splitlines()),
    "types and roles": inserted("c,c,d,d\n,,,target", 1),
    "aligned, then a tab": text("   ")
    .replace("   K", "\tK")
    .replace("   P", "\tP")
    .replace("   O", "\tO")
    .replace("   t", "\tt"),
    "blank rows": "\n" + inserted("", 3, inserted(",,,", 5, inserted("  ", 7))) + ",,,\n\n",
    "blank columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in text().splitlines()),
    "trailing separators": text(end=",\n"),
    "trailing separators in rows only": text(end=",\n").replace("class,", "class"),
    "totals": text() + "Total,1264255,,\n",
    "notes": text() + "\nSource: our own survey\n",
    "two files joined": inserted(",".join(NAMES), 6),
    "code fence": f"```csv\n{text()}```\n",
    "Markdown": inserted("|---|---|---|---|", 1, "".join(f"| {line} |\n" for line in text(" | ").splitlines())),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(read, form):
    table = read(FORMS[form])
    assert list(table.names) == NAMES
    assert table.column("size").numbers.tolist() == SIZES
    assert table.column("price").numbers.tolist() == PRICES
    assert (labels(table, "town"), labels(table, "class")) == (TOWNS, CLASSES)
    assert not table.ragged


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", "|"])
@pytest.mark.parametrize("above", ["", "A survey\n\n"])
def test_no_header(read, separator, above):
    table = read(above + text(separator, header=False, size=str if separator == "," else comma))
    assert table.names == ("column 1", "column 2", "column 3", "column 4")
    assert table.column("column 1").numbers.tolist() == SIZES
    assert table.options.header_row == 0


@pytest.mark.parametrize(
    ("contents", "names", "rows"),
    [
        ("a,b\n1,x\n", ("a", "b"), 1),
        ("a;b\n1,5;2,5\n", ("a", "b"), 1),
        ("1,5;2,5\n3,5;4,5\n0,1;7,25\n", ("column 1", "column 2"), 3),
        ("body mass\n1\n2\n", ("body mass",), 2),
        ("first name,home town\nAnn Lee,New York\nBo Ek,San Jose\n", ("first name", "home town"), 2),
        ("mass (g, dry);length (mm, total)\n1,5;2,5\n3,5;4\n", ("mass (g, dry)", "length (mm, total)"), 2),
        ("a,tags\n1,x;y;z\n2,x;y;w\n3,u;v;w\n", ("a", "tags"), 3),
        ("a,,a,a (2)\n1,2,3,4\n", ("a", "column 2", "a (3)", "a (2)"), 1),
        ("colour,shape\n" + "red,round\nblue,flat\n" * 6, ("colour", "shape"), 12),
        ("Shapes\ncolour,shape,ok\n" + "red,round,y\nblue,flat,n\n" * 6, ("colour", "shape", "ok"), 12),
        ("red,round\nblue,flat\n" * 6, ("column 1", "column 2"), 12),
        ("400,410,420,class\n" + "0.1,0.3,0.2,a\n0.5,0.2,0.4,b\n" * 3, ("400", "410", "420", "class"), 6),
        ("0,1,2,3\n" + "0.1,0.3,0.2,1\n0.5,0.2,0.4,0\n" * 3, ("0", "1", "2", "3"), 6),
        (
            "town,2019,2020,2021\n" + "".join(f"t{n},{n},{n % 3},7\n" for n in range(30)),
            ("town", "2019", "2020", "2021"),
            30,
        ),
        ('"x" "y"\n"1" 0.5 "a b"\n"2" 0.7 "c"\n', ("row names", "x", "y"), 2),
        ("x,kind\nNA,a\n" + "1,a\n2,b\n" * 3, ("x", "kind"), 7),
        ("x,kind\nabc,a\n" + "1,a\n2,b\n" * 3, ("x", "kind"), 7),
        ("x,y,z,w,kind\n1,,,,\n" + "1,2,3,4,a\n2,3,4,5,b\n" * 3, ("x", "y", "z", "w", "kind"), 7),
        ("1,,,,a\n" + "1,2,3,4,a\n2,3,4,5,b\n" * 3, tuple(f"column {n}" for n in range(1, 6)), 7),
        ("x,rating\n" + "1,good\n2,bad\n" * 3 + "3,average\n", ("x", "rating"), 7),
        ("x,id\nabc,k0\n" + "".join(f"{n}.5,k{n}\n" for n in range(1, 20)), ("x", "id"), 20),
        ("@relation r\n@attribute a real\n@attribute b string\n@data\n1 'x y'\n2 z\n", ("a", "b"), 2),
        ("id,x,y\nA,1,2\nB,3,4\nC,,\n", ("id", "x", "y"), 3),
    ],
)
def test_names_and_rows(read, contents, names, rows):
    table = read(contents)
    assert (table.names, table.row_count) == (names, rows)


def test_expected_names_find_the_header_of_a_short_file(read):
    table = read("Made by,Kim\nFor,Lou\n\nTown,Size\nOslo,small\n", expected=["size", "town"])
    assert (table.names, table.row_count, table.options.header_row) == (("Town", "Size"), 1, 4)


def test_options_override_detection(read):
    table = read("a;b,c\n1;2,3\n4;5,6\n".encode("cp1250"), separator="comma", header_row=0, encoding="cp1250")
    assert labels(table, "column 1") == ["a;b", "1;2", "4;5"]
    assert read("x,y\nu,v\n1,2\n", header_row=2).names == ("u", "v")


@pytest.mark.parametrize(("cell", "point", "with_comma"), [("1,131", 1131, 1.131), ("1.131", 1.131, 1131)])
def test_a_number_that_reads_two_ways_is_asked_about(read, cell, point, with_comma):
    contents = f"x;y\n12;a\n{cell};b\n"
    with pytest.raises(AmbiguousFile, match=r"line 3.*--decimal point.*--decimal comma") as caught:
        read(contents)
    assert (caught.value.option, list(caught.value.choices)) == ("decimal", ["point", "comma"])
    assert read(contents, decimal="point").column("x").numbers[1] == point
    assert read(contents, decimal="comma").column("x").numbers[1] == with_comma
    assert read(contents, expected=["y"]).column("x").kind == "text"  # a column that nobody uses raises no question


def test_other_cells_settle_the_decimal_mark(read):
    assert read("x;y\n1,131;0,5\n2;1\n").column("x").numbers[0] == 1.131
    assert read("x\ty\n1,131\t0.5\n2\t1\n").column("x").numbers[0] == 1131
    with pytest.raises(AmbiguousFile):
        read("x;y\n1,131;0.5\n2;1\n")
    assert read("x,y\n1.131,a\n2,b\n").column("x").numbers[0] == 1.131
    late = "x;y\n" + "5;a\n" * 9000 + "1,131;a\n2,5;b\n"
    assert read(late).column("x").numbers[-2:].tolist() == [1.131, 2.5]


def test_missing_words_and_strays(read):
    cells = ["1", "", "?", "NA", "n/a", "#DIV/0!", "oops", "inf", *map(str, range(40))]
    table = read("x,y\n" + "".join(f"{cell},a\n" for cell in cells))
    column = table.column("x")
    assert column.kind == "number"
    assert np.isnan(column.numbers[1:8]).all()
    assert [table.line(row) for row in column.stray_rows] == [8, 9]


@pytest.mark.parametrize("quote", ["", '"', ' "'])
def test_ragged_rows_are_reported_with_their_lines(read, quote):
    contents = text(town=lambda x: f"{quote}{x}{quote.strip()}")
    table = read(inserted("1,2,5,Oslo,1", 3, inserted("4,Oslo,1", 6, contents)))
    assert {table.line(row): why for row, why in table.ragged.items()} == {
        4: "has 5 cells, not 4",
        8: "has 3 cells, not 4",
    }


def test_a_long_row_is_seen_even_if_its_last_cell_is_empty(read):
    assert list(read("x,y,note\n1,2,\n3,4,ok\n1,5,2,\n6,7,\n").ragged) == [2]
    assert not read("x,y\n1,a\n2,b,\n3,a\n").ragged


def test_rows_may_leave_out_their_empty_last_cells(read):
    table = read("x,y,note\n1,a\n2,b,fine\n3,a\n")
    assert not table.ragged
    assert labels(table, "note") == ["", "fine", ""]


@pytest.mark.parametrize("piece", [7, 1 << 20])
def test_quotes_and_line_breaks_in_cells(read, monkeypatch, piece):
    monkeypatch.setattr(delimited, "_PIECE", piece)
    table = read('x,y\n1,"a,\nb"\n2,"say ""hi"""\n\n3,""\n4,5" nail\n5,6" nail\n')
    assert labels(table, "y") == ["a,\nb", 'say "hi"', "", '5" nail', '6" nail']
    assert [table.line(row) for row in range(5)] == [2, 4, 6, 7, 8]


def test_an_accent_far_down_the_file(read):
    contents = "x,y\n" + "1,a\n" * 100_000 + "2,é\n"
    assert [labels(read(contents.encode(name)), "y")[-1] for name in ("cp1252", "utf-8")] == ["é", "é"]


def test_another_code_page_is_asked_about(read):
    contents = ("x,город\n" + "1,Москва\n2,Казань\n" * 5).encode("cp1251")
    with pytest.raises(AmbiguousFile, match="--encoding cp1251"):
        read(contents)
    assert read(contents, encoding="cp1251").names == ("x", "город")


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        ("", {}, "is empty"),
        (" \n,,\n", {}, "is empty"),
        ("a,b\n", {}, "no rows"),
        ('a,b\n1,"x\n2,y\n3,z\n', {}, "Line 2 .* quote"),
        ('a,b\n1,"x\n2,"y"\n3,z\n', {}, "Line 2 .* quote"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", {}, "2 column names, but most rows"),
        ("a,b\n1,2\n", {"header_row": 9}, "Line 9"),
        ("a,b\n1,2\n", {"encoding": "klingon"}, "not a known encoding"),
        (b"a,b\n1,\xe9\n", {"encoding": "utf-8"}, "not utf-8 text on line 2"),
        (b"%PDF-1.7\n%\xe2\xe3", {}, "application/pdf"),
        (b"\x1f\x8b\x08", {}, "damaged"),
        ("+1 1:8 2:4\n-1 1:6 4:0.5\n+1 3:7\n", {}, "LIBSVM"),
        ("a,b\n1,2\n", {"first_row": 9}, "cannot start on line 9"),
        ('[{"a": 1}]', {}, "JSON"),
        (b"PK\x03\x04 and no more", {}, "damaged"),
        (bytes(range(256)) * 20, {}, "not a text file|encoding"),
    ],
)
def test_bad_files_name_the_cause(read, contents, options, message):
    with pytest.raises(UserError, match=message):
        read(contents, **options)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(UserError, match="no file"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(UserError, match="folder"):
        read_table(tmp_path)


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_BYTES"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(UserError, match="the limit is"):
        read(text())


def test_progress_and_cancel(monkeypatch):
    monkeypatch.setattr(delimited, "_PIECE", 50)
    fractions = []

    def watch(_, fraction):
        fractions.append(fraction)
        if len(fractions) == 4:
            job.cancel()

    job = Job(watch)
    with pytest.raises(Cancelled):
        table_from_text(text(), job=job)
    assert fractions[-3] < fractions[-2] < fractions[-1] < 1


def test_arff(read):
    table = read(
        "% about\n@RELATION r\n@attribute 'leaf size' INTEGER\n@attribute when date \"yyyy-MM-dd\"\n"
        "@attribute class {'é, a', 2}\n\n@data\n2.7, 2024-01-31, 'é, a' % why\n% skip\n?,?,2,{3}\n{0 5}\n{2 2}\n"
    )
    assert table.names == ("leaf size", "when", "class")
    np.testing.assert_array_equal(table.columns[0].numbers, [2.7, np.nan, 5, 0])
    assert labels(table, "class") == ["é, a", "2", "é, a", "2"]
    assert table.line(1) == 10
    plain = read("@relation r\r\n@attribute a {1,2}\r\n@attribute b real\r\n@data\r\n1,3\r\n?,4\r\n2\r\n")
    assert ([column.kind for column in plain.columns], labels(plain, "a")) == (["text", "number"], ["1", "", "2"])
    assert list(plain.ragged) == [2]


def test_columns_in_memory():
    numbers = np.arange(6, dtype=np.float32).reshape(3, 2)
    table = table_from_columns("t", {"a": numbers[:, 0], "b": [1, None, 2.5], "c": ["x", None, float("nan")]})
    assert np.shares_memory(table.column("a").numbers, numbers)
    assert [[table.cell(row, place) for place in range(3)] for row in range(3)] == [
        ["0", "1", "x"],
        ["2", "", ""],
        ["4", "2.5", ""],
    ]
    with pytest.raises(UserError, match="differ in length"):
        table_from_columns("t", {"a": [1], "b": [1, 2]})


def test_a_table_survives_storage(read):
    table = read("Title\n" + inserted("1;2", 4, text(";", size=comma)))
    table.write_parquet(file := io.BytesIO())
    again = Table.from_bytes(file.getvalue())
    for part in ("name", "path", "names", "options", "given", "skipped", "ragged"):
        assert getattr(again, part) == getattr(table, part)
    assert (again.column("size").numbers[0], again.cell(0, 0), again.line(0)) == (1.5, "1,5", 3)
    with pytest.raises(UserError, match="damaged"):
        Table.from_bytes(file.getvalue()[:-20])


def test_one_column_of_decimal_commas(read):
    table = read("x\n0,5\n10,5\n12\n")
    assert (table.names, table.column("x").numbers.tolist()) == (("x",), [0.5, 10.5, 12])


@pytest.mark.parametrize("last", ["?,", "NA,", ",?"])
def test_a_last_row_of_missing_cells_is_no_note(read, last):
    assert read(f"x,z\n1,2\n3,4\n{last}\n").row_count == 3


@pytest.mark.parametrize(("cells", "other"), [(("8,875", "9,25"), "1"), (("8,875", "9,250"), "1,5")])
def test_numbers_among_many_words_keep_their_decimal_comma(cells, other):
    lines = [f"{cell};{other};{'ab'[row % 2]}" for row, cell in enumerate([*cells, "lost", "late", "refused"] * 4)]
    column = table_from_text("\n".join(["size;age;class", *lines])).column("size")
    assert (column.kind, column.numbers[:2].tolist()) == ("text", [8.875, 9.25])


@pytest.mark.parametrize(("mark", "slip"), [(".", "2,5"), (",", "2.5")])
def test_one_slip_does_not_turn_a_columns_decimals_into_thousands(mark, slip):
    cells = [f"{1 + row % 8}{mark}{101 + row}" for row in range(100)]

    def read(other):
        return table_from_text("\n".join(["size\tother", *(f"{cell}\t{other}" for cell in [*cells, slip])]))

    assert read(f"1{mark}5").column("size").numbers[[0, -1]].tolist() == [1.101, 2.5]
    with pytest.raises(AmbiguousFile, match="can be read in two ways"):
        read("a")


def test_a_first_row_that_awaits_its_numbers_is_no_row_of_units():
    table = table_from_text("name,x,z\nAl,tbd,Unknown\nBo,90,5\nCy,10,5\nDi,30,6")
    assert (table.cell(0, 0), table.skipped) == ("Al", ())


@pytest.mark.parametrize("first", ["<0.5,>9", "inf,-inf", "1.5 kg,7:50"])
def test_a_first_row_of_limits_or_units_is_data(first):
    table = table_from_text(f"x,z\n{first}\n90,5\n10,5\n30,6", expected=["x", "z"], every_row=True)
    assert (table.row_count, table.ragged) == (4, {})

"""Workbooks are filled in as a colleague would, and calculated by LibreOffice, which starts once for all of them."""

import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from artmap_studio.base.errors import UserError
from artmap_studio.cli.main import main
from artmap_studio.data.encoding.encoder import CategoryEncoding, NumberEncoding
from artmap_studio.data.reading import table_from_columns
from artmap_studio.export.excel import workbook
from artmap_studio.export.formats import export_model
from artmap_studio.model.decision import Decision
from artmap_studio.model.modelfile import save_model
from tests.checklist.cards import churn
from tests.export.running import labels_of
from tests.export.samples import AWKWARD, CHECKLISTS, as_text, churn_cells, columns, decided, made, number

openpyxl = pytest.importorskip("openpyxl")
ROWS = 100  # that are ready in most of these workbooks, to be quick
PATTERNS = ("a*", "a?", "ab", "~", '"', "Red", "red", "", "1", "2.5", "01", "TRUE", ">5", "=1+1", "a.", "two\nlines")
# Each is in Excel 2010, but for NUMBERVALUE, of 2013.
FUNCTIONS = """ABS AND CHAR CHOOSE COLUMN COUNTA COUNTIF EXACT EXP FIND IF IFERROR INDEX ISLOGICAL ISNUMBER LEFT LEN LN
LOWER MATCH MAX MEDIAN MID MIN NOT OR REPT RIGHT ROW SIGN SQRT SUBSTITUTE SUM SUMPRODUCT TRIM _xlfn.NUMBERVALUE"""


def people():
    cells = columns(*AWKWARD, rows=ROWS, seed=1)
    for name in AWKWARD[0][:3]:
        cells[name] = [cell and float(cell) for cell in cells[name]]
    cells[AWKWARD[0][3]][:7] = ["RED", " red", "dark  green", "ÉMERAUDE", "never seen", "N/A", "*"]
    cells[AWKWARD[0][4]][:4] = [1, "More", None, 2.5]
    cells[AWKWARD[0][1]][:5] = [-5, 1e30, "NA", "unknown", 1e200]
    return {name: [*cells[name][:20], None, *cells[name][21:]] for name in reversed(AWKWARD[0])}


def one_column(item, cells, decimal="point"):
    """The probability tells each feature apart."""
    classifier = made(item, decimal=decimal)
    weights = np.random.default_rng(0).random((2, classifier.network.features), np.float32)
    weights[:, 0] = 0, 1
    network = replace(classifier.network, weights=np.tile(weights, 2))
    return replace(classifier, networks=(network,)), {item.column: cells}


def cases():
    scale = NumberEncoding("x", (-10.0, 0.0, 2.0, 5000.0), (0.0, 0.2, 0.6, 1.0), 0.7, True, limits=True)
    numerals = ["1.5", "1,5", "1,131", "1.131", "0,131", "-3", " 12 ", "12%", "$3", "4 €", "<0.5", "≥ 2", "?", "n/a", 7]
    spellings = [*PATTERNS, "abc", "aa", "*", "?", "RED", "AB ", 1, 2.5, "1.0", "2,50", 6, None, "NA", "ab"]
    tied = made(number(), labels=(2, 1, 0), corners=(0.5, 0.5, 0.5))
    return {
        "fam": (decided("shifts", ("fam",), True), people()),
        "eam": (decided("certainty", ("eam",), True), people()),
        "gam": (decided("costs", ("gam",), True), people()),
        "vote": (decided("shifts", ("gam", "fam", "eam"), True), people()),
        "checklist": (CHECKLISTS["certainty"], churn_cells(ROWS)),
        "patterns": one_column(CategoryEncoding("a*", PATTERNS), spellings),
        "gaps": one_column(CategoryEncoding("x", ("a", "NA", "", "?")), ["NA", None, "?", "n/a", " ", "b", "a"]),
        "truth": one_column(CategoryEncoding("x", ("True", "False")), [True, False, "TRUE", 1]),
        "point": one_column(scale, [*numerals, "1,234.5", "see order 818", "#DIV/0!"]),
        "comma": one_column(scale, [*numerals, "1.234,5"], "comma"),
        "units": one_column(replace(scale, units=("kg", "*"), missing_codes=(-9.0,)), ["2 kg", "<1kg", "3*", -9, "-9"]),
        "times": one_column(replace(scale, duration=2), ["7:50", "1:02:03.5", "0:01,5", ">9:00", "45"]),
        "winner": (replace(tied, decision=Decision(shifts=(0.0, 1.0, 1.0))), {"x": [0.1]}),
        "first": (replace(tied, decision=Decision(shifts=(1.0, 1.0, 0.0))), {"x": [0.1]}),
        "notes": (
            made(number(), CategoryEncoding("y", ("a", "b"))),
            {"x": [0.5, "1/2", "soon", 7, None, 0.5], "y": ["a", "a", "a", "a", None, "c"]},
        ),
        "renamed": (made(number()), {"X2": [0.5]}),
        "empty": (churn(), {}),
    }


def sheet_rows(path, name):
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False)


@pytest.fixture(scope="module")
def calculated(tmp_path_factory):
    """By name: the classifier, its cells, and the calculated columns of Predict by heading."""
    if not (office := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    folder, given = tmp_path_factory.mktemp("workbooks"), cases()
    for name, (classifier, cells) in given.items():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(workbook, "_ROWS", (max(map(len, cells.values()), default=0) + 2,) * 2)
            export_model(classifier, "excel", folder / f"{name}.xlsx")
        book = openpyxl.load_workbook(folder / f"{name}.xlsx")  # it drops the cached values
        for place, (heading, column) in enumerate(cells.items(), 1):
            for row, value in enumerate((heading, *column), 1):
                cell = book["Predict"].cell(row, place, value)
                cell.data_type = "s" if isinstance(value, str) else cell.data_type
        book.save(folder / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*command, *(f"{name}.xlsx" for name in given)], cwd=folder, check=True, timeout=600)
    sheets = {name: sheet_rows(folder / "done" / f"{name}.xlsx", "Predict") for name in given}
    found = {name: {column[0]: column[1:] for column in zip(*rows, strict=True)} for name, rows in sheets.items()}
    return {name: (*given[name], found[name], folder / "done" / f"{name}.xlsx") for name in given}


@pytest.mark.parametrize(
    "name",
    [
        "fam",
        "eam",
        "gam",
        "vote",
        "checklist",
        "patterns",
        "gaps",
        "truth",
        "point",
        "comma",
        "units",
        "times",
        "winner",
        "first",
    ],
)
def test_a_workbook_gives_the_apps_answer_on_every_row(calculated, name):
    classifier, cells, found, _ = calculated[name]
    classifier = classifier.standalone()
    x = classifier.encoder.encode(table_from_columns("cells", as_text(cells), decimal=classifier.encoder.decimal))
    answers = classifier.answer(x)
    assert [label or None for label in found["predicted"][: len(x) + 1]] == [*labels_of(classifier, answers), None]
    np.testing.assert_allclose(found["probability"][: len(x)], answers.probability, atol=2e-4)
    assert [note.startswith("No answer") for note in found["note"][: len(x)]] == answers.referred.tolist()
    if name == "checklist":
        assert list(found["points: list 2"][: len(x)]) == classifier.checklist.scores(x)[:, 2].tolist()


def test_odd_rows_get_a_note(calculated):
    found = calculated["notes"][2]
    assert found["note"][:6] == (
        "",
        "No answer: type x as a plain number.",
        "x is not a number, so it counts as empty.",
        "x is outside the training range.",
        "2 cells are empty.",
        "y has a value that training lacked.",
    )
    assert [bool(label) for label in found["predicted"][:6]] == [True, False, True, True, True, True]
    found = calculated["renamed"][2]
    assert (found["predicted"][0], found["note"][0]) == ("", "No answer: row 1 lacks the heading x.")


def test_cached_values_are_those_that_calculating_gives(calculated, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_ROWS", (2, 2))
    export_model(churn(), "excel", tmp_path / "model.xlsx")
    for name in ("Predict", "Numbers", "Working"):
        assert sheet_rows(tmp_path / "model.xlsx", name) == sheet_rows(calculated["empty"][3], name)


def test_the_layout_and_that_no_text_of_the_users_is_in_a_formula(tmp_path):
    save_model(classifier := decided("shifts", awkward=True), tmp_path / "m.json")
    assert main(["export", str(tmp_path / "m.json"), "--format", "excel", "--output", str(tmp_path / "m.xlsx")]) == 0
    book, count = openpyxl.load_workbook(tmp_path / "m.xlsx", read_only=True), len(classifier.encoder.columns)
    assert book.sheetnames == ["Predict", "Model", "About", "Numbers", "Working"]
    rows = list(book["Predict"].values)
    assert rows[0][: count + 2] == (*classifier.encoder.columns, "predicted", "probability")
    assert all(row[0] is None and row[count].startswith("=") for row in rows[1:201])
    with zipfile.ZipFile(tmp_path / "m.xlsx") as archive:
        assert archive.read("xl/worksheets/sheet1.xml").count(b'type="list"') == 6
        sheets = [archive.read(f"xl/worksheets/sheet{place}.xml").decode()[:200_000] for place in range(1, 6)]
    formulas = " ".join(re.findall("<f>(.*?)</f>", "".join(sheets)))
    assert "<f>" not in sheets[1] + sheets[2] and not re.search("1\\+1|размер|svg|Dark", formulas)
    assert set(re.findall(r"([A-Za-z_.]+)\(", formulas)) <= set(FUNCTIONS.split())


def test_a_model_that_is_too_large_is_refused(tmp_path):
    with pytest.raises(UserError, match="at most 500 categories, and this model has 501"):
        export_model(made(number(), labels=[0] * 501, corners=[0.5] * 501), "excel", tmp_path / "m.xlsx")
    assert not list(tmp_path.iterdir())

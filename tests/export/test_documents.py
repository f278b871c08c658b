import csv
from dataclasses import replace
from html.parser import HTMLParser
from zipfile import ZipFile

import numpy as np
import pytest

from artmap_studio.cli.main import main
from artmap_studio.data.dataset import Sources
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.reading import read_table, table_from_columns
from artmap_studio.data.schema.suggestions import suggest_plan
from artmap_studio.data.writing import write_table
from artmap_studio.evolution.settings import Settings
from artmap_studio.explain.rules import describe_categories
from artmap_studio.export.charts import axis
from artmap_studio.export.formats import FORMATS, export_model
from artmap_studio.export.report import report
from artmap_studio.model.modelfile import read_model, save_model
from artmap_studio.model.training.trainer import train
from artmap_studio.project import Project, SavedRun, read_project, save_project
from tests.export.samples import AWKWARD, made, number, trained


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.open, self.tags, self.attributes, self.texts = [], [], set(), []
        self.feed(text)
        assert self.open == []

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}
        self.open += [] if tag == "meta" else [tag]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, text):
        self.texts.append(text)


@pytest.mark.parametrize("method", ["refined", "validated"])
def test_the_report_is_whole_and_keeps_text_as_text(method):
    sources, run = trained("auto", method, True)
    page = Page(report(run, sources, "<script>x</script>"))
    assert {*AWKWARD[0], *AWKWARD[1], "<script>x</script>", f"{run.test.accuracy:.1%}", "Seed"} <= set(page.texts)
    assert page.tags.count("svg") >= 4
    assert "script" not in page.tags and not {"src", "href"} & page.attributes


def test_a_report_of_many_classes_and_no_test_rows():
    rng, y = np.random.default_rng(0), np.arange(400) % 40
    sources = Sources(table_from_columns("many", {"x": y + rng.normal(0, 1, 400), "class": y}))
    plan = suggest_plan(sources.table, "class").with_split(test_share=0)
    run = train(sources, plan, Settings(family="fam", method="one-epoch"))
    texts = Page(report(run, sources)).texts
    assert {"Commonest mistakes", "Scores on validation rows"} <= set(texts) and "Test accuracy" not in texts


@pytest.mark.parametrize(
    ("values", "percent", "labels"),
    [([1, 9], False, "0 2 4 6 8 10"), ([3, 3], False, "2 3"), ([0.81, 0.93, np.nan], True, "80% 85% 90% 95%")],
)
def test_axes_have_round_ticks(values, percent, labels):
    assert [label for _, label in axis("", np.array(values, float), percent).ticks] == labels.split()


def test_rules_in_each_layout(tmp_path):
    classifier = trained("fam", "paper", True)[1].classifier
    rules, paths = describe_categories(classifier), {end: tmp_path / f"r{end}" for end in FORMATS["rules"].suffixes}
    for path in paths.values():
        export_model(classifier, "rules", path)
    sheet = read_table(paths[".xlsx"], ReadOptions(header_row=1))
    cells = [[sheet.cell(row, column) for column in range(3)] for row in range(sheet.row_count)]
    assert cells == [[str(rule.number), rule.label, rule.text] for rule in rules]
    with paths[".csv"].open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)
    assert set(AWKWARD[1]) <= set(Page(paths[".html"].read_text("utf-8")).texts)
    markdown = paths[".md"].read_text("utf-8")
    assert markdown.count("\n| ") == len(rules) + 2 and "<b>" not in markdown
    for path in (paths[".txt"], paths[".md"], paths[".csv"], paths[".html"]):
        assert "not rules" in path.read_text("utf-8")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runs = tuple(SavedRun(family, *trained(family)[::-1]) for family in ("fam", "gam"))
    save_project(Project(runs=runs, current=0), tmp_path / "p.artmap")
    save_model(runs[0].run.classifier, tmp_path / "m.json")
    return tmp_path


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "excel"])
def test_the_command_writes_each_format_by_flag_or_by_name(folder, name):
    named = folder / f"out{FORMATS[name].suffix}"
    assert main(["export", "m.json", "--format", name, "--output", named.name]) == 0
    first = named.read_bytes()
    assert main(["export", "p.artmap", "--output", named.name]) == 0
    assert first and named.read_bytes() == first


@pytest.mark.parametrize("name", ["python", "c", "onnx", "excel", "rules"])
def test_exports_carry_the_caveats(name, tmp_path):
    classifier, path = made(number()), tmp_path / ("out.txt" if name == "rules" else "out")
    provenance = replace(classifier.provenance, caveats=("Patients repeat */ \n across parts.",))
    export_model(replace(classifier, provenance=provenance), name, path)
    content = ZipFile(path).read("xl/sharedStrings.xml") if name == "excel" else path.read_bytes()
    assert b"Patients repeat" in content


def test_a_projects_run_can_learn_from_all_rows_first(folder):
    assert main(["export", "p.artmap", "--run", "2", "--all-rows", "--output", "all.json"]) == 0
    model, before = read_model(folder / "all.json"), trained("gam")[1].classifier
    assert (model.network.family_name, model.provenance) == ("gam", replace(before.provenance, fitted_on="all"))
    assert main(["export", "all.json", "--output", "all.py"]) == 0
    assert "an estimate" in (folder / "all.py").read_text("utf-8").replace("\n# ", " ")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("m.json --format python --output m.json", "one of the input files"),
        ("m.json --output out.xyz", "suggests no format"),
        ("m.json --format report --output out.html", "need a project"),
        ("m.json --output nowhere/out.h", "does not exist"),
        ("none.json --output out.h", "Cannot read"),
        ("p.artmap --run best --output out.h", 'It has "fam" and "gam"'),
    ],
)
def test_mistakes_get_one_message_and_no_file(folder, capsys, words, message):
    assert main(["export", *words.split()]) == 1
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in folder.iterdir()) == ["m.json", "p.artmap"]


def test_train_saves_a_project_and_the_same_report_as_export(folder):
    write_table(trained()[0].table, folder / "rows.csv")
    assert main(["train", "rows.csv", "--method", "one-epoch", "--project", "t.artmap", "--report", "a.html"]) == 0
    assert read_project(folder / "t.artmap").settings.method == "one-epoch"
    assert main(["export", "t.artmap", "--output", "b.html"]) == 0
    first, second = ((folder / name).read_text("utf-8") for name in ("a.html", "b.html"))
    assert second.replace("<bdi>Run 1</bdi>. ", "") == first

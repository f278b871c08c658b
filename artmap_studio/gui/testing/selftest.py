"""`artmap-studio --self-test`: the real window does the main job, and then every part of the product is used once.

A bundle that lacks a module or a resource fails here. All files, preferences included, go to a temporary folder.
"""

import csv
import gzip
import runpy
import sys
import tempfile
import traceback
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import perf_counter

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.folders import shipped
from artmap_studio.data.generators.catalogue import GENERATORS, GeneratorSettings, generate
from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.data.reading import read_table, table_from_text
from artmap_studio.data.writing import write_table
from artmap_studio.evaluate.baselines.comparison import compare_on_test_rows
from artmap_studio.evaluate.folds import cross_validated
from artmap_studio.evolution.settings import METHODS, Settings
from artmap_studio.experiments.comparison import comparison
from artmap_studio.experiments.datasets import from_words
from artmap_studio.experiments.running.runner import run_experiment
from artmap_studio.experiments.settings import ExperimentSettings
from artmap_studio.gui import help
from artmap_studio.gui.pages.catalogue import PAGES
from artmap_studio.gui.pages.results.export_dialog import CHOICES
from artmap_studio.gui.pages.results.questions import VIEWS
from artmap_studio.gui.testing.driver import Driver, driving, drop

_ROWS = 240
_FLOOR = 0.9  # the classes below do not overlap


def self_test() -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name, driving(Path(name)) as driver:
        checks = _Checks(driver, Path(name))
        failures = sum(not _holds(check, driver) for check in checks.all())
    _print(f"{failures} of {len(checks.all())} checks failed." if failures else "All checks held.")
    return int(failures > 0)


def _holds(check: Callable[[], None], driver: Driver) -> bool:
    start, script, fault = perf_counter(), driver.script, ""
    try:
        check()
        driver.wait_until_idle()
    except Exception:
        fault = traceback.format_exc()
    fault += "".join(f"The window said: {message}\n" for message in script.told)
    fault += "".join(line for bug in script.bugs for line in traceback.format_exception(bug))
    for notes in (script.answers, script.told, script.bugs):
        notes.clear()
    _print(
        f"{'FAILED' if fault else 'ok':<7}{check.__name__.replace('_', ' ')} ({perf_counter() - start:.1f} s)\n{fault}"
    )
    return not fault


def _print(text: str) -> None:
    with suppress(OSError):  # a windowed program may have nowhere to write
        print(text.rstrip().encode("ascii", "backslashreplace").decode(), file=sys.stdout, flush=True)


def _require(condition: object, what: str) -> None:
    """Not `assert`, which an optimised bundle would drop."""
    if not condition:
        raise AssertionError(f"Expected {what}.")


def _write_rows(rows: list[dict[str, str]], path: Path) -> None:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    path.write_text("".join(",".join(line) + "\n" for line in lines), encoding="utf-8")


class _Checks:
    def __init__(self, driver: Driver, folder: Path) -> None:
        self._driver, self._studio, self._folder = driver, driver.studio, folder
        self._data = folder / "fleurs d'été.csv"
        self._rows = [
            {
                "length": f"{3 * (row % 3) + row * 37 % 101 / 100:.2f}",
                "width": "" if row == 7 else f"{20 * (row % 3 == 1) + row * 53 % 97 / 10:.1f}",
                "soil": ("clay", "sand")[row // 3 % 2],
                "kind": ("aster", "œillet", "rose")[row % 3],
            }
            for row in range(_ROWS)
        ]

    def all(self) -> list[Callable[[], None]]:
        return [
            self.open_a_file, self.evolve, self.every_view_of_the_results, self.every_export, self.predict,
            self.every_reader, self.every_example_and_generator, self.every_family_and_method, self.baselines,
            self.a_checklist, self.voters_and_a_cutoff, self.folds, self.add_rows,
            self.save_and_reopen_a_project, self.an_experiment, self.every_page_and_the_manual,
        ]  # fmt: skip

    def open_a_file(self) -> None:
        _write_rows(self._rows, self._data)
        drop(self._driver.window, self._data)
        self._driver.wait_until_idle()
        _require(self._studio.plan and self._studio.plan.target == "kind", "the last column as the target")

    def evolve(self) -> None:
        page = self._driver.go("evolve")
        page.start.click()
        self._driver.wait_until_idle()
        kept = self._studio.current
        _require(kept and kept.run.test and kept.run.test.accuracy >= _FLOOR, "an accurate network")
        _require(" rows" in page.headline.text(), "the result on the page")  # test rows, or the folds' once they come
        _require(page.run_plots.map.image(".png").startswith(b"\x89PNG"), "a PNG of the map")
        _require(b"<svg" in page.run_plots.map.image(".svg"), "an SVG of the map")

    def every_view_of_the_results(self) -> None:
        page = self._driver.go("results")
        kept = self._studio.current
        for name in (name for name, entry in VIEWS.items() if kept and entry.applies(kept.run)):
            _require(page.view(name), f"the view {name}")
            self._driver.wait_until_idle()

    def every_export(self) -> None:
        page = self._driver.go("results")
        for name, item in CHOICES.items():
            for suffix in item.suffixes:
                path = self._folder / f"{name}{suffix}"
                path.unlink(missing_ok=True)
                self._driver.script.answers.append(path)
                page.export_button.click()
                page.export_dialog.choices[name].click()
                page.export_dialog.save_button.click()
                self._driver.wait_until_idle()
                _require(path.exists() and path.stat().st_size > 50, f"the file {path.name}")
        with zipfile.ZipFile(self._folder / "excel.xlsx") as book:
            formulas = sum(book.read(name).count(b"</f>") for name in book.namelist())
        _require(formulas >= 400, "a workbook with formulas for 200 rows")
        predict = runpy.run_path(str(self._folder / "python.py"))["predict"]
        self._require_right([predict(row) for row in self._rows])

    def predict(self) -> None:
        output = self._folder / "predictions.csv"
        for path in (self._folder / "json.json", self._data):
            drop(self._driver.window, path)
            self._driver.wait_until_idle()
        _require(self._studio.session.opened, "the exported model to open")
        self._driver.script.answers.append(output)
        self._driver.window.page("predict").save_button.click()
        self._driver.wait_until_idle()
        with output.open(encoding="utf-8-sig", newline="") as file:
            self._require_right([row["predicted"] for row in csv.DictReader(file)])

    def every_reader(self) -> None:
        import polars as pl
        import pyreadstat

        text = "size,café\n1.5,no\n2.5,yes\n3.5,no\n4.5,yes\n"
        files = {
            "western.csv": text.replace(",", ";").replace(".", ",").encode("cp1252"),
            "unicode.tsv": text.replace(",", "\t").encode("utf-16"),
            "spaces.txt": text.replace(",", "  ").encode(),
            "weka.arff": (
                "@relation r\n@attribute size numeric\n@attribute café {no,yes}\n@data\n" + text.partition("\n")[2]
            ).encode(),
            "packed.csv.gz": gzip.compress(text.encode()),
        }
        for name, content in files.items():
            (self._folder / name).write_bytes(content)
        pasted = table_from_text(text.replace(",", "\t"))
        write_table(pasted, self._folder / "book.xlsx")
        frame = pl.read_csv(text.encode())
        frame.write_parquet(self._folder / "columns.parquet")
        pyreadstat.write_sav(frame, self._folder / "survey.sav")
        pyreadstat.write_dta(frame, self._folder / "survey.dta")
        with zipfile.ZipFile(self._folder / "packed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("table.csv", text)
        written = ("book.xlsx", "columns.parquet", "survey.sav", "survey.dta", "packed.zip")
        paths = [self._folder / name for name in (*files, *written)]
        paths += [shipped("resources") / "samples" / name for name in ("sample.xls", "sample.ods")]
        for table in (pasted, *map(read_table, paths)):
            numbers, labels = table.column("size").numbers.tolist(), table.column("café").labels.values
            _require((numbers, labels) == ([1.5, 2.5, 3.5, 4.5], ("no", "yes")), f"{table.name} to read right")
        pyreadstat.write_xport(frame.select("size"), self._folder / "trial.xpt")  # its names cannot have accents
        _require(read_table(self._folder / "trial.xpt").column("size").numbers[0] == 1.5, "a SAS file to read right")

    def every_example_and_generator(self) -> None:
        for example in EXAMPLES:
            _require(len(example.load().column(example.target).labels.values) > 1, f"classes in {example.title}")
        for name in GENERATORS:
            _require(generate(GeneratorSettings(name, 100)).row_count == 100, f"100 rows of {name}")

    def every_family_and_method(self) -> None:
        for method in METHODS:
            for family in FAMILY_TITLES:
                run = self._driver.train(method=method, family=family, effort="quick", generations=10).run
                made = run.classifier.network.family_name
                _require(made == family and run.validation.accuracy >= _FLOOR, f"{method} to learn with {family}")

    def baselines(self) -> None:
        kept, dataset = self._studio.current, self._studio.dataset
        _require(kept and dataset, "a run")
        if kept and dataset:
            *_, comparison = compare_on_test_rows(kept.run, dataset)
            learned = sum(each.scores.accuracy >= _FLOOR for each in comparison.entrants)
            _require(learned == len(comparison.entrants) - 1 == 6, "all but the majority class to learn")

    def a_checklist(self) -> None:
        run = self._driver.train(method="refined", family="checklist").run
        _require(run.classifier.checklist and run.validation.accuracy >= _FLOOR, "an accurate checklist")
        self.every_view_of_the_results()
        self.every_export()
        self._driver.script.answers.append(card := self._folder / "card.pdf")
        self._driver.go("results").view("card").save.click()
        self._driver.wait_until_idle()
        _require(b"/Font" in card.read_bytes(), "a printable card")

    def voters_and_a_cutoff(self) -> None:
        run = self._driver.train(method="refined", family="fam", voters=3, decide="balanced").run
        _require(len(run.classifier.networks) == 3 and run.validation.accuracy >= _FLOOR, "three accurate voters")

    def folds(self) -> None:
        kept = self._driver.train(voters=1, decide="auto")
        found = cross_validated(kept.run, kept.sources, 3).cross_validation
        _require(found and found.scores.rows == _ROWS and found.scores.accuracy >= _FLOOR, "every row to be tested")

    def add_rows(self) -> None:
        path, page = self._folder / "june.csv", self._driver.go("data")
        _write_rows([row | {"length": row["length"] + "5"} for row in self._rows[:60]], path)
        self._driver.script.answers.append(path)
        page.add_button.click()
        self._driver.wait_until_idle()
        _require("60 new rows" in page.adding.verdict.text(), "a score on the new rows")
        page.adding.add_button.click()
        self._driver.wait_until_idle()
        _require(self._studio.runs[-1].sources.table.row_count == _ROWS + 60, "a run on all the rows")

    def save_and_reopen_a_project(self) -> None:
        def contents() -> list[object]:
            return [(kept.name, kept.run.classifier.network.to_json()) for kept in self._studio.runs]

        path, actions, before = self._folder / "work.artmap", self._driver.window.menus.actions, contents()
        self._driver.script.answers.append(path)
        for action in ("save", "new"):
            actions[action].trigger()
            self._driver.wait_until_idle()
        _require(not self._studio.runs, "an empty window after New")
        self._data.unlink()
        drop(self._driver.window, path)
        self._driver.wait_until_idle()
        _require(before and contents() == before and self._studio.dataset, "the same runs, without the original file")

    def an_experiment(self) -> None:
        how = ExperimentSettings(replications=2)
        experiment = comparison(from_words("circle:rows=300"), ["fam"], ["validated"], Settings(), how)
        results = list(run_experiment(experiment, how, journal=self._folder / "journal"))
        _require(len(results) == 2 and not any(each.error for each in results), f"two results, not {results}")
        _require(experiment.report(results), "a report")

    def every_page_and_the_manual(self) -> None:
        for page in PAGES:
            _require(self._driver.go(page.name).isVisible(), f"the page {page.title}")
        _require(not self._driver.window.windowIcon().pixmap(32).isNull(), "an icon")
        manual = help.show_manual(self._driver.window)
        _require("tutorial" in manual.reader.toPlainText().lower(), "the tutorial")
        manual.close()

    def _require_right(self, predicted: list[str]) -> None:
        right = sum(label == row["kind"] for label, row in zip(predicted, self._rows, strict=True))
        _require(right >= _FLOOR * _ROWS, f"right predictions, not {right} of {_ROWS}")

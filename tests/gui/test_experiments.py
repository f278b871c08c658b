from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from artmap_studio.data.reading import read_table
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui.generator_dialog import GeneratorDialog
from artmap_studio.gui.testing.driver import drop, wait_until


def enter(qtbot, form, name, text):
    form.editors[name].selectAll()
    qtbot.keyClicks(form.editors[name], text)
    form.commit()


def column(page, title):
    model = page.table.model()
    titles = [model.headerData(place, Qt.Orientation.Horizontal) for place in range(model.columnCount())]
    return [model.index(row, titles.index(title)).data() for row in range(model.rowCount())]


@pytest.fixture
def page(driver):
    """Set up for the quickest method, with FAM alone."""
    page = driver.go("experiments")
    driver.studio.set_settings(Settings(family="fam", method="validated"))
    driver.wait_until_idle()
    return page


def test_a_comparison_fills_the_table_and_exports(driver, page, flowers, script, tmp_path, qtbot):
    assert not page.start.isEnabled()
    drop(driver.window, flowers)
    wait_until(lambda: page.setup.origins)
    script.answers.append(tmp_path / "empty.csv")
    (tmp_path / "empty.csv").touch()
    page.setup.add_file.trigger()
    enter(qtbot, page.setup.how, "folds", "3")
    driver.wait_until_idle()
    assert (driver.studio.sources, column(page, "Runs")) == (None, ["0", "0"])

    page.start.click()
    driver.wait_until_idle()
    assert column(page, "Runs") == ["3", "0"]
    assert float(column(page, "Test %")[0]) > 80
    assert page.chart.isVisible()
    assert page.detail.text() == "3 of 6 runs finished; 3 failed, as noted below."
    assert page.notes.toPlainText().startswith("3 runs on empty failed")

    script.answers.extend([tmp_path / "table.csv", tmp_path / "runs.xlsx", flowers])
    for action in (page.save_table, page.save_runs, page.save_table, page.copy):
        action.trigger()
        driver.wait_until_idle()
    assert read_table(tmp_path / "table.csv").column("Runs").numbers.tolist() == [3, 0]
    assert read_table(tmp_path / "runs.xlsx").row_count == 6
    assert "one of the input files" in script.told[0]
    assert "| flowers " in QApplication.clipboard().text()


def test_stop_resume_and_change(driver, page, flowers, qtbot):
    driver.open(flowers)
    driver.go("experiments")
    page.setup.how.editors["replications"].selectAll()
    qtbot.keyClicks(page.setup.how.editors["replications"], "120")  # still being typed as Start is pressed
    page.start.click()
    wait_until(lambda: page.results)
    page.stop.click()
    driver.wait_until_idle()
    done = len(page.results)
    assert (page.start.text(), column(page, "Runs")) == ("Resume", [str(done)])

    page.start.click()
    driver.wait_until_idle()
    assert sum(result.recalled for result in page.results) >= done
    assert (page.start.text(), column(page, "Runs")) == ("Run again", ["120"])

    page.edit.click()
    driver.studio.set_settings(replace(driver.studio.settings, vigilance=0.5))
    driver.wait_until_idle()
    assert (page.start.text(), column(page, "Runs"), page.export.isEnabled()) == ("Start", ["0"], False)


def test_a_sweep_takes_the_open_settings_and_is_kept_in_the_project(driver, page, flowers, script, tmp_path, qtbot):
    driver.open(flowers)
    studio = driver.studio
    studio.set_settings(replace(studio.settings, check_interval=20))
    studio.set_plan(studio.plan.with_split(test_share=0.5).with_columns(["width"], used=False))
    alone = driver.train().run
    driver.go("experiments")
    assert "Check every: 20" in page.setup.basis.text()
    enter(qtbot, page.setup.how, "replications", "3")
    page.setup.variations.add("vigilance")
    enter(qtbot, page.setup.variations, "vigilance", "0, 2")
    driver.wait_until_idle()
    assert "from 0.0 to 1.0" in page.empty.title.text() and not page.start.isEnabled()
    enter(qtbot, page.setup.variations, "vigilance", "0, 0.95")
    driver.wait_until_idle()
    page.start.click()
    driver.wait_until_idle()
    first = page.experiment.in_order(page.results)[0].figures
    assert (first.test_rows, first.test_accuracy) == (90, alone.test.accuracy)
    assert column(page, "Vigilance") == ["0", "0.95"] and page.sizes.isVisible() and not page.chart.isVisible()
    assert page.sizes.dots.data["y"].tolist() == pytest.approx(list(map(float, column(page, "Size"))), abs=0.06)

    table = page.report.markdown()
    script.answers.append(tmp_path / "work.artmap")
    driver.window.menus.actions["save"].trigger()
    driver.wait_until_idle()
    flowers.unlink()
    driver.window.menus.actions["new"].trigger()
    driver.wait_until_idle()
    assert page.saved is None
    drop(driver.window, tmp_path / "work.artmap")
    driver.wait_until_idle()
    driver.go("experiments")
    assert (page.report.markdown(), page.start.text()) == (table, "Run again")
    page.start.click()
    driver.wait_until_idle()
    assert column(page, "Runs") == ["3", "3"] and len(studio.session.experiments) == 1


def test_a_recipe_shows_the_papers_figures_before_any_run(driver, page, script, tmp_path, flowers):
    page.setup.kind.setCurrentIndex(page.setup.kind.findData("sampling-accuracy"))
    driver.wait_until_idle()
    assert (len(column(page, "Network")), column(page, "(paper)")[0]) == (15, "(98.07)")
    script.answers.extend([tmp_path, tmp_path])
    page.setup.choose_folder.click()
    driver.wait_until_idle()
    assert "none of the paper's data sets" in page.empty.title.text()
    assert not page.start.isEnabled()
    flowers.rename(tmp_path / "seg.csv")
    page.setup.choose_folder.click()
    driver.wait_until_idle()
    assert column(page, "Data set").count("seg") == 3

    page.setup.kind.setCurrentIndex(page.setup.kind.findData("modes"))
    page.setup.families["gam"].click()
    driver.wait_until_idle()
    assert page.headline.text().startswith("Table 1: GAM")


def test_the_generator_dialog_saves_and_opens(driver, script, tmp_path, qtbot):
    driver.window.menus.actions["generate"].trigger()
    dialog = driver.window.findChild(GeneratorDialog)
    for name, text in {"rows": "120", "dimensions": "1", "classes": "3"}.items():
        enter(qtbot, dialog.form, name, text)
    script.answers.append(tmp_path / "made.csv")
    dialog.save_button.click()
    driver.wait_until_idle()
    assert len(dialog.points.data) == read_table(tmp_path / "made.csv").row_count == 120

    enter(qtbot, dialog.form, "overlap", "0.9")
    dialog.use_button.click()
    assert dialog.isVisible()
    assert "guessing" in dialog.form.problem.text()
    enter(qtbot, dialog.form, "overlap", "20%")
    dialog.use_button.click()
    driver.wait_until_idle()
    assert driver.studio.sources.table.name == "3 Gaussians, 1-D, 20% overlap"
    assert (driver.studio.plan.target, driver.window.page_name) == ("class", "data")


def test_generated_data_joins_a_comparison_and_can_be_removed(driver, page):
    page.setup.add_generated.trigger()
    driver.window.findChild(GeneratorDialog).use_button.click()
    driver.wait_until_idle()
    assert column(page, "Data set") == ["2 Gaussians, 2-D, 10% overlap"]
    page.setup.remove_button.click()
    driver.wait_until_idle()
    assert not page.start.isEnabled()

"""The Results page, through its real widgets."""

import json
import shlex
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QTextDocument
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLabel, QLineEdit, QWidget

from artmap_studio.cli.main import main
from artmap_studio.evolution.records import Candidate
from artmap_studio.gui.pages.results.questions import VIEWS
from artmap_studio.gui.widgets.focus_ring import FocusRing
from artmap_studio.gui.widgets.grid import Grid
from artmap_studio.gui.widgets.plots.plot import Plot
from artmap_studio.model.modelfile import read_model

LEFT = Qt.MouseButton.LeftButton
QUICK = {"family": "fam", "effort": "quick", "generations": 5}


@pytest.fixture
def page(trained):
    return trained.go("results")


def show(driver, name):
    view = driver.go("results").view(name)
    driver.wait_until_idle()
    return view


def click_at(qtbot, plot, across, up):
    where = plot.view.mapFromScene(plot.item.mapViewToScene(QPointF(across, up)))
    qtbot.mouseMove(plot.view.viewport(), where)
    qtbot.mouseClick(plot.view.viewport(), LEFT, pos=where)


def click_row(qtbot, grid, row, modifier=Qt.KeyboardModifier.NoModifier):
    qtbot.mouseClick(grid.viewport(), LEFT, modifier, grid.visualRect(grid.model().index(row, 0)).center())


def column(card, name):
    cells = card.table.cells
    return [cells.text(cells.row_at(place), cells.names.index(name)) for place in range(cells.rowCount())]


def export(driver, name, path, all_rows=False):
    page = driver.go("results")
    page.export_button.click()
    page.export_dialog.choices[name].click()
    page.export_dialog.all_rows.setChecked(all_rows)
    driver.script.answers.append(path)
    page.export_dialog.save_button.click()
    driver.wait_until_idle()
    return page.export_dialog


def test_with_no_run_it_leads_on(driver, flowers):
    driver.open(flowers)
    page = driver.go("results")
    assert page.empty.isVisible() and not page.export_button.isVisible()
    page.empty.button.click()
    assert driver.window.page_name == "evolve"


def test_the_headline_says_which_rows_each_figure_is_from(page, studio):
    run, headline = studio.current.run, page.headline
    assert headline.answer.text().startswith(f"It is right on {run.test.confusion.trace()} of 36 test rows")
    assert headline.guessing.text() == "Always answering kind = aster would be right on 33.3%."
    assert (
        f"{run.test.interval[0]:.1%} to" in headline.accuracy.note.text()
        and "no test set" not in headline.caveats.text()
    )
    assert (
        headline.model_size.value.text() == str(run.classifier.network.size)
        and "Boxes" in headline.model_size.note.text()
    )
    assert run.reason in headline.model_size.toolTip()


def test_with_no_test_set_no_score_comes_from_rows_that_were_learned(driver, flowers, studio):
    driver.open(flowers)
    studio.set_plan(studio.plan.with_split(test_share=0))
    run = driver.train(**QUICK).run
    headline = driver.go("results").headline
    assert (
        headline.accuracy.value.text() == f"{run.validation.accuracy:.1%}"
        and "validation rows" in headline.answer.text()
    )
    assert "no test set" in headline.caveats.text()
    assert len(column(show(driver, "mistakes").rows, "kind")) == 36 - run.validation.confusion.trace()
    parts = show(driver, "profiles").part
    assert [parts.itemText(place) for place in range(parts.count())] == ["Training rows"]
    assert "before the network learned" in show(driver, "columns").plot.accessibleName()


def test_a_cell_lists_its_rows_and_a_row_is_explained(trained, studio, qtbot):
    overview, counts = show(trained, "mistakes"), studio.current.run.test.confusion
    click_at(qtbot, overview.confusion, 1, 1)
    assert column(overview.rows, "kind") == column(overview.rows, "Predicted") == ["iris"] * counts[1, 1]
    qtbot.keyClick(overview.confusion, Qt.Key.Key_Right)
    assert overview.rows.title.text().endswith("with kind = iris, predicted as kind = rose")
    assert len(column(overview.rows, "kind")) == counts[1, 2]
    qtbot.keyClick(overview.confusion, Qt.Key.Key_Down)
    click_row(qtbot, overview.rows.table, 2)
    length, category = column(overview.rows, "length")[2], column(overview.rows, "Category")[2]
    overview.rows.why_button.click()
    trained.wait_until_idle()
    why = show(trained, "why").why
    assert why.verdict.text().startswith("kind = rose") and f"in category {category}." in why.story.text()
    assert ["length", length] in [why.reasons.cells(row)[:2] for row in range(len(why.reasons.items))]


def test_clicking_the_front_uses_that_network(trained, studio, qtbot):
    kept = studio.current
    best = kept.run.outcome.best
    larger = Candidate(best.network.subset(np.tile(np.arange(best.network.size), 3)), 1.0, best.sharpness)
    studio.replace_run(
        kept.number, replace(kept.run, chosen=0, outcome=replace(kept.run.outcome, front=(best, larger)))
    )
    click_at(qtbot, show(trained, "models").front, np.log10(larger.network.size), 1.0)
    trained.wait_until_idle()
    headline = trained.go("results").headline
    assert studio.current.run.chosen == 1 and studio.model.classifier.network.size == larger.network.size
    assert (
        headline.model_size.value.text() == str(larger.network.size) and "your pick" in headline.model_size.note.text()
    )
    qtbot.keyClick(show(trained, "models").front, Qt.Key.Key_Left)
    trained.wait_until_idle()
    assert (
        headline.accuracy.value.text() == f"{kept.run.test.accuracy:.1%}"
        and "your pick" not in headline.model_size.note.text()
    )


def test_a_profile_shows_its_traits_and_lists_its_rows(trained, qtbot):
    view = show(trained, "profiles")
    assert sum(rule.profile.rows for rule in view.grid.items) == 108
    click_row(qtbot, view.grid, 1)
    rule = view.grid.items[1]
    assert "; ".join(view.traits.cells(row)[0] for row in range(len(view.traits.items))) == rule.text
    assert column(view.rows, "Category") == [str(rule.number)] * rule.profile.rows
    assert column(view.rows, "kind").count(rule.label) == rule.profile.right
    view.part.setCurrentText("Test rows")
    trained.wait_until_idle()
    assert 0 < len(column(view.rows, "Category")) < rule.profile.rows
    view.grid.horizontalHeader().sectionClicked.emit(0)
    assert [each.category for each in view.grid.items] == list(range(len(view.grid.items)))


def test_the_map_says_how_the_other_columns_are_held(trained):
    view = show(trained, "map")
    assert view.map.plane == (0, 1) and view.note.text().startswith("Held fixed: soil is ")
    assert len(np.unique(view.map._image.image[..., :3].reshape(-1, 3), axis=0)) == 3
    view.slice.setCurrentIndex(1)
    trained.wait_until_idle()
    assert "held at its mean" in view.note.text() and not view.map.pickers[0].isEnabled()


def test_classes_and_columns(trained, studio, qtbot):
    view, scores = show(trained, "classes"), studio.current.run.test
    assert view.grid.cells(1)[:3] == [
        "kind = iris",
        "12",
        "{:.1%} ({:.1%} to {:.1%})".format(*scores.by_class("sensitivity")[1]),
    ]
    assert b"kind = iris: AUC " in view.roc.image(".svg")
    assert len(view.roc.curves) == 3 and "on test rows" in view.calibration.accessibleName()
    click_row(qtbot, view.grid, 2)
    assert len(view.roc.curves) == 1
    assert show(trained, "columns").grid.cells(2)[0] == "soil"


def test_is_this_good_can_be_stopped_and_started_again(trained, page, studio):
    view = page.view("baselines")
    view.busy.cancel.click()
    trained.wait_until_idle()
    assert view.stopped.isVisible()
    view.stopped.button.click()
    trained.wait_until_idle()
    assert view.grid.cells(0)[1].startswith(page.headline.accuracy.value.text())
    assert view.grid.cells(1)[1:3] == ["33.3% (20.2% to 49.7%)", "Worse"]
    assert len(view.grid.items) == 7 and "36 test rows" in view.note.text()
    assert view.verdict.text().startswith("By accuracy, this network is")


def test_runs_are_compared_renamed_restored_and_deleted(trained, studio, script, qtbot):
    first, second = studio.current, trained.train(seed=3)
    view, page = show(trained, "runs"), trained.go("results")
    assert view.differences.cells(0) == ["Seed", "0", "3"] and "different rows" in view.note.text()
    assert len(view.curves.curves) == 2
    click_row(qtbot, view.grid, 1)
    view.rename_button.click()
    editor = view.grid.findChild(QLineEdit)
    editor.setText("<i>first</i>")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    trained.wait_until_idle()
    assert view.grid.cells(1)[0] == page.run_picker.itemText(0) == "<i>first</i>"
    view.show_button.click()
    assert studio.current.run is first.run
    view.restore_button.click()
    assert studio.settings.seed == 0 and trained.window.page_name == "evolve"
    show(trained, "runs").delete_button.click()  # and the question is cancelled
    assert len(studio.runs) == 2
    script.answers.append(True)
    view.delete_button.click()
    trained.wait_until_idle()
    assert studio.runs == (second,) and len(view.grid.items) == 1


def test_a_run_is_shown_against_its_own_data(trained, page, studio):
    first = studio.current
    page.view("profiles")  # still working when the next run comes
    studio.set_plan(studio.plan.with_target("soil"))
    trained.train()
    assert {rule.label for rule in show(trained, "profiles").grid.items} == {"clay", "sand"}
    studio.choose_run(first.number)
    assert page.view("profiles") is None and "kind" in page.about.text()
    assert {rule.label for rule in show(trained, "profiles").grid.items} == {"aster", "iris", "rose"}


def test_copy_as_command_repeats_the_run(page, trained, studio, script, tmp_path, monkeypatch):
    page.command_button.click()
    trained.wait_until_idle()
    monkeypatch.chdir(tmp_path)
    words = [word.strip('"') for word in shlex.split(QApplication.clipboard().text(), posix=sys.platform != "win32")]
    assert main(words[1:]) == 0 and not script.told
    kept = studio.current
    assert np.array_equal(read_model(tmp_path / "model.json").network.weights, kept.run.classifier.network.weights)
    studio.replace_run(kept.number, replace(kept.run, outcome=replace(kept.run.outcome, reason="")))
    page.command_button.click()
    trained.wait_until_idle()
    assert "stopped early" in script.told[0]


def test_the_export_dialog_offers_a_workbook_first_and_gives_the_size_in_c(trained, monkeypatch):
    page = trained.go("results")
    page.export_button.click()
    trained.wait_until_idle()
    assert page.export_dialog.format.name == "excel" and "KB on a Cortex-M4F" in page.export_dialog.helps["c"].text()
    page.export_dialog.reject()
    monkeypatch.setattr("artmap_studio.gui.pages.results.export_dialog.refusal", lambda _: "Too large.")
    page.export_button.click()
    assert page.export_dialog.format.name == "json" and not page.export_dialog.choices["excel"].isEnabled()
    assert page.export_dialog.helps["excel"].text() == "Too large."
    page.export_dialog.reject()


def test_every_format_exports_but_never_over_an_input(trained, studio, script, flowers, tmp_path):
    for name in ("excel", "json", "python", "c", "onnx", "rules", "report", "history"):
        path = tmp_path / f"out-{name}.csv"
        assert export(trained, name, path) is None and path.stat().st_size > 100
    assert show(trained, "profiles").grid.items[0].text in (tmp_path / "out-rules.csv").read_text(encoding="utf-8")
    accuracy, before = studio.current.run.test.accuracy, flowers.read_bytes()
    export(trained, "json", tmp_path / "all.json", all_rows=True)
    made = json.loads((tmp_path / "all.json").read_text(encoding="utf-8"))["provenance"]
    assert (made["fitted_on"], made["test_accuracy"]) == ("all", accuracy)
    assert studio.current.run.classifier.provenance.fitted_on != "all"
    dialog = export(trained, "rules", flowers)
    assert "was trained on" in script.told[0] and flowers.read_bytes() == before and dialog.save_button.isEnabled()
    dialog.reject()


def test_hostile_names_stay_text_in_every_view_and_plot(driver, studio, script, tmp_path):
    labels, rng = ["<b>bold</b>", "=1+1", 'a "b"\n&c', "日本語"], np.random.default_rng(0)
    rows = [["<b>x", "<h1>two\nlines", "<b>kind"]]
    rows += [[f"{row % 4 + rng.normal(0, 0.3):.3f}", labels[rng.integers(3)], labels[row % 4]] for row in range(120)]
    path = tmp_path / "odd.csv"
    path.write_text("\n".join(",".join('"' + c.replace('"', '""') + '"' for c in row) for row in rows), "utf-8")
    driver.open(path)
    studio.set_plan(studio.plan.with_target("<b>kind"))
    studio.rename_run(driver.train(**QUICK).number, "<b>run")
    drawn = ""
    for name in VIEWS:
        view = show(driver, name)
        for plot in view.findChildren(Plot):
            drawn += "".join(ElementTree.fromstring(plot.image(".svg")).itertext())
    assert all(text in drawn for text in ("<b>bold</b>", "=1+1", "日本語", "<b>x", "<b>run"))
    page = driver.go("results")
    tips = [widget.toolTip() for widget in page.findChildren(QWidget)]
    for grid in page.findChildren(Grid):
        model = grid.model()
        tips += [model.index(0, at).data(Qt.ItemDataRole.ToolTipRole) or "" for at in range(model.columnCount())]
    document = QTextDocument()
    document.setHtml("".join(tips))
    assert "<b>bold</b>" in document.toPlainText() and not any("<b>" in tip or "<h1>" in tip for tip in tips)
    assert {label.textFormat() for label in page.findChildren(QLabel) if "<" in label.text()} == {
        Qt.TextFormat.PlainText
    }
    assert driver.window.size().toTuple() == (1280, 720)

    plot = show(driver, "mistakes").confusion
    script.answers.append(tmp_path / "matrix.png")
    plot.menu.actions()[0].trigger()
    driver.wait_until_idle()
    assert QImage(str(tmp_path / "matrix.png")).height() == 2 * (plot.view.height() + 32)


def test_one_column_and_a_test_file_of_unknown_classes(driver, studio, tmp_path):
    rows = [f"{row % 2 + row / 200},{'ab'[row % 2]}" for row in range(80)]
    (tmp_path / "one.csv").write_text("\n".join(["x,kind", *rows]), encoding="utf-8")
    (tmp_path / "test.csv").write_text("x,kind\n0.5,c\n0.7,c\n0.1234,a\n", encoding="utf-8")
    driver.open(tmp_path / "one.csv")
    driver.opening.set_part("test", tmp_path / "test.csv")
    driver.wait_until_idle()
    driver.train(**QUICK)
    views = {name: show(driver, name) for name in VIEWS}
    assert driver.go("results").headline.accuracy.value.text() == "33.3%"
    assert "2 more rows of a class that training did not have" in views["mistakes"].rows.title.text()
    assert views["map"].note.text().startswith("There are no other columns")


def test_figures_are_saved_light_and_tables_copy_with_their_headings(trained, qtbot, tmp_path):
    view = show(trained, "classes")
    trained.screenshot(tmp_path / "window.png", dark=True)
    assert QImage.fromData(view.roc.image(".png")).pixelColor(200, 10).lightness() > 200
    assert view.roc.view.backgroundBrush().color().lightness() < 128
    view.roc.keep_dark.setChecked(True)
    assert QImage.fromData(view.roc.image(".png")).pixelColor(200, 10).lightness() < 128
    trained.screenshot(tmp_path / "window.png")
    qtbot.keySequence(view.grid, QKeySequence(QKeySequence.StandardKey.Copy))
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert lines == [["Class", "Rows", "Sensitivity", "Precision (PPV)", "AUC"], *map(view.grid.cells, range(3))]
    assert b"(log scale)" in show(trained, "models").front.image(".svg")


def test_every_tab_stop_shows_its_focus(trained, qtbot):
    window = trained.window
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    for name in ("mistakes", "cutoff"):
        show(trained, name)
        stops = []
        while QApplication.focusWidget() not in stops[:-1]:
            qtbot.keyClick(QApplication.focusWidget() or window, Qt.Key.Key_Tab)
            stops.append(focused := QApplication.focusWidget())
            assert isinstance(focused, QAbstractSpinBox) or any(r.isVisible() for r in focused.findChildren(FocusRing))
        assert any(isinstance(stop, Plot) for stop in stops)


def test_a_run_has_one_colour_in_the_list_and_the_plots(trained):
    trained.train(seed=1)
    view = show(trained, "runs")
    curves = [line.opts["pen"].color() for line in view.curves.curves]
    assert [view.colour(kept) for kept in trained.studio.runs] == curves and curves[0] != curves[1]
    assert [view.grid.cells(row)[-1] for row in range(2)] == ["✓", ""]


def test_the_pages_share_their_margins_and_numbers_stand_to_the_right(trained):
    view = show(trained, "why")
    assert view.rows.table.cells.look.numeric == {"length", "width"}
    buttons = [trained.go("data").start_button, trained.go("predict").save_button]
    buttons.append(trained.go("results").export_button)
    assert len({button.mapTo(trained.window, button.rect().topRight()).y() for button in buttons}) == 1

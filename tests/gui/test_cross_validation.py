from dataclasses import replace

from PySide6.QtWidgets import QApplication

from artmap_studio.gui.state.cross_validator import CrossValidator
from artmap_studio.gui.testing.driver import wait_until


def test_the_button_gives_figures_and_a_sentence_that_the_project_keeps(trained, studio):
    view = trained.go("results").view("folds")
    assert view.empty.isVisible()
    view.count.setValue(3)
    view.start.click()
    assert not view.start.isEnabled()
    trained.wait_until_idle()
    scores = studio.session.project.runs[0].run.cross_validation.scores
    assert scores.rows == 180 and view.overall.cells(0)[1].startswith(f"{scores.accuracy:.1%} (")
    assert [view.classes.cells(row)[1] for row in range(3)] == ["60"] * 3
    view.copy.click()
    assert "stratified 3-fold cross-validation on 180 rows" in QApplication.clipboard().text()


def test_few_test_rows_are_cross_validated_unasked_and_that_figure_leads(trained, studio, monkeypatch):
    page = trained.go("results")
    mistakes = page.view("mistakes")
    monkeypatch.setattr(CrossValidator, "unasked", True)
    studio.rename_run(studio.current.number, "Mine")
    studio.become(replace(studio.session, dirty=False))
    wait_until(lambda: studio.current.run.cross_validation, 60)
    assert page.headline.answer.text().startswith("In 5-fold cross-validation, it is right on")
    assert page.headline.accuracy.value.text() == f"{studio.current.run.cross_validation.scores.accuracy:.1%}"
    assert page.view("mistakes") is mistakes and not studio.session.dirty


def test_cancelled_folds_do_not_start_again_and_a_deleted_run_ends_them(trained, studio, monkeypatch):
    validator, view = studio.cross_validator, trained.go("results").view("folds")
    monkeypatch.setattr(CrossValidator, "unasked", True)
    view.start.click()
    view.busy.cancel.click()
    validator._start_unasked()
    assert not validator.task.busy and view.start.isEnabled()
    view.start.click()
    studio.remove_run(studio.current.number)
    assert not validator.task.busy

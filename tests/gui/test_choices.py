"""The automatic split, the question about a column that gives the answer away, classes, and Undo."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton

from artmap_studio.gui.pages.data.class_editor import LABEL, NAME, ClassEditor
from benchmarks import units as made


@pytest.fixture
def opened(driver, tmp_path):
    def opened(columns):
        with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        driver.open(tmp_path / "t.csv")
        return driver.go("data")

    return opened


@pytest.fixture
def leaky(opened, script, studio):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 200)
    script.standing.clear()
    opened(made.named(rng.normal(size=(200, 3)), y, refund=np.where(y, "paid", "")))
    studio.set_settings(studio.settings.from_values({"family": "fam", "method": "one-epoch"}))


def test_one_click_undoes_a_split_by_subject_and_undo_brings_it_back(opened, driver, studio):
    page, actions = opened(made.subjects(np.random.default_rng(0))), driver.window.menus.actions
    assert 'split by "k"' in page.split.account.text() and not actions["undo"].isEnabled()
    page.split.at_random.click()
    driver.wait_until_idle()
    assert studio.schema.role("k") == "input" and not page.split.at_random.isVisible()
    assert actions["undo"].text() == "&Undo the change of split"
    actions["undo"].trigger()
    driver.wait_until_idle()
    assert studio.schema.role("k") == "group" and page.split.method.currentText() == "Automatic"


def test_undo_and_redo_step_through_choices_until_another_table_opens(driver, studio, flowers, script):
    driver.open(flowers)
    actions, plans = driver.window.menus.actions, [studio.plan]
    for change in (lambda plan: plan.with_columns(["width"], used=False), lambda plan: plan.with_target("soil")):
        studio.set_plan(change(studio.plan))
        plans.append(studio.plan)
    for name, place in (("undo", 1), ("undo", 0), ("redo", 1), ("redo", 2), ("undo", 1)):
        actions[name].trigger()
        assert studio.plan == plans[place]
    studio.set_plan(studio.plan.with_split(test_share=0.3))
    assert not actions["redo"].isEnabled()
    script.answers.append("discard")
    driver.open(flowers)
    assert not actions["undo"].isEnabled()


def test_a_giveaway_is_asked_about_before_the_start(leaky, driver, studio, script):
    studio.start()
    driver.wait_until_idle()
    assert len(script.asked) == 1 and '"refund"' in script.asked[0] and not studio.runs
    script.answers.append(False)
    run = driver.train().run
    assert "refund" not in run.classifier.encoder.columns and not run.caveats


def test_a_giveaway_that_stays_in_is_asked_about_once_and_shown_with_the_result(leaky, driver, script):
    script.answers.append(True)
    driver.train()
    run = driver.train(seed=1).run
    assert len(script.asked) == 1 and run.caveats[0].accuracy_without < 0.75
    assert "Without it" in driver.go("results").headline.caveats.text()


def test_classes_are_left_out_with_one_click_and_merged_in_a_dialog(opened, driver, studio):
    page = opened(made.named(np.random.default_rng(0).normal(size=(100, 2)), np.resize([*"abcd", "NA"], 100)))
    next(each for each in page.notices.findChildren(QToolButton) if each.text() == "Leave those rows out").click()
    driver.wait_until_idle()
    assert '20 left out (labelled "NA")' in page.split.account.text()
    page.classes_button.click()
    editor = driver.window.findChild(ClassEditor)
    assert editor.table.item(4, LABEL).checkState() == Qt.CheckState.Unchecked
    editor.table.item(1, NAME).setText(" a")
    editor.table.item(2, NAME).setText("<b>other")
    editor.table.item(3, LABEL).setCheckState(Qt.CheckState.Unchecked)
    editor.accept()
    driver.wait_until_idle()
    assert [(bar.label, bar.figure[:2]) for bar in page.balance.bars] == [("<b>other", "20"), ("a", "40")]
    kept = driver.train(family="fam", method="one-epoch")
    studio.set_plan(studio.plan.with_target("x0"))
    assert kept.run.classifier.classes == ("<b>other", "a") and not studio.plan.renamed

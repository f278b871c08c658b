from dataclasses import replace
from time import sleep

import numpy as np
import pytest
from PySide6.QtCore import Qt

from artmap_studio.evolution.settings import Settings
from artmap_studio.gui.pages.evolve import wording
from artmap_studio.gui.testing.driver import drop, pause, wait_until
from artmap_studio.model.training.trainer import train

ENDLESS = Settings(method="paper", family="fam", generations=100_000, patience=100_000)


@pytest.fixture
def page(driver, flowers):
    drop(driver.window, flowers)
    driver.wait_until_idle()
    return driver.go("evolve")


@pytest.fixture
def running(page, studio):
    studio.set_settings(ENDLESS)
    page.start.click()
    wait_until(lambda: len(page.run_plots.scene.history) > 3)
    return page


def test_drop_and_start_give_the_network_that_the_engine_gives(page, driver, studio):
    assert page.headline.text() == 'Ready to learn "kind"'
    page.start.click()
    driver.wait_until_idle()
    run = studio.current.run
    direct = train(studio.sources, studio.plan, Settings())
    assert run.classifier.network.to_json() == direct.classifier.network.to_json()
    assert page.headline.text().startswith(f"{run.test.accuracy:.1%} on 36 test rows")
    assert all(word in page.detail.toolTip() for word in ("won", "validation rows", "FAM", "EAM", "GAM"))
    assert len(page.run_plots.front.points.data) == len(run.outcome.front)
    page.results.click()
    assert driver.window.page_name == "results"


def test_pause_holds_the_run_and_stop_keeps_the_best_so_far(running, driver, studio):
    assert "validation rows" in running.headline.text()
    history = studio.run_controller.live.history
    running.pause.click()
    pause(0.1)
    held = len(history)
    pause(0.15)
    assert (len(history), running.pause.text()) == (held, "Resume")
    running.pause.click()
    wait_until(lambda: len(history) > held)
    running.pause.click()
    running.stop.click()
    driver.wait_until_idle()
    assert studio.current.run.stopped
    assert studio.current.run.test.accuracy > 0.8
    assert "Stopped early" in running.detail.text()


def test_stop_before_any_network_leaves_no_run(page, driver, studio, monkeypatch):
    monkeypatch.setattr("artmap_studio.model.training.warmup.warm_up", lambda settings, job: wait_for_cancel(job))
    page.start.click()
    assert "compiles" in page.detail.text()
    page.stop.click()
    assert page.start.isVisible()
    driver.wait_until_idle()
    assert not studio.runs


def wait_for_cancel(job):
    while not job.cancelled:
        sleep(0.005)


def test_a_run_starts_and_stops_while_later_families_still_compile(page, driver, studio, monkeypatch):
    monkeypatch.setattr(
        "artmap_studio.model.training.warmup.warm_up",
        lambda settings, job: settings.family == "fam" or wait_for_cancel(job),
    )
    page.start.click()
    wait_until(lambda: page.detail.text().startswith("Generation 1. The first run on a computer compiles"))
    page.stop.click()
    driver.wait_until_idle()
    assert studio.current.run.classifier.network.family_name == "fam"


def test_another_point_of_the_front_can_be_picked(driver, studio, qtbot):
    driver.window.page("start").examples["circle"].click()
    driver.wait_until_idle()
    run, page = driver.train(family="fam", effort="quick").run, driver.window.page("evolve")
    pause(0.1)
    qtbot.keyClick(page.run_plots.front, Qt.Key.Key_Left)
    driver.wait_until_idle()
    smaller = run.outcome.front[run.chosen - 1].network.size
    assert studio.current.run.classifier.network.size == smaller < run.classifier.network.size
    assert f"{smaller} categories" in page.headline.text()
    assert "This is your pick" in page.detail.text()


def test_the_curves_are_the_records_and_the_slider_replays_them(page, driver):
    run, run_plots = driver.train(method="paper", family="fam", generations=12).run, page.run_plots
    pause(0.1)
    mean, best = (curve.getData()[1] for curve in run_plots.fitness.curves[:2])
    assert best.tolist() == [record.best_fitness for record in run.history]
    assert mean.tolist() == [record.mean_fitness for record in run.history]
    assert run_plots.times.curves[0].getData()[1][-1] == pytest.approx(sum(each.seconds.total for each in run.history))
    run_plots.slider.setValue(2)
    wait_until(lambda: run_plots.map.network is run.history[2].best.network)
    assert run_plots.caption.text().startswith("Generation 3:")
    run_plots.play.click()
    wait_until(lambda: run_plots.map.network is run.classifier.network)


def test_a_training_mode_is_plotted_against_rows_seen_with_the_kept_point_marked(page, driver):
    run = driver.train(method="validated", family="fam", check_interval=10).run
    pause(0.1)
    seen, accuracy = page.run_plots.fitness.curves[0].getData()
    assert seen[-1] == 108
    assert np.ravel(page.run_plots.fitness.mark.getData()) == pytest.approx([seen[accuracy.argmax()], accuracy.max()])
    assert accuracy.max() == pytest.approx(run.validation.accuracy)
    assert not page.run_plots.front.isVisible()


def test_a_run_keeps_its_own_columns_when_they_change_afterwards(page, driver, studio):
    driver.train(method="one-epoch", family="fam")
    studio.set_plan(studio.plan.with_target("soil"))
    driver.wait_until_idle()
    assert "trained before the data or its columns were changed" in page.detail.text()
    assert page.run_plots.scene.dataset.classes == ("aster", "iris", "rose")
    driver.train()
    studio.choose_run(studio.runs[0].number)
    assert studio.dataset is None
    driver.wait_until_idle()
    assert studio.dataset.target == "kind"


def test_the_controls_set_the_settings_and_a_half_typed_one_counts(page, driver, studio, qtbot):
    page.choices.shapes["gam"].click()
    studio.set_settings(replace(studio.settings, method="one-epoch"))
    driver.window.activateWindow()
    field = page.choices.editors["max_categories"]
    field.setFocus()
    wait_until(field.hasFocus)
    qtbot.keyClicks(field, "4")
    qtbot.keyClick(field, Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    driver.wait_until_idle()
    assert studio.current.run.settings == Settings(family="gam", method="one-epoch", max_categories=4)


def test_balance_is_offered_only_for_uneven_classes(page, driver, studio):
    assert not page.choices.editors["balanced"].isVisible()
    driver.opening.paste(
        "x\tkind\n" + "".join(f"{row % 10 + row / 1000}\t{'ab'[row % 10 == 0]}\n" for row in range(200))
    )
    driver.wait_until_idle()
    driver.go("evolve").choices.editors["balanced"].click()
    assert page.choices.editors["balanced"].isVisible()
    assert "9 times" in page.choices.uneven.text()
    driver.train(method="paper", family="fam", generations=3)
    assert "balanced on 40 test rows" in page.headline.text()


def test_data_that_cannot_be_learned_says_why(driver, studio, script):
    driver.opening.paste("x\tclass\n" + "".join(f"{row / 7}\tsame\n" for row in range(30)))
    driver.wait_until_idle()
    studio.set_plan(studio.plan.with_target("class"))
    page = driver.go("evolve")
    assert "only one class" in page.detail.text()
    page.start.click()
    driver.wait_until_idle()
    assert "only one class" in script.told[0]
    assert page.start.isEnabled()


@pytest.mark.parametrize(
    ("rows", "ending"),
    [
        (36, "saves nothing."),
        (3152, "saves nothing until the error is under 5.0%."),
        (300_000, "at least 94% of them."),
    ],
)
def test_sampling_says_what_it_saves(rows, ending):
    text = wording.sampling(Settings(), rows)
    assert "16,588 at the most" in text
    assert text.endswith(ending)

"""Seeded random sequences of real actions. Set ARTMAP_STRESS to a number of seeds for a longer hunt."""

import os
import random

import pytest

from artmap_studio.data.options import ReadOptions
from artmap_studio.evolution.settings import METHODS, Settings
from artmap_studio.gui.pages.catalogue import PAGES
from artmap_studio.gui.pages.results.questions import VIEWS
from artmap_studio.gui.testing.driver import drop, pause, wait_until

STEPS = 70


def write_tables(folder, rng):
    """Each has its own column names, classes and shape, so that any mix-up shows."""
    paths = []
    for tag, columns, classes, rows in (("a", 1, 2, 60), ("<b>", 4, 5, 300), ("c&", 7, 3, 2500)):
        lines = [",".join([*(f"{tag}{place}" for place in range(columns)), f"{tag} text", "class"])]
        for row in range(rows):
            numbers = [f"{rng.gauss(row % classes, 0.6):.3f}" for _ in range(columns)]
            lines.append(",".join([*numbers, rng.choice("xyz") + tag, f"{tag}-{row % classes}"]))
        paths.append(folder / f"table{len(paths)}.csv")
        paths[-1].write_text("\n".join(lines), encoding="utf-8")
    (folder / "empty.csv").touch()
    return [*paths, *paths, folder / "empty.csv", folder / "missing.csv"]


class Monkey:
    def __init__(self, driver, folder, seed):
        self.driver, self.window, self.studio, self.rng = driver, driver.window, driver.studio, random.Random(seed)
        self.tables, self.project = write_tables(folder, self.rng), folder / "work.artmap"
        driver.script.answer = self.answer

    def answer(self, question):
        if question == "Save the project":
            return self.project
        return self.rng.choice(["discard", "discard", "save", None]) if question.startswith("Save your") else None

    def press(self, name):
        self.window.menus.actions[name].trigger()

    def open(self):
        drop(self.window, self.rng.choice(self.tables))

    def start(self):
        method, family = self.rng.choice(list(METHODS)), self.rng.choice(["fam", "eam", "gam", "auto"])
        generations = self.rng.choice([3, 500])
        self.studio.set_settings(Settings(family=family, method=method, effort="quick", generations=generations))
        self.press("start")

    def finish_a_run(self):
        self.start()
        run_controller = self.studio.run_controller
        wait_until(lambda: not run_controller.live or run_controller.live.history)
        self.press("stop")
        wait_until(lambda: run_controller.state != "stopping")

    def control(self):
        self.press(self.rng.choice(["stop", "stop", "pause", "save"]))

    def start_afresh(self):
        drop(self.window, self.project) if self.project.exists() else self.press("new")

    def change_columns(self):
        if plan := self.studio.plan:
            name = self.rng.choice(names := self.studio.sources.table.names)
            changes = [plan.with_columns([name], used=plan.choice(name).used is False), plan.with_split(test_share=0)]
            self.studio.set_plan(self.rng.choice([*changes, plan.with_target(names[-2])]))

    def read_again(self):
        self.driver.opening.reread(ReadOptions(header_row=self.rng.choice([0, 1])))

    def turn_page(self):
        self.window.rail.steps[self.rng.choice(PAGES).name].click()

    def browse(self):
        self.window.page("results").view(self.rng.choice(list(VIEWS)))
        slider = self.window.page("evolve").run_plots.slider
        slider.setValue(self.rng.randint(0, slider.maximum()))

    def handle_runs(self):
        if self.studio.runs:
            act = self.rng.choice([self.studio.choose_run, self.studio.restore_run, self.studio.remove_run])
            act(self.rng.choice(self.studio.runs).number)

    def change_the_look(self):
        self.window.resize(self.rng.randint(900, 1400), self.rng.randint(500, 800))

    def step(self):
        weights = {
            self.open: 3, self.start: 3, self.finish_a_run: 3, self.control: 3, self.start_afresh: 1,
            self.change_columns: 2, self.read_again: 1, self.turn_page: 5, self.browse: 3, self.handle_runs: 2,
            self.change_the_look: 0.5,
        }  # fmt: skip
        self.rng.choices(list(weights), list(weights.values()))[0]()
        self.check()
        if self.rng.random() < 0.7:
            pause(self.rng.choice([0, 0.005, 0.03]))
            self.check()

    def check(self):
        studio, current = self.studio, self.studio.current
        if studio.sources:
            assert studio.plan.named_columns <= set(studio.sources.table.names)
        for kept in studio.runs:
            assert tuple(column.name for column in kept.run.schema.columns) == kept.sources.table.names
            assert set(kept.run.classifier.classes) <= set(
                kept.sources.table.column(kept.run.plan.target).labels.values
            )
        if studio.dataset:
            assert (studio.dataset.encoder, studio.dataset.target) == (
                current.run.classifier.encoder,
                current.run.plan.target,
            )
        assert studio.model is None or studio.model.classifier is current.run.classifier
        evolve = self.window.page("evolve")
        if evolve.isVisible():
            scene, live = evolve.run_plots.scene, studio.run_controller.live
            assert scene.live == bool(live)
            assert scene.run is (current.run if current and not live else None)
            if scene.history and scene.dataset:
                assert scene.dataset is (live.dataset if live else studio.dataset)
        if (predictions := self.window.page("predict").predictions) is not None:
            assert predictions.classifier is studio.model.classifier


@pytest.mark.parametrize("seed", range(int(os.environ.get("ARTMAP_STRESS", 2))))
def test_results_never_appear_against_the_wrong_data(driver, tmp_path, seed):
    monkey = Monkey(driver, tmp_path, seed)
    driver.open(monkey.tables[seed % 3])
    for _ in range(STEPS):
        monkey.step()
    driver.script.answer = lambda question: "discard"
    driver.opening.open_data(monkey.tables[2])  # and close while it loads
    driver.window.close()
    wait_until(lambda: not driver.window.isVisible())

"""The real window. A step lasts until all its background work has ended, the recovery copy included."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter, process_time, time

from PySide6.QtCore import QSize, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea

from artmap_studio.evolution.settings import METHODS, Settings
from artmap_studio.gui import theme
from artmap_studio.gui.application import Application
from artmap_studio.gui.help import show_manual
from artmap_studio.gui.pages.catalogue import PAGES
from artmap_studio.gui.runtime.preload import compiling
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.testing.driver import Driver, driving, pause, wait_until, wait_until_idle
from benchmarks.everything.steps import PATIENCE, Case, Step, Timing
from benchmarks.everything.window_features import export, feature_steps
from benchmarks.measure import watching_the_event_loop

_STOP_AFTER = 1.0  # seconds from the first generation, unless the run is half done before
# Later steps run again with a network of the size that the training modes make, if its size matters to them.
_LARGE = {"method": "one-epoch", "family": "gam", "vigilance": 0.99, "max_categories": 300, "voters": 1}
_BY_SIZE = ("view mistakes", "view profiles", "view map", "view why", "export json", "export c", "save", "reopen")


@dataclass(frozen=True)
class _Stopped:
    milliseconds: float


def scroll(view: QAbstractScrollArea) -> None:
    for bar in (view.verticalScrollBar(), view.horizontalScrollBar()):
        for step in range(11):
            bar.setValue(bar.maximum() * step // 10)
            pause(0.01)


def data_steps(driver: Driver, case: Case) -> Iterator[Step]:
    def change_all() -> None:
        page.switch.buttons[1].click()
        page.columns.view.selectAll()
        for label in ("Set aside", "Use"):
            page.columns.buttons[label].click()
            wait_until_idle()

    yield Step("open", partial(driver.open, case.data), True)
    page, plan = driver.go("data"), driver.studio.plan
    yield Step("view data, scrolling", lambda: scroll(page.preview))
    yield Step("split", lambda: QTest.keyClick(page.split.bar.first, Qt.Key.Key_PageUp))
    yield Step("view columns, changing all", change_all)
    driver.studio.set_plan(plan)


def stopping_steps(driver: Driver, case: Case) -> Iterator[Step]:
    def stop(settings: Settings) -> _Stopped | None:
        run_controller = studio.run_controller
        studio.set_settings(settings)
        studio.start()
        wait_until(lambda: not run_controller.live or run_controller.live.history)
        end = perf_counter() + _STOP_AFTER
        wait_until(
            lambda: not run_controller.live or run_controller.live.history[-1].progress > 0.5 or perf_counter() > end
        )
        if not run_controller.live:
            return None
        start = perf_counter()
        run_controller.stop()
        wait_until(lambda: run_controller.state == "idle")
        return _Stopped(1000 * (perf_counter() - start))

    studio = driver.studio
    for method, family in case.trainings():
        yield Step(f"stop {method} {family}", partial(stop, Settings(family=family, method=method)))


def result_steps(driver: Driver, case: Case) -> Iterator[Step]:
    from artmap_studio.gui.pages.results.export_dialog import CHOICES
    from artmap_studio.gui.pages.results.questions import VIEWS

    def view(name: str) -> None:
        driver.go("results").go_to(name)

    def save_predictions() -> None:
        driver.script.answers.append(case.file("predicted.csv"))
        driver.go("predict").save_button.click()

    def type_a_row() -> None:
        page = driver.go("predict")
        page.detail.vary.click()
        wait_until_idle()
        QTest.keyClicks(page.form.view.indexWidget(page.form.view.currentIndex()), "1.25")

    def save() -> None:
        if not driver.studio.session.path:
            driver.script.answers.append(project)
        driver.window.menus.actions["save"].trigger()

    for name in VIEWS:
        if name != "card":
            yield Step(f"view {name}", partial(view, name))
    for name in case.exports(CHOICES):
        yield Step(f"export {name}", partial(export, driver, case, name))
    after = [
        Step("predict, scrolling", lambda: scroll(driver.go("predict").file.rows)),
        Step("predict, saving", save_predictions),
        Step("predict a typed row", type_a_row),
    ]
    yield Step("predict", lambda: driver.go("predict").take_file(case.data), any(case.wants(s.feature) for s in after))
    yield from after
    project = case.file("work.artmap")
    yield Step("save project", save, case.wants("reopen project"))
    yield Step("reopen project", partial(driver.window.open_file, project))


def window_steps(driver: Driver, case: Case) -> Iterator[Step]:
    """What is done to the window as a whole, once every page has something on it."""

    def on_every_page(action: Callable[[], object]) -> None:
        for page in PAGES:
            driver.go(page.name)
            action()
            wait_until_idle()

    def resize() -> None:
        for size in (QSize(1920, 1080), theme.WINDOW):
            driver.window.resize(size)
            pause(0.01)
            wait_until_idle()

    def recolour() -> None:
        for name in ("dark", "light"):
            driver.window.menus.actions[name].trigger()
            pause(0.01)
            wait_until_idle()

    def choose_runs() -> None:
        for kept in driver.studio.runs:
            driver.studio.choose_run(kept.number)
            wait_until_idle()

    def replay() -> None:
        run_plots = driver.go("evolve").run_plots
        for step in range(11):
            run_plots.slider.setValue(run_plots.slider.maximum() * step // 10)
            pause(0.03)

    def experiment() -> None:
        page = driver.go("experiments")
        page.setup.add_path(case.data)
        wait_until_idle()
        page.start.click()
        end = perf_counter() + 3
        wait_until(lambda: perf_counter() > end or not page.running.busy)
        page.running.interrupt()

    def read_manual() -> None:
        manual = show_manual(driver.window)
        for place in range(manual.contents.count()):
            pause(0.01)
            wait_until_idle()
            manual.contents.setCurrentRow(place)
        manual.close()

    yield Step("view each page", partial(on_every_page, wait_until_idle))
    yield Step("resize", partial(on_every_page, resize))
    yield Step("dark and light", partial(on_every_page, recolour))
    yield Step("choose each run", partial(on_every_page, choose_runs))
    yield Step("replay", replay)
    yield Step("experiment", experiment)
    if case.data.stem == "small":
        yield Step("manual", read_manual)


def steps(driver: Driver, case: Case) -> Iterator[Step]:
    yield from data_steps(driver, case)
    yield from stopping_steps(driver, case)
    later = list(result_steps(driver, case))
    whole = list(window_steps(driver, case))
    newer = list(feature_steps(driver, case))
    train = partial(driver.train, seconds=PATIENCE)
    yield from case.training_steps(lambda method, family: train(method=method, family=family), later + whole + newer)
    yield from later + whole
    yield from newer
    again = [replace(step, feature=f"{step.feature} (large)") for step in later if step.feature.startswith(_BY_SIZE)]
    yield Step("train (large)", partial(driver.train, **_LARGE), any(case.wants(step.feature) for step in again))
    yield from again


def timings(case: Case) -> Iterator[Timing]:
    Application()
    sys.excepthook = sys.__excepthook__  # the application's own would keep a failure off the console
    with driving(case.data.parent) as driver:
        driver.window.launch()
        wait_until_idle()
        every_kind = [*(Settings(method=name) for name in METHODS), Settings(family="checklist")]
        Task(driver.window).start(lambda job: [list(compiling(settings, job)) for settings in every_kind])
        wait_until_idle()
        for step in case.among(steps(driver, case)):
            with watching_the_event_loop() as stall:
                when, start, work = time(), perf_counter(), process_time()
                result = step.action()
                wait_until_idle(PATIENCE)
                spent, work = perf_counter() - start, process_time() - work
                driver.wait_for_folds(PATIENCE)  # untimed, but their stalls belong to this step
            if faults := driver.script.bugs or driver.script.told:
                raise RuntimeError(f"{step.feature} failed: {faults}")
            if case.wants(step.feature):
                stop = result.milliseconds if isinstance(result, _Stopped) else None
                yield Timing(step.feature, when, spent, work, 0, stall.longest, stall.own, stop)

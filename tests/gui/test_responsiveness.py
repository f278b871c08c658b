"""What keeps the window answering: short turns, workers that give way, and short collections."""

import gc
import threading
import weakref

import pytest
from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QImage
from shiboken6 import delete

from artmap_studio.base import pacing
from artmap_studio.base.job import Job
from artmap_studio.gui import dialogs
from artmap_studio.gui.pages.results.questions import VIEWS
from artmap_studio.gui.runtime.collector import Collector
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.testing.driver import wait_until, wait_until_idle
from artmap_studio.gui.widgets.plots.plot import Plot

QUICK = {"family": "fam", "effort": "quick", "generations": 5}


class Stepper(QObject):
    def __init__(self, name, log):
        super().__init__()
        self.name, self.log = name, log

    def step(self):
        self.log.append(self.name)
        QTimer.singleShot(0, lambda: self.log.append("answered"))


@pytest.fixture
def thawed():
    yield
    gc.unfreeze()


def test_steps_come_in_order_and_once_with_the_loop_answering_between_them():
    log = []
    first, gone, last = (Stepper(name, log) for name in ("first", "gone", "last"))
    for stepper in (first, gone, last, first):
        in_turn(stepper.step)
    delete(gone)
    wait_until_idle()
    assert log == ["first", "answered", "last", "answered"]


def test_a_worker_waits_while_the_window_is_behind_but_not_for_ever(monkeypatch):
    clock, naps = [100.0], []

    def nap(_):
        naps.append(clock[0])
        clock[0] += 0.1

    def naps_when_behind_by(seconds):
        naps.clear()
        pacing.beat()
        clock[0] += seconds
        Job().check()  # the window's own thread never waits
        assert not naps
        (worker := threading.Thread(target=Job().check)).start()
        worker.join()
        return len(naps)

    for name, value in (("monotonic", lambda: clock[0]), ("sleep", nap), ("_last_beat", 0), ("_credit", 0)):
        monkeypatch.setattr(pacing, name, value)
    assert [naps_when_behind_by(seconds) for seconds in (0.01, 0.06, 60)] == [0, 3, 0]
    for _ in range(30):  # as when the system slows the window's timers
        pacing.beat()
        clock[0] += 0.2
    assert naps_when_behind_by(0.09) == 0


def test_the_collector_frees_cycles_and_leaves_a_workers_unfinished_tuple_alone(thawed):
    class Knot:
        def __init__(self):
            self.itself = self

    collector, knot = Collector(), weakref.ref(Knot())
    lists = tuple((count % 5000 or collector.collect(), [count])[1] for count in range(50_000))
    delete(collector)
    assert (knot(), len(lists)) == (None, 50_000)


def test_closed_work_is_freed_even_if_the_collector_has_left_its_views_out(trained, thawed, script):
    page = trained.go("results")
    for name in VIEWS:
        page.view(name)
        wait_until_idle()
    for name in ("predict", "experiments", "data", "evolve"):
        trained.go(name)
    rows, table = weakref.ref(trained.studio.dataset.train.x), weakref.ref(trained.studio.sources.table)
    gc.freeze()
    trained.train(seed=1, **QUICK)
    assert rows() is None
    script.answers.append("discard")
    trained.window.project_controller.new()
    wait_until_idle()
    assert table() is None


def test_every_plot_comes_into_sight_after_a_change_of_page_size_or_colours(trained, tmp_path):
    trained.go("data")
    plots = [plot for plot in trained.go("evolve").findChildren(Plot) if plot.isVisible()]
    trained.window.resize(1500, 900)
    for dark in (True, False):
        trained.screenshot(tmp_path / "window.png", dark)
        for plot in plots:
            assert plot.view.isVisible() and plot.view.sceneRect().size().toSize() == plot.view.size()
            assert (plot.view.backgroundBrush().color().lightness() < 128) == dark
    assert len(plots) == 6


def test_a_plot_is_saved_though_its_run_goes_while_the_dialog_is_open(trained, tmp_path, monkeypatch):
    def answer(*_):
        QTimer.singleShot(0, lambda: trained.studio.remove_run(trained.studio.current.number))
        wait_until(lambda: not trained.window.page("results").findChildren(Plot), 20)
        return tmp_path / "front.png"

    plot = trained.go("results").view("models").front
    plot.image(".png")  # the first drawing lays the view out
    width = QImage.fromData(plot.image(".png")).width()
    monkeypatch.setattr(dialogs, "save_file", answer)
    plot.menu.actions()[0].trigger()
    wait_until_idle()
    assert QImage(str(tmp_path / "front.png")).width() == width > 1000

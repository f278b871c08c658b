"""The plots of a run, live or finished, and the slider that replays it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from time import thread_time

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSlider, QVBoxLayout, QWidget

from artmap_studio.checklist.lists import length
from artmap_studio.data.dataset import Dataset
from artmap_studio.evolution.records import Generation
from artmap_studio.evolution.settings import Settings
from artmap_studio.gui import theme
from artmap_studio.gui.pages.evolve import wording
from artmap_studio.gui.pages.evolve.curves import FitnessPlot, HistoryPlot, SamplePlot, SizePlot, Story, TimePlot
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.widgets.basics import Label
from artmap_studio.gui.widgets.plots.category_map import CategoryMap
from artmap_studio.gui.widgets.plots.front_plot import FrontPlot
from artmap_studio.gui.widgets.plots.plot import Plot
from artmap_studio.model.run import Run

_DUTY = 0.05  # the share of a run's time that may go to drawing it
_REPLAY_FRAMES = 80


@dataclass(frozen=True, eq=False)
class Scene:
    """One run's records with that run's own rows."""

    settings: Settings
    dataset: Dataset | None = None
    history: Sequence[Generation] = ()
    run: Run | None = None  # once it has finished
    live: bool = False


class RunPlots(QWidget):
    PLOTS = (CategoryMap, partial(FrontPlot, pickable=True), FitnessPlot, SizePlot, TimePlot, SamplePlot)

    def __init__(self, category_map: CategoryMap, front: FrontPlot, *curves: HistoryPlot) -> None:
        super().__init__()
        self.scene = Scene(Settings())
        self.map, self.front = category_map, front
        front.set_hint("On validation rows, before any cut-off. Click a point to use that size.")
        self.fitness, self.sizes, self.times, self.samples = curves
        self._drawers: dict[Plot, Callable[[], None]] = {self.map: self._draw_map, self.front: self._draw_front}
        self._drawers |= {plot: partial(self._draw_curve, plot) for plot in curves}
        self._stale: list[Plot] = []
        self._drawing_since: float | None = None  # in this thread's time, until the cost of a drawing is known
        self._resting = QTimer(self, singleShot=True)
        self._resting.timeout.connect(self._go_on)

        self.slider, self.play = QSlider(Qt.Orientation.Horizontal), QPushButton("Replay")
        self.caption = Label("", "muted", elide=True)
        self.slider.setAccessibleName("Generation")
        self.slider.valueChanged.connect(self._on_slide)
        self.play.clicked.connect(self._toggle_replay)
        self._player = QTimer(self, interval=120)
        self._player.timeout.connect(self._replay_step)

        side, upper, lower, replay, layout = (
            QVBoxLayout(),
            QHBoxLayout(),
            QHBoxLayout(),
            QHBoxLayout(),
            QVBoxLayout(self),
        )
        side.addWidget(self.front, 1)
        side.addWidget(self.fitness, 1)
        upper.addWidget(self.map, 3)
        upper.addLayout(side, 2)
        for plot, share in ((self.sizes, 4), (self.times, 5), (self.samples, 4)):
            lower.addWidget(plot, share)
        replay.addWidget(self.play)
        replay.addWidget(self.slider, 2)
        replay.addWidget(self.caption, 3)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(theme.GAP)
        layout.addLayout(upper, 2)
        layout.addLayout(lower, 1)
        layout.addLayout(replay)

    @property
    def record(self) -> Generation | None:
        """The one that the slider is on. The last stop of a finished run is its result, which has no record."""
        history, place = self.scene.history, self.slider.value()
        return history[place] if place < len(history) else None

    def set_scene(self, scene: Scene) -> None:
        """What was drawn of another run is hidden at once. The new scene is drawn a plot at a time."""
        before, self.scene = self.scene, scene
        same = bool(before.history and scene.history) and before.history[0] is scene.history[0]
        following = not same or self.slider.value() == self.slider.maximum()
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(len(scene.history) - (scene.run is None), 0))
            if following:
                self.slider.setValue(self.slider.maximum())
        self.slider.setEnabled(bool(scene.history))
        self.play.setEnabled(scene.run is not None)
        self.front.setVisible(scene.settings.method == "refined" and scene.settings.votes == 1)
        self.samples.setVisible(scene.settings.evolves)
        self._show_caption()
        if before.history and not same:
            self._stop_replay()
            for plot in self._drawers:
                plot.conceal()
        self._queue()

    @property
    def _sparing(self) -> bool:
        """Whether drawing would take time from a search."""
        return self.scene.live and bool(self.scene.history)

    def _queue(self) -> None:
        self._stale += [plot for plot in self._drawers if plot not in self._stale and not plot.isHidden()]
        if not self._sparing:
            self._resting.stop()
        self._go_on()

    def _go_on(self) -> None:
        if self._stale and self._drawing_since is None and not self._resting.isActive():
            in_turn(self._draw_next)

    def _draw_next(self) -> None:
        plot, start = self._stale.pop(0), thread_time()
        self._drawers[plot]()
        self._drawing_since = start  # only now, or one failed drawing would hold up all later ones
        plot.reveal()
        in_turn(self._rest)  # it has been painted by then

    def _rest(self) -> None:
        if self._sparing and self._drawing_since is not None:
            cost = max(thread_time() - self._drawing_since, 0.003)
            self._resting.start(round(1000 * min(cost / _DUTY, 0.6)))
        self._drawing_since = None
        self._go_on()

    def _draw_map(self) -> None:
        scene, record = self.scene, self.record
        self.map.subject = "One voter's categories" if scene.settings.votes > 1 else CategoryMap.SUBJECT
        self.map.set_dataset(scene.dataset)
        self.map.set_network(record.best.network if record else scene.run.classifier.network if scene.run else None)
        self.map.set_message("" if scene.dataset else "The rows will appear here")

    def _draw_front(self) -> None:
        run, record = self.scene.run, self.record
        self.front.measure = "Balanced" if self.scene.settings.balances else "Accuracy"  # there is room for no more
        if record and record.front:
            sizes = [length(each.network) for each in record.front]
            place = sizes.index(length(record.best.network)) if length(record.best.network) in sizes else None
            self.front.set_front(record.front, place, place)
        elif run:
            self.front.set_front(run.outcome.front, run.chosen, run.outcome.front.index(run.outcome.best))
        else:
            self.front.set_front(())

    def _draw_curve(self, plot: HistoryPlot) -> None:
        scene = self.scene
        if not (plot.story and plot.story.history is scene.history):
            kept = scene.run.outcome.kept if scene.run else None
            plot.set_story(Story(scene.history, kept) if scene.history else None)
        plot.set_cursor(self.record if self.slider.value() < self.slider.maximum() else None)

    def _show_caption(self) -> None:
        scene, record = self.scene, self.record
        if record:
            rows = len(scene.dataset.validation.y) if scene.dataset else 0
            self.caption.setText(f"{wording.moment(record)}: {wording.standing(record, scene.settings, rows)}")
        else:
            self.caption.setText("The finished model. Drag the slider to see how it got there." if scene.run else "")

    def _on_slide(self) -> None:
        self._show_caption()
        self._queue()

    def _toggle_replay(self) -> None:
        if self._player.isActive():
            self._stop_replay()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self.play.setText("Hold")
        self._player.start(max(120, min(400, 5000 // self.slider.maximum())))

    def _replay_step(self) -> None:
        self.slider.setValue(self.slider.value() + self.slider.maximum() // _REPLAY_FRAMES + 1)
        if self.slider.value() == self.slider.maximum() or not self.isVisible():
            self._stop_replay()

    def _stop_replay(self) -> None:
        self._player.stop()
        self.play.setText("Replay")

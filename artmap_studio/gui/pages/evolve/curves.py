"""A run's history as curves."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.checklist.lists import Checklist, length
from artmap_studio.evolution.records import Generation, Seconds
from artmap_studio.gui import theme
from artmap_studio.gui.widgets.plots.plot import NO_RUN, Plot

_MOST_POINTS = 400  # in a curve
_PARTS = tuple(part.name for part in fields(Seconds))


@dataclass(frozen=True, eq=False)
class Story:
    """The records so far, of which there is at least one."""

    history: Sequence[Generation]
    kept: int | None = None  # the number of the record that the result came from

    @property
    def by_patterns(self) -> bool:
        """Whether one network is being trained, rather than a population evolved."""
        return self.history[0].check is not None

    @property
    def kept_record(self) -> Generation:
        if self.kept is not None:
            return self.history[min(max(self.kept, 1), len(self.history)) - 1]
        last = self.history[-1]
        track = (each for each in self.history if each.track == last.track)
        return next((each for each in track if each.check and 1 - each.check.accuracy == last.best_fitness), last)

    def tracks(self) -> dict[str, list[Generation]]:
        """Each family's records, thinned."""
        tracks: dict[str, list[Generation]] = {}
        for record in self.history:
            tracks.setdefault(record.track, []).append(record)
        kept = self.kept_record if self.by_patterns else None
        for name, records in tracks.items():
            step = len(records) // _MOST_POINTS + 1
            tracks[name] = [
                each for place, each in enumerate(records) if place % step == 0 or each in (kept, records[-1])
            ]
        return tracks


def position(record: Generation) -> int:
    return record.check.patterns_seen if record.check else record.number


class HistoryPlot(Plot):
    def __init__(self, title: str, up: str, hint: str) -> None:
        super().__init__(title, "Generation", up)
        self.story: Story | None = None
        self.mark, self._cursor = pg.ScatterPlotItem(size=10), pg.InfiniteLine()
        for item in (self.mark, self._cursor):
            item.setZValue(10)
            self.item.addItem(item, ignoreBounds=True)
        self._cursor.hide()
        self.across.whole = True
        self.set_hint(hint)

    def set_story(self, story: Story | None) -> None:
        self.story = story
        self.restyle()

    def set_cursor(self, record: Generation | None) -> None:
        self._cursor.setVisible(record is not None)
        if record:
            self._cursor.setPos(self.place(record))

    def place(self, record: Generation) -> int:
        return position(record)

    def restyle(self) -> None:
        self.clear_curves()
        self._cursor.setPen(pg.mkPen(theme.colours().muted, style=Qt.PenStyle.DashLine))
        self.mark.clear()
        self.set_message("" if self.story else NO_RUN)
        if self.story:
            self.draw(self.story)
        else:
            self.set_legend(())
        if drawn := [curve.getData() for curve in self.curves]:
            xs, ys = (np.concatenate(values) for values in zip(*drawn, strict=True))
            self.item.setXRange(xs.min(), max(xs.max(), xs.min() + 1), padding=0.03)
            self.item.setYRange(*self.span(float(ys.min()), float(ys.max())), padding=0.07)

    def draw(self, story: Story) -> None:
        raise NotImplementedError

    def span(self, low: float, high: float) -> tuple[float, float]:
        return 0, high or 1


class _TrackPlot(HistoryPlot):
    """An evolution has a best and a mean. Plain training has one network, and the point that is kept."""

    def values(self, record: Generation) -> tuple[float, float]:
        """The main figure, and the population's mean."""
        raise NotImplementedError

    def draw(self, story: Story) -> None:
        colours, tracks = theme.colours(), story.tracks()
        inks = theme.series_colours()
        # A vote's tracks are its folds, and are too many to name.
        named = len(tracks) > 1 and tracks.keys() <= FAMILY_TITLES.keys()
        legend = [(name.upper(), inks[place % 3]) if named else ("Best", inks[0]) for place, name in enumerate(tracks)]
        faint = theme.mix(colours.surface, colours.text, 0.4)
        for records, (_, ink) in zip(tracks.values(), legend, strict=True):
            x, (main, mean) = list(map(position, records)), zip(*map(self.values, records), strict=True)
            if not story.by_patterns:
                self.add_curve(x, mean, faint)
            self.add_curve(x, main, ink)
        if story.by_patterns:
            kept = story.kept_record
            ring = pg.mkPen(colours.surface, width=1.5)
            self.mark.setData([position(kept)], [self.values(kept)[0]], brush=colours.text, pen=ring)
            self.set_legend([*legend[: len(tracks) * (len(tracks) > 1)], ("Kept", colours.text)])
        else:
            self.set_legend([*(legend if named else legend[:1]), ("Mean", faint)])


class FitnessPlot(_TrackPlot):
    def __init__(self) -> None:
        super().__init__(
            "Fitness",
            "Lower is better",
            "What the search brings down. It is mostly the error; for a checklist, the log loss.",
        )

    def values(self, record: Generation) -> tuple[float, float]:
        return (record.check.accuracy, 0) if record.check else (record.best_fitness, record.mean_fitness)

    def draw(self, story: Story) -> None:
        if story.by_patterns:
            self.set_title("Accuracy while training")
            self.set_labels("Training rows seen", "Validation accuracy")
        else:
            self.set_title("Fitness")
            self.set_labels("Generation", "Lower is better")
        self.up.written = (lambda value: f"{100 * value:.6g}%") if story.by_patterns else (lambda value: f"{value:.6g}")
        super().draw(story)

    def span(self, low: float, high: float) -> tuple[float, float]:
        return (low, high) if high - low > 0.01 else (max(high - 0.01, 0), max(high, 0.01))


class SizePlot(_TrackPlot):
    def __init__(self) -> None:
        super().__init__("Network size", "Categories", "The number of categories. Smaller networks are easier to read.")
        self.up.whole, self._logarithmic = True, False

    def values(self, record: Generation) -> tuple[float, float]:
        size = record.check.size if record.check else length(record.best.network)
        return (np.log10(size), np.log10(record.mean_size)) if self._logarithmic else (size, record.mean_size)

    def draw(self, story: Story) -> None:
        # An evolution may start with thousands of categories and end with ten.
        first, last = story.history[0], story.history[-1]
        self._logarithmic = not story.by_patterns and first.mean_size > 20 * max(length(last.best.network), 1)
        self.up.scale_note = "log scale" if self._logarithmic else ""
        self.up.written = lambda value: f"{10**value if self._logarithmic else value:,.0f}"
        self.up.picture, is_checklist = None, isinstance(last.best.network, Checklist)
        self.set_title("Checklist size" if is_checklist else "Network size")
        self.set_labels(
            "Training rows seen" if story.by_patterns else "Generation", "Conditions" if is_checklist else "Categories"
        )
        super().draw(story)


class SamplePlot(HistoryPlot):
    def __init__(self) -> None:
        super().__init__("Sample size", "Validation rows", "The validation rows that each generation was scored on.")
        self.up.whole = True

    def draw(self, story: Story) -> None:
        for records in story.tracks().values():
            self.add_curve(list(map(position, records)), [each.sample_size for each in records], theme.colours().accent)


class TimePlot(HistoryPlot):
    def __init__(self) -> None:
        super().__init__("Time allocation", "Seconds so far", "Where the time went, added up over the run (eq. 1).")

    def place(self, record: Generation) -> int:
        return record.number

    def draw(self, story: Story) -> None:
        colours, count = theme.colours(), len(story.history)
        spent = np.array([[getattr(each.seconds, part) for part in _PARTS] for each in story.history]).cumsum(axis=0)
        x = np.unique(np.linspace(0, count, 48).round().astype(int))  # pyqtgraph leaves a seam every 50 points
        tops = np.vstack([np.zeros(len(_PARTS)), spent]).cumsum(axis=1)[x]
        blue, green, orange = theme.series_colours()
        inks = (orange, blue, green, theme.mix(colours.surface, colours.text, 0.35))
        legend = []
        for place in reversed(range(len(_PARTS))):  # each band is painted over the taller ones
            if share := spent[-1, place] / (spent[-1].sum() or 1):
                ink = theme.mix(colours.surface, inks[place], 0.85)
                self.add_curve(x.tolist(), tops[:, place], ink, pen=None, fillLevel=0, brush=ink)
                legend.append((f"{_PARTS[place].capitalize()} {share:.0%}", ink))
        self.set_legend(legend[::-1])
        self.set_labels("Check" if story.by_patterns else "Generation", "Seconds so far")

"""What a cut-off does to a thousand cases: as a picture, in counts, and in the field's four measures."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from artmap_studio.evaluate.operating import CASES, OperatingPoint
from artmap_studio.evaluate.statements import figure_text, interval_text
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.class_fields import MEASURES
from artmap_studio.gui.widgets.basics import Card
from artmap_studio.gui.widgets.grid import Field, Grid

_TITLES = ("Found", "Missed", "False alarms", "Rightly cleared", "Sent to a person")
_ACROSS, _DOWN = 40, CASES // 40


def _colour(outcome: int) -> QColor:
    colours = theme.colours()
    cleared = theme.mix(colours.surface, colours.text, 0.13)
    return (colours.accent, colours.error, QColor("#f0b24a"), cleared, QColor("#9d8bd0"))[outcome]


class _Squares(QWidget):
    """One for each case, filled column by column."""

    def __init__(self) -> None:
        super().__init__()
        self.counts: Sequence[int] = ()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(6 * _ACROSS, 6 * _DOWN)

    def paintEvent(self, event: QPaintEvent) -> None:
        side, start = max(min(self.width() // _ACROSS, self.height() // _DOWN), 2), 0
        left, top = (self.width() - side * _ACROSS) // 2, (self.height() - side * _DOWN) // 2
        with QPainter(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            for outcome, count in enumerate(self.counts):
                corners = (divmod(case, _DOWN) for case in range(start, start + count))
                painter.setBrush(_colour(outcome))
                painter.drawRects([QRectF(left + x * side, top + y * side, side - 1, side - 1) for x, y in corners])
                start += count


class CasesCard(Card):
    def __init__(self) -> None:
        super().__init__(f"Of {CASES:,} cases like these")
        self._squares = _Squares()
        self.counts, self.measures = Grid("Outcomes", selectable=False), Grid("Measures", selectable=False)
        self.counts.horizontalHeader().hide()
        self.body.setSpacing(4)
        self.body.addWidget(self._squares, 1)
        for grid in (self.counts, self.measures):
            grid.verticalHeader().setMinimumSectionSize(1)
            grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
            self.body.addWidget(grid)

    def show_point(self, point: OperatingPoint, name: str) -> None:
        """`name` is the positive class's."""
        cases, estimates = point.outcomes.of(CASES), point.estimates
        self._squares.counts = cases
        self._squares.update()
        hints = (name, name, "", "", "too unsure")

        def count(outcome: int) -> str:
            return "< 1" if point.outcomes[outcome] and not cases[outcome] else f"{cases[outcome]:,}"

        fields = [
            Field(
                "Outcome", lambda at: _TITLES[at] + f" ({hints[at]})" * bool(hints[at]), stretch=True, colour=_colour
            ),
            Field(f"Of {CASES:,}", count, numeric=True),
        ]
        self.counts.show_items(range(4 + bool(point.outcomes.referred)), fields)
        fields = [
            Field("Of those answered" if point.outcomes.referred else "Measure", lambda each: MEASURES[each][0],
                  stretch=True, tip=lambda each: MEASURES[each][1]),
            Field("Value", lambda each: figure_text(estimates[each].value), numeric=True),
            Field("95% interval", lambda each: interval_text(estimates[each]), numeric=True),
        ]  # fmt: skip
        self.measures.show_items(list(estimates), fields)
        for grid in (self.counts, self.measures):
            grid.fit_height()

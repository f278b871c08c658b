"""Why one row got its class. The Predict page shows this too."""

from __future__ import annotations

from typing import TYPE_CHECKING

from artmap_studio.base.job import Job
from artmap_studio.data.words import listed, quoted
from artmap_studio.gui import theme
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.text import one_line, percent
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.grid import Field, Grid

if TYPE_CHECKING:
    from artmap_studio.data.table import Table
    from artmap_studio.explain.why import Explanation, Reason
    from artmap_studio.model.classifier import Classifier

_NOTICEABLE = 0.1  # of the strongest push


class WhyPanel(Card):
    def __init__(self, empty: str = "Select a row to see why it gets its class.") -> None:
        super().__init__("Why this class?")
        self._empty, self._task = empty, Task(self)
        self.explanation: Explanation | None = None
        self.verdict, self.story = Label("", scale=1.25, bold=True, wrap=True), Label("", wrap=True)
        self.warning = Label("", "warning", wrap=True)
        self.reasons = Grid("What each column did", selectable=False)
        for widget in (self.verdict, self.story, self.warning):
            self.body.addWidget(widget)
        self.body.addWidget(self.reasons, 1)
        self.clear()

    def explain(self, classifier: Classifier, table: Table, row: int, caution: str = "") -> None:
        """In the background. The table needs the classifier's columns; a row below 0 clears the panel.

        `caution` says what is odd about the row, in place of the general warning.
        """
        if row < 0:
            self.clear()
            return

        def work(_: Job) -> Explanation:
            from artmap_studio.explain.why import explain_row

            return explain_row(classifier, table, row)

        self._task.start(work, lambda why: self._draw(classifier, why, caution), lambda error: self.clear(str(error)))

    def clear(self, message: str = "") -> None:
        self._task.cancel()
        self.explanation = None
        self.verdict.hide()
        self.warning.hide()
        self.story.setText(message or self._empty)
        self.story.set_tone("muted")
        self.reasons.show_items(())

    def _draw(self, classifier: Classifier, why: Explanation, caution: str) -> None:
        self.explanation, winner = why, why.winner
        sure = percent(min(winner.probability, 0.999))  # no row is certain, whatever the rounding says
        self.verdict.setText(f"{one_line(classifier.target, 40)} is {one_line(winner.label)}, {sure} likely")
        self.verdict.show()
        self.warning.setText(caution or "This row is unlike any in training, so take the answer with care.")
        self.warning.setVisible(why.far or bool(caution))
        self.story.setText(_story(why))
        self.story.set_tone("text")
        if why.rival:
            self._draw_reasons(classifier, why)
        else:
            self.reasons.show_items(())

    def _draw_reasons(self, classifier: Classifier, why: Explanation) -> None:
        from artmap_studio.explain.why import Reason

        assert why.rival
        reasons, winner, rival = list(why.reasons), why.winner, why.rival
        rest = {"(other columns)": why.others, "(category's size)": why.head_start}
        strongest = max(1e-30, *(abs(reason.push) for reason in reasons), *map(abs, rest.values()))
        reasons += [
            Reason(name, "", "", "", push) for name, push in rest.items() if abs(push) > _NOTICEABLE * strongest
        ]

        def side(reason: Reason) -> str:
            return "" if abs(reason.push) <= 0.005 * strongest else (winner if reason.push > 0 else rival).label

        fields = [
            Field("Column", lambda reason: reason.column, stretch=True),
            Field("This row", lambda reason: reason.value, widest=8),
            Field("Winner", lambda reason: reason.winner, f"Where category {winner.category + 1} lies.", stretch=True),
            Field("Rival", lambda reason: reason.rival, f"Where category {rival.category + 1} lies.", stretch=True),
            Field(
                "Speaks for", side, "The class that this column favours. The longer the bar, the more it moves the "
                "two categories' choice values apart.", stretch=True, bar=lambda reason: abs(reason.push) / strongest,
                colour=lambda reason: theme.class_colour(classifier.classes.index(side(reason) or winner.label)),
            ),
        ]  # fmt: skip
        self.reasons.show_items(reasons, fields)


def _story(why: Explanation) -> str:
    text = f"The winner is category {why.winner.category + 1}, the nearest. "
    if why.rival is None:
        return text + "This network has no category of another class."
    label, chance = quoted(why.rival.label), max(why.rival.probability, 0.001)
    text += f"Its best rival is category {why.rival.category + 1}, for {label}, which is "
    text += f"{'under ' if why.rival.probability < chance else ''}{percent(chance)} likely. "
    if why.deciding and why.deciding[0].push >= why.head_start:
        return text + f"{listed([one_line(reason.column, 40) for reason in why.deciding])} decided it."
    return text + "No one column decided it: the row fits both about as well, so the categories' own sizes settled it."

"""Why one row got its class. The Predict page shows this too."""

from __future__ import annotations

from typing import TYPE_CHECKING

from artmap_studio.base.job import Job
from artmap_studio.data.words import class_name, listed
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.decides.card_rows import show_card_rows, ticked_rows
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.text import brief_class_name, chance, one_line
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.grid import Field, Grid

if TYPE_CHECKING:
    from artmap_studio.data.table import Table
    from artmap_studio.explain.card import Ticked
    from artmap_studio.explain.why import Explanation, Reason
    from artmap_studio.model.classifier import Classifier

_NOTICEABLE, _SLIGHT = 0.1, 0.25  # of the strongest push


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

        def work(_: Job) -> tuple[Explanation, Ticked | None]:
            from artmap_studio.explain.card import ticked
            from artmap_studio.explain.why import cut_to_row, explain_row

            cut = cut_to_row(table, row)
            return explain_row(classifier, *cut), ticked(classifier, *cut) if classifier.checklist else None

        self._task.start(
            work,
            lambda found: self._draw(classifier, found[0], found[1], caution),
            lambda error: self.clear(str(error)),
        )

    def clear(self, message: str = "") -> None:
        self._task.cancel()
        self.explanation = None
        self.verdict.hide()
        self.warning.hide()
        self.story.setText(message or self._empty)
        self.story.set_tone("muted")
        self.reasons.show_items(())

    def _draw(self, classifier: Classifier, why: Explanation, ticked: Ticked | None, caution: str) -> None:
        self.explanation, winner = why, why.winner
        answer = f"{class_name(classifier.target, winner.label)}, {chance(winner.probability)} likely"
        self.verdict.setText(f"No answer; the best guess is {answer}" if why.referred else answer)
        self.verdict.show()
        self.warning.setText(caution or "This row is unlike any in training, so take the answer with care.")
        self.warning.setVisible(why.far or bool(caution))
        self.story.setText(ticked.story if ticked else _story(classifier, why))
        self.story.set_tone("text")
        if ticked:
            show_card_rows(self.reasons, ticked_rows(ticked, classifier), ticked=True)
        else:
            self._draw_reasons(classifier, why)

    def _draw_reasons(self, classifier: Classifier, why: Explanation) -> None:
        from artmap_studio.explain.why import Reason

        reasons, winner, rival = list(why.reasons), why.winner, why.rival
        strongest = max(1e-30, abs(why.others), *(abs(reason.push) for reason in reasons))
        if abs(why.others) > _NOTICEABLE * strongest:
            reasons.append(Reason("(other columns)", "", "", why.others))

        def side(reason: Reason) -> str:
            return "" if abs(reason.push) <= 0.005 * strongest else (winner if reason.push > 0 else rival).label

        def named(reason: Reason) -> str:
            return side(reason) and brief_class_name(classifier.target, side(reason))

        fields = [
            Field("Column", lambda reason: reason.column, stretch=True),
            Field("This row", lambda reason: reason.value, stretch=True),
            Field("Usual", lambda reason: reason.usual, "The median or commonest value in training.", stretch=True),
            Field(
                "Speaks for", named, "The class that this column favours. The longer the bar, the more it moves the "
                "odds from those of an average row.", stretch=True, bar=lambda reason: abs(reason.push) / strongest,
                colour=lambda reason: theme.class_colour(classifier.classes.index(side(reason) or winner.label)),
            ),
        ]  # fmt: skip
        self.reasons.show_items(reasons, fields)


def _story(classifier: Classifier, why: Explanation) -> str:
    winner, rival = why.winner, why.rival
    rival_name, sentences = class_name(classifier.target, rival.label), []
    if why.referred:
        sentences.append(f"It answers only when at least {classifier.decision.certainty:.0%} sure.")
    if rival.probability > winner.probability:
        sentences.append(f"That is enough to pass the cut-off, though {rival_name} is more likely.")
    strongest = max((abs(reason.push) for reason in why.reasons), default=0.0)
    if why.deciding and why.deciding[0].push < _SLIGHT * strongest and winner.probability >= rival.probability:
        sentences.append("It is the answer for an average row, and this row does not differ enough to change it.")
    elif why.deciding:
        columns = listed([one_line(reason.column, 40) for reason in why.deciding])
        sentences.append(f"What speaks for it most: {columns}.")
    else:
        sentences.append("No column speaks for it: it is the answer for an average row.")
    if len(classifier.classes) > 2 and rival.probability <= winner.probability:
        sentences.append(f"Next comes {rival_name}, {chance(rival.probability)} likely.")
    sentences.append(_votes(why, rival_name) if why.voters > 1 else f"The row falls in category {why.category + 1}.")
    return " ".join(sentences)


def _votes(why: Explanation, rival_name: str) -> str:
    agreeing, against = why.winner.votes, why.rival.votes
    if agreeing == why.voters:
        return f"All {why.voters} voters agree."
    split = [f"{agreeing} for it", *[f"{against} for {rival_name}"] * bool(against)]
    split += [f"{others} for another class"] if (others := why.voters - agreeing - against) else []
    return f"The voters split: {listed(split)}." + " The surer ones count for more." * (agreeing <= against)

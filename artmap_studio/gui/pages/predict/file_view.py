"""A file's rows beside their predictions, with the scores if the file has the target."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget

from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.data.words import class_name, counted, listed, quoted
from artmap_studio.evaluate.verdict import verdict_on
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.pages.predict.batch import Applied, Batch
from artmap_studio.gui.pages.predict.sorter import Sorter
from artmap_studio.gui.pages.results.class_fields import class_fields
from artmap_studio.gui.text import brief_class_name, chance, one_line, percent
from artmap_studio.gui.widgets.basics import BusyBar, Card, Label, small_button
from artmap_studio.gui.widgets.choice import Choice
from artmap_studio.gui.widgets.drop_zone import DropZone
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.gui.widgets.reading_options import ReadingBar, UnreadPanel
from artmap_studio.gui.widgets.switch import Switch
from artmap_studio.gui.widgets.table_view import Extra, Look, Mark, TableView
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.scoring.scores import Scores

_ALL = "All rows"
_MOST_REMARKS = 3
_MARKED = {
    "unseen": "This value was not seen in training.",
    "stray": "This is not a number, and counts as missing.",
    "outside": "This is outside the training range.",
}


class FileView(QStackedWidget):
    open_wanted = Signal()

    def __init__(self, batch: Batch) -> None:
        super().__init__()
        self._batch = batch
        self._shown: Applied | None = None
        self.learned_from: Path | None = None  # the model's training file, where that is known
        self.empty, self.unread, self.card = DropZone("Drop a table here", "", "Open a file…"), UnreadPanel(), Card()
        self.title, self.summary = Label(bold=True, elide=True), Label("", "muted", elide=True)
        self.scores, self.remarks = Label(wrap=True), Label("", "warning", wrap=True)
        self.which, self.reading, self.rows = Choice("Rows to show", 14), ReadingBar(), TableView()
        self.another, self.more = small_button("Open another…"), small_button("")
        self.by_class, self._views = Grid("Scores by class", selectable=False), QStackedWidget()
        self.sorter = Sorter(self.rows)
        self._views.addWidget(self.rows)
        self._views.addWidget(self.by_class)
        self.switch = Switch(("Rows", "Scores by class"), self._views)
        top = QHBoxLayout()
        top.addWidget(self.title)
        top.addWidget(self.summary, 1)
        for widget in (BusyBar(batch.task), self.switch, self.which, self.another):
            top.addWidget(widget)
        self.card.body.addLayout(top)
        remarks = QHBoxLayout()
        remarks.addWidget(self.remarks, 1)
        remarks.addWidget(self.more)
        self.card.body.addWidget(self.scores)
        self.card.body.addLayout(remarks)
        self.card.body.addWidget(self._views, 1)
        self.card.body.addWidget(self.reading)
        for label in (self.empty.text, self.remarks):
            label.setMinimumWidth(1)
        for state in (self.empty, self.unread, self.card):
            self.addWidget(state)
        for signal in (self.empty.button.clicked, self.another.clicked, self.unread.another_wanted):
            signal.connect(self.open_wanted)
        self.reading.chosen.connect(batch.reread)
        self.more.clicked.connect(self._tell_remarks)
        self.which.chosen.connect(self._show_rows)
        batch.changed.connect(self._refresh)
        batch.task.busy_changed.connect(self._refresh)

    def _refresh(self) -> None:
        batch, applied = self._batch, self._batch.applied
        if batch.table:
            self.reading.show_table(batch.table)
        if batch.unread:
            self.unread.show_unread(batch.unread, read=batch.table)
        self.setCurrentWidget(self.unread if batch.unread else self.card if applied or batch.task.busy else self.empty)
        self.title.setText(batch.name)
        self.reading.setVisible(bool(applied))
        self.which.setVisible(bool(applied))
        self.rows.empty = "" if applied else "Predicting…"
        self._show_texts(applied)
        if applied is not self._shown:
            self._shown = applied
            self.which.offer({title: title for title in (_ALL, *(applied.views if applied else ()))}, _ALL)
            self._show_rows(_ALL)
            self._show_by_class(applied)

    def _show_by_class(self, applied: Applied | None) -> None:
        scores = applied.predictions.scores if applied else None
        self.switch.setVisible(bool(scores))
        if applied and scores:
            classifier = applied.predictions.classifier
            self.by_class.show_items(range(len(classifier.classes)), _by_class(scores, classifier))
        else:
            self.by_class.show_items(())

    def _show_texts(self, applied: Applied | None) -> None:
        scores, remarks = (applied.predictions.scores, applied.remarks) if applied else (None, ())
        self.summary.setText(_tally(applied) if applied else "")
        self.scores.setVisible(bool(scores))
        if applied and scores:
            low, high = map(percent, scores.interval)
            known = self.learned_from is not None and applied.predictions.table.path == self.learned_from
            classifier = applied.predictions.classifier
            positive = classifier.decision.positive if len(classifier.classes) == 2 else None
            finds = "" if positive is None else f"{verdict_on(scores, classifier, positive, 'row').answer} "
            self.scores.setText(
                f"{finds}Accuracy {percent(scores.accuracy)} on this file's {counted(scores.rows, 'labelled row')} "
                f"(95% interval {low} to {high}; balanced {percent(scores.balanced_accuracy)})."
                + " The model learned from this file, so that flatters it."
                * known
            )
        # The last one counts the unusual rows, which matters most.
        shown = [*remarks[:-1][: _MOST_REMARKS - 1], *remarks[-1:]]
        self.remarks.setText(" ".join(one_line(remark, 200) for remark in shown))
        self.more.setText(f"{len(remarks) - len(shown):,} more…")
        self.more.setVisible(len(remarks) > len(shown))
        self.remarks.setVisible(bool(remarks))

    def _tell_remarks(self) -> None:
        if self._shown:
            remarks = self._shown.remarks
            rest = [f"And {len(remarks) - 20:,} more. A saved file has a note on each row."] * (len(remarks) > 20)
            dialogs.tell(self, "\n\n".join([*remarks[:20], *rest]))

    def _show_rows(self, title: str) -> None:
        self.switch.buttons[0].click()
        self.sorter.forget()
        if (applied := self._shown) is None:
            self.rows.show_table(None)
            return
        rows, table = applied.views.get(title), applied.predictions.table
        self.rows.show_table(table, rows, extras=_extras(applied), look=_look(applied))
        if rows is None or len(rows):
            self.rows.go_to(0 if rows is None else int(rows[0]))


def _tally(applied: Applied) -> str:
    classes, counts = applied.predictions.classifier.classes, applied.counts
    order = sorted(np.flatnonzero(counts), key=lambda place: -counts[place])
    target = applied.predictions.classifier.target
    found = listed([f"{counts[place]:,} with {class_name(target, classes[place])}" for place in order], 8)
    return f"{counted(sum(counts), 'row')} predicted: {found}"


def _by_class(scores: Scores, classifier: Classifier) -> list[Field]:
    classes = classifier.classes

    def mistakes(label: int) -> str:
        counts = scores.confusion[label, : len(classes)]
        others = [place for place in np.argsort(-counts, kind="stable") if counts[place] and place != label]
        return listed([f"{counts[place]:,} {quoted(classes[place])}" for place in others], 4) if others else ""

    help = "The classes that this class's rows were wrongly given."
    return [*class_fields(scores, classifier, ("sensitivity", "ppv")), Field("Taken for", mistakes, help, stretch=True)]


def _extras(applied: Applied) -> list[Extra]:
    result, classifier = applied.predictions, applied.predictions.classifier

    def colour(row: int) -> QColor | None:
        return theme.class_colour(int(result.predicted[row])) if result.predicted[row] >= 0 else None

    def answer(row: int) -> str:
        return "no answer" if result.predicted[row] != result.guesses[row] else result.label(row)

    def share(title: str, shares: np.ndarray, help: str) -> Extra:
        def text(row: int) -> str:
            return chance(shares[row]) if result.guesses[row] >= 0 else ""

        return Extra(title, text, numeric=True, help=help, keys=lambda: np.where(result.guesses >= 0, shares, np.nan))

    def category(row: int) -> str:
        return str(result.winners[row] + classifier.first_number) if result.guesses[row] >= 0 else ""

    def flags(row: int) -> str:
        found = {
            "wrong": result.wrong[row],
            "unlike training": result.unusual[row],
            "not predicted": not category(row),
        }
        return ", ".join(word for word, holds in found.items() if holds)

    def flag_keys() -> np.ndarray:
        return 4 * (result.guesses < 0) + 2 * result.wrong + result.unusual

    def warning(row: int) -> QColor | None:
        return None if not flags(row) else theme.colours().error if result.wrong[row] else theme.colours().warning

    widest, positive = max(classifier.classes, key=len), classifier.decision.positive
    extras = [Extra("Predicted", answer, colour, widest=widest, keys=lambda: result.predicted)]
    if len(classifier.classes) == 2 and positive is not None:  # one scale for all rows, which then sort by risk
        name = brief_class_name(classifier.target, classifier.classes[positive])
        extras.append(share(f"P({name})", result.probabilities[:, positive], f"The probability that {name}."))
    else:
        extras.append(share("Probability", applied.probability, "How likely the predicted class is to be right."))
    if (reasons := result.reasons) is not None:
        help = "The column that does most for the predicted class."
        extras.append(Extra("Main reason", result.reason, help=help, keys=lambda: reasons))
    if title := classifier.winner_title:
        extras.append(Extra(title, category, numeric=True, help="It won the row.", keys=lambda: result.winners))
    if result.wrong.any() or result.unusual.any() or result.table.ragged:
        widest = "wrong, " * bool(result.wrong.any()) + "unlike training" * bool(
            result.unusual.any() or result.table.ragged
        )
        help = "Select a row to see why it is flagged."
        extras.append(Extra("Flag", flags, warning, help=help, widest=widest, keys=flag_keys))
    return extras


def _look(applied: Applied) -> Look:
    """Columns that the model does not read are dimmed, and cells that it has not seen the like of are marked."""
    table, classifier = applied.predictions.table, applied.predictions.classifier
    encoder = classifier.encoder
    names = {item.column: column.name for item, column in encoder.paired(table)}
    marks: dict[str, list[Mark]] = {}
    for oddity in applied.predictions.oddities:
        if oddity.kind in _MARKED:
            marks.setdefault(names[oddity.column], []).append(Mark(oddity.rows, _MARKED[oddity.kind]))
    target = table.find(classifier.target)
    numeric = {names[item.column] for item in encoder.inputs if isinstance(item, NumberEncoding)}
    return Look(numeric, set(table.names) - {*names.values(), target.name if target else None}, marks)

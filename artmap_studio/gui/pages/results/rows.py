"""Lists of rows with what the model said of each."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton

from artmap_studio.base.job import Job
from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.evaluate.answered import Answered, answer_part
from artmap_studio.evaluate.parts import PART_TITLES, fitted_parts
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.view import Subject
from artmap_studio.gui.text import brief_class_name, chance
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.table_view import Extra, Look, TableView


class RowsCard(Card):
    """More controls can join `controls`."""

    why_wanted = Signal(int)

    def __init__(self, ask_why: bool = True) -> None:
        super().__init__()
        self.title, self.table = Label("", bold=True, elide=True), TableView()
        self.why_button = QPushButton("Why this class?")
        self.why_button.setToolTip("Explain the selected row")
        self.why_button.setEnabled(False)
        self.controls = QHBoxLayout()
        self.controls.addWidget(self.title, 1)
        self.body.setContentsMargins(12, 6, 12, 8)
        self.body.addLayout(self.controls)
        self.body.addWidget(self.table, 1)
        if ask_why:
            self.controls.addWidget(self.why_button)
            self.why_button.clicked.connect(self._ask_why)
            self.table.activated.connect(self._ask_why)

    def show_rows(self, answered: Answered, rows: np.ndarray, title: str, empty: str = "No rows") -> None:
        self.title.setText(title)
        self.table.empty = empty
        inputs = answered.classifier.encoder.inputs
        numbers = answered.table.find_all([item.column for item in inputs if isinstance(item, NumberEncoding)])
        look = Look({column.name for column in numbers if column is not None})
        self.table.show_table(answered.table, rows, extras=_extras(answered), look=look)
        for column in (0, 1):  # long labels must leave room for the row's own cells
            self.table.setColumnWidth(column, min(self.table.columnWidth(column), 9 * self.fontMetrics().height()))
        self.why_button.setEnabled(len(rows) > 0)

    def _ask_why(self) -> None:
        row = self.table.current_row
        self.why_wanted.emit(row if row >= 0 else self.table.cells.row_at(0))


def _extras(answered: Answered) -> list[Extra]:
    classes = answered.classifier.classes

    def labels(name: str, indices: np.ndarray) -> Extra:
        return Extra(name, lambda row: classes[indices[row]], lambda row: theme.class_colour(int(indices[row])))

    extras = [
        labels("Actual", answered.actual),
        labels("Predicted", answered.predicted),
        _probability(answered),
    ]
    if title := answered.classifier.winner_title:
        first = answered.classifier.first_number
        extras.append(
            Extra(title, lambda row: str(answered.winners[row] + first), numeric=True, help="It won the row.")
        )
    return extras


def _probability(answered: Answered) -> Extra:
    """With two classes it is always the positive one's, so that all rows are on one scale."""
    classifier, shares = answered.classifier, answered.probability
    if len(classifier.classes) > 2 or (positive := classifier.decision.positive) is None:
        return Extra("Probability", lambda row: chance(shares[row]), numeric=True, help="Of the predicted class.")

    def text(row: int) -> str:
        return chance(shares[row] if answered.predicted[row] == positive else 1 - shares[row])

    name = brief_class_name(classifier.target, classifier.classes[positive])
    return Extra(f"P({name})", text, numeric=True, help=f"The probability that {name}.")


def part_picker(subject: Subject, scored: bool) -> QComboBox:
    """The run's parts, the most honest first. Validation rows that it learned from are never to be `scored`."""
    picker, fitted = QComboBox(), fitted_parts(subject.run.classifier)
    picker.setAccessibleName("Rows")
    for name, title in reversed(PART_TITLES.items()):
        relearned = name != "train" and name in fitted
        if len(getattr(subject.dataset, name).rows) and not (scored and relearned):
            picker.addItem(f"{title.capitalize()} rows" + (" (learned from)" if relearned else ""), name)
    return picker


def answer(subject: Subject, part: str, job: Job) -> Answered:
    return answer_part(subject.run.classifier, subject.sources.of(part), getattr(subject.dataset, part), job)

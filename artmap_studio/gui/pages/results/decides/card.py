"""A checklist's card, on which conditions can be removed and thresholds moved."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.checklist.conditions import Condition
from artmap_studio.checklist.edits import Move, Removal
from artmap_studio.checklist.lists import length_text
from artmap_studio.data.dataset import Dataset
from artmap_studio.data.encoding.encoder import NumberEncoding
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.words import quoted
from artmap_studio.evaluate.statements import aimed_figure, figure_text
from artmap_studio.explain.card import Card, card_of, threshold_text
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.pages.results.decides.card_rows import CardRow, card_rows, in_columns, show_card_rows
from artmap_studio.gui.pages.results.decides.printing import save_for_printing
from artmap_studio.gui.pages.results.view import Subject, View
from artmap_studio.gui.text import button_text, one_line, tip, without_flags
from artmap_studio.gui.widgets import basics
from artmap_studio.gui.widgets.basics import Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.model.run import Run
from artmap_studio.model.training.editing import edited, with_direction

_HINT = "Select a line to remove it or to move its threshold. The points are then fitted again."


class CardView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._earlier: list[Run] = []  # to undo to
        self._own: Run | None = None  # the run that this view last made
        self.rule, self.notes = Label("", bold=True, wrap=True), Label("", "muted", scale=0.9, wrap=True)
        self.status = Label(_HINT, "muted", elide=True)
        self.grids = [Grid("The checklist"), Grid("The checklist, continued")]
        self.risks = Grid("The risk for each total", selectable=False)
        self.change, self.undo, self.save = QPushButton("Change"), QPushButton("Undo"), QPushButton("Save to print…")
        self.menu = QMenu(self)
        self.change.setMenu(self.menu)
        self.undo.clicked.connect(self._undo)
        self.save.setToolTip(tip("Save the card on one page, as a PDF file or a web page."))
        self.save.clicked.connect(self._save)
        self._remove = QAction("Remove this condition", self)
        self._remove.setShortcut(QKeySequence.StandardKey.Delete)
        self._remove.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._remove.triggered.connect(self.remove)
        self.addAction(self._remove)
        for grid in self.grids:
            grid.chosen.connect(self._on_choice)
        self.fill(self._laid_out())
        self._draw()

    @property
    def selected(self) -> CardRow | None:
        """The line that is selected, if it is a condition."""
        return next((row for grid in self.grids for row in grid.selected if row.condition), None)

    def follow(self, subject: Subject) -> bool:
        if subject.run is not self._own:
            return False
        self.subject = subject
        self._draw()
        return True

    def remove(self) -> None:
        if (row := self.selected) and row.condition:
            self._apply(partial(edited, edit=Removal(row.place, row.condition)))

    def move_threshold(self, row: CardRow, threshold: float) -> None:
        item = self._number_input(row.condition)
        assert item
        shown = threshold_text(threshold, item)
        typed = dialogs.ask_text(self, f"Move the threshold of {quoted(item.column)} from {shown} to:", shown)
        if typed is not None:
            self._apply(partial(_moved, place=row.place, item=item, old=threshold, typed=typed))

    def _laid_out(self) -> QWidget:
        card, tables, controls = basics.Card(), QHBoxLayout(), QHBoxLayout()
        tables.setSpacing(2 * theme.GAP)
        self._spare = QWidget()  # keeps a short card's points near its conditions
        for grid, share in zip((*self.grids, self.risks, self._spare), (5, 5, 2, 2), strict=True):
            tables.addWidget(grid, share)
        self.risks.setMinimumWidth(self.fontMetrics().horizontalAdvance("Highest total   under 0.01%") + 40)
        controls.addWidget(self.status, 1)
        for button in (self.change, self.undo, self.save):
            controls.addWidget(button)
        card.body.setSpacing(4)
        card.body.addWidget(self.rule)
        card.body.addLayout(tables, 1)
        card.body.addWidget(self.notes)
        card.body.addLayout(controls)
        return card

    def _draw(self) -> None:
        classifier = self.subject.run.classifier
        card = card_of(classifier)
        self.rule.setText(card.rule)
        self.notes.setText(" ".join(card.notes))
        for grid, rows in zip(self.grids, in_columns(card_rows(card, classifier)), strict=True):
            show_card_rows(grid, rows)
            grid.setVisible(bool(rows))
        self._spare.setVisible(not self.grids[1].items)
        self._draw_risks(card)
        self.undo.setEnabled(bool(self._earlier))
        self._offer_changes()

    def _draw_risks(self, card: Card) -> None:
        self.risks.setVisible(bool(card.risks))
        if not card.risks:
            return
        found = self.subject.run.classifier.classes.index(card.lists[0].label)
        fields = [
            Field(card.total_title, lambda risk: risk.text, numeric=True),
            Field(
                "Risk", lambda risk: risk.percent, card.risk_title, stretch=True, bar=lambda risk: risk.probability,
                colour=lambda risk: theme.class_colour(found if risk.is_found else 1 - found),
            ),
        ]  # fmt: skip
        self.risks.show_items(card.risks[::-1], fields)
        self.risks.make_compact()
        self.risks.centre_on(sum(risk.is_found for risk in card.risks))

    def _on_choice(self) -> None:
        """The two grids are one card, with one selection."""
        if any(grid is self.sender() and grid.selected for grid in self.grids):
            for grid in self.grids:
                if grid is not self.sender():
                    grid.clearSelection()
        self._offer_changes()

    def _offer_changes(self) -> None:
        row = self.selected
        self.menu.clear()
        self.change.setEnabled(row is not None)
        self._remove.setEnabled(row is not None)
        if row is None or row.condition is None:
            return
        self.menu.addAction(self._remove)
        if item := self._number_input(row.condition):
            for threshold in row.condition.thresholds:
                title = f"Move the threshold at {threshold_text(threshold, item)}…"
                self.menu.addAction(button_text(title), partial(self.move_threshold, row, threshold))
            self.menu.addSeparator()
            for word, direction in (("rise", 1), ("fall", -1)):
                title = f"Let the risk only {word} with {one_line(item.column, 30)}"
                change = partial(with_direction, column=item.column, direction=direction)
                self.menu.addAction(button_text(title), partial(self._apply, change))

    def _number_input(self, condition: Condition | None) -> NumberEncoding | None:
        item = condition and self.subject.run.classifier.encoder.by_column[condition.column][0]
        return item if isinstance(item, NumberEncoding) else None

    def _apply(self, change: Callable[..., Run]) -> None:
        run, dataset = self.subject.run, self.subject.dataset
        self.task.start(
            lambda job: change(run, dataset=dataset, job=job), self._take, self._refuse, "Fitting the points"
        )

    def _take(self, run: Run) -> None:
        self._earlier.append(self.subject.run)
        self._show(run, _effect(self.subject.run, run))

    def _undo(self) -> None:
        self.task.cancel()
        self._show(self._earlier.pop(), _HINT)

    def _show(self, run: Run, status: str) -> None:
        self._own = run
        self.status.setText(status)
        self.status.set_tone("muted" if status == _HINT else "text")
        self.run_changed.emit(run)

    def _refuse(self, error: UserError) -> None:
        self.status.setText(without_flags(error))
        self.status.set_tone("error")

    def _save(self) -> None:
        save_for_printing(self, self.subject.run.classifier)


def _moved(run: Run, dataset: Dataset, job: Job, place: int, item: NumberEncoding, old: float, typed: str) -> Run:
    """What was typed is read as a cell of that column would be."""
    table = table_from_columns("typed", {item.column: [typed]}, decimal=run.classifier.encoder.decimal)
    if math.isnan(new := float(item.read(table.column(item.column))[0])):
        raise UserError(f"{quoted(typed)} is not a number.")
    return edited(run, Move(place, item.column, old, new), dataset, job)


def _effect(before: Run, after: Run) -> str:
    """By the validation rows, so that the test rows do not guide the editing."""
    was, now = before.validation, after.validation
    (_, earlier), (name, later) = aimed_figure(before, was), aimed_figure(after, now)
    return (
        f"Now {length_text(after.classifier.network)}. On validation rows: AUC {now.auc:.3f} (was {was.auc:.3f}), "
        f"{name} {figure_text(later.value)} (was {figure_text(earlier.value)})."
    )

"""Add rows: how the current model does on a file's rows and what has shifted, before they join the project."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QVBoxLayout, QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.options import ReadOptions
from artmap_studio.data.table import Table
from artmap_studio.data.words import counted
from artmap_studio.evaluate.parts import leading_rows
from artmap_studio.evaluate.statements import capitalised, estimate_text
from artmap_studio.gui import theme
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.reading import file_reader, read_asking
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import one_line, percent, without_flags
from artmap_studio.gui.widgets.basics import BusyBar, Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.gui.widgets.reading_options import ReadingBar
from artmap_studio.project.adding.comparing import compared, conclusion
from artmap_studio.project.adding.review import Addition, basis_of, review_rows

_MOST_NOTES = 6
_MOST_ROWS_IN_SIGHT = 5
_SHIFT_FIELDS = (
    Field("Column", lambda shift: shift.column),
    Field("Rows in which it is", lambda shift: shift.what, stretch=True),
    Field("Earlier rows", lambda shift: percent(shift.before), numeric=True),
    Field("New rows", lambda shift: percent(shift.now), numeric=True),
)


class AddRowsDialog(QDialog):
    def __init__(self, studio: Studio, path: Path, parent: QWidget) -> None:
        super().__init__(parent)
        self._studio, self._path, self._task = studio, path, Task(self)
        self._basis = basis_of(studio.session.project)
        self._options = ReadOptions()
        self.addition: Addition | None = None
        self.reading, self.rows, self.repeats = ReadingBar(), Label("", "muted", wrap=True), QCheckBox()
        self.verdict, self.scores = Label("", bold=True, wrap=True), Grid("Scores")
        self.shifted, self.shifts = Label("", bold=True, wrap=True), Grid("Shifted columns")
        self.notes, self.problem = Label("", "muted", wrap=True), Label("", "error", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        action = "Add and train again" if studio.runs else "Add and train"
        self.add_button = buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole)
        self.add_button.setDefault(True)

        self.setWindowTitle("Add rows")
        self.setMinimumWidth(58 * self.fontMetrics().height())
        self._findings = (self.rows, self.repeats, self.verdict, self.scores, self.shifted, self.shifts, self.notes)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.MARGIN] * 4)
        layout.setSpacing(theme.GAP)
        title = Label(f"Add the rows of {one_line(path.name)}", scale=1.25, bold=True, elide=True)
        for widget in (title, self.reading, self.problem, *self._findings):
            layout.addWidget(widget)
        layout.addStretch()
        layout.addWidget(BusyBar(self._task, False))
        layout.addWidget(buttons)
        for widget in (self.reading, self.problem, *self._findings):
            widget.hide()

        buttons.accepted.connect(self._add)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._task.cancel)
        self.reading.chosen.connect(self._review)
        self.repeats.clicked.connect(self._choose_repeats)
        studio.sources_changed.connect(self.reject)
        for signal in (self._task.ended, self._task.busy_changed, studio.run_controller.changed):
            signal.connect(self._enable)
        self._review(self._options)

    def _choose_repeats(self, leave_out: bool) -> None:
        self._review(self._options, not leave_out)

    def _review(self, options: ReadOptions, keep_repeats: bool | None = None) -> None:
        basis = self._basis
        read = file_reader(self._path, basis.sources.table.names)

        def work(options: ReadOptions, job: Job) -> tuple[Table, Addition | UserError]:
            table = read(options, job)
            try:
                return table, review_rows(basis, table, keep_repeats, job)
            except UserError as error:  # other reading options may mend it, so the table is still shown
                return table, error

        self.addition = None
        read_asking(self._task, work, options, self._on_read, self._refuse)

    def _on_read(self, found: tuple[Table, Addition | UserError]) -> None:
        table, outcome = found
        self._options = table.given
        self.reading.show_table(table)
        self.reading.show()
        if isinstance(outcome, UserError):
            self._refuse(outcome)
        else:
            self._show(outcome)

    def _refuse(self, error: UserError) -> None:
        self.problem.setText(without_flags(error))
        self.problem.show()
        for widget in self._findings:
            widget.hide()

    def _show(self, addition: Addition) -> None:
        self.addition, judged, scores = addition, self._basis.judged, addition.scores
        self.problem.hide()
        kept = " The earlier runs stay as they are." * bool(self._studio.runs)
        total = addition.sources.table.row_count
        self.rows.setText(f"{counted(addition.rows, 'row')} will be added, which makes {total:,}.{kept}")
        self.repeats.setText(f"Leave out the {counted(addition.repeats, 'row')} that the project has already")
        self.repeats.setChecked(not addition.keeps_repeats)
        if judged and scores:
            comparisons = compared(judged.run, scores)
            self.verdict.setText(conclusion(one_line(judged.name), scores, comparisons))
            self.verdict.set_tone("warning" if any(each.has_fallen for each in comparisons) else "text")
            self.scores.show_items(comparisons, _score_fields(leading_rows(judged.run)))
        count = len(addition.shifts)
        self.shifted.setText(
            f"{counted(count, 'column')} {'has' if count == 1 else 'have'} shifted."
            if count
            else "No column has clearly shifted."
        )
        self.shifts.show_items(addition.shifts, _SHIFT_FIELDS)
        self.notes.setText("\n".join(map(without_flags, addition.notes[:_MOST_NOTES])))
        for grid in (self.scores, self.shifts):
            rows = min(len(grid.items), _MOST_ROWS_IN_SIGHT) * grid.verticalHeader().defaultSectionSize()
            grid.setFixedHeight(rows + grid.horizontalHeader().sizeHint().height() + 2 * grid.frameWidth())
        needed = (True, addition.repeats, scores, scores, True, count, addition.notes)
        for widget, has_content in zip(self._findings, needed, strict=True):
            widget.setVisible(bool(has_content))
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _enable(self) -> None:
        self.add_button.setEnabled(bool(self.addition) and self._studio.can_start)
        if self.add_button.isEnabled() and not self.reading.isAncestorOf(self.focusWidget() or self):
            self.add_button.setFocus()

    def _add(self) -> None:
        if addition := self.addition:
            studio, basis = self._studio, self._basis
            studio.sources_changed.disconnect(self.reject)
            self.accept()
            studio.start_on(addition.sources, basis.plan, basis.settings)


def _score_fields(rows: str) -> tuple[Field, ...]:
    interval = "With its 95% interval."
    return (
        Field("Measure", lambda each: capitalised(each.title), stretch=True),
        Field("Before", lambda each: estimate_text(each.before, each.measure), f"On {rows}. {interval}", numeric=True),
        Field("On the new rows", lambda each: estimate_text(each.now, each.measure), interval, numeric=True),
    )

"""The Predict page: chooses the model, and joins a file's rows or the typed row to the detail of one."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSplitter, QStackedLayout, QStackedWidget, QVBoxLayout, QWidget

from artmap_studio.base.files import check_output
from artmap_studio.base.job import Job
from artmap_studio.data.reading import table_from_columns
from artmap_studio.data.table import Table
from artmap_studio.data.words import counted, listed, quoted
from artmap_studio.data.writing import formulas_among
from artmap_studio.evaluate.verdict import size_text
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.pages.predict.batch import Batch
from artmap_studio.gui.pages.predict.file_view import FileView
from artmap_studio.gui.pages.predict.row_detail import RowDetail
from artmap_studio.gui.pages.predict.row_form import RowForm
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.opening import Opening
from artmap_studio.gui.state.reading import PASTED, file_reader, text_reader
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.widgets.basics import BusyBar, EmptyState, Label, PrimaryButton, heading
from artmap_studio.gui.widgets.choice import Choice
from artmap_studio.gui.widgets.switch import Switch
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.predictions import Predictions, predict_table

_OUTPUTS = {"Excel workbook": (".xlsx",), "CSV": (".csv",), "Tab-separated text": (".tsv",)}
_OPENED = "opened"  # in the list of models, beside the runs' numbers


class PredictPage(QWidget):
    def __init__(self, studio: Studio, opening: Opening, shell: Shell) -> None:
        super().__init__()
        self._opening, self._shell = opening, shell
        self._studio, self._batch, self._typing, self._saving = studio, Batch(self), Task(self), Task(self)
        self._given: Classifier | None = None
        self._classifier: Classifier | None = None  # the same, as it applies to new tables
        self._typed: Predictions | None = None
        self.empty = EmptyState(
            "No model yet",
            "Train a network first, or open a model that was exported earlier. Its training data is not needed.",
            "Open a model…",
            self._open_model,
        )
        self.content, self.views = QWidget(), QStackedWidget()
        self.switch = Switch(("A file", "One row"), self.views)
        self.models, self.about = Choice("Model", 16), Label("", "muted", elide=True)
        self.open_button, self.save_button = QPushButton("Open a model…"), PrimaryButton("Save predictions…")
        self.file, self.form, self.detail = FileView(self._batch), RowForm(), RowDetail()
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=theme.GAP)
        self._lay_out()
        self._connect()

    @property
    def predictions(self) -> Predictions | None:
        """Those in sight: the file's, or the typed row's."""
        if self._on_form:
            return self._typed
        return self._batch.applied.predictions if self._batch.applied else None

    def take_file(self, path: Path) -> bool:
        """A model is the window's to open, and so is a table while there is nothing to predict with."""
        if not self._studio.model or path.suffix.lower() == ".json":
            return False
        self.switch.buttons[0].click()
        self._batch.open(path.name, partial(file_reader, path, every_row=True))
        return True

    def take_text(self, text: str) -> bool:
        if not self._studio.model:
            return False
        self.switch.buttons[0].click()
        self._batch.open(PASTED, partial(text_reader, text, every_row=True))
        return True

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def _lay_out(self) -> None:
        top = QHBoxLayout()
        widget: QWidget
        for widget in (heading("Predict"), self.switch):
            top.addWidget(widget)
        top.addStretch()
        for widget in (BusyBar(self._saving), Label("Model", "muted"), self.models, self.open_button, self.save_button):
            top.addWidget(widget)
        self.views.addWidget(self.file)
        self.views.addWidget(self.form)
        self.views.setMinimumWidth(26 * self.fontMetrics().height())  # the form needs less than the file does
        self._splitter.addWidget(self.views)
        self._splitter.addWidget(self.detail)
        whole = QVBoxLayout(self.content)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addLayout(top)
        whole.addWidget(self.about)
        whole.addWidget(self._splitter, 1)
        self.setContentsMargins(*theme.PAGE_MARGINS)
        self._states = QStackedLayout(self)
        self._states.addWidget(self.empty)
        self._states.addWidget(self.content)

    def _connect(self) -> None:
        self._studio.model_changed.connect(self._on_model)
        self._studio.runs_changed.connect(self._on_model)
        self.models.chosen.connect(self._choose_model)
        self.open_button.clicked.connect(self._open_model)
        self.save_button.clicked.connect(self._save)
        self.views.currentChanged.connect(self._on_view)
        self.file.open_wanted.connect(self._open_file)
        self.file.empty.dropped.connect(self._shell.file_wanted)
        self.file.rows.row_selected.connect(self._show_detail)
        self.file.currentChanged.connect(self._show_detail)
        self.form.edited.connect(self._predict_typed)
        self.detail.vary.clicked.connect(self._vary)
        self._saving.busy_changed.connect(self._enable)
        self._on_model()
        self._on_view()

    @property
    def _on_form(self) -> bool:
        return self.views.currentWidget() is self.form

    def _on_model(self) -> None:
        """What the last model said goes at once, even while the page is hidden."""
        model, session = self._studio.model, self._studio.session
        given = model.classifier if model else None
        self._states.setCurrentWidget(self.content if model else self.empty)
        names: dict[object, str] = {_OPENED: session.opened.name} if session.opened else {}
        names |= {kept.number: kept.name for kept in session.runs}
        self.models.offer(names, _OPENED if session.opened else session.chosen)
        if given is self._given:
            return
        classifier = given.standalone() if given else None
        self._given, self._classifier, self._typed = given, classifier, None
        self._typing.cancel()
        self.file.learned_from = session.current.sources.table.path if session.current and not session.opened else None
        self._batch.use(classifier)
        self.form.use(classifier.encoder if classifier else None)
        if classifier:
            self.about.setText(_describe(classifier))
            needed = listed([quoted(name) for name in classifier.encoder.columns], 10)
            self.file.empty.text.setText(f"Or paste cells from a spreadsheet.\nIt needs, in any order: {needed}.")
        self._show_detail()
        in_turn(self._catch_up)

    def _catch_up(self) -> None:
        if not self.isVisible():
            return
        self._batch.catch_up()
        if self._typed is None:
            self._predict_typed()

    def _on_view(self) -> None:
        self._splitter.setOrientation(Qt.Orientation.Horizontal if self._on_form else Qt.Orientation.Vertical)
        self.detail.arrange(self._on_form)
        self._show_detail()
        self._splitter.setSizes([4600, 5400] if self._on_form else [6000, 4000])
        if self._on_form:
            self.form.begin()

    def _show_detail(self) -> None:
        predictions, row = self.predictions, 0 if self._on_form else self.file.rows.current_row
        self.detail.setVisible(self._on_form or self.file.currentWidget() is self.file.card)
        if predictions and row >= 0:
            self.detail.show_row(predictions, row)
        else:
            self.detail.clear("Type the values that you know. An empty field counts as missing." * self._on_form)
        self._enable()

    def _enable(self) -> None:
        self.save_button.setEnabled(bool(self.predictions) and not self._saving.busy and not self._typing.busy)

    def _predict_typed(self) -> None:
        classifier, cells, before = self._classifier, self.form.cells, self._typed

        def work(job: Job) -> Predictions:
            assert classifier
            table = _typed_row(cells, classifier.encoder.decimal, before.table if before else None)
            return predict_table(classifier, table, job, threads=1, reasons=True)

        def done(predictions: Predictions | None) -> None:
            self._typed = predictions
            if self._on_form:
                self._show_detail()
            self._enable()

        if classifier and any(map(str.strip, cells.values())):
            self._typing.start(work, done)
            self._enable()
        else:
            self._typing.cancel()
            done(None)

    def _vary(self) -> None:
        if (predictions := self.predictions) and (row := self.file.rows.current_row) >= 0:
            self._typed = None
            self.form.copy_row(predictions.table, row)
            self.switch.buttons[1].click()

    def _choose_model(self, key: object) -> None:
        if isinstance(key, int):
            self._studio.choose_run(key)

    def _open_model(self) -> None:
        if path := dialogs.open_file(self, "Open a model", dialogs.MODELS):
            self._opening.open_model(path)

    def _open_file(self) -> None:
        if path := dialogs.open_file(self, "Open a table to predict"):
            self._shell.file_wanted.emit(path)

    def _save(self) -> None:
        if not (predictions := self.predictions):
            return
        table = predictions.table
        name = f"{PurePath(table.name).stem} predictions.xlsx"
        if not (path := dialogs.save_file(self, "Save the predictions", name, _OUTPUTS)):
            return

        def work(job: Job) -> None:
            check_output(path, [table.path])
            predictions.save(path, job)

        def done(_: None) -> None:
            self._shell.say(f"Saved {counted(table.row_count, 'row')} to {path.name}")
            if path.suffix.lower() != ".xlsx" and (risky := formulas_among(predictions.classifier.classes)):
                labels = listed(list(map(quoted, risky)))
                dialogs.tell(self, f"{path.name} has the labels as they are, and a spreadsheet would run {labels} as a "
                             "formula. To open it in one, save it as .xlsx.")  # fmt: skip

        self._saving.start(work, done, doing="Saving")


def _typed_row(cells: dict[str, str], decimal: str, before: Table | None) -> Table:
    """Columns that are as they were `before` are kept, already parsed, so that a keystroke parses one cell."""
    table = table_from_columns("Typed row", {name: [text] for name, text in cells.items()}, decimal=decimal)
    pairs = zip((before or table).columns, table.columns, strict=True)
    return replace(table, columns=tuple(old if old.text(0) == new.text(0) else new for old, new in pairs))


def _describe(classifier: Classifier) -> str:
    from artmap_studio.export.provenance import scores_text

    text = f"Predicts {quoted(classifier.target)} ({len(classifier.classes):,} classes) from "
    text += f"{counted(len(classifier.encoder.columns), 'column')}, with {size_text(classifier)}."
    return f"{text} {scores_text(classifier)}".rstrip()

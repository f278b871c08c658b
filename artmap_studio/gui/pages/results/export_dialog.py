"""Taking the network away."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QGridLayout, QRadioButton, QVBoxLayout, QWidget

from artmap_studio.base.job import Job
from artmap_studio.evaluate.parts import judged_part
from artmap_studio.evaluate.verdict import size_text
from artmap_studio.export.excel.limits import refusal
from artmap_studio.export.formats import FORMATS, Format, export_run
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.session import KeptRun
from artmap_studio.gui.state.shell import Shell
from artmap_studio.gui.text import one_line
from artmap_studio.gui.widgets.basics import BusyBar, Label
from artmap_studio.model.classifier import Classifier

REPORT = Format("report", "Report", (".html",), "One web page with the data, settings, plots, scores and rules.")
HISTORY = Format("history", "History", (".csv", ".xlsx"), "A row for each generation: its accuracy, size and time.")
CHOICES = {**FORMATS, REPORT.name: REPORT, HISTORY.name: HISTORY}
_MODELS = set(FORMATS) - {"rules"}


class ExportDialog(QDialog):
    """It keeps to the run that it was opened for, even if another one finishes meanwhile."""

    def __init__(self, shell: Shell, kept: KeptRun, parent: QWidget) -> None:
        super().__init__(parent)
        self._shell, self._kept, self._task = shell, kept, Task(self)
        self.setWindowTitle("Export")
        self.choices = {name: QRadioButton(item.title) for name, item in CHOICES.items()}
        self.all_rows, self.note = QCheckBox("Learn from all rows first"), Label("", "muted", scale=0.9, wrap=True)
        self.helps = {name: Label(item.help, "muted") for name, item in CHOICES.items()}
        self._form, buttons = QWidget(), QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.save_button = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        form = QGridLayout(self._form)
        form.setContentsMargins(0, 0, 0, 0)
        form.setHorizontalSpacing(theme.MARGIN)
        form.setVerticalSpacing(theme.GAP)
        for row, (name, button) in enumerate(self.choices.items()):
            button.setAccessibleDescription(CHOICES[name].help)
            button.toggled.connect(self._explain)
            form.addWidget(button, row, 0)
            form.addWidget(self.helps[name], row, 1)
        form.setRowMinimumHeight(len(CHOICES), 2)
        form.addWidget(self.all_rows, len(CHOICES) + 1, 0, 1, 2)
        classifier = kept.run.classifier
        title = f"Export {one_line(kept.name)}: {size_text(classifier)}"
        self.note.setMinimumHeight(2 * self.note.fontMetrics().lineSpacing())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(*[theme.MARGIN] * 4)
        layout.setSpacing(theme.GAP)
        for widget in (Label(title, scale=1.25, bold=True), self._form, self.note, BusyBar(self._task, False), buttons):
            layout.addWidget(widget)
        if too_large := refusal(classifier.standalone()):
            self.choices["excel"].setEnabled(False)
            self.helps["excel"].setWordWrap(True)
            self.helps["excel"].setText(too_large)
        self.choices["json" if too_large else "excel"].setChecked(True)
        self._measuring = Task(self)
        self._measuring.start(lambda job: _size_on_a_chip(classifier, job), self.helps["c"].setText)
        self.finished.connect(self._measuring.cancel)
        buttons.accepted.connect(self._save)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._task.cancel)
        self._task.busy_changed.connect(self._form.setDisabled)
        self._task.busy_changed.connect(self.save_button.setDisabled)

    @property
    def format(self) -> Format:
        return next(CHOICES[name] for name, button in self.choices.items() if button.isChecked())

    def _explain(self) -> None:
        run, report = self._kept.run, self.format.name not in FORMATS
        self.all_rows.setEnabled(not report)
        self.note.setText(
            f"The {self.format.name} describes the run as it was, so it cannot learn from the remaining rows first."
            if report
            else "Worth it for small data. No rows are then left to judge the exported model, so it keeps its "
            f"{judged_part(run)} scores from before, marked as estimates."
        )

    def _save(self) -> None:
        kept, chosen = self._kept, self.format
        relearn = self.all_rows.isChecked() and chosen.name in FORMATS
        name = f"{Path(kept.sources.table.name).stem}-{'model' if chosen.name in _MODELS else chosen.name}"
        name = name.replace("-", "_").replace(" ", "_") if chosen.name == "python" else name  # so that it imports
        kinds = {f"{chosen.title}, {suffix[1:].upper()}": (suffix,) for suffix in chosen.suffixes}
        if path := dialogs.save_file(self, "Export", name + chosen.suffix, kinds):
            self._task.start(
                lambda job: _export(kept, chosen, relearn, path, job),
                lambda _: self._saved(path),
                doing="Exporting",
            )

    def _saved(self, path: Path) -> None:
        self._shell.say(f"Exported {path}")
        self.accept()


def _size_on_a_chip(classifier: Classifier, job: Job) -> str:
    from artmap_studio.export.c.size import flash

    size = flash(classifier, job)
    small, large = (f"{each / 1024:,.1f} KB" for each in (size.with_fpu, size.without_fpu))
    chips = "of flash on a microcontroller" if small == large else f"on a Cortex-M4F, and {large} on an M0"
    return f"One C99 header. It takes about {small} {chips}."


def _export(kept: KeptRun, chosen: Format, relearn: bool, path: Path, job: Job) -> None:
    if chosen is REPORT:
        from artmap_studio.export.report import save_report

        save_report(kept.run, kept.sources, path, kept.name, job)
    elif chosen is HISTORY:
        from artmap_studio.export.history import save_history

        save_history(kept.run, path, job)
    else:
        export_run(kept.run, kept.sources, chosen.name, path, relearn, job)

"""The dialog that makes a data set to order."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pyqtgraph as pg
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QVBoxLayout, QWidget

from artmap_studio.base.job import Job
from artmap_studio.data.generators.catalogue import DESCRIPTIONS, TARGET, GeneratorSettings, generate
from artmap_studio.data.table import Table
from artmap_studio.data.words import natural_order
from artmap_studio.data.writing import write_table
from artmap_studio.gui import dialogs, theme
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.opening import Opening
from artmap_studio.gui.widgets.basics import BusyBar, Label
from artmap_studio.gui.widgets.form import SettingsForm
from artmap_studio.gui.widgets.plots.plot import Plot

TABLE_FILES = {"CSV": (".csv",), "Excel workbook": (".xlsx",)}
_PREVIEW_ROWS = 1000
_PREVIEW_FEATURES = {"waveform": (6, 14)}  # where two of its waves peak; its first features are pure noise


def generate_data(opening: Opening, parent: QWidget) -> None:
    def use(settings: GeneratorSettings) -> None:
        opening.open_table(partial(generate, settings), TARGET)

    dialogs.show(GeneratorDialog(parent, "Open", use))


class GeneratorDialog(QDialog):
    def __init__(self, parent: QWidget, verb: str, use: Callable[[GeneratorSettings], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Generate data")
        self._use, self._drawing, self._saving = use, Task(self), Task(self)
        self.form, self.about = SettingsForm(GeneratorSettings()), Label("", "muted", wrap=True)
        self.preview, self.points, self.saved = Plot("Preview"), pg.ScatterPlotItem(), Label("", "good", elide=True)
        self.preview.item.addItem(self.points)
        self.buttons = buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.use_button = buttons.addButton(verb, buttons.ButtonRole.AcceptRole)
        self.save_button = buttons.addButton("Save as…", buttons.ButtonRole.ActionRole)
        self._refusal_seen = ""

        side, middle, bottom, layout = QVBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        side.addWidget(self.form)
        side.addWidget(self.about)
        side.addStretch()
        middle.setSpacing(theme.MARGIN)
        middle.addLayout(side, 2)
        middle.addWidget(self.preview, 3)
        bottom.addWidget(BusyBar(self._saving))
        bottom.addWidget(self.saved, 1)
        bottom.addWidget(buttons)
        layout.addLayout(middle, 1)
        layout.addLayout(bottom)
        self.resize(780, 440)
        self.use_button.setDefault(True)

        self.form.changed.connect(self._refresh)
        self.save_button.clicked.connect(self._save)
        self._saving.busy_changed.connect(buttons.setDisabled)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._refresh()

    def accept(self) -> None:
        if settings := self._chosen():
            super().accept()
            self._use(settings)

    def done(self, result: int) -> None:
        self._drawing.cancel()
        self._saving.cancel()
        super().done(result)

    def _chosen(self) -> GeneratorSettings | None:
        """None just after an entry was refused, so that an older value is not used in its place unnoticed."""
        self.form.commit()
        if self.form.problem.isVisibleTo(self) and self.form.problem.text() != self._refusal_seen:
            self._refusal_seen = self.form.problem.text()
            return None
        return self.form.value

    def _refresh(self) -> None:
        settings, self._refusal_seen = self.form.value, ""
        about = DESCRIPTIONS[settings.generator]
        if settings.generator == "gaussian":
            about += f" No classifier can expect more than {100 * (1 - settings.overlap):g}%."
        self.about.setText(about)
        self.saved.setText("")
        few = replace(settings, rows=min(settings.rows, _PREVIEW_ROWS))
        self._drawing.start(partial(_preview, few), self._draw)

    def _draw(self, table: Table) -> None:
        *features, target = table.columns
        first, second = _PREVIEW_FEATURES.get(self.form.value.generator, (0, 1))
        across, up, labels = features[first], features[second] if len(features) > 1 else None, target.labels
        names = sorted(labels.values, key=natural_order)
        brushes = [pg.mkBrush(theme.class_colour(names.index(name), 0.75)) for name in labels.values]
        heights = up.numbers if up else range(table.row_count)
        self.points.setData(
            across.numbers, list(heights), brush=[brushes[code] for code in labels.codes], pen=None, size=5
        )
        self.preview.item.setAspectLocked(up is not None)
        self.preview.set_labels(across.name, up.name if up else "Row")
        self.preview.set_legend([(name, theme.class_colour(place)) for place, name in enumerate(names)])

    def _save(self) -> None:
        settings = self._chosen()
        if settings and (path := dialogs.save_file(self, "Save the data", f"{settings.generator}.csv", TABLE_FILES)):
            self._saving.start(
                lambda job: write_table(generate(settings, job), path, job),
                lambda _: self.saved.setText(f"Saved {path.name}"),
            )


def _preview(settings: GeneratorSettings, job: Job) -> Table:
    table = generate(settings, job)
    assert table.columns[-1].labels.values  # worked out here, off the window's thread
    return table

"""Choosing an experiment: a recipe, or data sets with families and methods."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.base.settings import Declared
from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.evolution.settings import METHODS, Settings
from artmap_studio.experiments.comparison import REPLICATIONS, comparison
from artmap_studio.experiments.datasets import DataSet, from_example, from_generator, from_path
from artmap_studio.experiments.design import Experiment
from artmap_studio.experiments.recipes import RECIPES, Recipe
from artmap_studio.experiments.settings import ExperimentSettings
from artmap_studio.gui import dialogs, preferences
from artmap_studio.gui.generator_dialog import GeneratorDialog
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import button_text, one_line, tip
from artmap_studio.gui.widgets.basics import Card, Fold, Label
from artmap_studio.gui.widgets.form import SettingsForm
from artmap_studio.gui.widgets.scroller import Scroller

_OWN = "Your own comparison"
_FOLDER = "experiments/folder"


class _TrainingForm(SettingsForm):
    """Shows each setting that matters to any of several methods."""

    methods: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()

    def set_value(self, value: Declared) -> None:
        super().set_value(value)
        variants = [SimpleNamespace(**vars(value) | {"method": method}) for method in self.methods]
        for setting in self._settings:
            shown = setting.name not in self.fixed and any(map(setting.applies, variants))
            self.rows.setRowVisible(self.editors[setting.name], shown)


class Setup(Scroller):
    changed = Signal()  # what would be run is now different

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._finding = studio, Task(self)
        self.sets: list[DataSet] = []
        remembered = preferences.recall(_FOLDER, "")
        self.folder = Path(remembered) if remembered else None

        self.kind, self.about = QComboBox(), Label("", "muted", scale=0.92, wrap=True)
        self.kind.setAccessibleName("Experiment")
        self.kind.addItem(_OWN, "")
        for name, recipe in RECIPES.items():
            self.kind.addItem(recipe.title, name)
        self.families = _boxes({**FAMILY_TITLES, "auto": "The best of the three"}, self._on_family)
        self.methods = _boxes(METHODS, self._refresh)
        self.how = SettingsForm(ExperimentSettings(), ["replications", "folds"])
        self.how.editors["folds"].setPlaceholderText("None")
        self.where = SettingsForm(ExperimentSettings(), ["workers", "dask"])
        self.where.editors["dask"].setPlaceholderText("None")
        names = [item.name for item in Settings.declarations() if item.name not in ("family", "method")]
        self.training = _TrainingForm(Settings(), names)
        for box in (self.training.editors["balanced"], self.training.editors["last_fit"]):
            box.setMinimumWidth(1)  # a long label must not widen the panel

        self._data, self._uci = self._data_part(), self._folder_part()
        self._methods = _titled("Methods", *self.methods.values())
        card = Card()
        card.body.setSpacing(8)
        for part in (
            self.kind, self.about, self._data, self._uci, self.how, _titled("Shapes", *self.families.values()),
            self._methods, Fold("Training settings", self.training), Fold("Where it runs", self.where),
        ):  # fmt: skip
            card.body.addWidget(part)
        self.fill([card])
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedWidth(self.kind.sizeHint().width() + 50 + self.verticalScrollBar().sizeHint().width())

        self.kind.currentIndexChanged.connect(self._on_kind)
        self.how.changed.connect(self._refresh)
        self.training.changed.connect(self._refresh)
        self.methods[Settings().method].setChecked(True)
        self._on_kind()

    @property
    def recipe(self) -> Recipe | None:
        return RECIPES.get(self.kind.currentData())

    def commit(self) -> None:
        for form in (self.how, self.where, self.training):
            form.commit()

    def design(self) -> Callable[[], Experiment]:
        """The choices as they stand, to be built off the window's thread."""
        families, settings, how = _ticked(self.families), self.training.value, self.how.value
        if recipe := self.recipe:
            folder = self.folder if recipe.uses_folder else None
            return partial(recipe.build, settings, families, how.replications, folder)
        return partial(comparison, tuple(self.sets), families, _ticked(self.methods), settings, how)

    def add_path(self, path: Path) -> None:
        self._finding.start(lambda _: from_path(path), lambda sets: self.add(*sets))

    def add(self, *sets: DataSet) -> None:
        for data in sets:
            item = QListWidgetItem(one_line(data.name), self.listed)
            item.setToolTip(tip("\n".join(map(str, data.files)) or data.name))
        self.sets += sets
        self.kind.setCurrentIndex(0)
        self._refresh()

    def _data_part(self) -> QWidget:
        self.listed, self.add_button, self.remove_button = QListWidget(), QPushButton("Add"), QPushButton("Remove")
        self.listed.setAccessibleName("Data sets")
        self.listed.setFixedHeight(4 * self.fontMetrics().height() + 10)
        self.listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.menu = menu = QMenu(self)
        menu.setToolTipsVisible(True)
        self.add_open = menu.addAction("The open data, with its column choices", self._add_open)
        self.add_file = menu.addAction("A file…", self._add_file)
        self.add_file.setToolTip(tip("Its target is guessed. To choose it, open the file and add the open data."))
        self.add_folder = menu.addAction("A folder…", self._add_folder)
        self.add_folder.setToolTip(tip("One with train.csv, validation.csv and test.csv, or one of many data sets."))
        self.add_generated = menu.addAction("Generated data…", self._add_generated)
        menu.addSection("Examples")
        for example in EXAMPLES:
            menu.addAction(button_text(example.title), partial(self.add, from_example(example)))
        menu.aboutToShow.connect(self._offer_open)
        self.add_button.setMenu(menu)
        self.remove_button.clicked.connect(self._remove)
        QShortcut(QKeySequence.StandardKey.Delete, self.listed, self._remove).setContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        return _titled("Data sets", self.listed, _row(self.add_button, self.remove_button))

    def _folder_part(self) -> QWidget:
        self._folder_name = Label("", "muted", elide=True)
        self.choose_folder, self.forget_folder = QPushButton("Choose…"), QPushButton("Clear")
        self.choose_folder.setToolTip(
            tip("A folder that holds page, pendigits, sat and seg, each a file or a folder with train.csv, "
                "validation.csv and test.csv. The other five sets are generated unless it has them too.")
        )  # fmt: skip
        self.choose_folder.clicked.connect(self._choose_folder)
        self.forget_folder.clicked.connect(partial(self._set_folder, None))
        return _titled("Folder of UCI data sets", self._folder_name, _row(self.choose_folder, self.forget_folder))

    def _offer_open(self) -> None:
        self.add_open.setEnabled(self._studio.sources is not None)

    def _add_open(self) -> None:
        sources, plan = self._studio.sources, self._studio.plan
        if sources and plan:
            tables = (sources.table, sources.validation, sources.test)
            files = tuple(table.path for table in tables if table and table.path)
            self.add(DataSet(sources.table.name, lambda _: (sources, plan), files))

    def _add_file(self) -> None:
        if path := dialogs.open_file(self, "Add a data set"):
            self.add_path(path)

    def _add_folder(self) -> None:
        if path := dialogs.choose_folder(self, "Add the data sets in a folder"):
            self.add_path(path)

    def _add_generated(self) -> None:
        dialogs.show(GeneratorDialog(self, "Add", lambda settings: self.add(from_generator(settings))))

    def _remove(self) -> None:
        if self.sets:
            row = self.listed.currentRow() % len(self.sets)  # the last, if none is chosen
            self.listed.takeItem(row)
            del self.sets[row]
            self._refresh()

    def _choose_folder(self) -> None:
        if path := dialogs.choose_folder(self, "The folder of UCI data sets"):
            self._set_folder(path)

    def _set_folder(self, path: Path | None) -> None:
        self.folder = path
        preferences.remember(_FOLDER, str(path or ""))
        self._refresh()

    def _on_kind(self) -> None:
        recipe = self.recipe
        self._tick(recipe.families if recipe else tuple(FAMILY_TITLES))
        self.how.set_value(ExperimentSettings())  # a replication means something else in each
        self._refresh()

    def _on_family(self) -> None:
        recipe = self.recipe
        if recipe and (len(recipe.families) == 1 or not _ticked(self.families)):  # it needs one, and may take no more
            self._tick(tuple(name for name, box in self.families.items() if box is self.sender()))
        self._refresh()

    def _tick(self, families: tuple[str, ...]) -> None:
        for name, box in self.families.items():
            box.setChecked(name in families)

    def _refresh(self) -> None:
        recipe = self.recipe
        self.about.setText(recipe.description if recipe else "Each method and shape, run many times on each data set.")
        for part in (self._data, self._methods, self.families["auto"]):
            part.setVisible(recipe is None)
        self._uci.setVisible(bool(recipe and recipe.uses_folder))
        self._folder_name.setText(str(self.folder or "None: only generated sets are used."))
        self.forget_folder.setEnabled(self.folder is not None)
        self.remove_button.setEnabled(bool(self.sets))
        self.how.rows.setRowVisible(self.how.editors["folds"], recipe is None)
        self.how.editors["replications"].setPlaceholderText(str(recipe.replications if recipe else REPLICATIONS))
        self.training.methods = recipe.methods if recipe else _ticked(self.methods)
        self.training.fixed = ("sampling",) if recipe else ()
        self.training.set_value(replace(self.training.value, sampling=True) if recipe else self.training.value)
        self.changed.emit()


def _boxes(titles: Mapping[str, str], clicked: Callable[[], object]) -> dict[str, QCheckBox]:
    boxes = {name: QCheckBox(title) for name, title in titles.items()}
    for name, box in boxes.items():
        box.setToolTip(tip(f"Called {name} in the table and on the command line."))
        box.clicked.connect(clicked)
    return boxes


def _ticked(boxes: Mapping[str, QCheckBox]) -> tuple[str, ...]:
    return tuple(name for name, box in boxes.items() if box.isChecked())


def _titled(title: str, *widgets: QWidget) -> QWidget:
    return _held(QVBoxLayout(), Label(title, bold=True), *widgets)


def _row(*widgets: QWidget) -> QWidget:
    return _held(QHBoxLayout(), *widgets)


def _held(layout: QVBoxLayout | QHBoxLayout, *widgets: QWidget) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(3)
    for widget in widgets:
        layout.addWidget(widget)
    return holder

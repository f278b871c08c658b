"""Choosing an experiment: a recipe, or data sets with families and methods."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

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

from artmap_studio.data.generators.examples import EXAMPLES
from artmap_studio.evolution.settings import METHODS, SHAPES, Settings
from artmap_studio.experiments.comparison import REPLICATIONS
from artmap_studio.experiments.datasets import DataSet, from_generator, from_path
from artmap_studio.experiments.keeping import Design, Origin
from artmap_studio.experiments.recipes import RECIPES, Recipe
from artmap_studio.experiments.settings import ExperimentSettings
from artmap_studio.experiments.sweeps import SWEEPABLE, value_text
from artmap_studio.gui import dialogs, preferences
from artmap_studio.gui.generator_dialog import GeneratorDialog
from artmap_studio.gui.pages.experiments.variations import Variations
from artmap_studio.gui.runtime.tasks import Task
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import button_text, one_line, tip
from artmap_studio.gui.widgets.basics import Card, Fold, Label
from artmap_studio.gui.widgets.form import SettingsForm
from artmap_studio.gui.widgets.scroller import Scroller

_OWN = "Your own comparison"
_OPEN = "The open data, with the target, columns and split of the Data page."
_FOLDER = "experiments/folder"


class Setup(Scroller):
    changed = Signal()  # what would be run is now different
    outdated = Signal()  # likewise, by a change on another page

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._finding = studio, Task(self)
        self._added: list[Origin] = []
        self._with_open, self._following = True, ("", "")
        remembered = preferences.recall(_FOLDER, "")
        self.folder = Path(remembered) if remembered else None

        self.kind, self.about = QComboBox(), Label("", "muted", scale=0.92, wrap=True)
        self.kind.setAccessibleName("Experiment")
        self.kind.addItem(_OWN, "")
        for name, recipe in RECIPES.items():
            self.kind.addItem(recipe.title, name)
        self.families = _boxes({"auto": "The best of the three", **SHAPES}, self._on_family)
        self.methods = _boxes(METHODS, self._refresh)
        self.how = SettingsForm(ExperimentSettings(), ["replications", "folds"])
        self.how.editors["folds"].setPlaceholderText("None")
        self.where = SettingsForm(ExperimentSettings(), ["workers", "dask"])
        self.where.editors["dask"].setPlaceholderText("None")
        self.variations, self.basis = Variations(), Label("", "muted", scale=0.92, wrap=True)

        self._data, self._uci = self._data_part(), self._folder_part()
        self._methods = _titled("Methods", *self.methods.values())
        card = Card()
        card.body.setSpacing(8)
        for part in (
            self.kind, self.about, self._data, self._uci, self.how, _titled("Shapes", *self.families.values()),
            self._methods, _titled("Settings", self.basis, self.variations), Fold("Where it runs", self.where),
        ):  # fmt: skip
            card.body.addWidget(part)
        self.fill([card])
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedWidth(self.kind.sizeHint().width() + 50 + self.verticalScrollBar().sizeHint().width())

        self.kind.currentIndexChanged.connect(self._on_kind)
        self.how.changed.connect(self._refresh)
        self.variations.changed.connect(self._refresh)
        for signal in (studio.plan_changed, studio.settings_changed):
            signal.connect(self._follow_studio)
        self._on_kind()

    @property
    def recipe(self) -> Recipe | None:
        return RECIPES.get(self.kind.currentData())

    def commit(self) -> None:
        for form in (self.how, self.where, self.variations):
            form.commit()

    @property
    def origins(self) -> list[Origin]:
        """The open data comes first, as it is now."""
        sources, plan = self._studio.sources, self._studio.plan
        opened = [Origin(sources.table.name, sources=sources, plan=plan)] if sources and self._with_open else []
        return opened + self._added

    @property
    def design(self) -> Design:
        """A comparison has the settings of the Evolve page, and a recipe those of its paper."""
        families, how, texts = _ticked(self.families), self.how.value, self.variations.texts
        if recipe := self.recipe:
            folder = str(self.folder or "") * recipe.uses_folder
            return Design(recipe.name, folder, families=families, sweeps=texts, replications=how.replications)
        methods, settings = _ticked(self.methods), self._studio.settings
        return Design("", "", tuple(self.origins), families, methods, settings, texts, how.replications, how.folds)

    def add_path(self, path: Path) -> None:
        self._finding.start(lambda _: from_path(path), lambda sets: self.add(*map(_origin, sets)))

    def add(self, *origins: Origin) -> None:
        self._added += origins
        self.kind.setCurrentIndex(0)
        self._refresh()

    def _data_part(self) -> QWidget:
        self.listed, self.add_button, self.remove_button = QListWidget(), QPushButton("Add"), QPushButton("Remove")
        self.listed.setAccessibleName("Data sets")
        self.listed.setFixedHeight(4 * self.fontMetrics().height() + 10)
        self.listed.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.menu = menu = QMenu(self)
        menu.setToolTipsVisible(True)
        self.add_open = menu.addAction("The open data", self._add_open)
        self.add_file = menu.addAction("A file…", self._add_file)
        self.add_file.setToolTip(tip("Its target is guessed. To choose it, open the file on the Data page."))
        self.add_folder = menu.addAction("A folder…", self._add_folder)
        self.add_folder.setToolTip(tip("One with train.csv, validation.csv and test.csv, or one of many data sets."))
        self.add_generated = menu.addAction("Generated data…", self._add_generated)
        menu.addSection("Examples")
        for example in EXAMPLES:
            menu.addAction(button_text(example.title), partial(self.add, Origin(example.title, example=example.key)))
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
        self.add_open.setEnabled(self._studio.sources is not None and not self._with_open)

    def _add_open(self) -> None:
        self._with_open = True
        self._refresh()

    def _add_file(self) -> None:
        if path := dialogs.open_file(self, "Add a data set"):
            self.add_path(path)

    def _add_folder(self) -> None:
        if path := dialogs.choose_folder(self, "Add the data sets in a folder"):
            self.add_path(path)

    def _add_generated(self) -> None:
        dialogs.show(GeneratorDialog(self, "Add", lambda settings: self.add(_origin(from_generator(settings)))))

    def _remove(self) -> None:
        if origins := self.origins:
            row = self.listed.currentRow() % len(origins)  # the last, if none is chosen
            if origins[row].sources:
                self._with_open = False
            else:
                del self._added[row - len(origins)]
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
        self._following = "", ""
        if recipe:
            self._tick(recipe.families)
        self.how.set_value(ExperimentSettings())  # a replication means something else in each
        self._follow_settings()
        self._refresh()

    def _follow_studio(self) -> None:
        if not self.recipe:
            self._follow_settings()
            self._show_choices()
            self.outdated.emit()

    def _follow_settings(self) -> None:
        """The shape and the method that are chosen on the Evolve page become the ones that are ticked."""
        settings = self._studio.settings
        if not self.recipe and self._following != (settings.family, settings.method):
            self._following = settings.family, settings.method
            self._tick((settings.family,))
            for name, box in self.methods.items():
                box.setChecked(name == settings.method)

    def _on_family(self) -> None:
        recipe = self.recipe
        if recipe and (len(recipe.families) == 1 or not _ticked(self.families)):  # it needs one, and may take no more
            self._tick(tuple(name for name, box in self.families.items() if box is self.sender()))
        self._refresh()

    def _tick(self, families: tuple[str, ...]) -> None:
        for name, box in self.families.items():
            box.setChecked(name in families)

    def _refresh(self) -> None:
        self._show_choices()
        self.changed.emit()

    def _show_choices(self) -> None:
        recipe = self.recipe
        self.about.setText(recipe.description if recipe else "Each method and shape, run many times on each data set.")
        for part in (self._data, self._methods, self.families["auto"], self.families["checklist"]):
            part.setVisible(recipe is None)
        self._uci.setVisible(bool(recipe and recipe.uses_folder))
        self._folder_name.setText(str(self.folder or "None: only generated sets are used."))
        self.forget_folder.setEnabled(self.folder is not None)
        self.remove_button.setEnabled(bool(self.origins))
        self.how.rows.setRowVisible(self.how.editors["folds"], recipe is None)
        self.how.editors["replications"].setPlaceholderText(str(recipe.replications if recipe else REPLICATIONS))
        self.listed.clear()
        for origin in self.origins:
            item = QListWidgetItem(one_line(origin.name) + " (open)" * bool(origin.sources), self.listed)
            item.setToolTip(tip(_OPEN if origin.sources else origin.words or origin.name))
        settings = Settings() if recipe else self._studio.settings
        methods = recipe.methods if recipe else _ticked(self.methods)
        self.variations.set_context(settings, methods, _ticked(self.families))
        self.variations.button.setText("Change a setting" if recipe else "Vary a setting")
        changed = [
            f"{item.label}: {value_text(value)}"
            for item in SWEEPABLE.values()
            if (value := getattr(settings, item.name, item.default)) != item.default
            and item.name not in self.variations.editors
            and set(item.only.get("method", methods)) & set(methods)
        ]
        self.basis.setText("As in the paper." if recipe else " ".join(["As on the Evolve page.", "; ".join(changed)]))


def _origin(data: DataSet) -> Origin:
    return Origin(data.name, data.words)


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

"""What the answers are for, as a form."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QDoubleSpinBox, QGridLayout, QRadioButton, QWidget

from artmap_studio.evolution.goal import AIMS, Goal
from artmap_studio.gui import theme
from artmap_studio.gui.text import brief_class_name, tip
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.choice import Choice
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.model.run import Run

_MOST_COSTED = 20  # classes in a table of costs
_AUTOMATIC = "The most rows right, unless that would miss most of the rarer of two classes. Then all classes are equal."
_AIMS = {  # the title, its plain meaning, and for one with a number: where that starts, its scale and its suffix
    "auto": (AIMS["auto"], _AUTOMATIC, None),
    "winner": ("The winning category", "Its class is the answer, as in the papers.", None),
    "accuracy": (AIMS["accuracy"], "Answer the most probable class.", None),
    "balanced": (AIMS["balanced"], "Find as large a share of each class, however rare it is.", None),
    "sensitivity": ("Sensitivity", "Find this share of the class, with the fewest false alarms.", (0.9, 100, "%")),
    "precision": ("Precision", "Find as many as possible, while this share of the alarms is right.", (0.5, 100, "%")),
    "miss_cost": ("A miss costs", "How many false alarms are as bad as one miss.", (10, 1, " alarms")),
    "costs": ("A table of costs", "Give each kind of mistake its own cost.", None),
    "cutoff": ("Cut-off", "Answer the class to find when its probability is above this.", (0.5, 100, "%")),
}


class _Number(QDoubleSpinBox):
    """It keeps the digits that it was given but has no room for."""

    def __init__(self, name: str, start: float, scale: float, suffix: str) -> None:
        declared = next(each for each in Goal.declarations() if each.name == name)
        super().__init__(decimals=1, suffix=suffix)
        self.setKeyboardTracking(False)
        self._scale = scale
        self.setRange(max((declared.low or 0) * scale, 0.1 * (scale == 1)), min((declared.high or 1) * scale, 9999))
        self.setAccessibleName(declared.label)
        self.valueChanged.connect(self._take)
        self.show_number(start)

    def show_number(self, number: float) -> None:
        with QSignalBlocker(self):
            self.setValue(number * self._scale)
        self.number = number

    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 5).replace(self.locale().groupSeparator(), "")

    def _take(self, value: float) -> None:
        self.number = round(value / self._scale, 6)


class CostTable(Grid):
    changed = Signal()

    def __init__(self, run: Run) -> None:
        super().__init__("Costs")
        target, classes = run.classifier.target, run.classifier.classes[:_MOST_COSTED]
        self._costs = np.array(run.settings.cost_rows() or 1 - np.eye(len(classes)))
        self.setSelectionBehavior(Grid.SelectionBehavior.SelectItems)
        self.setEditTriggers(Grid.EditTrigger.AllEditTriggers ^ Grid.EditTrigger.CurrentChanged)

        def answer(place: int) -> Field:
            return Field(
                classes[place], lambda true: f"{self._costs[true, place]:g}",
                f"The cost of answering {brief_class_name(target, classes[place])}.", numeric=True, widest=6,
                edited=lambda true, text: self._set(true, place, text),
            )  # fmt: skip

        true = Field("True class", classes.__getitem__, colour=theme.class_colour, widest=9)
        self.show_items(range(len(classes)), [true, *map(answer, range(len(classes)))])

    @property
    def text(self) -> str:
        return ";".join(",".join(f"{cost:g}" for cost in row) for row in self._costs)

    def _set(self, true: int, answer: int, text: str) -> None:
        cost, valid = self.locale().toDouble(text)
        if valid and 0 <= cost < 1e9:
            self._costs[true, answer] = cost
            self.changed.emit()


class GoalForm(Card):
    changed = Signal()  # by the user

    def __init__(self, run: Run, positive: int) -> None:
        super().__init__()
        goal, target, classes = run.settings.goal, run.classifier.target, run.classifier.classes
        self.positive, self.costs = Choice("Class to find"), CostTable(run)
        self.positive.offer({label: brief_class_name(target, label) for label in classes}, classes[positive])
        self._named = goal.positive  # None leaves it to the run, which takes the rarest
        left_out = {"winner": run.settings.usual_aim != "winner", "costs": not 2 < len(classes) <= _MOST_COSTED}
        offered = [name for name in _AIMS if name == goal.aim or not left_out.get(name)]
        self.aims = {name: QRadioButton(_AIMS[name][0]) for name in offered}
        self.numbers = {name: _Number(name, *look) for name in offered if (look := _AIMS[name][2])}
        self.numbers["certainty"] = _Number("certainty", 0.8, 100, "%")
        self.refer = QCheckBox("No answer below")
        self.refer.setToolTip(tip("Leave a row to a person if its class is less probable than this."))
        self.refer.setChecked(bool(goal.certainty))
        for name, number in self.numbers.items():
            if (given := getattr(goal, name)) is not None:
                number.show_number(given)
        self.aims[goal.aim].setChecked(True)
        self._lay_out()
        self.positive.chosen.connect(self._name_positive)
        self.costs.changed.connect(self.changed)
        self.refer.clicked.connect(self.changed)

    @property
    def aim(self) -> str:
        return next(name for name, button in self.aims.items() if button.isChecked())

    @property
    def goal(self) -> Goal:
        """Raises UserError for costs that make no sense."""
        aim, values = self.aim, dict[str, object](positive=self._named)
        if aim in AIMS:
            values["decide"] = aim
        else:
            values[aim] = self.costs.text if aim == "costs" else self.numbers[aim].number
        return Goal.from_values(
            values | {"certainty": self.numbers["certainty"].number if self.refer.isChecked() else None}
        )

    def set_cutoff(self, probability: float) -> None:
        self.numbers["cutoff"].show_number(probability)
        self.aims["cutoff"].setChecked(True)
        self.changed.emit()

    def _lay_out(self) -> None:
        rows, group = QGridLayout(), QButtonGroup(self)
        self.body.addWidget(Label("Class to find", bold=True))
        self.body.addWidget(self.positive)
        self.body.addSpacing(4)
        self.body.addWidget(Label("Aim for", bold=True))
        self.body.addLayout(rows)
        rows.setVerticalSpacing(3)
        for name, button in self.aims.items():
            button.setToolTip(tip(_AIMS[name][1]))
            group.addButton(button)
        group.buttonClicked.connect(self.changed)
        buttons: dict[str, QWidget] = {**self.aims, "certainty": self.refer}
        for row, (name, each) in enumerate(buttons.items()):
            row += name == "certainty"  # a gap before it, as it goes with any aim
            rows.addWidget(each, row, 0, 1, 1 if name in self.numbers else 2)
            rows.setRowMinimumHeight(row, self.fontMetrics().height() + 7)
            if name in self.numbers:
                rows.addWidget(self.numbers[name], row, 1)
                self.numbers[name].valueChanged.connect(self._take_number)
        rows.setRowMinimumHeight(len(self.aims), 6)
        self.body.addStretch()

    def _take_number(self) -> None:
        name = next(name for name, number in self.numbers.items() if number is self.sender())
        self.aims.get(name, self.refer).setChecked(True)
        self.changed.emit()

    def _name_positive(self, label: str) -> None:
        self._named = label
        self.changed.emit()

"""Cross-validating the run on show, and what came of it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QPushButton, QSpinBox, QVBoxLayout, QWidget

from artmap_studio.data.words import counted
from artmap_studio.evaluate.parts import MOST_FOLDS, USUAL_FOLDS, judged_part, judged_scores, obstacle_to_folds
from artmap_studio.evaluate.statements import capitalised, estimate_text, figure_text, methods_text, units_text
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.view import above, beside
from artmap_studio.gui.state.studio import Studio
from artmap_studio.gui.text import brief_class_name, tip
from artmap_studio.gui.widgets.basics import BusyBar, Card, EmptyState, Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.model.cross_validation import CrossValidation
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import MEASURES

_ABOUT = (
    "One split can be lucky or unlucky. Cross-validation repeats the whole run several times, each time testing on "
    "other rows, which gives steadier figures and a sentence for a methods section. Your model stays as it is."
)
_CLASS_COLUMNS = {
    "sensitivity": ("Sensitivity", "The share of the class's rows that were found."),
    "specificity": ("Specificity", "The share of the other rows that were not taken for this class."),
    "ppv": ("Precision (PPV)", "The share that was right, where this class was the answer."),
    "npv": ("NPV", "The share that was right, where the answer was that it is not this class."),
}


class CrossValidationView(QWidget):
    """It follows the session, as the work goes on while other views and pages are shown."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._validator = studio, studio.cross_validator
        self._shown: CrossValidation | None = None
        self.count, self.start = QSpinBox(minimum=2, maximum=MOST_FOLDS, value=USUAL_FOLDS), QPushButton()
        self.count.setSuffix(" folds")
        self.count.setAccessibleName("Folds")
        self.count.setToolTip(tip("How many times the run is repeated. Each takes about as long as the run did."))
        self.status, self.busy = Label("", "muted", elide=True), BusyBar(self._validator.task)
        self.overall, self.classes = Grid("All classes", selectable=False), Grid("Each class", selectable=False)
        self.methods, self.copy = Label("", scale=0.92, wrap=True), QPushButton("Copy")
        self.methods.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.methods.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.spread, self.empty = Label("", "muted", scale=0.9, wrap=True), EmptyState("", _ABOUT)
        self._lay_out()
        self.start.clicked.connect(self._start)
        self.copy.clicked.connect(self._copy)
        studio.current_changed.connect(self._refresh)
        self._validator.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _lay_out(self) -> None:
        overall, methods, classes = Card("All classes"), Card(), Card("Each class, against the others")
        top, title, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        overall.body.addWidget(self.overall, 1)
        overall.body.addWidget(self.spread)
        title.addWidget(Label("For a methods section", bold=True), 1)
        title.addWidget(self.copy)
        methods.body.addLayout(title)
        methods.body.addWidget(self.methods, 1)
        classes.body.addWidget(self.classes, 1)
        self._found = above((beside((overall, 1), (methods, 1)), 1), (classes, 1))
        top.addWidget(self.start)
        top.addWidget(self.count)
        top.addWidget(self.status, 1)
        top.addWidget(self.busy, 1)
        layout.setContentsMargins(0, theme.GAP, 0, 0)
        layout.addLayout(top)
        layout.addWidget(self._found, 1)
        layout.addWidget(self.empty, 1)

    def _refresh(self) -> None:
        if not (self.isVisible() and (kept := self._studio.current)):
            return
        run, found = kept.run, kept.run.cross_validation
        working, problem = self._validator.working_on(run), obstacle_to_folds(run) or self._validator.problem(run)
        self.start.setText("Cross-validate again" if found else "Cross-validate this run")
        for control in (self.start, self.count):
            control.setEnabled(not working and not obstacle_to_folds(run))
        self.status.setVisible(not working)
        self.status.setText(problem or (_summary(run, found) if found else ""))
        self.status.set_tone("warning" if problem else "muted")
        self.empty.title.setText("Cross-validating…" if working else "Not cross-validated yet")
        self.empty.setVisible(found is None)
        self._found.setVisible(found is not None)
        if found and found is not self._shown:
            self._show(run, found)
        self._shown = found

    def _show(self, run: Run, found: CrossValidation) -> None:
        scores, single = found.scores, judged_scores(run)
        self.count.setValue(len(found.folds))
        fields = [
            Field("Measure", lambda measure: capitalised(MEASURES[measure]), stretch=True),
            Field("In the folds", lambda measure: estimate_text(scores.estimate(measure), measure), numeric=True),
            Field(
                f"On the {judged_part(run)} rows", lambda measure: estimate_text(single.estimate(measure), measure),
                f"From this run's own {counted(single.rows, 'row')}.", True,
            ),
        ]  # fmt: skip
        self.overall.show_items(list(MEASURES), fields)
        accuracies = sorted(fold.accuracy for fold in found.folds)
        self.spread.setText(
            f"The folds' accuracies run from {figure_text(accuracies[0])} to {figure_text(accuracies[-1])}."
        )
        self.methods.setText(methods_text(run))
        rows, target = scores.confusion.sum(axis=1), run.classifier.target
        fields = [
            Field(
                "Class",
                lambda place: brief_class_name(target, found.classes[place]),
                stretch=True,
                colour=theme.class_colour,
            ),
            Field("Rows", lambda place: f"{rows[place]:,}", numeric=True, key=lambda place: rows[place]),
            *(_class_field(found, measure) for measure in _CLASS_COLUMNS),
        ]
        self.classes.show_items(range(len(found.classes)), fields)

    def _start(self) -> None:
        if kept := self._studio.current:
            self._validator.start(kept, self.count.value())

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.methods.text())
        self._studio.said.emit("Copied the sentences")


def _class_field(found: CrossValidation, measure: str) -> Field:
    estimates, (title, help) = found.scores.by_class(measure), _CLASS_COLUMNS[measure]
    return Field(
        title, lambda place: estimate_text(estimates[place]), help, True, key=lambda place: estimates[place][0]
    )


def _summary(run: Run, found: CrossValidation) -> str:
    counting = f", which count {units}" if (units := units_text(found.scores, run.split)) else ""
    return f"{counted(found.scores.rows, 'row')} were each tested once. In brackets are 95% intervals{counting}."

"""Choosing the cut-off. The figures follow at once, and the model as soon as the hand comes to rest."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from artmap_studio.base.errors import UserError
from artmap_studio.base.job import Job
from artmap_studio.data.words import counted
from artmap_studio.evaluate.decision_words import describe_decision
from artmap_studio.evaluate.operating import OperatingPoint, cutoffs_of, operating_point
from artmap_studio.evolution.goal import Goal
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.cutoff.cases import CasesCard
from artmap_studio.gui.pages.results.cutoff.curve import CutoffCurve
from artmap_studio.gui.pages.results.cutoff.goal_form import GoalForm
from artmap_studio.gui.pages.results.view import Subject, View
from artmap_studio.gui.runtime.idle_queue import in_turn
from artmap_studio.gui.text import brief_class_name, without_flags
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.switch import Switch
from artmap_studio.model.cutoffs import positive_class
from artmap_studio.model.run import Run
from artmap_studio.model.training.finishing import with_cutoff_rows


class CutoffView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._run, self._positive = subject.run, -1
        self._goal: Goal | None = subject.run.settings.goal  # None while the form's is not valid
        self._resting = QTimer(self, singleShot=True, interval=200)
        self._resting.timeout.connect(self._commit)
        self._cards, self.words = QWidget(), Label("", wrap=True)
        self.fill(self._cards)
        self.body.addWidget(self.words)
        self.compute(_with_rows, self._build)

    def follow(self, subject: Subject) -> bool:
        """It stays through its own changes, so that a drag or the keyboard can go on."""
        if subject.run.cutoff_rows is not self._run.cutoff_rows or self._positive < 0:
            return False
        self.subject, self._run = subject, subject.run
        self._say_decision()
        return True

    def _build(self, run: Run) -> None:
        assert run.cutoff_rows
        self._run = run
        self.form = GoalForm(run, positive_class(run.settings, run.classifier.classes, run.cutoff_rows.shares))
        self.curve, self.cases = CutoffCurve(), CasesCard()
        self.kind, self._costs = (
            Switch(("ROC", "Precision-recall")),
            Card("The cost of each answer: type to change one"),
        )
        self._costs.body.addWidget(self.form.costs)
        under, middle, layout = QHBoxLayout(), QVBoxLayout(), QHBoxLayout(self._cards)
        under.addWidget(Label(" Drag the dot, or use the arrow keys.", "muted", scale=0.9, elide=True), 1)
        under.addWidget(self.kind)
        self.curve.body.addLayout(under)
        middle.addWidget(self._costs, 1)
        middle.addWidget(self.curve, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(theme.GAP)
        layout.addWidget(self.form)
        layout.addLayout(middle, 5)
        layout.addWidget(self.cases, 4)
        self.form.changed.connect(self._on_change)
        self.kind.switched.connect(self.curve.show_precision)
        self.curve.moved.connect(self.form.set_cutoff)
        self.curve.released.connect(self._commit)
        self._costs.hide()
        in_turn(self._preview)

    def _on_change(self) -> None:
        self._preview()
        if not self.curve.dragging:
            self._resting.start()

    def _preview(self) -> None:
        self._costs.setVisible(self.form.aim == "costs")
        try:
            goal = self.form.goal
            self._show(operating_point(self._run, goal))
            self._goal = goal
            self._say_decision()
        except UserError as error:
            self._goal = None
            self.words.setText(f"{without_flags(error)} The model stays as it was.")
            self.words.set_tone("error")

    def _show(self, point: OperatingPoint) -> None:
        classifier = self._run.classifier
        name = brief_class_name(classifier.target, classifier.classes[point.positive])
        if point.positive != self._positive:
            self._positive = point.positive
            self.curve.show_curve(cutoffs_of(self._run, point.positive), name)
        self.curve.show_point(point)
        self.cases.show_point(point, name)
        if point.cutoff is not None and self.form.aim != "cutoff":
            self.form.numbers["cutoff"].show_number(point.cutoff)

    def _say_decision(self) -> None:
        if self._goal and self._run.cutoff_rows:
            rows = counted(len(self._run.cutoff_rows.y), "held-out row")
            source = f"These figures are from {rows}, none of them a test row."
            luck = "Those rows helped to choose the model, so they can flatter it."
            self.words.setText(f"{describe_decision(self._run)} {source} {luck}")
            self.words.set_tone("muted")

    def _commit(self) -> None:
        self._resting.stop()
        if self._goal:
            self.goal_chosen.emit(self._goal)


def _with_rows(subject: Subject, job: Job) -> Run:
    return with_cutoff_rows(subject.run, subject.dataset, job)

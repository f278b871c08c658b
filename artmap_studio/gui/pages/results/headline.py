"""The answer first: what the model finds and misses, its main figures, and what to beware of."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from artmap_studio.checklist.lists import length, length_text
from artmap_studio.evaluate.comparing import reuse_text
from artmap_studio.evaluate.decision_words import describe_aim, describe_referrals, was_balanced_unasked
from artmap_studio.evaluate.measure import measure_of
from artmap_studio.evaluate.parts import leading_folds, leading_rows, leading_scores
from artmap_studio.evaluate.statements import (
    aimed_figure,
    capitalised,
    figure_text,
    interval_text,
    quality_text,
    units_text,
)
from artmap_studio.evaluate.verdict import verdict
from artmap_studio.evolution.settings import SHAPES
from artmap_studio.gui.text import percent, tip
from artmap_studio.gui.widgets.basics import Card, Label, small_button
from artmap_studio.model.run import Run
from artmap_studio.model.scoring.scores import MEASURES

_MANY_RUNS = 4  # on the same test rows, from which that is said in the open
_MOST_CAVEATS = 3  # more are in the tooltip


class Figure(QWidget):
    """A number under its name, with a line of small print."""

    def __init__(self) -> None:
        super().__init__()
        self.name, self.note = Label("", "muted", scale=0.9), Label("", "muted", scale=0.9)
        self.value = Label("", scale=1.5, bold=True)
        self.setLayout(_lines(self.name, self.value, self.note))

    def show_figure(self, name: str, value: str, note: str, help: str) -> None:
        for label, text in ((self.name, name), (self.value, value), (self.note, note)):
            label.setText(text)
        self.setToolTip(tip(help))
        self.setAccessibleName(f"{name} {value}, {note}")


class Headline(Card):
    def __init__(self) -> None:
        super().__init__()
        self.answer, self.guessing = Label("", scale=1.1, bold=True, wrap=True), Label("", "muted", wrap=True)
        self.accuracy, self.model_size, self.caveats = Figure(), Figure(), Label("", "warning", wrap=True)
        self.auc, self.decision = Figure(), Label("", "muted", elide=True)
        self.change_button = small_button("Change…", "Choose another cut-off.")
        row, decided = QHBoxLayout(), QHBoxLayout()
        decided.addWidget(self.decision, 1)
        decided.addWidget(self.change_button)
        row.setSpacing(22)
        row.addLayout(_lines(self.answer, self.guessing, spacing=2), 1)
        for figure in (self.auc, self.accuracy, self.model_size):
            row.addWidget(figure)
        self.body.setContentsMargins(14, 7, 14, 7)
        self.body.setSpacing(3)
        self.body.addLayout(row)
        self.body.addLayout(decided)
        self.body.addWidget(self.caveats)
        for label in (self.answer, self.guessing):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def show_run(self, run: Run, tested: int = 1) -> None:
        """`tested` is how many runs have been scored on its test rows."""
        said = verdict(run)
        self.answer.setText(said.answer)
        self.answer.set_tone("text" if said.useful else "warning")
        self.guessing.setText(said.against_guessing)
        self._show_scores(run, tested)
        self._show_size(run)
        self._show_decision(run)
        caveats = caveats_of(run) + [reuse_text(tested)] * (tested >= _MANY_RUNS)
        self.caveats.setText("\n".join(caveats[:_MOST_CAVEATS]))
        self.caveats.setToolTip(tip("\n".join(caveats)))
        self.caveats.setVisible(bool(caveats))

    def _show_scores(self, run: Run, tested: int) -> None:
        scores = leading_scores(run)
        counting = f", which counts {units}" if (units := units_text(scores, run.split)) else ""
        source = f"On {leading_rows(run)}, with a 95% interval{counting}. {reuse_text(tested)}"
        right = f"The share of rows that are right is {percent(scores.accuracy)}. If all classes count equally "
        right += f"(balanced accuracy), it is {percent(scores.balanced_accuracy)}."
        ranks = "How well it ranks the rows, whatever the cut-off: 1 is perfect and 0.5 is guessing."
        for figure, measure, (name, estimate), meaning in (
            (self.auc, "auc", (MEASURES["auc"], scores.estimate("auc")), ranks),
            (self.accuracy, "accuracy", aimed_figure(run, scores), right),
        ):
            value, interval = figure_text(estimate.value, measure), interval_text(estimate, measure)
            figure.show_figure(capitalised(name), value, interval, f"{meaning} {source}")
            figure.setVisible(estimate.known)

    def _show_size(self, run: Run) -> None:
        classifier, network = run.classifier, run.classifier.network
        help, voters = [f"{run.reason} It took {run.seconds.total:,.1f} s."], len(classifier.networks)
        if voters == 1 and len(tried := run.outcome.by_family) > 1:
            balanced = " (balanced)" * run.settings.balances
            help += [
                f"{SHAPES[each.network.family_name]}: {quality_text(each)} on validation rows{balanced}, with "
                f"{length_text(each.network)}"
                for each in tried
            ]
        picked = run.outcome.front[run.chosen] is not run.outcome.best
        note = "your pick" if picked else f"{voters} voters" if voters > 1 else SHAPES[network.family_name]
        size = sum(map(length, classifier.networks))
        name = "Conditions" if classifier.checklist else "Categories"
        self.model_size.show_figure(name, f"{size:,}", note, "\n".join(help))

    def _show_decision(self, run: Run) -> None:
        """Only what the figures need: a cut-off that gives up accuracy, or rows that get no answer."""
        moved = was_balanced_unasked(run) or measure_of(run) == "auc"
        words = [describe_aim(run)] * moved + [referrals := describe_referrals(run)]
        words += ["The figures above count its best guesses too."] * bool(referrals)
        self.decision.setText(text := " ".join(filter(None, words)))
        for widget in (self.decision, self.change_button):
            widget.setVisible(bool(text))


def caveats_of(run: Run) -> list[str]:
    """Sentences that must be read with the figures, the weightiest first."""
    caveats = [caveat.text for caveat in run.caveats]
    if not run.test and not leading_folds(run):
        caveats.append("There is no test set, so these figures may flatter: the validation rows guided the search.")
    if run.stopped:
        caveats.append(run.reason)
    return caveats


def _lines(*labels: Label, spacing: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    layout.setAlignment(Qt.AlignmentFlag.AlignVCenter)
    for label in labels:
        layout.addWidget(label)
    return layout

"""A run's result in large type."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from artmap_studio.art.families.catalogue import FAMILY_TITLES
from artmap_studio.data.words import counted
from artmap_studio.evaluate.parts import fitted_parts, judged_part, judged_scores
from artmap_studio.gui.text import categories, percent, tip
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.model.run import Run


class Headline(Card):
    def __init__(self) -> None:
        super().__init__()
        self.accuracy, self.size_label = Label("", "accent", scale=2.6, bold=True), Label("", scale=2.6, bold=True)
        self.rows, self.unit = Label("", bold=True), Label("", bold=True)
        self.interval, self.family = Label("", "muted"), Label("", "muted")
        self.balanced, self.validation, self.reason = (Label("", "muted", scale=0.9, elide=True) for _ in range(3))
        row = QHBoxLayout()
        row.setSpacing(10)
        for figure, lines in ((self.accuracy, (self.rows, self.interval)), (self.size_label, (self.unit, self.family))):
            row.addWidget(figure)
            row.addLayout(_lines(*lines))
            row.addSpacing(14)
        row.addLayout(_lines(self.balanced, self.validation, self.reason), 1)
        self.body.setContentsMargins(14, 6, 12, 6)
        self.body.addLayout(row)
        self.interval.setToolTip(tip("Where the accuracy on new rows like these should lie: Wilson's 95% interval."))

    def show_run(self, run: Run) -> None:
        scores, network, part = judged_scores(run), run.classifier.network, judged_part(run)
        self.accuracy.setText(percent(scores.accuracy))
        self.rows.setText(f"right on {counted(scores.rows, f'{part} row')}")
        self.interval.setText("likely {} to {}".format(*map(percent, scores.interval)))
        kept_back = "Test accuracy. These rows were kept back, and influenced nothing."
        for label in (self.accuracy, self.rows):
            label.setToolTip(tip(kept_back if run.test else "Validation accuracy. These rows guided the search."))

        tried, picked = run.outcome.by_family, run.outcome.front[run.chosen] is not run.outcome.best
        self.size_label.setText(f"{network.size:,}")
        self.unit.setText(categories(network.size).partition(" ")[2])
        how = ", your pick" if picked else f", best of {len(tried)} shapes" if len(tried) > 1 else ""
        self.family.setText(FAMILY_TITLES[network.family_name] + how)
        measure = "balanced validation" if run.settings.balances else "validation"
        contest = [
            f"{FAMILY_TITLES[each.network.family_name]}: {percent(each.accuracy)} {measure} accuracy with "
            f"{categories(each.network.size)}"
            for each in tried
        ]
        for label in (self.size_label, self.unit, self.family):
            label.setToolTip(tip("\n".join([f"Each category is one {network.family.SHAPE}, of one class.", *contest])))

        self.balanced.setText(f"{percent(scores.balanced_accuracy)} on the same rows if all classes count equally")
        self.balanced.setToolTip(tip("Balanced accuracy: the mean of each class's recall."))
        before = ", before it learned from them" if "validation" in fitted_parts(run.classifier) else ""
        rows = counted(run.validation.rows, "validation row")
        if run.test:
            self.validation.setText(f"{percent(run.validation.accuracy)} on {rows}{before}")
        else:
            self.validation.setText(f"No test set, so this may flatter: it is from {rows}{before}")
        self.validation.set_tone("muted" if run.test else "warning")
        took = f"It took {run.seconds.total:,.1f} s."
        self.reason.setText(f"{run.reason.partition('. ')[0].rstrip('.')}. {took}")  # there is room for one sentence
        self.reason.setToolTip(tip(f"{run.reason} {took}"))
        self.reason.set_tone("warning" if run.stopped else "muted")


def _lines(*labels: Label) -> QVBoxLayout:
    layout = QVBoxLayout()
    layout.setSpacing(0)
    layout.setAlignment(Qt.AlignmentFlag.AlignVCenter)
    for label in labels:
        layout.addWidget(label)
    return layout

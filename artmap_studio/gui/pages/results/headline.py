"""The answer first: what the model finds and misses, its main figures, and what to beware of."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from artmap_studio.evaluate.comparing import reuse_text
from artmap_studio.evaluate.parts import leading_folds, leading_rows, leading_scores
from artmap_studio.evaluate.statements import units_text
from artmap_studio.evaluate.verdict import verdict
from artmap_studio.evolution.settings import SHAPES
from artmap_studio.gui.text import categories, percent, tip
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.model.run import Run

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
        self.answer, self.guessing = Label("", scale=1.15, bold=True, wrap=True), Label("", "muted", wrap=True)
        self.accuracy, self.model_size, self.caveats = Figure(), Figure(), Label("", "warning", wrap=True)
        row = QHBoxLayout()
        row.setSpacing(22)
        row.addLayout(_lines(self.answer, self.guessing, spacing=2), 1)
        for figure in (self.accuracy, self.model_size):
            row.addWidget(figure)
        self.body.setContentsMargins(14, 7, 14, 7)
        self.body.setSpacing(3)
        self.body.addLayout(row)
        self.body.addWidget(self.caveats)
        for label in (self.answer, self.guessing):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def show_run(self, run: Run, tested: int = 1) -> None:
        """`tested` is how many runs have been scored on its test rows."""
        said, scores = verdict(run), leading_scores(run)
        self.answer.setText(said.answer)
        self.answer.set_tone("text" if said.useful else "warning")
        self.guessing.setText(said.against_guessing)
        counting = f", which counts {units}" if (units := units_text(scores, run.split)) else ""
        self.accuracy.show_figure(
            "Accuracy", percent(scores.accuracy), "{} to {}".format(*map(percent, scores.interval)),
            f"The share that is right of {leading_rows(run)}, and its 95% interval{counting}. If all classes count "
            f"equally (balanced accuracy), it is {percent(scores.balanced_accuracy)}. {reuse_text(tested)}",
        )  # fmt: skip
        self._show_size(run)
        caveats = caveats_of(run) + [reuse_text(tested)] * (tested >= _MANY_RUNS)
        self.caveats.setText("\n".join(caveats[:_MOST_CAVEATS]))
        self.caveats.setToolTip(tip("\n".join(caveats)))
        self.caveats.setVisible(bool(caveats))

    def _show_size(self, run: Run) -> None:
        network, tried = run.classifier.network, run.outcome.by_family
        measure = "balanced validation" if run.settings.balances else "validation"
        contest = [
            f"{SHAPES[each.network.family_name]}: {percent(each.accuracy)} {measure} accuracy with "
            f"{categories(each.network.size)}"
            for each in tried
        ]
        picked = run.outcome.front[run.chosen] is not run.outcome.best
        help = [f"Each category is one {network.family.SHAPE}, of one class.", *contest]
        help.append(f"{run.reason} It took {run.seconds.total:,.1f} s.")
        note = "your pick" if picked else SHAPES[network.family_name]
        self.model_size.show_figure("Categories", f"{run.classifier.size:,}", note, "\n".join(help))


def caveats_of(run: Run) -> list[str]:
    """Sentences that must be read with the figures, the weightiest first."""
    caveats = []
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

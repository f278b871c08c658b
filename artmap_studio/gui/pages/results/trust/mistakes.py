"""The confusion matrix, and the rows behind it."""

from artmap_studio.base.job import Job
from artmap_studio.data.words import counted
from artmap_studio.evaluate.answered import Answered, answer_part
from artmap_studio.evaluate.held_out import held_out
from artmap_studio.evaluate.parts import fitted_parts, judged_part, judged_rows, judged_scores
from artmap_studio.gui.pages.results.rows import RowsCard
from artmap_studio.gui.pages.results.trust.confusion import ConfusionPlot
from artmap_studio.gui.pages.results.view import Subject, View, beside
from artmap_studio.gui.widgets.basics import Label


class MistakesView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        run = subject.run
        self._part, self._answered = judged_part(run), None
        title = f"Right and wrong on {judged_rows(run)}"
        self.confusion = ConfusionPlot(
            title, run.classifier.target, run.classifier.classes, judged_scores(run).confusion
        )
        hint = "Click a cell of this confusion matrix to list its rows."
        self.confusion.body.addWidget(Label(hint, "muted", scale=0.9, elide=True))
        # Rows that were judged by the network before its last fit cannot be explained by the one after it.
        self.rows = RowsCard(ask_why=self._part not in fitted_parts(run.classifier))
        large = len(run.classifier.classes) > 6
        self.fill(beside((self.confusion, 3 if large else 2), (self.rows, 3)))
        self.confusion.changed.connect(self._list)
        self.rows.why_wanted.connect(self._ask_why)
        self.compute(_answer, self._take)

    def _take(self, answered: Answered) -> None:
        self._answered = answered  # type: ignore[assignment]
        self._list()

    def _list(self) -> None:
        if (answered := self._answered) is None:
            return
        if cell := self.confusion.cell:
            self.rows.show_rows(answered, answered.in_cell(*cell), self.confusion.describe(cell, f"{self._part} row"))
            return
        rows, unknown = answered.mistakes(), judged_scores(self.subject.run).unknown
        title = f"{counted(len(rows), 'mistake')} on the {self._part} rows"
        if unknown:
            title += f", and {counted(unknown, 'more row')} of a class that training did not have"
        self.rows.show_rows(answered, rows, title, "No mistakes")

    def _ask_why(self, row: int) -> None:
        self.why_wanted.emit(self._part, row)


def _answer(subject: Subject, job: Job) -> Answered:
    held = held_out(subject.run, subject.dataset, job)
    return answer_part(held.classifier, subject.sources.of(held.name), held.part, job)

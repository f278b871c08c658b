"""The view that explains any row of the run."""

from PySide6.QtWidgets import QCheckBox

from artmap_studio.data.words import counted
from artmap_studio.evaluate.answered import Answered
from artmap_studio.gui.pages.results.decides.why_panel import WhyPanel
from artmap_studio.gui.pages.results.rows import RowsCard, answer, part_picker
from artmap_studio.gui.pages.results.view import Subject, View, beside


class WhyView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.rows, self.why = RowsCard(ask_why=False), WhyPanel()
        self.part, self.only_mistakes = part_picker(subject, scored=False), QCheckBox("Only mistakes")
        self._answered: Answered | None = None
        self._wanted = -1
        self.rows.controls.addWidget(self.only_mistakes)
        self.rows.controls.addWidget(self.part)
        self.fill(beside((self.rows, 5), (self.why, 6)))
        self.part.currentIndexChanged.connect(self._load)
        self.only_mistakes.toggled.connect(self._list)
        self.rows.table.row_selected.connect(self._explain)
        self._load()

    def go_to(self, part: str, row: int) -> None:
        self.only_mistakes.setChecked(False)
        self.part.setCurrentIndex(self.part.findData(part))
        self._wanted = row
        self._list()

    def _load(self) -> None:
        part, self._answered = self.part.currentData(), None
        self.rows.table.show_table(None)
        self.compute(lambda subject, job: answer(subject, part, job), self._take)

    def _take(self, answered: Answered) -> None:
        self._answered = answered
        self._list()

    def _list(self) -> None:
        if (answered := self._answered) is None:
            return
        wrong = self.only_mistakes.isChecked()
        rows = answered.mistakes() if wrong else answered.rows()
        self.rows.show_rows(answered, rows, counted(len(rows), "mistake" if wrong else "row"), "No mistakes")
        if len(rows):
            self.rows.table.go_to(self._wanted if self._wanted >= 0 else int(rows[0]))
        self._wanted = -1

    def _explain(self, row: int) -> None:
        if self._answered:
            self.why.explain(self._answered.classifier, self._answered.table, row)
        else:
            self.why.clear()

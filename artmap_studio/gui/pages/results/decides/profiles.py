"""What the training rows of each category are like, and the rows themselves."""

import heapq
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor

from artmap_studio.base.job import Job
from artmap_studio.data.words import counted
from artmap_studio.evaluate.answered import Answered
from artmap_studio.evaluate.verdict import share_text
from artmap_studio.explain.rules import Rule, caveat, describe_categories, winners_by_voter
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.rows import RowsCard, answer, part_picker
from artmap_studio.gui.pages.results.view import Subject, View, above, beside
from artmap_studio.gui.text import brief_class_name
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.model.profiling import with_profiles


@dataclass(frozen=True, eq=False)
class _Rows:
    answered: Answered
    places: np.ndarray  # in the table
    winners: np.ndarray  # (voters, rows)


class ProfilesView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.grid, self.traits = Grid("Profiles"), Grid("What sets the category apart", selectable=False)
        self.title, self.note = Label("", bold=True, elide=True), Label("", "muted", scale=0.9, wrap=True)
        self.rows, self.part = RowsCard(), part_picker(subject, scored=True)
        self._rows: _Rows | None = None
        self._longest: list[str] = []
        listing, chosen = Card("The rows that each category wins"), Card()
        listing.body.addWidget(self.grid, 1)
        listing.body.addWidget(self.note)
        chosen.body.addWidget(self.title)
        chosen.body.addWidget(self.traits, 1)
        self.rows.controls.insertWidget(1, self.part)
        self.fill(beside((listing, 4), (above((chosen, 3), (self.rows, 5)), 3)))
        self.part.setCurrentIndex(self.part.findData("train"))
        self.part.setEnabled(False)
        self.part.currentIndexChanged.connect(self._load_rows)
        self.grid.horizontalHeader().sectionResized.connect(self._make_room)
        self.grid.chosen.connect(self._show_chosen)
        self.rows.why_wanted.connect(self._ask_why)
        self.compute(_describe, self._list)

    def _list(self, described: tuple[list[Rule], str]) -> None:
        rules, note = described
        self.note.setText(note)
        self._longest = heapq.nlargest(8, (rule.text for rule in rules), key=len)
        self.grid.show_items(rules, self._fields())
        self._make_room()
        self.part.setEnabled(True)
        self._load_rows()
        QTimer.singleShot(5, self, self._choose_first)  # after the list is painted, so that neither step is long

    def _fields(self) -> list[Field]:
        classifier = self.subject.run.classifier
        voter = Field("Voter", lambda rule: str(rule.voter + 1), widest=4, key=lambda rule: rule.voter)
        return [
            Field("No.", lambda rule: str(rule.number), "Its number.", key=lambda rule: rule.number, widest=3),
            *[voter] * (len(classifier.networks) > 1),
            Field(
                classifier.target, lambda rule: rule.label, "The class that these rows are given.", widest=7,
                key=lambda rule: classifier.labels[rule.category], colour=self._colour,
            ),
            Field("Most of its rows", lambda rule: rule.text, "What sets them apart.", stretch=True),
            Field(
                "Rows", lambda rule: f"{rule.profile.rows:,}", "The training rows that it wins.", True,
                key=lambda rule: rule.profile.rows,
            ),
            Field(
                "Covers", lambda rule: _share(rule.covered), "How many of those rows fit the whole profile.", True,
                key=lambda rule: rule.covered or 0,
            ),
        ]  # fmt: skip

    def _colour(self, rule: Rule) -> QColor:
        return theme.class_colour(int(self.subject.run.classifier.labels[rule.category]))

    def _choose_first(self) -> None:
        self.grid.choose(self.grid.items[0])

    def _make_room(self) -> None:
        self.grid.make_room(self._longest, self.grid.model().columnCount() - 3)

    def _load_rows(self) -> None:
        part, self._rows = self.part.currentData(), None
        self.rows.table.show_table(None)
        self.rows.why_button.setEnabled(False)
        self.compute(lambda subject, job: _rows_of(subject, part, job), self._take_rows)

    def _take_rows(self, rows: _Rows) -> None:
        self._rows = rows
        self._show_chosen()

    def _show_chosen(self) -> None:
        for rule in self.grid.selected[:1]:
            self._show_traits(rule)
            if self._rows:
                won = self._rows.places[self._rows.winners[rule.voter] == rule.category]
                self.rows.show_rows(self._rows.answered, np.sort(won), f"It wins {counted(len(won), 'row')}")

    def _show_traits(self, rule: Rule) -> None:
        colour, name = self._colour(rule), brief_class_name(self.subject.run.classifier.target, rule.label)
        hits = "" if rule.share_right is None else f": {_share(rule.share_right)} of its training rows have {name}"
        self.title.setText(f"Category {rule.number}{hits}")
        fields = [
            Field("What sets it apart", str, stretch=True),
            Field(
                "Its rows", lambda trait: _share(trait.share), "The share of its training rows for which this holds.",
                True, colour=lambda _: colour, bar=lambda trait: trait.share,
            ),
            Field(
                "Other rows", lambda trait: _share(trait.elsewhere), "The same for all other training rows.", True,
                colour=lambda _: theme.colours().muted, bar=lambda trait: trait.elsewhere,
            ),
        ]  # fmt: skip
        self.traits.show_items(rule.conditions, fields)

    def _ask_why(self, row: int) -> None:
        self.why_wanted.emit(self.part.currentData(), row)


def _share(share: float | None) -> str:
    return "–" if share is None else share_text(share)


def _describe(subject: Subject, job: Job) -> tuple[list[Rule], str]:
    """Each voter's busiest categories come first."""
    classifier = with_profiles(subject.run.classifier, subject.dataset.train)
    rules = describe_categories(classifier, job)
    return sorted(rules, key=lambda rule: (rule.voter, -rule.profile.rows if rule.profile else 0)), caveat(classifier)


def _rows_of(subject: Subject, name: str, job: Job) -> _Rows:
    classifier, part = subject.run.classifier, getattr(subject.dataset, name)
    answered = answer(subject, name, job)
    alone = len(classifier.networks) == 1
    winners = answered.winners[None, part.rows] if alone else winners_by_voter(classifier, part.x, job)
    return _Rows(answered, part.rows, winners)

"""The categories as rules, on the map, and with their rows."""

import heapq

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout

from artmap_studio.base.job import Job
from artmap_studio.data.words import counted
from artmap_studio.evaluate.answered import Answered
from artmap_studio.evaluate.parts import PART_TITLES
from artmap_studio.explain.conditions import ANY, Wording
from artmap_studio.explain.rules import Rule, caveat, describe_categories
from artmap_studio.gui import theme
from artmap_studio.gui.pages.results.decides.map import opening_plane, turn_to
from artmap_studio.gui.pages.results.rows import RowsCard, answer, part_picker
from artmap_studio.gui.pages.results.view import Subject, View, above, beside
from artmap_studio.gui.text import percent, tip
from artmap_studio.gui.widgets.basics import Card, Label
from artmap_studio.gui.widgets.grid import Field, Grid
from artmap_studio.gui.widgets.plots.category_map import CategoryMap

_FEW = 4  # rules, which leave the whole width to their rows
_MOST_DRAWN = 30
_MOST_CONDITIONS = 40  # in a tooltip


class ProfilesView(View):
    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        classifier = subject.run.classifier
        title = f"The {_MOST_DRAWN} busiest categories" if classifier.network.size > _MOST_DRAWN else "Categories"
        self.grid, self.map, self.rows = Grid("Rules"), CategoryMap(title), RowsCard()
        self._drawn: list[int] = []  # the categories on the map
        self.part = part_picker(subject, scored=True)
        self._found: tuple[Answered, Wording] | None = None
        self._category: int | None = None
        self._longest: list[str] = []
        card, top = Card(), QHBoxLayout()
        top.addWidget(Label("One rule for each category", bold=True, elide=True), 1)
        top.addWidget(Label("Counted on", "muted"))
        top.addWidget(self.part)
        card.body.addLayout(top)
        card.body.addWidget(self.grid, 1)
        card.body.addWidget(Label(caveat(classifier), "muted", scale=0.9, wrap=True))
        if classifier.network.size > _FEW:
            self.fill(beside((card, 6), (above((self.map, 8), (self.rows, 5)), 5)))
        else:
            self.fill(above((beside((card, 6), (self.map, 5)), 8), (self.rows, 5)))
        self.part.currentIndexChanged.connect(self._load)
        self.grid.horizontalHeader().sectionResized.connect(self._make_room)
        self.grid.chosen.connect(self._show_chosen)
        self.map.category_clicked.connect(self._choose_drawn)
        self.rows.why_wanted.connect(self._ask_why)
        self.part.setEnabled(False)
        self.compute(opening_plane, self._open_map)

    def choose(self, category: int) -> None:
        for rule in self.grid.items:
            if rule.category == category:
                self.grid.choose(rule)

    def _choose_drawn(self, place: int) -> None:
        self.choose(self._drawn[place])

    def _open_map(self, plane: tuple[int, int] | None) -> None:
        self.map.set_dataset(self.subject.dataset)
        turn_to(self.map, plane)
        self.part.setEnabled(True)
        self._load()

    def _draw_shapes(self) -> None:
        """The busiest, and the selected one. Hundreds would hide each other and the rows."""
        selected = [rule.category for rule in self.grid.selected]
        busiest = heapq.nlargest(_MOST_DRAWN, self.grid.items, key=lambda rule: rule.rows)
        self._drawn = sorted({*selected, *(rule.category for rule in busiest)})
        self.map.set_network(self.subject.run.classifier.network.subset(np.array(self._drawn)) if busiest else None)
        self.map.set_highlight(self._drawn.index(selected[0]) if selected else None)

    def _load(self) -> None:
        part, self._found = self.part.currentData(), None
        self.grid.show_items(())
        self.rows.table.show_table(None)
        self.rows.why_button.setEnabled(False)
        self.compute(lambda subject, job: _describe(subject, part, job), self._draw)

    def _draw(self, result: tuple[list[Rule], Answered, Wording]) -> None:
        rules, self._found = result[0], result[1:]
        labels, part = self.subject.run.classifier.network.labels, PART_TITLES[self.part.currentData()]
        fields = [
            Field("No.", lambda rule: str(rule.number), "The category's number.", key=lambda rule: rule.number),
            Field("A row like this…", lambda rule: rule.text, "The columns that set it apart.", stretch=True),
            Field(
                "…is this class", lambda rule: rule.label, "The category's class.", widest=11,
                key=lambda rule: labels[rule.category],
                colour=lambda rule: theme.class_colour(int(labels[rule.category])),
            ),
            Field("Rows", lambda rule: f"{rule.rows:,}", f"The {part} rows that it wins.", True, key=lambda r: r.rows),
            Field(
                "Right", lambda rule: percent(rule.share_right) if rule.rows else "–",
                f"How many of those {part} rows are of its class.", True, key=lambda rule: rule.share_right or 0,
            ),
        ]  # fmt: skip
        self._longest = heapq.nlargest(8, (rule.text for rule in rules), key=len)
        self.grid.show_items(rules, fields)
        self._make_room()
        self._category = rules[0].category if self._category is None else self._category
        QTimer.singleShot(5, self, self._choose_again)  # after the rules are painted, so that neither step is long

    def _choose_again(self) -> None:
        if self._category is not None:
            self.choose(self._category)

    def _make_room(self) -> None:
        self.grid.make_room(self._longest, 1)

    def _show_chosen(self) -> None:
        self._draw_shapes()
        if not (self._found and self.grid.selected):
            return
        (answered, wording), rule = self._found, self.grid.selected[0]
        self._category, part = rule.category, PART_TITLES[self.part.currentData()]
        title = f"Category {rule.number} wins {counted(rule.rows, f'{part} row')}"
        self.rows.show_rows(answered, answered.won_by(rule.category), title)
        columns = range(min(len(answered.classifier.encoder.inputs), _MOST_CONDITIONS))
        whole = [each for column in columns if (each := wording.condition(rule.category, column)).phrase != ANY]
        family = answered.classifier.network.family
        fit = [] if rule.fit is None else [f"{rule.fit:.0%} of the training rows that it wins meet its whole rule."]
        shape = f"The {family.SHAPE} itself ({family.EXTENT}):"
        self.rows.title.setToolTip(tip("\n".join([f"{title}.", *fit, "", shape, *map(str, whole)])))

    def _ask_why(self, row: int) -> None:
        self.why_wanted.emit(self.part.currentData(), row)


def _describe(subject: Subject, name: str, job: Job) -> tuple[list[Rule], Answered, Wording]:
    """The busiest categories come first."""
    classifier, part = subject.run.classifier, getattr(subject.dataset, name)
    rules = describe_categories(classifier, part.x, part.y, job=job, seen=subject.dataset.train.x)
    return sorted(rules, key=lambda rule: -(rule.rows or 0)), answer(subject, name, job), Wording(classifier)

"""A checklist in words. Every place that shows one shows this card, so they all agree."""

import math
from dataclasses import dataclass

import numpy as np

from artmap_studio.checklist.conditions import Condition
from artmap_studio.checklist.lists import Checklist, PointList
from artmap_studio.data.encoding.encoder import Encoder, NumberEncoding
from artmap_studio.data.notation import codes_text
from artmap_studio.data.table import Table
from artmap_studio.data.words import alternatives, class_name, counted, listed, quoted
from artmap_studio.model.classifier import Classifier
from artmap_studio.model.decision import NUMPY

_SURE = 4.6  # log odds of about 99%. Totals beyond that are shown as one
_MOST_RISKS = 80
_GENERAL_RULE = "Add up each list. The list with the most points gives the class, and the first wins a tie."


@dataclass(frozen=True)
class Line:
    column: str
    test: str  # such as "over 200" or "is red or blue"
    points: int
    follows: bool  # it is a further band of the column on the line above

    def __str__(self) -> str:
        return f"{self.column} {self.test}: {self.points:+}"


@dataclass(frozen=True)
class CardList:
    place: int  # among the checklist's lists
    title: str
    label: str
    start: int
    lines: tuple[Line, ...]
    record: str  # its training rows and hit rate, in words; empty if they are not known


@dataclass(frozen=True)
class Risk:
    total: int
    text: str  # the total, with "or less" or "or more" at the ends
    probability: float
    is_found: bool  # at this total, the answer is the class to find
    bound: str = ""  # "up to " or "from " at an end that stands for totals of still lower or higher risk

    @property
    def percent(self) -> str:
        chance = 100 * self.probability
        if chance >= 99.5 or chance < 0.01:
            return "over 99%" if chance > 50 else "under 0.01%"
        return f"{self.bound}{chance:.{0 if chance >= 2 else 1 if chance >= 0.2 else 2}f}%"


@dataclass(frozen=True)
class Card:
    title: str
    rule: str  # how the totals give the class
    lists: tuple[CardList, ...]  # without a constant that the rule states
    risk_title: str  # with two classes; and then
    total_title: str
    risks: tuple[Risk, ...]  # by rising total
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Ticked:
    card: Card
    cells: dict[str, str]  # the row's, by column
    ticks: tuple[tuple[bool, ...], ...]  # for each of the checklist's lists, shown or not
    totals: tuple[int, ...]

    @property
    def story(self) -> str:
        """How the totals give the class."""
        first, *others = sorted(self.card.lists, key=lambda each: -self.totals[each.place])
        total, name = self.totals[first.place], first.title.partition(" for ")[0]
        if self.card.risks:
            subject, bar = f"The highest total, in {name.lower()}," if others else "The total", self.totals[0]
            return f"{subject} is {total}, which is {'more' if total > bar else 'not more'} than {bar}."
        if others and self.totals[others[0].place] == total:
            return f"{name} is the first of those with the most points, {total}."
        return f"{name} has the most points, {total}."


def card_of(classifier: Classifier) -> Card:
    classifier = classifier.standalone()
    checklist, target = classifier.checklist, classifier.target
    assert checklist, "only a checklist has a card"
    names = [class_name(target, label) for label in classifier.classes]
    first, *others = checklist.lists
    has_bar = checklist.has_bar and len(names) == 2
    places = list(range(checklist.size))
    if has_bar:  # a constant below the bar decides nothing, and is only the lowest total among the risks
        places = [place for place, each in enumerate(others, 1) if each.conditions or each.start > first.start] or [1]
    lists = []
    for place in places:
        each, number = checklist.lists[place], place + classifier.first_number
        title = f"{'Points' if len(places) == 1 else f'List {number}'} for {names[each.label]}"
        record = _record(each) if any(each.rows for each in checklist.lists) else ""
        lines = lines_of(each, checklist.encoder)
        lists.append(CardList(place, title, classifier.classes[each.label], each.start, lines, record))
    title, notes = f"Checklist for {classifier.target}", _notes(classifier, checklist, has_bar)
    if not has_bar:
        return Card(title, _GENERAL_RULE, tuple(lists), "", "", (), notes)
    test, total = ("the total is", "Total") if len(lists) == 1 else ("any list scores", "Highest total")
    found, otherwise = names[1 - first.label], names[first.label]
    rule = f"{found} if {test} more than {first.start}. Otherwise {otherwise}."
    return Card(title, rule, tuple(lists), f"Risk of {found}", total, _risks(classifier, checklist), notes)


def condition_text(condition: Condition, encoder: Encoder) -> str:
    """What a condition asks of its column, to follow the column's name."""
    item = encoder.by_column[condition.column][0]
    if not isinstance(item, NumberEncoding):
        joined = alternatives([value or "empty" for value in condition.values])
        return f"is not {joined}" if condition.negated else f"is {joined}"
    if condition.missing is not None:
        return "is empty" if condition.missing else "is not empty"
    if (only := _only_number(condition, item)) is not None:
        return f"is {threshold_text(only, item)}"
    above, at_most = (
        None if end is None else threshold_text(end, item) for end in (condition.above, condition.at_most)
    )
    if above and at_most:
        return f"over {above}, up to {at_most}"
    return f"over {above}" if above else f"{at_most} or less"


def threshold_text(number: float, item: NumberEncoding) -> str:
    return item.shown(number, _digits)


def ticked(classifier: Classifier, table: Table, row: int) -> Ticked:
    """The card as someone would fill it in for a row of any table that has the card's columns."""
    classifier = classifier.standalone()
    checklist, encoder = classifier.checklist, classifier.encoder
    assert checklist
    x = encoder.encode(table, np.array([row]))
    cells = {item.column: column.text(row).strip() or "empty" for item, column in encoder.paired(table)}
    ticks = tuple(tuple(bool(one.met(encoder, x)[0]) for one in each.conditions) for each in checklist.lists)
    return Ticked(card_of(classifier), cells, ticks, tuple(checklist.scores(x)[0].tolist()))


def lines_of(each: PointList, encoder: Encoder) -> tuple[Line, ...]:
    above = [None, *(condition.column for condition in each.conditions)]
    return tuple(
        Line(one.column, condition_text(one, encoder), one.points, one.column == column)
        for one, column in zip(each.conditions, above, strict=False)
    )


def _record(each: PointList) -> str:
    if not each.rows:
        return "Decides no training row."
    return f"Decides {counted(each.rows, 'training row')}, and is right for {each.hits / each.rows:.0%} of them."


def _only_number(condition: Condition, item: NumberEncoding) -> float | None:
    """The one whole number that meets it, in a band of whole numbers or in a column of only 0 and 1."""
    low, high = condition.above, condition.at_most
    if not item.whole or not all(end.is_integer() for end in condition.thresholds):
        return None
    if (item.knots[0], item.knots[-1]) == (0, 1) and condition.thresholds == (0,):
        return 0.0 if low is None else 1.0
    return high if low is not None and high == low + 1 else None


def _digits(number: float) -> str:
    """All of them, as a threshold is exact. A year has no comma."""
    return f"{number:,.14g}" if abs(number) >= 10_000 else f"{number:.14g}"


def _risks(classifier: Classifier, checklist: Checklist) -> tuple[Risk, ...]:
    """For each total that the best list can have, but for those that are all but certain either way."""
    bar, *others = checklist.lists
    found, (lowest, highest) = 1 - bar.label, np.max([_span(each) for each in others], axis=0)
    floored = lowest > max((_span(each)[0] for each in others if each.conditions), default=lowest)
    leads = np.arange(lowest, highest + 1) - bar.start
    peaks = np.zeros((len(leads), 2))
    peaks[:, found] = leads
    calibration = classifier.calibration
    chances = calibration.probabilities(NUMPY, calibration.evidence(NUMPY, [peaks]))[:, found]
    odds = np.log(np.maximum(chances, 1e-300) / np.maximum(1 - chances, 1e-300))
    nearest = np.abs(leads).argmin()
    telling = (odds > min(-_SURE, odds[nearest] - _SURE / 2)) & (odds < max(_SURE, odds[nearest] + 1))
    kept = np.flatnonzero(telling & (np.abs(leads - leads[nearest]) <= _MOST_RISKS // 2))
    ends = {kept[0]: " or less" * bool(kept[0] or floored), kept[-1]: " or more" * bool(kept[-1] < len(leads) - 1)}
    bounds = {kept[0]: "up to " * bool(kept[0]), kept[-1]: "from " * bool(kept[-1] < len(leads) - 1)}
    return tuple(
        Risk(
            total, f"{total}{ends.get(place, '')}", float(chances[place]), bool(leads[place] > 0), bounds.get(place, "")
        )
        for place, total in zip(kept, (leads[kept] + bar.start).tolist(), strict=True)
    )


def _span(each: PointList) -> tuple[int, int]:
    """The lowest and highest total of a list. A row is in only one of a column's bands."""
    by_column: dict[str, list[int]] = {}
    for condition in each.conditions:
        by_column.setdefault(condition.column, [0]).append(condition.points)
    return each.start + sum(map(min, by_column.values())), each.start + sum(map(max, by_column.values()))


def _notes(classifier: Classifier, checklist: Checklist, has_bar: bool) -> tuple[str, ...]:
    notes, bar = [], checklist.lists[0]
    if has_bar and bar.rows:
        name = class_name(classifier.target, classifier.classes[bar.label])
        notes.append(
            f"The other {counted(bar.rows, 'training row')} get {name}, which is right for {bar.hits / bar.rows:.0%}."
        )
    if not has_bar:
        doubling = math.log(2) / classifier.calibration.sharpness[0]
        notes.append(f"Every {doubling:.1f} points of lead double the odds of one class against another.")
    if certainty := classifier.decision.certainty:
        notes.append(f"The model gives no answer where it is less than {certainty:.0%} sure of the class.")
    numbers = {item.column: item for item in checklist.encoder.inputs if isinstance(item, NumberEncoding)}
    if numbers:
        notes.append("An empty cell gets points only from a line that says so.")
    for item in numbers.values():
        if item.missing_codes:
            notes.append(f"In {quoted(item.column)}, these count as empty: {codes_text(item.missing_codes)}.")
    exact = [one for one in checklist.conditions() if one.column in numbers]
    if short := list(dict.fromkeys(one.column for one in exact if _only_number(one, numbers[one.column]) is not None)):
        flags = any(numbers[column].knots[-1] == 1 for column in short)
        beyond = " Where only 0 and 1 occur, more counts as 1 and less as 0." * flags
        notes.append(f"Round a fraction up in {listed(list(map(quoted, short)), 60)}.{beyond}")
    return tuple(notes)
